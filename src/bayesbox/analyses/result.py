"""The result of a ready test: H0 against H1, for one problem or a batch."""

import math
from abc import abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from bayesbox.checks import Array
from bayesbox.display.batches import batch_note
from bayesbox.display.document import Block, Document, Facts, Heading, Table
from bayesbox.display.numbers import (
    EVIDENCE_GRADES,
    abridged,
    format_error,
    format_from_log,
    format_number,
    format_probabilities,
)
from bayesbox.display.plots import Charts
from bayesbox.errors import InputError, Status, Statuses
from bayesbox.evidence.marginal import Evidence
from bayesbox.inference.comparison import Comparison, ModelPrior, log_model_prior
from bayesbox.numerics.kernel import LARGE_LOG
from bayesbox.numerics.kernels.families import ZERO
from bayesbox.numerics.special import finite_or_zero
from bayesbox.tabular.moments import Source
from bayesbox.wording import capitalised

if TYPE_CHECKING:
    from bayesbox.display.explanation import Explanation

NAMES = ("H0", "H1")
SUMMARIES = Source(np.zeros((), np.int64))
"""The source of a test that was handed its summary statistics."""

Lines = list[tuple[str, str]]


def evidence_from_log_bf(log_bf: Array, error: Array, status: Statuses) -> Evidence:
    """Evidence relative to H0. Where H1 is far ahead, its lead goes into the offset."""
    logs, errors = np.zeros((2, 2, *np.broadcast(log_bf, status).shape))
    logs[1], errors[1], offset = log_bf, error, ZERO
    if np.count_nonzero(is_far := logs[1] > LARGE_LOG):
        lead = np.where(is_far, log_bf, 0.0)
        logs[0], logs[1], offset = -lead, np.where(is_far, 0.0, log_bf), finite_or_zero(lead)
    return Evidence(offset, logs, errors, status)


def verbal_label(log_bf10: float) -> str:
    """The conventional words for a Bayes factor. They are a reading aid, not a decision rule.

    >>> verbal_label(np.log(5)), verbal_label(-10), verbal_label(0)
    ('moderate evidence for H1', 'extreme evidence for H0', 'no evidence either way')
    """
    if math.isnan(log_bf10):
        return "no answer"
    grade = _grade(log_bf10)
    return f"{grade} evidence {'either way' if grade == 'no' else f'for H{int(log_bf10 > 0)}'}"


def _grade(log_bf: float) -> str:
    """A Bayes factor on a boundary, up to its tolerance, takes the lower grade."""
    passed = [word for bf, word in EVIDENCE_GRADES.items() if abs(log_bf) > math.log(bf) + 1e-8]
    return passed[-1] if passed else "no"


class BayesTest(Comparison):
    """A `Comparison` of "H0" and "H1".

    For a batch, each attribute is an array with a value for each test, which is NaN where `status`
    is not "ok". `to_frame()` has a row for each test.

    A subclass supplies the words, which are worked out only for printing: `title`, `statements`
    and `prior_lines`, and if it has them `data_text` and `estimate_lines`.
    """

    def __init__(
        self,
        evidence: Evidence,
        *,
        n: ArrayLike,
        source: Source = SUMMARIES,
        model_prior: ModelPrior = None,
    ) -> None:
        super().__init__(NAMES, evidence, log_model_prior(NAMES, model_prior))
        self._n, self.source = n, source
        self.model_prior = None if model_prior is None else dict(model_prior)

    @property
    def log_bf10(self) -> Any:
        """The natural log of the Bayes factor for H1 over H0."""
        return self.log_bf("H1", "H0")

    @property
    def log_bf10_error(self) -> Any:
        """A bound on the numerical error of `log_bf10`, and so on the relative error of `bf10`."""
        return self.log_errors[0] + self.log_errors[1]

    @property
    def bf10(self) -> Any:
        """How many times better H1 predicted the data than H0. Past 1e308, use `log_bf10`."""
        return self.bf("H1", "H0")

    @property
    def bf01(self) -> Any:
        """How many times better H0 predicted the data than H1."""
        return self.bf("H0", "H1")

    @property
    def n(self) -> Any:
        """The number of observations used, in all groups together; a pair counts once."""
        return np.broadcast_to(np.asarray(self._n, np.int64), self.shape)[()]

    @property
    def dropped(self) -> Any:
        """The number of observations, or pairs, that were left out as missing."""
        return np.broadcast_to(self.source.dropped, self.shape)[()]

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences on what was skipped or decided in reading the data."""
        return self.source.notes

    @property
    def label(self) -> Any:
        """The Bayes factor in conventional words, such as "moderate evidence for H1"."""
        with np.errstate(invalid="ignore"):
            return np.frompyfunc(verbal_label, 1, 1)(self.log_bf10)

    @property
    @abstractmethod
    def title(self) -> str:
        """The name of the test, in lower case unless it starts with a proper name."""

    @abstractmethod
    def statements(self) -> tuple[str, str]:
        """H0 and H1 in words."""

    @abstractmethod
    def prior_lines(self) -> Lines:
        """The parameter priors, as lines such as ("Prior on δ", "Cauchy(0, 1)")."""

    def data_text(self) -> str:
        """The data of a single test."""
        return f"n = {self.n:,}"

    def estimate_lines(self) -> Lines:
        """What the posterior of a single test says, as labelled lines."""
        return []

    def sentence(self) -> str:
        """The result of a single test as one sentence, for a paper."""
        if self.shape:
            raise InputError(
                f"sentence() needs a single test, but this is a batch of shape {self.shape};"
                " run the test on the one problem, or use to_frame()"
            )
        h0, h1 = self.statements()
        name, favoured, other = ("BF10", h1, h0) if self.log_bf10 >= 0 else ("BF01", h0, h1)
        lines = self.prior_lines() + self.estimate_lines()
        details = "".join(f"; {_uncapitalised(label)}: {text}" for label, text in lines)
        return (
            f"A Bayesian {self.title} gave {_grade(self.log_bf10)} evidence that {favoured},"
            f" rather than that {other}, with {name} = {format_from_log(abs(self.log_bf10))}"
            f" ({self.data_text()}{self._dropped_text()}{details})."
        )

    def columns(self) -> Mapping[str, ArrayLike]:
        """A row for each test, in the batch's flat order. Tests of raw data count the dropped."""
        counts = ["n", "dropped"] if self.source.names else ["n"]
        names = ["bf10", "bf01", "log_bf10", "log_bf10_error", *counts, "status"]
        own = {name: getattr(self, name) for name in names}
        # A `by` column must not overwrite, or be overwritten by, one of the result's.
        by = {
            f"{name}_" if name in own else name: labels for name, labels in self.source.by.items()
        }
        return {name: self._flat(values) for name, values in (by | own).items()}

    def _flat(self, values: ArrayLike) -> Any:
        return np.broadcast_to(values, self.shape).flatten()

    def charts(self) -> Charts:
        from bayesbox.analyses.charts import bayes_test_charts

        return bayes_test_charts(self)

    def explain(self) -> "Explanation":
        from bayesbox.analyses.explanation import explain_test

        return explain_test(self)

    def describe(self) -> Document:
        setup = [*zip(NAMES, self.statements(), strict=True), *self.prior_lines()]
        body = self._batch(setup) if self.shape else self._single(setup)
        return [Heading(capitalised(self.title)), *body, *self.notes]

    def _single(self, setup: Lines) -> list[Block]:
        log_bf = float(self.log_bf10)
        factors = f"BF10 = {format_from_log(log_bf)}, BF01 = {format_from_log(-log_bf)}"
        findings = [
            ("Data", self.data_text() + self._dropped_text()),
            ("Bayes factor", f"{factors}: {self.label}"),
            ("Numerical error", f"{format_error(self.log_bf10_error)} in log BF10"),
        ]
        probabilities = map(format_probabilities, (self.log_prior, self.log_posterior))
        headers = ["hypothesis", "prior probability", "posterior probability"]
        table = Table(headers, list(zip(NAMES, *probabilities, strict=True)))
        return [Facts(setup + findings + self.estimate_lines()), table]

    def _dropped_text(self) -> str:
        dropped = int(np.sum(self.source.dropped))
        return f", after dropping {dropped:,} with a missing value" if dropped else ""

    def _batch(self, setup: Lines) -> list[Block]:
        size = math.prod(self.shape)
        by = {name: np.broadcast_to(labels, self.shape) for name, labels in self.source.by.items()}
        status, n, log_bfs = np.broadcast_to(self.status_codes, self.shape), self.n, self.log_bf10
        # The `by` labels do not tell rows apart if the priors add axes of their own.
        has_index = not by or any(a.shape != self.shape for a in self.source.by.values())
        words = ["test", *by] if has_index else list(by)

        def cells(row: int) -> list[str]:
            at: Any = np.unravel_index(row, self.shape)
            log_bf, code = log_bfs[at], Status(status[at])
            index = [", ".join(map(str, at))] if has_index else []
            return [
                *index,
                *(str(labels[at]) for labels in by.values()),
                code.label if code else verbal_label(log_bf).replace(" evidence for", " for"),
                f"{n[at]:,}",
                format_from_log(log_bf),
                format_number(math.exp(self.log_prior[1][at])),
                format_probabilities(self.log_posterior[:, *at])[1],
            ]

        worst = np.fmax.reduce(self.log_bf10_error, axis=None, initial=0)
        facts = [("Numerical error", f"at most {format_error(worst)} in log BF10")]
        if dropped := int(np.sum(self.source.dropped)):
            facts += [("Dropped", f"{dropped:,} with a missing value, in all")]
        headers = [*words, "evidence", "n", "BF10", "prior P(H1)", "posterior P(H1)"]
        table = Table(headers, abridged(size, cells), text_columns=len(words) + 1)
        return [Facts(setup + facts), batch_note(status, self.shape), table]


def _uncapitalised(label: str) -> str:
    return label[0].lower() + label[1:] if label[1:2].islower() else label
