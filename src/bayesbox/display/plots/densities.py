"""Distributions over a line: curves for their densities, and stems for their atoms."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from bayesbox.checks import Array
from bayesbox.display.plots.chart import GREY, ORANGE, Chart, Legend, ink, number_x_axis, thinned

_MOST_STEMS, _MOST_DOTS = 45, 160
_HEADROOM = 1.08


def _nothing() -> Array:
    return np.empty(0)


@dataclass(frozen=True, eq=False)
class Layer:
    """One distribution. A grey one is a backdrop: it is dashed, and may run off the top."""

    name: str
    colour: str
    x: Array = field(default_factory=_nothing)
    density: Array = field(default_factory=_nothing)
    atoms: Array = field(default_factory=_nothing)
    probabilities: Array = field(default_factory=_nothing)
    width: float = 1.8

    @property
    def peak(self) -> float:
        """The greatest density, unless that is a pole or a spike that would flatten real mass."""
        heights = np.nan_to_num(self.density, posinf=np.inf)
        order = np.argsort(heights)
        widths = np.gradient(self.x)[order]
        usual = widths.cumsum() <= 0.98 * widths.sum()
        level = heights[order][usual].max(initial=0)
        is_mass_hidden = heights[order][usual] @ widths[usual] > 0.1
        is_cut = heights.max() == np.inf or (heights.max() > 15 * level and is_mass_hidden)
        return float(1.5 * level if is_cut else heights.max())


@dataclass(frozen=True, kw_only=True, eq=False)
class Densities(Chart):
    """Where there are both densities and atoms, the atoms have their own axis on the right."""

    layers: Sequence[Layer]
    limits: tuple[float, float]
    interval: tuple[str, float, float] | None = None
    """A named range to shade under the last layer."""
    region: tuple[str, float, float] | None = None
    """A named range to shade from top to bottom."""
    rule: tuple[str, float] | None = None
    """A named vertical line."""
    heights: tuple[str, float, Sequence[float]] | None = None
    """A named place, with the density of each layer there."""

    def _draw(self, ax: Axes) -> Legend:
        curves = [layer for layer in self.layers if layer.density.any()]
        likeliest = _top([(x.probabilities.max(initial=0), x) for x in self.layers])
        top = _top([(layer.peak, layer) for layer in curves]) if curves else likeliest
        has_both = bool(curves) and any(layer.atoms.size for layer in self.layers)
        # Beside a density, an atom's height is its share of all the probability.
        unit = top if has_both else 1.0
        legend: Legend = []
        for position, layer in enumerate(self.layers):
            y = np.minimum(layer.density, 10 * top)
            handles = [_line(ax, layer, layer.x, y)] if layer.x.size else []
            handles += [self._atoms(ax, position, unit)] if layer.atoms.size else []
            legend += [(handle, layer.name) for handle in handles[:1]]
        legend += self._marks(ax, top)
        ax.set(xlim=self.limits, ylim=(0, top * _HEADROOM))
        ax.yaxis.set_major_formatter("{x:.6g}")
        is_whole = not curves and all((layer.atoms % 1 == 0).all() for layer in self.layers)
        number_x_axis(ax, self.room(ax), integer=is_whole)
        if has_both:
            scaling: Any = lambda y: y / top, lambda p: p * top
            right = ax.secondary_yaxis("right", functions=scaling)
            right.set_ylabel("probability of a single value (stems)")
        return legend if len(legend) > 1 else []

    def _atoms(self, ax: Axes, position: int, unit: float) -> Artist:
        layer = self.layers[position]
        x, y = layer.atoms, layer.probabilities * unit
        if len(x) > _MOST_DOTS:
            return _line(ax, layer, *thinned(x, y))
        size = 1.7 * layer.width
        if len(x) <= _MOST_STEMS:
            # Stems at one value stand side by side.
            span = self.limits[1] - self.limits[0]
            rivals = [np.isin(x, other.atoms) for other in self.layers]
            rank, count = sum(rivals[:position], np.zeros(len(x))), sum(rivals)
            step = min(0.014 * span, np.diff(x).min(initial=np.inf) / (len(self.layers) + 1))
            x, size = x + (rank - (count - 1) / 2) * step, 6.0 if len(x) < 16 else 4.0
            ax.vlines(x, 0, y, color=layer.colour, linewidth=size / 3.5)
        is_inside = layer.colour != GREY
        return ax.plot(x, y, "o", color=layer.colour, markersize=size, clip_on=not is_inside)[0]

    def _marks(self, ax: Axes, top: float) -> Legend:
        legend: Legend = []
        if self.interval:
            name, lower, upper = self.interval
            last = self.layers[-1]
            inside = (last.x >= lower) & (last.x <= upper)
            y = np.minimum(last.density[inside], 10 * top)
            area = ax.fill_between(last.x[inside], y, color=last.colour, alpha=0.2, linewidth=0)
            legend.append((area, name))
        if self.region:
            name, *ends = self.region
            band = ax.axvspan(*np.clip(ends, *self.limits), color=ORANGE, alpha=0.22, linewidth=0)
            legend.append((band, name))
        if self.rule:
            name, x = self.rule
            legend.append((ax.axvline(x, color=ink(), linewidth=1, linestyle=":"), name))
        if self.heights:
            name, x, heights = self.heights
            shown = [height for height in heights if height <= top * _HEADROOM]
            style = {"markerfacecolor": ORANGE, "markeredgecolor": ink(), "color": ink()}
            (dots,) = ax.plot([x] * len(shown), shown, "o:", linewidth=1, clip_on=False)
            dots.set(zorder=3, in_layout=bool(shown), **style)
            legend.append((dots, name))
        return legend


def _line(ax: Axes, layer: Layer, x: Array, y: Array) -> Artist:
    style = "--" if layer.colour == GREY else "-"
    return ax.plot(x, y, style, color=layer.colour, linewidth=layer.width)[0]


def _top(peaks: Sequence[tuple[float, Layer]]) -> float:
    """The height of the axes. A backdrop may not flatten what is in front of it."""
    front = max((peak for peak, layer in peaks if layer.colour != GREY), default=0)
    highest = max(peak for peak, _ in peaks)
    return (min(highest, 4 * front) if front else highest) or 1.0
