"""How a batch of problems is announced and tabulated."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from bayesbox.display.document import Table
from bayesbox.display.numbers import abridged
from bayesbox.errors import Status, Statuses


def batch_note(status: Statuses, shape: tuple[int, ...]) -> str:
    size = math.prod(shape)
    note = f"A batch of {size:,} separate problem{'s' * (size != 1)}"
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
        return [", ".join(map(str, index)), *figures, *[code.label] * has_failures]

    return Table(["problem", *headers, *["status"] * has_failures], abridged(codes.size, row))
