"""The charts of a distribution, alone or after its prior."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bayesbox.checks import Array
from bayesbox.display.numbers import (
    format_distinct,
    format_from_log,
    format_number,
    format_probabilities,
)
from bayesbox.display.plots.bars import Bars, Series, before_and_after, leading
from bayesbox.display.plots.batches import Dimension, Layout, parameters
from bayesbox.display.plots.chart import BLUE, GREY, Chart
from bayesbox.display.plots.densities import Densities
from bayesbox.display.plots.lines import Line
from bayesbox.display.plots.rows import Forest
from bayesbox.distributions.base import Distribution
from bayesbox.distributions.description import some_rows
from bayesbox.distributions.outline import Outline, Span, limits_around

_MOST_SUMMARISED = {1: 1000, 2: 60}
"""Along each dimension of a batch, since every problem drawn needs its quantiles."""


@np.errstate(all="ignore")
def distribution_chart(distribution: Distribution, title: str = "", quantity: str = "θ") -> Chart:
    title = title or distribution.text(brief=True)
    if distribution.shape:
        return batch_chart(distribution, title, quantity, parameters(distribution))
    if (atoms := distribution.parts.atoms) and atoms.labels is not None:
        logs = atoms.log_weights.array
        rows, notes = leading(logs, "hypotheses")
        return Bars(
            title="Probabilities of the hypotheses",
            x_label="probability",
            labels=[str(atoms.labels[row]) for row in rows],
            series=[Series("", BLUE, np.exp(logs[rows]), format_probabilities(logs[rows]))],
            notes=notes,
        )
    outline = Outline(distribution)
    limits = limits_around(outline)
    return Densities(
        title=title,
        x_label=quantity,
        y_label="density" if outline.pieces else "probability",
        layers=[outline.layer("", BLUE, limits)],
        limits=limits,
        notes=beyond(limits, {"the probability": distribution}),
    )


@np.errstate(all="ignore")
def update_chart(
    prior: Distribution,
    posterior: Distribution,
    title: str,
    quantity: str,
    *,
    null: float | Span | None = None,
    scope: str = "",
) -> Chart:
    """One prior and its posterior, with any null value or range. A `scope` is " under H1"."""
    atoms, after = prior.parts.atoms, posterior.parts.atoms
    if atoms and after and atoms.labels is not None and after.labels is not None:
        rows, notes = leading(after.log_weights.array, "hypotheses")
        labels = [after.labels[row] for row in rows]
        logs = np.log([prior.pmf(label) for label in labels]), after.log_weights.array[rows]
        return Bars(
            title=title,
            x_label="probability",
            labels=list(map(str, labels)),
            series=before_and_after(*logs),
            notes=notes,
        )
    back, front = Outline(prior), Outline(posterior)
    lower, median, upper = posterior.ppf([0.025, 0.5, 0.975])
    nulls = [] if null is None else [(tuple(np.broadcast_to(null, 2)), 10.0)]
    middle = prior.interval(0.5)
    limits = limits_around(front, [((lower, upper), 2.0), *nulls, (back.bulk, 3.5), (middle, 2.0)])
    ends = format_distinct([lower, median, upper])
    marks: dict[str, Any] = {}
    notes = (f"Posterior median{scope}: {ends[1]}.",)
    if front.pieces:
        marks["interval"] = f"95% interval {ends[0]} to {ends[2]}", lower, upper
    if isinstance(null, tuple):
        if null[0] < limits[1] and null[1] > limits[0]:
            marks["region"] = "H0", *null
        else:
            notes += ("The range of H0 lies beyond the axis.",)
    elif null is not None and (back.atoms.size or not front.pieces):
        marks["rule"] = "H0", null
    elif null is not None:
        heights = prior.logpdf(null), posterior.logpdf(null)
        place = f"at {format_number(null, digits=8)}"
        if limits[0] <= null <= limits[1]:
            marks["heights"] = f"heights {place}", null, np.exp(heights)
        else:
            place += ", beyond the axis"
        notes += (
            "Density {}: prior {}, posterior {}.".format(place, *map(format_from_log, heights)),
        )
    return Densities(
        title=title,
        x_label=quantity,
        y_label="density" if front.pieces else "probability",
        layers=[
            back.layer(f"prior{scope}", GREY, limits),
            front.layer(f"posterior{scope}", BLUE, limits, through=[lower, upper]),
        ],
        limits=limits,
        notes=(*notes, *beyond(limits, {"the prior": prior, "the posterior": posterior})),
        **marks,
    )


def beyond(limits: Span, distributions: Mapping[str, Distribution]) -> tuple[str, ...]:
    """A note on the probability that the plot leaves out, unless that is little."""
    shares = {name: 1 - d.prob(*limits) for name, d in distributions.items()}
    parts = [
        f"{f'{share:.0%}' if share < 0.99 else 'nearly all'} of {name}"
        for name, share in shares.items()
        if share > 0.02
    ]
    return (f"Beyond the axis: {' and '.join(parts)}.",) if parts else ()


@np.errstate(all="ignore")
def batch_chart(
    batch: Distribution, title: str, quantity: str, varying: Mapping[str, Array]
) -> Chart:
    """Each problem's median and interval, or for named hypotheses their probabilities."""
    if (atoms := batch.parts.atoms) and atoms.labels is not None:
        return _named_batch(batch, title, varying)
    layout = Layout.of(batch.shape, varying, "problem")
    layout = layout.sampled(_MOST_SUMMARISED[len(layout.dimensions)])
    shown = some_rows(batch, layout.positions.ravel())
    if len(layout.dimensions) == 2:
        medians = shown.median().reshape(layout.positions.shape)
        return layout.heat_map(medians, title=title, value_label=f"{quantity} (median)")
    lower, median, upper = shown.ppf([[0.025], [0.5], [0.975]])
    (along,) = layout.dimensions
    if layout.has_few_rows:
        return Forest(
            title=title,
            x_label=f"{quantity} (median and 95% interval)",
            y_label=along.name,
            labels=along.texts,
            estimates=median,
            lower=lower,
            upper=upper,
        )
    line = Line("median, with the 95% interval shaded", median, (lower, upper))
    return along.lines([line], title=title, y_label=quantity, notes=layout.notes(median))


def _named_batch(batch: Distribution, title: str, varying: Mapping[str, Array]) -> Chart:
    is_line = len(batch.shape) == 1
    layout = Layout.of((int(np.prod(batch.shape)),), varying if is_line else {}, "problem")
    layout = layout.sampled(_MOST_SUMMARISED[1])
    parts = some_rows(batch, layout.positions).parts
    assert parts.atoms
    logs = parts.atoms.log_weights.array
    probabilities = np.where(parts.status[..., None], np.nan, np.exp(logs))
    rows, notes = leading(np.nansum(probabilities, axis=0), "hypotheses")
    names = Dimension("", np.fromiter(parts.atoms.labels or (), object)[rows])
    grid = Layout(layout.positions, [names, *layout.dimensions], layout.size)
    notes += grid.notes(probabilities[:, 0])
    return grid.heat_map(probabilities.T[rows], title=title, value_label="probability", notes=notes)
