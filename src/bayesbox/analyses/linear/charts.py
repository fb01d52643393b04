"""The charts of a regression or an ANOVA."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from bayesbox.analyses.linear.comparison import LinearComparison, Listing
from bayesbox.analyses.linear.predictors import Regression
from bayesbox.display.numbers import format_log_probability
from bayesbox.display.plots import Charts
from bayesbox.display.plots.bars import Bars, Series
from bayesbox.display.plots.chart import BLUE, GREY, Chart
from bayesbox.display.plots.rows import EvidenceDots, Forest
from bayesbox.inference.charts import comparison_charts

Columns = Mapping[str, Any]


def linear_charts(result: LinearComparison) -> Charts:
    charts = {**listing_charts(result.effects()), **comparison_charts(result, {})}
    if isinstance(result, Regression):
        charts["coefficients"] = lambda: _coefficients(result.coefficients().columns())
    return charts


def listing_charts(listing: Listing) -> Charts:
    columns = listing.columns()
    if "mean" in columns:
        return {"coefficients": partial(_coefficients, columns)}
    return {"inclusion": partial(_inclusion, columns), "evidence": partial(_evidence, columns)}


@np.errstate(divide="ignore")
def _inclusion(effects: Columns) -> Chart:
    def series(name: str, colour: str) -> Series:
        heights = effects[f"{name}_probability"]
        return Series(name, colour, heights, list(map(format_log_probability, np.log(heights))))

    return Bars(
        title="How probable it is that each term belongs",
        x_label="inclusion probability",
        labels=effects["term"],
        series=[series("prior", GREY), series("posterior", BLUE)],
    )


def _evidence(effects: Columns) -> Chart:
    return EvidenceDots(
        title="Evidence for including each term",
        x_label="inclusion Bayes factor",
        labels=effects["term"],
        log_bfs=np.array(effects["log_inclusion_bf"]),
        rivals=("including", "excluding"),
    )


def _coefficients(slopes: Columns) -> Chart:
    mean, std = slopes["mean"], slopes["std"]
    return Forest(
        title="Slopes, averaged over the models",
        x_label="posterior mean ± 2 SD, in each predictor's own units",
        labels=slopes["term"],
        estimates=mean,
        lower=mean - 2 * std,
        upper=mean + 2 * std,
        null=0,
    )
