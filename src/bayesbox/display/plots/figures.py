"""Putting charts on the user's axes, in a new figure or in a file."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from bayesbox import checks
from bayesbox.display.files import replacing
from bayesbox.errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from bayesbox.display.plots.chart import Chart

Charts = Mapping[str, Callable[[], "Chart"]]

_WIDTH = 6.4
_FORMATS = ("png", "svg", "pdf")
_MOST_PANELS = 40


class Plottable:
    """Something with a `plot`. A subclass supplies `charts`."""

    panels = 1
    """How many of the charts make up the picture that is drawn by default."""

    def charts(self) -> Charts:
        """Each kind of chart, the main one first, to be worked out only if it is drawn."""
        return {}

    def plot(self, ax: "Axes | None" = None, *, kind: str | None = None) -> "Axes":
        """Draw on matplotlib axes, and return them. Global style is neither needed nor changed.

        Without `ax` there is a new pyplot figure, which a notebook or `plt.show()` displays. If it
        has several panels, the first is returned. `kind` picks one of the keys of `charts()`.
        """
        charts = _chosen(self, kind, self.panels if ax is None else 1)
        if ax is None:
            from matplotlib import pyplot

            return stacked(charts, new_figure=pyplot.figure).axes[0]
        if not hasattr(ax, "get_position"):
            raise InputError(f"ax must be one matplotlib Axes, or None; got {ax!r:.80}")
        charts[0].draw(ax)
        return ax


def _chosen(subject: Plottable, kind: str | None, count: int) -> list["Chart"]:
    charts = subject.charts()
    if not charts:
        raise InputError(f"this {type(subject).__name__} has nothing to plot")
    if kind is None:
        return [make() for make in list(charts.values())[:count]]
    checks.one_of("kind", kind, charts)
    return [charts[kind]()]


def stacked(
    charts: Sequence["Chart"],
    *,
    width: float = _WIDTH,
    new_figure: Callable[..., "Figure"] | None = None,
) -> "Figure":
    """The charts one above another, in a figure that by default pyplot knows nothing of."""
    from matplotlib.figure import Figure
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    layout = ConstrainedLayoutEngine(w_pad=0.07, h_pad=0.09)
    heights = [chart.height for chart in charts]
    figure = (new_figure or Figure)(figsize=(width, sum(heights)), layout=layout)
    cells = figure.add_gridspec(len(charts), height_ratios=heights)
    for row, chart in enumerate(charts):
        # A grid of its own keeps one panel's long labels from narrowing the others.
        chart.draw(figure.add_subplot(cells[row].subgridspec(1, 1)[0]))
    return figure


def plot_format(path: str | os.PathLike[str]) -> str:
    """The format that a file's suffix names: "png", "svg" or "pdf"."""
    suffix = Path(path).suffix.lower().removeprefix(".")
    if suffix not in _FORMATS:
        raise InputError(f"a plot's file must end in .png, .svg or .pdf; got {os.fspath(path)!r}")
    return suffix


def save_plot(result: Plottable | Sequence[Plottable], path: str | os.PathLike[str]) -> None:
    """Save what `plot()` draws as PNG, SVG or PDF, by the suffix. Several results are stacked.

    No window opens, and a failure leaves any earlier file as it was.
    """
    format = plot_format(path)
    subjects = result if isinstance(result, Sequence) else [result]
    if not all(isinstance(subject, Plottable) for subject in subjects):
        raise InputError(
            f"result must be a result or a distribution, or a list; got {result!r:.80}"
        )
    charts = [chart for subject in subjects for chart in _chosen(subject, None, subject.panels)]
    rule = f"one file holds 1 to {_MOST_PANELS} panels"
    checks.require(0 < len(charts) <= _MOST_PANELS, rule, len(charts))
    figure = stacked(charts)
    with replacing(path) as draft:
        figure.savefig(draft, format=format, dpi=200)
