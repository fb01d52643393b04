"""What the tests of counts in categories share: reading the counts, and running a batch of them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bayesbox import checks
from bayesbox.analyses import frames
from bayesbox.analyses.gaps import filled, worst
from bayesbox.checks import Array
from bayesbox.errors import InputError, Status, Statuses
from bayesbox.numerics.batch import Vectors, in_sized_blocks
from bayesbox.tabular.labels import Factor
from bayesbox.tabular.moments import Source

_CELLS_AT_ONCE = 2**15


def cell_counts(name: str, counts: Any, *, axes: int) -> tuple[Array, Statuses]:
    """Checked counts along the last axes, and the status of each problem."""
    (cells,), by_cell = filled(**{name: (counts, 0)})
    if cells.ndim < axes or min(cells.shape[-axes:]) < 2:
        needed = "two rows and two columns" if axes == 2 else "two categories"
        raise InputError(f"{name} must have at least {needed}; got shape {cells.shape}")
    cells, last = checks.count(name, cells), tuple(range(-axes, 0))
    status = np.broadcast_to(by_cell, cells.shape).max(axis=last) if by_cell.ndim else by_cell
    return cells, worst(np.asarray(status), {Status.TOO_FEW_VALUES: ~cells.any(axis=last)})


def by_blocks(
    solve: Callable[..., tuple[Array, ...]], counts: Array, *options: Array, axes: int
) -> tuple[Array, ...]:
    """Call `solve` on flat blocks of problems. Each option has one last axis of its own."""
    batch, cells = counts.shape[:-axes], counts.shape[-axes:]
    vectors = map(Vectors.along_last_axis, (counts.reshape(*batch, math.prod(cells)), *options))

    def solve_block(size: int, *block: Vectors) -> tuple[Array, ...]:
        flat, *rest = (np.broadcast_to(part.array, (size, part.length)) for part in block)
        return solve(flat.reshape(size, *cells), *rest)

    block_size = max(_CELLS_AT_ONCE // math.prod(cells), 1)
    return in_sized_blocks(solve_block, *vectors, block_size=block_size)


def counted(
    names: Sequence[str], data: object, counts: str | None, by: frames.By
) -> tuple[Array, Sequence[Any], Source]:
    """The counts of some columns' labels, the labels in order, and their source."""
    table, categories, source = frames.category_counts(names, data=data, counts=counts, by=by)
    if source.by:
        note = "Every test has the categories of the whole data, with a count of 0 where unseen."
        source = replace(source, notes=(*source.notes, note))
    return table, categories, source


def positions(argument: str, column: str, wanted: Any, found: tuple[Any, ...]) -> list[int]:
    """Where each wanted label is among those found, or −1. None of those found may be left out."""
    from bayesbox.tabular.grouping import find_level

    listed = Factor(np.arange(len(wanted)), tuple(wanted))
    places = [-1] * len(wanted)
    for place, label in enumerate(found):
        try:
            index = find_level(argument, column, label, listed)
        except InputError:
            index = None
        if index is None or places[index] >= 0:
            raise InputError(
                f"{argument} must list every label of column {column!r} once, but {label!r} has no"
                f" place of its own in {listed.levels!r:.200}"
            )
        places[index] = place
    return places
