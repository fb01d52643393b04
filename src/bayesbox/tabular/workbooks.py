"""A workbook's sheet as delimited text, so that one set of rules reads both."""

import csv
from collections.abc import Sequence
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from bayesbox.errors import InputError
from bayesbox.tabular.notation import is_ambiguous, is_number
from bayesbox.tabular.storage import Stored, scratch_file
from bayesbox.tabular.table import loosely
from bayesbox.wording import listed


def sheet_as_text(file: Stored, sheet: str | int | None, decimal: str) -> tuple[Stored, list[str]]:
    """A sheet's cells between tabs, row for row, and a note if the sheet was our choice."""
    try:
        with file.path.open("rb") as stream:
            book = CalamineWorkbook.from_filelike(stream)
        shown = [
            about.name
            for about in book.sheets_metadata
            if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
        ]
        name = _find_sheet(file.name, 1 if sheet is None else sheet, book.sheet_names, shown)
        rows = _rows(book, name)
    except CalamineError as error:
        raise InputError(f"cannot read {file.name} as a workbook: {error}") from None
    text = scratch_file(f"{file.name}, sheet {name!r}" if len(shown) > 1 else file.name)
    # Beside numbers stored as text, a true 1.234 could be taken for thousands, but not 1.2340.
    pads = any(isinstance(cell, str) and is_number(cell.strip()) for row in rows for cell in row)
    with text.path.open("w", encoding="utf-8", newline="") as out:
        csv.writer(out, delimiter="\t").writerows(
            [_as_text(cell, decimal, pads) for cell in row] for row in rows
        )
    if sheet is None and len(shown) > 1:
        return text, [f"Read the first of the sheets {listed(shown)}; sheet (--sheet) chooses."]
    return text, []


def _rows(book: CalamineWorkbook, name: str) -> Sequence[Sequence[object]]:
    """A sheet's cells, where a label merged down a column stands in each row that it covers."""
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for (top, left), (bottom, right) in sorted(merged, key=lambda span: -span[0][1]):
        covered = [row for row in rows[top : bottom + 1] if left == right < len(row)]
        for row in covered[1:]:
            # A number is a label only at the start of its row: a measurement must not be repeated.
            is_label = isinstance(covered[0][left], str) or set(row[:left]) <= {""}
            # An otherwise empty row belongs to a tall header or title.
            if is_label and any(cell != "" for cell in row):
                row[left] = covered[0][left]
    return rows


def _find_sheet(book: str, sheet: str | int, names: list[str], shown: list[str]) -> str:
    if isinstance(sheet, str):
        for name in names:
            if loosely(name) == loosely(sheet):
                return name
    if str(sheet).isdecimal() and 1 <= int(sheet) <= len(shown):
        return shown[int(sheet) - 1]
    raise InputError(f"{book} has no sheet {sheet!r}; its sheets are {listed(shown, 60)}")


def _as_text(cell: object, decimal: str, pads: bool) -> str:
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0").replace(".", decimal)
        return text + "0" if pads and is_ambiguous(repr(cell)) else text
    return str(cell)
