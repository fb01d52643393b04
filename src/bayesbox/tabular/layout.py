"""Find the separator and the header of a text table, from its first rows."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress

from bayesbox.tabular.notation import PADDING, is_number, is_word

Row = Sequence[str]

MOST_TITLE_ROWS = 100


def find_separator(lines: Sequence[str]) -> str:
    """The separator that gives most lines the same number of fields, if that is more than one.

    A comma loses ties, because it may be a decimal mark.
    """
    if declared := re.match(r'"?sep=(.)', lines[0], re.IGNORECASE):
        return declared[1]
    lines = [line for line in lines if line.strip()]
    # One column with decimal commas would look like two, but for the lone name above it.
    words = [line for line in lines if is_word(line.strip())]
    if words and lines[: len(words)] == words and "," not in words[-1] and lines != words:
        return ";"

    def agreement(separator: str) -> int:
        with suppress(csv.Error):
            widths = Counter(len(row) for row in csv.reader(lines, delimiter=separator))
            most = max((count for width, count in widths.items() if width > 1), default=0)
            return most if 4 * most > len(lines) else 0
        return 0

    return max("\t;|,", key=agreement)


def find_headers(rows: Sequence[Row]) -> list[int]:
    """The indices of the rows that could be the header, the likeliest first.

    Such a row names the most columns, above all those that hold numbers. In a narrow table, a
    title can do so too.
    """
    filled = [row for row in rows if any(row)]
    body = filled[min(len(filled) // 2, MOST_TITLE_ROWS) :][:50]
    used, numeric = columns_where(body, bool), columns_where(body, is_number)

    def score(row: Row) -> tuple[int, int]:
        cells = dict(enumerate(row))
        names = {cells[i] for i in used if cells.get(i)}
        over_numbers = {cells[i] for i in numeric if is_word(cells.get(i, ""))}
        # Frames are often saved with an unnamed first column.
        unnamed_index = bool(names) and not cells.get(min(used))
        return len(over_numbers) + len(names) + unnamed_index, len(over_numbers)

    scores = [score(row) for row in rows[:MOST_TITLE_ROWS]]
    best = max(scores)
    first = scores.index(best)
    # Rows above the best, or after a gap below it, are tried only for a name that it lacks.
    after_gap = [i for i in range(first + 1, len(scores)) if any(rows[i])][:1]
    unlikely = [*reversed(range(first)), *(i for i in after_gap if i > first + 1)]
    if not 0 < len(numeric) == best[1]:
        return [first, *unlikely]
    rivals = [
        i for i in range(first, len(scores))[:20] if scores[i] == best and rows[i] != rows[first]
    ]
    set_apart = [i for i in rivals if not any(rows[i - 1])]
    return [*set_apart[:1], first, *rivals, *unlikely]


def columns_where(rows: Sequence[Row], holds: Callable[[str], bool]) -> list[int]:
    """The columns in which at least half of the cells pass a test."""
    counts = Counter(i for row in rows for i, cell in enumerate(row) if holds(cell))
    return sorted(i for i, count in counts.items() if 2 * count >= len(rows))


def cell_at(row: Row, column: int) -> str:
    return row[column] if column < len(row) else ""


def trimmed(row: Row) -> list[str]:
    return [cell.strip(PADDING) for cell in row]
