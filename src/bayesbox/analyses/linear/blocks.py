"""Cross products of an unbalanced design, in a form whose size does not grow with the subjects.

The random terms of one unit, usually the subject, make the covariance block diagonal. Units with
the same numbers of observations in their cells share a block, so their cross products can be
added up beforehand: a study that lost one row has two patterns, however many subjects it has.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bayesbox.analyses.linear.design import Design, pool
from bayesbox.analyses.linear.terms import Term, columns_of, term_name
from bayesbox.checks import Array
from bayesbox.errors import InputError

MOST_COLUMNS = 1000
_MOST_ENTRIES = 10**8


@dataclass(frozen=True)
class Units:
    """The units' cell means, each scaled by the root of its count.

    Attributes:
        kernels: Each blocked term's covariance in a unit: (terms, cells, cells, patterns).
        products: Summed over the units of a pattern: (cells, cells, patterns, columns, columns).
        repeats: How many units have each pattern.
        n_effects: How many columns the blocked terms would have, written out.
    """

    kernels: Array
    products: Array
    repeats: Array
    n_effects: int


@dataclass(frozen=True)
class Blocks:
    """The columns are the intercept, the dense terms at their `places`, covariates, the response.

    `scatter` holds the cross products that the units' cell means leave over.
    """

    design: Design
    places: dict[Term, slice]
    units: Units
    scatter: Array

    @classmethod
    def of(cls, design: Design, fixed_terms: Sequence[Term]) -> "Blocks":
        cells = design.cells
        blocked = _terms_of_widest_unit(design)
        places, start = {}, 1
        for term in (*design.random_terms, *fixed_terms):
            if term not in blocked and term not in design.covariate_terms:
                places[term] = slice(start, start + cells.width(term))
                start = places[term].stop
        if start > MOST_COLUMNS:
            widest = max(places, key=cells.width)
            raise InputError(
                f"an unbalanced design may have {MOST_COLUMNS:,} columns besides those of its"
                f" largest random factor; this has {start:,}, of which {term_name(widest)} has"
                f" {cells.width(widest):,}. Leave out a term, or merge some levels"
            )
        _check_entries(cells.size * start)
        columns = np.hstack([np.ones((cells.size, 1)), *map(cells.columns, places), design.means])
        if blocked:
            units, scatter = _pool_units(design, blocked, columns)
        else:
            scatter = columns.T @ (design.counts[:, None] * columns)
            units = Units(np.empty(0), np.empty((0, 0, 0, *scatter.shape)), np.empty(0), 0)
        return cls(design, places, units, scatter + np.pad(design.scatter, (start, 0)))


def _terms_of_widest_unit(design: Design) -> list[Term]:
    by_unit: dict[frozenset[str], list[Term]] = {}
    for term in design.random_terms:
        by_unit.setdefault(design.cells.random.intersection(term), []).append(term)
    return max(by_unit.values(), key=lambda terms: sum(map(design.cells.width, terms)), default=[])


def _pool_units(design: Design, blocked: list[Term], columns: Array) -> tuple[Units, Array]:
    cells = design.cells
    slopes = [cells.split(term)[0] for term in blocked]
    unit, units = cells.classes(cells.split(blocked[0])[1])
    cell, unit_cells = cells.classes(columns_of(slopes))
    n_units, n_cells, n_columns = units.size, unit_cells.size, columns.shape[1]
    _check_entries(n_units * n_cells * n_columns)

    # A cell that a unit lacks has a count of 0, which takes it out of every sum.
    filled, labels = np.unique(unit * n_cells + cell, return_inverse=True)
    counts, means, scatter = pool(columns, design.counts, labels)
    roots, rows = np.zeros(n_units * n_cells), np.zeros((n_units * n_cells, n_columns))
    roots[filled], rows[filled] = np.sqrt(counts), np.sqrt(counts)[:, None] * means
    patterns, pattern, repeats = np.unique(
        roots.reshape(n_units, -1), axis=0, return_inverse=True, return_counts=True
    )
    _check_entries(len(patterns) * (n_cells * n_columns) ** 2)

    ordered = rows.reshape(n_units, -1)[np.argsort(pattern.ravel(), kind="stable")]
    products = np.empty((n_cells, n_cells, len(patterns), n_columns, n_columns))
    for i, alike in enumerate(np.split(ordered, repeats.cumsum()[:-1])):
        products[:, :, i] = (alike.T @ alike).reshape(2 * (n_cells, n_columns)).swapaxes(1, 2)
    contrasts = map(cells.take(unit_cells).columns, slopes)
    kernels = np.array([(z @ z.T)[..., None] * patterns.T[:, None] * patterns.T for z in contrasts])
    return Units(kernels, products, repeats.astype(float), sum(map(cells.width, blocked))), scatter


def _check_entries(entries: int) -> None:
    if entries > _MOST_ENTRIES:
        raise InputError(
            f"this unbalanced design needs a table of {entries:,} numbers, and the limit is"
            f" {_MOST_ENTRIES:,}. Use fewer terms or levels, or average the repeats in each cell"
        )
