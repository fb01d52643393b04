"""Rows below the header that would pass for data: units, totals, a second header, run-on rows.

They are judged in a sample. Of a long file that is its first and last rows, and any between them
that `suspicion` marks.
"""

import math
import operator
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import reduce
from itertools import islice

from duckdb import ColumnExpression, ConstantExpression, Expression, FunctionExpression

from bayesbox.tabular.layout import Row, cell_at, columns_where, trimmed
from bayesbox.tabular.notation import is_number, is_word

EveryRow = Callable[[], Iterable[Row]]
"""Goes through all the data, which is slow, and so only to confirm what the sample suggests."""

Stray = tuple[Row, int, str]
"""A row, the column that gives it away, and what to say."""

_REMARK = r"\.? ?(:|\(.*\))?"
_TOTAL = re.compile(rf"(?i)((grand |sub[- ]?)?totals?|sum|summe|gesamt){_REMARK}")
_AVERAGE = re.compile(rf"(?i)(mean|average|avg|median|overall){_REMARK}")
_STATISTIC = re.compile(rf"(?i)(n|count|min\w*|max\w*|sem?|sd|st\w*\.? ?(dev|err)\w*){_REMARK}")
_SUBTOTAL = re.compile(r"(?i)(?:sub)?total:? (?:for |of )?(.+)|(.+) (?:sub)?total:?")
_TOTALS = "this looks like a row of totals, not of data; delete it, or reword it if it is data"


def find_strays(
    header: Row, rows: Sequence[Row], separator: str, every_row: EveryRow
) -> Iterator[Stray]:
    yield from _run_on(rows, separator, len(header))
    body = [row for row in map(trimmed, rows) if any(row)]
    yield from _units(body)
    yield from _labelled_totals(body, every_row)
    if len(body) > 2 and _sums_the_rest(body[-1], body[:-1], every_row):
        yield body[-1], max(i for i, cell in enumerate(body[-1]) if is_number(cell)), _TOTALS
    if list(header) in body and any(map(is_word, header)):
        column = header.index(next(filter(None, header)))
        yield header, column, "this looks like a row of column names, not of data; delete it"


def suspicion(header: Row, sample: Sequence[Row]) -> Expression:
    """A test of columns c0, c1, ... that is quick enough for every row, as no pattern would be."""
    columns = [ColumnExpression(f"c{i}") for i in range(len(header))]
    filled = [i for i in columns_where(sample[:50], bool) if i < len(header)]
    usual = ("Total", "TOTAL", "total", "Subtotal", "Sum", "Mean", "Average"), ("Total",)
    clues = [(i, word) for i, words in zip(filled, usual, strict=False) for word in words]
    clues += [(i, name) for i, name in enumerate(header) if name][-1:]
    tests = [columns[i] == ConstantExpression(word) for i, word in clues]
    # Stray quotes turn up in remarks, which have spaces or are left empty.
    remarks = {i for row in sample[:50] for i, cell in enumerate(row) if " " in cell or not cell}
    tests += [
        FunctionExpression("contains", columns[i], ConstantExpression("\n"))
        for i in range(len(header))[:100]
        if i in remarks
    ]
    return reduce(operator.or_, tests)


def _units(body: Sequence[Row]) -> Iterator[Stray]:
    """A first row with a word above numbers, and nothing in common with the rows below."""
    if len(body) < 3 or any(map(is_number, body[0])):
        return
    first, rest = body[0], body[1:51]
    if not any(cell and cell == cell_at(row, i) for i, cell in enumerate(first) for row in rest):
        rule = (
            "this looks like a row of units, not of data; correct or delete it, or give header_row"
            " (--header-row) if it holds the names"
        )
        worded = (i for i in columns_where(rest, is_number) if is_word(cell_at(first, i)))
        yield from ((first, i, rule) for i in worded)


def _labelled_totals(body: Sequence[Row], every_row: EveryRow) -> Iterator[Stray]:
    """Rows that open with a word such as "Total", perhaps after the name of their group."""
    last_uses: dict[int, dict[str, int]] = defaultdict(dict)
    for index, row in enumerate(body):
        i, *later = [i for i, cell in enumerate(row) if cell]
        if _is_summary(row[i]) or _SUBTOTAL.fullmatch(row[i]):
            last_uses[i][row[i]] = index
        elif later and is_word(row[i]) and _TOTAL.fullmatch(row[later[0]]):
            last_uses[later[0]][row[later[0]]] = index
    for i, words in last_uses.items():
        labels = {cell_at(row, i) for row in body} - {""}
        for word, index in words.items():
            names_a_group = not labels.isdisjoint(_SUBTOTAL.split(word))
            if _stands_out(body, index, i, every_row) if _is_summary(word) else names_a_group:
                yield body[index], i, _TOTALS


def _stands_out(body: Sequence[Row], index: int, i: int, every_row: EveryRow) -> bool:
    """Whether the word in row `index` and column i is a summary, rather than a group's name."""
    word, cells = body[index][i], [cell_at(row, i) for row in body]
    labels = [cell for cell in cells if cell and not _is_summary(cell)]
    if len(labels) < 2:
        return False
    if word.lower().startswith(("sub", "grand")) or all(map(is_number, labels)):
        return True
    uses = (row for row in every_row() if cell_at(row, i).strip() == word)
    if cells.count(word) > 2 or len(list(islice(uses, 2))) > 1:
        # A word that recurs among other recurring labels is one of them.
        return len(set(labels)) == len(labels)
    # So is a lone "average" between "poor" and "good", in a scale of few steps.
    below = {cell_at(row, i) for row in body[index:] if any(map(is_number, row))} & set(labels)
    is_footer = any(map(is_number, body[index])) and all(map(_STATISTIC.fullmatch, below))
    return is_footer or len(set(labels)) > 20 or bool(_TOTAL.fullmatch(word))


def _is_summary(word: str) -> bool:
    return bool(_TOTAL.fullmatch(word) or _AVERAGE.fullmatch(word))


def _sums_the_rest(last: Row, above: Sequence[Row], every_row: EveryRow) -> bool:
    """Whether an unlabelled row holds its columns' sums or means, as chance would not explain."""
    columns = [i for i, cell in enumerate(last) if is_number(cell)]
    # "All" is what pandas and R call a margin, and is also a good name for a group.
    if not columns or any(is_word(cell) and cell != "All" for cell in last):
        return False
    has_gap = any(cell_at(last, i) in ("", "All") for i in columns_where(above, bool))
    for i in columns:
        terms = [_value(row[i]) for row in above if is_number(cell_at(row, i))]
        count, total, value = sum(map(bool, terms)), sum(terms), _value(last[i])
        is_telling = has_gap or value % 1 != 0 or min(filter(None, terms), default=0) > 0
        if not (value and is_telling and count >= (3 if has_gap else 6)):
            return False
        if has_gap and value not in terms and math.isclose(value * len(terms), total):
            continue
        if not math.isclose(value, total) and abs(value) > 5 * max(map(abs, terms)):
            total = sum(_value(cell_at(row, i).strip()) for row in every_row()) - value
        if not math.isclose(value, total):
            return False
    return True


def _value(cell: str) -> float:
    with suppress(ValueError):
        return float(cell.replace(",", ".")) if is_number(cell) else 0.0
    return 0.0


def _run_on(rows: Sequence[Row], separator: str, width: int) -> Iterator[Stray]:
    """A cell made of whole rows, as lies between two ditto marks. It is valid CSV all the same."""
    rule = (
        "a quote here seems to run on into the next rows, which would be lost; delete it, or put"
        " the whole cell in quotes and double any inside it"
    )
    numeric = columns_where(rows[:50], is_number)
    for row in rows:
        lines = [line.split(separator) for line in separator.join(row).split("\n")]
        if len(lines) > 1 and all(
            len(line) == width and any(is_number(cell_at(line, i)) for i in numeric)
            for line in lines
        ):
            yield from ((row, i, rule) for i, cell in enumerate(row) if "\n" in cell)
