"""Two groups of counts under normal priors on the difference and the mean of their log odds.

With u and v the groups' log odds measured from their peaks, the integrand is f(u)·g(v)·exp(c·u·v).
As a power series in c, the double integral is a sum of products of the moments of f and of g.
"""

from functools import cache

import numpy as np
from scipy import special

from bayesbox.checks import Array
from bayesbox.numerics.integrator import rule
from bayesbox.numerics.kernel import Points
from bayesbox.numerics.kernels.log_odds import LogOddsKernel

_POWERS = np.arange(14)[:, None]
_NODE_COUNTS = 18, 26
_TOLERANCE = 1e-10


def both_groups(
    a: LogOddsKernel, b: LogOddsKernel, gap: tuple[Array, Array], mean: tuple[Array, Array]
) -> tuple[Array, Array]:
    """The log integral over the priors' height at the peaks, and its error; NaN declines.

    `gap` and `mean` are each a prior's centre and precision. The block is flat.
    """
    gap_slope = gap[1] * (gap[0] - (b.peak() - a.peak()))
    mean_slope = mean[1] * (mean[0] - (a.peak() + b.peak()) / 2) / 2
    precision, coupling = gap[1] + mean[1] / 4, gap[1] - mean[1] / 4
    terms = (coupling * a.width() * b.width()) ** _POWERS / special.factorial(_POWERS)

    def series(count: int) -> Array:
        of_a = _moments(a, mean_slope - gap_slope, precision, count)
        return np.asarray(terms * of_a * _moments(b, mean_slope + gap_slope, precision, count))

    coarse, fine = map(series, _NODE_COUNTS)
    total = fine.sum(axis=0)
    error = (abs(total - coarse.sum(axis=0)) + abs(fine[-2:]).sum(axis=0)) / total
    # Terms that cancel mean that the priors, and not the peaks, decide where the mass is.
    is_sound = (error < _TOLERANCE) & (abs(fine).sum(axis=0) < 10 * total) & (total > 1e-100)
    return np.where(is_sound, np.log(total), np.nan), error


def _moments(group: LogOddsKernel, slope: Array, precision: Array, count: int) -> Array:
    """∫ (u/width)^k · group · exp(slope·u − precision·u²/2) du, for each power k."""
    nodes, weights = _hermite(count)
    u = nodes * group.width()
    heights = np.exp(group.from_peak(Points(group.peak(), u)) + u * (slope - precision / 2 * u))
    return rule.apply(weights, heights) * group.width()


@cache
def _hermite(count: int) -> tuple[Array, Array]:
    nodes, weights = np.polynomial.hermite_e.hermegauss(count)
    return nodes[:, None], weights * np.exp(nodes**2 / 2) * nodes**_POWERS
