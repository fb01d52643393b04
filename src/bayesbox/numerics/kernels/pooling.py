"""Products of curves: a few of any kind, or all those along one axis of a batch."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayesbox.checks import Array
from bayesbox.numerics.batch import shape_of
from bayesbox.numerics.kernel import LARGE_LOG, Curve, Kernel, Landmark, Points, merged
from bayesbox.numerics.kernels.families import ZERO
from bayesbox.numerics.kernels.survey import survey

_VALUES_AT_ONCE = 2**15
_MOST_TRIED = 8


def multiply(curves: Sequence[Curve]) -> Curve:
    kernels = merged([kernel for curve in curves for kernel in curve.kernels])

    def height_at(reference: Array) -> Array:
        return sum((curve.log_height_at(reference) for curve in curves), ZERO)

    reference = _narrowest_peak(kernels)
    height = height_at(reference)
    # If the factors conflict, a needlessly low height would cancel on the way to the posterior.
    if np.count_nonzero(is_low := height < -LARGE_LOG):
        for kernel in kernels[:_MOST_TRIED]:
            peak = _narrowest_peak([kernel])
            is_higher = is_low & ((own := height_at(peak)) > height)
            reference, height = (
                np.where(is_higher, peak, reference),
                np.where(is_higher, own, height),
            )
    return Curve(kernels, reference, height)


def multiply_along(curve: Curve, axis: int) -> Curve:
    shape = shape_of(curve)

    def to_last(array: Array) -> Array:
        return np.moveaxis(np.broadcast_to(array, shape), axis, -1)

    members, count = curve.map(to_last), shape[axis]
    heights = to_last(curve.log_height)
    kernels = merged([_pooled(kernel, heights.shape) for kernel in members.kernels if count])
    reference = _narrowest_peak(kernels)
    heights = np.broadcast_to(members.log_height_at(reference[..., None]), heights.shape)
    return Curve(kernels, reference, np.sum(heights, axis=-1))


def _narrowest_peak(kernels: Sequence[Kernel]) -> Array:
    location, width = ZERO, np.array(np.inf)
    for kernel in kernels:
        for mark in kernel.landmarks():
            is_narrower = mark.width < width
            location = np.where(is_narrower, mark.location, location)
            width = np.where(is_narrower, mark.width, width)
    return location


def _pooled(members: Kernel, shape: tuple[int, ...]) -> Kernel:
    """The product along the last axis: merged in pairs if the family allows, or else kept whole."""
    count, left_over = shape[-1], []
    halves: Kernel | None = members
    while halves is not None and count > 1:
        if count % 2:
            left_over.append(_columns(halves, count - 1))
        count //= 2
        halves = _columns(halves, slice(count)).merge(_columns(halves, slice(count, 2 * count)))
    if halves is not None:
        return merged([_columns(halves, 0), *left_over])[0]
    rows = np.arange(math.prod(shape[:-1])).reshape(shape[:-1])
    return PooledKernel(rows, [members.map(lambda a: a.reshape(-1, shape[-1]))], shape[-1])


def _columns(kernel: Kernel, columns: int | slice) -> Kernel:
    return kernel.map(lambda array: array[..., columns])


@dataclass(frozen=True)
class PooledKernel(Kernel):
    """A product of many kernels of one family that has no sufficient statistics."""

    rows: NDArray[np.intp]
    tables: list[Kernel]
    """One kernel whose parameters have shape (problems, members), where `map` does not look."""
    count: int

    @property
    def rounds_theta(self) -> bool:
        return self.tables[0].rounds_theta

    def log_shape(self, theta: Points, reference: Array) -> Array:
        anchor = theta.anchor if isinstance(theta.anchor, float) else theta.anchor[..., None]
        points = Points(anchor, theta.offset[..., None])
        return self._sum(lambda k: k.log_shape(points, reference[..., None]), theta.offset)

    def log_at_labels(self, labels: Sequence[Hashable]) -> Array:
        logs = self._members(slice(None)).map(np.ravel).log_at_labels(labels)
        logs = np.broadcast_to(logs, (len(labels), self.rows.size * self.count))
        total: Array = logs.reshape(len(labels), -1, self.count).sum(axis=-1)
        return total

    def level_change(self, new: Array, old: Array) -> Array:
        return self._sum(lambda k: k.level_change(new[..., None], old[..., None]), new + old)

    def rounding(self, theta: Array) -> Array:
        return self._sum(lambda k: k.rounding(theta[..., None]), theta)

    def underflows(self, theta: Array) -> bool:
        return self._members(slice(None)).underflows(theta[..., None])

    def surveyed(self, lower: Array, upper: Array) -> Kernel:
        return survey(self, lower, upper) if self.rounds_theta else self

    def landmarks(self) -> list[Landmark]:
        """The members' own, one to each stretch of their width, and their consensus."""
        marks = []
        for mark in self._members(slice(None)).landmarks():
            location, width, _ = np.broadcast_arrays(
                mark.location, mark.width, np.empty((*self.rows.shape, self.count))
            )
            marks += [Landmark(x, w, mark.is_kink) for x, w in _thinned(location, width)]
            if not self.rounds_theta:
                least = width.min(axis=-1)
                weights = (least[..., None] / width) ** 2
                centre = np.average(location, axis=-1, weights=weights)
                marks.append(Landmark(centre, least / np.sqrt(weights.sum(axis=-1))))
        return marks

    def _members(self, columns: slice) -> Kernel:
        return self.tables[0].map(lambda array: array[self.rows, columns])

    def _sum(self, of: Callable[[Kernel], Any], like: Array) -> Array:
        shape = np.broadcast(like, self.rows).shape
        step = max(_VALUES_AT_ONCE // max(math.prod(shape), 1), 8)
        chunks = [slice(i, min(i + step, self.count)) for i in range(0, self.count, step)]
        sums = (
            np.broadcast_to(of(self._members(c)), (*shape, c.stop - c.start)).sum(axis=-1)
            for c in chunks
        )
        total: Array = reduce(np.add, sums)
        return total


def _thinned(location: Array, width: Array) -> list[tuple[Array, Array]]:
    octave = np.floor(np.log2(width))
    cell = np.where(np.isfinite(width), np.floor(location / 2**octave), location)
    order = np.lexsort((cell, octave))
    location, width, octave, cell = (
        np.take_along_axis(array, order, -1) for array in (location, width, octave, cell)
    )
    is_new = np.ones(location.shape, bool)
    is_new[..., 1:] = (cell[..., 1:] != cell[..., :-1]) | (octave[..., 1:] != octave[..., :-1])
    order = np.argsort(~is_new, axis=-1, kind="stable")[..., : is_new.sum(axis=-1).max(initial=0)]
    location, width = (np.take_along_axis(array, order, -1) for array in (location, width))
    return [(location[..., k], width[..., k]) for k in range(order.shape[-1])]
