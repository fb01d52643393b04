"""Bayes' rule over finitely many hypotheses, as a table."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bayesbox.checks import Array
from bayesbox.display.document import Document, Table
from bayesbox.display.numbers import abridged, format_distinct, format_from_log, shown_rows
from bayesbox.errors import Statuses, status_labels
from bayesbox.evidence.marginal import log_likelihoods
from bayesbox.likelihoods.base import Likelihood
from bayesbox.numerics.parts import Parts

HEADERS = ("hypothesis", "prior", "likelihood", "numerator", "posterior")


class BayesTable(NamedTuple):
    """Arrays that broadcast to (*batch, hypotheses)."""

    values: Array
    labels: list[Hashable] | None
    log_prior: Array
    log_likelihood: Array
    log_posterior: Array
    status: Statuses

    @classmethod
    def of(cls, prior: Parts, likelihood: Likelihood, posterior: Parts) -> "BayesTable":
        atoms = prior.atoms
        assert atoms and posterior.atoms  # noqa: PT018
        return cls(
            atoms.values.array,
            atoms.labels,
            atoms.log_weights.array,
            log_likelihoods(atoms, likelihood.curve),
            np.where(posterior.status[..., None], np.nan, posterior.atoms.log_weights.array),
            posterior.status,
        )

    @np.errstate(all="ignore")
    def _logs(self) -> tuple[Array, ...]:
        numerator = np.where(
            self.log_prior > -np.inf, self.log_prior + self.log_likelihood, -np.inf
        )
        return self.log_prior, self.log_likelihood, numerator, self.log_posterior

    @np.errstate(all="ignore")
    def columns(self) -> dict[str, ArrayLike]:
        *batch, count = shape = self.log_posterior.shape
        names: Any = self.values if self.labels is None else np.fromiter(self.labels, object)
        cells = [np.broadcast_to(c, shape).ravel() for c in (names, *map(np.exp, self._logs()))]
        columns: dict[str, ArrayLike] = dict(zip(HEADERS, cells, strict=True))
        if not batch:
            return columns
        status = np.ravel(status_labels(self.status)).repeat(count)
        return {"problem": np.arange(self.status.size).repeat(count), **columns, "status": status}

    def describe(self, log_marginal_likelihood: float) -> Document:
        """The table of a single problem. A long one shows its ends, and the rows about its mode."""
        count, logs = len(self.values), self._logs()
        best = int(self.log_posterior.argmax())
        keep = range(max(best - 2, 0), min(best + 3, count))
        shown = shown_rows(count, keep=keep)
        if self.labels is None:
            names = dict(zip(shown, format_distinct(self.values[shown]), strict=True))
        else:
            names = {row: str(self.labels[row]) for row in shown}
        rows = abridged(
            count, lambda row: [names[row], *(format_from_log(c[row]) for c in logs)], keep=keep
        )
        table = Table(
            HEADERS, rows, ["total", "1", "", format_from_log(log_marginal_likelihood), "1"]
        )
        if len(shown) == count:
            return [table]
        return [
            table,
            f"{len(shown)} of {count:,} hypotheses are shown; the totals cover them all.",
        ]
