"""The classical table of sums of squares, for a design that has one.

Each set of factors partitions the cells. If those partitions have classes of equal size, and
averaging over one commutes with averaging over another, the data split into orthogonal strata
on which every term's covariance is a multiple of the identity. That covers factorial,
repeated-measures, split-plot, nested and Latin-square designs alike.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bayesbox.analyses.linear.design import Codes, Design, subsets
from bayesbox.analyses.linear.terms import Term
from bayesbox.checks import Array

_MOST_PARTITIONS = 300


@dataclass(frozen=True)
class Strata:
    """The rows of the table. Row s has variance σ²·(1 + Σ_t loading[t, s]·g_t)."""

    df: Array
    share: Array
    loading: Array


def find_strata(design: Design, terms: Sequence[Term]) -> Strata | None:
    """The table for these terms, or None if the design is not balanced for them."""
    cells = design.cells
    if design.covariate_terms or np.ptp(design.counts):
        return None
    # A fixed factor's contrasts have covariance (same level) − 1/levels. Multiplied out, a term's
    # covariance is a signed sum of (same class) over the subsets of its fixed factors.
    expansions: list[dict[frozenset[str], float]] = []
    for fixed, random in map(cells.split, terms):
        expansions.append(
            {
                frozenset(part + random): math.prod(
                    -1 / cells.n_levels[f] for f in fixed if f not in part
                )
                for part in subsets(fixed)
            }
        )
    named = {}
    for names in dict.fromkeys(names for expansion in expansions for names in expansion):
        labels, first = cells.classes(sorted(names))
        named[names] = first[labels]
    whole, single = np.zeros(cells.size, np.intp), np.arange(cells.size)
    partitions = _close([whole, single, *named.values()])
    if partitions is None:
        return None

    parts: list[Array] = []
    df: list[int] = []
    for partition in partitions:
        coarser = [i for i in range(len(parts)) if _refines(partition, partitions[i])]
        parts.append(_average(design.means[:, -1], partition) - sum(parts[i] for i in coarser))
        df.append(_n_classes(partition) - sum(df[i] for i in coarser))
    spans = {
        names: design.n / _n_classes(fine) * np.array([_refines(fine, p) for p in partitions])
        for names, fine in named.items()
    }
    loading = np.zeros((len(terms), len(partitions) + 1))
    for row, expansion in zip(loading, expansions, strict=True):
        row[:-1] = sum(weight * spans[names] for names, weight in expansion.items())
        row[row < 1e-14 * design.n] = 0

    # The first stratum is the grand mean, and the last lies within the cells.
    all_df = np.array([*df, design.n - cells.size], np.float64)
    share = np.array([*(design.counts[0] * (x @ x) for x in parts), design.scatter[-1, -1]])
    is_residual = ~loading.any(axis=0)
    if share[is_residual].sum() < design.rounding**2:
        share[is_residual] = 0
    rows = np.flatnonzero(all_df)[1:]
    return Strata(all_df[rows], share[rows], loading[:, rows])


def _close(given: list[Codes]) -> list[Codes] | None:
    """The partitions and their common coarsenings, coarsest first; None unless all are orthogonal.

    A partition labels each cell with the first cell of its class.
    """
    probe = np.sin(np.arange(given[0].size) ** 2.0 + 1)
    found: list[Codes] = []
    seen = set()
    while given:
        new = given.pop()
        if (key := new.tobytes()) in seen:
            continue
        seen.add(key)
        if np.ptp(np.bincount(new)[new]) or len(seen) > _MOST_PARTITIONS:
            return None
        for old in found:
            if _refines(old, new) or _refines(new, old):
                continue
            one_way = _average(_average(probe, old), new)
            if abs(one_way - _average(_average(probe, new), old)).max() > 1e-13:
                return None
            # Among orthogonal partitions, any two linked cells are at most two steps apart.
            lowest = np.full(new.size, new.size)
            np.minimum.at(lowest, new, old)
            given.append(lowest[new])
        found.append(new)
    return sorted(found, key=_n_classes)


def _refines(fine: Codes, coarse: Codes) -> bool:
    return bool((coarse[fine] == coarse).all())


def _n_classes(partition: Codes) -> int:
    return partition.size // int(np.count_nonzero(partition == 0))


def _average(values: Array, partition: Codes) -> Array:
    totals = np.bincount(partition, values).astype(np.float64, copy=False)
    return totals[partition] * (_n_classes(partition) / partition.size)
