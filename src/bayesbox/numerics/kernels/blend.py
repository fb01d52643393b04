"""Several pieces of density as one, for questions that do not add up piece by piece."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from bayesbox.checks import Array
from bayesbox.numerics.integrator.tails import tail_of
from bayesbox.numerics.kernel import Curve, Kernel, Landmark, Points
from bayesbox.numerics.kernels.families import INFINITY, ZERO
from bayesbox.numerics.parts import Piece


def blend(pieces: Sequence[Piece]) -> Piece:
    if len(pieces) == 1:
        return pieces[0]
    lower = reduce(np.minimum, [np.where(p.log_mass > -np.inf, p.lower, np.inf) for p in pieces])
    upper = reduce(np.maximum, [np.where(p.log_mass > -np.inf, p.upper, -np.inf) for p in pieces])
    log_mass = reduce(np.logaddexp, [piece.log_mass for piece in pieces])
    return Piece(Curve((_Sum(tuple(pieces)),), ZERO, ZERO), lower, upper, log_mass)


def unblended(piece: Piece) -> tuple[Piece, ...]:
    match piece.curve.kernels:
        case (_Sum(pieces),):
            return pieces
    return (piece,)


@dataclass(frozen=True)
class _Sum(Kernel):
    pieces: tuple[Piece, ...]

    def log_shape(self, theta: Points, reference: Array) -> Array:
        return reduce(np.logaddexp, [piece.log_density(theta) for piece in self.pieces])

    def log_tail(self, probes: Points, is_outward: NDArray[np.bool_]) -> Array:
        """Piece by piece, since a sum of power laws is not one."""

        def own(piece: Piece) -> Array:
            curve = piece.curve
            tail = tail_of(curve.kernels, curve.reference, probes, is_outward)
            is_absent = piece.log_density(probes)[1] == -np.inf
            return np.where(is_absent, -np.inf, curve.log_height + tail.log_mass)

        return reduce(np.logaddexp, map(own, self.pieces))

    def surveyed(self, lower: Array, upper: Array) -> "_Sum":
        return _Sum(tuple(map(Piece.surveyed, self.pieces)))

    def landmarks(self) -> list[Landmark]:
        marks = []
        for piece in self.pieces:
            marks += piece.curve.landmarks()
            # A piece's reference is where its mass was found, which no single kernel may know.
            places = piece.lower, piece.curve.reference, piece.upper
            marks += [Landmark(place, INFINITY, is_kink=True) for place in places]
        return marks
