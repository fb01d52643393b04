"""Find the table in a sheet of text: its separator, its header, and rows that are not data.

Everything here looks at a sample, the first and last rows of a file, with cells trimmed.
"""

import csv
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from bayesbox.tabular.notation import is_number, is_word

Row = Sequence[str]

MOST_TITLE_ROWS = 100

_TOTAL = re.compile(
    r"((grand |sub-?)?totals?|sum|summe|gesamt|mean|average|median) ?(:|\(.*\))?", re.IGNORECASE
)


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
    used, numeric = _columns_where(body, bool), _columns_where(body, is_number)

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
    if not 0 < len(numeric) == best[1]:
        return [first]
    rivals = [
        i for i in range(first, len(scores))[:20] if scores[i] == best and rows[i] != rows[first]
    ]
    set_apart = [i for i in rivals if not any(rows[i - 1])]
    return [*set_apart[:1], first, *rivals]


def find_units(body: Sequence[Row]) -> int | None:
    """A column in which the first row has a word above numbers, if that row looks like units."""
    if len(body) < 3:
        return None
    first, rest = body[0], body[1:51]
    if any(map(is_number, first)) or any(_recurs(i, cell, rest) for i, cell in enumerate(first)):
        return None
    return next((i for i in _columns_where(rest, is_number) if is_word(_cell(first, i))), None)


def _recurs(column: int, cell: str, rows: Sequence[Row]) -> bool:
    return bool(cell) and any(_cell(row, column) == cell for row in rows)


def find_totals(body: Sequence[Row], is_whole: bool) -> tuple[Row, int] | None:
    """A row of totals or means, with the column that gives it away."""
    for index, column in _total_words(body):
        word = body[index][column]
        cells = [cell for row in body if (cell := _cell(row, column))]
        others = [cell for cell in cells if not _TOTAL.fullmatch(cell)]
        # A label that recurs among other recurring labels is a real group.
        among_identities = len(set(others)) == len(others) or all(map(is_number, others))
        is_footer = index >= len(body) - 5 and cells.count(word) == 1
        if len(others) > 1 and (is_footer or among_identities):
            return body[index], column
    if is_whole and len(body) > 2 and _sums_the_rest(body[-1], body[:-1]):
        return body[-1], max(i for i, cell in enumerate(body[-1]) if is_number(cell))
    return None


def _total_words(body: Sequence[Row]) -> Iterator[tuple[int, int]]:
    """Where a word such as "Total" opens a row, the last time for each column."""
    found = {}
    for index, row in enumerate(body):
        column = next(i for i, cell in enumerate(row) if cell)
        if _TOTAL.fullmatch(row[column]):
            found[column] = index
    return ((index, column) for column, index in found.items())


def _sums_the_rest(last: Row, above: Sequence[Row]) -> bool:
    """Whether an unlabelled row holds its columns' sums, beyond what chance would explain."""
    columns = [i for i, cell in enumerate(last) if is_number(cell)]
    if not columns or any(map(is_word, last)):
        return False
    has_gap = any(not _cell(last, i) for i in _columns_where(above, bool))
    for i in columns:
        terms = [value for row in above if (value := _value(_cell(row, i)))]
        total = _value(last[i])
        is_telling = has_gap or total % 1 != 0 or min(terms, default=0) > 0
        is_telling &= len(terms) >= (3 if has_gap else 6)
        if not (is_telling and total and math.isclose(total, sum(terms), rel_tol=1e-9)):
            return False
    return True


def _value(cell: str) -> float:
    with suppress(ValueError):
        return float(cell.replace(",", ".")) if is_number(cell) else 0.0
    return 0.0


def _columns_where(rows: Sequence[Row], holds: Callable[[str], bool]) -> list[int]:
    """The columns in which at least half of the cells pass a test."""
    counts = Counter(i for row in rows for i, cell in enumerate(row) if holds(cell))
    return sorted(i for i, count in counts.items() if 2 * count >= len(rows))


def _cell(row: Row, column: int) -> str:
    return row[column] if column < len(row) else ""
