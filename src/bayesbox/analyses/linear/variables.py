"""The rows and columns that a linear model is fitted to, and the refusals that go with them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bayesbox import checks
from bayesbox.analyses.samples import coarseness_of
from bayesbox.checks import Array
from bayesbox.errors import InputError
from bayesbox.tabular import Columns, Table, read_columns
from bayesbox.tabular.moments import ROUNDING

_COLLINEAR = 1e-7
"""A unit column this near to the span of others is in it, as R's lm also decides."""


@dataclass(frozen=True)
class Sample:
    """What a result says about its data."""

    formula: str
    n: int
    dropped: int
    notes: tuple[str, ...]
    options: Mapping[str, Any]
    """The arguments that shaped the models, as `regression` or `anova` would take them again."""


def read_sample(
    table: Table,
    formula: str,
    *,
    numbers: Sequence[str],
    factors: Sequence[str] = (),
    min_rows: int,
    options: Mapping[str, object],
) -> tuple[Columns, Sample]:
    """The complete rows of the named columns."""
    positions = [table.position(name) for name in (*numbers, *factors)]
    if twice := [table.columns[i] for i in positions if positions.count(i) > 1]:
        raise InputError(f"column {twice[0]!r} is used in two roles; give it one, spelt one way")
    columns, dropped = read_columns(table, numbers=numbers, factors=factors).complete()
    n = columns.numbers[numbers[0]].size
    if n < min_rows:
        raise InputError(
            f"{formula!r:.200} needs at least {min_rows} complete rows; got {n}, after dropping"
            f" {dropped} with missing values. Use more rows or fewer columns"
        )
    return columns, Sample(formula, n, dropped, columns.notes, options)


def check_scales(name: str, value: ArrayLike) -> Array:
    scales = checks.positive(name, value)
    checks.require(
        (scales >= 1e-8) & (scales <= 1e8), f"{name} must lie between 1e-8 and 1e8", scales
    )
    return scales


def check_scale(name: str, value: float) -> float:
    scale = check_scales(name, value)
    checks.require(scale.ndim == 0, f"{name} must be a single number")
    return float(scale)


class Standardised(NamedTuple):
    """A column less its `mean`, over its `length`. Of what is left, `rounding` may be error."""

    values: Array
    mean: float
    length: float
    rounding: float


def standardise(columns: Columns, name: str) -> Standardised:
    values = columns.numbers[name]
    coarseness = coarseness_of(np.dtype(np.float32)) if columns.is_single_precision else 1
    # A power of two scales without rounding, and keeps the squares of 1e200 finite.
    unit = 2.0 ** (np.frexp(abs(values).max())[1] - 1)
    scaled = values / unit
    mean = scaled.mean()
    centred = scaled - mean
    centred -= centred.mean()
    length = np.sqrt(centred @ centred)
    rounding = ROUNDING * coarseness * np.sqrt(values.size)
    if length <= rounding:
        raise InputError(
            f"column {name!r} is constant, up to rounding error, in the {values.size} rows used;"
            " a response or a predictor must vary"
        )
    return Standardised(
        centred / length, float(mean * unit), float(length) * float(unit), rounding / length
    )


def refuse_collinear(triangle: Array, names: Sequence[str]) -> None:
    """Refuse if a named column is a combination of earlier ones, given their triangular factor."""
    dependent = np.flatnonzero(abs(triangle.diagonal()[: len(names)]) < _COLLINEAR)
    if dependent.size:
        j = int(dependent[0])
        weights = abs(np.linalg.solve(triangle[:j, :j], triangle[:j, j]))
        others = dict.fromkeys(name for name, w in zip(names, weights, strict=False) if w > 1e-5)
        raise InputError(
            f"predictors must not be collinear, but {names[j]} is a linear combination of"
            f" {', '.join(others) or 'the intercept'}; leave one of them out"
        )
