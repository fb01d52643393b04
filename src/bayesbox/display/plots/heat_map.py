"""Values over two quantities, as colours."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.ticker import FuncFormatter

from bayesbox.checks import Array
from bayesbox.display.plots.chart import (
    BLUE,
    GREY,
    ORANGE,
    PLAIN,
    Chart,
    Legend,
    shortened,
    wrapped,
)
from bayesbox.display.plots.evidence import evidence_text, evidence_ticks

_LARGEST_POWER = 3.0
"""Colours stop deepening at a Bayes factor of 1000, or one huge value would bleach the rest."""


@dataclass(frozen=True, kw_only=True, eq=False)
class HeatMap(Chart):
    """`values` has a row for each y and a column for each x. NaN is grey."""

    values: Array
    x_names: Sequence[str]
    y_names: Sequence[str]
    value_label: str
    is_evidence: bool = False
    """Whether the values are logs of Bayes factors."""

    @property
    def row_labels(self) -> Iterable[str]:
        return self.y_names

    def room(self, ax: Axes) -> int:
        return max(super().room(ax) - 8, 16)

    def _draw(self, ax: Axes) -> Legend:
        values, colours, scale = self.values, colormaps["viridis"], Normalize()
        bar: dict[str, Any] = {}
        if self.is_evidence:
            powers = values / math.log(10)
            typical = np.median(np.nan_to_num(abs(powers), posinf=0))
            reach = min(
                np.fmax.reduce(abs(powers), None, initial=1), max(_LARGEST_POWER, 2 * typical)
            )
            values, scale = np.clip(powers, -reach, reach), Normalize(-reach, reach)
            colours = LinearSegmentedColormap.from_list(
                "", ["#8A5200", ORANGE, "white", "#56B4E9", BLUE]
            )
            bar = {
                "ticks": evidence_ticks(-reach, reach, 8),
                "format": FuncFormatter(lambda power, _: evidence_text(power)),
                "extend": "both" if (abs(powers) > reach).any() else "neither",
            }
        shown: Any = {"aspect": "auto", "origin": "lower", "interpolation": "nearest"}
        image = ax.imshow(values, cmap=colours.with_extremes(bad=GREY), norm=scale, **shown)
        key = ax.figure.colorbar(image, ax=ax, **bar)
        key.set_label(wrapped(self.value_label, 32, 2), **PLAIN)
        x_names = shortened(self.x_names, 14)
        across = max(self.room(ax) // (max(map(len, x_names)) + 2), 2)
        for axis, names, most in (ax.xaxis, x_names, across), (ax.yaxis, self.y_names, 12):
            stride = math.ceil(len(names) / min(most, 12))
            axis.set_ticks(range(0, len(names), stride), shortened(names[::stride]), **PLAIN)
        return []
