"""From whatever was passed as `data=` to a table."""

import os
from typing import BinaryIO, Literal

from bayesbox.tabular.table import Table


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
    larger than memory. Excel, OpenDocument, SPSS, Stata and SAS files are loaded whole. A path
    alone, as `data=`, is this call with its defaults.

    Args:
        source: A path, "-" for standard input, or a file opened in binary mode.
        sheet: The name of a workbook's sheet, or its number from 1. By default, the first.
        encoding: The encoding of text, such as "cp1252". By default UTF-8, or the one that an
            SPSS, Stata or SAS file declares.
        decimal: The decimal mark, for a file whose own numbers do not settle it.
        header_row: The row that names the columns, counted from 1. By default it is found,
            and titles above it are skipped.

    >>> from io import BytesIO
    >>> read_table(BytesIO(b"Trial 7\\n\\narm;score\\na;1,5\\nb;2,25\\n"))
    <Table with columns 'arm', 'score'>
    """
    from bayesbox.tabular.formats import open_file

    return open_file(source, sheet, encoding, decimal, header_row)
