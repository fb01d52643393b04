"""Means, spreads and correlations for each group, from sums that any engine can take.

Sums of squares cancel unless the values are centred, and engines' own variances do not all see to
that. So the values are measured from a centre near the first rows, which takes one pass. If that
centre proves too far from any group, they are measured again from each group's own.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement

import narwhals as nw
import numpy as np

from bayesbox.checks import Array
from bayesbox.tabular.engine import Fetched, Frame, aggregate, complete, indicator, tally
from bayesbox.tabular.labels import Codes
from bayesbox.tabular.moments import Comoments, Moments
from bayesbox.tabular.table import BadCell

FIRST_ROWS = 1000

MOST_CANCELLATION = 1e4
"""A sum of squares may lose four of its sixteen digits before it is taken again."""

SPLITTER = 1.5 * 2.0**32
"""Adding and subtracting this rounds a number near 1 to a multiple of 2⁻²⁰."""

Ruler = tuple[nw.Expr, nw.Expr]
"""The centre from which a column is measured, and the unit."""


@dataclass(frozen=True)
class Scatter:
    """The moments of one or two columns. Groups lie along the last axis.

    `products[i, j]` sums the products of deviations from the means, each in its `unit`, which
    keeps the squares of very large and very small values within range.
    """

    n: Array
    magnitude: Array
    centre: Array
    offset: Array
    unit: Array
    products: Array

    def pooled(self, cells: Codes, shape: tuple[int, ...]) -> "Scatter":
        """Merge the groups that share a cell, and leave out those whose cell is −1."""
        kept, size = (cells >= 0) & (self.n > 0), math.prod(shape)
        cells = cells[kept]
        n, magnitude, centre, offset, unit, products = (v[..., kept] for v in vars(self).values())

        def reduced(ufunc: np.ufunc, values: Array, start: float) -> Array:
            result = np.full((*values.shape[:-1], size), start)
            ufunc.at(result.T, cells, values.T)
            return result

        total = reduced(np.add, n, 0.0)
        new_centre = np.where(total > 0, reduced(np.maximum, centre, -np.inf), 0)
        means = (centre - new_centre[:, cells]) + offset
        new_offset = reduced(np.add, means * (n / total[cells]), 0.0)
        gaps = means - new_offset[:, cells]
        new_unit = reduced(np.maximum, np.maximum(unit, abs(gaps)), np.finfo(float).tiny)
        ratio, gaps = unit / new_unit[:, cells], gaps / new_unit[:, cells]
        products = reduced(np.add, products * _outer(ratio) + n * _outer(gaps), 0.0)
        parts = (
            total,
            reduced(np.maximum, magnitude, 0.0),
            new_centre,
            new_offset,
            new_unit,
            products,
        )
        return Scatter(*(part.reshape(part.shape[:-1] + shape) for part in parts))

    def moments(self, i: int = 0) -> Moments:
        variance = np.maximum(self.products[i, i], 0) / np.maximum(self.n - 1, 1)
        std = np.where(self.n > 1, self.unit[i] * np.sqrt(variance), 0)
        return Moments(
            self.n, self.centre[i, ...], self.offset[i, ...], std, self.magnitude[i, ...]
        )

    def comoments(self) -> Comoments:
        x, y = self.moments(0), self.moments(1)
        return Comoments(x, y, np.where(x.has_spread & y.has_spread, self.correlation(), np.nan))

    def correlation(self) -> Array:
        (xx, xy), (_, yy) = self.products
        with np.errstate(all="ignore"):
            r: Array = np.clip(xy / np.sqrt(xx) / np.sqrt(yy), -1, 1)
        return r


def scatter(
    frame: Frame,
    keys: Sequence[str],
    columns: Sequence[str],
    *,
    forbidden: Sequence[BadCell] = (),
    magnitude: nw.Expr | None = None,
    rulers: Sequence[Ruler] | None = None,
) -> tuple[Scatter, Fetched]:
    """The moments of each group's complete rows, and the engine's totals behind them.

    `magnitude` is the size of the terms that a column is the difference of, if it is one.
    """
    masked = {f"v{i}": nw.when(complete(columns)).then(nw.col(x)) for i, x in enumerate(columns)}
    values = list(masked)
    frame = frame.with_columns(**masked)
    extra = {} if magnitude is None else {"magnitude": nw.when(complete(values)).then(magnitude)}
    rulers = rulers or first_rulers(frame, values)
    totals = _measure(frame, keys, values, rulers, extra, forbidden)
    result, is_accurate = _from_sums(totals, len(values))
    if not is_accurate:
        frame, rulers = _with_own_rulers(frame, keys, values)
        totals = _measure(frame, keys, values, rulers, extra, ())
        result, _ = _from_sums(totals, len(values))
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
        rulers.append((_double(centre), _double(unit)))
    return rulers


def _with_own_rulers(
    frame: Frame, keys: Sequence[str], values: Sequence[str]
) -> tuple[Frame, list[Ruler]]:
    """Give each row the middle and the half-width of its own group's range."""
    keys = list(keys) or ["everything"]
    ranges = aggregate(frame, keys, sums={}, maxima=_extremes(values))
    rulers = []
    for v in values:
        high, low = nw.col(f"high_{v}") / 2, nw.col(f"low_{v}") / -2
        rulers.append((high + low, nw.when(high > low).then(high - low).otherwise(1.0)))
    return frame.with_columns(everything=nw.lit(0)).join(ranges, on=keys, how="left"), rulers


def _measure(
    frame: Frame,
    keys: Sequence[str],
    values: Sequence[str],
    rulers: Sequence[Ruler],
    extra_maxima: Mapping[str, nw.Expr],
    forbidden: Sequence[BadCell],
) -> Fetched:
    maxima = {**_extremes(values), **extra_maxima}
    terms = {}
    for i, (v, (centre, unit)) in enumerate(zip(values, rulers, strict=True)):
        maxima |= {f"centre_{v}": centre, f"unit_{v}": unit}
        terms[f"z{i}"] = (nw.col(v) - centre) / unit
    pairs = combinations_with_replacement(range(len(values)), 2)
    products = {f"z{i}{j}": nw.col(f"z{i}") * nw.col(f"z{j}") for i, j in pairs}
    sums = {"n": indicator(complete(values))}
    for name in [*terms, *products]:
        # The coarse parts add up exactly, and the rounding among the fine parts is too small to
        # show. So the digits do not depend on how the engine shares out the rows.
        coarse = (nw.col(name) + _double(SPLITTER)) - _double(SPLITTER)
        sums |= {f"coarse_{name}": coarse, f"fine_{name}": nw.col(name) - coarse}
    with np.errstate(all="ignore"):
        frame = frame.with_columns(**terms).with_columns(**products)
        return tally(frame, keys, sums=sums, maxima=maxima, forbidden=forbidden)


@np.errstate(all="ignore")
def _from_sums(totals: Fetched, width: int) -> tuple[Scatter, bool]:
    """The moments, and whether the rulers were good enough for every group."""

    def total(*indices: int) -> Array:
        name = "z" + "".join(map(str, sorted(indices)))
        return np.asarray(totals[f"coarse_{name}"] + totals[f"fine_{name}"])

    n, columns = totals["n"], range(width)
    high, negated_low, centre, unit = (
        np.array([totals[f"{part}_v{i}"] for i in columns])
        for part in ("high", "low", "centre", "unit")
    )
    varies = high > -negated_low
    means = np.array([total(i) for i in columns]) / n
    squares = np.array([[total(i, j) for j in columns] for i in columns])
    result = Scatter(
        n,
        np.fmax(np.fmax(high, negated_low), totals.get("magnitude", 0)),
        np.where(varies, centre, high),
        np.where(varies, means * unit, 0),
        np.where(varies, unit, 0),
        np.where(varies & varies[:, None], squares - n * _outer(means), 0),
    )
    before, after = np.diagonal(squares).T, np.diagonal(result.products).T
    allowed = np.full(n.shape, MOST_CANCELLATION)
    if width == 2:
        # A correlation's evidence rests on 1 − r², which is one more cancellation.
        allowed = np.fmax(allowed * (1 - result.correlation() ** 2), 10)
    is_sound = (before < allowed * after) & (before > 1e-200) & (before < 1e200)
    return result, bool(np.all(is_sound | ~varies))


def _extremes(values: Sequence[str]) -> dict[str, nw.Expr]:
    """Terms whose maxima are each column's highest value and the negative of its lowest."""
    return {f"high_{v}": nw.col(v) for v in values} | {f"low_{v}": nw.col(v) * -1 for v in values}


def _double(value: float) -> nw.Expr:
    return nw.lit(float(value), nw.Float64)


def _outer(columns: Array) -> Array:
    return columns * columns[:, None]
