"""From whatever was passed as `data=` to a table, telling a file's format by its first bytes."""

import gzip
import os
import sys
import zlib
from pathlib import Path
from typing import BinaryIO, Literal

from bayesbox import checks
from bayesbox.errors import InputError
from bayesbox.tabular.storage import Stored, copy_of, undecodable
from bayesbox.tabular.table import Table

_SIGNATURES = {
    b"PAR1\x15": "parquet",
    b"PK\x03\x04": "workbook",
    b"\xd0\xcf\x11\xe0": "workbook",
    b"\x1f\x8b": "gzip",
    b"$FL2": "sav",
    b"$FL3": "sav",
    b"<stata_dta>": "dta",
}
_SUFFIXES = {".parquet": "parquet", ".dta": "dta"}


def as_table(data: object) -> Table:
    """A table over any data frame, dict of columns or path. No rows are read yet."""
    if isinstance(data, Table):
        return data
    if isinstance(data, str | os.PathLike):
        return read_table(data)
    from bayesbox.tabular.frames import FrameTable

    return FrameTable(data)


def read_table(
    source: str | os.PathLike[str] | BinaryIO,
    *,
    sheet: str | int | None = None,
    encoding: str | None = None,
    decimal: Literal[".", ","] | None = None,
    header_row: int | None = None,
) -> Table:
    """Open a file as people save it, for use as `data=`.

    Text (CSV and TSV, gzipped or not) and Parquet are streamed by each analysis, so they may be
    larger than memory. Excel, OpenDocument, SPSS and Stata files are loaded whole. A path
    alone, as `data=`, is this call with its defaults.

    Args:
        source: A path, "-" for standard input, or a file opened in binary mode.
        sheet: The name of a workbook's sheet, or its number from 1. By default, the first.
        encoding: The encoding of text, such as "cp1252". By default UTF-8, or the one that an
            SPSS or Stata file declares.
        decimal: The decimal mark, for a file whose own numbers do not settle it.
        header_row: The row that names the columns, counted from 1. By default it is found,
            and titles above it are skipped.

    >>> from io import BytesIO
    >>> read_table(BytesIO(b"Trial 7\\n\\narm;score\\na;1,5\\nb;2,25\\n"))
    <Table with columns 'arm', 'score'>
    """
    from bayesbox.tabular.text import TextTable
    from bayesbox.tabular.typed import LabelledTable, ParquetTable

    checks.one_of("decimal", decimal, (".", ",", None))
    if header_row is not None:
        header_row = int(checks.count("header_row", header_row, minimum=1))
    file, kind = _identify(_stored(source))
    if sheet is not None and kind != "workbook":
        raise InputError(f"sheet is for workbooks, and {file.name} is not one; got {sheet!r}")
    if header_row is not None and kind not in ("workbook", "text"):
        raise InputError(f"header_row is for text and workbooks; {file.name} names its columns")
    if kind == "parquet":
        return ParquetTable(file, decimal)
    if kind == "workbook":
        from bayesbox.tabular.workbooks import sheet_as_text

        text, notes = sheet_as_text(file, sheet, decimal or ".")
        return TextTable(text, decimal, header_row, notes, separator="\t")
    if kind != "text":
        return LabelledTable(file, kind, encoding, decimal)
    try:
        if encoding is not None:
            with file.path.open(encoding=encoding, newline="") as stream:
                file = copy_of(stream, file.name)
    except LookupError:
        raise InputError(f"encoding must be a name such as 'cp1252'; got {encoding!r}") from None
    except UnicodeError as error:
        raise undecodable(file.name, str(encoding), error) from None
    return TextTable(file, decimal, header_row)


def _stored(source: str | os.PathLike[str] | BinaryIO) -> Stored:
    """A file that can be read more than once, which a pipe cannot."""
    if isinstance(source, str) and source == "-":
        return copy_of(sys.stdin.buffer, "standard input")
    if not isinstance(source, str | os.PathLike):
        if not hasattr(source, "read"):
            raise InputError(f"source must be a path or an open file; got {type(source).__name__}")
        return copy_of(source, "the data")
    path = Path(source).expanduser()
    try:
        with path.open("rb") as stream:
            return (
                Stored(path.resolve(), path.name) if path.is_file() else copy_of(stream, path.name)
            )
    except OSError as error:
        raise InputError(f"cannot read {str(source)!r}: {error.strerror}") from None


def _identify(file: Stored) -> tuple[Stored, str]:
    with file.path.open("rb") as stream:
        start = stream.read(16)
    kind = next((kind for mark, kind in _SIGNATURES.items() if start.startswith(mark)), None)
    if kind != "gzip":
        return file, kind or _SUFFIXES.get(file.path.suffix.lower(), "text")
    try:
        with gzip.open(file.path) as unpacked:
            return copy_of(unpacked, file.name), "text"
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot unpack {file.name}: {error}") from None
