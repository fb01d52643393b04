"""The working behind a ready test."""

from bayesbox.analyses.effect import EffectTest
from bayesbox.analyses.result import NAMES, BayesTest
from bayesbox.display.explanation import Explanation
from bayesbox.inference.explanation import explain_comparison, require_single


def explain_test(result: BayesTest) -> Explanation:
    require_single(result.shape)
    facts = [*zip(NAMES, result.statements(), strict=True), *result.prior_lines()]
    facts.append(("Data", result.data_text()))
    if not isinstance(result, EffectTest):
        return explain_comparison(result, facts=facts)
    hypotheses = result.hypotheses
    if (symbol := hypotheses.parameter.symbol) != "θ":
        facts.append(("θ", f"stands for {symbol} below"))
    models = dict(zip(NAMES, (hypotheses.h0, hypotheses.h1), strict=True))
    return explain_comparison(result, models, result.observed.likelihood, facts)
