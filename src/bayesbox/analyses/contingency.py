"""The test of independence in a contingency table."""

from dataclasses import replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from bayesbox import checks
from bayesbox.analyses import frames
from bayesbox.analyses.categories import by_blocks, cell_counts, counted, positions
from bayesbox.analyses.effect import estimate_text
from bayesbox.analyses.hypotheses import Alternative, Hypotheses, Interval, Parameter
from bayesbox.analyses.result import SUMMARIES, BayesTest, Lines, evidence_from_log_bf
from bayesbox.checks import Array
from bayesbox.display.calls import value_text
from bayesbox.display.plots import Charts
from bayesbox.distributions import Distribution, Point
from bayesbox.errors import InputError, Statuses
from bayesbox.evidence.marginal import Evidence
from bayesbox.evidence.odds_ratio import Mass, Ranges, log_odds_ratio, mass, positive_mass
from bayesbox.inference.comparison import ModelPrior
from bayesbox.inference.posterior import Belief
from bayesbox.numerics.integrals import dirichlet, tables
from bayesbox.numerics.kernels.families import INFINITY, ZERO
from bayesbox.numerics.parts import ALL_OK, Parts
from bayesbox.tabular.moments import Source
from bayesbox.wording import listed

Sampling = Literal["poisson", "fixed_total", "fixed_rows", "fixed_columns", "fixed_margins"]

LARGEST_FIXED_MARGIN = 1e7
"""Unless the sum has a closed form, each table with the given margins is visited."""

_PLANS_IN_WORDS = {
    "poisson": "nothing fixed (Poisson)",
    "fixed_total": "the total fixed",
    "fixed_rows": "the row totals fixed",
    "fixed_columns": "the column totals fixed",
    "fixed_margins": "both margins fixed",
}
_LOG_ODDS_RATIO = Parameter("ψ", (-np.inf, np.inf), default_prior=Point(0))
_EMPTY = np.zeros((2, 2))
_RISE_ERROR = 1e-10


def contingency_test(
    table: Any,
    column: Any = None,
    *,
    sampling: Sampling,
    concentration: ArrayLike = 1,
    alternative: Alternative = "two-sided",
    null_interval: Interval = None,
    model_prior: ModelPrior = None,
    data: object = None,
    counts: str | None = None,
    levels: tuple[frames.Levels, frames.Levels] | None = None,
    by: frames.By = None,
) -> "ContingencyTest":
    """Test whether the rows and columns of a table of counts are independent.

    Under H1 the cells have a symmetric Dirichlet prior (Gunel & Dickey 1974; Jamil et al. 2017).
    In a 2×2 table [[a, b], [c, d]] the effect ψ is the log odds ratio, log(ad / bc).

    Args:
        table: Counts of shape (rows, columns); further axes in front make a batch of tests. With
            `data`, the name of the column whose labels are the table's rows.
        column: With `data`, the name of the column whose labels are the table's columns.
        sampling: What the design fixed in advance: "poisson" (nothing), "fixed_total",
            "fixed_rows", "fixed_columns" or, for a 2×2 table, "fixed_margins".
        concentration: Of the prior on each cell. Larger values expect a weaker association.
        alternative: For a 2×2 table, "greater" or "less" restricts H1 to that sign of ψ. "greater"
            says that the first column is more common in the first row than in the second.
        null_interval: For a 2×2 table, (lower, upper) for ψ. H0 is then the Dirichlet prior inside
            it, and H1 that prior outside it, or on the side that `alternative` names.
        model_prior: Such as `{"H0": 0.8, "H1": 0.2}`. The default is equal odds.
        data: Any data frame, or the path of a file.
        counts: The column of frequencies, unless each row of the data is one observation.
        levels: (the rows' labels, the columns' labels) in order. A direction needs them.
        by: Columns for each of whose labels a separate test is run.

    >>> print(f"{contingency_test([[9, 9], [2, 14]], sampling='fixed_rows').log_bf10:.8f}")
    1.67025788
    """
    checks.one_of("sampling", sampling, _PLANS_IN_WORDS)
    hypotheses = Hypotheses(_LOG_ODDS_RATIO, None, alternative, null_interval)
    source = SUMMARIES
    if data is None:
        frames.refuse_without_data(column=column, counts=counts, levels=levels, by=by)
    else:
        table, source = _from_data((table, column), data, counts, levels, by, hypotheses)
    cells, status = cell_counts("table", table, axes=2)
    if sampling == "fixed_margins":
        _require_two_by_two(cells, "sampling='fixed_margins'")
        if null_interval is not None:
            raise InputError("null_interval is not available with sampling='fixed_margins'")
    if hypotheses.is_restricted:
        _require_two_by_two(cells, "an alternative or a null_interval")
    return ContingencyTest(cells, sampling, concentration, hypotheses, status, source, model_prior)


class ContingencyTest(BayesTest):
    """The result of `contingency_test`. Marginal likelihoods are relative to independence.

    For a 2×2 table, `posterior("H1")` is the distribution of the log odds ratio.
    """

    title = "contingency table test"

    def __init__(
        self,
        table: Array,
        sampling: Sampling,
        concentration: ArrayLike,
        hypotheses: Hypotheses,
        status: Statuses,
        source: Source,
        model_prior: ModelPrior,
    ) -> None:
        self.table, self.sampling, self.hypotheses = table, sampling, hypotheses
        self.concentration, self._data_status = self._checked(concentration), status
        plan, a = tables.PLANS[sampling], self.concentration[..., None]
        log_bf, error = by_blocks(lambda *block: dirichlet.total(plan(*block)), table, a, axes=2)
        if hypotheses.null_interval:
            evidence = self._against_interval(log_bf)
        elif hypotheses.is_restricted:
            evidence = self._one_sided(log_bf, error)
        else:
            evidence = evidence_from_log_bf(log_bf, error, status)
        evidence = evidence._replace(status=np.maximum(evidence.status, status))
        n = table.sum(axis=(-2, -1))
        super().__init__(evidence, n=n, source=source, model_prior=model_prior)

    def _checked(self, concentration: ArrayLike) -> Array:
        a = checks.positive("concentration", concentration)
        ends = np.broadcast(*self.hypotheses.null_interval or (0, 0)).shape
        checks.batch_shape(table=self.table.shape[:-2], concentration=a.shape, null_interval=ends)
        least = 1 - 1 / max(self.table.shape[-2:])
        rule = f"concentration must exceed {least:.4g} for H0's prior to exist"
        checks.require(a > least, rule, a)
        if self.sampling == "fixed_margins":
            margin = tables.smallest_margin(self.table)
            checks.require(
                (margin <= LARGEST_FIXED_MARGIN) | ((a == 1) & (not self.hypotheses.is_restricted)),
                f"the table's smallest fixed margin must be at most {LARGEST_FIXED_MARGIN:g}",
                margin,
                remedy="A two-sided test with concentration=1 has no such limit",
            )
        return a

    def with_concentration(self, concentration: ArrayLike) -> Self:
        """The same test of the same table under another concentration, or a batch of them."""
        rest = self.hypotheses, self._data_status, self.source, self.model_prior
        return type(self)(self.table, self.sampling, concentration, *rest)

    def _shapes(self, table: Array) -> Array:
        """The parameters of the Dirichlet distribution that has seen this table."""
        return table + self.concentration[..., None, None]

    @np.errstate(all="ignore")
    def _one_sided(self, log_bf: Array, error: Array) -> Evidence:
        """Restricting a prior multiplies its evidence by the posterior mass over the prior mass."""
        side = self.table if self.hypotheses.alternative == "greater" else self.table[..., ::-1]
        after = positive_mass(self._shapes(side))
        before = Mass(checks.scalar(np.log(0.5)), ZERO, ALL_OK)
        if self.sampling == "fixed_margins":
            # The margins are known before the data, and already tilt the odds of each sign.
            least, a = (
                positive_mass(self._shapes(tables.most_negative(side))),
                self.concentration[..., None],
            )
            (rise,) = by_blocks(lambda *block: (tables.rise_in_positive(*block),), side, a, axes=2)
            log = np.logaddexp(least.log, np.log(rise))
            before = Mass(log, least.error * np.exp(least.log - log) + _RISE_ERROR, least.status)
        return evidence_from_log_bf(
            log_bf + after.log - before.log,
            error + after.error + before.error,
            np.maximum(after.status, before.status),
        )

    @np.errstate(all="ignore")
    def _against_interval(self, log_bf: Array) -> Evidence:
        pieces = [log_odds_ratio(self._shapes(table)) for table in (self.table, _EMPTY)]
        logs, errors, status = [], [], ALL_OK
        for ranges in _ranges(self.hypotheses):
            after, before = (mass(each, ranges) for each in pieces)
            rule = "null_interval must leave some probability for each hypothesis"
            checks.require(before.log != -np.inf, rule)
            logs.append(after.log - before.log)
            errors.append(after.error + before.error)
            status = np.maximum(status, np.maximum(after.status, before.status))
        return Evidence(log_bf, np.array(logs), np.array(errors), status)

    def unrestricted_posterior(self) -> Distribution:
        """The posterior of a 2×2 table's log odds ratio, with no direction and no null."""
        return self._posteriors.prior

    def _posterior(self, model: int) -> Distribution:
        return self._posteriors.h1 if model else self._posteriors.h0

    @cached_property
    def _posteriors(self) -> Hypotheses:
        _require_two_by_two(self.table, "the posterior of the log odds ratio")
        piece = log_odds_ratio(self._shapes(self.table))
        whole = Belief(
            Parts(None, (piece,), self.status_codes), "the posterior of the log odds ratio"
        )
        return self.hypotheses.with_prior(whole)

    def prior_hypotheses(self) -> Hypotheses:
        """H0 and H1 for a 2×2 table's log odds ratio, under the Dirichlet prior."""
        piece = log_odds_ratio(self._shapes(_EMPTY))
        return self.hypotheses.with_prior(Belief(Parts(None, (piece,)), "the Dirichlet prior"))

    def charts(self) -> Charts:
        from bayesbox.analyses.category_charts import contingency_charts

        return contingency_charts(self)

    def statements(self) -> tuple[str, str]:
        rows, columns = self.source.names or ("rows", "columns")
        independent = f"{rows} and {columns} are independent"
        if self.hypotheses.null_interval:
            return self.hypotheses.statements("", "")
        if not self.hypotheses.is_restricted:
            return independent, f"{rows} and {columns} are associated"
        words = "more common" if self.hypotheses.alternative == "greater" else "less common"
        return independent, f"the first column is {words} in the first row than in the second"

    def prior_lines(self) -> Lines:
        prior = f"Dirichlet with concentration {value_text(self.concentration, brief=True)}"
        lines = [("Sampling", _PLANS_IN_WORDS[self.sampling]), ("Prior on the cells", prior)]
        if self.table.shape[-2:] == (2, 2):
            lines.append(("Effect ψ", "log odds ratio of the first column, first row over second"))
        return lines

    def data_text(self) -> str:
        return "{}×{} table, n = {:,}".format(*self.table.shape[-2:], self.n)

    def estimate_lines(self) -> Lines:
        if self.table.shape != (2, 2):
            return []
        lines = [("Posterior of ψ under H1", estimate_text(self.posterior("H1")))]
        if self.hypotheses.is_restricted:
            lines.append(
                ("Posterior of ψ, unrestricted", estimate_text(self.unrestricted_posterior()))
            )
        return lines


def _ranges(hypotheses: Hypotheses) -> tuple[Ranges, Ranges]:
    """Where ψ lies under an interval H0, and under H1."""
    assert hypotheses.null_interval
    lower, upper = hypotheses.null_interval
    sides = {"less": (-INFINITY, lower), "greater": (upper, INFINITY)}
    beyond = [ends for side, ends in sides.items() if hypotheses.alternative in (side, "two-sided")]
    return [(lower, upper)], beyond


def _require_two_by_two(table: Array, purpose: str) -> None:
    rows, columns = table.shape[-2:]
    if (rows, columns) != (2, 2):
        raise InputError(f"{purpose} needs a 2×2 table; got {rows}×{columns}")


def _from_data(
    names: tuple[Any, Any],
    data: object,
    counts: str | None,
    levels: tuple[frames.Levels, frames.Levels] | None,
    by: frames.By,
    hypotheses: Hypotheses,
) -> tuple[Array, Source]:
    if names[1] is None:
        raise InputError("with data=, name two columns: the table's rows and its columns")
    if levels is None and not hypotheses.is_symmetric():
        raise InputError(
            "the answer depends on the order of the labels, because of a direction or an asymmetric"
            " interval; give levels=((first row, second row), (first column, second column))"
        )
    table, categories, source = counted(names, data, counts, by)
    if levels is not None:
        if len(levels) != 2 or any(np.ndim(np.array(order, object)) != 1 for order in levels):
            raise InputError(
                f"levels must be (the rows' labels, the columns' labels); got {levels!r}"
            )
        rows, columns = map(positions, ["levels"] * 2, names, levels, categories)
        padded = np.pad(table, [(0, 0)] * (table.ndim - 2) + [(0, 1)] * 2)
        table, categories = padded[..., rows, :][..., columns], levels
    sides = zip(("Rows", "Columns"), names, categories, strict=True)
    order = " ".join(f"{side} are {name!r}: {listed(labels)}." for side, name, labels in sides)
    return table, replace(source, levels=tuple(categories), notes=(*source.notes, order))
