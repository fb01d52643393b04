"""Priors stated on the log or log-odds scale of θ."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy import special

from bayesbox.checks import Array
from bayesbox.display.calls import call_text
from bayesbox.distributions.base import Distribution
from bayesbox.distributions.from_scipy import as_distribution
from bayesbox.errors import InputError
from bayesbox.evidence.marginal import weigh
from bayesbox.numerics.batch import Vectors
from bayesbox.numerics.kernel import EPSILON, Curve, Kernel, Landmark, Points, points_at
from bayesbox.numerics.kernels.families import ZERO
from bayesbox.numerics.parts import FLAT, Parts, Piece


@dataclass(frozen=True)
class _Linked(Kernel):
    """The density of θ, when a link of θ has the density of `piece`."""

    piece: Piece

    @staticmethod
    @abstractmethod
    def link(theta: Points) -> tuple[Array, Array]:
        """The link, and the log of dθ/d(link)."""

    @staticmethod
    @abstractmethod
    def inverse(x: Array) -> Array: ...

    @classmethod
    def bounds(cls, lower: Array, upper: Array) -> tuple[Array, Array]:
        return cls.inverse(lower), cls.inverse(upper)

    def log_shape(self, theta: Points, reference: Array) -> Array:
        x, log_slope = self.link(theta)
        inside = np.clip(x, self.piece.lower, self.piece.upper)
        is_inside = abs(x - inside) <= 8 * EPSILON * (1 + abs(inside))
        return np.where(is_inside, self.piece.curve.log_at(points_at(inside)) - log_slope, -np.inf)

    def log_tail(self, probes: Points, is_outward: NDArray[np.bool_]) -> Array:
        """A Cauchy prior has a thousandth of its mass at a θ too small for a double."""
        nearest, _, farthest = self.link(probes)[0]
        edge, is_above = np.where(is_outward, farthest, nearest), is_outward | (nearest > farthest)
        tail = self.piece.between(
            np.where(is_above, edge, -np.inf), np.where(is_above, np.inf, edge)
        )
        log_mass: Array = weigh([Parts(None, (tail,))], FLAT).log_relative[0]
        # Beside any anchor but an end of the scale, the link barely moves.
        return np.where(abs(farthest - nearest) > 1, log_mass, np.nan)

    def surveyed(self, lower: Array, upper: Array) -> Kernel:
        return type(self)(self.piece.surveyed())

    def landmarks(self) -> list[Landmark]:
        marks = []
        for kernel in self.piece.curve.kernels:
            for location, width, is_kink in kernel.landmarks():
                theta = self.inverse(location)
                slope = np.exp(self.link(points_at(theta))[1])
                marks.append(Landmark(theta, slope * np.minimum(width, 0.5), is_kink))
        return marks

    def rounding(self, theta: Array) -> Any:
        return EPSILON * np.abs(np.nan_to_num(self.log_shape(points_at(theta), theta), neginf=0))


class _Log(_Linked):
    @staticmethod
    def link(theta: Points) -> tuple[Array, Array]:
        log = np.log(theta.value)
        return log, log

    @staticmethod
    def inverse(x: Array) -> Array:
        return np.exp(x)


class _LogOdds(_Linked):
    @staticmethod
    def link(theta: Points) -> tuple[Array, Array]:
        left, right = np.log(theta.value), np.log(-theta.minus(1.0))
        return left - right, left + right

    @staticmethod
    def inverse(x: Array) -> Array:
        return np.asarray(special.expit(x))

    @classmethod
    def bounds(cls, lower: Array, upper: Array) -> tuple[Array, Array]:
        """Rounded outward near 1, where one double spans a wide range of log odds."""
        least, most = super().bounds(lower, upper)
        least = np.where(lower > 5, least - 2 * EPSILON, least)
        return least, np.where(upper > 5, np.minimum(most + 2 * EPSILON, 1), most)


class _OnScale(Distribution):
    _link: ClassVar[type[_Linked]]

    def __init__(self, distribution: object) -> None:
        self.distribution = as_distribution(distribution, "distribution")
        atoms = self.distribution.parts.atoms
        if atoms and atoms.labels is not None:
            raise InputError(f"{type(self).__name__} needs numeric hypotheses, not names")

    def _parts(self) -> Parts:
        parts, inverse = self.distribution.parts, self._link.inverse
        atoms = parts.atoms
        if atoms:
            atoms = replace(atoms, values=Vectors.along_last_axis(inverse(atoms.values.array)))
        pieces = []
        for piece in parts.pieces:
            curve = Curve((self._link(piece),), inverse(piece.curve.reference), ZERO)
            lower, upper = self._link.bounds(piece.lower, piece.upper)
            pieces.append(replace(piece, curve=curve, lower=lower, upper=upper))
        return Parts(atoms, tuple(pieces), parts.status)

    def text(self, brief: bool) -> str:
        return call_text(brief, type(self).__name__, self.distribution)


class OnLogScale(_OnScale):
    """The distribution of a positive θ whose natural log has the given distribution.

    >>> import bayesbox as bb
    >>> print(OnLogScale(bb.Normal(0, 1)).median().round(8))
    1.0
    """

    _link = _Log


class OnLogOddsScale(_OnScale):
    """The distribution of a probability θ for which log(θ / (1 − θ)) has the given distribution.

    >>> import bayesbox as bb
    >>> print(OnLogOddsScale(bb.Normal(0, 1)).cdf(0.5).round(8))
    0.5
    """

    _link = _LogOdds
