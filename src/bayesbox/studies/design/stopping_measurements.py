"""Sequential designs for measured data, by a recursion that serves every true effect at once.

The statistic at a look is sufficient for the effect. So the probability that a study has got that
far without stopping, given its statistic x, does not depend on the effect. This `survival` is a
function of x alone, also when σ is unknown, and follows from that at the look before. The chance
of stopping is then its integral against the density of x under the design prior.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from bayesbox.checks import Array
from bayesbox.numerics.parts import Parts
from bayesbox.studies.crossings import Rows
from bayesbox.studies.design.measurements import Measured
from bayesbox.studies.design.plan import REGIONS, UNDECIDED, average

_WIDEST_STEP = 0.4
"""The widest cell on which two Gauss nodes follow the density of x."""
_NEGLIGIBLE = 1e-9
_GAUSS = 0.5 + np.array([[-0.5], [0.5]]) / np.sqrt(3)


class _Cells(NamedTuple):
    """Stretches of x in which a study can end, with the survival at each one's Gauss nodes."""

    look: Rows
    verdict: Rows
    lower: Array
    upper: Array
    survival: Array


class Bridge:
    """The recursion, run once for all effects. A `fineness` of 2 halves every step."""

    def __init__(
        self,
        plan: Measured,
        looks: Array,
        critical: Array,
        on_look: Callable[[int], None],
        fineness: int = 1,
    ) -> None:
        from scipy.interpolate import CubicSpline

        self._plan, self._looks = plan, looks
        knots, features = np.array([-1.0, 1.0]), np.zeros(1)
        survival = CubicSpline(knots, [1, 1])
        cells = []
        for look, n in enumerate(looks):
            on_look(look)
            if look:
                before, ends = looks[look - 1], critical[:, look - 1]
                if ends[0] == ends[1] and ends[2] == ends[3]:
                    break
                features = plan.later(_boundaries(ends, features), before, n)
                detail = fineness * _roughness(plan.df(before), n - before)
                knots = _knots(plan, before, n, features, ends, detail)
                edges, weights = plan.earlier(knots, before, n, detail)
                survival = CubicSpline(knots, _carried(survival, ends, edges, weights))
            cells.append(_endings(survival, critical[:, look], look, look == len(looks) - 1))
        self._cells = _Cells(*(np.concatenate(part, axis=-1) for part in zip(*cells, strict=True)))

    def endings(self, effect: Parts) -> Array:
        """The probability of ending with each verdict at each look, with shape (3, looks)."""
        plan, (look, verdict, lower, upper, survival) = self._plan, self._cells
        n, mass = self._looks[look], np.empty(look.size)
        is_wide = upper - lower > 1.6 * _WIDEST_STEP
        below = plan.marginal_cdf(np.stack([lower, upper])[:, is_wide], n[is_wide], effect)
        mass[is_wide] = survival[:, is_wide].mean(axis=0) * (below[1] - below[0])
        n, lower, upper, survival = (a[..., ~is_wide] for a in (n, lower, upper, survival))
        x = lower + (upper - lower) * _GAUSS
        density = average(plan.likelihood(x, n).curve, effect) * plan.slope(x, n)
        mass[~is_wide] = (survival * density).mean(axis=0) * (upper - lower)
        count = len(self._looks)
        return np.bincount(verdict * count + look, mass, 3 * count).reshape(3, count).clip(min=0)


def _roughness(df: Array, added: Array) -> int:
    """One new value can raise t only so far, which leaves a cusp that is sharp at small sizes."""
    return 4 if df < 8 or (df < 30 and added < 3) else 2 if df < 300 and added < 3 else 1


def _boundaries(ends: Array, otherwise: Array) -> Array:
    """The critical values at which the verdict does change."""
    is_real = np.isfinite(ends) & (ends != ends[::-1])
    return ends[is_real] if is_real.any() else otherwise


def _knots(
    plan: Measured, before: Array, n: Array, features: Array, ends: Array, fineness: int
) -> Array:
    """Dense where the last look cut the survival off, and as far out as it can be above 0."""
    blur = float(np.sqrt(plan.information(n) / plan.information(before) - 1))
    # A step has heavy tails if there were few data, or if it adds few pairs to a correlation.
    reach = blur * float(5.5 + 12 / np.sqrt(plan.df(before)) + 10 / np.sqrt(n - before))
    offsets = [0.0]
    while offsets[-1] < 1e4 * (1 + reach):
        step = min(blur / 4 + offsets[-1] / 5, _WIDEST_STEP)
        offsets.append(offsets[-1] + max(step, (offsets[-1] - reach - 10) / 2) / fineness)
    knots = features[:, None] + np.concatenate([np.negative(offsets[:0:-1]), offsets])
    borders = np.concatenate([[-np.inf], (features[1:] + features[:-1]) / 2, [np.inf]])[:, None]
    knots = knots[(borders[:-1] <= knots) & (knots < borders[1:])]
    # Knots of two features may nearly coincide where they meet, and a spline would magnify that.
    knots = knots[np.diff(knots, prepend=-np.inf) > min(blur / 4, _WIDEST_STEP) / (2 * fineness)]
    is_open_below, is_open_above = ends[0] == -np.inf < ends[1], ends[2] < np.inf == ends[3]
    limit = plan.limit(n)
    lowest = -limit if is_open_below else max(features[0] - reach, -limit)
    highest = limit if is_open_above else min(features[-1] + reach, limit)
    return np.asarray(knots[(lowest <= knots) & (knots <= highest)])


def _carried(survival: Any, ends: Array, edges: Array, weights: Array) -> Array:
    """The mean of the earlier survival, taken as 0 where that look stopped, over each histogram.

    Its mean over a cell is a difference of its integral, which is exact across the jumps to 0.
    """
    first, last = survival.x[[0, -1]]
    at_first, at_last = survival([first, last])
    antiderivative = survival.antiderivative()

    def integral(x: Array) -> Array:
        inside = x.clip(first, last)
        return np.asarray(
            antiderivative(inside) + (x - inside) * np.where(x < first, at_first, at_last)
        )

    a, b, c, d = ends.clip(edges.min(), edges.max())
    spans = [span for span in ((a, b), (c, d)) if span[0] < span[1]]
    if not spans:
        return np.zeros(len(edges))
    running = integral(edges.clip(spans[0][0], spans[-1][1]))
    if len(spans) == 2 and b < c:
        at_b, at_c = integral(np.array([b, c]))
        running = np.where(edges <= b, running, np.where(edges < c, at_b, running - (at_c - at_b)))
    widths = np.diff(edges)
    means = np.diff(running) / np.where(widths == 0, 1, widths)
    return np.asarray(means.reshape(len(edges), -1) @ weights.ravel())


def _endings(survival: Any, ends: Array, look: int, is_last: bool) -> _Cells:
    knots = survival.x
    edges = np.unique(np.concatenate([[-np.inf, np.inf], ends, knots if look else []]))
    lower, upper = edges[:-1], edges[1:]
    verdict = REGIONS[ends.searchsorted(upper)]
    inside = edges.clip(knots[0], knots[-1])
    values = survival(inside[:-1] + np.diff(inside) * _GAUSS)
    is_kept = (values.max(axis=0) > _NEGLIGIBLE) & (is_last | (verdict != UNDECIDED))
    cells: Any = np.full(lower.size, look), verdict, lower, upper, values
    return _Cells(*(part[..., is_kept] for part in cells))
