"""A row for each of a few things: a forest plot of estimates, or dots on an axis of evidence."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from bayesbox.checks import Array
from bayesbox.display.numbers import format_distinct, format_from_log
from bayesbox.display.plots.chart import (
    BLUE,
    LONGEST_LABEL,
    ORANGE,
    Chart,
    Legend,
    ink,
    label_rows,
    number_x_axis,
)
from bayesbox.display.plots.evidence import EvidenceAxis

MOST_ROWS = 40

_LONGEST_FIGURES = 32


@dataclass(frozen=True, kw_only=True, eq=False)
class _Rows(Chart):
    labels: Sequence[str]

    @property
    def height(self) -> float:
        is_tall = max(map(len, self.labels)) > LONGEST_LABEL
        return super().height - 2.5 + len(self.labels) * (0.33 if is_tall else 0.24)

    @property
    def row_labels(self) -> Iterable[str]:
        return self.labels

    def _figures(self, ax: Axes, texts: Iterable[str]) -> None:
        """A column of figures to the right of the rows."""
        place: Any = {"xycoords": ("axes fraction", "data"), "textcoords": "offset points"}
        for row, text in enumerate(texts):
            ax.annotate(text, (1, row), (6, 0), va="center", size="small", **place)


@dataclass(frozen=True, kw_only=True, eq=False)
class Forest(_Rows):
    """Estimates with their intervals. The last `pooled` rows sum up the others, as diamonds."""

    estimates: Array
    lower: Array
    upper: Array
    pooled: int = 0
    weights: Array | None = None
    """Of the rows that are not pooled: the area of each one's square."""
    null: float | None = None
    expected: tuple[str, Array] | None = None
    """A named value to mark in each row."""

    @cached_property
    def texts(self) -> list[str]:
        """Each row's figures, unless they would leave no room for the picture."""
        rows = zip(self.estimates, self.lower, self.upper, strict=True)
        texts = [
            "no answer" if np.isnan(row[0]) else "{} [{}, {}]".format(*_to_one_place(*row))
            for row in rows
        ]
        return texts if max(map(len, texts)) <= _LONGEST_FIGURES else [""]

    def room(self, ax: Axes) -> int:
        return max(super().room(ax) - max(int(0.8 * max(map(len, self.texts))) - 2, 0), 22)

    def _draw(self, ax: Axes) -> Legend:
        count = len(self.labels) - self.pooled
        rows = np.arange(count)
        areas = 25 if self.weights is None else 8 + 70 * self.weights / self.weights.max()
        ax.hlines(rows, self.lower[:count], self.upper[:count], color=BLUE, linewidth=1.4)
        ax.scatter(self.estimates[:count], rows, areas, color=BLUE, marker="s", linewidths=0)
        for row in range(count, len(self.labels)):
            x = self.lower[row], self.estimates[row], self.upper[row], self.estimates[row]
            y = row + np.array([0, 0.32, 0, -0.32])
            ax.fill(x, y, facecolor=ORANGE, edgecolor=ink(), linewidth=0.7)
        if self.pooled:
            ax.axhline(count - 0.5, color=ink(), linewidth=0.5)
        left, right = ax.get_xlim()
        if self.null is not None and abs(self.null - (left + right) / 2) < 5 * (right - left):
            ax.axvline(self.null, color=ink(), linewidth=1, linestyle=":")
        label_rows(ax, self.labels)
        self._figures(ax, self.texts)
        legend: Legend = []
        if self.expected:
            name, values = self.expected
            (marks,) = ax.plot(values, rows, "|", color=ORANGE, markersize=13, markeredgewidth=2.5)
            legend.append((marks, name))
        number_x_axis(ax, self.room(ax))
        return legend


def _to_one_place(estimate: float, lower: float, upper: float) -> list[str]:
    """All three to the decimal place that gives the interval's width two or three digits."""
    if not (1e-6 < upper - lower < 1e7):
        return format_distinct([estimate, lower, upper])
    places = max(1 - math.floor(math.log10(upper - lower)), 2 if upper - lower < 10 else 0)
    return [f"{x:z.{places}f}" for x in (estimate, lower, upper)]


@dataclass(frozen=True, kw_only=True, eq=False)
class EvidenceDots(_Rows):
    """A Bayes factor for each label, given by its log. NaN stands for no answer."""

    log_bfs: Array
    rivals: tuple[str, str]

    def room(self, ax: Axes) -> int:
        return max(super().room(ax) - 6, 20)

    def _draw(self, ax: Axes) -> Legend:
        axis = EvidenceAxis.around(self.log_bfs, self.rivals)
        axis.draw(ax, upright=False, room=self.room(ax))
        rows, places = np.arange(len(self.labels)), axis.places(self.log_bfs)
        ax.hlines(rows, axis.places(np.zeros(1)), places, color=ink(), linewidth=0.8)
        ax.plot(places, rows, "o", color=BLUE, clip_on=False)
        label_rows(ax, self.labels)
        ax.set_ylim(top=-1.2)  # room for the names of the bands
        texts = ["no answer" if np.isnan(log) else format_from_log(log) for log in self.log_bfs]
        self._figures(ax, texts)
        return []
