"""Outcomes as text, Markdown, LaTeX, CSV or JSON, on standard output or in a file."""

import csv
import math
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, TextIO

import msgspec
import numpy as np

from bayesbox.cli import saved
from bayesbox.cli.notes import notes_of
from bayesbox.cli.runner import Outcome
from bayesbox.display import render
from bayesbox.display.document import Block, Heading
from bayesbox.display.files import replacing
from bayesbox.display.result import Result
from bayesbox.errors import InputError
from bayesbox.version import __version__

FORMATS = ("text", "csv", "json", "markdown", "latex")

_BY_SUFFIX = {".csv": "csv", ".json": "json", ".md": "markdown", ".tex": "latex"}
_RENDERERS = {"text": render.to_text, "markdown": render.to_markdown, "latex": render.to_latex}
_ROWS_AT_A_TIME = 10_000


@dataclass(frozen=True)
class Destination:
    """Where outcomes go, and in what format. By default the format follows the file's suffix."""

    format: str | None
    output: Path | None

    def protect(self, inputs: Iterable[str | Path | None]) -> None:
        """Refuse to write over any of these, by whatever name. "-" is standard input."""
        if self.output is None or not self.output.is_file():
            return
        for source in filter(None, inputs):
            if os.path.samestat(self.output.stat(), os.stat(0 if source == "-" else source)):
                raise InputError(f"--output {self.output} is also an input; choose another name")

    def write(self, outcomes: Sequence[Outcome]) -> None:
        format = self.format or _BY_SUFFIX.get(Path(self.output or "").suffix.lower(), "text")
        if self.output is None:
            _write(outcomes, sys.stdout, format, Path())
            sys.stdout.flush()
        else:
            with replacing(self.output) as draft, draft.open("w", encoding="utf-8") as out:
                _write(outcomes, out, format, self.output.parent)
        for title, outcome in zip(_titles(outcomes), outcomes, strict=True):
            notes = notes_of(outcome.result) if format == "csv" else []
            for line in [*outcome.messages, *(f"Note: {note}" for note in notes)]:
                print(render.visible(f"{line} ({title})" if title else line), file=sys.stderr)


def _write(outcomes: Sequence[Outcome], out: TextIO, format: str, folder: Path) -> None:
    if format == "csv":
        _write_csv(outcomes, out)
    elif format == "json":
        _write_json(outcomes, out, folder)
    else:
        out.write(_RENDERERS[format](list(_blocks(outcomes))) + "\n")


def _titles(outcomes: Sequence[Outcome]) -> list[str | None]:
    """Among several, an analysis without a title goes by its number."""
    return [
        outcome.analysis.title or (f"Analysis {position}" if len(outcomes) > 1 else None)
        for position, outcome in enumerate(outcomes, 1)
    ]


def _blocks(outcomes: Sequence[Outcome]) -> Iterator[Block]:
    for title, outcome in zip(_titles(outcomes), outcomes, strict=True):
        if title:
            yield Heading(title)
        yield from outcome.result.describe()


def _arrays(result: Result) -> dict[str, np.ndarray]:
    return {
        name: np.asarray(values, dtype=None if isinstance(values, np.ndarray) else object)
        for name, values in result.columns().items()
    }


def _rows(columns: Sequence[np.ndarray], cell: Callable[[Any], Any]) -> Iterator[tuple[Any, ...]]:
    """Rows of Python values. All but finite numbers pass through `cell`."""

    def cells(values: np.ndarray) -> list[Any]:
        if values.dtype.kind in "fiub" and np.isfinite(values).all():
            return list(values.tolist())
        return [cell(v.item() if isinstance(v, np.generic) else v) for v in values.tolist()]

    for start in range(0, len(columns[0]), _ROWS_AT_A_TIME):
        yield from zip(*[cells(c[start : start + _ROWS_AT_A_TIME]) for c in columns], strict=True)


# A spreadsheet may start a new cell after a semicolon or a tab, whatever the file's own separator.
_FORMULA_START = re.compile(r"(?:^|(?<=;))(?=[\s\"]*[-+=@＋－＝＠])")
_SIGNED_NUMBER = re.compile(r"[-+]\d+\.?\d*")


def _csv_cell(value: Any) -> Any:
    if isinstance(value, int | float) or value is None:
        return None if value != value else value
    return _defused(str(value))


@lru_cache(maxsize=1024)
def _defused(label: str) -> str:
    text = render.visible(label)
    return text if _SIGNED_NUMBER.fullmatch(text) else _FORMULA_START.sub("'", text)


def _write_csv(outcomes: Sequence[Outcome], out: TextIO) -> None:
    """One table. Several analyses share it: each fills the columns that it has."""
    tables = [_arrays(outcome.result) for outcome in outcomes]
    names = list(dict.fromkeys(name for table in tables for name in table))
    several = len(outcomes) > 1
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(["analysis"] * several + [_csv_cell(name) for name in names])
    for title, table in zip(_titles(outcomes), tables, strict=True):
        length = len(next(iter(table.values())))
        columns = [np.full(length, title, object)] if several else []
        columns += [table[name] if name in table else np.full(length, None) for name in names]
        writer.writerows(_rows(columns, _csv_cell))


def _strict(value: Any) -> Any:
    """A value that strict JSON can hold: NaN is null, and an infinity is a string."""
    match value:
        case float() if not math.isfinite(value):
            return None if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
        case dict():
            return {key: _strict(item) for key, item in value.items()}
        case list() | tuple():
            return [_strict(item) for item in value]
        case str() | int() | float() | None:
            return value
    return str(value)


def _json(value: Any) -> str:
    return msgspec.json.encode(value).decode()


def _write_json(outcomes: Sequence[Outcome], out: TextIO, folder: Path) -> None:
    """One object, written a row at a time so that a large batch is never held as text."""
    out.write(f'{{"version": {saved.FORMAT_VERSION}, "bayesbox": "{__version__}", "analyses": [')
    for position, outcome in enumerate(outcomes):
        about = {
            "specification": _strict(saved.to_builtins(outcome.analysis, folder)),
            "messages": outcome.messages,
            "text": render.to_text(outcome.result.describe()),
        }
        out.write(",\n{" if position else "\n{")
        out.writelines(f'\n  "{key}": {_json(value)},' for key, value in about.items())
        out.write('\n  "rows": [')
        table = _arrays(outcome.result)
        for index, row in enumerate(_rows(list(table.values()), _strict)):
            out.write(f"{',' if index else ''}\n    {_json(dict(zip(table, row, strict=True)))}")
        out.write("\n  ]\n}")
    out.write("]}\n")
