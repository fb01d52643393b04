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
from bayesbox.numerics.special import maximum_by

Groups = NDArray[np.intp]

_NODES = 24
_PROBES = np.array([-1, *chebyshev.nodes(_NODES), 1])[:, None]
FEWEST_POINTS = 2 * len(_PROBES)
_MOST_HALVINGS = 16
_ABSOLUTE_TOLERANCE = 3e-10
_RELATIVE_TOLERANCE = 1e-12
_LEBESGUE_CONSTANT = 3.0
"""Interpolation magnifies errors in the samples by at most this much."""


def interpolate(
    exact: Callable[[Array, Groups], tuple[Array, Array]], x: Array, group: Groups
) -> tuple[NDArray[Any], ...]:
    """Values and errors at each finite x, with NaN where the caller had better use `exact` itself.

    Each group, numbered from 0, has a function of its own. `exact(x, group)` gives values and their
    errors. It is asked for at most half as many as there are points, within each group's range.
    """
    owner = np.arange(group.max() + 1)
    lower, upper = -maximum_by(group, -x, owner.size), maximum_by(group, x, owner.size)
    first, span = lower.min(), (upper.max() - lower.min()) or 1.0

    def place(x: Array, group: Groups) -> Array:
        """Lay the groups out along one line, from 0 upwards."""
        position: Array = 2 * group + (x - first) / span
        return position

    places, budget = np.sort(place(x, group)), x.size // 2
    # A piece that stands before all the others, and ends at once, turns away what falls in none.
    pieces = [np.full((5 + _NODES, 1), -1.0)]
    for _ in range(_MOST_HALVINGS):
        start, stop = place(lower, owner), place(upper, owner)
        crowded = places.searchsorted(stop, "right") - places.searchsorted(start) >= FEWEST_POINTS
        owner = owner[crowded]
        lower, upper, start, stop = (a[crowded] for a in (lower, upper, start, stop))
        budget -= _PROBES.size * owner.size
        if budget < 0 or not owner.size:
            break
        centre, radius = (lower + upper) / 2, np.maximum((upper - lower) / 2, 1e-300)
        at = np.clip(centre + radius * _PROBES, lower, upper)
        samples = exact(at.ravel(), np.tile(owner, _PROBES.size))
        series, error, fits = _checked_series(*(part.reshape(at.shape) for part in samples))
        pieces.append(np.vstack([start, stop, centre, radius, error, series])[:, fits])
        lower, centre, upper = lower[~fits], centre[~fits], upper[~fits]
        lower, upper = np.append(lower, centre), np.append(centre, upper)
        owner = np.tile(owner[~fits], 2)
    table = np.hstack(pieces)
    table = table[:, table[0].argsort()]

    def look_up(x: Array, group: Groups) -> tuple[Array, Array]:
        position = place(x, group)
        piece = table.take(table[0].searchsorted(position, "right") - 1, axis=1)
        _, stop, centre, radius, error = piece[:5]
        value = chebyshev.evaluate(piece[5:], (x - centre) / radius)
        return np.where(position <= stop, value, np.nan), error

    return in_blocks(look_up, x, group, block_size=4096)


def _checked_series(values: Array, errors: Array) -> tuple[Array, Array, NDArray[np.bool_]]:
    """From samples at the ends and the nodes: each piece's series, its error, and if it fits."""
    series = chebyshev.coefficients(values[1:-1])
    at_ends = chebyshev.evaluate(series, _PROBES[[0, -1]])
    misfit = abs(at_ends - values[[0, -1]]).max(axis=0) + abs(series[-2:]).sum(axis=0)
    fits = misfit <= _ABSOLUTE_TOLERANCE + _RELATIVE_TOLERANCE * abs(values).min(axis=0)
    return series, 2 * misfit + _LEBESGUE_CONSTANT * errors.max(axis=0), fits
