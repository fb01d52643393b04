"""The exact density of Pearson's r as a function of ρ, for bivariate normal data.

It is proportional to (1 − ρ²)^((n−1)/2) (1 − ρr)^(3/2−n) ₂F₁(½, ½; n − ½; (1 + ρr)/2), as in
Ly, Verhagen & Wagenmakers (2016). The powers can be huge, and are measured from the reference.
The last factor lies between 1 and 1.18.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import special

from bayesbox.checks import Array
from bayesbox.numerics import chebyshev
from bayesbox.numerics.kernel import EPSILON, Kernel, Landmark, Points, points_at
from bayesbox.numerics.kernels.families import ONE
from bayesbox.numerics.special import log_quotient

_TABULATED = 30
"""Above this n, 20 terms of the series for ₂F₁ reach full precision even where ρr = 1."""


@dataclass(frozen=True)
class PearsonKernel(Kernel):
    """The density of r in n pairs. `gap` is 1 − |r|, which raw data fix more finely than r."""

    r: Array
    n: Array
    gap: Array

    def peak(self) -> Array:
        return _inside(self.r)

    def log_height(self) -> Array:
        """The constant that makes `log_shape`, measured from the peak, a log density of r."""
        scale = np.sqrt(2 * np.pi) * special.poch(self.n - 1, 0.5) * self.gap * (2 - self.gap)
        # That is the height at the unrounded r, which is not the peak if `gap` is finer than r.
        side = np.copysign(1.0, self.r)
        rise, _ = self._powers(Points(side, -side * self.gap), self.peak())
        height: Array = np.log((self.n - 2) / scale) - rise
        return height

    def landmarks(self) -> Sequence[Landmark]:
        return [Landmark(self.peak(), self.gap * (2 - self.gap) / np.sqrt(self.n))]

    def log_shape(self, theta: Points, reference: Array) -> Array:
        powers, discord = self._powers(theta, _inside(reference))
        shape: Array = powers + np.log(_hypergeometric(self.n, discord / 2))
        return shape

    def level_change(self, new: Array, old: Array) -> Array:
        return self._powers(points_at(_inside(new)), _inside(old))[0]

    def _powers(self, theta: Points, reference: Array) -> tuple[Array, Array]:
        """The rise in the log of the two powers from the reference to ρ, and 1 − ρr."""
        step = theta.minus(reference)
        below, above = abs(theta.minus(1.0)), abs(theta.minus(-1.0))
        below0, above0 = 1 - reference, 1 + reference
        spread_rise = log_quotient(below * above, below0 * above0, -step * theta.minus(-reference))
        discord = self._discord(below, above)
        discord_rise = log_quotient(discord, self._discord(below0, above0), -self.r * step)
        return (self.n - 1) / 2 * spread_rise - (self.n - 1.5) * discord_rise, discord

    def _discord(self, below: Array, above: Array) -> Array:
        """1 − ρr from 1 − ρ and 1 + ρ, as a sum of positive terms."""
        discord: Array = self.gap + abs(self.r) * np.where(self.r > 0, below, above)
        return discord


def symmetric_beta_log_bf(kernel: PearsonKernel, shape: Array) -> tuple[Array, Array]:
    """The log Bayes factor of Beta(shape, shape) on (−1, 1) against ρ = 0, and its error.

    This is the closed form of Ly et al. after Euler's transformation, which leaves a series of
    positive terms that shrink faster as n grows. It is NaN where that series is too slow.
    """
    r, n, gap = kernel.r, kernel.n, kernel.gap
    log_spread = log_quotient(gap * (2 - gap), ONE, -r * r)
    log_power = (shape + 1 - n / 2) * log_spread
    log_series = np.log(_euler_series(shape + 0.5, n / 2 + shape, r * r))
    gammas = special.poch(shape, 0.5) / special.poch(shape + (n - 1) / 2, 0.5)
    return np.log(gammas) + log_power + log_series, 1e-10 + 4 * EPSILON * abs(log_power)


def _euler_series(a: Array, c: Array, z: Array) -> Array:
    """₂F₁(a, a; c; z), summed in ever longer stretches for the rows that need them."""
    a, c, z = np.atleast_1d(a, c, z)
    (size,) = np.broadcast_shapes(a.shape, c.shape, z.shape)
    total, term = np.ones((2, size))
    rows: NDArray[np.intp] = np.arange(size)
    for start, stop in pairwise([0, 8, 16, 32, 64, 150, 400, 1000]):
        k = np.arange(start, stop, dtype=float)[:, None]
        terms = (a + k) ** 2 / (k + 1) * z / (c + k)
        # No later ratio exceeds both the last one and z, so a geometric series bounds the rest.
        slack = 1 - np.maximum(terms[-1], z)
        terms[0] *= term
        _multiply_down(terms)
        total[rows] += terms.sum(axis=0)
        term = terms[-1]
        going = ~(term < 1e-12 * total[rows] * slack)
        if not going.any():
            break
        (kept,) = going.nonzero()
        a, c, z = (x if x.size == 1 else x[kept] for x in (a, c, z))
        term, rows = term[kept], rows[kept]
    else:
        total[rows] = np.nan
    return np.where(total < np.inf, total, np.nan)


def _multiply_down(rows: Array) -> None:
    """Running products, in place. NumPy's go a column at a time, which is slow for many columns."""
    if rows.shape[1] < 200:
        rows.cumprod(axis=0, out=rows)
        return
    for previous, row in pairwise(rows):
        row *= previous


def _inside(rho: Array) -> Array:
    return np.clip(rho, EPSILON / 2 - 1, 1 - EPSILON / 2)


def _hypergeometric(n: Array, complement: Array) -> Array:
    """₂F₁(½, ½; n − ½; 1 − complement), several times faster than `hyp2f1` and for any n."""
    is_small = n <= _TABULATED
    if not is_small.any():
        return _power_series(n, 1 - complement)
    series = _table()[:, np.where(is_small, n - 3, 0).astype(np.intp)]
    tabulated = chebyshev.evaluate(series, 2 * np.sqrt(complement) - 1)
    if is_small.all():
        return tabulated
    return np.where(is_small, tabulated, _power_series(np.maximum(n, _TABULATED), 1 - complement))


def _power_series(n: Array, z: Array) -> Array:
    k = np.arange(20.0).reshape(-1, *[1] * np.ndim(n))
    terms = np.cumprod((k + 0.5) ** 2 / ((k + 1) * (k + n - 0.5)), axis=0)
    total = np.zeros(np.broadcast_shapes(np.shape(n), np.shape(z)))
    for term in chebyshev.without_negligible_terms(terms, 1e-15)[::-1]:
        total += term
        total *= z
    return total + 1


@cache
def _table() -> Array:
    """Series for each small n in √(1 − z), in which the branch point at z = 1 is no obstacle."""
    root = (1 + chebyshev.nodes(22))[:, None] / 2
    n = np.arange(3, _TABULATED + 1)
    return chebyshev.coefficients(special.hyp2f1(0.5, 0.5, n - 0.5, 1 - root**2))
