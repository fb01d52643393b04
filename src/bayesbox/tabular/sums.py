"""Means, spreads and correlations for each group, from sums that any engine can take.

Sums of squares cancel unless the values are centred, and engines' own variances do not all see to
that. So the values are measured from a centre near the first rows, which takes one pass. If that
centre proves too far from any group, they are measured again from each group's own.
"""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import combinations_with_replacement
from typing import TypeVar

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from bayesbox.checks import Array
from bayesbox.tabular.engine import Fetched, Frame, aggregate, complete, indicator, tally
from bayesbox.tabular.scatter import TINY, Scatter, outer, residual_of
from bayesbox.tabular.table import NotFinite

FIRST_ROWS = 1000

MOST_CANCELLATION = 1e4
"""A sum of squares may lose four of its sixteen digits before it is taken again."""

Ruler = tuple[float, float]
"""The centre from which a column is measured, and the unit."""

Values = TypeVar("Values", Array, nw.Expr)


def scatter(
    frame: Frame,
    keys: Sequence[str],
    columns: Sequence[str],
    *,
    forbidden: Sequence[NotFinite] = (),
    magnitude: nw.Expr | None = None,
    rulers: Sequence[Ruler] | None = None,
    sums: Mapping[str, nw.Expr] = {},
) -> tuple[Scatter, Fetched]:
    """The moments of each group's complete rows, and the engine's totals behind them.

    `magnitude` is the size of the terms that a column is the difference of, if it is one.
    Any further `sums` are taken in the same pass.
    """
    values = [f"v{i}" for i in range(len(columns))]
    masked = (nw.when(complete(columns)).then(nw.col(x)) for x in columns)
    terms = masked if len(columns) > 1 else map(nw.col, columns)
    frame = frame.with_columns(term.alias(v) for term, v in zip(terms, values, strict=True))
    maxima = _extremes(values)
    if magnitude is not None:
        maxima["magnitude"] = nw.when(complete(values)).then(magnitude)

    rulers = rulers or first_rulers(frame, values)
    shared = [(_double(centre), _double(unit)) for centre, unit in rulers]
    # A lone column's range shows an infinity, which saves the engine a sum.
    in_range = [bad for bad in forbidden if [bad.column] == list(columns)]
    totals = _measure(frame, keys, shared, sums, maxima, () if in_range else forbidden)
    if in_range and np.isinf(np.array(_ranges(totals, 1))).any():
        raise in_range[0]
    centres, units = np.transpose(rulers)[..., None]
    result, unsound = _from_sums(totals, centres, units)
    if not unsound.any():
        return result, totals

    join_keys = list(keys) or ["everything"]
    ranges = aggregate(frame, join_keys, sums={}, maxima=_extremes(values))
    frame = frame.with_columns(everything=nw.lit(0)).join(ranges, on=join_keys, how="left")
    own = [_own_ruler(nw.col(f"high_{v}"), nw.col(f"low_{v}")) for v in values]
    totals = _measure(frame, keys, own, sums, maxima, (), exact_products=len(values) == 2)
    result, unsound = _from_sums(totals, *_own_ruler(*_ranges(totals, len(values))))
    if len(values) == 2:
        for group in np.flatnonzero(unsound).tolist():
            result.residual[group] = _exact_residual(totals, group)
    return result, totals


def first_rulers(frame: Frame, values: Sequence[str]) -> list[Ruler]:
    """For each column, the mean of its first rows and a power of two above their range."""
    sums = {f"sum_{v}": nw.col(v) for v in values}
    sums |= {f"n_{v}": indicator(complete([v])) for v in values}
    first = tally(frame.select(values).head(FIRST_ROWS), [], sums=sums, maxima=_extremes(values))
    rulers = []
    for v in values:
        with np.errstate(all="ignore"):
            centre = (first[f"sum_{v}"] / first[f"n_{v}"]).sum()
            reach = (first[f"high_{v}"] + first[f"low_{v}"]).sum()
        unit = math.ldexp(1, max(min(math.frexp(reach)[1], 1023), -1000))
        # Rounded, so that the centre does not depend on the engine's last digit.
        centre = centre - math.remainder(centre, unit / 1024) if np.isfinite(centre) else 0
        rulers.append((centre, unit))
    return rulers


def _own_ruler(high: Values, negated_low: Values) -> tuple[Values, Values]:
    """The middle and the half-width of a range, to the same digits in NumPy as in an engine."""
    return high / 2 - negated_low / 2, high / 2 + negated_low / 2 + TINY


def _measure(
    frame: Frame,
    keys: Sequence[str],
    rulers: Sequence[tuple[nw.Expr, nw.Expr]],
    sums: Mapping[str, nw.Expr],
    maxima: Mapping[str, nw.Expr],
    forbidden: Sequence[NotFinite],
    exact_products: bool = False,
) -> Fetched:
    """Sum the rescaled values z and their products, each as a coarse and a fine part.

    The coarse parts add up exactly, and the rounding among the fine parts is too small to show.
    So the digits do not depend on how the engine shares out the rows.
    """
    # Adding and subtracting this rounds to a multiple of 2⁻²⁰, which leaves room for outliers, or
    # of 2⁻²⁶, the finest whose products are exact.
    splitter = _double(1.5 * 2.0 ** (26 if exact_products else 32))

    def coarse(value: nw.Expr) -> nw.Expr:
        return (value + splitter) - splitter

    terms = {f"z{i}": (nw.col(f"v{i}") - centre) / unit for i, (centre, unit) in enumerate(rulers)}
    sums = {**sums, "n": indicator(complete(["v0"]))}
    for name in terms:
        z = nw.col(name)
        sums |= {f"coarse_{name}": coarse(z), f"fine_{name}": z - coarse(z)}
    for i, j in combinations_with_replacement(range(len(rulers)), 2):
        x, y = nw.col(f"z{i}"), nw.col(f"z{j}")
        a, b = (coarse(x), coarse(y)) if exact_products else (x, y)
        fine = a * b - coarse(a * b)
        if exact_products:
            fine = fine + (a * (y - b) + (x - a) * y)
        sums |= {f"coarse_z{i}{j}": coarse(a * b), f"fine_z{i}{j}": fine}
    with np.errstate(all="ignore"):
        frame = frame.with_columns(**terms)
        return tally(frame, keys, sums=sums, maxima=maxima, forbidden=forbidden)


@np.errstate(all="ignore")
def _from_sums(totals: Fetched, centre: Array, unit: Array) -> tuple[Scatter, NDArray[np.bool_]]:
    """The moments, and the groups in which too much has cancelled."""

    def total(*indices: int) -> Array:
        name = "z" + "".join(map(str, sorted(indices)))
        return np.asarray(totals[f"coarse_{name}"] + totals[f"fine_{name}"])

    n, columns = totals["n"], range(len(centre))
    high, negated_low = _ranges(totals, len(centre))
    varies = high > -negated_low
    means = np.array([total(i) for i in columns]) / n
    squares = np.array([[total(i, j) for j in columns] for i in columns])
    products = np.where(varies & varies[:, None], squares - n * outer(means), 0)
    result = Scatter(
        n,
        np.fmax(np.fmax(high, negated_low), totals.get("magnitude", 0)),
        np.where(varies, centre, high),
        np.where(varies, means * unit, 0),
        np.where(varies, unit, 0),
        products,
        np.where(n > 2, residual_of(products), 0),
    )
    before, after = np.diagonal(squares).T, np.diagonal(products).T
    if len(columns) == 2:
        # A correlation's evidence rests on 1 − r², which is one more cancellation.
        after = np.where(varies.all(axis=0) & (n > 2), after * result.residual / after[1], after)
    is_sound = (before < MOST_CANCELLATION * after) & (before > 1e-200) & (before < 1e200)
    return result, np.any(varies & ~is_sound, axis=0)


def _exact_residual(totals: Fetched, group: int) -> float:
    """One group's residual, from the unrounded totals of exact products."""
    x, y, xx, xy, yy = (
        Fraction(totals[f"coarse_{name}"][group]) + Fraction(totals[f"fine_{name}"][group])
        for name in ("z0", "z1", "z00", "z01", "z11")
    )
    n = int(totals["n"][group])
    xx, xy, yy = xx - x * x / n, xy - x * y / n, yy - y * y / n
    residual = yy - xy * xy / xx if xx else yy
    # Below this it is only the rounding of the fine parts, and the fit is perfect.
    return float(residual) if residual > 1e-23 * n else 0.0


def _extremes(values: Sequence[str]) -> dict[str, nw.Expr]:
    """Terms whose maxima are each column's highest value and the negative of its lowest."""
    return {f"high_{v}": nw.col(v) for v in values} | {f"low_{v}": nw.col(v) * -1 for v in values}


def _ranges(totals: Fetched, width: int) -> tuple[Array, Array]:
    high, low = (np.array([totals[f"{end}_v{i}"] for i in range(width)]) for end in ("high", "low"))
    return high, low


def _double(value: float) -> nw.Expr:
    return nw.lit(float(value), nw.Float64)
