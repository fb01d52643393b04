"""Logs of quotients, powers and sums, in forms that do not cancel."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from bayesbox.checks import Array

LOG_ROOT_TWO_PI = 0.5 * float(np.log(2 * np.pi))


def log_quotient(x: Array, origin: Array, difference: Array) -> Array:
    """log(x / origin), given x − origin, accurate whether the two are close or far apart."""
    return np.copysign(np.log1p(abs(difference) / np.minimum(x, origin)), difference)


def log_power(log_base: Array, exponent: Array) -> Array:
    """log(base^exponent), where 0^0 is 1."""
    product = exponent * log_base
    has_zero = np.count_nonzero(exponent) < exponent.size if exponent.ndim else exponent == 0
    # 0·∞ needs θ at the very end, where the integrator never goes.
    return (
        np.where(exponent == 0, 0.0, product)
        if has_zero and np.isnan(product.max(initial=0))
        else product
    )


def stirling_remainder(x: ArrayLike) -> Array:
    """log Γ(x) − [(x − ½) log x − x + ½ log 2π], the part that is small when x is large."""
    x = np.asarray(x, dtype=float)[()]
    large = np.maximum(x, 20.0)
    r = 1 / large / large
    remainder: Array = (1 / 12 - r * (1 / 360 - r * (1 / 1260 - r * (1 / 1680 - r / 1188)))) / large
    if not np.count_nonzero(is_small := x < 20):
        return remainder
    small = x[is_small] if x.ndim else x
    exact: Array = special.gammaln(small) - (
        (small - 0.5) * np.log(small) - small + LOG_ROOT_TWO_PI
    )
    if not x.ndim:
        return exact
    remainder[is_small] = exact
    return remainder


def log_sum(logs: ArrayLike, axis: int = 0) -> Any:
    """log Σ exp(logs). SciPy's logsumexp costs twenty times as much on small arrays."""
    logs = np.asarray(logs)
    if logs.shape[axis] == 1:
        return logs.squeeze(axis)
    top = finite_or_zero(logs.max(axis=axis, keepdims=True))
    with np.errstate(divide="ignore", over="ignore", under="ignore"):
        return np.log(np.exp(logs - top).sum(axis=axis)) + top.squeeze(axis)


def log_sum_by(group: NDArray[np.intp], logs: Array, size: int) -> Array:
    """log Σ exp(logs) within each of `size` groups."""
    if size == 1 and len(logs) < 64:
        return np.logaddexp.reduce(logs, keepdims=True)
    top = finite_or_zero(maximum_by(group, logs, size))
    return np.log(np.bincount(group, np.exp(logs - top[group]), size)) + top


def maximum_by(group: NDArray[np.intp], values: Array, size: int) -> Array:
    top = np.full(size, -np.inf)
    np.maximum.at(top, group, values)
    return top


def argmax_by(group: NDArray[np.intp], values: Array, size: int) -> NDArray[np.intp]:
    """Where each group's largest value is; anywhere if it is empty or holds a NaN."""
    if size == 1 and len(values):
        return np.array([values.argmax()])
    best = np.zeros(size, np.intp)
    (winners,) = (values == maximum_by(group, values, size)[group]).nonzero()
    best[group[winners]] = winners
    return best


def dot(first: Array, second: Array) -> Array:
    """Along the last axis. For long rows `vecdot` calls a threaded BLAS, which can stall."""
    product: Array = np.einsum("...k,...k->...", first, second)
    return product


def finite_or_zero(values: Array) -> Array:
    return np.where(np.isfinite(values), values, 0.0)
