"""Probabilities side by side, as bars."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from bayesbox.checks import Array
from bayesbox.display.numbers import format_probabilities
from bayesbox.display.plots.chart import BLUE, GREY, PLAIN, Chart, Legend, label_rows, number_x_axis

MOST_ROWS = 12


class Series(NamedTuple):
    name: str
    colour: str
    heights: Array
    texts: Sequence[str] = ()
    """What is written beside each bar, if the bars lie flat."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Bars(Chart):
    """A group of bars for each label. They lie flat, to leave room for words, unless `upright`."""

    labels: Sequence[str]
    series: Sequence[Series]
    upright: bool = False

    @property
    def height(self) -> float:
        rows = len(self.labels) * max(0.16 * len(self.series) + 0.12, 0.36)
        return super().height if self.upright else super().height - 2.5 + rows

    @property
    def row_labels(self) -> Iterable[str]:
        return () if self.upright else self.labels

    def _draw(self, ax: Axes) -> Legend:
        places, thickness = np.arange(len(self.labels)), 0.8 / len(self.series)
        draw = ax.bar if self.upright else ax.barh
        legend: Legend = []
        for position, series in enumerate(self.series):
            centres = places - 0.4 + (position + 0.5) * thickness
            bars = draw(centres, series.heights, 0.92 * thickness, color=series.colour)
            if series.texts and not self.upright:
                ax.bar_label(bars, series.texts, padding=3, size="small")
            legend.append((bars[0], series.name))
        if self.upright:
            is_crowded = len(places) * (max(map(len, self.labels)) + 1) > self.room(ax)
            ax.set_xticks(places, self.labels, rotation=90 if is_crowded else 0, **PLAIN)
        else:
            label_rows(ax, self.labels)
            longest = max(series.heights.max() for series in self.series) or 1.0
            ax.set_xlim(0, longest * (1.02 + 11 / self.room(ax)))
            number_x_axis(ax, self.room(ax) + 10)
            ax.set_xticks([tick for tick in ax.get_xticks() if tick <= min(ax.get_xlim()[1], 1.01)])
        return legend if len(legend) > 1 else []


def leading(log_probabilities: Array, noun: str) -> tuple[NDArray[np.intp], tuple[str, ...]]:
    """The rows to draw: all, in order, or if there are too many the most probable, with a note."""
    count = len(log_probabilities)
    if count <= MOST_ROWS:
        return np.arange(count), ()
    best = np.sort(np.argpartition(-log_probabilities, MOST_ROWS)[:MOST_ROWS])
    best = best[np.argsort(-log_probabilities[best], kind="stable")]
    return best, (f"The {MOST_ROWS} most probable of {count:,} {noun} are shown.",)


def before_and_after(log_prior: Array, log_posterior: Array) -> list[Series]:
    return [
        Series("prior", GREY, np.exp(log_prior), format_probabilities(log_prior)),
        Series("posterior", BLUE, np.exp(log_posterior), format_probabilities(log_posterior)),
    ]
