"""A batch as rows, a line or a heat map, against whatever varies over it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bayesbox.checks import Array
from bayesbox.display.calls import Typed
from bayesbox.display.numbers import format_distinct
from bayesbox.display.plots.chart import Chart
from bayesbox.display.plots.heat_map import HeatMap
from bayesbox.display.plots.lines import Line, Lines
from bayesbox.display.plots.rows import MOST_ROWS, EvidenceDots
from bayesbox.errors import InputError

LONGEST_SIDE = 300


@dataclass(frozen=True, eq=False)
class Dimension:
    """One axis of a batch: what varies along it, or else the positions."""

    name: str
    values: Any
    is_ordered: bool = False

    @property
    def is_numeric(self) -> bool:
        return bool(self.values.dtype.kind in "fiu")

    @property
    def texts(self) -> list[str]:
        if self.values.dtype.kind == "f":
            is_whole = (self.values % 1 == 0).all() and abs(self.values).max() < 1e15
            if is_whole:
                return [f"{x:.0f}" for x in self.values]
            # An even grid through 0 may miss it by rounding.
            is_zero = (self.values.min() < 0) & (abs(self.values) < 1e-14 * self.values.max())
            return format_distinct(np.where(is_zero, 0, self.values))
        return list(map(str, self.values))

    def lines(self, lines: Sequence[Line], **words: Any) -> Lines:
        x = self.values.astype(float) if self.is_numeric else np.arange(float(len(self.values)))
        order = slice(None, None, 1 if x[0] <= x[-1] else -1)
        x = x[order]
        return Lines(
            x=x,
            x_label=self.name if self.is_numeric else f"{self.name} (numbered in order)",
            lines=[
                Line(name, y[order], band and (band[0][order], band[1][order]))
                for name, y, band in lines
            ],
            is_joined=self.is_ordered,
            **words,
        )


@dataclass(frozen=True, eq=False)
class Layout:
    """The problems to draw, by their flat positions, in one or two dimensions."""

    positions: Any
    dimensions: Sequence[Dimension]
    size: int

    @classmethod
    def of(cls, shape: tuple[int, ...], varying: Mapping[str, Any], noun: str) -> "Layout":
        """An axis is named after the first of the `varying` arrays that runs along it alone."""
        size, axes = math.prod(shape), [axis for axis, length in enumerate(shape) if length > 1]
        if not size:
            raise InputError("this batch is empty, so there is nothing to plot")
        if len(axes) > 2 or not axes:
            return cls(np.arange(size), [Dimension(noun, np.arange(size))], size)
        names = [noun] if len(axes) == 1 else [f"position along axis {axis}" for axis in axes]
        dimensions = [_dimension(shape, a, varying, x) for a, x in zip(axes, names, strict=True)]
        return cls(np.arange(size).reshape([shape[axis] for axis in axes]), dimensions, size)

    def sampled(self, longest: int) -> "Layout":
        """Evenly spaced problems, no more than `longest` along a dimension."""
        steps = [slice(None, None, math.ceil(n / longest)) for n in self.positions.shape]
        dimensions = [
            Dimension(d.name, d.values[step], d.is_ordered)
            for d, step in zip(self.dimensions, steps, strict=True)
        ]
        return Layout(self.positions[*steps], dimensions, self.size)

    @property
    def has_few_rows(self) -> bool:
        """Whether each problem is best given a labelled row."""
        most = 2 if self.dimensions[0].is_ordered else MOST_ROWS
        return len(self.dimensions) == 1 and self.size <= most

    def notes(self, values: Array) -> tuple[str, ...]:
        shown, failed = self.positions.size, np.count_nonzero(np.isnan(values))
        notes = [f"{shown:,} of the {self.size:,} problems are drawn, evenly spaced."]
        notes *= shown < self.size
        where = "grey" if len(self.dimensions) == 2 else "left out"
        if failed:
            return (*notes, f"No answer for {failed:,} of {shown:,} ({where}).")
        return tuple(notes)

    def heat_map(self, values: Array, **words: Any) -> HeatMap:
        down, across = self.dimensions
        words.setdefault("notes", self.notes(values))
        return HeatMap(
            values=values,
            x_names=across.texts,
            y_names=down.texts,
            x_label=across.name,
            y_label=down.name,
            **words,
        )


def _dimension(
    shape: tuple[int, ...], axis: int, varying: Mapping[str, Any], otherwise: str
) -> Dimension:
    for name, array in varying.items():
        padded = (1,) * (len(shape) - np.ndim(array)) + np.shape(array)
        if len(padded) == len(shape) and np.size(array) == padded[axis] == shape[axis]:
            found = Dimension(name, np.ravel(array), is_ordered=True)
            if not found.is_numeric:
                return Dimension(name, found.values)
            steps = np.diff(found.values.astype(float))
            if np.isfinite(steps).all() and ((steps > 0).all() or (steps < 0).all()):
                return found
    return Dimension(otherwise, np.arange(shape[axis]))


def parameters(subject: Typed, prefix: str = "") -> dict[str, Array]:
    """The arrays that a prior or a likelihood was built from, by their arguments' names."""
    found = {}
    for name, value in vars(subject).items():
        if isinstance(value, np.ndarray) and not name.startswith(("_", "log_")):
            found[prefix + name] = value
        elif name == "whole":  # a prior that has been restricted
            found |= parameters(value, prefix)
    return found


def evidence_chart(
    layout: Layout, log_bfs: Array, *, title: str, name: str, rivals: tuple[str, str]
) -> Chart:
    """A batch of Bayes factors, given by their logs, and called `name`."""
    if len(layout.dimensions) == 2:
        layout = layout.sampled(LONGEST_SIDE)
        logs = np.ravel(log_bfs)[layout.positions]
        return layout.heat_map(logs, title=title, value_label=name, is_evidence=True)
    (along,), logs = layout.dimensions, np.ravel(log_bfs)
    words: Any = {"title": title, "rivals": rivals}
    if layout.has_few_rows:
        return EvidenceDots(
            labels=along.texts, log_bfs=logs, x_label=name, y_label=along.name, **words
        )
    return along.lines([Line("", logs)], y_label=name, notes=layout.notes(logs), **words)
