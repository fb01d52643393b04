"""From `data=` and column names to the summaries that each ready test needs.

The sums are taken by the data's own engine. Without `by` the batch has shape (); with it, there
is a problem for each label, or combination of labels, in sorted order. The engines' modules are
imported on use, so that `import bayesbox` does not pay for them.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bayesbox.checks import Array
from bayesbox.errors import InputError
from bayesbox.tabular import Table, as_table
from bayesbox.tabular.moments import Comoments, Moments, Source

By = str | Sequence[str] | None
Levels = Sequence[object] | None


def refuse_without_data(**options: object) -> None:
    """Refuse options that name columns, in a call that has no `data`."""
    for name, value in options.items():
        if value is not None:
            raise InputError(f"{name}= needs data=, a data frame or file; got {value!r:.60} alone")


def t_summaries(
    x: Any,
    y: Any = None,
    *,
    data: object,
    paired: bool = False,
    group: str | None = None,
    levels: Levels = None,
    pair_by: str | None = None,
    by: By = None,
    order_matters: bool = False,
) -> tuple[Moments, Moments | None, Source]:
    """The moments of two samples, or of one sample or of the differences within pairs, and None."""
    from bayesbox.tabular import measurements

    if y is not None and (group is not None or pair_by is not None):
        raise InputError(
            "give either two columns (wide layout), or one column with group= (long layout)"
        )
    if pair_by is not None and group is None:
        raise InputError("pair_by= needs group=, the column that tells a pair's two rows apart")
    if paired and y is None and pair_by is None:
        raise InputError(
            "paired=True needs a second column, or group= and pair_by=, the column that identifies"
            " each pair; pairs are never matched by the order of rows"
        )
    table = as_table(data)
    labels, order = _labels(table, by, group, levels, order_matters, pair_by)
    if pair_by is not None:
        found, source = table.run([x], labels, lambda r: measurements.of_matched_pairs(r, order))
    elif group is not None:
        found, source = table.run([x], labels, lambda r: measurements.of_two_groups(r, order))
        return found.moments()[..., 0], found.moments()[..., 1], source
    elif y is None:
        found, source = table.run([x], labels, measurements.of_columns)
    elif paired:
        found, source = table.run([x, y], labels, measurements.of_differences)
    else:
        found, source = table.run([x], labels, measurements.of_columns)
        other, of_other = table.run([y], labels, measurements.of_columns)
        both = replace(
            source,
            dropped=np.asarray(source.dropped + of_other.dropped),
            names=source.names + of_other.names,
            notes=tuple(dict.fromkeys(source.notes + of_other.notes)),
        )
        return found.moments(), other.moments(), both
    return found.moments(), None, source


def correlation_summaries(
    x: Any, y: Any, *, data: object, by: By = None
) -> tuple[Comoments, Source]:
    from bayesbox.tabular import measurements

    table = as_table(data)
    found, source = table.run([x, y], _labels(table, by)[0], measurements.of_columns)
    return found.comoments(), source


def success_counts(
    successes: Any,
    trials: Any = None,
    *,
    data: object,
    success: object = None,
    group: str | None = None,
    levels: Levels = None,
    by: By = None,
    order_matters: bool = False,
) -> tuple[Array, Array, Source]:
    """Total successes and trials, with a last axis of two if there is a `group`.

    Without `trials`, each row is one trial, and `success` is the label of a success. It may be
    left out for 1/0, true/false, yes/no and H/T.
    """
    from bayesbox.tabular import counts

    table, grouped = as_table(data), group is not None
    outcome = successes if trials is None else None
    labels, order = _labels(table, by, group, levels, order_matters, outcome)
    if trials is None:
        return table.run([], labels, lambda r: counts.of_outcomes(r, success, grouped, order))
    if success is not None:
        raise InputError("success= is for one row a trial; leave it out with a column of trials")
    return table.run([successes, trials], labels, lambda r: counts.of_successes(r, grouped, order))


def event_counts(
    count: Any,
    exposure: Any = None,
    *,
    data: object,
    group: str | None = None,
    levels: Levels = None,
    by: By = None,
    order_matters: bool = False,
) -> tuple[Array, Array, Source]:
    """Total events and exposure, which is 1 a row by default; split in two by any `group`."""
    from bayesbox.tabular import counts

    table = as_table(data)
    labels, order = _labels(table, by, group, levels, order_matters)
    numbers = [count] if exposure is None else [count, exposure]
    return table.run(numbers, labels, lambda r: counts.of_events(r, group is not None, order))


def category_counts(
    factors: Sequence[str], *, data: object, counts: str | None = None, by: By = None
) -> tuple[Array, tuple[tuple[Any, ...], ...], Source]:
    """The table of counts, with a last axis for each factor, and each factor's categories."""
    from bayesbox.tabular.counts import of_categories

    table = as_table(data)
    factors = [factors] if isinstance(factors, str) else factors
    labels, _ = _labels(table, by, None, None, False, *factors)
    numbers = [] if counts is None else [counts]
    return table.run(numbers, labels, lambda rows: of_categories(rows, len(factors)))


def _labels(
    table: Table,
    by: By,
    group: str | None = None,
    levels: Levels = None,
    order_matters: bool = False,
    *others: str | None,
) -> tuple[list[str], Levels]:
    """Check how the rows are to be grouped, and list the columns of labels, `by` first."""
    if levels is not None:
        if group is None:
            raise InputError("levels= needs group=, the column that holds those labels")
        if np.shape(np.array(levels, dtype=object)) != (2,):
            raise InputError(f"levels must be two labels in order, (first, second); got {levels!r}")
        levels = tuple(levels)
    elif group is not None and order_matters:
        raise InputError(
            f"the answer depends on which group of {group!r} comes first, because of a direction,"
            " an asymmetric prior or interval, or a non-zero mu; give levels=(first, second)"
        )
    names = [by] if by is None or np.ndim(by) == 0 else by
    labels: list[Any] = [name for name in (*names, group, *others) if name is not None]
    positions = [table.position(name) for name in labels]
    for name, position in zip(labels, positions, strict=True):
        if positions.count(position) > 1:
            raise InputError(f"column {name!r} is named twice; each role needs its own column")
    return labels, levels
