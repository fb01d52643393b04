"""Split the panels of a block of problems until each one's error is negligible."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from bayesbox.checks import Array
from bayesbox.numerics.batch import Batched, concatenate
from bayesbox.numerics.measure import Integrand, Measures, measure
from bayesbox.numerics.panels import AT_ANCHOR, NEAREST, OUTWARD, Panels
from bayesbox.numerics.special import log_sum_by

TOLERANCE = 1e-9
"""The most error that one panel may have, as a share of its problem's total."""

_MOST_ROUNDS = 120
# Past this many splits the tolerance eases quickly, so that a noisy function ends with a large
# reported error instead of an endless search.
_MANY_SPLITS = 1000


@dataclass(frozen=True)
class Tails(Batched):
    """The mass beyond the last panel that a double allows, where the integrand is a power law."""

    panels: Panels
    log_mass: Array
    relative_error: Array
    decay: Array
    """The fall in the log of the mass for each unit of log distance."""


class Mesh(NamedTuple):
    panels: Panels
    measures: Measures
    tails: Tails | None


def refine(integrand: Integrand, panels: Panels, log_depth: Array | None = None) -> Mesh:
    """Refine until the totals are accurate, or with `log_depth`, tails down to that share too."""
    size = len(integrand.reference)
    measures = measure(integrand, panels)
    splits, log_tolerance = np.zeros(size), np.full(size, math.log(TOLERANCE))
    settled: list[tuple[Panels, Measures]] = []
    for _ in range(_MOST_ROUNDS):
        row = panels.row
        total = log_sum_by(row, measures.log_mass, size)
        allowed = (total + (log_tolerance if log_depth is None else log_tolerance + log_depth))[row]
        # A tail's estimate is left out of the total, so it must be smaller still.
        is_unfinished = measures.log_beyond > allowed - 7
        if log_depth is not None:
            allowed = np.maximum(allowed, measures.log_least + log_tolerance[row])
        is_rough = measures.log_error > allowed
        if not np.count_nonzero(is_rough | is_unfinished):
            break
        is_unfinished &= panels.can_extend
        is_rough &= np.abs(panels.far - panels.near) > 1e-14 * np.abs(panels.far) + NEAREST
        is_rough &= ~measures.is_noise | (measures.focus == AT_ANCHOR) & (log_depth is not None)
        splits += (new_splits := np.bincount(row, is_rough | is_unfinished, size))
        if not new_splits.any():
            break
        log_tolerance = np.log(TOLERANCE * (1 + (splits / _MANY_SPLITS) ** 4))

        children = []
        if is_unfinished.any():
            children.append(panels.take(is_unfinished.nonzero()[0]).extended())
            panels = replace(panels, opening=np.where(is_unfinished, np.int8(0), panels.opening))
            measures.log_beyond[is_unfinished] = -np.inf
        if is_rough.any():
            (rough,) = is_rough.nonzero()
            children.append(panels.take(rough).split(measures.focus[rough]))
        new_panels = concatenate(children)

        # Every panel of an unsettled problem stays in play: its total may yet fall.
        is_live = new_splits[row] > 0
        if not is_live.all():
            (done,) = (~is_live).nonzero()
            settled.append((panels.take(done), measures.take(done)))
        (kept,) = (is_live & ~is_rough).nonzero()
        panels = concatenate([panels.take(kept), new_panels])
        measures = concatenate([measures.take(kept), measure(integrand, new_panels)])

    if settled:
        all_panels, all_measures = zip(*settled, (panels, measures), strict=True)
        panels, measures = concatenate(all_panels), concatenate(all_measures)
    return Mesh(panels, measures, _tails(integrand, panels))


def _tails(integrand: Integrand, panels: Panels) -> Tails | None:
    """Extrapolate from three points, evenly spaced in log distance, at each end of the range."""
    if not np.count_nonzero(panels.opening):
        return None
    (at_limit,) = ((panels.opening != 0) & ~panels.can_extend).nonzero()
    if not at_limit.size:
        return None
    ends, step = panels.take(at_limit), 20.0
    is_outward = ends.opening == OUTWARD
    nearest = np.where(is_outward, ends.far * np.exp(-2 * step), ends.near)
    offset = nearest * np.exp(step * np.arange(3.0))[:, None]
    logs = integrand.log_at(ends.row, ends.anchor, offset) + np.log(np.abs(offset))
    last, middle, first = np.where(is_outward, logs[::-1], logs)
    decay, noise = (middle - last) / step, 1e-14
    bend = np.maximum(np.abs((first - middle) / step - decay) - noise, 0)
    error = noise / decay + 2 * bend / decay * (1 + 1 / (step * decay))
    log_mass = np.where(decay > 1e-11, last - np.log(decay), np.inf)
    is_empty = last < -1e300
    return Tails(ends, np.where(is_empty, -np.inf, log_mass), np.where(is_empty, 0, error), decay)
