"""A distribution's summary, in words and in columns."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayesbox.checks import Array
from bayesbox.display.batches import batch_note, batch_table
from bayesbox.display.document import Block, Table
from bayesbox.display.numbers import (
    abridged,
    format_from_log,
    format_log_probability,
    format_number,
    shown_rows,
)
from bayesbox.distributions.base import Distribution
from bayesbox.errors import status_labels
from bayesbox.numerics.batch import Rows, flat_rows
from bayesbox.numerics.parts import Parts

_SUMMARY = ("mean", "std", "median", "lower_95", "upper_95")


def summary_columns(distribution: Distribution) -> dict[str, ArrayLike]:
    """One row for each problem. The interval has equal tails."""
    atoms = distribution.parts.atoms
    columns: dict[str, ArrayLike]
    if atoms and atoms.labels is not None:
        columns = {"mode": np.ravel(distribution.mode())}
    else:
        levels = np.reshape([0.5, 0.025, 0.975], (3, *[1] * len(distribution.shape)))
        values = distribution.mean(), distribution.std(), *distribution.ppf(levels)
        columns = dict(zip(_SUMMARY, map(np.ravel, values), strict=True))
    if distribution.shape:
        columns["status"] = np.ravel(
            status_labels(np.broadcast_to(distribution.parts.status, distribution.shape))
        )
    return columns


def summary(distribution: Distribution, logs: dict[str, Array]) -> list[Block]:
    if distribution.shape:
        return _batch_summary(distribution, logs)
    atoms, blocks = distribution.parts.atoms, list[Block]()
    if not atoms or atoms.labels is None:
        blocks.append(Table(_headers(), [_cells(summary_columns(distribution), 0)], text_columns=0))
    if atoms:
        names: Any = atoms.labels or atoms.values.array
        weights = atoms.log_weights.array

        def cells(row: int) -> list[str]:
            name = str(names[row]) if atoms.labels else format_number(names[row], digits=8)
            is_alone = len(weights) == 1 and not distribution.parts.pieces
            return [name, format_log_probability(weights[row], certain=is_alone)]

        rows = abridged(len(weights), cells, keep=[int(weights.argmax())])
        blocks.append(Table(["exactly at", "probability"], rows))
    return blocks


def _batch_summary(distribution: Distribution, logs: dict[str, Array]) -> list[Block]:
    """Only the problems that are shown are summarised, so a large batch prints quickly."""
    shown = shown_rows(math.prod(distribution.shape))
    if not shown:
        return [batch_note(distribution.parts.status, distribution.shape)]
    columns = summary_columns(some_rows(distribution, np.array(shown)))
    headers = ["mode"] if "mode" in columns else _headers()

    def cells(problem: int) -> list[str]:
        row = shown.index(problem)
        summary = (
            [str(np.ravel(columns["mode"])[row])] if "mode" in columns else _cells(columns, row)
        )
        return [*(format_from_log(log[problem]) for log in logs.values()), *summary]

    table = batch_table(distribution.parts.status, distribution.shape, [*logs, *headers], cells)
    return [batch_note(distribution.parts.status, distribution.shape), table]


def _headers() -> list[str]:
    return ["mean", "SD", "median", "95% interval"]


def _cells(columns: dict[str, Any], row: int) -> list[str]:
    mean, std, median, lower, upper = (columns[name][row] for name in _SUMMARY)
    # Four digits of a narrow peak far from 0 would make every figure alike.
    with np.errstate(all="ignore"):
        digits = int(np.clip(np.nan_to_num(np.log10(abs(median) / (upper - lower))) + 3.5, 4, 15))
    noise = (1e-9 if np.isfinite(mean) else 1e-15) * (upper - lower) if lower < 0 < upper else 0
    figures = [0.0 if abs(x) < noise else x for x in (mean, median)]
    mean_text, median_text = (format_number(x, digits=digits) for x in figures)
    ends = [format_number(x, digits=digits) for x in (lower, upper)]
    return [
        "none" if np.isnan(mean) else mean_text,
        "none" if np.isnan(std) else format_number(std),
        median_text,
        " to ".join(ends),
    ]


class Excerpt(Distribution):
    """Some parts of a distribution, as one of their own."""

    def __init__(self, whole: Distribution, parts: Parts) -> None:
        self._whole, self._chosen = whole, parts

    def _parts(self) -> Parts:
        return self._chosen

    def text(self, brief: bool) -> str:
        return self._whole.text(brief)


def some_rows(batch: Distribution, rows: Rows) -> Excerpt:
    """The problems at these flat positions."""
    return Excerpt(batch, flat_rows(batch.parts, batch.shape, rows))
