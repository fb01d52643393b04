"""How the data were read, for results and formats that have no place of their own to say so."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import numpy as np


class Note(UserWarning):
    """Not a fault, but something that the user should be told."""


def reading_notes(notes: Iterable[str], dropped: object = 0) -> list[str]:
    if count := int(np.sum(np.asarray(dropped))):
        return [*notes, f"Rows or pairs dropped for a missing value: {count:,}."]
    return list(notes)


def notes_of(result: object) -> list[str]:
    """What a result's own text says about its data."""
    source = getattr(result, "source", result)
    return reading_notes(getattr(source, "notes", ()), getattr(source, "dropped", 0))


def tell(notes: Iterable[str]) -> None:
    """Hand notes to `collecting`, along with the library's warnings."""
    for note in notes:
        warnings.warn(note, Note, stacklevel=2)


@contextmanager
def collecting() -> Iterator[list[str]]:
    """Gives a list that holds, once the block has ended, a line for each note and warning."""
    lines: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        yield lines
    lines += dict.fromkeys(
        f"{'Note' if w.category is Note else 'Warning'}: {w.message}" for w in caught
    )
