"""What the tests of two groups of counts share: finding their four figures, and naming A and B."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from bayesbox.analyses import frames
from bayesbox.analyses.hypotheses import Hypotheses
from bayesbox.analyses.result import SUMMARIES
from bayesbox.checks import Array
from bayesbox.errors import InputError
from bayesbox.tabular import as_table
from bayesbox.tabular.moments import Source


def four_figures(
    given: dict[str, Any],
    totals: Callable[..., tuple[Array, Array, Source]],
    hypotheses: Hypotheses,
    data: object,
    group: str | None,
    levels: frames.Levels,
    by: frames.By,
) -> tuple[list[Any], Source]:
    """A's count and size, then B's: as given, or as the `totals` of the columns so named."""
    count_a, size_a, count_b, size_b = given.values()
    if data is None:
        frames.refuse_without_data(group=group, levels=levels, by=by)
        if absent := [name for name, value in given.items() if value is None]:
            raise InputError(f"{absent[0]} is missing: give {', '.join(given)}, or use data=")
        return list(given.values()), SUMMARIES
    if group is not None:
        if count_b is not None or size_b is not None:
            raise InputError("give either columns for each group, or one group's with group=")
        options = {"group": group, "levels": levels, "by": by}
        is_ordered = not hypotheses.is_symmetric()
        counts, sizes, source = totals(
            count_a, size_a, data=data, order_matters=is_ordered, **options
        )
        return [counts[..., 0], sizes[..., 0], counts[..., 1], sizes[..., 1]], source
    if count_b is None or (size_a is None) != (size_b is None):
        raise InputError(
            "with data=, give group=, the column that tells A from B, or name the same kinds of"
            f" column for each: {', '.join(given)}"
        )
    table = as_table(data)
    *a, of_a = totals(count_a, size_a, data=table, levels=levels, by=by)
    *b, of_b = totals(count_b, size_b, data=table, by=by)
    dropped, notes = np.asarray(of_a.dropped + of_b.dropped), dict.fromkeys(of_a.notes + of_b.notes)
    return a + b, replace(of_a, dropped=dropped, names=of_a.names + of_b.names, notes=tuple(notes))


def group_names(source: Source) -> tuple[str, str]:
    labels = source.levels or source.names
    return (f"A ({labels[0]})", f"B ({labels[1]})") if labels else ("A", "B")
