"""Files whose columns have types of their own: Parquet, SPSS and Stata."""

import glob
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import duckdb
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from bayesbox.errors import InputError
from bayesbox.tabular.files import FileTable, connect
from bayesbox.tabular.storage import Stored
from bayesbox.tabular.table import Rows, T


class ParquetTable(FileTable):
    def __init__(self, file: Stored, decimal: str | None) -> None:
        super().__init__(file.name, decimal)
        self._file = file
        with self._explaining_damage(), connect(self.name) as connection:
            self.columns = tuple(self._read(connection).columns)

    def _read(self, connection: DuckDBPyConnection) -> DuckDBPyRelation:
        return connection.read_parquet(glob.escape(str(self._file.path)), hive_partitioning=False)

    def _scan(self, connection: DuckDBPyConnection) -> DuckDBPyRelation:
        renamed = ", ".join(f"#{i + 1} AS c{i}" for i in range(len(self.columns)))
        return self._read(connection).select(renamed)

    def _run(
        self, numbers: Mapping[str, str], labels: Mapping[str, str], work: Callable[[Rows], T]
    ) -> T:
        with self._explaining_damage():
            return super()._run(numbers, labels, work)

    @contextmanager
    def _explaining_damage(self) -> Iterator[None]:
        try:
            yield
        except duckdb.Error as error:
            raise InputError(f"cannot read {self.name} as Parquet: {error}") from None


class LabelledTable(FileTable):
    """A statistics package's file. Its missing codes are missing, and its value labels name groups.

    `kind` is the ending of one of pyreadstat's readers, such as "sav" for `read_sav`.
    """

    missing_labels = frozenset({""})

    def __init__(self, file: Stored, kind: str, encoding: str | None, decimal: str | None) -> None:
        import pyreadstat

        super().__init__(file.name, decimal)
        try:
            frame, about = getattr(pyreadstat, f"read_{kind}")(str(file.path), encoding=encoding)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
            raise InputError(
                f"cannot read {self.name}: {error}. If its text is the trouble, give its encoding"
                " (--encoding)"
            ) from None
        self.columns = tuple(frame.columns)
        self._frame = frame.set_axis([f"c{i}" for i in range(len(self.columns))], axis=1)
        self._value_labels = about.variable_value_labels

    def _scan(self, connection: DuckDBPyConnection) -> DuckDBPyRelation:
        return connection.from_df(self._frame)

    def meanings(self, column: str, stored: Sequence[Hashable]) -> Sequence[Hashable]:
        # SPSS stores every number as a double.
        codes = [int(v) if isinstance(v, float) and v.is_integer() else v for v in stored]
        names = self._value_labels.get(self.columns[self.position(column)])
        if not names:
            return super().meanings(column, codes)
        labels = [str(names.get(code, code)).strip() for code in codes]
        uses = Counter(labels)
        return [
            label if uses[label] == 1 else f"{label} ({code})"
            for label, code in zip(labels, codes, strict=True)
        ]
