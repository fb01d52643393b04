"""The charts of a design: power against n, and when a sequential study stops."""

import numpy as np

from bayesbox.checks import Array
from bayesbox.display.numbers import format_probability
from bayesbox.display.plots.chart import BLUE, ORANGE, PALETTE, Chart
from bayesbox.display.plots.densities import Densities, Layer
from bayesbox.display.plots.lines import PROBABILITY, Line, Lines
from bayesbox.studies.design.design import LARGEST_N, Design
from bayesbox.studies.design.outcomes import Power, Stopping


def power_chart(power: Power) -> Chart:
    """A single size is shown on the curve that runs through it."""
    design, sizes, point = power.design, np.unique(power.n), None
    if sizes.size == 1:
        n, chance = int(sizes[0]), float(np.max(power.h0 if design.expects_h0 else power.h1))
        point = f"n = {n:,}: {format_probability(chance)}", n, chance
        count = 6 if design.test == "ab" else 16  # each size of an A/B test is costly
        around = np.linspace(0, 2 * n, count + 1)[1:].round()
        power = design.power(np.clip(around, design.plan.smallest_n, LARGEST_N))
    sizes, first = np.unique(power.n, return_index=True)
    curves = [power.h1, power.h0, power.undecided, power.under_h0.h1]
    return Lines(
        title=f"Power of the {design.plan.title}",
        x_label=f"n {design.plan.unit}",
        y_label="probability",
        x=sizes.astype(float),
        lines=_verdicts(design, [np.ravel(curve)[first] for curve in curves]),
        y_limits=PROBABILITY,
        point=point,
        notes=_notes(design),
    )


def stopping_chart(ends: Stopping) -> Chart:
    h1, h0 = ends.stop_h1.cumsum(), ends.stop_h0.cumsum()
    return Lines(
        title=f"When the sequential {ends.design.plan.title} stops",
        x_label=f"n {ends.design.plan.unit}",
        y_label="probability, by this look",
        x=ends.looks.astype(float),
        lines=_verdicts(ends.design, [h1, h0, 1 - h1 - h0, ends.under_h0.stop_h1.cumsum()]),
        y_limits=PROBABILITY,
        notes=_notes(ends.design),
    )


def sizes_chart(ends: Stopping) -> Chart:
    looks = ends.looks.astype(float)
    undecided = np.array([ends.undecided])
    margin = 0.05 * (np.ptp(looks) or looks[0])
    return Densities(
        title="The size at which the study ends",
        x_label=f"n {ends.design.plan.unit}",
        y_label="probability",
        layers=[
            Layer("for H1", BLUE, atoms=looks, probabilities=ends.stop_h1),
            Layer("for H0", ORANGE, atoms=looks, probabilities=ends.stop_h0),
            Layer("undecided", PALETTE[2], atoms=looks[-1:], probabilities=undecided),
        ],
        limits=(looks[0] - margin, looks[-1] + margin),
        rule=(f"mean {ends.mean_n:,.1f}", ends.mean_n),
    )


def _verdicts(design: Design, curves: list[Array]) -> list[Line]:
    names = ["evidence for H1", "evidence for H0", "undecided", "for H1 if H0 is true"]
    return list(map(Line, names[: 3 if design.expects_h0 else 4], curves))


def _notes(design: Design) -> tuple[str, ...]:
    lines = [line for line in design.facts().items if line[0].startswith(("True", "Threshold"))]
    return tuple(f"{label}: {text}." for label, text in lines)
