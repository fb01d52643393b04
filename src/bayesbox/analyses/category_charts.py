"""The charts of counts in categories: a contingency table, or a test of fit."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from bayesbox.analyses.charts import bayes_test_charts, effect_chart, verdict
from bayesbox.analyses.contingency import ContingencyTest
from bayesbox.analyses.multinomial import MultinomialTest
from bayesbox.display.plots import Charts
from bayesbox.display.plots.bars import MOST_ROWS, Bars, Series, leading
from bayesbox.display.plots.chart import PALETTE, Chart
from bayesbox.display.plots.heat_map import HeatMap
from bayesbox.display.plots.rows import Forest
from bayesbox.distributions.description import some_rows


def contingency_charts(result: ContingencyTest) -> Charts:
    if result.shape:
        return bayes_test_charts(result, {"concentration": result.concentration})
    charts: Charts = {"table": partial(_table, result), **bayes_test_charts(result)}
    return (
        {"posterior": partial(_odds_ratio, result), **charts}
        if result.table.shape == (2, 2)
        else charts
    )


def multinomial_charts(result: MultinomialTest) -> Charts:
    own = {} if result.shape else {"proportions": partial(_proportions, result)}
    return {**own, **bayes_test_charts(result)}


def table_names(result: ContingencyTest) -> tuple[list[str], list[str]]:
    (height, width), (rows, columns) = result.table.shape, result.source.levels or ((), ())
    return _names(rows, height, "row"), _names(columns, width, "column")


def category_names(result: MultinomialTest) -> list[str]:
    return _names(result.source.levels, len(result.observed), "category")


def _names(labels: Any, count: int, noun: str) -> list[str]:
    return list(map(str, labels)) or [f"{noun} {number}" for number in range(1, count + 1)]


def _odds_ratio(result: ContingencyTest) -> Chart:
    chart = effect_chart(result, result.prior_hypotheses(), "ψ: the log odds ratio")
    if result.hypotheses.null_interval:
        return chart
    caution = "Independence has its own prior, so the Bayes factor is not the ratio of the heights."
    return replace(chart, notes=(*chart.notes, caution))


@np.errstate(invalid="ignore")
def _table(result: ContingencyTest) -> Chart:
    """Each row's shares, which are alike in every row if H0 holds."""
    (rows, columns), counts = table_names(result), result.table
    down, across = result.source.names or ("", "")
    shares = counts / counts.sum(axis=1, keepdims=True)
    title = verdict(result.log_bf10)
    quantity = f"share of its row, by {across}" if across else "share of its row"
    if len(rows) > MOST_ROWS or len(columns) > len(PALETTE) or counts.size > 40:
        return HeatMap(
            title=title,
            values=shares[::-1],
            x_names=columns,
            y_names=rows[::-1],
            x_label=across,
            y_label=down,
            value_label="share of its row",
        )
    series = [
        Series(name, colour, np.nan_to_num(share), [f"{count:,.0f}" for count in column])
        for name, colour, share, column in zip(columns, PALETTE, shares.T, counts.T, strict=False)
    ]
    notes = ("The figures are the counts.",)
    return Bars(
        title=title, x_label=quantity, y_label=down, labels=rows, series=series, notes=notes
    )


def _proportions(result: MultinomialTest) -> Chart:
    rows, notes = leading(result.observed, "categories")
    lower, median, upper = some_rows(result.proportions(), rows).ppf([[0.025], [0.5], [0.975]])
    names = category_names(result)
    return Forest(
        title=verdict(result.log_bf10),
        x_label="probability under H1 (median and 95% interval)",
        y_label="".join(result.source.names),
        labels=[names[row] for row in rows],
        estimates=median,
        lower=lower,
        upper=upper,
        expected=("probability under H0", result.p[rows]),
        notes=notes,
    )
