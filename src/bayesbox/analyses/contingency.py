"""The test of independence in a contingency table."""

from dataclasses import replace
from functools import cached_property
from typing import Any, Literal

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
from bayesbox.evidence.marginal import Evidence, weigh
from bayesbox.evidence.nuisance import LogOddsRatioKernel
from bayesbox.inference.comparison import ModelPrior
from bayesbox.inference.posterior import Belief
from bayesbox.numerics import dirichlet, tables
from bayesbox.numerics.families import INFINITY, ZERO
from bayesbox.numerics.log_odds import LogOddsKernel
from bayesbox.numerics.parts import FLAT, Parts, Piece
from bayesbox.tabular.moments import Source
from bayesbox.tabular.wording import listed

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
_WHOLE_LINE = Parts(None, (Piece(FLAT, -INFINITY, INFINITY),))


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
    a = checks.positive("concentration", concentration)
    checks.batch_shape(table=cells.shape[:-2], concentration=a.shape)
    least = 1 - 1 / max(cells.shape[-2:])
    checks.require(a > least, f"concentration must exceed {least:.4g} for H0's prior to exist", a)
    if sampling == "fixed_margins":
        _require_two_by_two(cells, "sampling='fixed_margins'")
        if null_interval is not None:
            raise InputError("null_interval is not available with sampling='fixed_margins'")
        margin = tables.smallest_margin(cells)
        checks.require(
            (margin <= LARGEST_FIXED_MARGIN) | ((a == 1) & (alternative == "two-sided")),
            f"with sampling='fixed_margins', the smallest margin must be at most {LARGEST_FIXED_MARGIN:g}",
            margin,
            remedy="A two-sided test with concentration=1 has no such limit",
        )
    if hypotheses.is_restricted:
        _require_two_by_two(cells, "an alternative or a null_interval")
    return ContingencyTest(cells, sampling, a, hypotheses, status, source, model_prior)


class ContingencyTest(BayesTest):
    """The result of `contingency_test`. Marginal likelihoods are relative to independence.

    For a 2×2 table, `posterior("H1")` is the distribution of the log odds ratio.
    """

    title = "contingency table test"

    def __init__(
        self,
        table: Array,
        sampling: Sampling,
        concentration: Array,
        hypotheses: Hypotheses,
        status: Statuses,
        source: Source,
        model_prior: ModelPrior,
    ) -> None:
        self.table, self.sampling, self.concentration = table, sampling, concentration
        self.hypotheses, plan = hypotheses, tables.PLANS[sampling]
        log_bf, error = by_blocks(
            lambda cells, a: dirichlet.total(plan(cells, a)),
            table,
            concentration[..., None],
            axes=2,
        )
        evidence = evidence_from_log_bf(log_bf, error, status)
        if hypotheses.is_restricted:
            evidence = self._restricted(evidence)
        super().__init__(
            evidence, n=table.sum(axis=(-2, -1)), source=source, model_prior=model_prior
        )

    @np.errstate(all="ignore")
    def _restricted(self, whole: Evidence) -> Evidence:
        """Restricting a prior multiplies its evidence by the posterior mass over the prior mass."""
        hypotheses, a = self.hypotheses, self.concentration[..., None, None]
        after = _masses(self.table + a, hypotheses)
        if hypotheses.null_interval:
            before = _masses(np.zeros((2, 2)) + a, hypotheses)
            rule = "null_interval must leave some probability for each hypothesis"
            checks.require((before.log_relative != -np.inf).all(axis=0), rule)
        elif self.sampling == "fixed_margins":
            before = self._side_given_margins()
        else:
            before = Evidence(ZERO, np.log([0.5]), np.zeros(1), whole.status)
        log_bf, error = whole.log_relative[1], whole.log_error[1]
        changes = zip(after.log_relative, before.log_relative, strict=True)
        logs = [log_bf + posterior - prior for posterior, prior in changes]
        errors = [error + x + y for x, y in zip(after.log_error, before.log_error, strict=True)]
        if not hypotheses.null_interval:
            logs, errors = [np.zeros_like(logs[0]), *logs], [np.zeros_like(errors[0]), *errors]
        status = np.maximum(whole.status, np.maximum(after.status, before.status))
        return Evidence(ZERO, np.array(logs), np.array(errors), status)

    def _side_given_margins(self) -> Evidence:
        """Fixed margins are known before the data, and already tilt the odds of each sign."""
        table = self.table if self.hypotheses.alternative == "greater" else self.table[..., ::-1]
        a, greater = (
            self.concentration[..., None],
            Hypotheses(_LOG_ODDS_RATIO, None, "greater", None),
        )
        least = _masses(tables.most_negative(table) + a[..., None], greater)
        (rise,) = by_blocks(lambda *block: (tables.rise_in_positive(*block),), table, a, axes=2)
        log_mass = np.logaddexp(least.log_relative, np.log(rise))
        error = least.log_error * np.exp(least.log_relative - log_mass) + 1e-10
        return least._replace(log_relative=log_mass, log_error=error)

    def unrestricted_posterior(self) -> Distribution:
        """The posterior of a 2×2 table's log odds ratio, with no direction and no null."""
        return self._posteriors.prior

    def _posterior(self, model: int) -> Distribution:
        return self._posteriors.h1 if model else self._posteriors.h0

    @cached_property
    def _posteriors(self) -> Hypotheses:
        _require_two_by_two(self.table, "the posterior of the log odds ratio")
        piece = _log_odds_ratio(self.table + self.concentration[..., None, None])
        whole = Belief(
            Parts(None, (piece,), self.status_codes), "the posterior of the log odds ratio"
        )
        return self.hypotheses.with_prior(whole)

    def prior_hypotheses(self) -> Hypotheses:
        """H0 and H1 for a 2×2 table's log odds ratio, under the Dirichlet prior."""
        piece = _log_odds_ratio(np.zeros((2, 2)) + self.concentration[..., None, None])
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


@np.errstate(all="ignore")
def _log_odds_ratio(shapes: Array) -> Piece:
    """The density of ψ under a Dirichlet distribution, whose rows are independent betas."""
    first, second = (LogOddsKernel(shapes[..., row, 0], shapes[..., row, 1]) for row in (0, 1))
    kernel = LogOddsRatioKernel(second, first, _WHOLE_LINE)
    return Piece(kernel.curve(-first.log_area() - second.log_area()), -INFINITY, INFINITY)


def _masses(shapes: Array, hypotheses: Hypotheses) -> Evidence:
    """A Dirichlet's log probabilities of H0, if that is an interval, and of H1."""
    piece, (lower, upper) = _log_odds_ratio(shapes), hypotheses.null_interval or (ZERO, ZERO)
    sides = {"greater": piece.between(upper, INFINITY), "less": piece.between(-INFINITY, lower)}
    beyond = tuple(sides[side] for side in sides if hypotheses.alternative in (side, "two-sided"))
    inside = [Parts(None, (piece.between(lower, upper),))] if hypotheses.null_interval else []
    return weigh([*inside, Parts(None, beyond)], FLAT)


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
