"""Counts, from one row for each observation or from columns that hold counts already.

Each function takes the rows that a table prepared, whose first labels are `by` columns. Where
`grouped` is true, the next label splits each problem in two, along a last axis.
"""

from collections.abc import Sequence
from typing import Any

import narwhals as nw
import numpy as np

from bayesbox.checks import Array
from bayesbox.errors import InputError
from bayesbox.tabular.engine import complete, indicator, infinities, tally
from bayesbox.tabular.grouping import Groups, Levels
from bayesbox.tabular.labels import Factor, note_lookalikes
from bayesbox.tabular.moments import Source
from bayesbox.tabular.table import BadCell, Rows, loosely
from bayesbox.wording import listed

_SUCCESSES = {"1", "1.0", "true", "yes", "h"}
_USUAL_OUTCOMES = [{"0", "1", "0.0", "1.0"}, {"true", "false"}, {"yes", "no"}, {"h", "t"}]


def of_outcomes(
    rows: Rows, success: object, grouped: bool, levels: Levels
) -> tuple[Array, Array, Source]:
    """Successes and trials, where the last label is the outcome of one trial."""
    *keys, outcome = rows.labels
    name = rows.labels[outcome]
    groups = _count(rows, keys, grouped, levels)
    factor = groups.folded(outcome, [] if success is None else [success])
    groups.require_at_most_two(outcome, factor, "recode the column as success or failure")
    code = _success_code(groups, outcome, factor, success)
    if code is not None:
        groups.notes.append(f"A success is {factor.levels[code]!r} in {name!r}.")
    trials = groups.totals["n"] = groups.totals["rows"] * (factor.codes >= 0)
    successes = trials * (factor.codes == code)
    return groups.total(successes), groups.total(trials), groups.source([name])


def _success_code(groups: Groups, key: str, factor: Factor, success: object) -> int | None:
    """Which label is a success, or None if every trial failed."""
    words = [loosely(level) for level in factor.levels]
    if success is not None:
        both = {*words, loosely(success)}
        all_failed = len(words) < len(both) == 2 and any(both <= pair for pair in _USUAL_OUTCOMES)
        return None if all_failed else groups.find("success", key, success, factor)
    if len(set(words)) < len(words) or not any(set(words) <= pair for pair in _USUAL_OUTCOMES):
        raise InputError(
            f"column {groups.rows.labels[key]!r} holds {listed(factor.levels)}; say which is a"
            " success with success=, or name a column of trials if these are counts"
        )
    return next((code for code, word in enumerate(words) if word in _SUCCESSES), None)


def of_successes(rows: Rows, grouped: bool, levels: Levels) -> tuple[Array, Array, Source]:
    """The totals of a column of successes and a column of trials."""
    too_many = BadCell("x0", nw.col("x0") > nw.col("x1"), "successes must not exceed trials")
    return _totals(rows, grouped, levels, [_not_count("x0"), _not_count("x1"), too_many])


def of_events(rows: Rows, grouped: bool, levels: Levels) -> tuple[Array, Array, Source]:
    """The totals of a column of events and a column of exposures, or of 1 for each row."""
    forbidden = [_not_count("x0")]
    if "x1" in rows.numbers:
        impossible = (nw.col("x1") < 0) | ((nw.col("x1") == 0) & (nw.col("x0") > 0))
        forbidden.append(BadCell("x1", impossible, "an exposure must be positive"))
    return _totals(rows, grouped, levels, forbidden)


def of_categories(rows: Rows, width: int) -> tuple[Array, tuple[tuple[Any, ...], ...], Source]:
    """The table of the last `width` labels, from rows or from a column of their frequencies."""
    keys = list(rows.labels)
    groups = _count(rows, keys[:-width], False, None, [_not_count(x) for x in rows.numbers])
    factors = {key: groups.factor(key) for key in keys[-width:]}
    used = np.all([groups.cells() >= 0, groups.totals["n"] > 0], axis=0)
    used &= np.all([factor.codes >= 0 for factor in factors.values()], axis=0)
    if not used.any():
        raise InputError(f"no row is complete in {listed(rows.labels[key] for key in factors)}")
    categories = []
    for key, factor in factors.items():
        # A category seen only in incomplete rows would add an empty row or column to the table.
        factor = Factor(np.where(used, factor.codes, -1), factor.levels)[:]
        groups.split(factor)
        groups.notes += note_lookalikes(rows.labels[key], factor)
        categories.append(factor.levels)
    table = groups.total(groups.totals["total_x0" if rows.numbers else "rows"])
    return table, tuple(categories), groups.source([rows.labels[key] for key in factors])


def _totals(
    rows: Rows, grouped: bool, levels: Levels, forbidden: Sequence[BadCell]
) -> tuple[Array, Array, Source]:
    groups = _count(rows, list(rows.labels), grouped, levels, forbidden)
    first, second = groups.totals["total_x0"], groups.totals.get("total_x1", groups.totals["n"])
    return groups.total(first), groups.total(second), groups.source([rows.numbers["x0"]])


def _count(
    rows: Rows,
    keys: Sequence[str],
    grouped: bool,
    levels: Levels,
    forbidden: Sequence[BadCell] = (),
) -> Groups:
    """Total the numbers over complete rows, for each combination of all the labels."""
    sums = {"n": nw.lit(1.0)}
    if rows.numbers:
        whole = complete(list(rows.numbers))
        sums = {f"total_{x}": nw.when(whole).then(nw.col(x)) for x in rows.numbers}
        sums["n"] = indicator(whole)
    forbidden = [*infinities(rows), *forbidden]
    totals = tally(rows.frame, list(rows.labels), sums=sums, forbidden=forbidden)
    groups = Groups(rows, totals, keys[:-1] if grouped else keys)
    if grouped:
        groups.split_in_two(keys[-1], levels)
    return groups


def _not_count(x: str) -> BadCell:
    value = nw.col(x)
    broken = complete([x]) & ((value < 0) | (value != value.floor()))
    return BadCell(x, broken, "a count must be a whole number, at least 0")
