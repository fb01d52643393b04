"""The quadrature rule: 32 Gauss–Lobatto nodes on [0, 1].

Lobatto rather than Gauss, because a rule without end nodes cannot see a step or a steep wall
that lies between its last node and the end of its panel.
"""

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import NDArray

from bayesbox.checks import Array

ORDER = 32

# The end nodes sit just inside, so that no function is asked for its value at a bound or a step.
_INSET = 1e-13


def _nodes() -> Array:
    slope = legendre.Legendre.basis(ORDER - 1).deriv()
    interior = slope.roots().real
    interior -= slope(interior) / slope.deriv()(interior)
    return np.concatenate([[_INSET], (1 + interior) / 2, [1 - _INSET]])


NODES = _nodes()

_TO_SERIES = np.linalg.inv(legendre.legvander(2 * NODES - 1, ORDER - 1))

INTEGRAL_AND_NULLS = _TO_SERIES[[0, -1, -2, -3]] / np.array([[1], [8], [8], [8]])
"""Rows that give the integral, then the last three Legendre terms of the interpolant.

A term of degree 30 has a root mean square of an eighth of its coefficient. The size of the three
bounds the error for a step or a kink, and far overstates it for a smooth function.
"""

RUNNING_INTEGRAL = legendre.legvander(2 * NODES - 1, ORDER) @ legendre.legint(
    _TO_SERIES, lbnd=-1, scl=0.5
)
"""Takes the values at the nodes to their integral from 0 to each node."""

_BARYCENTRIC = 1 / np.prod(NODES[:, None] - NODES + np.eye(ORDER), axis=1)


def apply(matrix: NDArray[np.floating], values: Array) -> Array:
    """matrix @ values, in slices too small for BLAS to start threads, which would fight ours."""
    step = 2**17 // matrix.size
    if values.shape[1] <= step:
        product: Array = matrix @ values
        return product
    starts = range(0, values.shape[1], step)
    return np.concatenate([matrix @ values[:, start : start + step] for start in starts], axis=1)


def interpolate(x: Array, *node_values: Array) -> list[Array]:
    """Each array of shape (ORDER, len(x)), interpolated column by column at x."""
    # The tiny term keeps a point that falls on a node from dividing by zero.
    weights = _BARYCENTRIC[:, None] / (x - NODES[:, None] + 1e-200)
    total = weights.sum(axis=0)
    return [np.einsum("np,np->p", weights, values) / total for values in node_values]
