"""Likelihoods, with their constants, so that marginal likelihoods are true probabilities."""

from bayesbox.likelihoods.base import Likelihood
from bayesbox.likelihoods.correlation import Correlation
from bayesbox.likelihoods.counts import Bernoulli, Binomial, Exponential, Poisson
from bayesbox.likelihoods.custom import Custom
from bayesbox.likelihoods.estimates import NormalEstimate, StudentTEstimate
from bayesbox.likelihoods.t_statistic import TStatistic
from bayesbox.likelihoods.table import Table

__all__ = [
    "Bernoulli",
    "Binomial",
    "Correlation",
    "Custom",
    "Exponential",
    "Likelihood",
    "NormalEstimate",
    "Poisson",
    "StudentTEstimate",
    "TStatistic",
    "Table",
]
