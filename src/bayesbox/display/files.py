"""Writing a file so that a failure, or Ctrl-C, leaves what was there before."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Give a path to write to, which takes the place of `path` if the block ends well."""
    is_descriptor = os.path.abspath(path).startswith(("/dev/std", "/dev/fd/"))
    if is_descriptor or (os.path.exists(path) and not os.path.isfile(path)):
        yield Path(path)  # a device, a pipe or the shell's redirection must not be replaced
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{os.urandom(8).hex()}{Path(path).suffix}")
    try:
        draft.touch(exist_ok=False)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    try:
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
