"""Plans for counts of successes: one proportion, or two in an A/B test."""

from typing import Any

import numpy as np
from scipy import special

from bayesbox import checks
from bayesbox.analyses.ab import ab_test
from bayesbox.analyses.hypotheses import Alternative, Hypotheses, Interval
from bayesbox.analyses.proportion import CHANCE
from bayesbox.checks import Array
from bayesbox.display.numbers import format_number
from bayesbox.distributions import Distribution
from bayesbox.errors import InputError
from bayesbox.evidence.nuisance import LogOddsRatioKernel
from bayesbox.inference.domain import within_domain
from bayesbox.likelihoods.counts import Binomial
from bayesbox.likelihoods.estimates import NormalEstimate
from bayesbox.numerics.kernel import Curve, Landmark
from bayesbox.numerics.kernels.families import ONE, ZERO, BetaKernel
from bayesbox.numerics.kernels.log_odds import LogOddsKernel
from bayesbox.numerics.parts import Parts
from bayesbox.studies.design.critical_counts import whole_critical_values
from bayesbox.studies.design.plan import Cases, Plan
from bayesbox.studies.threshold import Threshold, single

_NEGLIGIBLE = 1e-10


class Counted(Plan):
    """x is a binomial count."""

    is_discrete = True

    def chance(self, theta: Array) -> Array:
        """The chance of success under an effect."""
        return theta

    def likelihood(self, x: Array, n: Array) -> Binomial:
        return Binomial(x, n)

    def cdf(self, x: Array, n: Array, theta: Array) -> Array:
        return binomial_cdf(x, n, self.chance(theta))


class BinomialPlan(Counted):
    title, subject, unit = "binomial test", "the chance of success", "trials"

    def __init__(
        self,
        *,
        p: float = 0.5,
        prior: object = None,
        alternative: Alternative = "two-sided",
        null_interval: Interval = None,
    ) -> None:
        self.p = _open_probability("p", p)
        self.baseline = format_number(float(self.p), digits=12)
        self.hypotheses = Hypotheses(CHANCE, prior, alternative, null_interval, null=self.p)

    def curve(self, x: Array, n: Array, given: Array) -> Curve:
        return Curve((BetaKernel(x + 1, n - x + 1, ZERO, ONE),), ZERO, ZERO)

    def critical_values(self, cases: Cases, threshold: Threshold) -> Array:
        return np.floor(super().critical_values(cases, threshold))

    def grid(self, cases: Cases) -> Array:
        null = self.p if self.hypotheses.null_interval is None else self.hypotheses.h0.median()
        return _grid(cases.n * null, np.sqrt(cases.n * null * (1 - null)), cases.n)

    def landmark(self, x: Array, n: Array) -> Landmark:
        chance = (x.clip(0, n) + 0.5) / (n + 1)
        return Landmark(chance, np.sqrt(chance * (1 - chance) / n))


class ABPlan(Counted):
    """x is the count in arm B, and there is a case for each plausible count in arm A."""

    title, unit, is_costly = "A/B test", "in each arm", True
    has_quick_routes = False
    subject, baseline = "the chance of success in B", "that in A"

    def __init__(
        self,
        *,
        baseline: float | None = None,
        baseline_prior: object = None,
        prior: object = None,
        alternative: Alternative = "two-sided",
        null_interval: Interval = None,
    ) -> None:
        if baseline is None:
            raise InputError("an A/B design needs baseline=, the true chance of success in arm A")
        self.rate = _open_probability("baseline", baseline)
        options: Any = {"prior": prior, "alternative": alternative, "null_interval": null_interval}
        self._example = ab_test(0, 1, 0, 1, baseline_prior=baseline_prior, **options)
        checks.require(not self._example.shape, "a design takes single priors, not a batch of them")
        self.hypotheses = self._example.hypotheses

    def lines(self) -> list[tuple[str, str]]:
        rate = ("True chance in A", format_number(float(self.rate)))
        return [*super().lines()[:2], *self._example.prior_lines(), rate]

    def checked(self, prior: Distribution, name: str) -> Parts:
        return within_domain(prior, NormalEstimate(0, 1), name)

    def chance(self, theta: Array) -> Array:
        return np.asarray(special.expit(special.logit(self.rate) + theta))

    def cases(self, n: Array) -> Cases:
        counts = [np.arange(*plausible_counts(size, self.rate, self.rate)) for size in n]
        owner, given = np.repeat(np.arange(n.size), list(map(len, counts))), np.concatenate(counts)
        weight = np.subtract(*binomial_cdf(np.stack([given, given - 1]), n[owner], self.rate))
        return Cases(owner, n[owner], given, weight).take(weight > _NEGLIGIBLE)

    def grid(self, cases: Cases) -> Array:
        chance = (cases.given + 0.5) / (cases.n + 1)
        return _grid(cases.given, np.sqrt(2 * cases.n * chance * (1 - chance)), cases.n)

    def curve(self, x: Array, n: Array, given: Array) -> Curve:
        arms = LogOddsKernel(given, n - given), LogOddsKernel(x, n - x)
        return LogOddsRatioKernel(*arms, self._example.baseline_prior.parts).curve(ZERO)

    def critical_values(self, cases: Cases, threshold: Threshold) -> Array:
        def solve(n: Array, given: Array) -> Array:
            return Plan.critical_values(self, Plan.cases(self, n)._replace(given=given), threshold)

        return whole_critical_values(solve, cases.n, cases.given)

    def landmark(self, x: Array, n: Array) -> Landmark:
        successes, failures = x.clip(0, n) + 0.5, n - x.clip(0, n) + 0.5
        location = np.log(successes / failures) - special.logit(self.rate)
        return Landmark(location, np.sqrt(1 / successes + 1 / failures))


def binomial_cdf(x: Array, n: Array, chance: Array) -> Array:
    inside = np.clip(x, 0, n - 1)
    below = 1 - special.betainc(inside + 1, n - inside, np.clip(chance, 0, 1))
    return np.where(x == inside, below, x > inside)


def plausible_counts(n: float, least: Array, most: Array) -> tuple[float, float]:
    """The range that holds all but 1e-9 of a count whose chance lies between these two."""
    below, above = (6.2 * np.sqrt(n * chance * (1 - chance)) + 8 for chance in (least, most))
    first, last = float(np.floor(n * least - below)), float(np.ceil(n * most + above))
    return max(first, 0.0), min(last, n) + 1


def _grid(centre: Array, sd: Array, n: Array) -> Array:
    near = centre + np.multiply.outer([-5, -2.2, 0, 2.2, 5], sd)
    # The ends' neighbours show whether the lowest Bayes factor is at the very end.
    return np.sort(np.vstack([0 * n, 0 * n + 1, near.clip(0, n), n - 1, n]), axis=0).T


def _open_probability(name: str, value: float) -> Array:
    chance = checks.numbers(name, single(name, value))
    checks.require((chance > 0) & (chance < 1), f"{name} must lie strictly between 0 and 1", chance)
    return chance
