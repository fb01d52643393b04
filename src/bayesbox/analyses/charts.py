"""The charts of the ready tests."""

from functools import partial
from typing import Any

import numpy as np

from bayesbox.analyses.effect import EffectTest
from bayesbox.analyses.hypotheses import Hypotheses
from bayesbox.analyses.result import NAMES, BayesTest, verbal_label
from bayesbox.display.numbers import format_from_log
from bayesbox.display.plots import Charts
from bayesbox.display.plots.batches import Layout, evidence_chart, parameters
from bayesbox.display.plots.chart import Chart
from bayesbox.distributions.charts import update_chart
from bayesbox.inference.charts import comparison_charts, predictions
from bayesbox.inference.predictions import replay_of
from bayesbox.tabular.moments import Source
from bayesbox.wording import capitalised


def bayes_test_charts(result: BayesTest, varying: dict[str, Any] | None = None) -> Charts:
    if not result.shape:
        return comparison_charts(result, {})
    varying = group_labels(result.source) | (varying or {})
    return {"batch": partial(batch_of_tests, result.log_bf10, result.title, varying)}


def effect_charts(result: EffectTest) -> Charts:
    likelihood, hypotheses = result.observed.likelihood, result.hypotheses
    if result.shape:
        return bayes_test_charts(
            result, parameters(result.prior, "prior's ") | parameters(likelihood)
        )
    charts = dict(bayes_test_charts(result))
    if result.log_bf10 > -np.inf:
        charts = {"posterior": partial(_effect, result)} | charts
    if replay_of(likelihood):
        models = dict(zip(NAMES, (hypotheses.h0, hypotheses.h1), strict=True))
        charts["predictions"] = partial(predictions, result, models, likelihood)
    return charts


def _effect(result: EffectTest) -> Chart:
    words = result.observed.wording()
    quantity = f"{result.hypotheses.parameter.symbol}: {words.effect}"
    return effect_chart(result, result.hypotheses, quantity)


def effect_chart(test: Any, hypotheses: Hypotheses, quantity: str) -> Chart:
    """A test's posterior under H1, or under the whole prior if H0 is a range."""
    title = verdict(test.log_bf10)
    if hypotheses.null_interval:
        lower, upper = map(float, hypotheses.null_interval)
        posterior = test.unrestricted_posterior()
        return update_chart(hypotheses.prior, posterior, title, quantity, null=(lower, upper))
    null, posterior = float(hypotheses.null), test.posterior("H1")
    return update_chart(hypotheses.h1, posterior, title, quantity, null=null, scope=" under H1")


def verdict(log_bf10: float) -> str:
    name = "BF10" if log_bf10 >= 0 else "BF01"
    return f"{name} = {format_from_log(abs(log_bf10))}: {verbal_label(log_bf10)}"


def group_labels(source: Source) -> dict[str, Any]:
    """The `by` columns as one, to name the tests by."""
    if len(source.by) < 2:
        return {name: np.asarray(labels, object) for name, labels in source.by.items()}
    joined = np.frompyfunc(lambda *labels: ", ".join(map(str, labels)), len(source.by), 1)
    return {", ".join(source.by): joined(*source.by.values())}


def batch_of_tests(log_bf10: Any, title: str, varying: dict[str, Any]) -> Chart:
    layout = Layout.of(log_bf10.shape, varying, "test")
    title = f"{capitalised(title)}: {layout.size:,} separate results"
    return evidence_chart(layout, log_bf10, title=title, name="BF10", rivals=("H1", "H0"))
