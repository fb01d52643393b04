"""The one-sided default t test, as one short integral.

A Cauchy prior is a mixture of normals over g ~ InverseGamma(1/2, scale=b). Given g, the posterior
probability of the sign opposite to t's is a tail of Student's t. Write that tail as an integral of
positive terms (Craig's form), and g integrates out. With h = (ν + 1)/2 and c² = t²/(ν + t²), the
Bayes factor of that side against 0 is

    2/(π√(πb)) · ∫₀^∞ (1 + c²u²)^(−h) · G(y)/(1 + u²) du,    y = b·(1 + 1/u²),  G(y) = y·eʸ·E₁(y).

The two sides average to the two-sided Bayes factor, which gives the larger without cancellation.
"""

from functools import cache

import numpy as np
from scipy import special

from bayesbox.checks import Array
from bayesbox.numerics import chebyshev
from bayesbox.numerics.integrals.log_grid import TAIL

_NODES = 32
_LONGEST_STEP = 0.2
"""Past this the error can matter, and the even and odd nodes may agree by chance."""


def opposite_side_log_bf(t: Array, df: Array, g_scale: Array) -> tuple[Array, Array]:
    """The log Bayes factor of the side that t does not favour, and its error, for a flat block.

    `g_scale` is N·r², as in `g_prior_log_bf`. The answer is NaN if that is below 2, or if a tiny
    t or ν leaves the integrand too long a tail.
    """
    t, df, b = np.broadcast_arrays(*np.atleast_1d(t, df, g_scale / 2))
    h, c_squared = (df + 1) / 2, t * t / (df + t * t)
    # The trapezoid rule in v, where u = width·sinh v. The integrand is even, so 0 is no boundary.
    width = 1 / np.sqrt(1 + h * c_squared)
    step = np.arcsinh(np.sqrt(np.expm1(TAIL / h) / c_squared) / width) / _NODES
    stretched = np.sinh(step * np.arange(_NODES)[:, None]) ** 2
    u_squared = width**2 * stretched
    values = np.exp(-h * np.log1p(c_squared * u_squared)) * np.sqrt(1 + stretched) / (1 + u_squared)
    values *= chebyshev.evaluate(_series(), 2 / b * u_squared / (1 + u_squared) - 1)
    values[0] /= 2
    even, odd = values.reshape(_NODES // 2, 2, -1).sum(axis=0)
    # G is smooth at u = 0 but not analytic, so halving the step does less than square the error.
    error = abs((even - odd) / (even + odd)) ** 1.5 + 1e-10
    log_bf = np.log(2 / np.pi * width * step * (even + odd) / np.sqrt(np.pi * b))
    return np.where((b >= 1) & (step < _LONGEST_STEP), log_bf, np.nan), error


@cache
def _series() -> Array:
    """G(y) for y ≥ 1, in Chebyshev polynomials of 2/y − 1."""
    y = 2 / (1 + chebyshev.nodes(30))
    x, weights = special.roots_laguerre(100)
    return chebyshev.coefficients((weights / (1 + x / y[:, None])).sum(axis=1)[:, None])
