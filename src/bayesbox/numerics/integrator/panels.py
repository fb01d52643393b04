"""Panels: the stretches of θ on which the rule is applied, and how they are laid out and split."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bayesbox.checks import Array
from bayesbox.numerics.batch import Batched, concatenate
from bayesbox.numerics.integrator.rule import NODES
from bayesbox.numerics.kernel import Landmark

INWARD, CLOSED, OUTWARD = -1, 0, 1

HALVE, AT_ANCHOR = -1, 0
"""Ways to split a panel. Any other value is the number of a node to close in on."""

# The first panel from a peak reaches this many widths, and is nearly linear over the first few.
_CORE_REACH, _CORE_SCALE = 7.5, 3.5
# A landmark within this many of its own widths of a narrower one needs no panels of its own.
_COVERED = 1.5


@dataclass(frozen=True)
class Panels(Batched):
    """The panels of a block of problems, in one flat list.

    A panel covers θ = anchor + offset, for offsets from `near` to `far`; these and `scale` share
    a sign. Its nodes are evenly spread in log(offset − near + scale), so it is linear if the scale
    is large and geometric if the scale equals `near`. An open panel has unexplored range beyond
    one end: inward to the anchor, or outward to infinity.
    """

    row: NDArray[np.intp]
    anchor: Array
    near: Array
    far: Array
    scale: Array
    opening: NDArray[np.int8]

    @property
    def growth(self) -> Array:
        return np.log1p((self.far - self.near) / self.scale)

    def offset_at(self, x: Array | float) -> Array:
        """The offset at a position from 0 to 1 in each panel."""
        offset: Array = self.near + self.scale * np.expm1(self.growth * x)
        return offset

    @property
    def open_end(self) -> Array:
        return np.where(self.opening == OUTWARD, self.far, self.near)

    def falls_short(self, limit: Array) -> NDArray[np.bool_]:
        """Whether each open end has yet to reach this distance from its anchor."""
        return np.where(self.opening == OUTWARD, abs(self.far) < limit, abs(self.near) > limit)

    def extended(self, limit: Array) -> "Panels":
        """The next open panel beyond each of these, three times as long on the log scale."""
        factor = np.exp(3 * np.clip(self.growth, 4, 100))
        outward, side = self.opening == OUTWARD, np.sign(self.far)
        inner = side * np.maximum(abs(self.near) / factor, limit)
        outer = side * np.minimum(abs(self.far) * factor, limit)
        near, far = np.where(outward, self.far, inner), np.where(outward, outer, self.near)
        return Panels(self.row, self.anchor, near, far, near, self.opening)

    def split(self, focus: NDArray[np.intp]) -> "Panels":
        """Halve each panel, or cut it in three to close in on a node or on the anchor."""
        first = self.offset_at(np.where(focus > 0, NODES[focus - 1], 0.5))
        second = self.offset_at(np.where(focus > 0, NODES[focus + 1], 0.5))
        start, opening = self.near, self.opening
        scales = [self.scale, self.scale + (first - start), self.scale + (second - start)]
        if (closing_in := focus == AT_ANCHOR).any():
            # On the log scale a singular end becomes a smooth, decaying tail.
            second = np.where(closing_in, self.far / 4, second)
            first = np.where(closing_in, self.far / 200, first)
            start = np.where(closing_in, self.far * 1e-14, start)
            geometric = (start, first, self.scale + second)
            scales = [np.where(closing_in, *pair) for pair in zip(geometric, scales, strict=True)]
            opening = np.where(closing_in, np.int8(INWARD), opening)
        parts = Panels(
            np.concatenate([self.row] * 3),
            np.concatenate([self.anchor] * 3),
            np.concatenate([start, first, second]),
            np.concatenate([first, second, self.far]),
            np.concatenate(scales),
            np.concatenate([np.minimum(opening, 0), 0 * opening, np.maximum(opening, 0)]),
        )
        return parts.take((parts.near != parts.far).nonzero()[0])


def lay_out(
    landmarks: Sequence[Landmark], lower: Array, upper: Array, size: int
) -> tuple[Panels, Array]:
    """The first panels of each problem, and a point near its narrowest peak.

    Each landmark and each finite end is an anchor, with an arm reaching halfway to the next on
    either side. An arm has a core panel, sized to the nearest peak, and a geometric one beyond.
    """
    places, widths = _inside(landmarks, lower, upper, size)
    anchors = np.empty((len(places) + 2, size))
    anchors[0], anchors[-1] = lower, upper
    anchors[1:-1] = places
    if len(places) > 1:
        order, problem = widths.argsort(axis=0, kind="stable"), np.arange(size)
        places, widths = places[order, problem], widths[order, problem]
        is_kink = np.array([mark.is_kink for mark in landmarks])[order]
        anchors[1:-1] = np.where(_is_covered(places, widths) & ~is_kink, lower, places)
        anchors.sort(axis=0)
    local_width = widths[0] + abs(anchors - places[0])
    for index in range(1, len(places)):
        np.minimum(local_width, widths[index] + abs(anchors - places[index]), out=local_width)

    half_gaps = (anchors[1:] - anchors[:-1]) / 2
    anchor = np.concatenate([anchors[:-1], anchors[1:]]).ravel()
    reach = np.concatenate([half_gaps, -half_gaps])
    (arms,) = (np.isfinite(anchor) & ((abs(reach) > 0) & (lower < upper)).ravel()).nonzero()
    width = np.concatenate([local_width[:-1], local_width[1:]]).ravel()[arms]
    panels = _arms(arms % size, anchor[arms], reach.ravel()[arms], width)

    margin = np.minimum(widths[0], (upper - lower) / 4)
    margin = np.where(np.isfinite(margin), margin, 1.0)
    return panels, np.minimum(np.maximum(places[0], lower + margin), upper - margin)


def _inside(
    landmarks: Sequence[Landmark], lower: Array, upper: Array, size: int
) -> tuple[Array, Array]:
    """Locations and widths, of shape (landmarks, problems), of the landmarks moved into range."""
    locations, widths = np.empty((len(landmarks) or 1, size)), np.empty((len(landmarks) or 1, size))
    for index, mark in enumerate(landmarks or [(np.nan, np.nan)]):
        locations[index], widths[index] = mark[:2]
    places = np.minimum(np.maximum(locations, lower), upper)
    if np.count_nonzero(is_absent := ~np.isfinite(places)):
        # An absent landmark goes to an end, where it adds nothing, or else to 0.
        spare = np.where(np.isfinite(lower), lower, np.where(np.isfinite(upper), upper, 0.0))
        places = np.where(is_absent, spare, places)
    # A normal peak that lies d beyond a wall decays from the wall over a length of width²/d.
    widths = widths / (1 + abs(locations - places) / widths)
    return places, np.where(widths > 0, widths, np.inf)


def _is_covered(places: Array, widths: Array) -> NDArray[np.bool_]:
    """Whether each landmark lies close beside a narrower one that is itself an anchor.

    The narrowest come first.
    """
    covered = np.zeros(places.shape, bool)
    for index in range(len(places) - 1):
        wider = slice(index + 1, None)
        is_close = abs(places[wider] - places[index]) <= _COVERED * widths[wider]
        covered[wider] |= is_close & ~covered[index]
    return covered


def _arms(row: NDArray[np.intp], anchor: Array, reach: Array, width: Array) -> Panels:
    length, side = abs(reach), np.sign(reach)
    width = np.minimum(width, length)
    width = side * np.where(np.isfinite(width), width, np.maximum(abs(anchor), 1))
    has_outer = length > 1.25 * _CORE_REACH * abs(width)
    core_end = np.where(has_outer, _CORE_REACH * width, reach)
    closed = np.zeros(len(row), np.int8)
    cores = Panels(row, anchor, 0 * core_end, core_end, _CORE_SCALE * width, closed)
    (long,) = has_outer.nonzero()
    if not long.size:
        return cores
    start, is_endless = core_end[long], np.isinf(length[long])
    end = np.where(is_endless, start * 1e3, reach[long])
    outers = Panels(row[long], anchor[long], start, end, start, is_endless.astype(np.int8))
    return concatenate([cores, outers])
