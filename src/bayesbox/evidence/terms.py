"""One part of a prior, weighed against a likelihood, for a flat block of problems."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bayesbox.checks import Array
from bayesbox.errors import Status, Statuses
from bayesbox.evidence.shortcuts import best_integral
from bayesbox.numerics.batch import Vectors
from bayesbox.numerics.kernel import EPSILON, LARGE_LOG, Curve, log_shape, merged, points_at
from bayesbox.numerics.parts import ALL_OK, Atoms, Piece
from bayesbox.numerics.special import finite_or_zero, log_sum

_ATOMS_AT_ONCE = 32768


class Term(NamedTuple):
    """The part's share of the marginal likelihood, over the likelihood's height at `reference`."""

    reference: Array
    log_relative: Array
    log_error: Array
    status: Statuses
    detail: Array
    """What the posterior needs: a piece's log integral, or the atoms' log numerators."""


def piece_term(size: int, piece: Piece, likelihood: Curve) -> Term:
    kernels = merged(piece.curve.kernels + likelihood.kernels)
    reference, log_integral, error, status = best_integral(size, kernels, piece.lower, piece.upper)
    log_height = piece.curve.log_height_at(reference)
    log_relative = log_height + log_integral
    error = error + piece.log_error + 2 * EPSILON * abs(log_height)
    if np.count_nonzero(is_empty := (log_integral == -np.inf) | (piece.log_mass == -np.inf)):
        log_relative, error = (
            np.where(is_empty, -np.inf, log_relative),
            np.where(is_empty, 0, error),
        )
        status = np.where(is_empty, ALL_OK, status)
    return Term(reference, log_relative, error, status, log_integral)


def atoms_term(size: int, atoms: Atoms, likelihood: Curve) -> Term:
    values = _columns(atoms.values)
    log_weights = _columns(atoms.log_weights)

    def weigh(reference: Array) -> tuple[Array, Array]:
        numerators = log_weights + atom_shapes(size, atoms, likelihood, reference)
        if not np.isfinite(numerators.max(initial=0)):
            numerators = np.where(log_weights == -np.inf, -np.inf, numerators)
        if len(values) == 1:
            return numerators, values[0]
        best = np.take_along_axis(
            np.broadcast_to(values, numerators.shape), numerators.argmax(axis=0)[None], axis=0
        )
        return numerators, best[0]

    reference = likelihood.reference
    numerators, best = weigh(reference)
    total = log_sum(numerators)
    if atoms.labels is not None:
        return Term(reference, total, np.array(EPSILON), _status_of(total), numerators.T)
    if (is_far := np.abs(finite_or_zero(total)) > LARGE_LOG).any():
        reference = np.where(is_far, best, reference)
        numerators, best = weigh(reference)
        total = log_sum(numerators)
    error = 4 * EPSILON * (1 + abs(total)) + sum(
        kernel.rounding(best) for kernel in likelihood.kernels
    )
    if error.max(initial=0) < np.inf:
        return Term(reference, total, error, ALL_OK, numerators.T)
    error = np.where(total == -np.inf, 0.0, error)
    status = np.where(np.isinf(error), np.uint8(Status.UNDERFLOW), ALL_OK)
    return Term(reference, total, error, np.maximum(status, _status_of(total)), numerators.T)


def atom_shapes(size: int, atoms: Atoms, likelihood: Curve, reference: Array) -> Array:
    """The likelihood's log shape, as (atoms, problems), worked out a cacheful at a time."""
    values = _columns(atoms.values)
    if atoms.labels is not None:
        return sum((k.log_at_labels(atoms.labels) for k in likelihood.kernels), 0 * values)
    step = max(1, _ATOMS_AT_ONCE // max(size, 1))
    chunks = [
        log_shape(likelihood.kernels, points_at(values[start : start + step]), reference)
        for start in range(0, len(values), step)
    ]
    return chunks[0] if len(chunks) == 1 else np.concatenate(chunks)


def _columns(vectors: Vectors) -> Array:
    return vectors.array.reshape(-1, vectors.length).T


def _status_of(total: Array) -> Statuses:
    return np.where(total < np.inf, ALL_OK, np.uint8(Status.UNDEFINED))


def aligned(size: int, terms: Sequence[Term], likelihood: Curve) -> tuple[Array, Array, Array]:
    """One offset, and the terms' logs and errors relative to it, with shape (terms, problems).

    The offset is the likelihood's own peak, unless even the best term lies far from there.
    """
    references, own, errors = np.empty((3, len(terms), size))
    changes = np.zeros((len(terms), size))
    for index, term in enumerate(terms):
        references[index], own[index], errors[index] = term[:3]
        if term.reference is not likelihood.reference:
            changes[index] = likelihood.level_change(term.reference, likelihood.reference)
    offset = likelihood.log_height
    if not abs(changes).max(initial=0) <= LARGE_LOG:
        best = np.fmax(own + changes, -np.inf).argmax(axis=0), np.arange(size)
        (far,) = (np.abs(changes[best]) > LARGE_LOG).nonzero()
        offset = offset + np.zeros(size)
        offset[far] += changes[best][far]
        changes[:, far] = likelihood.take(far).level_change(
            references[:, far], references[best][far]
        )
    is_empty = own == -np.inf
    errors += 4 * EPSILON * np.abs(np.where(is_empty, 0.0, changes))
    return offset, np.where(is_empty, -np.inf, own + changes), errors


def summed(logs: Array, errors: Array) -> tuple[Array, Array]:
    """The log of a sum of terms, and its error: theirs, weighted by their shares."""
    if len(logs) == 1:
        return logs[0], errors[0]
    total = log_sum(logs)
    return total, (np.exp(logs - finite_or_zero(total)) * errors).sum(axis=0)
