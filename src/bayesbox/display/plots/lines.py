"""Values against one quantity: power against n, or evidence against a prior's scale."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter

from bayesbox.checks import Array
from bayesbox.display.plots.chart import PALETTE, Chart, Legend, ink, number_x_axis, thinned
from bayesbox.display.plots.evidence import EvidenceAxis

MOST_LINES = len(PALETTE)
PROBABILITY = (-0.02, 1.02)
"""Limits that keep a line at 0 or 1 clear of the frame."""

_MOST_MARKERS, _MOST_DOTS = 30, 3000
_DASHES: Any = ("-", "--", "-.", ":")


class Line(NamedTuple):
    name: str
    y: Array
    band: tuple[Array, Array] | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Lines(Chart):
    """Lines over one ascending `x`, which gets a log scale if its steps grow.

    With `rivals`, each y is the log of a Bayes factor for the first of them over the second.
    """

    x: Array
    lines: Sequence[Line]
    rivals: tuple[str, str] | None = None
    is_joined: bool = True
    """Whether neighbours belong together. If not, they are dots while they can be told apart."""
    y_limits: tuple[float, float] | None = None
    point: tuple[str, float, float] | None = None
    """A named place to mark."""
    levels: tuple[str, Sequence[float]] = ("", ())
    """Named heights to rule across."""

    def _draw(self, ax: Axes) -> Legend:
        place: Callable[[Any], Any] = np.asarray
        if self.rivals:
            marked = [*self.levels[1], *(self.point[2:] if self.point else ())]
            logs = np.concatenate([marked, *(line.y for line in self.lines)])
            axis = EvidenceAxis.around(logs, self.rivals)
            axis.draw(ax, upright=True)
            place = axis.places
        legend: Legend = []
        for position, line in enumerate(self.lines):
            colour = PALETTE[position % MOST_LINES]
            x, y = thinned(self.x, place(line.y))
            (drawn,) = ax.plot(x, y, color=colour, linewidth=1.8 if len(x) < 1000 else 0.8)
            is_dotted = not self.is_joined and len(self.x) <= _MOST_DOTS
            drawn.set_linestyle("none" if is_dotted else _DASHES[position % 4])
            # A value between two gaps has no line to show it.
            is_gap = np.pad(np.isnan(y), 1, constant_values=True)
            is_marked = is_dotted | (len(x) <= _MOST_MARKERS) | is_gap[:-2] & is_gap[2:]
            if is_marked.any():
                drawn.set(marker="o", markersize=4 if len(x) < 200 else 2, markevery=is_marked)
            if line.band:
                ax.fill_between(self.x, *line.band, color=colour, alpha=0.2, linewidth=0)
            if line.name:
                legend.append((drawn, line.name))
        name, levels = self.levels
        rules = [ax.axhline(place(y), color=ink(), linewidth=1, linestyle="--") for y in levels]
        legend += [(rule, name) for rule in rules[:1]]
        if self.point:
            name, x_at, y_at = self.point
            (dot,) = ax.plot(x_at, place(y_at), "D", color=ink(), markersize=6)
            legend.append((dot, name))
        self._frame(ax)
        return legend

    def _frame(self, ax: Axes) -> None:
        if not self.rivals:
            ax.yaxis.set_major_formatter("{x:.12g}")
        if self.y_limits:
            ax.set_ylim(self.y_limits)
        first, last = self.x[[0, -1]]
        if last > 8 * first > 0 and np.median(self.x) < 0.35 * last:
            ax.set_xscale("log")
            is_short = last < 300 * first
            ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if is_short else (1,), numticks=7))
            ax.xaxis.set_major_formatter("{x:g}")
            ax.xaxis.set_minor_formatter(NullFormatter())
        else:
            margin = 0.03 * (last - first) or 1
            ax.set_xlim(first - margin, last + margin)
            room = self.room(ax) - 10 * bool(self.rivals)
            number_x_axis(ax, room, integer=bool((self.x % 1 == 0).all()))
