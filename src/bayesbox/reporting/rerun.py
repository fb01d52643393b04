"""The Python call that gives a result again."""

import ast
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from bayesbox import distributions
from bayesbox import likelihoods as L
from bayesbox.analyses.ab import ABTest
from bayesbox.analyses.contingency import ContingencyTest
from bayesbox.analyses.effect import EffectTest
from bayesbox.analyses.hypotheses import Hypotheses
from bayesbox.analyses.linear.factorial import Anova
from bayesbox.analyses.linear.predictors import Regression
from bayesbox.analyses.linear.summaries import LinearTest
from bayesbox.analyses.meta_result import MetaAnalysis
from bayesbox.analyses.multinomial import MultinomialTest
from bayesbox.display.calls import Typed, call_text, value_text
from bayesbox.display.result import Result
from bayesbox.inference.compare import PriorComparison
from bayesbox.inference.posterior import Posterior
from bayesbox.likelihoods.two_groups import RateRatio
from bayesbox.reporting.sections import basis_of
from bayesbox.studies.design.outcomes import Power, Stopping

_MOST_NUMBERS = 5000
_LONGEST_LINE = 72

Arguments = tuple[str, list[Any], dict[str, Any]]


class Call(NamedTuple):
    note: str
    code: str = ""


class _Data:
    def __repr__(self) -> str:
        return "data"


def python_call(result: Result) -> Call | None:
    """None for a result that does not keep its arguments."""
    basis = basis_of(result)
    if not (found := _arguments(basis or result)):
        return None
    name, arguments, options = found
    options = {key: value for key, value in options.items() if _size(value)}
    if _size([arguments, options]) > _MOST_NUMBERS:
        return Call("This came from Python, with too many numbers to list here.")
    code = "result = " + call_text(False, name, *arguments, **options)
    if len(code) > _LONGEST_LINE:
        lines = [value_text(value, False) for value in arguments if value is not None]
        lines += [f"{key}={value_text(value, False)}" for key, value in options.items()]
        code = f"result = {name}(\n" + "".join(f"    {line},\n" for line in lines) + ")"
    try:
        tree = ast.parse(code).body[0]
    except (SyntaxError, RecursionError):
        return Call("This came from Python, with an object that cannot be written out.")
    names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)} - {"result"}
    modules = {
        "math": ["inf", "nan"],
        "scipy": ["stats"],
        "bayesbox": [name, "Design", *distributions.__all__],
        "bayesbox.likelihoods": L.__all__,
    }
    imports = ""
    for module, offered in modules.items():
        if used := sorted(names.intersection(offered)):
            imports += f"from {module} import {', '.join(used)}\n"
            names.difference_update(used)
    own = f", given your own {' and '.join(sorted(names))}" if names else ""
    opening = "The analysis that this study was made from, in" if basis else "In"
    return Call(f"{opening} Python{own}:", f"{imports}\n{code}")


def _size(value: object) -> int:
    """How many numbers or words it takes to write a value; 0 for one that need not be written."""
    match value:
        case Typed():
            return 1 + _size(vars(value))
        case Mapping():
            return _size(list(value.values()))
        case list() | tuple():
            return sum(map(_size, value))
        case np.ndarray():
            return value.size
    return value is not None


def _arguments(result: Result) -> Arguments | None:
    options: dict[str, Any]
    match result:
        case Posterior():
            return "update", [result.prior, result.likelihood], {}
        case PriorComparison():
            is_equal = (result.log_prior == result.log_prior[:1]).all()
            weights = {name: _tidy(p) for name, p in result.prior_probability.items()}
            options = {} if is_equal else {"model_prior": weights}
            return "compare", [result.models, result.likelihood], options
        case EffectTest():
            return _effect_test(result)
        case ContingencyTest():
            options = {"sampling": result.sampling, "concentration": result.concentration}
            options |= _restrictions(result.hypotheses) | {"model_prior": result.model_prior}
            return "contingency_test", [_voided(result, result.table, axes=2)], options
        case MultinomialTest():
            options = {
                name: getattr(result, name) for name in ("p", "concentration", "model_prior")
            }
            return "multinomial_test", [_voided(result, result.observed, axes=1)], options
        case MetaAnalysis():
            options = {"prior": result.prior, "heterogeneity_prior": result.heterogeneity_prior}
            options |= _restrictions(result.hypotheses) | {"model_prior": result.model_prior}
            options["axis"] = -1 if result.pooled.n.ndim else None
            options["labels"] = result.pooled.source.levels
            return "meta_analysis", [result.pooled.estimates, result.pooled.ses], options
        case Power():
            return f"{result.design!r}.power", [result.n], {}
        case Stopping():
            return f"{result.design!r}.sequential", [result.looks], {}
        case LinearTest(summary=x):
            options = {"scale": result.scale, "model_prior": result.model_prior}
            if x.is_regression:
                return "regression_from_r2", [x.statistic, x.n, x.effect_df], options
            return "anova_from_f", [x.statistic, x.n / (x.effect_df + 1), x.effect_df + 1], options
        case Regression():
            options = {**result.options, "scale": result.scale}
            return "regression", [result.formula, _Data()], options
        case Anova():
            scales = {x: getattr(result, x) for x in ("scale", "random_scale", "covariate_scale")}
            return "anova", [result.formula, _Data()], {**result.options, **scales}
    return None


def _effect_test(result: EffectTest) -> Arguments | None:
    """From the test's summary statistics, so that the raw data are not needed."""
    options: dict[str, Any] = {"prior": result.prior, **_restrictions(result.hypotheses)}
    options["model_prior"] = result.model_prior
    figures: Any
    match data := result.observed.likelihood:
        case _ if isinstance(result, ABTest):
            name, figures = "ab_test", result.observed.likelihood.figures
            options["baseline_prior"] = result.baseline_prior
        case RateRatio():
            name, figures = "rate_test", data.figures
        case L.TStatistic():
            name, figures = "ttest_from_t", (data.t, data.n1, data.n2)
        case L.Correlation():
            name, figures = "correlation_from_r", (data.r, data.n)
        case L.Binomial():
            name, figures = "binomial_test", (data.successes, data.trials)
            options["p"] = result.hypotheses.null
        case _:
            return None
    return name, [_voided(result, figures[0]), *figures[1:]], options


def _restrictions(hypotheses: Hypotheses) -> dict[str, Any]:
    return {"alternative": hypotheses.alternative, "null_interval": hypotheses.null_interval}


def _voided(result: Any, figures: Any, axes: int = 0) -> Any:
    """A test with no answer holds stand-in figures, which must not pass for data."""
    failed = result.status_codes[..., *[None] * axes]
    return np.where(failed, np.nan, figures) if failed.any() else figures


def _tidy(probability: Any) -> Any:
    """Without the last digit, which went astray on the way through a log."""
    return np.vectorize(lambda p: float(f"{p:.14g}"), otypes=[float])(probability)
