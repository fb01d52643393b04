"""Means, variances and other expectations. One that diverges is infinite, or NaN if both ways."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bayesbox.checks import Array
from bayesbox.errors import Status, report_failures
from bayesbox.evidence.marginal import weigh
from bayesbox.numerics.kernel import Curve, Kernel, Landmark, Points, points_at
from bayesbox.numerics.kernels.families import INFINITY, ZERO
from bayesbox.numerics.kernels.survey import survey
from bayesbox.numerics.kernels.user_function import UserKernel
from bayesbox.numerics.parts import Atoms, Parts, Piece

_OVERFLOW_LOG = 709.0
_NO_WEIGHT = -746.0
_MOST_MOVES = 16


PieceMeans = list[tuple[Array, Array]]


def piece_means(parts: Parts) -> PieceMeans:
    return [_piece_mean(piece) for piece in parts.pieces]


def mean(parts: Parts, means: PieceMeans) -> Array:
    """The weights are rescaled, since far from 0 their rounding would count for much."""
    total = weight = ZERO
    if parts.atoms:
        weights = np.exp(parts.atoms.log_weights.array)
        total, weight = (weights * parts.atoms.values.array).sum(axis=-1), weights.sum(axis=-1)
    for piece, (near, rest) in zip(parts.pieces, means, strict=True):
        total, weight = total + _weighted(piece, near + rest), weight + np.exp(piece.log_mass)
    return total / weight


def variance(parts: Parts, means: PieceMeans) -> Array:
    """The variance within each part, plus that between them."""
    centre = mean(parts, means)
    total = ZERO
    if parts.atoms:
        total = _over_atoms(parts.atoms, (parts.atoms.values.array - centre[..., None]) ** 2)
    is_mixed = parts.atoms or len(means) > 1
    for piece, (near, rest) in zip(parts.pieces, means, strict=True):
        between = (near - centre + rest) ** 2 if is_mixed else 0
        total = total + _weighted(piece, _piece_variance(piece, near, rest) + between)
    return np.where(np.isfinite(centre), total, np.abs(centre))


def expectation(parts: Parts, function: UserKernel) -> Array:
    total = ZERO
    if parts.atoms:
        by_atom = function.map(lambda array: array[..., None])
        log, sign = by_atom.signed_log(points_at(parts.atoms.values.array))
        total = _over_atoms(parts.atoms, sign * np.exp(log))
    for piece in parts.pieces:
        counts = ~np.isnan(piece.log_mass)
        gain, loss = (_integral(piece, _Side(function, sign), counts) for sign in (1, -1))
        total = total + (gain - loss)
    return total


def _over_atoms(atoms: Atoms, values: Array) -> Array:
    weights = np.exp(atoms.log_weights.array)
    if not np.isfinite(values).all():
        values = np.where(weights == 0, 0, values)
    total: Array = (weights * values).sum(axis=-1)
    return total


def _weighted(piece: Piece, value: Any) -> Array:
    share: Array = np.where(piece.log_mass == -np.inf, 0, np.exp(piece.log_mass) * value)
    return share


def _piece_mean(piece: Piece) -> tuple[Array, Array]:
    """The mean as a nearby point plus the rest, so that a narrow, distant peak keeps its digits."""
    if family := piece.whole_family():
        return family.mean(), ZERO
    near = piece.curve.reference
    for _ in range(_MOST_MOVES):
        below, above = _sides(piece, near, 1)
        moved = near + (above - below)
        # A shortcut's reference may lie far from the mass, which is then all on one side.
        is_far = np.minimum(below, above) < 1e-6 * np.maximum(below, above)
        if not (is_far := is_far & np.isfinite(moved) & (moved != near)).any():
            return near, above - below
        near = np.where(is_far, moved, near)
    return near, np.where(is_far, 0, above - below)


def _piece_variance(piece: Piece, near: Array, rest: Array) -> Array:
    if family := piece.whole_family():
        return family.variance()
    centre = np.where(np.isfinite(rest), near + rest, near)
    below, above = _sides(piece, centre, 2)
    return below + above - (rest - (centre - near)) ** 2


def _sides(piece: Piece, centre: Array, power: int) -> tuple[Array, Array]:
    """E|θ − centre|^power from each side alone, so that each integrand is positive."""
    whole, distance = piece.weighted(-piece.log_mass), _Distance(centre, power)
    halves = whole.between(-INFINITY, centre), whole.between(centre, INFINITY)
    counts = piece.log_mass > _NO_WEIGHT
    return _integral(halves[0], distance, counts), _integral(halves[1], distance, counts)


def _integral(piece: Piece, factor: Kernel, counts: Any) -> Array:
    """Where the piece has too little weight to count, it matters only whether this is finite."""
    evidence = weigh([Parts(None, (piece,))], Curve((factor,), ZERO, ZERO))
    is_infinite = np.isin(evidence.status, [Status.DIVERGENT, Status.UNDERFLOW])
    status = evidence.status * (counts & ~is_infinite)
    report_failures(status)
    finite = np.where(status, np.nan, np.where(counts, np.exp(evidence.log_relative[0]), 0))
    integral: Array = np.where(is_infinite, np.inf, finite)
    return integral


@dataclass(frozen=True)
class _Distance(Kernel):
    centre: Array
    power: int

    def log_shape(self, theta: Points, reference: Array) -> Array:
        return self.power * np.log(np.abs(theta.minus(self.centre)))

    def landmarks(self) -> list[Landmark]:
        return []


@dataclass(frozen=True)
class _Side(Kernel):
    """The positive or the negative part of a function."""

    function: UserKernel
    sign: int

    @property
    def rounds_theta(self) -> bool:
        return True

    def log_shape(self, theta: Points, reference: Array) -> Array:
        log, sign = self.function.signed_log(theta)
        # exp(θ) overflows far out in the tails, where it usually counts for nothing.
        log = np.where(log == np.inf, _OVERFLOW_LOG, log) + np.zeros(theta.offset.shape)
        own_side: Array = np.where(sign == -self.sign, -np.inf, log)
        return own_side

    def landmarks(self) -> list[Landmark]:
        return list(self.function.hints)

    def surveyed(self, lower: Array, upper: Array) -> Kernel:
        return survey(self, lower, upper)

    def rounding(self, theta: Array) -> Any:
        """Where the overflow does count, the expectation is infinite."""
        log = self.log_shape(points_at(theta), theta)
        return np.where((log > _OVERFLOW_LOG - 20) & (log < _OVERFLOW_LOG + 1), np.inf, 0)
