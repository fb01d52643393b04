"""A checked piecewise Chebyshev fit, for a costly smooth function that is wanted at many points.

A piece is halved until its last coefficients are negligible and it agrees with the function at
both ends, which are not among its nodes. Pieces that hold few points are not worth a fit.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayesbox.checks import Array
from bayesbox.numerics import chebyshev
from bayesbox.numerics.batch import in_blocks

Groups = NDArray[np.intp]

_NODES = 16
_FEWEST_POINTS = 3 * _NODES
_ABSOLUTE_TOLERANCE = 3e-10
_RELATIVE_TOLERANCE = 1e-12
_LEBESGUE_CONSTANT = 2.8
"""Interpolation magnifies errors in the samples by at most this much."""


def interpolate(
    exact: Callable[[Array, Groups], tuple[Array, Array]], x: Array, group: Groups
) -> tuple[NDArray[Any], ...]:
    """Values and errors at each x, or NaN where the caller had better use `exact` itself.

    Each group has a function of its own. `exact(x, group)` gives values and their errors, and is
    asked for at most half as many as there are points, all within the range of the finite x.
    """
    usable = np.isfinite(x)
    first, last = x.min(initial=np.inf, where=usable), x.max(initial=-np.inf, where=usable)
    if not first < last:
        return np.full(x.shape, np.nan), np.full(x.shape, np.nan)

    def place(x: Array, group: Groups) -> Array:
        """Lay the groups end to end on one line."""
        position: Array = 2 * group + (x - first) / (last - first)
        return position

    places = np.sort(place(x, group))
    owner = np.arange(group.max() + 1)
    lower, upper = np.full(owner.shape, first), np.full(owner.shape, last)
    probes = np.array([-1, *chebyshev.nodes(_NODES), 1])[:, None]
    budget = x.size // 2
    # The first row stands before every piece, and turns away the points that fall in none.
    pieces = [np.full((5 + _NODES, 1), -1.0)]
    while True:
        start, stop = place(lower, owner), place(upper, owner)
        crowded = places.searchsorted(stop, "right") - places.searchsorted(start) >= _FEWEST_POINTS
        lower, upper, owner, start, stop = (a[crowded] for a in (lower, upper, owner, start, stop))
        budget -= probes.size * owner.size
        if budget < 0 or not owner.size:
            break
        centre, radius = (lower + upper) / 2, (upper - lower) / 2
        at = np.clip(centre + radius * probes, first, last)
        samples = exact(at.ravel(), np.tile(owner, probes.size))
        series, error, fits = _checked_series(*(part.reshape(at.shape) for part in samples))
        pieces.append(np.vstack([start, stop, centre, radius, error, series])[:, fits])
        lower, upper = (
            np.append(lower[~fits], centre[~fits]),
            np.append(centre[~fits], upper[~fits]),
        )
        owner = np.tile(owner[~fits], 2)
    table = np.hstack(pieces)
    table = table[:, table[0].argsort()]

    def look_up(x: Array, group: Groups) -> tuple[Array, Array]:
        position = place(x, group)
        piece = table.take(table[0].searchsorted(position, "right") - 1, axis=1)
        _, stop, centre, radius, error = piece[:5]
        value = chebyshev.evaluate(piece[5:], (x - centre) / radius)
        return np.where((position >= 0) & (position <= stop), value, np.nan), error

    return in_blocks(look_up, x, group, block_size=8192)


def _checked_series(values: Array, errors: Array) -> tuple[Array, Array, NDArray[np.bool_]]:
    """From samples at the ends and the nodes: each piece's series, its error, and if it fits."""
    series = chebyshev.coefficients(values[1:-1])
    at_ends = chebyshev.evaluate(series, np.array([[-1.0], [1.0]]))
    misfit = abs(at_ends - values[[0, -1]]).max(axis=0) + abs(series[-2:]).sum(axis=0)
    fits = misfit <= _ABSOLUTE_TOLERANCE + _RELATIVE_TOLERANCE * abs(values).min(axis=0)
    return series, 2 * misfit + _LEBESGUE_CONSTANT * errors.max(axis=0), fits
