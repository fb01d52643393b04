"""The batched integrator: adaptive, in logs, with an error estimate and a status.

It lays panels around the landmarks of every kernel (`panels`), measures them (`measure`) and splits
the rough ones (`mesh`). A block of problems shares one flat list of panels.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bayesbox.checks import Array
from bayesbox.errors import Status, Statuses
from bayesbox.numerics.batch import flat_rows, in_sized_blocks
from bayesbox.numerics.integrator.measure import Integrand
from bayesbox.numerics.integrator.mesh import CrowdedError, Mesh, refine
from bayesbox.numerics.integrator.panels import lay_out
from bayesbox.numerics.integrator.unseen import unseen_error
from bayesbox.numerics.kernel import EPSILON, LARGE_LOG, Kernel, Landmark, landmarks_of
from bayesbox.numerics.parts import Piece
from bayesbox.numerics.special import argmax_by, finite_or_zero, log_sum_by, maximum_by

BLOCK_SIZE = 16384

_MOST_PANELS = 500_000

WORST_ERROR = 0.01
"""An integral that cannot be held to this is refused."""

_LOG_RANGE = 1500.0


class Integral(NamedTuple):
    """log ∫ exp(the kernels' shapes about `reference`) dθ, where the reference is near the mass.

    `log_error` bounds the error of `log_value`. An empty range or a zero integrand gives −inf.
    """

    reference: Array
    log_value: Array
    log_error: Array
    status: Statuses

    def amended(self, size: int, rows: NDArray[np.intp], better: "Integral") -> "Integral":
        """A flat block with some of its rows replaced."""
        fields = [np.array(np.broadcast_to(np.asarray(field), size)) for field in self]
        for field, values in zip(fields, better, strict=True):
            field[rows] = values
        return Integral(*fields)


def integrate(kernels: Sequence[Kernel], lower: Array, upper: Array) -> Integral:
    """Integrate a product of kernels, for any batch that they and the bounds broadcast to."""
    inputs = (tuple(kernels), np.asarray(lower), np.asarray(upper))
    return Integral(*in_sized_blocks(integrate_block, *inputs, block_size=BLOCK_SIZE))


def integrate_block(size: int, kernels: tuple[Kernel, ...], lower: Array, upper: Array) -> Integral:
    """A flat block. If its problems need too many panels to hold at once, a few at a time."""
    try:
        return _integrate_together(size, kernels, lower, upper)
    except CrowdedError:
        pass
    inputs, fewer = (kernels, lower, upper), max(size // 16, 1)
    return Integral(*in_sized_blocks(integrate_block, *inputs, block_size=fewer, shape=(size,)))


def _integrate_together(
    size: int, kernels: tuple[Kernel, ...], lower: Array, upper: Array
) -> Integral:
    kernels = tuple([kernel.surveyed(lower, upper) for kernel in kernels])
    result, width, drift = _attempt(size, kernels, lower, upper, None)
    # If the mass lay far from where it was expected, the logs were large or the panels coarse.
    # Start again from where it is.
    suspect = (drift > LARGE_LOG) | (result.log_error > 1e-8)
    for _ in range(3):
        (rows,) = (suspect & np.isfinite(result.log_value)).nonzero()
        if not rows.size:
            break
        inputs = flat_rows(
            (kernels, lower, upper, Landmark(result.reference, width)), (size,), rows
        )
        again, width[rows], drift[rows] = _attempt(rows.size, *inputs)
        result = result.amended(size, rows, again)
        suspect = drift > LARGE_LOG
    return _judged(result, kernels)


def mesh_of(size: int, piece: Piece, log_depth: Array | None = None) -> tuple[Integrand, Mesh]:
    """A refined mesh over a flat block of pieces, measured from their own references."""
    kernels = tuple([kernel.surveyed(piece.lower, piece.upper) for kernel in piece.curve.kernels])
    upper = np.where(piece.log_mass > -np.inf, piece.upper, piece.lower)
    panels, _ = lay_out(landmarks_of(kernels), piece.lower, upper, size)
    integrand = Integrand(kernels, np.broadcast_to(piece.curve.reference, size))
    return integrand, refine(integrand, panels, log_depth)


def _attempt(
    size: int, kernels: tuple[Kernel, ...], lower: Array, upper: Array, peak: Landmark | None
) -> tuple[Integral, Array, Array]:
    """The integral, the width of its heaviest peak, and how far its logs were from the start's."""
    marks, most_panels = landmarks_of(kernels), _MOST_PANELS if size > 1 else math.inf
    if 2 * size * len(marks) > most_panels:
        raise CrowdedError
    panels, guess = lay_out(marks + ([peak] if peak else []), lower, upper, size)
    integrand = Integrand(kernels, peak.location if peak else guess)
    mesh = refine(integrand, panels, most_panels=most_panels)
    panels, measures = mesh.panels, mesh.measures
    row, log_mass, log_error = panels.row, measures.log_mass, measures.log_error
    location, width = finite_or_zero(integrand.reference), np.ones(size)
    if row.size:
        heaviest = argmax_by(row, log_mass, size)
        # Not the midpoint, where a symmetric function may have a root.
        width = 0.13 * (panels.far - panels.near)[heaviest]
        inside = panels.anchor[heaviest] + (panels.near[heaviest] + width)
        location, width = np.where(row[heaviest] == np.arange(size), inside, location), abs(width)
    if mesh.tails:
        ends, tail = mesh.tails
        row = np.concatenate([row, ends.row])
        log_mass = np.concatenate([log_mass, tail.log_mass])
        log_error = np.concatenate([log_error, tail.log_mass + np.log(tail.relative_error)])
    total = log_sum_by(row, log_mass, size)
    is_finite = np.isfinite(total)
    excess = log_error - total[row]
    error = np.bincount(row, np.exp(excess), size) + 4 * EPSILON * abs(total)
    if error.max(initial=0) > _LOG_RANGE:
        # Within a huge log's rounding the mass is unknown, but its log is still bounded.
        bound = _LOG_RANGE + maximum_by(row, excess, size) + 4 * EPSILON * abs(total)
        error = np.minimum(error, bound)
    unseen, status = unseen_error(integrand, mesh, total, [m.location for m in marks if m.is_kink])
    drift = np.zeros(size)
    for kernel in kernels:
        if isinstance(change := kernel.level_change(location, integrand.reference), np.ndarray):
            total, drift = np.where(is_finite, total - change, total), drift + abs(change)
    return Integral(location, total, error + unseen, status), width, drift


def is_accurate(log_value: Array, error: Array) -> NDArray[np.bool_]:
    """A log beyond 1e9 is promised only to its eleventh digit."""
    return (error <= np.maximum(WORST_ERROR, 1e-11 * np.abs(log_value))) & (log_value < np.inf)


def _judged(result: Integral, kernels: tuple[Kernel, ...]) -> Integral:
    reference, log_value, error, status = result
    rounding = sum(kernel.rounding(reference) for kernel in kernels)
    error = np.where(log_value == -np.inf, 0.0, error + rounding)
    # The error is NaN unless the value is finite or zero.
    if error.max(initial=0) <= WORST_ERROR:
        return Integral(reference, log_value, error, status)
    is_good = is_accurate(log_value, error)
    status[~is_good & (status == 0)] = Status.NOT_CONVERGED
    status[~is_good & np.isinf(rounding)] = Status.UNDERFLOW
    status[np.isnan(log_value)] = Status.UNDEFINED
    status[log_value == np.inf] = Status.DIVERGENT
    return Integral(reference, log_value, error, status)
