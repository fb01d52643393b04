"""Which two models of a comparison a curve of Bayes factors is about."""

from typing import Any

import numpy as np

from bayesbox.analyses.linear.comparison import LinearComparison
from bayesbox.analyses.meta_result import MetaAnalysis
from bayesbox.analyses.result import BayesTest
from bayesbox.errors import InputError
from bayesbox.inference.compare import PriorComparison
from bayesbox.inference.comparison import Comparison

Pair = tuple[str, str]
"""The model in the numerator of the Bayes factor, and the one that it is weighed against."""


def main_question(result: Any) -> Comparison:
    """The result, which must be a comparison; for a meta-analysis, its test of the effect."""
    if not isinstance(result, Comparison):
        raise InputError(
            "expected the result of compare or of a test, such as ttest(x);"
            f" got a {type(result).__name__}"
        )
    return result.effect if isinstance(result, MetaAnalysis) else result


def choose_pair(result: Comparison, model: str | None, against: str | None) -> Pair:
    """By default H1, the best linear model or the last with a density, against the first other."""
    count = len(result.names)
    if count < 2:
        raise InputError("a Bayes factor needs two models, but this comparison has one")
    if model is None and isinstance(result, PriorComparison):
        spread = [k for k, prior in result.models.items() if prior.parts.pieces and k != against]
        model = spread[-1] if spread else None
    first, second = (None if name is None else result.index(name) for name in (model, against))
    if second is None:
        second = 1 if first == 0 else 0
    if first is None and isinstance(result, LinearComparison):
        first = int(np.where(np.arange(count) == second, -np.inf, result.log_posterior).argmax())
    elif first is None:
        first = count - 1 - (second == count - 1)
    if first == second:
        raise InputError(f"model= and against= must differ; both are {result.names[first]!r}")
    return result.names[first], result.names[second]


def factor_name(pair: Pair) -> str:
    return "BF10" if pair == ("H1", "H0") else f"BF for {pair[0]} over {pair[1]}"


def setup_lines(result: Comparison) -> list[tuple[str, str]]:
    """The hypotheses and priors of a single result."""
    if isinstance(result, BayesTest):
        return [*zip(result.names, result.statements(), strict=True), *result.prior_lines()]
    if isinstance(result, LinearComparison):
        return [
            ("Formula", result.formula),
            ("Model 1", "the baseline, with none of the tested terms"),
        ]
    models = getattr(result, "models", {})
    return [(f"Prior on θ under {name}", prior.text(brief=True)) for name, prior in models.items()]
