"""Bayesian updating and Bayes factors with any prior: right or refused, at array speed."""

from bayesbox import likelihoods
from bayesbox.analyses.linear import anova, anova_from_f, regression, regression_from_r2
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
from bayesbox.version import __version__

__all__ = [
    "BatchWarning",
    "Beta",
    "Categorical",
    "Cauchy",
    "Comparison",
    "Density",
    "Discrete",
    "Distribution",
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
    "anova",
    "anova_from_f",
    "compare",
    "likelihoods",
    "regression",
    "regression_from_r2",
    "update",
]
