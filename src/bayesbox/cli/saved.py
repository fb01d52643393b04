"""Analyses saved in a file: a TOML file, or the JSON output of an earlier run."""

import os
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from bayesbox import checks
from bayesbox.cli.commands import COMMANDS
from bayesbox.cli.specification import Analysis, options_of
from bayesbox.errors import InputError

FORMAT_VERSION = 1
LARGEST_TOML = 10_000_000


def load(path: Path) -> list[Analysis]:
    """The analyses in a file, with their data files found from its folder."""
    with at(str(path)):
        entries = _json_entries(path) if path.suffix.lower() == ".json" else _toml_entries(path)
        if not isinstance(entries, list) or not entries:
            raise InputError("there is no analysis; begin each with the line [[analysis]]")
    analyses = []
    for position, entry in enumerate(entries, 1):
        with at(place(path, position, len(entries))):
            analysis = from_builtins(entry)
        if analysis.file and analysis.file != "-":
            analysis = msgspec.structs.replace(
                analysis, file=os.path.join(path.parent, analysis.file)
            )
        analyses.append(analysis)
    return analyses


def place(path: Path, position: int, total: int) -> str:
    return f"{path}, analysis {position}" if total > 1 else str(path)


@contextmanager
def at(where: str) -> Iterator[None]:
    """Say where a fault is."""
    try:
        yield
    except (ValueError, msgspec.MsgspecError) as error:
        raise InputError(f"{where}: {error}") from None
    except RecursionError:
        raise InputError(f"{where}: it is nested too deeply") from None


def _toml_entries(path: Path) -> Any:
    with path.open("rb") as stream:
        content = stream.read(LARGEST_TOML + 1)
    if len(content) > LARGEST_TOML:
        raise InputError(f"the limit is {LARGEST_TOML:,} bytes; keep data in a file of their own")
    try:
        document = tomllib.loads(content.decode("utf-8-sig"))
    except ValueError as error:
        raise InputError(f"this is not TOML in UTF-8 ({error})") from None
    if "version" in document:
        _check_version(document["version"])
    for key in document.keys() - {"version", "analysis"}:
        hint = checks.suggestion(key, ["version", "analysis"])
        raise InputError(f"unknown key {key!r}{hint or '. Begin each analysis with [[analysis]]'}")
    _check_version(document.get("version"))
    return document.get("analysis")


class _Versioned(msgspec.Struct):
    version: Any = None


class _Entry(msgspec.Struct):
    specification: Any


class _Output(msgspec.Struct):
    analyses: list[_Entry]


def _json_entries(path: Path) -> Any:
    content = path.read_bytes()
    _check_version(msgspec.json.decode(content, type=_Versioned).version)
    return [entry.specification for entry in msgspec.json.decode(content, type=_Output).analyses]


def _check_version(version: object) -> None:
    if type(version) is not int or version < 1:
        raise InputError(f"the file must begin with its format version: version = {FORMAT_VERSION}")
    if version > FORMAT_VERSION:
        raise InputError(
            f"this file has format version {version}, and this bayesbox reads up to"
            f" {FORMAT_VERSION}. Upgrade bayesbox"
        )


def from_builtins(entry: Any) -> Analysis:
    """An analysis from its keys and values."""
    if not isinstance(entry, dict) or "command" not in entry:
        keys = entry if isinstance(entry, dict) else ()
        near = [key for key in keys if checks.suggestion(key, ["command"])]
        if near:
            raise InputError(f"unknown key {near[0]!r}. Did you mean 'command'?")
        raise InputError(f"an analysis needs a command, one of {', '.join(COMMANDS)}")
    checks.one_of("command", entry["command"], COMMANDS)
    kind = COMMANDS[entry["command"]]
    known = options_of(kind)
    for key, value in entry.items():
        if key == "command":
            continue
        if key not in known:
            hint = checks.suggestion(key, known) or f"; its keys are {', '.join(known)}"
            raise InputError(f"{entry['command']} has no key {key!r}{hint}")
        if known[key].choices:
            checks.one_of(key, value, known[key].choices)
    return msgspec.convert(entry, kind)


def to_builtins(analysis: Analysis, folder: Path) -> dict[str, Any]:
    """The keys and values that state an analysis in a file kept in `folder`."""
    given = msgspec.to_builtins(analysis)
    in_order = ["command", "title", "file", *options_of(type(analysis))]
    entry = {key: given[key] for key in in_order if key in given}
    if analysis.file and analysis.file != "-" and not os.path.isabs(analysis.file):
        entry["file"] = Path(
            os.path.relpath(Path(analysis.file).resolve(), folder.resolve())
        ).as_posix()
    return entry


def to_toml(analyses: Sequence[Analysis], folder: Path) -> str:
    """The text of a file, kept in `folder`, that runs these analyses."""
    tables = [msgspec.toml.encode({"analysis": to_builtins(each, folder)}) for each in analyses]
    # One at a time, or a short analysis would be written as an inline table.
    body = b"\n".join(table.replace(b"[analysis]", b"[[analysis]]", 1) for table in tables)
    return f"version = {FORMAT_VERSION}\n\n{body.decode()}"
