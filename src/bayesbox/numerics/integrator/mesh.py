"""Split the panels of a block of problems until each one's error is negligible."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bayesbox.checks import Array
from bayesbox.numerics.batch import concatenate
from bayesbox.numerics.integrator.measure import Integrand, Measures, measure
from bayesbox.numerics.integrator.panels import CLOSED, OUTWARD, Panels
from bayesbox.numerics.integrator.tails import Tail, probes_before, tail_of
from bayesbox.numerics.special import log_sum_by, maximum_by

TOLERANCE = 1e-9
"""The most error that one panel may have, as a share of its problem's total."""

_MOST_ROUNDS = 120
# Past this many splits the tolerance eases quickly, so that a noisy function ends with a large
# reported error instead of an endless search.
_MANY_SPLITS, _MOST_SPLITS = 1000, 50_000

_Limits = tuple[Array, Array]


class Mesh(NamedTuple):
    panels: Panels
    measures: Measures
    tails: tuple[Panels, Tail] | None
    """The panels that stop at a limit, and what lies beyond them."""
    splits: Array
    """How many each problem needed."""


class CrowdedError(Exception):
    """A block needs more panels than it was allowed."""


def refine(
    integrand: Integrand,
    panels: Panels,
    log_depth: Array | None = None,
    most_panels: float = math.inf,
) -> Mesh:
    """Refine until the totals are accurate, or with `log_depth`, tails down to that share too."""
    size = len(integrand.reference)
    first, measures = panels, measure(integrand, panels)
    limits: _Limits | None = None
    splits, log_tolerance = np.zeros(size), np.full(size, math.log(TOLERANCE))
    settled: list[tuple[Panels, Measures]] = []
    for _ in range(_MOST_ROUNDS):
        row = panels.row
        # Beside a huge log a tolerance rounds to nothing, so the tests below include equality.
        total = np.maximum(log_sum_by(row, measures.log_mass, size), -1e308)
        allowed = (total + (log_tolerance if log_depth is None else log_tolerance + log_depth))[row]
        # A tail's estimate is left out of the total, so it must be smaller still.
        is_unfinished = measures.log_beyond >= allowed - 7
        if log_depth is not None:
            allowed = np.maximum(allowed, measures.log_least + log_tolerance[row])
        is_rough = measures.log_error >= allowed
        if not np.count_nonzero(is_rough | is_unfinished):
            break
        if is_unfinished.any():
            limits = _limits(first, size) if limits is None else limits
            limit = _limit_of(panels, limits)
            is_unfinished &= panels.falls_short(limit)
        is_rough &= np.abs(panels.far - panels.near) > 1e-14 * np.abs(panels.far) + 1e-290
        if log_depth is None:
            is_rough &= ~measures.is_noise
        else:
            # Rounding in a panel's highest values can still swamp its lowest.
            is_rough &= ~measures.is_noise | (measures.log_mass > measures.log_least + 2)
        is_rough &= splits[row] < _MOST_SPLITS
        splits += (new_splits := np.bincount(row, is_rough | is_unfinished, size))
        if not new_splits.any():
            break
        if len(first.row) + splits.sum() > most_panels:
            raise CrowdedError
        log_tolerance = np.log(TOLERANCE * (1 + (splits / _MANY_SPLITS) ** 4))

        children = []
        if is_unfinished.any():
            (short,) = is_unfinished.nonzero()
            children.append(panels.take(short).extended(limit[short]))
            panels = replace(
                panels, opening=np.where(is_unfinished, np.int8(CLOSED), panels.opening)
            )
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
    tails = None if limits is None else _tails(integrand, panels, limits)
    return Mesh(panels, measures, tails, splits)


def _limits(panels: Panels, size: int) -> _Limits:
    """How near an anchor and how far from it each problem's panels may go.

    Unless the problem's own scale asks for more, the square of any distance fits in a double.
    """
    reach = abs(panels.far)
    least, most = -maximum_by(panels.row, -reach, size), maximum_by(panels.row, reach, size)
    nearest, farthest = np.clip(1e-100 * least, 1e-305, 1e-140), np.clip(1e60 * most, 1e100, 1e305)
    return nearest, farthest


def _limit_of(panels: Panels, limits: _Limits) -> Array:
    return np.where(panels.opening == OUTWARD, limits[1][panels.row], limits[0][panels.row])


def _tails(integrand: Integrand, panels: Panels, limits: _Limits) -> tuple[Panels, Tail] | None:
    (at_limit,) = (
        (panels.opening != CLOSED) & ~panels.falls_short(_limit_of(panels, limits))
    ).nonzero()
    if not at_limit.size:
        return None
    ends = panels.take(at_limit)
    own, is_outward = integrand.for_panels(ends.row), ends.opening == OUTWARD
    probes = probes_before(ends.anchor, ends.open_end, is_outward)
    return ends, tail_of(own.kernels, own.reference, probes, is_outward)
