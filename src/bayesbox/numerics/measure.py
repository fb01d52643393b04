"""Apply the rule to panels: their masses, their errors, and how each would best be split."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bayesbox.checks import Array
from bayesbox.numerics.batch import Batched, concatenate, flat_rows
from bayesbox.numerics.kernel import EPSILON, Kernel, Points
from bayesbox.numerics.panels import AT_ANCHOR, HALVE, OUTWARD, Panels
from bayesbox.numerics.rule import INTEGRAL_AND_NULLS, NODES, apply

CHUNK = 1536
"""Panels evaluated at once, so that the arrays of node values stay in the cache."""

# A fall this large in the log, from one node to the next, marks a peak too narrow for the panel.
_STEEP = 20.0
_COLUMN = NODES[:, None]


@dataclass(frozen=True)
class Integrand(Batched):
    """The product of some kernels, for a flat block of problems."""

    kernels: tuple[Kernel, ...]
    reference: Array

    def log_at(self, row: NDArray[np.intp], anchor: Array, offset: Array) -> Array:
        """The log at anchor + offset. Offsets have shape (nodes, panels), nearest first."""
        # A single problem's parameters broadcast as they are.
        own = self.take(row) if len(self.reference) > 1 else self
        points = Points(anchor, offset)
        logs = [
            _as_if_unrounded(kernel, points, own.reference)
            if kernel.rounds_theta
            else kernel.log_shape(points, own.reference)
            for kernel in own.kernels
        ]
        return sum(logs[1:], logs[0]) if logs else np.zeros(offset.shape)

    def log_at_nodes(self, panels: Panels) -> tuple[Array, Array]:
        """The log of the integrand over a panel's [0, 1], as node values plus a constant."""
        growth = panels.growth
        stretch = _COLUMN * growth
        offset = np.expm1(stretch)
        offset *= panels.scale
        offset += panels.near
        stretch += self.log_at(panels.row, panels.anchor, offset)
        return stretch, np.log(np.abs(panels.scale) * growth)


@dataclass(frozen=True)
class Measures(Batched):
    """What the rule found on each panel, in logs."""

    log_mass: Array
    log_error: Array
    log_least: Array
    """The mass that the panel would have at its lowest node's height."""
    log_beyond: Array
    """An estimate of the mass past an open end."""
    is_noise: NDArray[np.bool_]
    """Whether the error is only rounding, which no splitting would lessen."""
    focus: NDArray[np.intp]


def measure(integrand: Integrand, panels: Panels) -> Measures:
    count = len(panels.row)
    if count <= CHUNK:
        return _measure(integrand, panels)
    step = -(-count // round(count / CHUNK))
    chunks = (panels.take(slice(start, start + step)) for start in range(0, count, step))
    return concatenate([_measure(integrand, chunk) for chunk in chunks])


def _measure(integrand: Integrand, panels: Panels) -> Measures:
    logs, log_width = integrand.log_at_nodes(panels)
    top = np.maximum(logs.max(axis=0), -1e308)
    heights = logs - top
    sums = np.abs(apply(INTEGRAL_AND_NULLS, np.exp(heights, out=heights)))
    mass, error, level = sums[0], sums[1] + sums[2] + sums[3], top + log_width
    log_error = np.log(error + EPSILON * mass) + level
    roughness = error / mass
    is_noise = roughness < 4 * EPSILON * abs(top)

    is_at_anchor = panels.near == 0
    first_fall, second_fall = logs[0] - logs[1], logs[1] - logs[2]
    is_singular = (np.abs(first_fall) > np.abs(second_fall)) | (first_fall > _STEEP)
    # A resolved panel is split only for the sake of a quantile very near its anchor.
    focus = np.where(is_at_anchor & (is_singular | (roughness < 1e-13)), AT_ANCHOR, HALVE)

    rises = logs[1:] > logs[:-1]
    is_summit = rises[:-1] > rises[1:]
    (humped,) = (np.logical_or.reduce(is_summit) & (roughness > 1e-3) & ~is_noise).nonzero()
    if humped.size:
        node, fall, ceiling = _hidden_peak(logs[:, humped], is_summit[:, humped])
        log_error[humped] = np.maximum(log_error[humped], ceiling + log_width[humped])
        focus[humped] = np.where(fall > _STEEP, node, focus[humped])

    log_least = np.where(is_at_anchor, -np.inf, logs.min(axis=0) + log_width)
    log_beyond = _beyond(panels, logs, log_width)
    return Measures(np.log(mass) + level, log_error, log_least, log_beyond, is_noise, focus)


def _hidden_peak(
    logs: Array, is_summit: NDArray[np.bool_]
) -> tuple[NDArray[np.intp], Array, Array]:
    """The node near which the highest peak could hide, the fall beside it, and its ceiling.

    A concave log cannot rise above a node by more than it falls to the next one, or not by much.
    """
    falls = np.stack([logs[1:-1] - logs[:-2], logs[1:-1] - logs[2:]])
    fall = np.where(np.isfinite(falls), falls, 0).max(axis=0)
    ceiling = np.where(is_summit, logs[1:-1] + fall, -np.inf)
    best = ceiling.argmax(axis=0), np.arange(logs.shape[1])
    return best[0] + 1, fall[best], ceiling[best]


def _beyond(panels: Panels, logs: Array, log_width: Array) -> Array:
    """The mass past each open end, if the integrand went on decaying as it does there."""
    log_beyond = np.full(len(log_width), -np.inf)
    (open_ended,) = panels.opening.nonzero()
    if open_ended.size:
        is_outward = panels.opening[open_ended] == OUTWARD
        last = logs[np.where(is_outward, -1, 0), open_ended]
        decay = (logs[np.where(is_outward, -3, 2), open_ended] - last) / NODES[2]
        log_beyond[open_ended] = last + log_width[open_ended] - np.log(np.fmax(decay, 1e-300))
    return log_beyond


def _as_if_unrounded(kernel: Kernel, theta: Points, reference: Array) -> Array:
    """Evaluate a kernel that rounds θ, allowing for that where it matters: right by the anchor.

    There the function is taken to be a power of the distance, times a smooth factor. So
    (1 − θ)^−0.9 keeps the 2.5% of its mass that lies nearer to 1 than a double can express.
    """
    anchor, offset = np.asarray(theta.anchor), theta.offset
    size = abs(anchor)
    least = np.copysign(2 * np.spacing(size), offset[-1])
    movable = offset
    if np.count_nonzero(is_lost := abs(offset[0]) < abs(least)):
        movable = offset.copy()
        movable[0] = np.where(is_lost, least, offset[0])
    (close,) = (abs(offset[1]) < 2**-22 * size).nonzero()
    if not close.size:
        return kernel.log_shape(Points(anchor, movable), reference)

    origin, wanted, least = anchor[close], offset[:, close], least[close]
    actual = (origin + np.where(np.abs(wanted) < np.abs(least), least, wanted)) - origin
    movable = movable.copy()
    movable[:, close] = actual
    logs = kernel.log_shape(Points(anchor, movable), reference).copy()
    probes = Points(origin, least * np.array([[32.0], [64.0], [128.0]]))
    kernel, reference = flat_rows((kernel, reference), anchor.shape, close)
    first, second, third = kernel.log_shape(probes, reference)
    # This combination cancels the slope of the smooth factor.
    power = (3 * (second - first) - (third - first)) / np.log(2)
    logs[:, close] += np.where(np.isfinite(power), power, 0) * np.log(wanted / actual)
    return logs
