"""What every chart has: its words, its colours and a frame that keeps them clear of the data."""

import math
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from bayesbox.checks import Array
from bayesbox.display.numbers import ELLIPSIS
from bayesbox.display.render import visible

# From Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
BLUE, ORANGE, GREY = "#0072B2", "#E69F00", "#8C8C8C"
PALETTE = (BLUE, ORANGE, "#009E73", "#CC79A7", "#56B4E9", "#D55E00")

PLAIN: Mapping[str, Any] = {"parse_math": False, "usetex": False}
"""Text properties under which a dollar sign is a dollar sign."""

LONGEST_LABEL = 28

Legend: TypeAlias = list[tuple[Artist, str]]

_LETTER_WIDTH = 0.56
"""The width of an average letter, as a share of the font's size."""
_SMALL = 0.833
"""matplotlib's "small", as a share of the font's size."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Chart(ABC):
    """One panel. The title and the legend go above the data, and the notes below."""

    title: str
    x_label: str = ""
    y_label: str = ""
    notes: tuple[str, ...] = ()

    @property
    def height(self) -> float:
        """In inches, when the chart has a figure to itself."""
        return 3.9 + 0.2 * len(self.notes)

    @property
    def row_labels(self) -> Iterable[str]:
        """Words to the left of the axes, which take room from them."""
        return ()

    @abstractmethod
    def _draw(self, ax: Axes) -> Legend:
        """Draw the data."""

    @np.errstate(all="ignore")
    def draw(self, ax: Axes) -> None:
        ax.spines[["top", "right"]].set_visible(False)
        legend = self._draw(ax)
        room = self.room(ax)
        ax.set_xlabel(wrapped(self.x_label, room, 2), **PLAIN)
        ax.set_ylabel(wrapped(self.y_label, 32, 2), **PLAIN)
        pad = 8 + _legend(ax, legend, room) * 1.4 * _SMALL * rcParams["font.size"]
        title = wrapped(self.title, int(room / 1.12), 3)
        ax.set_title(title, loc="left", pad=pad, fontsize="medium", fontweight="bold", **PLAIN)
        if self.notes:
            notes = "\n".join(wrapped(note, int(room / _SMALL), 4) for note in self.notes)
            place: Any = {"xycoords": (ax.transAxes, ax.xaxis.label), "textcoords": "offset points"}
            ax.annotate(notes, (0, 0), (0, -6), va="top", size="small", **place, **PLAIN)

    def room(self, ax: Axes) -> int:
        """About how many letters fit across the axes, once the figure has been laid out."""
        letters = ax.bbox.width / ax.figure.dpi * 72 / (_LETTER_WIDTH * rcParams["font.size"])
        longest = max(map(len, self.row_labels), default=0)
        return max(int(letters - max(min(longest, LONGEST_LABEL) - 10, 0)), 16)


def _legend(ax: Axes, entries: Legend, room: int) -> int:
    """Put a legend between the title and the data, and return its number of rows."""
    if not entries:
        return 0
    handles, names = zip(*entries, strict=True)
    labels = shortened(names, max(int(room / _SMALL) - 6, 16))
    for rows in range(1, len(labels) + 1):
        columns = [labels[start : start + rows] for start in range(0, len(labels), rows)]
        if sum(max(map(len, column)) + 6 for column in columns) * _SMALL <= room:
            break
    spacing = {"borderpad": 0, "borderaxespad": 0, "labelspacing": 0.3, "columnspacing": 1.2}
    legend = ax.legend(
        handles,
        ["-"] * len(labels),  # matplotlib may skip a label that starts with an underscore
        loc="lower left",
        bbox_to_anchor=(0, 1.015),
        ncols=len(columns),
        frameon=False,
        fontsize="small",
        handlelength=1.6,
        handletextpad=0.5,
        **spacing,
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set(text=label, **PLAIN)
    return math.ceil(len(labels) / len(columns))


def wrapped(text: str, width: int, lines: int) -> str:
    return textwrap.fill(visible(text), width, max_lines=lines, placeholder=ELLIPSIS)


def shortened(labels: Iterable[str], limit: int = LONGEST_LABEL) -> list[str]:
    """Long labels lose their middles, since it is often the ends that tell them apart.

    >>> shortened(["a very long name, part 1", "short"], 12)
    ['a very…art 1', 'short']
    """
    head, tail = limit // 2, (limit - 1) // 2
    texts = map(visible, labels)
    return [text if len(text) <= limit else text[:head] + ELLIPSIS + text[-tail:] for text in texts]


def label_rows(ax: Axes, labels: Iterable[str]) -> None:
    """Name the rows 0, 1, ... from the top down, each on at most two lines."""
    names = shortened(labels, 2 * LONGEST_LABEL - 6)
    lines = [textwrap.fill(name, LONGEST_LABEL) for name in names]
    lines = [
        text if text.count("\n") < 2 else f"{name[:LONGEST_LABEL]}\n{name[LONGEST_LABEL:]}"
        for name, text in zip(names, lines, strict=True)
    ]
    ax.set_yticks(range(len(lines)), lines, linespacing=0.95, **PLAIN)
    ax.set_ylim(len(lines) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)


def number_x_axis(ax: Axes, room: int, *, integer: bool = False) -> None:
    """Ticks written out in full, however narrow the range, and few enough not to touch."""
    lower, upper = ax.get_xlim()
    size = max(abs(lower), abs(upper))
    letters = 4 + math.log10(size / (upper - lower) * 10) + min(abs(math.log10(size)), 5)
    count = int(np.clip(room // letters, 2, 9))
    ax.xaxis.set_major_locator(MaxNLocator(count, steps=[1, 2, 5, 10], integer=integer))
    ax.ticklabel_format(
        axis="x", useOffset=False, scilimits=(-5, 12 if size > 1e3 * (upper - lower) else 8)
    )


def thinned(x: Array, y: Array, bins: int = 1500) -> tuple[Array, Array]:
    """A long line with only the lowest and highest point of each stretch, so that no spike is lost.

    >>> thinned(np.arange(6.0), np.array([0, 5, 1, 2, 2, -3.0]), bins=2)[1]
    array([ 0.,  5.,  2., -3.])
    """
    if len(x) <= 2 * bins:
        return x, y
    length = math.ceil(len(x) / bins)
    starts = np.arange(0, len(x), length)
    stretches = np.pad(y, (0, -len(y) % length), mode="edge").reshape(-1, length)
    is_void = np.isnan(stretches)
    lowest = starts + np.where(is_void, np.inf, stretches).argmin(axis=1)
    highest = starts + np.where(is_void, -np.inf, stretches).argmax(axis=1)
    kept = np.unique([0, *lowest, *highest, len(x) - 1])
    return x[kept], y[kept]


def ink() -> Any:
    """The colour of text in the user's style."""
    return rcParams["text.color"]
