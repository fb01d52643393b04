"""Files on disk for DuckDB to scan: the user's own, or a private copy where one is needed."""

import os
import tempfile
import weakref
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path
from typing import IO, Any

from bayesbox.errors import InputError


@dataclass(frozen=True)
class Stored:
    """A file, and what messages call it."""

    path: Path
    name: str


def scratch_file(name: str) -> Stored:
    """An empty file that only this user can read, deleted when nothing refers to it."""
    handle, path = tempfile.mkstemp(prefix="bayesbox-")
    os.close(handle)
    file = Stored(Path(path), name)
    weakref.finalize(file, file.path.unlink, missing_ok=True)
    return file


def copy_of(stream: IO[Any] | BufferedIOBase, name: str) -> Stored:
    """A scratch copy of a stream's bytes, or of its text in UTF-8."""
    copy = scratch_file(name)
    with copy.path.open("wb") as out:
        while block := stream.read(1 << 20):
            out.write(block.encode() if isinstance(block, str) else block)
    return copy


def undecodable(name: str, encoding: str, error: UnicodeError) -> InputError:
    return InputError(
        f"{name} is not {encoding} text ({getattr(error, 'reason', error)}); give its encoding, as"
        " in encoding='cp1252' (--encoding), or save it as UTF-8"
    )
