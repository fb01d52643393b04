"""Distributions of θ. A prior is one, and so is a posterior."""

from bayesbox.distributions.base import Distribution
from bayesbox.distributions.density import Density
from bayesbox.distributions.families import (
    Beta,
    Cauchy,
    Gamma,
    InverseGamma,
    Normal,
    StudentT,
    Uniform,
)
from bayesbox.distributions.finite import Categorical, Discrete, Point
from bayesbox.distributions.from_scipy import as_distribution
from bayesbox.distributions.mixture import Mixture
from bayesbox.distributions.scales import OnLogOddsScale, OnLogScale

__all__ = [
    "Beta",
    "Categorical",
    "Cauchy",
    "Density",
    "Discrete",
    "Distribution",
    "Gamma",
    "InverseGamma",
    "Mixture",
    "Normal",
    "OnLogOddsScale",
    "OnLogScale",
    "Point",
    "StudentT",
    "Uniform",
    "as_distribution",
]
