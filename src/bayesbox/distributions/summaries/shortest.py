"""The shortest single interval that holds a given probability."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from bayesbox.checks import Array
from bayesbox.distributions.summaries.probability import piece_probability
from bayesbox.distributions.summaries.quantiles import Inverse, Staircase
from bayesbox.numerics.batch import in_sized_blocks
from bayesbox.numerics.integrator.inversion import ROUNDING
from bayesbox.numerics.kernel import points_at
from bayesbox.numerics.kernels.blend import unblended
from bayesbox.numerics.kernels.families import INFINITY, ZERO
from bayesbox.numerics.parts import Piece
from bayesbox.numerics.special import argmax_by

_Ends = Callable[[NDArray[np.intp], Array], tuple[Array, Array]]
_Intervals = tuple[NDArray[np.intp], Array, Array]
"""Each candidate's problem, lower end and upper end."""


def shortest_interval(staircase: Staircase, p: Array) -> tuple[Array, ...]:
    atoms = staircase.atoms.values.length if staircase.atoms else 1
    shares = _shares(staircase, p)
    block_size = max(min(512, 2**17 // max(atoms, len(shares))), 1)
    return in_sized_blocks(partial(_shortest, shares), staircase, p, block_size=block_size)


def _shares(staircase: Staircase, p: Array) -> Array:
    """Ways to share the excluded probability between the tails, finer toward the extremes."""
    # Steps under p/2 cannot pass over a peak that holds p. A textbook family hides none.
    count = int(np.clip(np.pi / p.min(initial=1), 24, 4096)) + 1
    if staircase.piece and not staircase.atoms and staircase.piece.whole_family():
        count = 5
    return np.sin(np.linspace(0, np.pi / 2, count)) ** 2


def _shortest(shares: Array, size: int, staircase: Staircase, p: Array) -> tuple[Array, Array]:
    """An interval is named by the probability to its left. Try each one that could be shortest."""
    p = np.broadcast_to(p, size)
    quantile = staircase.inverse(size, 1e-3 * np.minimum(p, 1 - p))

    def ends(row: NDArray[np.intp], left: Array) -> tuple[Array, Array]:
        right = np.maximum(1 - p[row] - left, 0)
        below, above = np.concatenate([left, left + p[row]]), np.concatenate([1 - left, right])
        both = quantile(np.concatenate([row, row]), below, above)
        return both[: len(row)], both[len(row) :]

    candidates = []
    if staircase.piece:
        lefts = np.outer(1 - p, shares)
        if (kinks := _kinks(size, staircase)) is not None:
            candidates.append(_ended_at(*kinks, p, quantile, both_ways=True))
            # The grid could step over a narrow component. These two enclose the interval about it.
            beside = np.clip(np.hstack([kinks[1] - p[:, None], kinks[1]]), 0, 1 - p[:, None])
            lefts = np.sort(np.hstack([lefts, beside]))
        candidates.append(_level_ended(staircase.piece, lefts, ends))
    if staircase.atoms and staircase.reached:
        atoms = staircase.atoms
        steps = atoms.values.array, staircase.reached.array, atoms.weights.array
        candidates.append(_ended_at(*steps, p, quantile, both_ways=bool(staircase.piece)))
    row, lower, upper = map(np.concatenate, zip(*candidates, strict=True))
    # Of intervals that are equally short but for rounding, the most central is taken.
    half = np.full(size, 0.5)
    off_centre = abs(lower / 2 + upper / 2 - quantile(np.arange(size), half, half)[row])
    length = upper - lower
    length *= 1 + 1e-11 * np.fmin(off_centre / length, 1)
    best = argmax_by(row, np.fmax(-length, -np.inf), size)
    return lower[best], upper[best]


def _level_ended(piece: Piece, lefts: Array, ends: _Ends) -> _Intervals:
    """Intervals on a grid, and between them those whose ends have equal density."""
    from scipy.optimize.elementwise import find_root

    def tilt(row: NDArray[np.intp], lower: Array, upper: Array) -> Array:
        log_lower, log_upper = piece.take(row).log_density(points_at(np.stack([lower, upper])))
        bounded: Array = np.nan_to_num(np.tanh(log_lower - log_upper))
        return bounded

    row, left = np.arange(len(lefts)).repeat(lefts.shape[1]), lefts.ravel()
    lower, upper = ends(row, left)
    tilts = tilt(row, lower, upper)
    (turns,) = ((tilts[:-1] < 0) & (tilts[1:] > 0) & (row[:-1] == row[1:])).nonzero()
    if not turns.size:
        return row, lower, upper
    root = find_root(
        lambda left, row: tilt(row, *ends(row, left)),
        (left[turns], left[turns + 1]),
        args=(row[turns],),
        tolerances={"xrtol": 1e-11, "xatol": 1e-15, "fatol": 1e-11},
    )
    level_lower, level_upper = ends(row[turns], np.where(np.isnan(root.x), left[turns], root.x))
    # A grid interval beside a root must be shorter by more than rounding.
    for beside in (turns, turns + 1):
        is_tied = upper[beside] - lower[beside] > (1 - 1e-9) * (level_upper - level_lower)
        upper[beside[is_tied]] = np.inf
    return np.r_[row, row[turns]], np.r_[lower, level_lower], np.r_[upper, level_upper]


def _kinks(size: int, staircase: Staircase) -> tuple[Array, Array, Array] | None:
    """Where the density may jump, with the probability at or below each place, and at it."""
    piece, atoms = staircase.piece, staircase.atoms
    assert piece
    kernels = [kernel.surveyed(piece.lower, piece.upper) for kernel in piece.curve.kernels]
    marks = [mark for kernel in kernels for mark in kernel.landmarks() if mark.is_kink]
    if not marks:
        return None
    places = np.array([np.broadcast_to(mark.location, size) for mark in marks])
    places = np.where(np.isfinite(places), places, piece.curve.reference)
    places = np.array(list({place.tobytes(): place for place in places}.values()))
    reached = sum((piece_probability(own, -INFINITY, places)[0] for own in unblended(piece)), ZERO)
    if not atoms:
        return places.T, reached.T, ZERO
    reached = reached + atoms.between(-INFINITY, places, with_lower=True)
    return places.T, reached.T, atoms.at(places).T


def _ended_at(
    values: Array, reached: Array, weights: Array, p: Array, quantile: Inverse, *, both_ways: bool
) -> _Intervals:
    """Intervals that start at these values, and with `both_ways` those that end at them."""
    shape = (len(p), np.broadcast(values, weights).shape[-1])
    row = np.arange(shape[0]).repeat(shape[1])
    values, reached, weights = (
        np.broadcast_to(array, shape).ravel() for array in (values, reached, weights)
    )
    stop = reached - weights + p[row]
    upper = np.maximum(quantile(row, stop, np.maximum(1 - stop, 0)), values)
    upper = np.where((stop <= 1 + ROUNDING) & ((weights > 0) | both_ways), upper, np.inf)
    if not both_ways:
        return row, values, upper
    start = reached - p[row]
    lower = np.minimum(quantile(row, np.maximum(start, 0), 1 - start), values)
    lower = np.where(start >= 0, lower, -np.inf)
    return np.r_[row, row], np.r_[values, lower], np.r_[upper, values]
