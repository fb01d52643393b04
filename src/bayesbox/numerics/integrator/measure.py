"""Apply the rule to panels: their masses, their errors, and how each would best be split."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bayesbox.checks import Array
from bayesbox.numerics.batch import Batched, concatenate
from bayesbox.numerics.integrator.panels import AT_ANCHOR, HALVE, OUTWARD, Panels
from bayesbox.numerics.integrator.rule import INTEGRAL_AND_NULLS, NODES, apply
from bayesbox.numerics.kernel import EPSILON, Kernel, Points, log_shape

CHUNK = 3072
"""Panels evaluated at once: few enough for the cache, many enough that threads seldom queue."""

# A fall this large in the log, from one node to the next, marks a peak too narrow for the panel.
_STEEP = 20.0
_COLUMN = NODES[:, None]


@dataclass(frozen=True)
class Integrand(Batched):
    """The product of some kernels, for a flat block of problems."""

    kernels: tuple[Kernel, ...]
    reference: Array

    def for_panels(self, row: NDArray[np.intp]) -> "Integrand":
        # A single problem's parameters broadcast as they are.
        return self.take(row) if len(self.reference) > 1 else self

    def log_at(self, row: NDArray[np.intp], anchor: Array, offset: Array) -> Array:
        """The log at anchor + offset. Offsets have shape (nodes, panels), nearest first."""
        own = self.for_panels(row)
        return log_shape(own.kernels, Points(anchor, offset), own.reference)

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
    lowest, noise = logs.min(axis=0), 4 * EPSILON * abs(top)
    # However noisy a huge log is, a panel across which it climbs steeply is not yet resolved.
    is_noise = (roughness < noise) & ((roughness < 1e-3) | (top - lowest < 8 * noise))

    is_at_anchor = panels.near == 0
    first_fall, second_fall = logs[0] - logs[1], logs[1] - logs[2]
    is_singular = (np.abs(first_fall) > np.abs(second_fall)) | (first_fall > _STEEP)
    # A resolved panel is split only for the sake of a quantile very near its anchor.
    focus = np.where(
        is_at_anchor & (is_singular | is_noise | (roughness < 1e-13)), AT_ANCHOR, HALVE
    )

    rises = logs[1:] > logs[:-1]
    is_summit = rises[:-1] > rises[1:]
    (humped,) = (np.logical_or.reduce(is_summit) & (roughness > 1e-3) & ~is_noise).nonzero()
    if humped.size:
        node, fall, ceiling = _hidden_peak(logs[:, humped], is_summit[:, humped])
        log_error[humped] = np.maximum(log_error[humped], ceiling + log_width[humped])
        focus[humped] = np.where(fall > _STEEP, node, focus[humped])

    log_least = np.where(is_at_anchor, -np.inf, lowest + log_width)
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
