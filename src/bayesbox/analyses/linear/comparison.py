"""What regression and ANOVA results share: a space of models, and the evidence for each term."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaln

from bayesbox import checks
from bayesbox.analyses.linear.space import BASELINE, ModelSpace
from bayesbox.analyses.linear.variables import Sample, check_scale
from bayesbox.checks import Array
from bayesbox.display.document import Block, Document, Facts, Heading, Table
from bayesbox.display.numbers import format_error, format_from_log, format_log_probability
from bayesbox.display.plots import Charts
from bayesbox.display.result import Result
from bayesbox.distributions import Beta
from bayesbox.errors import InputError, NoAnswerError
from bayesbox.evidence.marginal import Evidence
from bayesbox.inference.comparison import Comparison, log_model_prior
from bayesbox.numerics.integrator.quadrature import WORST_ERROR
from bayesbox.numerics.special import log_sum

SpacePrior = str | Beta | Mapping[str, float]

_MODELS_SHOWN = 10


@dataclass(frozen=True, repr=False)
class Listing(Result):
    """A table that belongs to a larger result."""

    document: Document
    values: Mapping[str, ArrayLike]

    def describe(self) -> Document:
        return self.document

    def columns(self) -> Mapping[str, ArrayLike]:
        return self.values

    def charts(self) -> Charts:
        from bayesbox.analyses.linear.charts import listing_charts

        return listing_charts(self)


class LinearComparison(Comparison):
    """Linear models, each a set of terms, so that "a + b" is "b + a".

    Marginal likelihoods and their errors are relative to the baseline model, "1".

    Attributes:
        formula, options: What was asked for, apart from the data and the prior scales.
        terms: The terms under test.
        n, dropped: The rows used, and those left out of every model for a missing value.
        notes: Sentences on how the data were read.
    """

    def __init__(
        self,
        space: ModelSpace,
        sample: Sample,
        prior: "PriorOverModels",
        log_bf: Array,
        error: Array,
    ) -> None:
        error = error + error[0]
        error[0] = 0
        if not error.max() <= WORST_ERROR:
            raise NoAnswerError(
                f"the Bayes factor of {space[int(error.argmax())]} could not be held to 1%: its"
                " terms fit almost perfectly or can hardly be told apart, or a prior scale is huge."
                " Use fewer terms, or scales nearer the defaults"
            )
        evidence = Evidence(np.zeros(()), log_bf - log_bf[0], error, np.zeros((), np.uint8))
        super().__init__(space, evidence, prior.logs)
        self._space, self._sample, self._prior = space, sample, prior
        self.terms = space.term_names
        self.n, self.dropped, self.notes = sample.n, sample.dropped, sample.notes
        self.formula, self.options = sample.formula, sample.options

    def index(self, name: str) -> int:
        return self._space.index(name)

    def log_bf_at_scale(self, model: str, against: str, scale: float) -> float:
        """One log Bayes factor under another `scale`, without weighing all the models again.

        It is NaN if it cannot be held to 1%.
        """
        models = [self.index(against), self.index(model)]
        (second, first), errors = self._weigh_some(models, check_scale("scale", scale))
        return float(first - second) if errors.sum() <= WORST_ERROR else np.nan

    @abstractmethod
    def _weigh_some(self, models: list[int], scale: float) -> tuple[Array, Array]:
        """Their log Bayes factors against any one model, and the errors."""

    def log_inclusion_bf(self, term: str, *, matched: bool = False) -> Any:
        """The log Bayes factor for the models with a term over those without it.

        Over all models, an interaction lends support to its main effects. With `matched`, models
        with a higher interaction of the term, or without its lower terms, are left out.
        """
        return self.log_bf_between(*self._space.rivals(self._space.place(term), matched=matched))

    def inclusion_bf(self, term: str, *, matched: bool = False) -> Any:
        with np.errstate(over="ignore"):
            return np.exp(self.log_inclusion_bf(term, matched=matched))

    def inclusion_probability(self, term: str) -> Any:
        """The posterior probability of all the models with a term."""
        return np.exp(self._log_inclusion(self.log_posterior, term))

    def _log_inclusion(self, log_probabilities: Array, term: str) -> Any:
        return min(log_sum(log_probabilities[self._space.has(self._space.place(term))]), 0)

    def effects(self, *, matched: bool = False) -> Listing:
        """A row for each term: its inclusion probabilities, and its inclusion Bayes factor."""
        before = [self._log_inclusion(self.log_prior, term) for term in self.terms]
        after = [self._log_inclusion(self.log_posterior, term) for term in self.terms]
        log_bfs = [self.log_inclusion_bf(term, matched=matched) for term in self.terms]
        rows = [
            [
                term,
                format_log_probability(prior),
                format_log_probability(posterior),
                format_from_log(bf),
            ]
            for term, prior, posterior, bf in zip(self.terms, before, after, log_bfs, strict=True)
        ]
        over = "matched" if matched else "all"
        table = Table(["term", "prior", "posterior", f"inclusion BF ({over} models)"], rows)
        values: dict[str, ArrayLike] = {
            "term": self.terms,
            "prior_probability": np.exp(before),
            "posterior_probability": np.exp(after),
            "log_inclusion_bf": log_bfs,
        }
        return Listing([table], values)

    def columns(self) -> Mapping[str, ArrayLike]:
        size = len(self._space)
        return {
            **super().columns(),
            "n": np.full(size, self.n),
            "dropped": np.full(size, self.dropped),
        }

    def charts(self) -> Charts:
        from bayesbox.analyses.linear.charts import linear_charts

        return linear_charts(self)

    def _describe(self, title: str, facts: Sequence[tuple[str, str]]) -> list[Block]:
        space = self._space
        dropped = f" ({self.dropped:,} with missing values dropped)" if self.dropped else ""
        common = " + ".join(["intercept", *space.common_names])
        facts = [
            ("Rows", f"{self.n:,}{dropped}"),
            (f"Baseline model, {BASELINE}", f"{common}; in every model"),
            *facts,
            ("Model prior", self._prior.words),
            ("Numerical error", f"at most {format_error(self.log_errors.max())} in log BF"),
        ]
        ranked = np.argsort(-self.log_posterior, kind="stable")
        shown = ranked if len(space) <= 2 * _MODELS_SHOWN else ranked[:_MODELS_SHOWN]
        rows = [
            [
                space[m],
                format_log_probability(self.log_prior[m]),
                format_log_probability(self.log_posterior[m]),
                format_from_log(self.log_relative[m]),
            ]
            for m in shown
        ]
        blocks: list[Block] = [
            Heading(f"{title}: {self._sample.formula}"),
            Facts(facts),
            Table(["model", "prior", "posterior", f"BF against {BASELINE}"], rows),
        ]
        if len(rows) < len(space):
            blocks.append(f"The {len(rows)} most probable of {len(space):,} models are shown.")
        return [*blocks, *self.effects().describe(), *self.notes]


@dataclass(frozen=True)
class PriorOverModels:
    logs: Array
    words: str

    @classmethod
    def of(cls, space: ModelSpace, given: SpacePrior) -> "PriorOverModels":
        if isinstance(given, Mapping):
            by_name = {space[space.index(name)]: p for name, p in given.items()}
            checks.require(
                len(by_name) == len(space), f"model_prior must name all {len(space):,} models"
            )
            logs = log_model_prior(list(space), by_name)
            checks.require(logs.ndim == 1, "model_prior must give each model a single number")
            return cls(logs, "as given")
        if isinstance(given, Beta):
            if given.shape or given.lower != 0 or given.upper != 1:
                raise InputError(
                    f"a Beta as model_prior must be one distribution on (0, 1); got {given!r}"
                )
            a, b = float(given.a), float(given.b)
        else:
            checks.one_of(
                "model_prior, unless a Beta or a dict,", given, ["uniform", "beta-binomial"]
            )
            if given == "uniform":
                return cls(log_model_prior(space, None), "equal odds")
            a = b = 1.0
        sizes = np.arange(len(space.terms) + 1)
        logs = betaln(a + sizes, b + sizes[::-1])[space.sizes.astype(int)]
        return cls(logs - log_sum(logs), f"beta-binomial({a:g}, {b:g}) on the number of terms")
