"""Critical counts in arm B for every count in arm A, from Bayes factors at only a few of them.

Between whole numbers a critical value is a smooth function of the count in A. A Chebyshev fit
settles its whole part, except where it passes too near a whole number; those counts are solved.
"""

from collections.abc import Callable

import numpy as np
from numpy.polynomial import chebyshev

from bayesbox.checks import Array

_NODES = chebyshev.chebpts2(7)
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(_NODES, _NODES.size - 1))
_LOOSEST_FIT = 0.02


def whole_critical_values(solve: Callable[[Array, Array], Array], n: Array, given: Array) -> Array:
    """The floor of `solve(n, given)`, which has shape (4, cases). `given` rises within each n."""
    found = np.full((4, n.size), np.nan)
    # Evidence for H0 is strongest at a rate of ½, and a node there sees a region that others miss.
    starts = (np.diff(n) != 0) | (np.diff(given) < 1) | np.diff(given > n / 2)
    stretches = np.split(np.arange(n.size), starts.nonzero()[0] + 1)
    while stretches := [rows for rows in stretches if rows.size > 1.5 * _NODES.size]:
        first, last = np.array([rows[[0, -1]] for rows in stretches]).T[..., None]
        nodes = given[first] + (given[last] - given[first]) * (_NODES + 1) / 2
        solved = solve(n[first].repeat(_NODES.size), nodes.ravel()).reshape(4, *nodes.shape)
        unsettled = []
        for rows, at_nodes in zip(stretches, solved.swapaxes(0, 1), strict=True):
            if (fitted := _fitted(at_nodes, given[rows])) is None:
                unsettled += np.array_split(rows, 2)
            else:
                found[:, rows] = fitted
        stretches = unsettled
    if (is_open := np.isnan(found).any(axis=0)).any():
        found[:, is_open] = np.floor(solve(n[is_open], given[is_open]))
    return found


def _fitted(at_nodes: Array, given: Array) -> Array | None:
    """Whole parts, NaN where they are in doubt; or None if the fit is poor."""
    is_empty = at_nodes == at_nodes[::-1]
    kinds = np.where(is_empty, 1, np.where(np.isinf(at_nodes), at_nodes, 0))
    if (kinds != kinds[:, :1]).any():
        return None
    is_real = kinds[:, 0] == 0
    series = _TO_SERIES @ at_nodes[is_real].T
    misfit = abs(series[-2:]).sum(axis=0)[:, None] + 1e-6
    if (misfit > _LOOSEST_FIT).any():
        return None
    values = chebyshev.chebval(2 * (given - given[0]) / (given[-1] - given[0]) - 1, series)
    fitted = np.floor(at_nodes[:, :1]).repeat(given.size, axis=1)
    fitted[is_real] = np.where(abs(values - np.rint(values)) > misfit, np.floor(values), np.nan)
    fitted[1:3] = fitted[1:3].clip(fitted[0], fitted[3])
    return fitted
