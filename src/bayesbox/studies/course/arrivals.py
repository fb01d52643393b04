"""Samples laid out by step: what arrives at each one, with NaN where nothing does."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from bayesbox import checks
from bayesbox.analyses import frames
from bayesbox.analyses.samples import Sample, read_sample
from bayesbox.checks import Array
from bayesbox.errors import InputError
from bayesbox.likelihoods.counts import Bernoulli
from bayesbox.tabular import read_columns
from bayesbox.tabular.labels import Factor
from bayesbox.tabular.table import Rows, Table, loosely

T = TypeVar("T")


def measurements(given: Sequence[Any], data: object) -> list[Sample]:
    """Arrays, or the columns that they name."""
    if data is not None:
        columns = read_columns(data, numbers=list(dict.fromkeys(given))).numbers
        given = [columns[name] for name in given]
    return [read_sample(name, values, 0) for name, values in zip("xy", given, strict=False)]


def outcomes(given: Any, data: object, success: Any) -> list[Array]:
    """The successes and the trials at each step, from one outcome a step."""
    if data is not None:
        factor = read_columns(data, factors=[given]).factors[given]
        each = {"outcome": list(factor.levels), "level": np.arange(len(factor.levels))}
        wins, _, _ = frames.success_counts("outcome", data=each, success=success, by="level")
        successes = np.append(wins, np.nan)[factor.codes]
    else:
        sequence = given if isinstance(given, Bernoulli) else Bernoulli(given, success=success)
        successes = sequence.steps
    return [successes, 0 * successes + 1]


def tallies(count: Any, size: Any, data: object) -> list[Array]:
    """The count and the trials, or exposure, that each step adds. The size is 1 if not given."""
    if data is not None:
        columns = read_columns(data, numbers=[count] if size is None else [count, size]).numbers
        count, size = columns[count], columns.get(size)
    count, size = (
        checks.numbers("the counts", count),
        checks.numbers("the sizes", 1 if size is None else size),
    )
    if len(checks.batch_shape(counts=count.shape, sizes=size.shape)) != 1:
        raise InputError(
            "sequential needs what was observed at each step, as flat arrays, not the totals;"
            f" got counts of shape {count.shape}"
        )
    is_missing = np.isnan(count + size)
    checks.count("the count at each step", np.where(is_missing, 0, count))
    checks.non_negative("the size of each step", np.where(is_missing, 0, size))
    return [np.where(is_missing, np.nan, values) for values in (count, size)]


def padded(columns: Sequence[Array]) -> list[Array]:
    """Equally long: a group that has run out gains nothing."""
    longest = max(map(len, columns))
    return [np.pad(c, (0, longest - len(c)), constant_values=np.nan) for c in columns]


def split(columns: Sequence[Array], data: object, group: str, levels: Sequence[Any]) -> list[Array]:
    """The columns in the first group's rows, and then in the second's."""
    factor = read_columns(data, factors=[group]).factors[group]
    return [np.where(_has(factor, level, levels), c, np.nan) for level in levels for c in columns]


def matched(x: Array, y: Array, data: object, pair_by: str) -> list[Array]:
    """Both values of each pair, in the later of its two rows."""
    codes = read_columns(data, factors=[pair_by]).factors[pair_by].codes
    rows = np.full((2, codes.max() + 1), -1)
    for own, values in zip(rows, (x, y), strict=True):
        (known,) = (~np.isnan(values) & (codes >= 0)).nonzero()
        own[codes[known]] = known
    rows = rows[:, (rows >= 0).all(axis=0)]
    both = np.full((2, len(x)), np.nan)
    both[:, rows.max(axis=0)] = x[rows[0]], y[rows[1]]
    return list(both)


def _has(factor: Factor, level: object, levels: Sequence[Any]) -> Any:
    """The rows of a level, and of its other spellings unless those are what tell the two apart."""
    form = str if loosely(levels[0]) == loosely(levels[1]) else loosely
    codes = [code for code, own in enumerate(factor.levels) if form(own) == form(level)]
    return np.isin(factor.codes, codes)


class FirstRows(Table):
    """The leading rows of a table."""

    def __init__(self, whole: Table, count: int) -> None:
        self.whole, self.count, self.columns = whole, count, whole.columns

    def _run(
        self, numbers: Mapping[str, str], labels: Mapping[str, str], work: Callable[[Rows], T]
    ) -> T:
        def on_first(rows: Rows) -> T:
            return work(replace(rows, frame=rows.frame.head(self.count)))

        return self.whole.run(list(numbers.values()), list(labels.values()), on_first)


def row_count(table: Table) -> int:
    name = table.columns[0]
    return len(read_columns(table, factors=[name]).factors[name].codes)
