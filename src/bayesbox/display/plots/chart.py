"""What every chart has: its words, its colours and a frame that keeps them clear of the data."""

import math
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias
from unicodedata import east_asian_width

import numpy as np
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import ScaledTranslation

from bayesbox.checks import Array
from bayesbox.display.numbers import ELLIPSIS
from bayesbox.display.render import visible

# From Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
BLUE, ORANGE, GREY = "#0072B2", "#E69F00", "#8C8C8C"
PALETTE = (BLUE, ORANGE, "#009E73", "#CC79A7", "#56B4E9", "#D55E00")

PLAIN: Mapping[str, Any] = {"parse_math": False, "usetex": False}
"""Text properties under which a dollar sign is a dollar sign."""

LONGEST_LABEL = 25

Legend: TypeAlias = list[tuple[Artist, str]]

_LETTER_WIDTH = 0.56
"""The width of an average letter, as a share of the font's size."""
_SMALL = 0.833
"""matplotlib's "small", as a share of the font's size."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Chart(ABC):
    """One panel. The title goes above the data, and the legend and the notes below."""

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
        # The title and the notes may partly overhang what a subclass puts right of the axes.
        room = (room + Chart.room(self, ax)) // 2
        title = wrapped(self.title, int(room / 1.12), 3)
        ax.set_title(title, fontsize="medium", fontweight="bold", **PLAIN)
        last = _legend(ax, legend, room) if legend else ax.xaxis.label
        if self.notes:
            notes = "\n".join(wrapped(note, int(room / _SMALL), 4) for note in self.notes)
            place: Any = {"xycoords": (ax.transAxes, last), "textcoords": "offset points"}
            ax.annotate(notes, (0, 0), (0, -6), va="top", size="small", **place, **PLAIN)

    def room(self, ax: Axes) -> int:
        """About how many letters fit across the axes, once the figure has been laid out."""
        letters = ax.bbox.width / ax.figure.dpi * 72 / (_LETTER_WIDTH * rcParams["font.size"])
        longest = max(map(len, self.row_labels), default=0)
        return max(int(letters - max(min(longest, LONGEST_LABEL) - 10, 0)), 16)


def _legend(ax: Axes, entries: Legend, room: int) -> Artist:
    """Under the x axis, where it hides no data, and a new title cannot run into it."""
    handles, names = zip(*entries, strict=True)
    labels = shortened(names, max(int(room / _SMALL) - 6, 16))
    widths = [len(label) * 100 / _fitting(label, 100) + 6 for label in labels]
    for rows in range(1, len(labels) + 1):
        columns = [widths[start : start + rows] for start in range(0, len(labels), rows)]
        if sum(map(max, columns)) * _SMALL <= room:
            break
    spacing = {"borderpad": 0, "borderaxespad": 0, "labelspacing": 0.3, "columnspacing": 1.2}
    drop = (ax.bbox.y0 - (ax.xaxis.get_tightbbox() or ax.bbox).y0) / ax.figure.dpi + 0.08
    legend = ax.legend(
        handles,
        ["-"] * len(labels),  # matplotlib may skip a label that starts with an underscore
        loc="upper left",
        bbox_to_anchor=(0, 0),
        bbox_transform=ax.transAxes + ScaledTranslation(0, -drop, ax.figure.dpi_scale_trans),
        ncols=len(columns),
        frameon=False,
        fontsize="small",
        handlelength=1.6,
        handletextpad=0.5,
        **spacing,
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set(text=label, **PLAIN)
    return legend


def _fitting(text: str, room: int) -> int:
    """How many letters of this text fit where `room` average letters would."""
    broad = sum(c in "WM@" or east_asian_width(c) in "WF" for c in text)
    breadth = 0.9 + (0.8 * broad + 0.35 * sum(map(str.isupper, text))) / max(len(text), 1)
    return int(room / max(breadth, 1))


def wrapped(text: str, room: int, lines: int) -> str:
    text = visible(text)
    return textwrap.fill(text, _fitting(text, room), max_lines=lines, placeholder=ELLIPSIS)


def shortened(labels: Iterable[str], limit: int = LONGEST_LABEL) -> list[str]:
    """Long labels lose their middles, since it is often the ends that tell them apart.

    >>> shortened(["a very long name, part 1", "short"], 12)
    ['a very…art 1', 'short']
    """

    def short(text: str) -> str:
        most = _fitting(text, limit)
        return text if len(text) <= most else text[: most // 2] + ELLIPSIS + text[1 - most // 2 :]

    return [short(visible(label)) for label in labels]


def label_rows(ax: Axes, labels: Iterable[str]) -> None:
    """Name the rows 0, 1, ... from the top down, each on at most two lines."""

    def folded(name: str) -> str:
        most = _fitting(name, LONGEST_LABEL)
        between_words = textwrap.wrap(name, most)
        return "\n".join(between_words if len(between_words) <= 2 else [name[:most], name[most:]])

    lines = list(map(folded, shortened(labels, 2 * LONGEST_LABEL - 6)))
    ax.set_yticks(range(len(lines)), lines, linespacing=0.95, **PLAIN)
    ax.set_ylim(len(lines) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)


def number_x_axis(ax: Axes, room: int, *, integer: bool = False) -> None:
    """Ticks written out in full, however narrow the range, and few enough not to touch."""
    lower, upper = ax.get_xlim()
    size = max(abs(lower), abs(upper))
    letters = 5 + 1.3 * math.log10(size / (upper - lower) * 10) + min(abs(math.log10(size)), 5)
    count = int(np.clip(room // letters, 2, 9))
    steps = [1, 2, 5, 10] if count > 3 else [1, 2, 3, 4, 5, 10]
    ax.xaxis.set_major_locator(MaxNLocator(count, steps=steps, integer=integer))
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
