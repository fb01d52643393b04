"""What every source of rows offers, be it a frame in memory, a cluster or a file."""

import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from bayesbox.checks import suggestion
from bayesbox.errors import InputError
from bayesbox.tabular.notation import PADDING
from bayesbox.wording import listed

if TYPE_CHECKING:
    import narwhals as nw

T = TypeVar("T")


@dataclass(frozen=True)
class Rows:
    """The columns that an analysis asked for, not yet computed.

    Users' names never reach an engine. In `frame` the numbers are x0, x1, ..., as doubles, and
    the labels are k0, k1, ..., as stored; `numbers` and `labels` map those to the users' names.
    A missing value is null.
    """

    table: "Table"
    frame: "nw.LazyFrame[Any]"
    numbers: Mapping[str, str]
    labels: Mapping[str, str]
    is_single_precision: bool
    notes: tuple[str, ...] = ()


class BadCell(Exception):
    """Some row meets `condition`. The table turns this into an InputError that says which."""

    def __init__(self, column: str, condition: "nw.Expr", rule: str) -> None:
        self.column, self.condition, self.rule = column, condition, rule


class NotFinite(BadCell):
    """A number is infinite, which is also how a file marks text that it could not read."""


class Table(ABC):
    """Named columns, which `data=` accepts. `read_table` makes one from a file."""

    columns: tuple[str, ...]
    """The names of the columns, in order."""

    missing_labels: frozenset[str] = frozenset({""})

    def run(self, numbers: Sequence[str], labels: Sequence[str], work: Callable[[Rows], T]) -> T:
        """Do `work`, perhaps more than once, on the named columns."""
        return self._run(
            {f"x{i}": name for i, name in enumerate(numbers)},
            {f"k{i}": name for i, name in enumerate(labels)},
            work,
        )

    @abstractmethod
    def _run(
        self, numbers: Mapping[str, str], labels: Mapping[str, str], work: Callable[[Rows], T]
    ) -> T: ...

    def meanings(self, column: str, stored: Sequence[Hashable]) -> Sequence[Hashable]:
        """The labels that a column's distinct stored values stand for."""
        return stored

    def tidied(self, frame: "nw.LazyFrame[Any]", keys: Sequence[str]) -> "nw.LazyFrame[Any]":
        """Trim text labels and null the missing ones in the engine, which pairing must do."""
        import narwhals as nw

        schema = frame.collect_schema()
        trimmed = {k: nw.col(k).str.strip_chars(PADDING) for k in keys if schema[k] == nw.String}
        markers = sorted(self.missing_labels)
        return frame.with_columns(
            nw.when(~label.is_in(markers)).then(label).alias(k) for k, label in trimmed.items()
        )

    def position(self, name: object) -> int:
        """Find a column by its exact name or, failing that, apart from case and spaces."""
        if name is None or not isinstance(name, Hashable):
            raise InputError(f"with data=, give the name of a column; got {name!r:.60}")
        found = [i for i, column in enumerate(self.columns) if column == str(name)]
        found = found or [i for i, c in enumerate(self.columns) if loosely(c) == loosely(name)]
        if len(found) > 1:
            raise InputError(
                f"the header has a duplicate: columns {listed(i + 1 for i in found)} are all named"
                f" {name!r}. Rename all but one"
            )
        if not found:
            named = [column for column in self.columns if column]
            raise InputError(
                f"there is no column {name!r}; the columns are {listed(named, 60)}"
                + suggestion(name, named)
            )
        return found[0]

    def __repr__(self) -> str:
        return f"<Table with columns {listed(self.columns)}>"


def loosely(text: object) -> str:
    """Text without the differences of case, spacing and Unicode form that people do not mean."""
    return " ".join(unicodedata.normalize("NFC", str(text)).casefold().split())
