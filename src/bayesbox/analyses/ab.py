"""The A/B test of two proportions."""

from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bayesbox import checks
from bayesbox.analyses import frames
from bayesbox.analyses.effect import EffectTest, Observed, Wording, interval_text
from bayesbox.analyses.gaps import filled, stand_in, worst
from bayesbox.analyses.hypotheses import Alternative, Hypotheses, Interval, Parameter
from bayesbox.analyses.lift import Joint, expected_losses, log_ratio_posterior
from bayesbox.analyses.result import Lines
from bayesbox.analyses.two_groups import four_figures, group_names
from bayesbox.checks import Array
from bayesbox.display.numbers import format_number, format_probability
from bayesbox.distributions import Distribution, Normal, as_distribution
from bayesbox.errors import InputError, NoAnswerError, Status
from bayesbox.inference.comparison import ModelPrior
from bayesbox.likelihoods.two_groups import OddsRatio
from bayesbox.tabular.moments import Source

LOG_ODDS_RATIO = Parameter("ψ", OddsRatio.domain, default_prior=Normal(0, 1))
DEFAULT_BASELINE = Normal(0, 10)


def ab_test(
    successes_a: Any,
    trials_a: Any = None,
    successes_b: Any = None,
    trials_b: Any = None,
    *,
    prior: object = None,
    baseline_prior: object = None,
    alternative: Alternative = "two-sided",
    null_interval: Interval = None,
    model_prior: ModelPrior = None,
    data: object = None,
    group: str | None = None,
    levels: frames.Levels = None,
    success: object = None,
    by: frames.By = None,
) -> "ABTest":
    """Test whether two chances of success differ. The effect ψ is the log odds ratio, B over A.

    The log odds are β − ψ/2 in A and β + ψ/2 in B, and β has the same prior under both hypotheses
    (Kass & Vaidyanathan 1992; Gronau, Raj & Wagenmakers 2021). Both are integrated out exactly.

    Args:
        successes_a: The successes in group A, or an array of them for a batch of tests. With
            `data`, all four are names of columns; without trials, each row is one trial.
        trials_a: The trials in group A.
        successes_b: The successes in group B.
        trials_b: The trials in group B.
        prior: Any distribution for ψ. The default is `Normal(0, 1)`.
        baseline_prior: Any distribution for β, the mean of the two log odds. The default is
            `Normal(0, 10)`: a narrow one finds an effect between equal low rates in unequal groups.
        alternative: "two-sided", "greater" (B's chance is the higher) or "less".
        null_interval: (lower, upper) for ψ. H0 is then the prior inside it, and H1 the prior
            outside it, or on the side that `alternative` names.
        model_prior: Such as `{"H0": 0.8, "H1": 0.2}`. The default is equal odds.
        data: Any data frame, or the path of a file.
        group: The column that tells A from B, when one column holds the results of both.
        levels: The labels of A and B, needed whenever their order can change the Bayes factor.
        success: The outcome that counts, unless they are 1/0, true/false, yes/no or H/T.
        by: Columns for each of whose labels a separate test is run.

    >>> print(f"{ab_test(3, 10, 8, 10, baseline_prior=Normal(0, 1)).log_bf10:.6f}")
    1.068644
    """
    hypotheses = Hypotheses(LOG_ODDS_RATIO, prior, alternative, null_interval)
    baseline: Distribution = DEFAULT_BASELINE
    if baseline_prior is not None:
        baseline = as_distribution(baseline_prior, "baseline_prior")
    if data is None:
        frames.refuse_without_data(success=success)
    given = {
        "successes_a": successes_a,
        "trials_a": trials_a,
        "successes_b": successes_b,
        "trials_b": trials_b,
    }
    totals = partial(frames.success_counts, success=success)
    figures, source = four_figures(given, totals, hypotheses, data, group, levels, by)
    counts, status = filled(**{k: (v, 0) for k, v in zip(given, figures, strict=True)})
    y_a, n_a, y_b, n_b = (stand_in(status, 0, count) for count in counts)
    if data is not None:
        status = worst(status, {Status.TOO_FEW_VALUES: (n_a == 0) | (n_b == 0)})
    checks.batch_shape(data=np.broadcast(*counts).shape, baseline_prior=baseline.shape)
    likelihood = OddsRatio(y_a, n_a, y_b, n_b, baseline.parts)
    status = np.maximum(status, baseline.parts.status)
    wording = partial(_wording, likelihood, source)
    observed = _Groups(likelihood, n_a + n_b, wording, status, source, baseline=baseline)
    return ABTest(observed, hypotheses, model_prior)


@dataclass(frozen=True)
class _Groups(Observed):
    likelihood: OddsRatio
    baseline: Distribution = field(kw_only=True)


class Lift(NamedTuple):
    """B's chance of success over A's, less 1: so 0.05 is a relative gain of 5%."""

    median: Any
    lower: Any
    upper: Any


class ExpectedLoss(NamedTuple):
    """The chance of success that each choice is expected to give up, against the better one."""

    choosing_a: Any
    choosing_b: Any


class ABTest(EffectTest):
    """The result of `ab_test`: an `EffectTest` that also helps to choose between A and B.

    Its three estimates come from `unrestricted_posterior()`, which takes it that the groups differ
    and allows either sign. Each is worked out only when asked for.

    >>> result = ab_test(120, 2400, 156, 2400)
    >>> print(f"{result.probability_b_better():.3f}")
    0.987
    >>> print("{:.1%}, from {:.1%} to {:.1%}".format(*result.lift()))
    29.5%, from 3.1% to 63.2%
    """

    observed: _Groups

    @property
    def baseline_prior(self) -> Distribution:
        return self.observed.baseline

    def probability_b_better(self) -> Any:
        """The probability that B's chance of success is above A's."""
        return self.unrestricted_posterior().sf(0)

    def lift(self, p: ArrayLike = 0.95) -> Lift:
        """The median relative lift of B over A, and the equal-tailed interval that holds p."""
        share = checks.numbers("p", p)
        checks.require((share >= 0) & (share <= 0.999999), "p must be from 0 to 0.999999", share)
        tail = (1 - share) / 2
        checks.batch_shape(tests=self._log_ratio.shape, p=tail.shape)
        tail = tail.reshape((1,) * (len(self._log_ratio.shape) - tail.ndim) + tail.shape)
        quantiles = self._log_ratio.ppf(np.stack([0 * tail + 0.5, tail, 1 - tail]))
        with np.errstate(over="ignore"):
            return Lift(*np.expm1(quantiles))

    def expected_loss(self) -> ExpectedLoss:
        """E[max(p_B − p_A, 0)] for choosing A, and E[max(p_A − p_B, 0)] for choosing B."""
        return ExpectedLoss(*expected_losses(self._joint))

    @cached_property
    def _joint(self) -> Joint:
        likelihood, posterior = self.observed.likelihood, self.unrestricted_posterior()
        log_total: Array = posterior.log_marginal_likelihood - likelihood.curve.log_height
        return Joint(likelihood.kernel, self.prior.parts, log_total, posterior.parts.status)

    @cached_property
    def _log_ratio(self) -> Distribution:
        return log_ratio_posterior(self._joint)

    def prior_lines(self) -> Lines:
        baseline = "Prior on the mean log odds", self.baseline_prior.text(brief=True)
        return [*super().prior_lines(), baseline]

    def estimate_lines(self) -> Lines:
        try:
            median, lower, upper = 100 * np.array(self.lift())
            gain = interval_text(lower, median, upper, "%")
        except InputError as error:
            gain = f"not available: {error}"
        except NoAnswerError:
            gain = "not available: it could not be integrated under these priors"
        losses = "{} by choosing A, {} by choosing B".format(
            *map(format_number, self.expected_loss())
        )
        return [
            *super().estimate_lines(),
            ("P(B > A), if they differ", format_probability(self.probability_b_better())),
            ("Lift of B over A", gain),
            ("Expected loss a trial", losses),
        ]


def _wording(data: OddsRatio, source: Source) -> Wording:
    (a, b), counts = group_names(source), ""
    if not any(map(np.ndim, data.figures)):
        counts = "A: {:,.0f} successes in {:,.0f} trials, B: {:,.0f} in {:,.0f}".format(
            *map(float, data.figures)
        )
    subject = f"the chance of success in {b}"
    return Wording("A/B test", subject, f"that in {a}", "log odds ratio, B over A", counts)
