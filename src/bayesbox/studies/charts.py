"""The charts of evidence across priors, over time, and across many tests."""

from functools import partial
from typing import Any

import numpy as np

from bayesbox.analyses.linear.comparison import LinearComparison
from bayesbox.analyses.linear.space import BASELINE
from bayesbox.display.numbers import format_from_log, format_number
from bayesbox.display.plots import Charts
from bayesbox.display.plots.batches import Dimension, Layout, evidence_chart
from bayesbox.display.plots.chart import Chart
from bayesbox.display.plots.lines import MOST_LINES, PROBABILITY, Line, Lines
from bayesbox.studies.course.trajectory import Trajectory
from bayesbox.studies.discoveries import Discoveries
from bayesbox.studies.pairs import Pair, factor_name
from bayesbox.studies.priors.model_prior import ModelPriorCurve
from bayesbox.studies.priors.robustness import Sensitivity

_ACROSS_PRIORS = "The evidence under other priors"


def sensitivity_charts(sweep: Sensitivity) -> Charts:
    is_curve = sweep.widths is not None and sweep.locations is None
    return {
        "sensitivity": partial(_over_widths if is_curve else _over_priors, sweep),
        "model prior": partial(model_prior_chart, sweep.model_prior),
    }


def _over_widths(sweep: Sensitivity) -> Chart:
    assert sweep.widths is not None
    widths, first = np.unique(sweep.widths, return_index=True)
    name, rivals = _naming(sweep)
    point, peak, notes = None, sweep.maximum, []
    if sweep.own_width is not None:
        own = sweep.own_log_bf10
        point = f"the prior used: {format_from_log(own)}", sweep.own_width, own
    if peak.width is not None:
        where = f"{sweep.width_name} {format_number(peak.width)}"
        notes = [f"The largest is {format_from_log(peak.log_bf10)}, at {where}."]
    return Lines(
        title=_ACROSS_PRIORS,
        x_label=f"prior's {sweep.width_name}",
        y_label=name,
        x=widths,
        lines=[Line("", sweep.log_bf10[first])],
        rivals=rivals,
        point=point,
        notes=tuple(notes),
    )


def _over_priors(sweep: Sensitivity) -> Chart:
    logs = sweep.log_bf10
    if sweep.widths is not None and sweep.locations is not None:
        axes = {"prior's location": sweep.locations, f"prior's {sweep.width_name}": sweep.widths}
        dimensions = [Dimension(name, values, is_ordered=True) for name, values in axes.items()]
        layout = Layout(np.arange(logs.size).reshape(logs.shape), dimensions, logs.size)
    else:
        labels = {k: v for k, v in sweep.columns().items() if "bf10" not in k and k != "holds"}
        layout = Layout.of((logs.size,), labels, "prior")
    name, rivals = _naming(sweep)
    return evidence_chart(layout, logs, title=_ACROSS_PRIORS, name=name, rivals=rivals)


def _naming(sweep: Sensitivity) -> tuple[str, Pair]:
    """The Bayes factor, and its two sides in few enough letters to label a band."""
    term = sweep.pair[0].removeprefix("including ")
    if sweep.pair[1] == f"excluding {term}":
        return f"inclusion Bayes factor of {term}", ("including", "excluding")
    if isinstance(sweep.result, LinearComparison) and sweep.pair[1] == BASELINE:
        return f"BF for {sweep.pair[0]} over the baseline", ("the model", "the baseline")
    return factor_name(sweep.pair), sweep.pair


def model_prior_chart(curve: ModelPriorCurve) -> Chart:
    flip = curve.flip_probability
    return Lines(
        title="The verdict under other model priors",
        x_label=f"prior probability of {curve.pair[0]}",
        y_label="posterior probability",
        x=curve.prior_probability,
        lines=[Line("", curve.posterior_probability)],
        y_limits=PROBABILITY,
        point=("even odds after the data", flip, 0.5) if 0.001 < flip < 0.999 else None,
        notes=(f"{curve.flip_text()}.",),
    )


def trajectory_charts(course: Trajectory) -> Charts:
    along = {"x": course.n.astype(float), "x_label": "observations so far"}
    return {
        "evidence": partial(_evidence, course, along),
        "probabilities": partial(_probabilities, course, along),
    }


def _evidence(course: Trajectory, along: dict[str, Any]) -> Chart:
    point = None
    if first := course.crossing:
        point = f"first reached at n = {first.n:,}", first.n, course.log_bf10[first.look]
    return Lines(
        title="The evidence as the data arrived",
        y_label=factor_name(course.pair),
        lines=[Line("", course.log_bf10)],
        rivals=course.pair,
        levels=("threshold", [level for level in course.threshold.levels if np.isfinite(level)]),
        point=point,
        **along,
    )


def _probabilities(course: Trajectory, along: dict[str, Any]) -> Chart:
    lines = [Line(str(name), p) for name, p in course.posterior_probability.items()]
    notes = []
    if len(lines) > MOST_LINES:
        notes = [f"The {MOST_LINES} that end as the most probable are shown."]
        lines = sorted(lines, key=lambda line: -line.y[-1])[:MOST_LINES]
    return Lines(
        title="The models' probabilities as the data arrived",
        y_label="posterior probability",
        lines=lines,
        y_limits=PROBABILITY,
        notes=tuple(notes),
        **along,
    )


def discoveries_chart(found: Discoveries) -> Chart:
    ranked = -np.sort(-found.log_bf10[~np.isnan(found.log_bf10)])
    count = int(found.selected.sum())
    is_selected = np.arange(ranked.size) < count
    return Lines(
        title=f"{count:,} of {ranked.size:,} selected, at a false discovery rate of {found.fdr:g}",
        x_label="rank of the test",
        y_label="BF10",
        x=np.arange(1.0, ranked.size + 1),
        lines=[
            Line("selected", np.where(is_selected, ranked, np.nan)),
            Line("not selected", np.where(is_selected, np.nan, ranked)),
        ],
        rivals=("H1", "H0"),
        is_joined=False,
    )
