"""A test before its data: which values of its statistic give which verdict, and how often."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from bayesbox import checks
from bayesbox.analyses.hypotheses import Hypotheses
from bayesbox.checks import Array
from bayesbox.distributions import Distribution
from bayesbox.errors import Status, Statuses, report_failures
from bayesbox.evidence.bayes_factor import log_bayes_factor
from bayesbox.evidence.marginal import weigh
from bayesbox.inference.domain import within_domain
from bayesbox.likelihoods.base import Likelihood
from bayesbox.numerics.kernel import Curve, Kernel, Landmark, Points
from bayesbox.numerics.kernels.families import ZERO
from bayesbox.numerics.parts import Parts
from bayesbox.studies.crossings import Rows, below_levels
from bayesbox.studies.threshold import Threshold

H1, UNDECIDED, H0 = range(3)
REGIONS = np.array([H1, UNDECIDED, H0, UNDECIDED, H1])
"""The verdict below, between and above the four critical values."""


class Cases(NamedTuple):
    """Situations with critical values of their own: each n, and in an A/B test each count in A."""

    owner: Rows
    """The position of the case's n among those asked about."""
    n: Array
    given: Array
    weight: Array

    def take(self, rows: Any) -> "Cases":
        return Cases(self.owner[rows], self.n[rows], self.given[rows], self.weight[rows])


class Plan(ABC, checks.Immutable):
    """The test's statistic x, as a function of the sample size n and the true effect θ.

    The Bayes factor of every ready test falls and then rises with x. So four critical values, which
    may coincide or be infinite, part the verdicts in the order of `REGIONS`.
    """

    title: str
    subject: str
    baseline = "0"
    unit = "observations"
    smallest_n = 1
    is_discrete: ClassVar[bool] = False
    has_quick_routes: ClassVar[bool] = True
    is_costly: ClassVar[bool] = False
    """Whether each sample size takes so many Bayes factors that a search must be sparing."""
    hypotheses: Hypotheses

    @abstractmethod
    def likelihood(self, x: Array, n: Array) -> Likelihood: ...

    def curve(self, x: Array, n: Array, given: Array) -> Curve:
        """The likelihood up to a constant, at any real x: critical values lie between counts."""
        return self.likelihood(x, n).curve

    @abstractmethod
    def cdf(self, x: Array, n: Array, theta: Array) -> Array:
        """P(statistic ≤ x), to an absolute error of about 1e-9."""

    @abstractmethod
    def landmark(self, x: Array, n: Array) -> Landmark:
        """The effect under which x is typical, and its standard error."""

    @abstractmethod
    def grid(self, cases: Cases) -> Array:
        """For each case, rising values of x that cover its range and are dense near H0."""

    def cases(self, n: Array) -> Cases:
        return Cases(np.arange(n.size), n, np.zeros(n.size), np.ones(n.size))

    def lines(self) -> list[tuple[str, str]]:
        """The hypotheses and whatever else defines the test, for printing."""
        statements = self.hypotheses.statements(self.subject, self.baseline)
        return [*zip(("H0", "H1"), statements, strict=True), self.hypotheses.prior_line()]

    def checked(self, prior: Distribution, name: str) -> Parts:
        """The parts of a prior on the effect, which must lie in the effect's range."""
        return within_domain(prior, self.likelihood(ZERO, ZERO + self.smallest_n), name)

    @cached_property
    def models(self) -> tuple[Parts, Parts]:
        self.checked(self.hypotheses.prior, "prior")
        return self.checked(self.hypotheses.h0, "H0"), self.checked(self.hypotheses.h1, "H1")

    @np.errstate(all="ignore")
    def log_bf(self, x: Array, n: Array, given: Array) -> Array:
        likelihood = self.curve(x, n, given)
        if self.has_quick_routes:
            log_bf, _, status = log_bayes_factor(*self.models, *likelihood.kernels)
        else:
            _, (under_h0, under_h1), _, status = weigh(self.models, likelihood)
            log_bf = under_h1 - under_h0
        # A user's prior may underflow at the far ends of the grid, where no critical value lies.
        refuse_failures(status * (status != Status.UNDERFLOW))
        return np.where(status, np.nan, log_bf)

    def critical_values(self, cases: Cases, threshold: Threshold) -> Array:
        """With shape (4, cases). A value of x that equals one belongs to the region below it."""
        outer, inner = below_levels(
            lambda x, rows: self.log_bf(x, cases.n[rows], cases.given[rows]),
            self.grid(cases),
            threshold.levels,
        )
        critical = np.vstack([outer[0], inner.clip(*outer), outer[1]])
        refuse_failures(np.isnan(critical) * np.uint8(Status.UNDERFLOW))
        return critical

    def marginal_cdf(self, x: Array, n: Array, effect: Parts) -> Array:
        """P(statistic ≤ x) when the true effect is drawn from a distribution."""
        x, n = np.broadcast_arrays(x, n)
        below, is_finite = np.where(x > 0, 1.0, 0.0), np.isfinite(x)
        if is_finite.any():
            pairs, inverse = np.unique(n[is_finite] + 1j * x[is_finite], return_inverse=True)
            kernel = _OnePlusCdf(self, pairs.imag, pairs.real)
            curve = Curve((kernel,), kernel.landmarks()[0].location, ZERO)
            below[is_finite] = (average(curve, effect) - 1).clip(0, 1)[inverse]
        return below

    def chances(self, cases: Cases, critical: Array, effect: Parts) -> Array:
        """The probabilities of H1, no verdict and H0, with shape (3, sample sizes)."""
        below = self.marginal_cdf(critical, cases.n, effect)
        masses = np.diff(below, axis=0, prepend=0, append=1).clip(min=0) * cases.weight
        by_verdict = [masses[verdict == REGIONS].sum(axis=0) for verdict in range(3)]
        return np.array([np.bincount(cases.owner, mass) for mass in by_verdict]).clip(max=1)


def average(curve: Curve, effect: Parts) -> Array:
    """The mean of each function of θ in a batch."""
    with np.errstate(all="ignore"):
        evidence = weigh([effect], curve)
        refuse_failures(evidence.status)
        return np.asarray(np.exp(evidence.log_marginal))


def refuse_failures(status: Statuses) -> None:
    """A design is one problem, however many integrals it takes."""
    report_failures(np.asarray(status.max(initial=0)))


@dataclass(frozen=True)
class _OnePlusCdf(Kernel):
    """The 1 turns the integrator's relative tolerance into an absolute one."""

    plan: Plan
    x: Array
    n: Array

    def log_shape(self, theta: Points, reference: Array) -> Array:
        return np.log1p(self.plan.cdf(self.x, self.n, theta.value))

    def landmarks(self) -> Sequence[Landmark]:
        return [self.plan.landmark(self.x, self.n)]
