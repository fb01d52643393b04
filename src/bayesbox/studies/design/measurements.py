"""Plans for normal data: an estimate, a t statistic or a correlation.

Each statistic is put on a scale x on which its standard deviation is near 1. Given x at one look,
its value at an earlier look does not depend on the effect, and `earlier` gives that distribution.
"""

from abc import abstractmethod
from functools import cache

import numpy as np
from scipy import special

from bayesbox import checks
from bayesbox.analyses.correlation import RHO
from bayesbox.analyses.hypotheses import Alternative, Hypotheses, Interval, Parameter
from bayesbox.analyses.t_tests import EFFECT_SIZE
from bayesbox.checks import Array
from bayesbox.display.numbers import format_number
from bayesbox.errors import InputError
from bayesbox.likelihoods.base import Likelihood
from bayesbox.likelihoods.correlation import MeasuredCorrelation
from bayesbox.likelihoods.estimates import NormalEstimate
from bayesbox.likelihoods.t_statistic import TStatistic
from bayesbox.numerics.kernel import Landmark, points_at
from bayesbox.studies.design.plan import Cases, Plan
from bayesbox.studies.threshold import single

_OUTWARD = np.array([1.2, 2.4, 3.6, 6, 15, 100, 1e4, 1e9])
_GRID = np.concatenate([-_OUTWARD[::-1], [0], _OUTWARD])
_CELLS = 64
_WIDEST_ANGLE = 17.0
"""Here r is within 4e-15 of 1, and t is 1e7 times the root of its degrees of freedom."""


class Measured(Plan):
    """A plan whose statistic has a density."""

    def df(self, n: Array) -> Array:
        return n + np.inf

    def information(self, n: Array) -> Array:
        """What the squared noncentrality is proportional to."""
        return n

    def limit(self, n: Array) -> Array:
        """How far x is followed from 0."""
        return np.asarray(np.minimum(_WIDEST_ANGLE * np.sqrt(self.df(n)), _OUTWARD[-1]))

    def grid(self, cases: Cases) -> Array:
        limit = self.limit(cases.n)[:, None]
        return np.asarray(np.clip(_GRID, -limit, limit))

    @abstractmethod
    def slope(self, x: Array, n: Array) -> Array:
        """What turns the likelihood into a density of x."""

    @abstractmethod
    def earlier(self, x: Array, before: Array, n: Array, fineness: int) -> tuple[Array, Array]:
        """The statistic at n = `before`, given x at n, as a mixture of histograms.

        These are their edges, of shape (x, histograms, cells + 1), and the weights of their cells.
        """

    @abstractmethod
    def later(self, x: Array, before: Array, n: Array) -> Array:
        """The statistic at n that estimates the same effect as x did at `before`."""


class NormalPlan(Measured):
    """x is the estimate's distance from the null value, in standard errors."""

    title, subject = "test of a normal estimate", "the true value"
    has_quick_routes = False

    def __init__(
        self,
        *,
        prior: object = None,
        sd: float = 1,
        null: float = 0,
        alternative: Alternative = "two-sided",
        null_interval: Interval = None,
    ) -> None:
        if prior is None:
            raise InputError("no prior suits every unit, so give one, such as prior=Normal(0, 1)")
        self.sd = checks.positive("sd", single("sd", sd))
        self.null = checks.finite("null", single("null", null))
        self.baseline = format_number(float(self.null), digits=12)
        parameter = Parameter("θ", NormalEstimate.domain, EFFECT_SIZE.default_prior)
        self.hypotheses = Hypotheses(parameter, prior, alternative, null_interval, null=self.null)

    def lines(self) -> list[tuple[str, str]]:
        return [*super().lines(), ("Standard error", f"{format_number(float(self.sd))} / √n")]

    def landmark(self, x: Array, n: Array) -> Landmark:
        se = self.slope(x, n)
        return Landmark(self.null + x * se, se)

    def slope(self, x: Array, n: Array) -> Array:
        return self.sd / np.sqrt(n)

    def likelihood(self, x: Array, n: Array) -> Likelihood:
        return NormalEstimate(*self.landmark(x, n)[:2])

    def cdf(self, x: Array, n: Array, theta: Array) -> Array:
        return np.asarray(special.ndtr(x - (theta - self.null) / self.slope(x, n)))

    def earlier(self, x: Array, before: Array, n: Array, fineness: int) -> tuple[Array, Array]:
        edges = np.linspace(-5.3, 5.3, _CELLS * fineness + 1)
        edges, weights = _histogram(edges, np.exp(-(_middles(edges) ** 2) / 2))
        share = before / n
        return x[:, None, None] * np.sqrt(share) + edges * np.sqrt(1 - share), weights[None]

    def later(self, x: Array, before: Array, n: Array) -> Array:
        return x * np.sqrt(n / before)


class _Studentised(Measured):
    """x = √ν asinh(t/√ν), which for a correlation is Fisher's z in standard errors.

    Given t, the data are uniform on a sphere. If the earlier data hold a share f of the
    information, their τ = t/√ν is (τ √f cosh ψ)/ρ + √(1 − f) sinh ψ. Here ψ has a density
    proportional to sech^ν, and ρ², the part of the sphere that they span, has a beta distribution.
    """

    parameter: Parameter

    def __init__(
        self,
        *,
        prior: object = None,
        alternative: Alternative = "two-sided",
        null_interval: Interval = None,
    ) -> None:
        self.hypotheses = Hypotheses(self.parameter, prior, alternative, null_interval)

    @abstractmethod
    def likelihood(self, x: Array, n: Array) -> TStatistic | MeasuredCorrelation: ...

    @abstractmethod
    def typical(self, theta: Array, n: Array) -> Array:
        """Roughly the mode of x."""

    def shares(self, before: Array, n: Array, count: int) -> tuple[Array, Array]:
        """Nodes and weights for f."""
        return np.atleast_1d(self.information(before) / self.information(n)), np.ones(1)

    def cdf(self, x: Array, n: Array, theta: Array) -> Array:
        """By integrating the near tail, which serves t and r alike, however large the effect."""
        offsets, weights = _tail_rule(36 if self.df(n).min() >= 6 else 96)
        is_upper = x > self.typical(theta, n)
        length = 7 + 22 / np.sqrt(self.df(n))
        step = np.multiply.outer(offsets, np.where(is_upper, length, -length))
        nodes = np.clip(x + step, -2 * self.limit(n), 2 * self.limit(n))
        density = np.exp(self.log_density(nodes, n, theta))
        tail = np.tensordot(weights, density, axes=1) * length
        return np.where(is_upper, 1 - tail, tail)

    def log_density(self, x: Array, n: Array, theta: Array) -> Array:
        kernel = self.likelihood(x, n).kernel
        shape = kernel.log_shape(points_at(theta), kernel.peak())
        return np.asarray(shape + kernel.log_height() + np.log(self.slope(x, n)))

    def landmark(self, x: Array, n: Array) -> Landmark:
        return self.likelihood(x, n).kernel.landmarks()[0]

    def earlier(self, x: Array, before: Array, n: Array, fineness: int) -> tuple[Array, Array]:
        df, later_df = self.df(before), self.df(n)
        count = 2 + int(fineness > 1) + int(df < 30)
        share, share_weights = self.shares(before, n, count + 2)
        rest, rest_weights = _beta_rule((later_df - df - 1) / 2, (df + 1) / 2, count)
        edges = np.linspace(-1, 1, _CELLS * fineness + 1) * np.arccosh(np.exp(13 / df))
        edges, cell_weights = _histogram(edges, np.cosh(_middles(edges)) ** -df)
        along = np.sqrt(share[:, None] / (1 - rest)).reshape(-1, 1) * np.cosh(edges)
        across = np.sqrt(1 - share).repeat(rest.size)[:, None] * np.sinh(edges)
        tau = np.sinh(x / np.sqrt(later_df))[:, None, None] * along + across
        weights = np.outer(np.outer(share_weights, rest_weights), cell_weights)
        return np.sqrt(df) * np.arcsinh(tau), weights

    def later(self, x: Array, before: Array, n: Array) -> Array:
        stretch = np.sqrt(self.information(n) / self.information(before))
        df, later_df = self.df(before), self.df(n)
        tau = np.sinh(x / np.sqrt(df)) * stretch * np.sqrt(df / later_df)
        return np.asarray(np.sqrt(later_df) * np.arcsinh(tau))


class OneSamplePlan(_Studentised):
    title, subject, baseline, smallest_n = "one-sample t test", "the mean", "its null value", 2
    parameter = EFFECT_SIZE

    def sizes(self, n: Array) -> tuple[Array, ...]:
        return (n,)

    def df(self, n: Array) -> Array:
        return n - 1

    def likelihood(self, x: Array, n: Array) -> TStatistic:
        root = np.sqrt(self.df(n))
        return TStatistic(root * np.sinh(x / root), *self.sizes(n))

    def slope(self, x: Array, n: Array) -> Array:
        slope: Array = np.cosh(x / np.sqrt(self.df(n)))
        return slope

    def typical(self, theta: Array, n: Array) -> Array:
        df = self.df(n)
        return np.asarray(np.sqrt(df) * np.arcsinh(theta * np.sqrt(self.information(n) / df)))


class PairedPlan(OneSamplePlan):
    title, subject, baseline, unit = "paired t test", "the mean difference", "0", "pairs"


class TwoSamplePlan(OneSamplePlan):
    title, subject, baseline = "two-sample t test", "the mean of group 1", "the mean of group 2"

    def __init__(
        self,
        *,
        ratio: float = 1,
        prior: object = None,
        alternative: Alternative = "two-sided",
        null_interval: Interval = None,
    ) -> None:
        super().__init__(prior=prior, alternative=alternative, null_interval=null_interval)
        self.ratio = float(checks.positive("ratio", single("ratio", ratio)))
        unequal = f"in group 1, and {format_number(self.ratio)} times as many in group 2"
        self.unit = "in each group" if self.ratio == 1 else unequal

    def sizes(self, n: Array) -> tuple[Array, ...]:
        return n, np.ceil(n * self.ratio * (1 - 1e-15))

    def df(self, n: Array) -> Array:
        return n + self.sizes(n)[1] - 2

    def information(self, n: Array) -> Array:
        return 1 / (1 / n + 1 / self.sizes(n)[1])


class CorrelationPlan(_Studentised):
    """r gives the t of a regression slope, whose share of information f is itself random."""

    title, subject, unit, smallest_n = "correlation test", "the correlation", "pairs", 3
    parameter = RHO

    def df(self, n: Array) -> Array:
        return n - 2

    def information(self, n: Array) -> Array:
        return n - 1

    def shares(self, before: Array, n: Array, count: int) -> tuple[Array, Array]:
        rest, weights = _beta_rule((n - before) / 2, (before - 1) / 2, count)
        return 1 - rest, weights

    def likelihood(self, x: Array, n: Array) -> MeasuredCorrelation:
        z = x / np.sqrt(self.df(n))
        r = np.tanh(np.clip(z, -_WIDEST_ANGLE, _WIDEST_ANGLE))
        return MeasuredCorrelation(r, n, 2 * special.expit(-2 * abs(z)))

    def slope(self, x: Array, n: Array) -> Array:
        root = np.sqrt(self.df(n))
        return np.asarray(1 / (root * np.cosh(x / root) ** 2))

    def typical(self, theta: Array, n: Array) -> Array:
        return np.asarray(np.sqrt(self.df(n)) * np.arctanh(theta))


@cache
def _tail_rule(count: int) -> tuple[Array, Array]:
    """Gauss–Legendre on [0, 1], squared so that its nodes crowd where the density is highest."""
    nodes, weights = np.polynomial.legendre.leggauss(count)
    root = (nodes + 1) / 2
    return root**2, weights * root


def _beta_rule(a: Array, b: Array, count: int) -> tuple[Array, Array]:
    """Gauss's rule for Beta(a, b), after Golub and Welsch; it must hold at very large shapes."""
    if a == 0:
        return np.zeros(1), np.ones(1)
    k, total = np.arange(1.0, count), a + b
    odd = (a + k) * (total + k - 1) / ((total + 2 * k - 1) * (total + 2 * k))
    odd = np.append(a / total, odd)
    even = k * (b + k - 1) / ((total + 2 * k - 2) * (total + 2 * k - 1))
    jacobi = np.diag(odd + np.append(0, even)) + np.diag(np.sqrt(odd[:-1] * even), -1)
    nodes, vectors = np.linalg.eigh(jacobi)
    return nodes, vectors[0] ** 2


def _middles(edges: Array) -> Array:
    return (edges[1:] + edges[:-1]) / 2


def _histogram(edges: Array, heights: Array) -> tuple[Array, Array]:
    """Even cells about 0, narrowed to undo the variance that their own width adds."""
    weights = heights / heights.sum()
    variance = weights @ _middles(edges) ** 2
    return edges * np.sqrt(variance / (variance + (edges[1] - edges[0]) ** 2 / 12)), weights
