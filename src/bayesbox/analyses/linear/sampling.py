"""Integrate over several log g's with fixed low-discrepancy points under a fitted map.

The g's of a model are nearly independent a posteriori. So the integrand's own slices through its
mode, multiplied together, make a density that is very like it, skew and tails included. Sobol
points mapped through that density leave a weight that is almost constant. Where terms compete
for one effect there are several modes, and the density is a mixture with a component for each.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from scipy.special import exprel

from bayesbox.checks import Array
from bayesbox.numerics.special import log_sum

LogFunction = Callable[[Array], Array]
"""From (dimensions, points) to (points,)."""

TARGET_ERROR = 5e-4
"""For one model, so that the ratio of two is good to 1e-3."""

_REPLICATES = 16
_STANDARD_ERRORS = 5
_FIRST_POINTS, _MOST_POINTS = 128, 2**17
_POINTS_AT_ONCE = 2**12
_SHARED_DIMENSIONS = 16
"""Models with at most this many g's take their points from one sequence."""
_MOST_COMPONENTS = 16
_GAP_POWER = 0.6
"""A component that fills a gap is broadened, to cover the neighbourhood too."""
_KNOTS = 97
_SLICE_REACH = 40.0
_DIFFERENCE = 0.02


@dataclass(frozen=True)
class Estimate:
    """The log of an integral, and its error: five standard errors over independent scramblings.

    `stages` holds the log of each scrambling's own estimate, by the number of points used so far.
    """

    log_value: float
    error: float
    stages: Mapping[int, Array] = field(default_factory=dict)


def integrate(log_f: LogFunction, prior_modes: Array, far: Array, baseline: Estimate) -> Estimate:
    """The integral, with the error of its ratio to the `baseline`.

    The search for modes starts from `far`, where no effect is shrunk, and from there with each
    term in turn held back to its `prior_modes` value. The baseline's g's come first and are given
    the same points, so much of the two errors is shared, and cancels in the ratio.
    """
    starts = np.column_stack([far, np.where(np.eye(far.size), prior_modes, far)])
    components = [_Component.fit(log_f, mode) for mode in _find_modes(log_f, starts).T]
    mixture = _Mixture(log_f, components)
    while True:
        logs = mixture.stages[mixture.n_points]
        if (shared := baseline.stages.get(mixture.n_points)) is not None:
            log_ratio, error = _average(logs - shared)
            if error <= TARGET_ERROR:
                return Estimate(baseline.log_value + log_ratio, error)
        log_value, error = _average(logs)
        estimate = Estimate(log_value, error + baseline.error, mixture.stages)
        if not error > TARGET_ERROR:
            return estimate
        if len(components) < _MOST_COMPONENTS and (gap := mixture.gap()) is not None:
            components = [*components, _Component.fit(log_f, gap, power=_GAP_POWER)]
            mixture = _Mixture(log_f, components)
        elif mixture.n_points * len(components) < _MOST_POINTS:
            mixture.extend(min(mixture.n_points, _POINTS_AT_ONCE))
        else:
            return estimate


def _average(logs: Array) -> tuple[float, float]:
    """The log of the mean of the scramblings' estimates, and its error."""
    log_mean = log_sum(logs) - np.log(_REPLICATES)
    return log_mean, _STANDARD_ERRORS * np.exp(logs - log_mean).std(ddof=1) / np.sqrt(_REPLICATES)


def _evaluate(log_f: LogFunction, points: Array) -> Array:
    return log_f(points.reshape(len(points), -1)).reshape(points.shape[1:])


def _find_modes(log_f: LogFunction, points: Array) -> Array:
    """Climb from all the starts at once. Climbers that meet are merged."""
    dims = len(points)
    probes = _DIFFERENCE * np.hstack([np.zeros((dims, 1)), np.eye(dims), -np.eye(dims)])
    lengths = np.array([0, 0.1, 0.3, 0.6, 1, 2, 4])
    for _ in range(60):
        values = _evaluate(log_f, points[:, None] + probes[:, :, None])
        here, up, down = values[0], values[1 : dims + 1], values[dims + 1 :]
        slope = (up - down) / (2 * _DIFFERENCE)
        curvature = np.maximum((2 * here - up - down) / _DIFFERENCE**2, 1e-3)
        # This lands on the mode of an inverse-gamma shape in one step, unlike Newton's.
        step = -np.log(np.clip(1 - slope / curvature, 0.1, 10))
        trials = points[:, None] + lengths[:, None] * step[:, None]
        values = _evaluate(log_f, trials)
        best = values.argmax(axis=0)
        heights = values.max(axis=0)
        order = np.argsort(-heights, kind="stable")
        points = trials[:, best[order], order]
        met = abs(points[:, :, None] - points[:, None]).max(axis=0) < 0.5
        distinct = ~np.tril(met, -1).any(axis=1)
        points = points[:, distinct]
        if (heights - here).max() < 1e-3:
            break
    return points[:, heights[order][distinct] > heights.max() - 20]


@dataclass(frozen=True)
class _Component:
    """anchor + shear·z, where each z has a density that is log-linear between its knots."""

    anchor: Array
    shear: Array
    knots: Array
    log_density: Array
    cdf: Array

    @classmethod
    def fit(cls, log_f: LogFunction, anchor: Array, *, power: float = 1) -> "_Component":
        shear, widths = _shear(log_f, anchor)
        spacing = np.arcsinh(_SLICE_REACH / widths)[:, None] * np.linspace(-1, 1, _KNOTS)
        knots = widths[:, None] * np.sinh(spacing)
        slices = _evaluate(log_f, anchor[:, None, None] + shear[:, :, None] * knots)
        peaks = slices.max(axis=1, keepdims=True)
        slices = np.maximum(power * (slices - peaks), -60)
        areas = np.diff(knots) * np.exp(slices[:, :-1]) * exprel(np.diff(slices))
        cdf = np.hstack([np.zeros((anchor.size, 1)), areas.cumsum(axis=1)])
        totals = cdf[:, -1:]
        return cls(anchor, shear, knots, slices - np.log(totals), cdf / totals)

    def place(self, uniform: Array) -> Array:
        """Map points of the unit cube, (dimensions, points), by the inverse distributions."""
        z = np.empty_like(uniform)
        for i, (knots, log_density, cdf) in enumerate(
            zip(self.knots, self.log_density, self.cdf, strict=True)
        ):
            k = np.searchsorted(cdf, uniform[i]) - 1
            slope = np.diff(log_density) / np.diff(knots) + 1e-30
            growth = (uniform[i] - cdf[k]) * (slope * np.exp(-log_density[:-1]))[k]
            z[i] = knots[k] + np.log1p(growth) / slope[k]
        points: Array = self.anchor[:, None] + self.shear @ z
        return points

    def logpdf(self, points: Array) -> Array:
        z = np.linalg.inv(self.shear) @ (points - self.anchor[:, None])
        return np.asarray(np.sum(list(map(np.interp, z, self.knots, self.log_density)), axis=0))


def _shear(log_f: LogFunction, anchor: Array) -> tuple[Array, Array]:
    """Directions that take out the local correlations, and the integrand's width along each."""
    steps = _DIFFERENCE * np.eye(anchor.size)
    sums, differences = steps[:, :, None] + steps[:, None], steps[:, :, None] - steps[:, None]
    offsets = np.stack([sums, -sums, differences, -differences], axis=1)
    values = _evaluate(log_f, anchor[:, None, None, None] + offsets / 2)
    precision = (values[2] + values[3] - values[0] - values[1]) / _DIFFERENCE**2
    curvatures, axes = np.linalg.eigh(precision)
    covariance = axes / np.maximum(curvatures, 0.25) @ axes.T
    order = np.argsort(covariance.diagonal(), kind="stable")
    back = np.argsort(order)
    root = np.linalg.cholesky(covariance[np.ix_(order, order)])[np.ix_(back, back)]
    widths = root.diagonal()
    # A wide g has a long tail, along which its pull on the others does not keep growing.
    return np.where(widths < 0.6, root / widths, np.eye(anchor.size)), widths


class _Mixture:
    """Points from every component, each weighed against the density of the whole mixture."""

    def __init__(self, log_f: LogFunction, components: list[_Component]) -> None:
        self._log_f, self._components = log_f, components
        self._offset = log_f(components[0].anchor[:, None])[0]
        self._shares = np.full(len(components), 1 / len(components))
        self._sums = np.zeros(_REPLICATES)
        self._heaviest = 0.0, components[0].anchor
        self.n_points = 0
        self.stages: dict[int, Array] = {}
        self.extend(_FIRST_POINTS)

    def extend(self, count: int) -> None:
        dims = self._components[0].anchor.size
        # The short stretches that most models stop at are worth keeping; long ones are too big.
        sobol = _kept_sobol if count <= 1024 else _sobol
        uniform = sobol(max(dims, _SHARED_DIMENSIONS), self.n_points, count)[:dims]
        points = np.hstack([component.place(uniform) for component in self._components])
        values = np.exp(self._log_f(points) - self._offset)
        densities = np.exp([component.logpdf(points) for component in self._components])
        # On the first points, give each component the share of the integral that it covers.
        for _ in range(0 if self.n_points or len(densities) == 1 else 20):
            covered = densities @ (values / (self._shares @ densities) / densities.sum(axis=0))
            self._shares = self._shares * covered / (self._shares @ covered) + 1e-3
        weights = values / (self._shares @ densities)
        self._sums += self._shares @ weights.reshape(len(densities), _REPLICATES, count).sum(axis=2)
        self.n_points += count
        self.stages[self.n_points] = self._offset + np.log(self._sums / self.n_points)
        influence = weights * np.repeat(self._shares, _REPLICATES * count)
        if influence.max() > self._heaviest[0]:
            self._heaviest = influence.max(), points[:, influence.argmax()].copy()

    def gap(self) -> Array | None:
        """A point where the mixture is so thin that one weight sways the estimate, if any."""
        influence, point = self._heaviest
        is_outlier = influence > 30 * self._sums.mean() / self.n_points
        return point if is_outlier and influence > TARGET_ERROR / 3 * self._sums.sum() else None


def _sobol(dims: int, start: int, count: int) -> Array:
    """The same stretch of each scrambled sequence, side by side. The scramblings never change."""
    from scipy.stats import qmc

    engines = [qmc.Sobol(dims, rng=k) for k in range(_REPLICATES)]
    stretches = [(x.fast_forward(start) if start else x).random(count) for x in engines]
    # The points are multiples of 2^−30: move them off 0.
    return np.ascontiguousarray(np.vstack(stretches).T + 2.0**-31)


_kept_sobol = lru_cache(maxsize=24)(_sobol)
