"""Search a function of unknown shape for its peaks and kinks.

A wide scan finds candidates, and each is then magnified until it is resolved or pinned to a
double. No finite search is complete: a spike that leaves no trace on the scan needs a hint.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayesbox.checks import Array
from bayesbox.numerics.batch import Batched, concatenate, in_sized_blocks
from bayesbox.numerics.kernel import Kernel, Landmark, Points, points_at
from bayesbox.numerics.kernels.families import INFINITY, ZERO
from bayesbox.numerics.kernels.rounded import as_if_unrounded, extrapolation_error

MOST_LANDMARKS = 128
"""Of each kind. The highest are kept, and the rest are left to adaptive splitting."""

_EVEN = (np.arange(512) + 0.5) / 512
_TOWARD_END = 10.0 ** np.arange(-15, -3, 0.5)
_MAGNITUDES = 10.0 ** np.r_[-30:-6:0.5, -6 : 6 : 1 / 48, 6:30:0.25]
_AROUND_HINT = np.r_[-_MAGNITUDES[::4], 0, _MAGNITUDES[::4]]
_AROUND_PEAK = np.sinh(np.arange(-850, 851) / 40)
_LENS = np.linspace(0, 1, 33)[:, None]
_MOST_ZOOMS = 24
_FLOOR = -1e100


@dataclass(frozen=True)
class Surveyed(Kernel):
    """A kernel together with what a search of it found."""

    kernel: Kernel
    found: tuple[Landmark, ...]
    bounds: tuple[Array, Array]
    zero_below: Array
    zero_above: Array
    """Past these the function has died away, so a NaN there is only 0·∞ or an overflow."""

    has_doubts = True

    def log_shape(self, theta: Points, reference: Array) -> Array:
        if isinstance(theta.anchor, float):
            return self._log_at(theta)
        return as_if_unrounded(self._on_panels, theta, self.bounds)

    def _log_at(self, theta: Points) -> Array:
        log = self.kernel.log_shape(theta, ZERO)
        if np.isnan(log.max(initial=0)):
            return np.where(np.isnan(log) & self._is_beyond(theta.value), -np.inf, log)
        return log

    def _is_beyond(self, theta: Array) -> NDArray[np.bool_]:
        return (theta < self.zero_below) | (theta > self.zero_above)

    def _on_panels(self, theta: Points, panels: NDArray[np.intp] | None) -> Array:
        if panels is None:
            return self._log_at(theta)
        own = self.take(panels) if self.zero_below.size > 1 else self
        offset = np.clip(theta.offset, *(bound - theta.anchor for bound in own.bounds))
        return own._log_at(Points(theta.anchor, offset))

    def doubt(self, theta: Points) -> Any:
        error = extrapolation_error(self._on_panels, theta, self.bounds)
        # A node that rounds to its anchor was never evaluated there.
        return np.where(theta.value == theta.anchor, 0, self.rounding(theta.value)) + error

    def landmarks(self) -> Sequence[Landmark]:
        return self.found

    def log_at_labels(self, labels: Sequence[Hashable]) -> Array:
        return self.kernel.log_at_labels(labels)

    def underflows(self, theta: Array) -> bool:
        return self.kernel.underflows(theta)

    def rounding(self, theta: Array) -> Any:
        rounding = self.kernel.rounding(theta)
        is_beyond = self._is_beyond(theta)
        return np.where(is_beyond, np.inf, rounding) if np.count_nonzero(is_beyond) else rounding


def survey(kernel: Kernel, lower: Array, upper: Array, nearby: Sequence[Landmark] = ()) -> Surveyed:
    """Search a plain kernel over a flat block of ranges, and most closely around `nearby`.

    Its own landmarks serve as hints.
    """
    hints = tuple(kernel.landmarks())
    guesses = (*(hint for hint in hints if not hint.is_kink), *nearby)
    slots, zero_below, zero_above = in_sized_blocks(
        _search, kernel, lower, upper, guesses, block_size=64
    )
    peaks, widths, kinks = (slots[..., kind, :] for kind in range(3))
    found = [hint for hint in hints if hint.is_kink]
    found += [Landmark(peaks[..., k], widths[..., k]) for k in range(_used(peaks))]
    found += [Landmark(kinks[..., k], INFINITY, True) for k in range(_used(kinks))]
    return Surveyed(kernel, tuple(found), (lower, upper), zero_below, zero_above)


def _used(slots: Array) -> int:
    """How many places along the last axis are filled in any problem."""
    return int(
        np.count_nonzero(
            np.isfinite(np.fmin.reduce(slots.reshape(-1, slots.shape[-1]), initial=np.inf))
        )
    )


@dataclass(frozen=True)
class _Brackets(Batched):
    """Stretches that each hold one feature, near `middle`."""

    row: NDArray[np.intp]
    left: Array
    middle: Array
    right: Array
    height: Array
    fall: Array
    width: Array


def _search(
    size: int, kernel: Kernel, lower: Array, upper: Array, guesses: tuple[Landmark, ...]
) -> tuple[Array, ...]:
    def log_at(x: Array, row: NDArray[np.intp]) -> Array:
        logs = kernel.take(row).log_shape(Points(np.zeros(len(row)), x), ZERO)
        return np.fmin(np.fmax(logs, _FLOOR), -_FLOOR)

    slots = np.full((size, 3, MOST_LANDMARKS), np.nan)
    if not size:
        return slots, lower, upper
    x = _scan_points(lower, upper, guesses)
    raw = kernel.log_shape(points_at(x), ZERO)
    if size > 1:
        x, raw = np.broadcast_to(x, (len(x), size)), np.broadcast_to(raw, (len(x), size))
    logs = np.fmin(np.fmax(raw, _FLOOR), -_FLOOR)
    if peaks := _summits(x, logs, np.arange(size)):
        peaks = _resolved(peaks, log_at)
        if rivals := _rivals(peaks, x[0], x[-1], log_at):
            peaks = _highest(concatenate([peaks, _resolved(rivals, log_at)]))
        ranks = _ranks(peaks.row)
        slots[peaks.row, 0, ranks], slots[peaks.row, 1, ranks] = peaks.middle, peaks.width
    if kinks := _corners(x, logs):
        kinks = _pinned(_highest(kinks), log_at)
        places = _to_the_double(kinks.middle, slots[kinks.row, 0])
        # Beside a singular end, the function's own rounding looks like a kink.
        first, last = x[0, kinks.row], x[-1, kinks.row]
        margin = 1e-7 * np.minimum(abs(places), last - first)
        is_true = (first + margin <= places) & (places <= last - margin)
        row = kinks.row[is_true]
        slots[row, 2, _ranks(row)] = places[is_true]
    return slots, *_underflow_limits(x, raw)


def _rivals(
    peaks: _Brackets, first: Array, last: Array, log_at: Callable[..., Array]
) -> _Brackets | None:
    """Peaks under the flanks of each problem's tallest, if that is narrow for its range."""
    if not np.count_nonzero(is_narrow := 25 * peaks.width < (last - first)[peaks.row]):
        return None
    ranks = _ranks(peaks.row)
    tallest = peaks.take(np.flatnonzero(is_narrow & (ranks == 0)))
    x = tallest.middle + tallest.width * _AROUND_PEAK[:, None]
    x = np.clip(x, first[tallest.row], last[tallest.row], out=x)
    if not tallest.row.size or not (found := _summits(x, log_at(x, tallest.row), tallest.row)):
        return None
    known = np.full((ranks.max() + 1, len(first)), np.nan)
    known[ranks, peaks.row] = peaks.middle
    is_known = (found.left <= known[:, found.row]) & (known[:, found.row] <= found.right)
    return found.take(np.flatnonzero(~is_known.any(axis=0)))


def _to_the_double(kinks: Array, peaks: Array) -> Array:
    """A kink is pinned only to a neighbouring double. A peak or a short decimal there is exact."""
    nearest = peaks[np.arange(len(kinks)), np.fmin(abs(peaks.T - kinks), np.inf).argmin(axis=0)]
    for exact in (np.char.mod("%.12g", kinks).astype(float), nearest):
        kinks = np.where(abs(exact - kinks) <= 2 * np.spacing(abs(kinks)), exact, kinks)
    return kinks


def _scan_points(lower: Array, upper: Array, guesses: tuple[Landmark, ...]) -> Array:
    """Sorted points with shape (points, problems), or (points, 1) if the block shares them."""
    if not guesses and lower.size == upper.size == 1:
        return _shared_scan_points(lower.item(), upper.item())
    return _spread(np.atleast_1d(lower), np.atleast_1d(upper), guesses)


@lru_cache(maxsize=64)
def _shared_scan_points(lower: float, upper: float) -> Array:
    return _spread(np.array([lower]), np.array([upper]), ())


def _spread(lower: Array, upper: Array, guesses: tuple[Landmark, ...]) -> Array:
    """Evenly over a finite range, and through every magnitude about 0, the ends and the hints."""
    span, magnitudes = upper - lower, _MAGNITUDES[:, None]
    is_finite = np.isfinite(span)
    groups = [
        np.r_[-_MAGNITUDES, 0, _MAGNITUDES][:, None],
        lower + span * np.r_[_EVEN, _TOWARD_END][:, None],
        upper - span * _TOWARD_END[:, None],
        np.where(is_finite, np.nan, lower + magnitudes),
        np.where(is_finite, np.nan, upper - magnitudes),
        *map(_around, guesses),
    ]
    width = max(group.shape[1] for group in groups)
    x = np.concatenate([np.broadcast_to(group, (len(group), width)) for group in groups])
    x = np.sort(np.where((lower < x) & (x < upper), x, np.nan), axis=0)
    x[1:][x[1:] == x[:-1]] = np.nan
    x = np.sort(x, axis=0)[: max(_used(x.T), 9)]
    # Problems with fewer points repeat their last.
    return np.where(np.isnan(x), np.fmax(np.fmax.reduce(x), lower), x)


def _around(guess: Landmark) -> Array:
    is_sized = np.isfinite(guess.width).any()
    offsets = guess.width * _AROUND_PEAK[:, None] if is_sized else _AROUND_HINT[:, None]
    points: Array = guess.location + offsets
    return points


def _summits(x: Array, logs: Array, row: NDArray[np.intp]) -> _Brackets | None:
    """Every rise that is followed by a fall, with any level stretch between them."""
    steps = (logs[1:] - logs[:-1]).T
    (moves,) = (abs(steps) > 1e-11 + 1e-11 * abs(logs[1:].T)).ravel().nonzero()
    is_rise = steps.ravel()[moves] > 0
    (turns,) = (is_rise[:-1] > is_rise[1:]).nonzero()
    column, before = np.divmod(moves[turns], len(x) - 1)
    after = moves[turns + 1] - column * (len(x) - 1) + 1
    # A fall that belongs to the next problem makes no summit.
    (own,) = (after < len(x)).nonzero()
    if not own.size:
        return None
    column, before, after = column[own], before[own], after[own]
    left, middle, right = x[before, column], x[before + 1, column], x[after, column]
    height = logs[before + 1, column]
    rise, fall = height - logs[before, column], height - logs[after, column]
    curvature = 2 * (rise / (middle - left) + fall / (right - middle)) / (right - left)
    width = np.where(curvature > 0, curvature, 0) ** -0.5
    # A level top, like an infinite one, has nothing to magnify.
    is_sharp = ((after - before <= 3) | (x[after - 1, column] == middle)) & (height < -_FLOOR)
    fall = np.where(is_sharp, np.maximum(rise, fall), 0)
    return _Brackets(
        row[column], left, middle, right, height, fall, np.maximum(width, right - left)
    )


def _resolved(peaks: _Brackets, log_at: Callable[..., Array]) -> _Brackets:
    """Magnify each peak until its neighbours are nearly as high. It may part into several."""
    done = []
    for _ in range(_MOST_ZOOMS):
        peaks = _highest(peaks)
        is_coarse = peaks.fall > 0.3
        if not np.count_nonzero(is_coarse) or not (is_coarse := is_coarse & _has_room(peaks)).any():
            break
        done.append(peaks.take((~is_coarse).nonzero()[0]))
        coarse = peaks.take(is_coarse.nonzero()[0])
        x = _lens(coarse)
        peaks = _summits(x, log_at(x, coarse.row), coarse.row) or coarse.take(slice(0))
    return _highest(concatenate([*done, peaks]))


def _lens(brackets: _Brackets) -> Array:
    """Points that divide each half of a bracket, so that its best point so far is among them."""
    left, middle, right = brackets.left, brackets.middle, brackets.right
    halves = left + (middle - left) * _LENS[:-1:2], middle + (right - middle) * _LENS[::2]
    return np.concatenate(halves)


def _has_room(brackets: _Brackets) -> NDArray[np.bool_]:
    return brackets.right - brackets.left > 2.5 * np.spacing(np.abs(brackets.middle))


def _corners(x: Array, logs: Array) -> _Brackets | None:
    """Scan points where the curvature stands far above that a few points to either side."""
    gaps = x[1:] - x[:-1]
    slopes = (logs[1:] - logs[:-1]) / gaps
    spans = gaps[1:] + gaps[:-1]
    bend = np.abs(slopes[1:] - slopes[:-1]) / spans
    noise = 1e-9 * (1 + np.abs(logs[1:-1])) / (gaps[1:] * gaps[:-1])
    most, least = bend + noise, (bend - noise)[3:-3]
    is_top = (bend[3:-3] > bend[2:-4]) & (bend[3:-3] >= bend[4:-2])
    if not np.count_nonzero(is_corner := is_top & (least > 8 * np.minimum(most[:-6], most[6:]))):
        return None
    index, row = is_corner.nonzero()
    index += 4
    height = logs[index + np.array([[-1], [0], [1]]), row].max(axis=0)
    corners = _Brackets(row, x[index - 1, row], x[index, row], x[index + 1, row], *[height] * 3)
    # Where a function underflows it has a corner too, of no interest.
    return corners.take((height > logs.max(axis=0)[row] - 600).nonzero()[0])


def _pinned(corners: _Brackets, log_at: Callable[..., Array]) -> _Brackets:
    """Close in on the largest second difference of each corner."""
    each = np.arange(len(corners.row))
    for _ in range(_MOST_ZOOMS):
        if not _has_room(corners).any():
            break
        x = corners.left + (corners.right - corners.left) * _LENS
        best = np.abs(np.diff(log_at(x, corners.row), 2, axis=0)).argmax(axis=0)
        left, middle, right = x[best, each], x[best + 1, each], x[best + 2, each]
        corners = _Brackets(corners.row, left, middle, right, *[corners.height] * 3)
    return corners


def _highest(brackets: _Brackets) -> _Brackets:
    """In order of problem, those of each that could be highest."""
    if len(brackets.row) < 2:
        return brackets
    order = np.lexsort((-(brackets.height + np.minimum(brackets.fall, 1e9)), brackets.row))
    return brackets.take(order[_ranks(brackets.row[order]) < MOST_LANDMARKS])


def _ranks(sorted_rows: NDArray[np.intp]) -> NDArray[np.intp]:
    return np.arange(len(sorted_rows)) - np.searchsorted(sorted_rows, sorted_rows)


def _underflow_limits(x: Array, logs: Array) -> tuple[Array, Array]:
    """On each side where the function dies away, the last point at which it is to be believed."""
    if not np.isnan(logs.max()):
        return -INFINITY, INFINITY
    row, limits = np.arange(x.shape[1]), []
    faint = np.minimum(np.fmax.reduce(logs), 0) - 200
    for x_in, logs_in, no_limit in ((x, logs, -np.inf), (x[::-1], logs[::-1], np.inf)):
        first = (logs_in > -np.inf).argmax(axis=0)
        is_zero = np.maximum(logs_in[first - 1, row], logs_in[first - 2, row]) == -np.inf
        # An overflow comes far out. A NaN that starts at 0 marks the end of the function's domain.
        overflows = (logs_in[first, row] < faint) & (x_in[first, row] * x_in[0] > 0)
        limit = x_in[first - is_zero, row]
        limits.append(np.where((is_zero | overflows) & (first >= 2), limit, no_limit))
    return limits[0], limits[1]
