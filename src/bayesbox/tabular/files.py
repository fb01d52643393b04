"""A table over a file, which DuckDB streams afresh for each analysis.

Columns are picked by position, so nothing from the file or the user is ever part of a query.
"""

import re
import tempfile
import unicodedata
from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn

import duckdb
import narwhals as nw
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from bayesbox.errors import InputError
from bayesbox.tabular.engine import Frame, holds_numbers, require_flat
from bayesbox.tabular.notation import (
    MISSING_LABELS,
    PADDING,
    Notation,
    is_ambiguous,
    is_number,
    survey_sql,
)
from bayesbox.tabular.progress import progress
from bayesbox.tabular.table import BadCell, NotFinite, Rows, T, Table
from bayesbox.wording import counted

MEMORY_LIMIT = "1GB"
"""Beyond this DuckDB spills to a temporary folder, as it must to pair very many rows."""


class FileTable(Table):
    """Subclasses say how to scan the file, and what its first rows show about decimal marks."""

    missing_labels = MISSING_LABELS

    def __init__(self, name: str, decimal: str | None, notes: Sequence[str] = ()) -> None:
        self.name, self._decimal, self._notes = name, decimal, tuple(notes)

    @abstractmethod
    def _scan(self, connection: DuckDBPyConnection) -> DuckDBPyRelation:
        """The rows, with columns named c0, c1, ..."""

    def _likely_decimal(self, position: int) -> tuple[str, bool]:
        """A column's decimal mark, judged from the first rows, and whether they prove it."""
        return ".", False

    def _row_of(self, frame: Frame, bad: BadCell, cells: Mapping[int, Any]) -> int:
        """The number of the first bad row, which holds `cells` at those positions."""
        numbered = nw.from_native(frame.to_native().select("*, row_number() OVER () AS place"))
        return int(_first(numbered.filter(bad.condition).select("place"))[0])

    def _run(
        self, numbers: Mapping[str, str], labels: Mapping[str, str], work: Callable[[Rows], T]
    ) -> T:
        positions = {alias: self.position(name) for alias, name in {**numbers, **labels}.items()}
        with connect(self.name) as connection:
            scan = self._scan(connection)
            kinds = nw.from_native(scan).collect_schema().dtypes()
            for alias, name in labels.items():
                require_flat(name, kinds[positions[alias]])
            notations = {
                x: Notation(self._decimal or self._likely_decimal(positions[x])[0])
                for x in numbers
                if not holds_numbers(kinds[positions[x]])
            }
            is_single = all(kinds[positions[x]] == nw.Float32 for x in numbers)
            notes = self._notes
            while True:
                frame = _select(scan, positions, numbers, notations)
                try:
                    return work(Rows(self, frame, numbers, labels, is_single, notes))
                except BadCell as bad:
                    x, cells = bad.column, _first_bad_row(frame, bad, positions)
                    is_hasty = x in notations and not notations[x].thorough
                    is_numeral = is_number(str(cells[positions[x]]).strip(PADDING))
                    if not (isinstance(bad, NotFinite) and is_hasty and is_numeral):
                        self._refuse(frame, bad, cells, positions[x])
                    notations[x], grouped = self._survey(scan, positions[x])
                    if grouped:
                        values = f"{counted(grouped, 'value')} of {numbers[x]!r}"
                        notes += (f"Removed thousands separators from {values}.",)

    def _survey(self, scan: DuckDBPyRelation, position: int) -> tuple[Notation, int]:
        """Let a whole column show its notation, and count its cells with thousands separators."""
        text = scan.select(f"c{position}::VARCHAR AS cell")
        if self._decimal:
            decimal, settled = self._decimal, True
        else:
            ((points, commas, unclear_points, unclear_commas),) = text.aggregate(
                survey_sql("cell")
            ).fetchall()
            # One slip of the finger must not multiply the rest of a column by a thousand.
            if commas > points:
                decimal, settled = ",", commas >= unclear_points
            elif points:
                decimal, settled = ".", points >= unclear_commas
            else:
                decimal, settled = self._likely_decimal(position)
        notation = Notation(decimal, thorough=True, settled=settled)
        return notation, len(text.filter(notation.grouped_sql("cell"))) if decimal else 0

    def _refuse(
        self, frame: Frame, bad: BadCell, cells: Mapping[int, Any], position: int
    ) -> NoReturn:
        value, rule = cells[position], bad.rule
        if isinstance(bad, NotFinite) and not re.fullmatch(r"(?i)\s*[-+]?inf\w*\s*", str(value)):
            rule = _why_not_a_number(str(value).strip(PADDING))
        self._refuse_cell(self._row_of(frame, bad, cells), position, value, rule)

    def _refuse_cell(self, row: int, position: int, value: object, rule: str) -> NoReturn:
        column = self.columns[position] or position + 1
        raise InputError(
            f"{self.name}, row {row}, column {column!r} has {value!r:.60}: {rule}"
        ) from None

    def meanings(self, column: str, stored: Sequence[Hashable]) -> Sequence[Hashable]:
        """Text is trimmed, and labels become numbers if all are and none is lost by it."""
        if not all(isinstance(value, str) for value in stored):
            return stored
        texts = [unicodedata.normalize("NFC", str(text).strip(PADDING + "\0")) for text in stored]
        if all(re.fullmatch(r"-?(0|[1-9][0-9]{0,14})(\.0+)?", text) for text in texts):
            return [int(float(text)) for text in texts]
        if not all(re.fullmatch(r"-?(0|[1-9][0-9]*)([.,][0-9]+)?", text) for text in texts):
            return texts
        mark = self._decimal or self._likely_decimal(self.position(column))[0]
        if not mark or any(("," if mark == "." else ".") in text for text in texts):
            return texts
        values = [float(text.replace(",", ".")) for text in texts]
        # Sections 1.1 and 1.10 are different groups.
        return values if len(set(values)) == len(set(texts)) and max(values) < 1e15 else texts


@contextmanager
def connect(name: str) -> Iterator[DuckDBPyConnection]:
    """A private database that fetches no extensions and leaves no files behind."""
    with tempfile.TemporaryDirectory(prefix="bayesbox-") as spill:
        config: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "memory_limit": MEMORY_LIMIT,
            "temp_directory": spill,
        }
        with duckdb.connect(config=config) as connection:
            connection.execute("SET enable_progress_bar = true")
            connection.execute("SET enable_progress_bar_print = false")
            connection.execute("SET progress_bar_time = 0")
            try:
                with progress(f"Reading {name}", connection.query_progress):
                    yield connection
            except duckdb.OutOfMemoryException:
                raise InputError(
                    f"reading {name} needs more than {MEMORY_LIMIT} of working memory; save only"
                    " the columns needed, or pass a DuckDB relation of your own as data="
                ) from None
            except RuntimeError as error:
                # DuckDB reports Ctrl-C as an error.
                if str(error) == "Query interrupted":
                    raise KeyboardInterrupt from None
                raise


def _select(
    scan: DuckDBPyRelation,
    positions: Mapping[str, int],
    numbers: Mapping[str, str],
    notations: Mapping[str, Notation],
) -> Frame:
    """Each column under its alias, and beside it the stored value, for messages."""
    parsed, final = [], []
    for alias, position in positions.items():
        value = column = f"c{position}"
        if alias in notations:
            value = notations[alias].sql(f"{column}::VARCHAR")
        elif alias in numbers:
            value = f"{column}::DOUBLE"
        elif str(scan.types[position]).startswith(("DATE", "TIME")):
            value = f"{column}::VARCHAR"
        parsed += [f"{value} AS {alias}", f"{column} AS stored_{alias}"]
        is_float = alias in numbers or str(scan.types[position]) in ("FLOAT", "DOUBLE")
        final += [f"nullif({alias}, 'nan') AS {alias}" if is_float else alias, f"stored_{alias}"]
    return nw.from_native(scan.select(", ".join(parsed)).select(", ".join(final)))


def _first_bad_row(frame: Frame, bad: BadCell, positions: Mapping[str, int]) -> dict[int, Any]:
    """The row's stored values, by position."""
    stored = frame.filter(bad.condition).select(f"stored_{alias}" for alias in positions)
    return dict(zip(positions.values(), _first(stored), strict=True))


def _first(frame: Frame) -> Sequence[Any]:
    row: Sequence[Any] = frame.head(1).to_native().fetchall()[0]
    return row


def _why_not_a_number(text: str) -> str:
    way_out = "give decimal='.' or decimal=',' (--decimal)"
    if is_ambiguous(text):
        return f"the file does not settle if its mark is decimal or for thousands; {way_out}"
    if is_number(text):
        return f"it is not written like the column's other numbers; correct it, or {way_out}"
    kind = "a spreadsheet error" if text.startswith("#") else "not a number"
    return f"that is {kind}; correct the cell, or empty it to have its row dropped"
