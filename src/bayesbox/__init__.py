"""Bayesian updating and Bayes factors with any prior: right or refused, at array speed."""

from importlib import import_module
from typing import TYPE_CHECKING

from bayesbox import likelihoods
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

if TYPE_CHECKING:
    from bayesbox.analyses.ab import ab_test as ab_test
    from bayesbox.analyses.contingency import contingency_test as contingency_test
    from bayesbox.analyses.correlation import correlation_from_r as correlation_from_r
    from bayesbox.analyses.correlation import correlation_test as correlation_test
    from bayesbox.analyses.effect import EffectTest as EffectTest
    from bayesbox.analyses.linear import anova as anova
    from bayesbox.analyses.linear import anova_from_f as anova_from_f
    from bayesbox.analyses.linear import regression as regression
    from bayesbox.analyses.linear import regression_from_r2 as regression_from_r2
    from bayesbox.analyses.meta import meta_analysis as meta_analysis
    from bayesbox.analyses.multinomial import multinomial_test as multinomial_test
    from bayesbox.analyses.proportion import binomial_test as binomial_test
    from bayesbox.analyses.rates import rate_test as rate_test
    from bayesbox.analyses.result import BayesTest as BayesTest
    from bayesbox.analyses.t_tests import ttest as ttest
    from bayesbox.analyses.t_tests import ttest_from_stats as ttest_from_stats
    from bayesbox.analyses.t_tests import ttest_from_t as ttest_from_t
    from bayesbox.display.plots import save_plot as save_plot
    from bayesbox.reporting import report as report
    from bayesbox.studies.course import sequential as sequential
    from bayesbox.studies.design import Design as Design
    from bayesbox.studies.discoveries import many_tests as many_tests
    from bayesbox.studies.priors import sensitivity as sensitivity
    from bayesbox.tabular import read_table as read_table

# These load when first used, so that importing costs little more than NumPy does.
_MODULE_OF = {
    "ab_test": "analyses.ab",
    "contingency_test": "analyses.contingency",
    "correlation_from_r": "analyses.correlation",
    "correlation_test": "analyses.correlation",
    "EffectTest": "analyses.effect",
    "anova": "analyses.linear",
    "anova_from_f": "analyses.linear",
    "regression": "analyses.linear",
    "regression_from_r2": "analyses.linear",
    "meta_analysis": "analyses.meta",
    "multinomial_test": "analyses.multinomial",
    "binomial_test": "analyses.proportion",
    "rate_test": "analyses.rates",
    "BayesTest": "analyses.result",
    "ttest": "analyses.t_tests",
    "ttest_from_stats": "analyses.t_tests",
    "ttest_from_t": "analyses.t_tests",
    "save_plot": "display.plots",
    "report": "reporting",
    "sequential": "studies.course",
    "Design": "studies.design",
    "many_tests": "studies.discoveries",
    "sensitivity": "studies.priors",
    "read_table": "tabular",
}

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
    "compare",
    "likelihoods",
    "update",
]
__all__ += list(_MODULE_OF)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'bayesbox' has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"bayesbox.{_MODULE_OF[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return __all__
