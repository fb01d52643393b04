"""Posteriors: under one prior, and averaged over models."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from bayesbox.checks import Array
from bayesbox.display.document import Document
from bayesbox.display.plots import Charts
from bayesbox.display.result import Result
from bayesbox.distributions.base import Distribution
from bayesbox.distributions.description import summary_columns
from bayesbox.distributions.mixture import mixed
from bayesbox.errors import Status, Statuses, report_failures, status_labels
from bayesbox.evidence.marginal import condition
from bayesbox.inference import posterior_text
from bayesbox.inference.bayes_table import BayesTable
from bayesbox.inference.predictive import predictive
from bayesbox.likelihoods.base import Likelihood
from bayesbox.numerics.parts import ALL_OK, Parts
from bayesbox.wording import capitalised

if TYPE_CHECKING:
    from bayesbox.display.explanation import Explanation


class Belief(Result, Distribution):
    """A distribution that was computed rather than typed, and so prints as its summary."""

    def __init__(self, parts: Parts, name: str, quantity: str = "θ") -> None:
        self._computed, self._name, self._quantity = parts, name, quantity

    def _parts(self) -> Parts:
        return self._computed

    @property
    def status(self) -> Any:
        """For each problem, "ok" or why it has no answer."""
        return status_labels(np.broadcast_to(self.parts.status, self.shape))

    def predictive(self, likelihood: type[Likelihood], **design: ArrayLike) -> Distribution:
        """The distribution of new data, given the likelihood's arguments other than the data.

        >>> import bayesbox as bb
        >>> from bayesbox import likelihoods as L
        >>> coin = bb.update(bb.Beta(1, 1), L.Bernoulli("HHTT"))
        >>> coin.predictive(L.Binomial, trials=3).pmf([0, 1, 2, 3]).round(4)
        array([0.1786, 0.3214, 0.3214, 0.1786])
        """
        parts = predictive(self, likelihood, design)
        return Belief(parts, "the predictive distribution", f"new {likelihood.__name__} data")

    def text(self, brief: bool) -> str:
        return f"({self._name})"

    def __str__(self) -> str:
        return repr(self)

    def describe(self) -> Document:
        return posterior_text.describe_belief(self, self._name)

    def columns(self) -> Mapping[str, ArrayLike]:
        return summary_columns(self)

    def charts(self) -> Charts:
        from bayesbox.distributions.charts import distribution_chart

        title = capitalised(self._name)
        return {"distribution": lambda: distribution_chart(self, title, self._quantity)}


class Posterior(Belief):
    """What `update` gives: a distribution that can be the next prior.

    `marginal_likelihood` is the probability or density that the prior gave to the data, and
    `log_error` bounds the numerical error of its log. Over finite hypotheses a posterior prints
    as the Bayes table.
    """

    def __init__(
        self, prior: Distribution, parts: Parts, likelihood: Likelihood, reported: Statuses = ALL_OK
    ) -> None:
        """`parts` are the prior's, within the likelihood's domain."""
        posterior, evidence = condition(parts, likelihood.curve)
        is_impossible = evidence.log_relative[0] == -np.inf
        status = np.maximum(evidence.status, is_impossible * np.uint8(Status.IMPOSSIBLE_DATA))
        report_failures(status * ((parts.status == 0) & (reported == 0)))
        updates = prior._updates + 1 if isinstance(prior, Posterior) else 1
        first = prior._first_prior if isinstance(prior, Posterior) else prior.text(brief=True)
        history = f"{updates:,} updates" if updates > 1 else str(likelihood)
        super().__init__(replace(posterior, status=status), f"{first} after {history}")
        self._updates: int = updates
        self._first_prior: str = first
        # Keeping an earlier posterior whole would keep the entire chain alive.
        self.prior = Belief(prior.parts, prior._name) if isinstance(prior, Posterior) else prior
        self.likelihood, self._prior_parts = likelihood, parts
        self.log_marginal_likelihood = self._answer(evidence.log_marginal)
        self.log_error = self._answer(evidence.log_error[0])

    @property
    def marginal_likelihood(self) -> Any:
        with np.errstate(over="ignore", under="ignore"):
            return np.exp(self.log_marginal_likelihood)

    @property
    def table(self) -> BayesTable | None:
        """The columns of the Bayes table, if the hypotheses are finitely many."""
        if self.parts.pieces:
            return None
        return BayesTable.of(self._prior_parts, self.likelihood, self.parts)

    def describe(self) -> Document:
        facts = [("Prior", self.prior.text(brief=True)), ("Data", str(self.likelihood))]
        if not self.shape and (table := self.table):
            return [*table.describe(self.log_marginal_likelihood), *self.likelihood.notes]
        summary = posterior_text.describe_update(
            self, facts, self.likelihood.meaning, self.log_marginal_likelihood, self.log_error
        )
        return [*summary, *self.likelihood.notes]

    def columns(self) -> Mapping[str, ArrayLike]:
        if table := self.table:
            return table.columns()
        evidence = {
            name: np.ravel(getattr(self, name))
            for name in ("marginal_likelihood", "log_marginal_likelihood", "log_error")
        }
        return evidence | summary_columns(self)

    def charts(self) -> Charts:
        from bayesbox.inference.charts import posterior_chart

        return {"posterior": lambda: posterior_chart(self)}

    def explain(self) -> "Explanation":
        from bayesbox.inference.explanation import explain_update

        return explain_update(self)


def averaged(posteriors: Sequence[Distribution], log_weights: Array, status: Statuses) -> Belief:
    """Posteriors mixed by their models' probabilities. A refuted model simply has no weight."""
    with np.errstate(all="ignore"):
        parts = mixed([posterior.parts for posterior in posteriors], log_weights)
    return Belief(replace(parts, status=status), "the posterior averaged over models")
