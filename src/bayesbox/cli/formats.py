"""Outcomes as text, Markdown, LaTeX, CSV or JSON."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, TextIO

import msgspec
import numpy as np

from bayesbox.cli import saved
from bayesbox.cli.runner import Outcome
from bayesbox.display import render
from bayesbox.display.document import Block, Heading
from bayesbox.display.result import Result
from bayesbox.version import __version__

FORMATS = ("text", "csv", "json", "markdown", "latex")

_RENDERERS = {"text": render.to_text, "markdown": render.to_markdown, "latex": render.to_latex}
_ROWS_AT_A_TIME = 4096


def write(outcomes: Sequence[Outcome], out: TextIO, format: str, folder: Path) -> None:
    """`folder` is where the output is kept, and so where its relative paths start."""
    if format == "csv":
        _write_csv(outcomes, out)
    elif format == "json":
        _write_json(outcomes, out, folder)
    else:
        out.write(_RENDERERS[format](list(_blocks(outcomes))) + "\n")


def _blocks(outcomes: Sequence[Outcome]) -> Iterator[Block]:
    for outcome in outcomes:
        if outcome.title:
            yield Heading(outcome.title)
        yield from outcome.describe()


def _arrays(result: Result) -> dict[str, np.ndarray]:
    return {
        name: np.asarray(values, dtype=None if isinstance(values, np.ndarray) else object)
        for name, values in result.columns().items()
    }


def _json(value: Any) -> str:
    return msgspec.json.encode(value).decode()


def _row_blocks(
    columns: Sequence[np.ndarray], cell: Callable[[Any], str]
) -> Iterator[Iterator[tuple[str, ...]]]:
    """Rows of text, some thousands at a time. All but finite numbers are spelt by `cell`."""
    cell = lru_cache(maxsize=1024, typed=True)(cell)

    def cells(values: np.ndarray) -> list[str]:
        if values.dtype.kind not in "fiu":
            return list(map(cell, values.tolist()))
        # The same shortest digits as repr gives, in a tenth of the time.
        texts = _json(values.tolist())[1:-1].split(",")
        for row in np.flatnonzero(~np.isfinite(values)).tolist():
            texts[row] = cell(values[row])
        return texts

    for start in range(0, len(columns[0]), _ROWS_AT_A_TIME):
        yield zip(*[cells(c[start : start + _ROWS_AT_A_TIME]) for c in columns], strict=True)


# A spreadsheet may start a new cell after a semicolon or a tab, whatever the file's own separator.
_FORMULA_START = re.compile(r"(?:^|(?<=;))(?=[\s\"]*[-+=@＋－＝＠])")
_SIGNED_NUMBER = re.compile(r"[-+]\d+\.?\d*")


def _csv_cell(value: Any) -> str:
    if value is None or value != value:
        return ""
    text = render.visible(str(value))
    if not isinstance(value, int | float | np.number) and not _SIGNED_NUMBER.fullmatch(text):
        text = _FORMULA_START.sub("'", text)
    return '"{}"'.format(text.replace('"', '""')) if "," in text or '"' in text else text


def _write_csv(outcomes: Sequence[Outcome], out: TextIO) -> None:
    """One table. Several analyses share it: each fills the columns that it has."""
    tables = [_arrays(outcome.result) for outcome in outcomes]
    names = list(dict.fromkeys(name for table in tables for name in table))
    several = len(outcomes) > 1
    out.write(",".join(map(_csv_cell, ["analysis", *names] if several else names)) + "\n")
    for outcome, table in zip(outcomes, tables, strict=True):
        length = len(next(iter(table.values())))
        columns = [np.full(length, outcome.title, object)] if several else []
        columns += [table[name] if name in table else np.full(length, None) for name in names]
        for rows in _row_blocks(columns, _csv_cell):
            out.write("\n".join(map(",".join, rows)) + "\n")


def _strict(value: Any) -> Any:
    """A value that strict JSON can hold: NaN is null, and an infinity is a string."""
    match value:
        case np.generic():
            return _strict(value.item())
        case float() if not math.isfinite(value):
            return None if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
        case dict():
            return {key: _strict(item) for key, item in value.items()}
        case list() | tuple():
            return [_strict(item) for item in value]
        case str() | int() | float() | None:
            return value
    return str(value)


def _write_json(outcomes: Sequence[Outcome], out: TextIO, folder: Path) -> None:
    """One object, written in blocks of rows so that a large batch is never held as text."""
    out.write(f'{{"version": {saved.FORMAT_VERSION}, "bayesbox": "{__version__}", "analyses": [')
    for position, outcome in enumerate(outcomes):
        about = {
            "specification": _strict(saved.to_builtins(outcome.analysis, folder)),
            "messages": outcome.messages,
            "text": render.to_text(outcome.describe()),
        }
        out.write(",\n{" if position else "\n{")
        out.writelines(f'\n  "{key}": {_json(value)},' for key, value in about.items())
        out.write('\n  "rows": [')
        table = _arrays(outcome.result)
        row = "\n    {" + ",".join(f"{_json(name).replace('%', '%%')}:%s" for name in table) + "}"
        blocks = _row_blocks(list(table.values()), lambda value: _json(_strict(value)))
        for index, rows in enumerate(blocks):
            out.write(("," if index else "") + ",".join(map(row.__mod__, rows)))
        out.write("\n  ]\n}")
    out.write("]}\n")
