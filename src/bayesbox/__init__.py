"""Bayesian updating and Bayes factors with any prior: right or refused, at array speed."""

from bayesbox import likelihoods
from bayesbox.analyses.ab import ab_test
from bayesbox.analyses.contingency import contingency_test
from bayesbox.analyses.correlation import correlation_from_r, correlation_test
from bayesbox.analyses.effect import EffectTest
from bayesbox.analyses.linear import anova, anova_from_f, regression, regression_from_r2
from bayesbox.analyses.meta import meta_analysis
from bayesbox.analyses.multinomial import multinomial_test
from bayesbox.analyses.proportion import binomial_test
from bayesbox.analyses.rates import rate_test
from bayesbox.analyses.result import BayesTest
from bayesbox.analyses.t_tests import ttest, ttest_from_stats, ttest_from_t
from bayesbox.display.plots import save_plot
from bayesbox.distributions import (
    Beta,
    Categorical,
    Cauchy,
    Density,
    Discrete,
    Distribution,
    Gamma,
    InverseGamma,
    Mixture,
    Normal,
    OnLogOddsScale,
    OnLogScale,
    Point,
    StudentT,
    Uniform,
)
from bayesbox.errors import BatchWarning, InputError, NoAnswerError
from bayesbox.inference.compare import compare
from bayesbox.inference.comparison import Comparison
from bayesbox.inference.posterior import Posterior
from bayesbox.inference.update import update
from bayesbox.reporting import report
from bayesbox.studies.course import sequential
from bayesbox.studies.design import Design
from bayesbox.studies.discoveries import many_tests
from bayesbox.studies.priors import sensitivity
from bayesbox.tabular import read_table
from bayesbox.version import __version__

__all__ = [
    "BatchWarning",
    "BayesTest",
    "Beta",
    "Categorical",
    "Cauchy",
    "Comparison",
    "Density",
    "Design",
    "Discrete",
    "Distribution",
    "EffectTest",
    "Gamma",
    "InputError",
    "InverseGamma",
    "Mixture",
    "NoAnswerError",
    "Normal",
    "OnLogOddsScale",
    "OnLogScale",
    "Point",
    "Posterior",
    "StudentT",
    "Uniform",
    "__version__",
    "ab_test",
    "anova",
    "anova_from_f",
    "binomial_test",
    "compare",
    "contingency_test",
    "correlation_from_r",
    "correlation_test",
    "likelihoods",
    "many_tests",
    "meta_analysis",
    "multinomial_test",
    "rate_test",
    "read_table",
    "regression",
    "regression_from_r2",
    "report",
    "save_plot",
    "sensitivity",
    "sequential",
    "ttest",
    "ttest_from_stats",
    "ttest_from_t",
    "update",
]
