"""Columns of labels as factors: codes into sorted levels."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayesbox.tabular.notation import PADDING
from bayesbox.tabular.table import Table, loosely
from bayesbox.wording import listed

Codes = NDArray[np.int64]


@dataclass(frozen=True)
class Factor:
    """`levels[codes[i]]` is the label of row i, and a code of −1 marks a missing label."""

    codes: Codes
    levels: tuple[Any, ...]

    def recoded(self, levels: Sequence[Any], new_codes: Iterable[int]) -> "Factor":
        """The factor whose level `new_codes[i]` takes over the rows of this one's level i."""
        return Factor(np.array([*new_codes, -1], dtype=np.int64)[self.codes], tuple(levels))

    def __getitem__(self, rows: Any) -> "Factor":
        """Some of the rows, with only the levels that they use."""
        codes = self.codes[rows]
        used = np.bincount(codes + 1, minlength=len(self.levels) + 1)[1:] > 0
        levels = [level for level, is_used in zip(self.levels, used, strict=True) if is_used]
        return Factor(codes, self.levels).recoded(levels, np.cumsum(used) - 1)


def to_factor(
    table: Table, column: str, stored: NDArray[Any], *, real: Collection[object] = ()
) -> Factor:
    """Encode a column's values. Labels in `real` count even if they look like a missing marker."""
    markers = table.missing_labels - {str(label) for label in real}
    distinct = [
        value
        for value in dict.fromkeys(stored)
        if not (value is None or (isinstance(value, str) and value.strip(PADDING) in markers))
    ]
    labels = table.meanings(column, distinct)
    levels = sorted(set(labels), key=_sort_key)
    code_of_level = {level: code for code, level in enumerate(levels)}
    code_of = defaultdict(
        lambda: -1, zip(distinct, map(code_of_level.__getitem__, labels), strict=True)
    )
    return Factor(np.fromiter(map(code_of.__getitem__, stored), np.int64), tuple(levels))


def _sort_key(label: Hashable) -> tuple[Any, ...]:
    return (
        (False, label)
        if not isinstance(label, str) and isinstance(label, Real | Decimal)
        else (True, str(label).casefold(), str(label))
    )


def spellings(levels: Sequence[Any]) -> list[list[Any]]:
    """The levels, gathered into those that differ only in case or spacing."""
    alike = defaultdict(list)
    for level in levels:
        alike[loosely(level)].append(level)
    return list(alike.values())


def note_lookalikes(column: str, factor: Factor) -> tuple[str, ...]:
    alike = [level for same in spellings(factor.levels) if len(same) > 1 for level in same]
    if not alike:
        return ()
    return (f"Labels of {column!r} alike but for case or spaces are kept apart: {listed(alike)}.",)
