"""The mass beyond the last panel that a double allows: toward an anchor, or out to infinity."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bayesbox.checks import Array
from bayesbox.numerics.kernel import EPSILON, Kernel, Points, log_shape

STEP = 20.0
"""The spacing in log distance of the three probes from which a tail is extrapolated."""

_NOISE = 1e-14


class Tail(NamedTuple):
    log_mass: Array
    relative_error: Array
    decay: Array
    """The fall in the log of the mass for each unit of log distance."""


def probes_before(anchor: Array, limit: Array, is_outward: NDArray[np.bool_]) -> Points:
    """Three points that lead up to each limit, the nearest to the anchor first."""
    nearest = np.where(is_outward, limit * np.exp(-2 * STEP), limit)
    return Points(anchor, nearest * np.exp(STEP * np.arange(3.0))[:, None])


def tail_of(
    kernels: Sequence[Kernel], reference: Array, probes: Points, is_outward: NDArray[np.bool_]
) -> Tail:
    """That of a power law, unless one kernel knows its own tail and the others are level."""

    def last_first(logs: Array) -> Array:
        return np.where(is_outward, logs[::-1], logs)

    logs = log_shape(kernels, probes, reference) + np.log(np.abs(probes.offset))
    last, middle, first = last_first(logs)
    decay = (middle - last) / STEP
    bend = np.maximum(np.abs((first - middle) / STEP - decay) - _NOISE, 0)
    error = _NOISE / decay + 2 * bend / decay * (1 + 1 / (STEP * decay))
    log_mass = np.where(decay > 1e-11, last - np.log(decay), np.inf)
    # Rounding can hide the decay of a huge log, and then also dwarfs what the tail adds to it.
    is_hidden = abs(middle - last) + 1 < 64 * EPSILON * abs(last)
    log_mass, error = np.where(is_hidden, last, log_mass), np.where(is_hidden, 1, error)
    is_empty = last < -1e300
    tail = Tail(np.where(is_empty, -np.inf, log_mass), np.where(is_empty, 0, error), decay)
    for kernel in kernels:
        if (own := kernel.log_tail(probes, is_outward)) is not None:
            others = [other for other in kernels if other is not kernel]
            level, before, _ = last_first(log_shape(others, probes, reference))
            is_level = (abs(level - before) < 1e-10) & ~np.isnan(own)
            known = level + own, 1e-10, np.exp(last - level - own)
            tail = Tail(*(np.where(is_level, *pair) for pair in zip(known, tail, strict=True)))
    return tail
