"""The integral over one g behind the default t test, regression and one-way ANOVA.

With h = total_df/2, p = effect_df and q = explained/unexplained (Liang et al. 2008),

    B = (1 + q)^h · E[(1 + g)^(−p/2) · (1 + q/(1 + g))^(−h)],  g ~ InverseGamma(a, scale=b).

For large g the integrand is an inverse-gamma density of shape a + p/2 and scale b + hq, so a
short Gauss–Laguerre rule settles most problems. A trapezoid rule in log g takes the rest.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln

from bayesbox.checks import Array
from bayesbox.numerics.batch import in_blocks, map_arrays
from bayesbox.numerics.integrals.log_grid import Values, log_g_range, safe_step, stretch_tail

_BLOCK = 4096
_TOLERANCE = 1e-9
_ROUNDING = 1e-15
_LAGUERRE_NODES = 16
_MOST_NODES = 2**22
_NODES_AT_ONCE = 2**14


def g_prior_log_bf(
    explained: ArrayLike,
    unexplained: ArrayLike,
    total_df: ArrayLike,
    effect_df: ArrayLike,
    g_scale: ArrayLike,
    *,
    prior_df: ArrayLike = 1.0,
) -> tuple[Array, Array]:
    """The log Bayes factor against no effect, and its error. The arguments broadcast.

    Only the ratio of `explained` to `unexplained` matters: pass R² and 1 − R², two sums of
    squares, or t² and ν. With prior scale r, `g_scale` is n·r², and g is inverse gamma with shape
    `prior_df`/2 and scale `prior_df`·`g_scale`/2. Nothing is validated: a problem with a missing
    argument or a perfect fit gives NaN.

    >>> log_bf, error = g_prior_log_bf(2.5**2, 29, 30, 1, 30 * 0.5)  # t = 2.5, n = 30
    >>> print(f"{log_bf:.8f}")
    0.99661674
    """
    given = (explained, unexplained, total_df, effect_df, g_scale, prior_df)
    log_bf, error = in_blocks(
        _solve, *[np.asarray(x, np.float64) for x in given], block_size=_BLOCK
    )
    return log_bf, error


def g_prior_log_mean(signal: Array, effect_df: float, g_scale: Array) -> Array:
    """log E[(1 + g)^(−p/2) · exp(−signal/(1 + g))], to 1e-9: the limit of a known variance."""
    h = np.float64(1e100)

    def solve(signal: Array, g_scale: Array) -> tuple[Array, Array]:
        return _log_mean(signal / h, h, np.float64(effect_df), np.float64(0.5), g_scale / 2)

    return in_blocks(solve, signal, g_scale, block_size=_BLOCK)[0]


def _solve(*block: Array) -> tuple[Array, Array]:
    # Indexing with () turns what is shared into scalars, whose arithmetic is ten times quicker.
    explained, unexplained, total_df, p, g_scale, prior_df = [x[()] for x in block]
    q, h, a = explained / unexplained, total_df / 2, prior_df / 2
    log_mean, error = _log_mean(q, h, p, a, a * g_scale)
    fit = h * np.log1p(q)
    return fit + log_mean, error + _ROUNDING * (100 + fit + abs(log_mean))


def _log_mean(q: Values, h: Values, p: Values, a: Values, b: Values) -> tuple[Array, Array]:
    problem = q, h, p, a, b
    # Under a narrow prior a second mode can lie at small g, beyond the last Laguerre node.
    wide = b >= 1.5 + a / 10
    if p.ndim or a.ndim or not (0 < a + p < 1e3 and np.count_nonzero(wide)):
        return _trapezoid(*problem)
    log_mean, error = _laguerre(*problem)
    settled = wide & (error <= _TOLERANCE)
    if not np.count_nonzero(~settled):
        return log_mean, error
    if not settled.any():
        return _trapezoid(*problem)
    rows = np.flatnonzero(~settled)
    log_mean[rows], error[rows] = _trapezoid(*map_arrays(problem, lambda x: x[rows]))
    return log_mean, error


def _laguerre(q: Values, h: Values, p: Values, a: Values, b: Values) -> tuple[Array, Array]:
    """Gauss–Laguerre in x = (b + hq)/g, for a batch that shares p and a."""
    shape, hq = a + p / 2, h * q
    rate = b + hq
    nodes, weights = _laguerre_rule(float(shape))
    inverse_g = np.divide.outer(nodes, rate)
    shrinkage = inverse_g / (1 + inverse_g)
    shrinkage *= q
    misfit = np.log1p(shrinkage, out=shrinkage)
    misfit *= h
    log_values = hq * inverse_g
    log_values -= misfit
    penalty = np.log1p(inverse_g, out=inverse_g)
    penalty *= p / 2
    log_values -= penalty
    mean, last, next_to_last = weights @ np.exp(log_values, out=log_values)
    # A Gauss rule's error goes as the square of the last expansion coefficients that it can see.
    error = 10 * (last * last + next_to_last * next_to_last) / (mean * mean)
    return np.log(mean) + a * np.log(b) - shape * np.log(rate) + gammaln(shape) - gammaln(a), error


@lru_cache(maxsize=64)
def _laguerre_rule(shape: float) -> tuple[Array, Array]:
    """Nodes for Gamma(shape), with weights for the mean and for the last two coefficients."""
    k = np.arange(_LAGUERRE_NODES)
    jacobi = np.diag(2 * k + shape) + np.diag(np.sqrt(k[1:] * (k[:-1] + shape)), -1)
    nodes, vectors = np.linalg.eigh(jacobi)
    return nodes, vectors[0] * vectors[[0, -1, -2]]


def _trapezoid(q: Values, h: Values, p: Values, a: Values, b: Values) -> tuple[Array, Array]:
    """Equal steps over a range of log g that holds every mode, growing steps in the tail beyond.

    With A = a + p/2, the slope of the log integrand lies between b/g − A and (b + hq + p/2)/g − A,
    which gives the range. Its curvature at a mode is at most A, which gives the step.
    """
    shape = a + p / 2
    log_q, log_b = np.log(q), np.log(b)
    last_mode = np.logaddexp(np.log(b + p / 2), np.log(h) + log_q) - np.log(shape)
    lower, upper = log_g_range(log_b, shape, last_mode, shape)
    needed = (upper - lower) / safe_step(shape)
    # Rounding the counts up to a few sizes lets rows share a rectangular grid.
    sizes = np.ravel(2 * np.ceil(2 ** (np.ceil(2 * np.log2(needed)) / 2 - 1)))
    table = np.empty((8, sizes.size))
    for i, column in enumerate((lower, upper, last_mode, log_q, h, p, a, log_b)):
        table[i] = column
    result = np.full((2, sizes.size), np.nan)
    for size in map(int, set(sizes[sizes <= _MOST_NODES].tolist())):
        (rows,) = (sizes == size).nonzero()
        step = max(_NODES_AT_ONCE // size, 1)
        for start in range(0, rows.size, step):
            part = rows[start : start + step]
            result[:, part] = _equal_steps(size, table.take(part, axis=1))
    log_mean, error = result.reshape(2, *needed.shape)
    return log_mean, error


def _equal_steps(size: int, table: Array) -> tuple[Array, Array]:
    lower, upper, last_mode, log_q, h, p, a, log_b = table
    step = (upper - lower) / (size - 1)
    log_g, stretch = stretch_tail(lower + step * np.arange(size)[:, None], last_mode)
    # Past e^40, 1 + g is g.
    log_spread = np.maximum(np.log1p(np.exp(np.minimum(log_g, 40))), log_g)
    log_ratio = log_b - log_g
    log_values = a * log_ratio - np.exp(log_ratio)
    log_values -= p / 2 * log_spread + h * np.log1p(np.exp(log_q - log_spread))
    peak = log_values.max(axis=0)
    values = np.exp(np.maximum(log_values - peak, -100)) * stretch
    even, odd = values.reshape(size // 2, 2, -1).sum(axis=0)
    # Halving the step at least squares the error.
    error = ((even - odd) / (even + odd)) ** 2 + 1e-10 + 4 * _ROUNDING * a * abs(np.log(a))
    return peak - gammaln(a) + np.log(step * (even + odd)), error
