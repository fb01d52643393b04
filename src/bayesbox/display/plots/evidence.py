"""An axis of Bayes factors: logarithmic, with the conventional bands of evidence."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator

from bayesbox.checks import Array
from bayesbox.display.numbers import EVIDENCE_GRADES, format_number
from bayesbox.display.plots.chart import BLUE, ORANGE, PLAIN, ink, shortened

_LOG_10 = math.log(10)
_LARGEST_POWER = 100
"""Past 10 to this power, matplotlib's log scale may overflow; the powers are plotted instead."""


@dataclass(frozen=True)
class EvidenceAxis:
    """From 10^lower to 10^upper. `rivals` are what large values and small values speak for."""

    lower: float
    upper: float
    rivals: tuple[str, str]
    certain: tuple[float, ...] = ()
    """Any infinite logs, which are drawn at the ends and marked there as 0 or ∞."""

    @classmethod
    def around(cls, log_bfs: Array, rivals: tuple[str, str]) -> "EvidenceAxis":
        """Room for these natural logs, and for the bands on both sides of 1."""
        powers = log_bfs[np.isfinite(log_bfs)] / _LOG_10
        lower, upper = powers.min(initial=-0.6), powers.max(initial=0.6)
        margin = 0.07 * (upper - lower)
        certain = tuple(end for end in (-np.inf, np.inf) if (log_bfs == end).any())
        lower -= margin * (4 if -np.inf in certain else 1)
        upper += margin * (4 if np.inf in certain else 1)
        return cls(float(lower), float(upper), rivals, certain)

    @property
    def is_log_scale(self) -> bool:
        return max(-self.lower, self.upper) < _LARGEST_POWER

    def places(self, log_bfs: Array) -> Any:
        """Where natural logs lie on the axis."""
        inset = 0.03 * (self.upper - self.lower)
        return self._at(np.clip(log_bfs / _LOG_10, self.lower + inset, self.upper - inset))

    def _at(self, powers: Any) -> Any:
        return 10.0 ** np.asarray(powers) if self.is_log_scale else powers

    def draw(self, ax: Axes, *, upright: bool, room: int = 0) -> None:
        """Set up the y axis if `upright`, and otherwise the x axis, which has `room` letters."""
        side = "y" if upright else "x"
        axis = ax.yaxis if upright else ax.xaxis
        ax.set(**{f"{side}scale": "log" if self.is_log_scale else "linear"})
        gap = 0.15 * (self.upper - self.lower)
        lower = self.lower + gap * (-np.inf in self.certain)
        upper = self.upper - gap * (np.inf in self.certain)
        powers = evidence_ticks(lower, upper, 9 if upright else max(room // 8, 2))
        axis.set_ticks(
            [*self._at(powers), *self.places(np.array(self.certain))],
            [*map(evidence_text, powers), *("∞" if end > 0 else "0" for end in self.certain)],
        )
        axis.set_minor_locator(NullLocator())
        (ax.axhline if upright else ax.axvline)(self._at(0.0), color=ink(), linewidth=0.7)
        edges = [*np.log10(list(EVIDENCE_GRADES)), np.inf]
        for sign, colour, rival in zip((1, -1), (BLUE, ORANGE), self.rivals, strict=True):
            for grade, (words, band) in enumerate(
                zip(EVIDENCE_GRADES.values(), pairwise(edges), strict=True)
            ):
                start, end = np.clip(sign * np.array(band), self.lower, self.upper)
                shade = ax.axhspan if upright else ax.axvspan
                alpha = 0.03 + 0.04 * grade
                shade(*self._at([start, end]), color=colour, alpha=alpha, linewidth=0, zorder=0)
                self._label(ax, words, rival, start, end, upright, room)
        ax.set(**{f"{side}lim": self._at([self.lower, self.upper])})

    def _label(
        self, ax: Axes, words: str, rival: str, start: float, end: float, upright: bool, room: int
    ) -> None:
        """Name a band, outside the axes, if it is wide enough."""
        share, middle = abs(end - start) / (self.upper - self.lower), self._at((start + end) / 2)
        style: Any = {"size": "x-small", "textcoords": "offset points", **PLAIN}
        if upright and share > 0.045:
            text, place = f"{words} for {shortened([rival], 10)[0]}", ("axes fraction", "data")
            ax.annotate(text, (1, middle), (4, 0), xycoords=place, va="center", **style)
        elif not upright and share * room > 0.7 * len(words):
            place = ("data", "axes fraction")
            ax.annotate(words, (middle, 1), (0, -2), xycoords=place, ha="center", va="top", **style)


def evidence_ticks(lower: float, upper: float, most: int) -> list[float]:
    """Powers of ten at which to mark an axis: the edges of the bands, if there is room."""
    edges = np.log10([1 / 1000, 1 / 300, 1 / 100, 1 / 30, 1 / 10, 1 / 3, 1])
    ticks = np.unique([edges, -edges])
    if (upper - lower) * 2 > most + 1 or max(-lower, upper) > 3.4:
        ticks = np.asarray(MaxNLocator(most, integer=True).tick_values(lower, upper))
    return [float(tick) for tick in ticks if lower <= tick <= upper]


def evidence_text(power: float) -> str:
    """A Bayes factor, from its power of ten.

    >>> evidence_text(-1), evidence_text(2), evidence_text(500)
    ('1/10', '100', '1e500')
    """
    if abs(power) > 3.5:
        return f"1e{power:.0f}" if abs(power) < 1e6 else f"10^{format_number(power)}"
    return ("1/" if power < 0 else "") + format_number(10 ** abs(power))
