"""How numbers and missing values are written in text, and the SQL that reads them.

The SQL is made from this module's constants and a column's alias, never from a file's contents.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

MISSING_LABELS = frozenset(
    {"", ".", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", r"\N"}
)
MISSING_NUMBERS = frozenset(
    {marker.lower() for marker in MISSING_LABELS}
    | {"-", "--", "–", "—", "?", "n.a.", "none", "missing", "#null!", "-nan"}
)
"""In any case. "None" and "-" are missing only among numbers: they are good names for groups."""

PADDING = " \t\r\n\u00a0\u202f\u200b\ufeff"
_OTHER_MARK = {".": ",", ",": "."}
_GAPS = " \u00a0\u202f'’"

# These patterns mean the same to Python and to DuckDB.
AMBIGUOUS = "[-+−]?[1-9][0-9]{0,2}[.,][0-9]{3}"
_NUMBER = re.compile(f"[-+−]?[.,]?[0-9][0-9.,{_GAPS}]*([eE][-+]?[0-9]+)?")


def _grouped(decimal: str) -> str:
    return (
        f"[-+−]?[1-9][0-9]{{0,2}}([{_OTHER_MARK[decimal]}{_GAPS}][0-9]{{3}})+([{decimal}][0-9]*)?"
    )


def _showing(decimal: str) -> str:
    """Numbers that show which mark is the decimal one, unless they are also AMBIGUOUS."""
    fraction = f"[-+−]?[0-9]*[{decimal}][0-9]+([eE][-+]?[0-9]+)?"
    millions = f"[-+−]?[1-9][0-9]{{0,2}}([{_OTHER_MARK[decimal]}][0-9]{{3}}){{2,}}"
    return f"{fraction}|{_grouped(decimal).removesuffix('?')}|{millions}"


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_word(cell: str) -> bool:
    return not (is_number(cell) or cell.lower() in MISSING_NUMBERS)


def is_ambiguous(cell: str) -> bool:
    return re.fullmatch(AMBIGUOUS, cell) is not None


def decimal_marks(cells: Iterable[str]) -> Counter[str]:
    """How many cells can only have a decimal point, and how many only a decimal comma."""
    showing = {mark: re.compile(_showing(mark)).fullmatch for mark in ".,"}
    return Counter(
        mark
        for cell in cells
        for mark, shows in showing.items()
        if shows(cell) and not is_ambiguous(cell)
    )


def survey_sql(column: str) -> str:
    """Aggregates: the cells that show a point, that show a comma, and each kind that does not."""
    ambiguous = _matches(column, AMBIGUOUS)
    counts = [f"{_matches(column, _showing(mark))} AND NOT {ambiguous}" for mark in ".,"]
    counts += [f"{ambiguous} AND contains({column}, '{mark}')" for mark in ".,"]
    return ", ".join(f"count(*) FILTER ({condition})" for condition in counts)


@dataclass(frozen=True)
class Notation:
    """How to read one column. A cell that does not fit is read as infinity, to be refused later.

    Attributes:
        decimal: The decimal mark, or "" if neither mark can be trusted.
        thorough: Also read thousands separators and odd spaces and signs, which is slower.
        settled: Whether "1,234" (or "1.234", beside a decimal comma) is known to be 1234.
    """

    decimal: str
    thorough: bool = False
    settled: bool = False

    def sql(self, column: str) -> str:
        text = column
        if self.thorough:
            text = f"replace({_trimmed(column)}, '−', '-')"
        if self.thorough and self.decimal:
            separators = _quoted(f"[{_OTHER_MARK[self.decimal]}{_GAPS}]")
            ungrouped = f"regexp_replace({text}, {separators}, '', 'g')"
            text = f"CASE WHEN {self.grouped_sql(column)} THEN {ungrouped} ELSE {text} END"
        # DuckDB would read 1_2 as 12.
        unfit = f"contains({text}, '_')"
        if self.decimal != ".":
            unfit += f" OR contains({text}, '.')"
        if self.decimal == ",":
            text = f"replace({text}, ',', '.')"
        markers = ", ".join(map(_quoted, sorted(MISSING_NUMBERS)))
        missing = f"{column} IS NULL OR lower({_trimmed(column)}) IN ({markers})"
        return (
            f"coalesce(CASE WHEN {unfit} THEN NULL ELSE try_cast({text} AS DOUBLE) END,"
            f" CASE WHEN {missing} THEN NULL ELSE 'inf'::DOUBLE END)"
        )

    def grouped_sql(self, column: str) -> str:
        """Whether a cell has thousands separators that may be removed."""
        grouped = _matches(column, _grouped(self.decimal))
        return grouped if self.settled else f"{grouped} AND NOT {_matches(column, AMBIGUOUS)}"


def _matches(column: str, pattern: str) -> str:
    return f"regexp_full_match({_trimmed(column)}, {_quoted(pattern)})"


def _trimmed(column: str) -> str:
    return f"trim({column}, {_quoted(PADDING)})"


def _quoted(constant: str) -> str:
    return "'" + constant.replace("'", "''") + "'"
