"""Run a batch of problems in cache-sized blocks, on threads, with bounded working memory."""

import math
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bayesbox.checks import Array
from bayesbox.errors import InputError

T = TypeVar("T")
B = TypeVar("B", bound="Batched")
Rows = slice | NDArray[np.intp]

_worker = threading.local()


class Batched:
    """A record whose arrays, in nested records and tuples too, hold one value for each problem.

    An array of shape () is shared by the whole batch. Other attributes are carried along.
    """

    def map(self, change: Callable[[Any], Any]) -> Self:
        """A copy with `change` applied to every array that is not shared."""
        copy = object.__new__(type(self))
        for name, value in self.__dict__.items():
            copy.__dict__[name] = map_arrays(value, change)
        return copy

    def take(self, rows: Rows) -> Self:
        """These rows of a flat batch."""
        return self.map(lambda array: array[rows])


@dataclass(frozen=True)
class Vectors(Batched):
    """One vector for each problem. Only the row numbers are broadcast and cut into blocks."""

    rows: NDArray[np.intp]
    # In a list, where `map` does not look.
    tables: list[Array]

    @classmethod
    def along_last_axis(cls, array: Array) -> Self:
        table = array.reshape(-1, array.shape[-1])
        return cls(np.arange(len(table)).reshape(array.shape[:-1]), [table])

    @property
    def length(self) -> int:
        return int(self.tables[0].shape[1])

    @property
    def array(self) -> Array:
        """The vectors along the last axis."""
        return self.tables[0][self.rows if self.rows.ndim else int(self.rows)]

    def at(self, position: ArrayLike) -> Array:
        picked: Array = self.tables[0][self.rows, np.asarray(position)]
        return picked


def concatenate(records: Sequence[B]) -> B:
    """Join flat records whose fields are all arrays."""
    if len(records) == 1:
        return records[0]
    fields = zip(*(record.__dict__.values() for record in records), strict=True)
    return type(records[0])(*map(np.concatenate, fields))


def map_arrays(value: T, change: Callable[[Any], Any]) -> T:
    changed: Any = value
    if isinstance(value, np.ndarray):
        changed = change(value) if value.ndim else value
    elif isinstance(value, Batched):
        changed = value.map(change)
    elif isinstance(value, tuple):
        changed = tuple.__new__(type(value), [map_arrays(item, change) for item in value])
    result: T = changed
    return result


def shape_of(*values: object) -> tuple[int, ...]:
    """The batch shape of some arrays and records."""
    shapes, unseen = set(), list(values)
    for value in unseen:
        if isinstance(value, np.ndarray):
            shapes.add(value.shape)
        elif isinstance(value, tuple):
            unseen += value
        elif isinstance(value, Batched):
            unseen += value.__dict__.values()
    shapes.discard(())
    return np.broadcast_shapes(*shapes) if len(shapes) > 1 else next(iter(shapes), ())


def flat_rows(value: T, shape: tuple[int, ...], rows: Rows) -> T:
    """Some rows of a batch, as if it had been broadcast to `shape` and flattened."""

    def pick(array: NDArray[Any]) -> Any:
        if array.shape == shape and (array.ndim == 1 or array.flags.c_contiguous):
            return array.reshape(-1)[rows]
        return np.broadcast_to(array, shape).flat[rows]

    return map_arrays(value, pick)


def in_blocks(
    solve: Callable[..., tuple[Any, ...]],
    *inputs: object,
    block_size: int,
    shape: tuple[int, ...] | None = None,
) -> tuple[NDArray[Any], ...]:
    """Call `solve` on flat blocks of the broadcast inputs, and assemble its arrays.

    Each block's arrays have shape (rows,), or () if shared. NumPy's warnings are off inside.
    The arrays that `solve` returns may have further axes after the first.
    """
    return in_sized_blocks(
        lambda _, *block: solve(*block), *inputs, block_size=block_size, shape=shape
    )


def in_sized_blocks(
    solve: Callable[..., tuple[Any, ...]],
    *inputs: object,
    block_size: int,
    shape: tuple[int, ...] | None = None,
) -> tuple[NDArray[Any], ...]:
    """As `in_blocks`, with the number of problems in the block as the first argument."""
    shape = shape_of(*inputs) if shape is None else shape
    if not shape:
        with np.errstate(all="ignore"):
            parts = map(np.asarray, solve(1, *inputs))
        return tuple([part[0] if part.ndim else part[()] for part in parts])
    size = math.prod(shape)

    def solve_block(start: int) -> tuple[Any, ...]:
        block = flat_rows(inputs, shape, slice(start, start + block_size))
        with np.errstate(all="ignore"):
            return solve(min(block_size, size - start), *block)

    outputs: list[NDArray[Any]] = []
    starts = range(0, max(size, 1), block_size)
    for start, block in zip(starts, _on_threads(solve_block, starts), strict=True):
        outputs = outputs or [
            np.empty((size, *part.shape[1:]), part.dtype) for part in map(np.asarray, block)
        ]
        for output, part in zip(outputs, block, strict=True):
            output[start : start + block_size] = part
    return tuple([output.reshape(shape + output.shape[1:]) for output in outputs])


def thread_count() -> int:
    """BAYESBOX_THREADS if it is set, and otherwise the cores that this process may use."""
    if setting := os.environ.get("BAYESBOX_THREADS"):
        if not setting.isdecimal() or int(setting) < 1:
            raise InputError(f"BAYESBOX_THREADS must be a positive whole number; got {setting!r}")
        return int(setting)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    # Between ufuncs a block holds the GIL, so more threads than this only queue for it.
    return min(cores or 1, 8)


def _on_threads(work: Callable[[int], T], items: range) -> Iterator[T]:
    if len(items) > 1:
        # glibc returns freed blocks to the system, and faults them in again, unless it has
        # seen a larger one freed. That would double the time of every temporary array.
        np.empty(30 * 2**20, np.uint8)
    if len(items) == 1 or getattr(_worker, "busy", False) or thread_count() == 1:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(thread_count(), initializer=setattr, initargs=(_worker, "busy", True))
    try:
        yield from pool.map(work, items)
    finally:
        pool.shutdown(cancel_futures=True)
