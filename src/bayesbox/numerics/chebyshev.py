"""Chebyshev series on [−1, 1], with a series of its own for each problem."""

from functools import cache

import numpy as np
from numpy.polynomial.chebyshev import chebpts1, chebvander

from bayesbox.checks import Array
from bayesbox.numerics.integrator import rule


def nodes(count: int) -> Array:
    """The points at which to sample a function, in rising order. The ends are not among them."""
    return np.asarray(chebpts1(count), dtype=float)


def coefficients(values: Array) -> Array:
    """The series through values at the `nodes`. Each column is a problem."""
    return rule.apply(_transform(len(values)), values)


@cache
def _transform(count: int) -> Array:
    matrix = chebvander(nodes(count), count - 1).T * (2 / count)
    matrix[0] /= 2
    return np.asarray(matrix, dtype=float)


def without_negligible_terms(series: Array, tolerance: float) -> Array:
    """Drop small terms from each problem's series alone, so that its neighbours cannot alter it."""
    matters = abs(series) > tolerance
    degrees = np.flatnonzero(matters.any(axis=tuple(range(1, series.ndim))))
    return (series * matters)[: degrees.max(initial=0) + 1]


def evaluate(series: Array, x: Array) -> Array:
    """Clenshaw's recurrence, in place: twice as fast as `chebval`. Terms broadcast against x."""
    twice = 2 * x
    current = previous = np.zeros(np.broadcast_shapes(series.shape[1:], np.shape(x)))
    for term in series[:0:-1]:
        following = twice * current
        following -= previous
        following += term
        previous, current = current, following
    value: Array = x * current - previous + series[0]
    return value
