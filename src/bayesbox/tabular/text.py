"""Delimited text. Python reads a sample to find the layout, and DuckDB streams the rest."""

import csv
import glob
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from typing import Any, TextIO

import duckdb
from duckdb import (
    CaseExpression,
    ConstantExpression,
    DuckDBPyConnection,
    DuckDBPyRelation,
    FunctionExpression,
)

from bayesbox.errors import InputError
from bayesbox.tabular.engine import Frame
from bayesbox.tabular.files import FileTable, connect
from bayesbox.tabular.layout import Row, find_headers, find_separator, trimmed
from bayesbox.tabular.notation import PADDING, decimal_marks, is_ambiguous
from bayesbox.tabular.progress import progress
from bayesbox.tabular.storage import Stored, scratch_file, undecodable
from bayesbox.tabular.strays import find_strays, suspicion
from bayesbox.tabular.table import BadCell, Rows, T, loosely
from bayesbox.wording import counted

SAMPLE_BYTES = 1 << 16
WIDEST_CHECKED = 100
MOST_SUSPECTS = 10_000
_ALARM = "a row may not be data"


class TextTable(FileTable):
    """A UTF-8 file. Rows are numbered as a spreadsheet would show them, from 1."""

    def __init__(
        self,
        file: Stored,
        decimal: str | None,
        header_row: int | None,
        notes: Sequence[str] = (),
        separator: str | None = None,
    ) -> None:
        super().__init__(file.name, decimal, notes)
        self._file, self._opening_notes = file, tuple(notes)
        with self._open() as stream:
            lines = [*islice(stream, (header_row or 1) - 1), *islice(stream, 30)]
            lines += stream.readlines(SAMPLE_BYTES)
            self._is_whole = not stream.read(1)
        if not "".join(lines).strip(PADDING + ",;"):
            raise InputError("\n".join([f"{self.name} is empty", *notes]))
        start = (header_row or 1) - 1 if (header_row or 1) < len(lines) else 0
        self._separator = separator or find_separator(lines[start : start + 300])
        self._untrimmed = [row for _, row in islice(self._records(), len(lines))]
        rows = [trimmed(row) for row in self._untrimmed]
        declared = "".join(rows[0][:1]).lower().startswith("sep=")
        rows[0] = [] if declared else rows[0]
        self._first_rows = rows
        self._headers = [header_row - 1] if header_row else find_headers(rows)
        # DuckDB takes the first line end for the file's, and would skip too much of a mixture.
        ends = {line[len(line.rstrip("\r\n")) :] for line in lines[: max(self._headers) + 10]}
        self._has_mixed_ends = len(ends - {""}) > 1
        self._use_header(self._headers[0])

    def _use_header(self, index: int) -> None:
        rows = self._first_rows
        if index >= len(rows) or not any(rows[index]):
            raise InputError(f"{self.name} has no column names in row {index + 1}")
        self._header_row, self.columns = index + 1, tuple(rows[index])
        self._sample = [row for row in rows[index + 1 :] if any(row)]
        self._copy: Stored | None = None
        self._is_vetted = self._is_whole
        self._notes = self._opening_notes
        if titles := sum(map(any, rows[:index])):
            self._notes += (f"Skipped {counted(titles, 'row')} above the header of {self.name}.",)

    def position(self, name: object) -> int:
        """Where several rows could be the header, the first name asked for decides."""
        for index in self._headers if len(self._headers) > 1 else ():
            if loosely(name) in map(loosely, self._first_rows[index]):
                self._use_header(index)
                self._headers = [index]
                break
        try:
            return super().position(name)
        except InputError as error:
            # A note on the sheet or on skipped rows may explain why the column is not there.
            raise InputError("\n".join([str(error), *self._notes])) from None

    @contextmanager
    def _open(self) -> Iterator[TextIO]:
        try:
            with self._file.path.open(encoding="utf-8-sig", newline="") as stream:
                yield stream
        except UnicodeError as error:
            raise undecodable(self.name, "UTF-8", error) from None

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        """Each row with its number. Python forgives more than DuckDB, and explains the rest."""
        number = 0
        with self._open() as stream:
            lines = (line.rstrip("\r\n ") + "\n" for line in stream)
            reader = csv.reader(
                lines, delimiter=self._separator, skipinitialspace=True, strict=True
            )
            try:
                for number, row in enumerate(reader, 1):
                    yield number, row
            except csv.Error as error:
                raise InputError(
                    f"{self.name}, row {number + 1} has a stray or unclosed quote, or too long a"
                    f" cell ({error}); put the whole cell in quotes, and double any inside it"
                ) from None

    def _refuse_strays(self, middle: Sequence[Row] = ()) -> None:
        """Units and totals would pass for data in some analyses, so look for them in all."""

        def every_row() -> Iterator[Row]:
            return (row for _, row in islice(self._records(), self._header_row, None))

        rows: list[Row] = [*self._untrimmed[self._header_row :]]
        if not self._is_whole:
            rows += [*middle, *self._last_rows()]
        for row, column, rule in find_strays(self.columns, rows, self._separator, every_row):
            self._refuse_cell(self._find_row(dict(enumerate(row))), column, row[column], rule)

    def _last_rows(self) -> list[list[str]]:
        with self._file.path.open("rb") as stream:
            stream.seek(max(0, self._file.path.stat().st_size - SAMPLE_BYTES))
            lines = [line.decode(errors="replace") for line in stream.read().splitlines()[1:]]
        return list(csv.reader(lines[-200:], delimiter=self._separator))

    def _find_row(self, cells: Mapping[int, Any]) -> int:
        wanted = [(i, (cell or "").strip(PADDING).split()) for i, cell in cells.items()]
        clue = max((word for _, words in wanted for word in words), key=len, default="")
        with progress(f"Finding the row in {self.name}"):
            for number, row in islice(self._records(), self._header_row, None):
                if clue in "".join(row) and all(
                    "".join(row[i : i + 1]).strip(PADDING).split() == cell for i, cell in wanted
                ):
                    return number
        return 0

    def _row_of(self, frame: Frame, bad: BadCell, cells: Mapping[int, Any]) -> int:
        # DuckDB does not count empty lines.
        return self._find_row(cells)

    def _likely_decimal(self, position: int) -> tuple[str, bool]:
        cells = [row[position] for row in self._sample if position < len(row)]
        if own := decimal_marks(cells[:200]) or decimal_marks(cells):
            return own.most_common(1)[0][0], True
        # Beside 987, 1.234 may well be in thousands. Alone, it may as well have three decimals.
        has_whole = any(map(str.isdigit, cells))
        if list(self._marks) == ["."]:
            return ".", has_whole or self._separator == ","
        # Where commas separate fields, "1,2" in another column is more likely a list.
        if list(self._marks) == [","] and self._separator != ",":
            return ",", has_whole
        # Semicolons hint at a decimal comma, without proving it.
        is_doubtful = self._separator == ";" and has_whole and any(map(is_ambiguous, cells))
        return "" if is_doubtful else ".", False

    @cached_property
    def _marks(self) -> Counter[str]:
        return decimal_marks(cell for row in self._sample for cell in row)

    def _read(self, connection: DuckDBPyConnection) -> DuckDBPyRelation:
        return connection.read_csv(
            glob.escape(str((self._copy or self._file).path)),
            columns={f"c{i}": "VARCHAR" for i in range(len(self.columns))},
            skiprows=self._header_row,
            header=False,
            sep=self._separator,
            quotechar='"',
            escapechar='"',
            auto_detect=False,
            strict_mode=True,
            hive_partitioning=False,
            compression="none",
        )

    def _scan(self, connection: DuckDBPyConnection) -> DuckDBPyRelation:
        rows = self._read(connection)
        names = rows.columns
        if not self._is_vetted:
            # Stopping at a suspect row spares a clean file a pass of its own.
            alarm = FunctionExpression("error", ConstantExpression(_ALARM))
            stop = CaseExpression(suspicion(self.columns, self._sample), alarm)
            rows = rows.filter(stop.otherwise(ConstantExpression(True)))
        if not 1 < len(names) <= WIDEST_CHECKED:
            # In one column an empty row may be a missing value, and in very many it is slow to
            # tell from one, so it is counted as one.
            return rows
        return rows.filter(f"c0 >= '!' OR trim(concat({', '.join(names)})) <> ''")

    def _run(
        self, numbers: Mapping[str, str], labels: Mapping[str, str], work: Callable[[Rows], T]
    ) -> T:
        for name in [*numbers.values(), *labels.values()]:
            self.position(name)
        self._refuse_strays()
        if self._has_mixed_ends and not self._copy:
            self._regularise()
        try:
            return self._run_past_alarm(numbers, labels, work)
        except (duckdb.InvalidInputException, duckdb.IOException, UnicodeDecodeError) as error:
            if self._copy:
                raise InputError(f"cannot read {self.name}: {error}") from None
        # DuckDB's lenient mode would lose surplus cells without a word, so it stays strict.
        self._regularise()
        return self._run(numbers, labels, work)

    def _run_past_alarm(
        self, numbers: Mapping[str, str], labels: Mapping[str, str], work: Callable[[Rows], T]
    ) -> T:
        """If the scan stops at a suspect row, judge all such rows, and scan again."""
        try:
            return super()._run(numbers, labels, work)
        except duckdb.InvalidInputException as error:
            if _ALARM not in str(error):
                raise
        with connect(self.name) as connection:
            found = self._read(connection).filter(suspicion(self.columns, self._sample))
            suspects = found.limit(MOST_SUSPECTS).fetchall()
        self._refuse_strays([[cell or "" for cell in row] for row in suspects])
        self._is_vetted = True
        return super()._run(numbers, labels, work)

    def _regularise(self) -> None:
        """Go on from a copy with one kind of line end and the same number of cells in each row."""
        copy, width, short = scratch_file(self.name), len(self.columns), 0
        with (
            progress(f"Tidying the lines of {self.name}"),
            copy.path.open("w", encoding="utf-8", newline="") as stream,
        ):
            writer = csv.writer(stream, delimiter=self._separator)
            for number, row in self._records():
                if number <= self._header_row:
                    row = []
                elif len(row) != width:
                    if any(trimmed(row[width:])):
                        raise InputError(
                            f"{self.name}, row {number} has {len(row)} cells, but the header has"
                            f" {width}: {self._separator.join(row)!r:.80}. Put quotes around a cell"
                            f" that holds {self._separator!r}, name every column in the header, or"
                            " give header_row (--header-row)"
                        )
                    short += len(row) < width and any(trimmed(row))
                writer.writerow(row if len(row) == width else (row + [""] * width)[:width])
        if short:
            self._notes += (f"Read the absent last cells of {counted(short, 'row')} as missing.",)
        self._copy = copy
