"""Bayes factors against independence in a two-way table (Gunel & Dickey 1974; Jamil et al. 2017).

Tables lie along the last two axes. The concentration a has a last axis of length 1.
"""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from bayesbox.checks import Array
from bayesbox.numerics.integrals.dirichlet import (
    Terms,
    half_deviance,
    negated,
    occam_term,
    rising_rest,
    total,
)
from bayesbox.numerics.special import log_sum

_TABLES_AT_ONCE = 2**13
_KEEPS_MARGINS = np.array([[1.0, -1.0], [-1.0, 1.0]])


def _cells(table: Array) -> Array:
    return table.reshape(*table.shape[:-2], table.shape[-2] * table.shape[-1])


def _misfit(table: Array) -> Terms:
    rows, columns = table.sum(axis=-1, keepdims=True), table.sum(axis=-2, keepdims=True)
    expected = rows * columns / np.maximum(rows.sum(axis=-2, keepdims=True), 1)
    return half_deviance(_cells(table), _cells(expected))


def _column_margin(table: Array, a: Array) -> Terms:
    """Under H0 the columns' concentration is neither a nor the sum over the rows."""
    return negated(occam_term(table.sum(axis=-2), table.shape[-2] * (a - 1) + 1))


def fixed_rows(table: Array, a: Array) -> Terms:
    each_row = [_cells(term) for term in occam_term(table, a[..., None])]
    return _misfit(table) + each_row + _column_margin(table, a)


def fixed_columns(table: Array, a: Array) -> Terms:
    return fixed_rows(table.mT, a)


def fixed_total(table: Array, a: Array) -> Terms:
    margins = _column_margin(table, a) + _column_margin(table.mT, a)
    return _misfit(table) + occam_term(_cells(table), a) + margins


def poisson(table: Array, a: Array) -> Terms:
    rows, columns = table.shape[-2:]
    n, weight = _cells(table).sum(axis=-1, keepdims=True), rows * columns * a
    df = np.array((rows - 1.0) * (columns - 1.0))
    gammas = [rising_rest(df, n + weight - df), -rising_rest(df, weight - df)]
    return [*fixed_total(table, a), -df * np.log1p(n / weight), *gammas]


def fixed_margins(table: Array, a: Array) -> Terms:
    """For a flat block of 2×2 tables: each one's share of the weight, over Fisher's probability."""
    log_total = np.log1p(smallest_margin(table))
    (uneven,) = (a[:, 0] != 1).nonzero()
    log_total[uneven] = -np.inf
    for live, _, log_weights in _same_margins(table[uneven], a[uneven]):
        log_total[uneven[live]] = np.logaddexp(log_total[uneven[live]], log_sum(log_weights))
    return _surprise(table) + _weight(table, a) + [-log_total[:, None]]


PLANS: dict[str, Callable[[Array, Array], Terms]] = {
    plan.__name__: plan for plan in (poisson, fixed_total, fixed_rows, fixed_columns, fixed_margins)
}


def smallest_margin(table: Array) -> Array:
    margins = np.concatenate([table.sum(axis=-1), table.sum(axis=-2)], axis=-1)
    return np.asarray(margins.min(axis=-1))


def most_negative(table: Array) -> Array:
    """The 2×2 table with these margins that has the lowest odds ratio."""
    steps = np.minimum(table[..., :1, :1], table[..., 1:, 1:])
    return np.asarray(table - steps * _KEEPS_MARGINS)


def rise_in_positive(table: Array, a: Array) -> Array:
    """P(odds ratio > 1) given only the margins, less its value given the `most_negative` table.

    From each table to the next, that probability rises by a hypergeometric term.
    """
    log_total, (mean, reached) = np.full(len(table), -np.inf), np.zeros((2, len(table)))
    for live, tables, log_weights in _same_margins(table, a):
        between = np.maximum(tables + (a[live, None] - [[0, 1], [1, 0]]), 0)
        rises = np.exp(-total(_surprise(between))[0])
        running = reached[live] + rises.cumsum(axis=0)
        log_new = np.logaddexp(log_total[live], log_sum(log_weights))
        added = (np.exp(log_weights - log_new) * (running - rises)).sum(axis=0)
        mean[live] = mean[live] * np.exp(log_total[live] - log_new) + added
        log_total[live], reached[live] = log_new, running[-1]
    return mean


def _surprise(table: Array) -> Terms:
    """Minus the log of the hypergeometric probability of the table, given its margins."""
    cells, rows, columns = _cells(table), table.sum(axis=-1), table.sum(axis=-2)
    above = [rising_rest(x, 1.0) for x in (cells, rows.sum(axis=-1, keepdims=True))]
    return _misfit(table) + above + [-rising_rest(x, 1.0) for x in (rows, columns)]


def _weight(table: Array, a: Array) -> Terms:
    """The log of the table's Dirichlet–multinomial probability, less what its total decides."""
    return [rising_rest(_cells(table), a), -rising_rest(_cells(table), 1.0)]


def _same_margins(table: Array, a: Array) -> Iterator[tuple[NDArray[np.intp], Array, Array]]:
    """All tables with the same margins, a run at a time: their problems, cells and log weights."""
    first, last, done = most_negative(table), smallest_margin(table), 0
    while (live := (last >= done).nonzero()[0]).size:
        count = int(min(max(_TABLES_AT_ONCE // live.size, 1), last.max() + 1 - done))
        steps = np.arange(done, done + count)[:, None]
        tables = first[live] + np.minimum(steps, last[live])[..., None, None] * _KEEPS_MARGINS
        log_weights = np.add(*_weight(tables, a[live])).sum(axis=-1)
        yield live, tables, np.where(steps <= last[live], log_weights, -np.inf)
        done += count
