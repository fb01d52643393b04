"""A ready test whose data reduce to one likelihood in one parameter."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from bayesbox import checks
from bayesbox.analyses.hypotheses import Hypotheses
from bayesbox.analyses.result import SUMMARIES, BayesTest, Lines, evidence_from_log_bf
from bayesbox.checks import Array
from bayesbox.display.numbers import format_distinct
from bayesbox.display.plots import Charts
from bayesbox.distributions import Distribution
from bayesbox.errors import NoAnswerError, Statuses
from bayesbox.evidence.bayes_factor import log_bayes_factor
from bayesbox.evidence.marginal import weigh
from bayesbox.inference.comparison import ModelPrior
from bayesbox.inference.domain import within_domain
from bayesbox.inference.posterior import Posterior
from bayesbox.likelihoods.base import Likelihood
from bayesbox.numerics.kernel import Kernel
from bayesbox.numerics.parts import Parts
from bayesbox.tabular.moments import Moments, Source


class Wording(NamedTuple):
    """How a test speaks of its data. H0 reads "<subject> equals <baseline>"."""

    title: str
    subject: str
    baseline: str
    effect: str
    """What the parameter is."""
    data: str
    """The figures of a single test."""


@dataclass(frozen=True)
class Observed:
    """All that a test keeps of its data. Where `status` is set, the likelihood is a stand-in.

    `kernel` is the likelihood's own, if it is one that `log_bayes_factor` has quick routes for.
    """

    likelihood: Likelihood
    n: Array
    wording: Callable[[], Wording]
    status: Statuses
    source: Source = SUMMARIES
    kernel: Kernel | None = None
    samples: tuple[Moments, ...] = ()
    """The means and standard deviations behind the statistic, if they are known."""


class EffectTest(BayesTest):
    """The result of a t test, a correlation test or a test of a proportion.

    `posterior("H1")` is the distribution of the effect if there is one, and `posterior()` averages
    over both hypotheses. Marginal likelihoods are those of the statistic: t, r or the count. All
    but the Bayes factor is worked out when it is first asked for.

    >>> import bayesbox as bb
    >>> result = bb.ttest_from_t(2.5, 30, alternative="greater")
    >>> print(f"{result.bf10:.3f}, {result.label}")
    5.356, moderate evidence for H1
    >>> print(result.with_prior(bb.Cauchy(0, [0.1, 1, 5])).bf10.round(2))
    [4.51 4.4  1.07]
    """

    def __init__(self, observed: Observed, hypotheses: Hypotheses, model_prior: ModelPrior) -> None:
        self.observed, self.hypotheses = observed, hypotheses
        if not hypotheses.has_default_prior:
            within_domain(hypotheses.prior, observed.likelihood)
        ends = hypotheses.null_interval or [hypotheses.null]
        if any(end.ndim for end in ends):
            checks.batch_shape(data=observed.likelihood.shape, null=np.broadcast(*ends).shape)
        self._models = self._checked(hypotheses.h0), self._checked(hypotheses.h1)
        status = observed.status
        if self.prior.shape:
            status = np.maximum(status, np.broadcast_to(self.prior.parts.status, self.prior.shape))
        if observed.kernel is None:
            evidence = weigh(self._models, observed.likelihood.curve)
            evidence = evidence._replace(status=np.maximum(evidence.status, status))
        else:
            log_bf, error, own = log_bayes_factor(*self._models, observed.kernel)
            evidence = evidence_from_log_bf(log_bf, error, np.maximum(own, status))
        super().__init__(evidence, n=observed.n, source=observed.source, model_prior=model_prior)

    def _checked(self, prior: Distribution) -> Parts:
        if self.hypotheses.has_default_prior:
            return prior.parts
        return within_domain(prior, self.observed.likelihood)

    @property
    def prior(self) -> Distribution:
        """The prior on the effect, before any restriction to a side or an interval."""
        return self.hypotheses.prior

    def with_prior(self, prior: object) -> Self:
        """The same test of the same data under another prior, or a batch of priors."""
        return type(self)(self.observed, self.hypotheses.with_prior(prior), self.model_prior)

    @cached_property
    def offset(self) -> Array:
        if self.observed.kernel is None:
            return super().offset
        is_measured_from_h1 = self.log_relative[0] < 0
        models = self._models if is_measured_from_h1.any() else self._models[:1]
        evidence = weigh(models, self.observed.likelihood.curve)
        logs = evidence.log_relative
        return np.asarray(evidence.offset + np.where(is_measured_from_h1, logs[-1], logs[0]))

    def unrestricted_posterior(self) -> Posterior:
        """The posterior of the effect under the whole prior, with no direction and no null.

        Estimate with this after a one-sided test, whose H1 cannot show an effect of the other sign.
        """
        return self._posterior_under(self.prior)

    def _posterior(self, model: int) -> Posterior:
        return self._posterior_under((self.hypotheses.h0, self.hypotheses.h1)[model])

    @cached_property
    def _posteriors(self) -> dict[Distribution, Posterior]:
        return {}

    def _posterior_under(self, prior: Distribution) -> Posterior:
        if prior not in self._posteriors:
            parts = self._checked(prior)
            parts = replace(parts, status=np.asarray(np.maximum(parts.status, self.status_codes)))
            self._posteriors[prior] = Posterior(prior, parts, self.observed.likelihood)
        return self._posteriors[prior]

    @cached_property
    def _wording(self) -> Wording:
        return self.observed.wording()

    @property
    def title(self) -> str:
        return self._wording.title

    def statements(self) -> tuple[str, str]:
        return self.hypotheses.statements(self._wording.subject, self._wording.baseline)

    def prior_lines(self) -> Lines:
        words, lines = self._wording, [self.hypotheses.prior_line()]
        if self.hypotheses.null_interval or words.effect != words.subject:
            lines.insert(0, (f"Effect {self.hypotheses.parameter.symbol}", words.effect))
        return lines

    def charts(self) -> Charts:
        from bayesbox.analyses.charts import effect_charts

        return effect_charts(self)

    def data_text(self) -> str:
        return self._wording.data

    def estimate_lines(self) -> Lines:
        label = f"Posterior of {self.hypotheses.parameter.symbol}"
        priors = {f"{label} under H1": self.hypotheses.h1}
        if self.hypotheses.is_restricted:
            priors[f"{label}, unrestricted"] = self.prior
        return [(name, self._estimate_under(prior)) for name, prior in priors.items()]

    def _estimate_under(self, prior: Distribution) -> str:
        try:
            return estimate_text(self._posterior_under(prior))
        except NoAnswerError:  # The Bayes factor stands, and must still print.
            return "not available"


def estimate_text(posterior: Distribution) -> str:
    """The median and the equal-tailed interval of a single distribution."""
    return interval_text(*posterior.ppf([0.025, 0.5, 0.975]))


def interval_text(lower: float, median: float, upper: float, unit: str = "") -> str:
    if abs(median) < 1e-9 * min(-lower, upper):  # It is only the integrator's noise.
        median = 0
    low, middle, high = (text + unit for text in format_distinct([lower, median, upper]))
    return f"median {middle}, 95% credible interval {low} to {high}"
