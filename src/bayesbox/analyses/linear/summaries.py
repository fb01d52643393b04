"""Bayes factors from a published R² or F. The arguments broadcast, one test to an element."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from bayesbox import checks
from bayesbox.analyses.gaps import filled, stand_in, worst
from bayesbox.analyses.linear.predictors import DEFAULT_SCALE
from bayesbox.analyses.linear.variables import check_scales
from bayesbox.analyses.result import BayesTest, Lines, evidence_from_log_bf
from bayesbox.checks import Array
from bayesbox.display.numbers import format_number
from bayesbox.display.plots import Charts
from bayesbox.errors import Status, Statuses
from bayesbox.inference.comparison import ModelPrior
from bayesbox.numerics.integrals.g_prior import g_prior_log_bf
from bayesbox.wording import counted

_MOST_EFFECTS = 10**6


def regression_from_r2(
    r2: ArrayLike,
    n: ArrayLike,
    n_predictors: ArrayLike,
    *,
    scale: ArrayLike = DEFAULT_SCALE,
    model_prior: ModelPrior = None,
) -> "LinearTest":
    """Test a regression against the intercept alone, from its unadjusted R².

    The model is that of `regression`. The intercept is not counted in `n_predictors`.

    >>> print(f"{regression_from_r2(0.3, 50, 3).log_bf10:.8f}")
    3.68747082
    """
    (r2, n, p), missing = filled(
        r2=(r2, 0), n=(n, checks.LARGEST_COUNT), n_predictors=(n_predictors, 1)
    )
    checks.require(
        (r2 >= 0) & (r2 <= 1),
        "r2 must lie between 0 and 1",
        r2,
        remedy="Give the unadjusted R², as a fraction",
    )
    n, p = checks.count("n", n, minimum=3), _count_of_effects("n_predictors", p, minimum=1)
    checks.require(n > p + 1, "n must exceed n_predictors + 1", n, p)
    return LinearTest(_Summary(True, r2, 1 - r2, n, p, missing), scale, model_prior)


def anova_from_f(
    f: ArrayLike,
    n_per_group: ArrayLike,
    n_groups: ArrayLike,
    *,
    scale: ArrayLike = 0.5,
    model_prior: ModelPrior = None,
) -> "LinearTest":
    """Test for a difference between independent groups of equal size, from a one-way F.

    The model is that of `anova`. With unequal groups F does not determine the Bayes factor.

    >>> print(f"{anova_from_f(2.5**2, 15, 2).bf10:.3f}")
    3.218
    """
    (f, size, groups), missing = filled(
        f=(f, 0), n_per_group=(n_per_group, 2), n_groups=(n_groups, 2)
    )
    f, size = checks.non_negative("f", f), checks.count("n_per_group", size, minimum=2)
    groups = _count_of_effects("n_groups", groups, minimum=2)
    n = checks.count("n_per_group × n_groups", size * groups)
    summary = _Summary(False, f, (n - groups) / (groups - 1), n, groups - 1, missing)
    return LinearTest(summary, scale, model_prior)


def _count_of_effects(name: str, value: ArrayLike, *, minimum: int) -> Array:
    count = checks.count(name, value, minimum=minimum)
    checks.require(count <= _MOST_EFFECTS, f"{name} must be at most {_MOST_EFFECTS:,}", count)
    return count


@dataclass(frozen=True)
class _Summary:
    """`statistic` is to `unexplained` as the effect's sum of squares is to the residual's."""

    is_regression: bool
    statistic: Array
    unexplained: Array
    n: Array
    effect_df: Array
    missing: Statuses


class LinearTest(BayesTest):
    """The result of `regression_from_r2` or `anova_from_f`. Its `scale` is that of the prior."""

    def __init__(self, summary: _Summary, scale: ArrayLike, model_prior: ModelPrior) -> None:
        self.summary, self.scale = summary, check_scales("scale", scale)[()]
        statistic, unexplained = summary.statistic, summary.unexplained
        n, p = summary.n, summary.effect_df
        checks.batch_shape(data=np.broadcast(statistic, n, p).shape, scale=self.scale.shape)
        # A slope is informed by all the observations, and a group's effect only by its own.
        information = n if summary.is_regression else n / (p + 1)
        log_bf, error = g_prior_log_bf(
            statistic, unexplained, n - 1, p, information * self.scale**2
        )
        causes = {Status.PERFECT_FIT: unexplained == 0, Status.NOT_CONVERGED: np.isnan(log_bf)}
        evidence = evidence_from_log_bf(log_bf, error, worst(summary.missing, causes))
        super().__init__(evidence, n=stand_in(summary.missing, 0, n), model_prior=model_prior)

    def with_scale(self, scale: ArrayLike) -> "LinearTest":
        """The same test under another prior scale, or under an array of them."""
        return LinearTest(self.summary, scale, self.model_prior)

    @property
    def title(self) -> str:
        return "regression" if self.summary.is_regression else "one-way ANOVA"

    def charts(self) -> Charts:
        from bayesbox.analyses.charts import bayes_test_charts

        statistic = "R²" if self.summary.is_regression else "F"
        varying = {statistic: self.summary.statistic, "n": self.summary.n, "scale": self.scale}
        return bayes_test_charts(self, varying)

    def statements(self) -> tuple[str, str]:
        if self.summary.is_regression:
            return "every slope is 0", "the response depends on the predictors"
        return "the group means are equal", "the group means differ"

    def prior_lines(self) -> Lines:
        scale = "as given for each test" if self.scale.ndim else format_number(float(self.scale))
        if self.summary.is_regression:
            return [("Prior on slopes", f"Zellner–Siow, scale {scale}")]
        return [("Prior on effects", f"multivariate Cauchy, scale {scale}")]

    def data_text(self) -> str:
        p, statistic = int(self.summary.effect_df), float(self.summary.statistic)
        if self.summary.is_regression:
            return f"R² = {statistic:.12g}, n = {self.n:,}, {counted(p, 'predictor')}"
        return f"F({p}, {self.n - p - 1}) = {format_number(statistic)}, n = {self.n:,}"
