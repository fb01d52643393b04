"""The test of goodness of fit to given category probabilities."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayesbox import checks
from bayesbox.analyses import frames
from bayesbox.analyses.categories import by_blocks, cell_counts, counted, positions
from bayesbox.analyses.result import SUMMARIES, BayesTest, Lines, evidence_from_log_bf
from bayesbox.checks import Array
from bayesbox.display.calls import value_text
from bayesbox.display.plots import Charts
from bayesbox.distributions import Beta, Distribution
from bayesbox.errors import InputError, Statuses
from bayesbox.inference.comparison import ModelPrior
from bayesbox.inference.posterior import Belief
from bayesbox.numerics.integrals import dirichlet
from bayesbox.tabular.moments import Source
from bayesbox.wording import listed

_REMEDY = "Divide expected counts by their total"


def multinomial_test(
    observed: Any,
    *,
    p: ArrayLike | Mapping[Any, ArrayLike] | None = None,
    concentration: ArrayLike = 1,
    model_prior: ModelPrior = None,
    data: object = None,
    counts: str | None = None,
    by: frames.By = None,
) -> "MultinomialTest":
    """Test whether counts in categories depart from the probabilities p.

    Under H1 the probabilities have a Dirichlet prior.

    Args:
        observed: Counts along the last axis; further axes in front make a batch of tests. With
            `data`, the name of a column of labels.
        p: The probabilities under H0, equal by default. With `data`, a dict from labels to
            probabilities, which may name categories that were never seen.
        concentration: Of the Dirichlet prior: one number, or one for each category. It broadcasts
            against the counts. With `data`, the categories are in the order of `p`, or else sorted.
        model_prior: Such as `{"H0": 0.8, "H1": 0.2}`. The default is equal odds.
        data: Any data frame, or the path of a file.
        counts: The column of frequencies, unless each row of the data is one observation.
        by: Columns for each of whose labels a separate test is run.

    >>> print(f"{multinomial_test([15, 10], p=[0.3, 0.7]).log_bf10:.8f}")
    3.36832370
    """
    source = SUMMARIES
    if data is None:
        frames.refuse_without_data(counts=counts, by=by)
        if isinstance(p, Mapping):
            raise InputError(
                "p as a dict needs data=; otherwise list it in the order of the counts"
            )
    else:
        observed, source = _from_data(observed, p, data, counts, by)
    cells, status = cell_counts("observed", observed, axes=1)
    size = cells.shape[-1]
    if isinstance(p, Mapping):
        null = checks.named_weights("p", p, remedy=_REMEDY)
    else:
        null = np.full(size, 1 / size) if p is None else checks.weights("p", p, remedy=_REMEDY)
    rule = "p and observed must have equally many categories"
    checks.require(null.shape[-1] == size, rule, null.shape[-1], size)
    a = np.atleast_1d(checks.positive("concentration", concentration))
    checks.batch_shape(observed=cells.shape, p=null.shape, concentration=a.shape)
    return MultinomialTest(cells, null, a, status, source, model_prior)


class MultinomialTest(BayesTest):
    """The result of `multinomial_test`. Marginal likelihoods are relative to that of H0."""

    title = "multinomial test"

    def __init__(
        self,
        observed: Array,
        p: Array,
        concentration: Array,
        status: Statuses,
        source: Source,
        model_prior: ModelPrior,
    ) -> None:
        self.observed, self.p, self.concentration = observed, p, concentration
        log_bf, error = by_blocks(_log_bf, observed, p, concentration, axes=1)
        evidence = evidence_from_log_bf(log_bf, error, status)
        super().__init__(evidence, n=observed.sum(axis=-1), source=source, model_prior=model_prior)

    def proportions(self) -> Distribution:
        """The posterior of each category's probability under H1, along a last axis."""
        shapes = self.observed + self.concentration
        edge = np.zeros((*shapes.shape[:-1], 1))
        # Summing the others, rather than subtracting from the total, keeps a tiny remainder.
        before = np.concatenate([edge, shapes[..., :-1].cumsum(axis=-1)], axis=-1)
        after = np.concatenate([edge, shapes[..., :0:-1].cumsum(axis=-1)], axis=-1)[..., ::-1]
        parts = Beta(shapes, before + after).parts
        status = np.asarray(self.status_codes)[..., None]
        return Belief(replace(parts, status=status), "the probability of each category")

    def _posterior(self, model: int) -> Distribution:
        raise InputError("a multinomial test has no single effect; use proportions()")

    def charts(self) -> Charts:
        from bayesbox.analyses.category_charts import multinomial_charts

        return multinomial_charts(self)

    def statements(self) -> tuple[str, str]:
        subject = "the categories" + "".join(f" of {name}" for name in self.source.names)
        if (self.p == self.p[..., :1]).all():
            return f"{subject} are equally probable", f"{subject} are not equally probable"
        given = value_text(self.p, brief=True)
        return f"{subject} have probabilities {given}", f"{subject} have other probabilities"

    def prior_lines(self) -> Lines:
        concentration = value_text(self.concentration.squeeze(), brief=True)
        return [("Prior under H1", f"Dirichlet with concentration {concentration}")]

    def data_text(self) -> str:
        return f"counts {value_text(self.observed, brief=True)}, n = {self.n:,}"


def _log_bf(observed: Array, p: Array, concentration: Array) -> tuple[Array, Array]:
    misfit = dirichlet.half_deviance(observed, p * observed.sum(axis=-1, keepdims=True))
    return dirichlet.total(misfit + dirichlet.occam_term(observed, concentration))


def _from_data(
    name: str, p: object, data: object, counts: str | None, by: frames.By
) -> tuple[Array, Source]:
    if not isinstance(p, Mapping | None):
        raise InputError(
            f"with data=, p must be a dict from labels to probabilities; got {p!r:.80}"
        )
    observed, (labels,), source = counted([name], data, counts, by)
    if p is not None:
        padded = np.pad(observed, [(0, 0)] * (observed.ndim - 1) + [(0, 1)])
        observed, labels = padded[..., positions("p", name, list(p), labels)], list(p)
    return observed, replace(
        source, levels=tuple(labels), notes=(*source.notes, f"The categories are {listed(labels)}.")
    )
