"""Regression and ANOVA, as comparisons over a space of linear models."""

from bayesbox.analyses.linear.comparison import LinearComparison
from bayesbox.analyses.linear.factorial import Anova, anova
from bayesbox.analyses.linear.predictors import Regression, regression
from bayesbox.analyses.linear.summaries import LinearTest, anova_from_f, regression_from_r2

__all__ = [
    "Anova",
    "LinearComparison",
    "LinearTest",
    "Regression",
    "anova",
    "anova_from_f",
    "regression",
    "regression_from_r2",
]
