"""How a batch of problems is announced and tabulated."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from bayesbox.display.document import Table
from bayesbox.display.numbers import abridged
from bayesbox.errors import Status, Statuses
from bayesbox.wording import counted


def batch_note(status: Statuses, shape: tuple[int, ...]) -> str:
    note = f"A batch of {counted(math.prod(shape), 'separate problem')}"
    note += f", of shape {shape}." if len(shape) > 1 else "."
    failed = np.count_nonzero(np.broadcast_to(status, shape))
    return f"{note} No answer for {failed:,}: see the status." if failed else note


def batch_table(
    status: Statuses,
    shape: tuple[int, ...],
    headers: Sequence[str],
    cells: Callable[[int], Sequence[str]],
) -> Table:
    """A row for each problem, by its flat position; abridged, and with a status if any failed."""
    codes, has_failures = np.broadcast_to(status, shape), bool(status.any())

    def row(problem: int) -> list[str]:
        index, code = np.unravel_index(problem, shape), Status(int(codes.flat[problem]))
        figures = [""] * len(headers) if code else cells(problem)
        texts = [", ".join(map(str, index)), *figures]
        return [*texts, code.label] if has_failures else texts

    titles = ["problem", *headers]
    return Table([*titles, "status"] if has_failures else titles, abridged(codes.size, row))
