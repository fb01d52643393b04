"""Whole columns in memory, for the analyses that need every row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bayesbox.checks import Array
from bayesbox.tabular.labels import Factor, note_lookalikes, to_factor
from bayesbox.tabular.opening import as_table
from bayesbox.tabular.table import Rows


@dataclass(frozen=True)
class Columns:
    """Columns by name, in the data's order, and sentences on how they were read.

    A missing number is NaN, and a missing label has the code −1.
    """

    numbers: Mapping[str, Array]
    factors: Mapping[str, Factor]
    notes: tuple[str, ...] = ()
    is_single_precision: bool = False

    def complete(self) -> tuple["Columns", int]:
        """The rows with nothing missing, without unused levels, and how many were dropped."""
        present = [~np.isnan(values) for values in self.numbers.values()]
        present += [factor.codes >= 0 for factor in self.factors.values()]
        kept = np.all(present, axis=0)
        numbers = {name: values[kept] for name, values in self.numbers.items()}
        factors = {name: factor[kept] for name, factor in self.factors.items()}
        return replace(self, numbers=numbers, factors=factors), int(np.sum(~kept))


def read_columns(
    data: object, *, numbers: Sequence[str] = (), factors: Sequence[str] = ()
) -> Columns:
    """Read columns of any frame or file into NumPy. Text and infinities are not numbers.

    >>> data = {"y": [1, None, 3], "arm": ["b", "a", None]}
    >>> columns = read_columns(data, numbers=["y"], factors=["arm"])
    >>> columns.numbers["y"], columns.factors["arm"]
    (array([ 1., nan,  3.]), Factor(codes=array([ 1,  0, -1]), levels=('a', 'b')))
    """
    return as_table(data).run(numbers, factors, _read)


def _read(rows: Rows) -> Columns:
    from bayesbox.tabular.engine import fetch, infinities

    fetched = fetch(rows.frame.select(*rows.numbers, *rows.labels), list(rows.labels))
    for bad in infinities(rows):
        if np.isinf(fetched[bad.column]).any():
            raise bad
    factors = {name: to_factor(rows.table, name, fetched[k]) for k, name in rows.labels.items()}
    notes = [note for name, factor in factors.items() for note in note_lookalikes(name, factor)]
    numbers = {name: fetched[x] for x, name in rows.numbers.items()}
    return Columns(numbers, factors, (*rows.notes, *notes), rows.is_single_precision)
