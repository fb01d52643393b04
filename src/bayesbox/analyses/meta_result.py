"""The four models of a meta-analysis, and the two questions that average over them."""

import warnings
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from bayesbox import checks
from bayesbox.analyses.effect import estimate_text
from bayesbox.analyses.hypotheses import Hypotheses
from bayesbox.analyses.result import BayesTest, Lines
from bayesbox.checks import Array
from bayesbox.display.document import Document, Facts, Heading, Table
from bayesbox.display.numbers import format_error, format_from_log, format_probabilities
from bayesbox.display.plots import Charts
from bayesbox.distributions import Distribution, Point
from bayesbox.errors import BatchWarning, Statuses
from bayesbox.evidence.marginal import Evidence, weigh
from bayesbox.evidence.terms import summed
from bayesbox.inference.comparison import Comparison, ModelPrior, log_model_prior
from bayesbox.inference.domain import within_domain
from bayesbox.inference.posterior import Posterior, averaged
from bayesbox.likelihoods.base import Likelihood
from bayesbox.likelihoods.studies import Studies, StudiesInEffect, StudiesInHeterogeneity
from bayesbox.numerics.parts import Parts
from bayesbox.numerics.special import log_sum
from bayesbox.tabular.moments import Source
from bayesbox.wording import counted

MODELS = ("fixed H0", "fixed H1", "random H0", "random H1")

_NO_HETEROGENEITY = Point(0)


class Pooled(NamedTuple):
    """All that an analysis keeps of its data. Where `status` is set, the studies are stand-ins."""

    studies: Studies
    n: Array
    status: Statuses
    source: Source
    estimates: Array
    """As given, along the last axis. Any labels are the source's levels."""
    ses: Array


class MetaAnalysis(Comparison):
    """The result of `meta_analysis`: a `Comparison` of its four models.

    `effect` and `heterogeneity` are each a test of H0 against H1, averaged over the other question.
    Their `posterior("H1")` is that of μ, or of τ, given that it is present, and their `posterior()`
    averages over all four models. `bf10` and its kin are those of the effect.

    >>> import bayesbox as bb
    >>> result = bb.meta_analysis([0.1, 0.9, 0.4, 0.6], [0.1, 0.1, 0.2, 0.2], scale="d")
    >>> result.heterogeneity.label
    'extreme evidence for H1'
    >>> print(f"{result.effect.posterior('H1').median():.2f}")
    0.46
    """

    def __init__(
        self,
        pooled: Pooled,
        hypotheses: Hypotheses,
        heterogeneity_prior: Distribution,
        model_prior: ModelPrior,
    ) -> None:
        self.pooled, self.hypotheses = pooled, hypotheses
        self.heterogeneity_prior = heterogeneity_prior
        shapes = {"prior": hypotheses.h1.shape, "heterogeneity_prior": heterogeneity_prior.shape}
        checks.batch_shape(studies=pooled.n.shape, **shapes)
        self._in_tau = [
            StudiesInHeterogeneity(pooled.studies, mu.parts)
            for mu in (hypotheses.h0, hypotheses.h1)
        ]
        self._tau = within_domain(heterogeneity_prior, self._in_tau[1], "heterogeneity_prior")
        h0, h1 = (weigh([_NO_HETEROGENEITY.parts, self._tau], each.curve) for each in self._in_tau)
        logs = _by_model(
            [log + (h0.offset - h1.offset) for log in h0.log_relative], h1.log_relative
        )
        errors = _by_model(h0.log_error, h1.log_error)
        statuses = h0.status, h1.status, hypotheses.h1.parts.status, pooled.status
        evidence = Evidence(h1.offset, logs, errors, np.max(np.broadcast_arrays(*statuses), axis=0))
        super().__init__(MODELS, evidence, log_model_prior(MODELS, model_prior))
        self.model_prior = None if model_prior is None else dict(model_prior)

    @cached_property
    def effect(self) -> "_Effect":
        """The test of μ, averaged over the fixed and the random model."""
        return _Effect(self)

    @cached_property
    def heterogeneity(self) -> BayesTest:
        """The test of τ > 0, averaged over there being an effect or none."""
        return _Heterogeneity(self)

    @property
    def bf10(self) -> Any:
        return self.effect.bf10

    @property
    def bf01(self) -> Any:
        return self.effect.bf01

    @property
    def log_bf10(self) -> Any:
        return self.effect.log_bf10

    @property
    def log_bf10_error(self) -> Any:
        return self.effect.log_bf10_error

    @property
    def n(self) -> Any:
        """The number of studies used."""
        return self.effect.n

    @property
    def dropped(self) -> Any:
        """The number of studies left out for a missing figure."""
        return self.effect.dropped

    @property
    def notes(self) -> tuple[str, ...]:
        return self.pooled.source.notes

    @property
    def prior(self) -> Distribution:
        """The prior on μ, before any restriction to a side or an interval."""
        return self.hypotheses.prior

    def with_prior(self, prior: object) -> Self:
        """The same analysis under another prior for μ, or a batch of priors."""
        hypotheses = self.hypotheses.with_prior(prior)
        return type(self)(self.pooled, hypotheses, self.heterogeneity_prior, self.model_prior)

    def sentence(self) -> str:
        """The test of the effect in a single analysis as one sentence, for a paper."""
        return self.effect.sentence()

    def effect_under(self, prior: Distribution, *, random: bool) -> Posterior:
        """The posterior of μ under any prior, in the fixed or the random model."""
        likelihood = StudiesInEffect(self.pooled.studies, self._tau if random else None)
        return self._updated(prior, prior.parts, likelihood)

    def heterogeneity_under(self, name: str) -> Posterior:
        """The posterior of τ under one of the four models."""
        is_random, hypothesis = divmod(self.index(name), 2)
        prior = self.heterogeneity_prior if is_random else _NO_HETEROGENEITY
        return self._updated(
            prior, self._tau if is_random else prior.parts, self._in_tau[hypothesis]
        )

    def _posterior(self, model: int) -> Posterior:
        is_random, hypothesis = divmod(model, 2)
        prior = (self.hypotheses.h0, self.hypotheses.h1)[hypothesis]
        return self.effect_under(prior, random=bool(is_random))

    def _updated(self, prior: Distribution, parts: Parts, likelihood: Likelihood) -> Posterior:
        parts = replace(parts, status=np.asarray(np.maximum(parts.status, self.status_codes)))
        return Posterior(prior, parts, likelihood, self.status_codes)

    def columns(self) -> Mapping[str, ArrayLike]:
        """A row for each analysis: the effect's test, that of heterogeneity, and each model."""
        tau = self.heterogeneity
        more = {
            f"heterogeneity_{name}": getattr(tau, name)
            for name in ("bf10", "log_bf10", "log_bf10_error")
        }
        for name, probability in self.posterior_probability.items():
            more[f"posterior_{name.replace(' ', '_')}"] = probability
        first = {f"{k}_" if k in more else k: v for k, v in self.effect.columns().items()}
        return first | {name: np.ravel(values) for name, values in more.items()}

    def charts(self) -> Charts:
        from bayesbox.analyses.meta_charts import meta_charts

        return meta_charts(self)

    def describe(self) -> Document:
        effect, tau = self.effect, self.heterogeneity
        if self.shape:
            return [*effect.describe(), *tau.describe()[: -len(self.notes) or None]]
        setup = [*zip(("H0", "H1"), effect.statements(), strict=True), *effect.prior_lines()]
        error = format_error(max(effect.log_bf10_error, tau.log_bf10_error))
        findings = [
            ("Data", effect.data_text() + effect._dropped_text()),
            ("Effect", _verdict(effect, "an effect", "no effect")),
            ("Heterogeneity", _verdict(tau, "heterogeneity", "a fixed effect")),
            ("Numerical error", f"at most {error} in each log BF10"),
        ]
        factors = [format_from_log(self.log_bf(name, MODELS[0])) for name in MODELS]
        prior, posterior = map(format_probabilities, (self.log_prior, self.log_posterior))
        headers = ["model", "prior probability", "BF to fixed H0", "posterior probability"]
        return [
            Heading("Model-averaged meta-analysis"),
            Facts(setup + findings + effect.estimate_lines() + tau.estimate_lines()),
            Table(headers, list(zip(MODELS, prior, factors, posterior, strict=True))),
            *self.notes,
        ]


def _by_model(under_h0: Any, under_h1: Any) -> Array:
    """From (fixed, random) under each hypothesis to the order of MODELS."""
    return np.stack(np.broadcast_arrays(under_h0[0], under_h1[0], under_h0[1], under_h1[1]))


def _verdict(test: BayesTest, h1: str, h0: str) -> str:
    label = test.label.replace("H1", h1).replace("H0", h0)
    bf10, bf01 = format_from_log(test.log_bf10), format_from_log(-test.log_bf10)
    return f"BF10 = {bf10}, BF01 = {bf01}: {label}"


class _Question(BayesTest):
    """Two of the models against the other two."""

    sides: ClassVar[tuple[list[int], list[int]]]
    """The positions of the models that make up H0, and H1."""

    def __init__(self, analysis: MetaAnalysis) -> None:
        self._analysis, self._log_shares = analysis, []
        logs, errors, weights = [], [], {}
        with np.errstate(all="ignore"), warnings.catch_warnings():
            for name, models in zip(("H0", "H1"), self.sides, strict=True):
                log_weight = log_sum(analysis.log_prior[models])
                # A side with no prior probability still has a Bayes factor, if its models share.
                shares = np.nan_to_num(
                    analysis.log_prior[models] - log_weight, nan=np.log(0.5), neginf=-np.inf
                )
                log, error = summed(
                    shares + analysis.log_relative[models], analysis.log_errors[models]
                )
                self._log_shares.append(shares)
                logs.append(log)
                errors.append(error)
                weights[name] = np.exp(log_weight)
            # The analysis has reported its failures already.
            warnings.simplefilter("ignore", BatchWarning)
            evidence = Evidence(
                analysis.offset, np.array(logs), np.array(errors), analysis.status_codes
            )
            pooled = analysis.pooled
            super().__init__(evidence, n=pooled.n, source=pooled.source, model_prior=weights)

    @abstractmethod
    def _under(self, name: str) -> Distribution:
        """The posterior of this question's parameter under one of the four models."""

    @cached_property
    def _posteriors(self) -> dict[int, Distribution]:
        return {}

    def _posterior(self, model: int) -> Distribution:
        if model not in self._posteriors:
            models = self.sides[model]
            posteriors = [self._under(MODELS[each]) for each in models]
            logs = self._analysis.log_relative[models]
            self._posteriors[model] = self._averaged(posteriors, logs, model)
        return self._posteriors[model]

    @np.errstate(all="ignore")
    def _averaged(
        self, posteriors: list[Distribution], log_evidence: Array, side: int
    ) -> Distribution:
        logs = self._log_shares[side] + log_evidence
        return averaged(posteriors, logs - log_sum(logs), self.status_codes)

    def prior_lines(self) -> Lines:
        tau = self._analysis.heterogeneity_prior.text(brief=True)
        return [self._analysis.hypotheses.prior_line(), ("Prior on τ (between studies)", tau)]

    def data_text(self) -> str:
        return counted(self.n, "study", "studies")


class _Effect(_Question):
    title = "model-averaged meta-analysis"
    sides = ([0, 2], [1, 3])

    def _under(self, name: str) -> Distribution:
        return self._analysis.posterior(name)

    def unrestricted_posterior(self) -> Distribution:
        """The posterior of μ under the whole prior, averaged over the fixed and random model."""
        analysis = self._analysis
        both = [analysis.effect_under(analysis.prior, random=random) for random in (False, True)]
        logs = np.array(np.broadcast_arrays(*(each.log_marginal_likelihood for each in both)))
        return self._averaged(list(both), logs, 1)

    def statements(self) -> tuple[str, str]:
        return self._analysis.hypotheses.statements("the mean effect", "0")

    def estimate_lines(self) -> Lines:
        lines = [("Posterior of μ under H1", estimate_text(self.posterior("H1")))]
        if self._analysis.hypotheses.is_restricted:
            lines.append(
                ("Posterior of μ, unrestricted", estimate_text(self.unrestricted_posterior()))
            )
        return lines


class _Heterogeneity(_Question):
    title = "test of heterogeneity"
    sides = ([0, 1], [2, 3])

    def _under(self, name: str) -> Distribution:
        return self._analysis.heterogeneity_under(name)

    def statements(self) -> tuple[str, str]:
        return "the studies share one effect (τ = 0)", "the studies' true effects differ (τ > 0)"

    def estimate_lines(self) -> Lines:
        return [("Posterior of τ, if above 0", estimate_text(self.posterior("H1")))]
