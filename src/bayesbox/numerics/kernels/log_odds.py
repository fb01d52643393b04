"""Binomial counts as a function of the log odds: one group, and two groups a set distance apart."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from bayesbox.checks import Array
from bayesbox.numerics.batch import in_blocks
from bayesbox.numerics.kernel import EPSILON, Kernel, Landmark, Points, RelativeKernel, points_at
from bayesbox.numerics.special import LOG_ROOT_TWO_PI, stirling_remainder

_MOST_NEWTON_STEPS = 60
_NODES_BY_ROUND = (10, 20, 40, 80, 160)
_NEGLIGIBLE_TAIL = 1e-12
_TRAPEZOID_ERROR = 1e-11


def softplus(x: Array) -> Array:
    """log(1 + e^x), several times as fast as `logaddexp`."""
    distance: Array = np.minimum(np.abs(x), 700.0)
    return np.maximum(x, 0.0) + np.log1p(np.exp(-distance))


@dataclass(frozen=True)
class LogOddsKernel(RelativeKernel):
    """p^successes · (1 − p)^failures, where the log odds of p is θ + shift."""

    successes: Array
    failures: Array
    shift: Array | float = 0.0

    def log_shape(self, theta: Points, reference: Array) -> Array:
        start, step = reference + self.shift, theta.minus(reference)
        end = theta.offset + (theta.anchor + self.shift)
        log_p, log_q = -_rise(-start, -step, -end), -_rise(start, step, end)
        return self.successes * log_p + self.failures * log_q

    def peak(self) -> Array:
        """Half a count on each side keeps it finite."""
        return np.asarray(np.log((self.successes + 0.5) / (self.failures + 0.5)) - self.shift)

    def width(self) -> Array:
        return np.sqrt(1 / (self.successes + 0.5) + 1 / (self.failures + 0.5))

    def landmarks(self) -> list[Landmark]:
        return [Landmark(self.peak(), self.width())]

    def rounding(self, theta: Array) -> Any:
        return EPSILON * (30 + 4 * np.abs(self.shift)) / self.width()

    def from_peak(self, theta: Points) -> Array:
        return self.log_shape(theta, self.peak())

    def log_area(self) -> Array:
        """The log of ∫ exp(from_peak) dθ, a beta function, for counts that are both positive."""
        a, b = self.successes, self.failures
        remainders = stirling_remainder(a) + stirling_remainder(b) - stirling_remainder(a + b)
        at_mode = self.from_peak(points_at(np.log(a / b) - self.shift))
        return at_mode + LOG_ROOT_TWO_PI + 0.5 * np.log(1 / a + 1 / b) + remainders

    def log_binomial_at_peak(self) -> Array:
        """The log of the probability of the counts at the peak."""
        padded = LogOddsKernel(self.successes + 1, self.failures + 1)
        x = self.peak() + self.shift
        # Over the log odds, the beta density is the padded kernel over its area.
        log_beta_density = padded.from_peak(points_at(x)) - padded.log_area()
        log_density = log_beta_density + softplus(x) + softplus(-x)
        return log_density - np.log1p(self.successes + self.failures)


def _rise(start: Array, step: Array, end: Array) -> Array:
    """softplus(end) − softplus(start), to full precision however short the step between them."""
    rise: Array = np.log1p(special.expit(start) * np.expm1(step))
    is_short = np.abs(step) <= 2
    return rise if is_short.all() else np.where(is_short, rise, softplus(end) - softplus(start))


@dataclass(frozen=True)
class TwoGroupsKernel(Kernel):
    """Two groups whose log odds are θ − half_gap and θ + half_gap, each measured from its peak."""

    a: LogOddsKernel
    b: LogOddsKernel
    half_gap: Array

    def log_shape(self, theta: Points, reference: Array) -> Array:
        in_a = self.a.from_peak(Points(theta.anchor - self.half_gap, theta.offset))
        return in_a + self.b.from_peak(Points(theta.anchor + self.half_gap, theta.offset))

    def peak(self) -> Array:
        """Where the expected successes match those seen: a quadratic in e^θ. Cells gain ¼."""
        a, b = self.a, self.b
        successes, failures = a.successes + b.successes + 0.5, a.failures + b.failures + 0.5
        half = np.clip(self.half_gap, -300, 300)
        tilt = (a.failures - b.successes) * np.exp(-half) + (b.failures - a.successes) * np.exp(
            half
        )
        pull = np.arcsinh(tilt / (2 * np.sqrt(successes * failures)))
        beyond = np.abs(self.half_gap - half) * (np.abs(pull) > 200)
        return np.asarray(0.5 * np.log(successes / failures) - pull - np.copysign(beyond, pull))

    def slope_and_curvature(self, theta: Array) -> tuple[Array, Array]:
        """The first derivative of the log, and minus the second."""
        slope: Any = 0.0
        curvature: Any = 0.0
        for group, x in ((self.a, theta - self.half_gap), (self.b, theta + self.half_gap)):
            odds = np.exp(np.clip(x, -300, 300))
            q = 1 / (1 + odds)
            slope = slope + (group.successes - group.failures * odds) * q
            curvature = curvature + (group.successes + group.failures) * (odds * q * q)
        return slope, curvature

    def landmarks(self) -> list[Landmark]:
        """The joint peak; or where the log is flat there, the bend that each group makes."""
        peak = self.peak()
        width = self.slope_and_curvature(peak)[1] ** -0.5
        bends = self.a.peak() + self.half_gap, self.b.peak() - self.half_gap
        is_flat = np.where(width > 1, 1.0, np.nan)
        return [Landmark(peak, width), *(Landmark(x * is_flat, 2 * is_flat) for x in bends)]

    def rounding(self, theta: Array) -> Any:
        return self.a.rounding(theta) + self.b.rounding(theta)


def under_normal(groups: TwoGroupsKernel, loc: Array, precision: Array) -> tuple[Array, Array]:
    """log ∫ groups · exp(−precision·(θ − loc)²/2) dθ and its error, for a flat block; NaN declines.

    The log of the integrand is concave. So a trapezoid rule can march outward from the mode until
    the rest is provably negligible, on a fifth of the nodes that the adaptive rule would need.
    """
    mode, curvature = _mode(groups, loc, precision)
    slope = precision * (loc - mode)
    height = groups.log_shape(points_at(mode), mode) + 0.5 * slope * (mode - loc)
    # The rule's error is the integrand's Fourier transform at 2π/step. The steepest case is that
    # of a gamma function of this curvature, whose transform is below 3e-13 there.
    step = (curvature / 0.64 + 11) ** -0.5
    (total,) = in_blocks(_march, groups, mode, slope, precision, step, block_size=2048)
    return height + np.log(total * step), _TRAPEZOID_ERROR + groups.rounding(mode)


def _mode(groups: TwoGroupsKernel, loc: Array, precision: Array) -> tuple[Array, Array]:
    """A point within a third of a width of the mode, and the curvature there, by guarded Newton."""
    x, _, _ = np.broadcast_arrays(np.atleast_1d(groups.peak()), loc, precision)
    low, high = np.minimum(x, loc) - 50, np.maximum(x, loc) + 50
    rows, found = np.arange(len(x)), np.full((2, len(x)), np.nan)
    for _ in range(_MOST_NEWTON_STEPS):
        slope, curvature = groups.slope_and_curvature(x)
        slope, curvature = slope + precision * (loc - x), curvature + precision
        is_near = slope * slope <= 0.1 * curvature
        found[:, rows[is_near]] = x[is_near], curvature[is_near]
        (rest,) = (~is_near).nonzero()
        if not rest.size:
            break
        low, high = np.where(slope > 0, x, low), np.where(slope < 0, x, high)
        x = x + slope / curvature
        x = np.where((low < x) & (x < high), x, (low + high) / 2)
        groups, rows, x, low, high = groups.take(rest), rows[rest], x[rest], low[rest], high[rest]
        loc, precision = (part[rest] if part.ndim else part for part in (loc, precision))
    return found[0], found[1]


def _march(
    groups: TwoGroupsKernel, mode: Array, slope: Array, precision: Array, step: Array
) -> tuple[Array]:
    """The sum of the integrand over its value at the mode, at ±½, ±1½, ... steps from there."""
    terms = []
    for group, x in ((groups.a, mode - groups.half_gap), (groups.b, mode + groups.half_gap)):
        # Counting the rarer outcome keeps log1p away from −1.
        slope = slope + np.where(x > 0, -group.failures, group.successes)
        trials, sign = group.successes + group.failures, np.where(x > 0, -1.0, 1.0)
        terms += [trials, special.expit(-np.abs(x)), sign]
    table = np.stack(np.broadcast_arrays(slope, precision / 2, *terms))
    row, step = np.tile(np.arange(len(mode)), 2), np.concatenate([step, -step])
    total, done = np.zeros(len(mode)), 0
    for count in _NODES_BY_ROUND:
        linear, quadratic, *by_group = table[:, row]
        t = (np.arange(count) + (done + 0.5))[:, None] * step
        logs = t * (linear - quadratic * t)
        for trials, p, sign in (by_group[:3], by_group[3:]):
            logs -= trials * np.log1p(p * np.expm1(sign * t))
        fall = logs[-2] - logs[-1]
        heights = np.exp(np.maximum(logs, -500, out=logs), out=logs)
        total += np.bincount(row, heights.sum(axis=0), len(mode))
        # By concavity, the rest falls at least as fast as a geometric series.
        is_open = heights[-1] >= _NEGLIGIBLE_TAIL * total[row] * np.expm1(fall)
        row, step, done = row[is_open], step[is_open], done + count
        if not row.size:
            break
    total[row] = np.nan
    return (total,)
