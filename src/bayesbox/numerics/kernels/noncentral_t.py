"""The noncentral t density as a function of the effect, accurate however far into the tails.

With m = ν + 1, noncentrality λ and c = t/√(ν + t²), the density is proportional to
exp(−λ²/2) ∫ w^(m−1) exp(−w²/2 + λcw) dw, whose integrand is positive. In log w the integrand
peaks at w = q√m, where q = y + √(1 + y²) and y = λc/(2√m). Laplace's method there leaves the log

    m (log q − 1/(2q²)) − λ² (1 − c²)/2 − log(1 + q²)/2 + R(p, m),    p = 1/(1 + q²).

The first two terms can be huge, and are differenced by hand. The remainder R is below 0.1 in size
and smooth in p and 1/m, so one Chebyshev table serves every λ, t and ν.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from bayesbox.checks import Array
from bayesbox.numerics import chebyshev
from bayesbox.numerics.integrator import rule
from bayesbox.numerics.kernel import Kernel, Landmark, Points, points_at
from bayesbox.numerics.special import log_quotient, stirling_remainder

_FAR = 1e140
"""Effects are clipped here, where the density is long since 0 and their squares still fit."""


@dataclass(frozen=True)
class NoncentralTKernel(Kernel):
    """The density of t on `df` degrees of freedom, when the noncentrality is θ√size."""

    t: Array
    df: Array
    size: Array

    def peak(self) -> Array:
        """Where the two large terms are highest, which is well within a width of the mode."""
        peak: Array = self.t * np.sqrt((1 + 1 / self.df) / self.size)
        return peak

    def log_height(self) -> Array:
        """The constant that makes `log_shape`, measured from the peak, a log density of t."""
        df = self.df
        height: Array = (df * np.log1p(1 / df) - 1 - np.log(np.pi)) / 2 - stirling_remainder(df / 2)
        return height

    def landmarks(self) -> Sequence[Landmark]:
        width = np.hypot(1, self.t / np.sqrt(2 * self.df)) / np.sqrt(self.size)
        return [Landmark(self.peak(), width)]

    def log_shape(self, theta: Points, reference: Array) -> Array:
        large, q = self._large_terms(theta, reference)
        p = 1 / (1 + q * q)
        shape: Array = large + 0.5 * np.log(p) + _remainder(p, self.df + 1)
        return shape

    def level_change(self, new: Array, old: Array) -> Array:
        return self._large_terms(points_at(new), old)[0]

    def _large_terms(self, theta: Points, reference: Array) -> tuple[Array, Array]:
        """Their rise from the reference to θ, and q at θ."""
        m = self.df + 1
        hypotenuse = np.hypot(self.t, np.sqrt(self.df))
        slope = self.t / hypotenuse * np.sqrt(self.size / (4 * m))
        value = np.clip(theta.value, -_FAR, _FAR)
        step = np.clip(theta.minus(reference), -_FAR, _FAR)
        q, root = _saddle(slope * value)
        q0, root0 = _saddle(slope * reference)
        # q − q0 and 1/q0 − 1/q are this times q + q0 and 1/q + 1/q0, so nothing is subtracted.
        rate = slope * step / (root + root0)
        saddle_terms = log_quotient(q, q0, rate * (q + q0)) + 0.5 * rate * (1 / q + 1 / q0) ** 2
        precision = np.sqrt(self.size * self.df / 2) / hypotenuse
        return m * saddle_terms - (precision * step) * (precision * (value + reference)), q


def _saddle(y: Array) -> tuple[Array, Array]:
    """q = y + √(1 + y²), without cancellation when y is negative, and that square root."""
    root = np.sqrt(1 + y * y)
    larger = root + abs(y)
    return np.where(y < 0, 1 / larger, larger), root


def _remainder(p: Array, m: Array) -> Array:
    table = _remainder_table()
    in_m = np.cos(np.outer(np.arange(table.shape[1]), np.arccos(4 / m - 1)))
    series = chebyshev.without_negligible_terms(rule.apply(table, in_m), 2e-14)
    return chebyshev.evaluate(series.reshape(len(series), *np.shape(m)), 2 * p - 1)


@cache
def _remainder_table() -> Array:
    """Chebyshev coefficients of R, by degree in 2p − 1 and in 4/m − 1."""
    p = (1 + chebyshev.nodes(72))[:, None, None] / 2
    m = 4 / (1 + chebyshev.nodes(20))[:, None]
    curvature = m / p
    # The trapezoid rule in standard deviations of log w. The left tail is long when m is 2.
    step = 0.2
    log_w = np.arange(-36, 9, step) / np.sqrt(curvature)
    rise = np.expm1(log_w)
    integrand = np.exp(-curvature * (p * (rise - log_w) + (1 - p) * rise**2 / 2))
    remainder = np.log(integrand.sum(axis=-1) * step / np.sqrt(2 * np.pi))
    return chebyshev.coefficients(chebyshev.coefficients(remainder.T).T)
