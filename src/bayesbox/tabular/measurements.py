"""The moments behind t tests and correlations, for each layout that data come in.

Each function takes the rows that a table prepared, with the `by` columns as their first labels.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NoReturn

import narwhals as nw

from bayesbox.errors import InputError
from bayesbox.tabular.engine import Frame, aggregate, complete, fetch, indicator, infinities, tally
from bayesbox.tabular.grouping import Groups, Levels
from bayesbox.tabular.moments import Source
from bayesbox.tabular.scatter import Scatter
from bayesbox.tabular.sums import first_rulers, scatter
from bayesbox.tabular.table import Rows
from bayesbox.wording import counted, listed

_X, _Y = nw.col("x0"), nw.col("x1")
_LARGER_TERM = nw.when(_X.abs() > _Y.abs()).then(_X.abs()).otherwise(_Y.abs())


def of_columns(rows: Rows) -> tuple[Scatter, Source]:
    """One column, or two side by side, over the rows where none is missing."""
    by = list(rows.labels)
    found, totals = scatter(rows.frame, by, list(rows.numbers), forbidden=infinities(rows))
    return _pool(found, Groups(rows, totals, by))


def of_two_groups(rows: Rows, levels: Levels) -> tuple[Scatter, Source]:
    """One column, split by the last label along a last axis of two."""
    *by, group = rows.labels
    found, totals = scatter(rows.frame, [*by, group], ["x0"], forbidden=infinities(rows))
    groups = Groups(rows, totals, by)
    groups.split_in_two(group, levels)
    return _pool(found, groups)


def of_differences(rows: Rows) -> tuple[Scatter, Source]:
    """The first column less the second."""
    by, frame = list(rows.labels), rows.frame.with_columns(d=_X - _Y)
    found, totals = scatter(frame, by, ["d"], forbidden=infinities(rows), magnitude=_LARGER_TERM)
    return _pool(found, Groups(rows, totals, by))


def of_matched_pairs(rows: Rows, levels: Levels) -> tuple[Scatter, Source]:
    """The differences between two groups' rows. The last labels are the group and the identity."""
    *by, group, identity = rows.labels
    sides = Groups(rows, tally(rows.frame, [group], forbidden=infinities(rows)), [])
    codes = sides.split_in_two(group, levels).codes
    first, second = (nw.col(group).is_in(list(sides.totals[group][codes == i])) for i in (0, 1))
    frame = rows.table.tidied(rows.frame, [*by, identity]).filter(first | second)

    known = complete([identity])
    pairs = aggregate(
        frame,
        [*by, identity],
        sums={"n0": indicator(first), "n1": indicator(second)},
        maxima={"x0": nw.when(first & known).then(_X), "x1": nw.when(second & known).then(_X)},
    )
    size = nw.col("n0") + nw.col("n1")
    repeated = complete([*by, identity]) & ((nw.col("n0") > 1) | (nw.col("n1") > 1))
    faults = {
        "repeated": indicator(repeated),
        "unmatched": indicator(complete([*by, identity]) & (size == 1)),
        "anonymous": indicator(~known) * size,
    }
    # Engines return pairs in any order, so the unit comes from the rows as they were given.
    ((_, unit),) = first_rulers(frame, ["x0"])
    pairs = pairs.with_columns(d=_X - _Y)
    found, totals = scatter(
        pairs, by, ["d"], magnitude=_LARGER_TERM, rulers=[(0, unit)], sums=faults
    )
    if totals["repeated"].any():
        _refuse_repeats(rows, pairs.filter(repeated), sides.levels)

    # The rows without an identity were gathered as if they were one more pair.
    totals["rows"] -= totals["anonymous"] > 0
    groups = Groups(replace(rows, notes=tuple(sides.notes)), totals, by)
    groups.levels = sides.levels
    if unmatched := totals["unmatched"].sum():
        labels = f"{counted(unmatched, 'label')} of {rows.labels[identity]!r}"
        groups.notes.append(f"Found {labels} in only one group; these count among the dropped.")
    ungrouped = sides.totals["rows"][sides.factor(group, levels or ()).codes < 0]
    if unlabelled := ungrouped.sum() + totals["anonymous"].sum():
        missing = f"{rows.labels[group]!r} or no {rows.labels[identity]!r}"
        groups.notes.append(f"Left out {counted(unlabelled, 'row')} with no {missing}.")
    return _pool(found, groups)


def _refuse_repeats(rows: Rows, repeats: Frame, levels: Sequence[object]) -> NoReturn:
    *by, _, identity = rows.labels
    case = fetch(repeats.sort(identity, *by).head(1), [*by, identity])
    side = int(case["n0"][0] < 2)
    within = "".join(f", {rows.labels[key]} {case[key][0]!r}" for key in by)
    raise InputError(
        f"pair_by must name each pair once in each group, but {rows.labels[identity]}"
        f" {listed(case[identity])} has {case[f'n{side}'][0]:.0f} rows in group"
        f" {levels[side]!r}{within}. Remove or average the duplicates, or use by="
    )


def _pool(found: Scatter, groups: Groups) -> tuple[Scatter, Source]:
    if groups.rows.is_single_precision:
        # Spread is judged against the rounding of the stored type.
        found = replace(found, magnitude=found.magnitude * 2.0**29)
    names = list(groups.rows.numbers.values())
    return found.pooled(groups.cells(), groups.shape), groups.source(names)
