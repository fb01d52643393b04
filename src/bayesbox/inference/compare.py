"""Bayes' rule for several models."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from bayesbox import checks
from bayesbox.display.document import Document
from bayesbox.display.plots import Charts
from bayesbox.distributions import Distribution, as_distribution
from bayesbox.errors import InputError
from bayesbox.evidence.marginal import weigh
from bayesbox.inference.comparison import Comparison, ModelPrior, log_model_prior
from bayesbox.inference.comparison_text import describe_comparison
from bayesbox.inference.domain import check_likelihood, within_domain
from bayesbox.inference.posterior import Posterior
from bayesbox.likelihoods.base import Likelihood

if TYPE_CHECKING:
    from bayesbox.display.explanation import Explanation


def compare(
    models: Mapping[str, object], likelihood: Likelihood, *, model_prior: ModelPrior = None
) -> "PriorComparison":
    """Weigh models that share a likelihood and differ in their prior for θ.

    `models` maps each name to its *parameter prior*: a point, a finite set or a density.
    `model_prior` maps each name to the probability of that model; by default they are equal.

    >>> import bayesbox as bb
    >>> result = bb.compare(
    ...     {"M0": bb.Point(0.5), "M1": bb.Density("8*(1-theta)", 0.5, 1)},
    ...     bb.likelihoods.Bernoulli([1, 1, 1, 1, 1, 0]),
    ...     model_prior={"M0": 0.8, "M1": 0.2},
    ... )
    >>> print(f"{result.bf('M1', 'M0'):.4f} {result.posterior_probability['M0']:.7f}")
    2.6071 0.6054054
    """
    return PriorComparison(models, likelihood, model_prior)


class PriorComparison(Comparison):
    """What `compare` gives: a Comparison that knows its `models` and its `likelihood`."""

    panels = 2

    def __init__(
        self, models: Mapping[str, object], likelihood: Likelihood, model_prior: ModelPrior
    ) -> None:
        if not isinstance(models, Mapping) or not models:
            raise InputError(
                "models must be a dict from names to priors, such as"
                f" {{'fair': Point(0.5), 'biased': Beta(1, 1)}}; got {models!r:.80}"
            )
        check_likelihood(likelihood)
        self.likelihood = likelihood
        self._priors = [as_distribution(prior, f"model {name!r}") for name, prior in models.items()]
        named = {f"model {name!r}": d for name, d in zip(models, self._priors, strict=True)}
        checks.batch_shape(**{name: prior.shape for name, prior in named.items()})
        self._parts = [within_domain(prior, likelihood, name) for name, prior in named.items()]
        log_prior = log_model_prior(tuple(models), model_prior)
        super().__init__(tuple(models), weigh(self._parts, likelihood.curve), log_prior)

    @property
    def models(self) -> dict[str, Distribution]:
        """The parameter prior of each model."""
        return dict(zip(self.names, self._priors, strict=True))

    @cached_property
    def _posteriors(self) -> dict[int, Posterior]:
        return {}

    def _posterior(self, model: int) -> Posterior:
        if model not in self._posteriors:
            prior, parts = self._priors[model], self._parts[model]
            self._posteriors[model] = Posterior(prior, parts, self.likelihood, self.status_codes)
        return self._posteriors[model]

    def describe(self) -> Document:
        summary = describe_comparison(self, [("Data", str(self.likelihood))], self.models)
        return [*summary, *self.likelihood.notes]

    def charts(self) -> Charts:
        from bayesbox.inference.charts import prior_comparison_charts

        return prior_comparison_charts(self)

    def explain(self) -> "Explanation":
        from bayesbox.inference.explanation import explain_comparison

        return explain_comparison(self, self.models, self.likelihood)
