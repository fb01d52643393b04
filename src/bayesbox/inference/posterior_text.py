"""A posterior's summary, in words and in columns."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayesbox.checks import Array
from bayesbox.display.batches import batch_note, batch_table
from bayesbox.display.document import Block, Document, Facts, Table
from bayesbox.display.numbers import (
    abridged,
    format_error,
    format_from_log,
    format_log_probability,
    format_number,
    shown_rows,
)
from bayesbox.distributions.base import Distribution
from bayesbox.errors import status_labels
from bayesbox.numerics.batch import flat_rows
from bayesbox.numerics.parts import Parts

_SUMMARY = ("mean", "std", "median", "lower_95", "upper_95")


def summary_columns(belief: Distribution) -> dict[str, ArrayLike]:
    """One row for each problem. The interval has equal tails."""
    atoms = belief.parts.atoms
    columns: dict[str, ArrayLike]
    if atoms and atoms.labels is not None:
        columns = {"mode": np.ravel(belief.mode())}
    else:
        levels = np.reshape([0.5, 0.025, 0.975], (3, *[1] * len(belief.shape)))
        values = belief.mean(), belief.std(), *belief.ppf(levels)
        columns = dict(zip(_SUMMARY, map(np.ravel, values), strict=True))
    if belief.shape:
        columns["status"] = np.ravel(
            status_labels(np.broadcast_to(belief.parts.status, belief.shape))
        )
    return columns


def describe_belief(belief: Distribution, name: str) -> Document:
    return [name[0].upper() + name[1:], *_summary(belief, {})]


def describe_update(
    posterior: Distribution,
    facts: Sequence[tuple[str, str]],
    meaning: str,
    log_marginal: Any,
    log_error: Any,
) -> Document:
    facts = [*([("θ", meaning)] if meaning else []), *facts]
    if not posterior.shape:
        evidence = f"log {format_number(log_marginal, digits=8)} ± {format_error(log_error)}"
        facts.append(("Marginal likelihood", f"{format_from_log(log_marginal)} ({evidence})"))
    return [Facts(facts), *_summary(posterior, {"marginal likelihood": np.ravel(log_marginal)})]


def _summary(belief: Distribution, logs: dict[str, Array]) -> list[Block]:
    if belief.shape:
        return _batch_summary(belief, logs)
    atoms, blocks = belief.parts.atoms, list[Block]()
    if not atoms or atoms.labels is None:
        blocks.append(Table(_headers(), [_cells(summary_columns(belief), 0)], text_columns=0))
    if atoms:
        names: Any = atoms.labels or atoms.values.array
        weights = atoms.log_weights.array

        def cells(row: int) -> list[str]:
            name = str(names[row]) if atoms.labels else format_number(names[row], digits=8)
            is_alone = len(weights) == 1 and not belief.parts.pieces
            return [name, format_log_probability(weights[row], certain=is_alone)]

        rows = abridged(len(weights), cells, keep=[int(weights.argmax())])
        blocks.append(Table(["exactly at", "probability"], rows))
    return blocks


def _batch_summary(belief: Distribution, logs: dict[str, Array]) -> list[Block]:
    """Only the problems that are shown are summarised, so a large batch prints quickly."""
    shown = shown_rows(math.prod(belief.shape))
    if not shown:
        return [batch_note(belief.parts.status, belief.shape)]
    columns = summary_columns(_Rows(belief, shown))
    headers = ["mode"] if "mode" in columns else _headers()

    def cells(problem: int) -> list[str]:
        row = shown.index(problem)
        summary = (
            [str(np.ravel(columns["mode"])[row])] if "mode" in columns else _cells(columns, row)
        )
        return [*(format_from_log(log[problem]) for log in logs.values()), *summary]

    table = batch_table(belief.parts.status, belief.shape, [*logs, *headers], cells)
    return [batch_note(belief.parts.status, belief.shape), table]


def _headers() -> list[str]:
    return ["mean", "SD", "median", "95% interval"]


def _cells(columns: dict[str, Any], row: int) -> list[str]:
    mean, std, median, lower, upper = (columns[name][row] for name in _SUMMARY)
    # Four digits of a narrow peak far from 0 would make every figure alike.
    with np.errstate(all="ignore"):
        digits = int(np.clip(np.nan_to_num(np.log10(abs(median) / (upper - lower))) + 3.5, 4, 15))
    noise = 1e-9 * (upper - lower) if lower < 0 < upper and np.isfinite(mean) else 0
    figures = [0.0 if abs(x) < noise else x for x in (mean, median)]
    mean_text, median_text = (format_number(x, digits=digits) for x in figures)
    ends = [format_number(x, digits=digits) for x in (lower, upper)]
    return [
        "none" if np.isnan(mean) else mean_text,
        "none" if np.isnan(std) else format_number(std),
        median_text,
        " to ".join(ends),
    ]


class _Rows(Distribution):
    def __init__(self, batch: Distribution, rows: list[int]) -> None:
        self._batch, self._rows = batch, np.array(rows)

    def _parts(self) -> Parts:
        return flat_rows(self._batch.parts, self._batch.shape, self._rows)

    def text(self, brief: bool) -> str:
        return self._batch.text(brief)
