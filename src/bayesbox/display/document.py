"""What a result has to say, apart from how it is rendered. Every string is plain text."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Table:
    """Formatted cells. The first `text_columns` columns hold words, and the rest numbers."""

    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    totals: Sequence[str] | None = None
    text_columns: int = 1


@dataclass(frozen=True)
class Facts:
    """Labelled lines, such as ("Prior on θ", "Beta(1, 1)")."""

    items: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Equation:
    """Lines of mathematics in plain symbols, aligned at their first "=". Never a user's words."""

    text: str


Block = Heading | Table | Facts | Equation | str
Document = Sequence[Block]
