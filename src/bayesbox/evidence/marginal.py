"""Marginal likelihoods of any priors under one likelihood, and the posterior that goes with one."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from bayesbox.checks import Array
from bayesbox.errors import Status, Statuses
from bayesbox.evidence.terms import Term, aligned, atom_shapes, atoms_term, piece_term, summed
from bayesbox.numerics.batch import Vectors, flat_rows, in_sized_blocks, shape_of
from bayesbox.numerics.integrator.quadrature import WORST_ERROR, is_accurate
from bayesbox.numerics.kernel import Curve, Landmark, merged
from bayesbox.numerics.kernels.survey import survey
from bayesbox.numerics.parts import Atoms, Parts, Piece
from bayesbox.numerics.special import finite_or_zero

_MOST_NEARBY = 8
_NOT_CONVERGED = np.uint8(Status.NOT_CONVERGED)


class Evidence(NamedTuple):
    """Log marginal likelihoods, as one shared offset plus each model's log relative to it.

    `log_relative` and `log_error` have shape (models, *batch); the others broadcast to the batch.
    """

    offset: Array
    log_relative: Array
    log_error: Array
    status: Statuses

    @property
    def log_marginal(self) -> Array:
        """That of the first model, which is often the only one."""
        log: Array = self.offset + self.log_relative[0]
        return log


def weigh(priors: Sequence[Parts], likelihood: Curve) -> Evidence:
    """The evidence for each prior. Working memory does not grow with the batch."""
    likelihood = _surveyed(likelihood, priors)
    offset, logs, errors, status = _run(_weigh_block, tuple(priors), likelihood)
    models_first = (-1, *range(logs.ndim - 1))
    return Evidence(offset, logs.transpose(models_first), errors.transpose(models_first), status)


def condition(prior: Parts, likelihood: Curve) -> tuple[Parts, Evidence]:
    """The posterior, and the evidence for this one prior. An impossible posterior has no mass."""
    likelihood = _surveyed(likelihood, [prior])
    offset, total, error, status, *details = _run(_condition_block, (prior,), likelihood)
    atoms = prior.atoms
    if atoms:
        atoms = replace(atoms, log_weights=Vectors.along_last_axis(details.pop(0)))
    pieces = []
    for index, piece in enumerate(prior.pieces):
        reference, log_height, log_mass, log_error = details[4 * index : 4 * index + 4]
        curve = Curve(merged(piece.curve.kernels + likelihood.kernels), reference, log_height)
        pieces.append(Piece(curve, piece.lower, piece.upper, log_mass, log_error))
    return Parts(atoms, tuple(pieces), status), Evidence(offset, total[None], error[None], status)


def log_likelihoods(atoms: Atoms, likelihood: Curve) -> Array:
    """The log likelihood of each atom, along the last axis."""

    def solve(size: int, priors: tuple[Parts], likelihood: Curve) -> tuple[Array]:
        assert priors[0].atoms
        shapes = atom_shapes(size, priors[0].atoms, likelihood, likelihood.reference)
        return ((likelihood.log_height + shapes).T,)

    logs: Array = _run(solve, (Parts(atoms),), likelihood)[0]
    return logs


def _run(solve: Any, priors: tuple[Parts, ...], likelihood: Curve) -> tuple[Any, ...]:
    shape = shape_of(priors, likelihood)
    most_atoms = max([prior.atoms.values.length for prior in priors if prior.atoms], default=1)
    # Large enough to spread a closed form's overhead, small enough to share among threads.
    block_size = min(max(math.prod(shape) // 8, 1024), 16384, max(2**17 // most_atoms, 1))
    return in_sized_blocks(solve, priors, likelihood, block_size=block_size, shape=shape)


def _surveyed(likelihood: Curve, priors: Sequence[Parts]) -> Curve:
    """Search a function that the whole batch shares once, instead of in every block."""
    pieces = [piece for prior in priors for piece in prior.pieces]
    if not pieces or not any(kernel.rounds_theta for kernel in likelihood.kernels):
        return likelihood
    lower = np.array(min(piece.lower.min(initial=np.inf) for piece in pieces))
    upper = np.array(max(piece.upper.max(initial=-np.inf) for piece in pieces))
    with np.errstate(all="ignore"):
        marks = [mark for piece in pieces for mark in piece.curve.landmarks()]
        nearby = [_typical(mark) for mark in marks if not mark.is_kink][:_MOST_NEARBY]
        kernels = [
            survey(k, lower, upper, nearby) if k.rounds_theta and not shape_of(k) else k
            for k in likelihood.kernels
        ]
    return replace(likelihood, kernels=tuple(kernels))


def _typical(mark: Landmark) -> Landmark:
    """That of the batch's first problem, if it has one."""
    return Landmark(*(np.append(part, np.nan)[0] for part in mark[:2]))


def _terms(size: int, prior: Parts, likelihood: Curve) -> list[Term]:
    terms = [piece_term(size, piece, likelihood) for piece in prior.pieces]
    return [atoms_term(size, prior.atoms, likelihood), *terms] if prior.atoms else terms


def _worst_status(
    terms: Sequence[Term], priors: Sequence[Parts], offset: Array, logs: Array, errors: Array
) -> Statuses:
    """Logs and errors have shape (models, problems). A rough term is harmless if its sum is not."""
    status: Statuses = reduce(np.maximum, [term.status for term in terms])
    if np.count_nonzero(status) or not errors.max(initial=0) <= WORST_ERROR:
        is_rough = ~is_accurate(offset + logs, errors).all(axis=0)
        if len(logs) > 1:
            # Two logs that are each right to eleven digits may say nothing of their difference.
            best = logs.argsort(axis=0)[-2:], np.arange(logs.shape[1])
            gap = np.diff(logs[best], axis=0)[0]
            is_rough |= errors[best].sum(axis=0) > np.fmax(WORST_ERROR, 1e-11 * gap)
        status = np.where(status > Status.NOT_CONVERGED, status, is_rough * _NOT_CONVERGED)
    return reduce(np.maximum, [prior.status for prior in priors], status)


def _weigh_block(size: int, priors: tuple[Parts, ...], likelihood: Curve) -> tuple[Any, ...]:
    by_model = [_terms(size, prior, likelihood) for prior in priors]
    terms = [term for model in by_model for term in model]
    offset, logs, errors = aligned(size, terms, likelihood)
    model_logs, model_errors = np.empty((2, size, len(priors)))
    start = 0
    for index, model in enumerate(by_model):
        own = slice(start, start := start + len(model))
        model_logs[:, index], model_errors[:, index] = summed(logs[own], errors[own])
    status = _worst_status(terms, priors, offset, model_logs.T, model_errors.T)
    if any(kernel.rounds_theta or kernel.has_doubts for kernel in likelihood.kernels):
        # A model that is 0 only through underflow has a finite Bayes factor, not an infinite one.
        status = np.broadcast_to(status, size).copy()
        for row, refuted in np.argwhere(model_logs == -np.inf).tolist():
            if _underflows(size, row, priors[refuted], by_model[refuted][-1], likelihood):
                status[row] = Status.UNDERFLOW
    return offset, model_logs, model_errors, status


def _underflows(size: int, row: int, prior: Parts, last: Term, likelihood: Curve) -> bool:
    if prior.atoms and prior.atoms.labels is not None:
        return False
    theta = prior.atoms.values.at(0) if prior.atoms else last.reference
    theta, kernels = flat_rows((theta, likelihood.kernels), (size,), slice(row, row + 1))
    return any(kernel.underflows(theta) for kernel in kernels)


def _condition_block(size: int, priors: tuple[Parts], likelihood: Curve) -> tuple[Any, ...]:
    terms = _terms(size, priors[0], likelihood)
    offset, logs, errors = aligned(size, terms, likelihood)
    total, error = summed(logs, errors)
    status = _worst_status(terms, priors, offset, total[None], error[None])
    log_shares = np.where(status, np.nan, logs - finite_or_zero(total))
    details: list[Array] = []
    for term, log_share in zip(terms, log_shares, strict=True):
        if priors[0].atoms and term is terms[0]:
            details.append(term.detail + (log_share - finite_or_zero(term.log_relative))[:, None])
        else:
            log_height = log_share - finite_or_zero(term.detail)
            own_error = term.log_error + (error if len(terms) > 1 else 0)
            details += [term.reference, log_height, log_share, own_error]
    return offset, total, error, status, *details
