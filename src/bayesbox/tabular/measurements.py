"""The moments behind t tests and correlations, for each layout that data come in.

Each function takes the rows that a table prepared, with the `by` columns as their first labels.
"""

from collections.abc import Sequence
from dataclasses import replace

import narwhals as nw

from bayesbox.errors import InputError
from bayesbox.tabular.engine import Frame, aggregate, complete, fetch, indicator, infinities, tally
from bayesbox.tabular.grouping import Groups
from bayesbox.tabular.moments import Source
from bayesbox.tabular.scatter import Scatter
from bayesbox.tabular.sums import Ruler, first_rulers, scatter
from bayesbox.tabular.table import BadCell, Rows
from bayesbox.tabular.wording import counted, listed

Levels = Sequence[object] | None


def of_columns(rows: Rows) -> tuple[Scatter, Source]:
    """One column, or two side by side, over the rows where none is missing."""
    by = list(rows.labels)
    found, totals = scatter(rows.frame, by, list(rows.numbers), forbidden=infinities(rows))
    return _pool(found, Groups(rows, totals, by), list(rows.numbers.values()))


def of_two_groups(rows: Rows, levels: Levels) -> tuple[Scatter, Source]:
    """One column, split by the last label along a last axis of two."""
    *by, group = rows.labels
    found, totals = scatter(rows.frame, [*by, group], ["x0"], forbidden=infinities(rows))
    groups = Groups(rows, totals, by)
    groups.split_in_two(group, levels)
    return _pool(found, groups, [rows.numbers["x0"]])


def of_differences(rows: Rows) -> tuple[Scatter, Source]:
    """The first column less the second."""
    return _differences(rows, rows.frame, list(rows.labels), infinities(rows))


def of_matched_pairs(rows: Rows, levels: Levels) -> tuple[Scatter, Source]:
    """The differences between two groups' rows. The last labels are the group and the identity."""
    *by, group, identity = rows.labels
    groups = Groups(rows, tally(rows.frame, [group], forbidden=infinities(rows)), [])
    codes = groups.split_in_two(group, levels).codes
    first, second = (nw.col(group).is_in(list(groups.totals[group][codes == i])) for i in (0, 1))
    frame = rows.table.tidied(rows.frame, [*by, identity])

    # Rows with no label join no pair; those of other groups have a note already.
    unlabelled = groups.totals["rows"][groups.factor(group, levels or ()).codes < 0].sum()
    frame = frame.filter(first | second)
    pairs = aggregate(
        frame,
        [*by, identity],
        sums={"n0": indicator(first), "n1": indicator(second)},
        maxima={
            f"x{i}": nw.when(side).then(nw.col("x0")) for i, side in enumerate([first, second])
        },
    )
    unknown, unmatched = _check_identities(rows, pairs, by, identity, groups.levels)
    if unmatched:
        labels = f"{counted(unmatched, 'label')} of {rows.labels[identity]!r}"
        groups.notes.append(f"Found {labels} in only one group; these count among the dropped.")
    if unlabelled := unlabelled + unknown:
        missing = f"{rows.labels[group]!r} or no {rows.labels[identity]!r}"
        groups.notes.append(f"Left out {counted(unlabelled, 'row')} with no {missing}.")

    # Engines return pairs in any order, so the unit comes from the rows as they were given.
    ((_, unit),) = first_rulers(frame, ["x0"])
    found, source = _differences(
        replace(rows, notes=tuple(groups.notes)),
        pairs.filter(complete([identity])),
        by,
        rulers=[(0.0, unit)],
    )
    names = tuple(f"{rows.numbers['x0']} in {level}" for level in groups.levels)
    return found, replace(source, names=names, levels=groups.levels)


def _check_identities(
    rows: Rows, pairs: Frame, by: Sequence[str], identity: str, levels: Sequence[object]
) -> tuple[float, float]:
    """Refuse an identity that a group holds twice. Count the rows with none, or with no partner."""
    known, size = complete([*by, identity]), nw.col("n0") + nw.col("n1")
    repeated = known & ((nw.col("n0") > 1) | (nw.col("n1") > 1))
    sums = {
        "repeated": indicator(repeated),
        "unknown": indicator(nw.col(identity).is_null()) * size,
        "unmatched": indicator(known & (size == 1)),
    }
    totals = tally(pairs, [], sums=sums)
    if totals["repeated"].any():
        case = fetch(pairs.filter(repeated).sort(identity).head(1), [*by, identity])
        side = int(case["n0"][0] < 2)
        within = "".join(f", {rows.labels[key]} {case[key][0]!r}" for key in by)
        raise InputError(
            f"pair_by must name each pair once in each group, but {rows.labels[identity]}"
            f" {listed(case[identity])} has {case[f'n{side}'][0]:.0f} rows in group"
            f" {levels[side]!r}{within}. Remove or average the duplicates, or use by="
        )
    return totals["unknown"].sum(), totals["unmatched"].sum()


def _differences(
    rows: Rows,
    frame: Frame,
    by: Sequence[str],
    forbidden: Sequence[BadCell] = (),
    rulers: Sequence[Ruler] | None = None,
) -> tuple[Scatter, Source]:
    x, y = nw.col("x0"), nw.col("x1")
    found, totals = scatter(
        frame.with_columns(difference=x - y),
        by,
        ["difference"],
        forbidden=forbidden,
        magnitude=nw.when(x.abs() > y.abs()).then(x.abs()).otherwise(y.abs()),
        rulers=rulers,
    )
    return _pool(found, Groups(rows, totals, by), list(rows.numbers.values()))


def _pool(found: Scatter, groups: Groups, names: Sequence[str]) -> tuple[Scatter, Source]:
    if groups.rows.is_single_precision:
        # Spread is judged against the rounding of the stored type.
        found = replace(found, magnitude=found.magnitude * 2.0**29)
    return found.pooled(groups.cells(), groups.shape), groups.source(names)
