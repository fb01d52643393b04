"""The relatives of a prior that differ from it only in width and location."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from bayesbox import checks
from bayesbox.checks import Array
from bayesbox.display.calls import value_text
from bayesbox.distributions import (
    Beta,
    Cauchy,
    Discrete,
    Distribution,
    Gamma,
    Normal,
    OnLogOddsScale,
    OnLogScale,
    StudentT,
)
from bayesbox.distributions.base import Truncated
from bayesbox.errors import InputError
from bayesbox.numerics.kernel import EPSILON, Curve, Kernel, Landmark, Points
from bayesbox.numerics.parts import Parts, Piece


class Relatives(NamedTuple):
    """The prior's own width and location, and `build(width, location)` for any others."""

    width_name: str
    width: Any
    location: Any
    build: Callable[[Array, Array], Distribution]
    centred: Distribution
    """The prior on the scale of the location, before any truncation."""


def textbook_relatives(prior: object) -> Relatives | None:
    """Within the prior's own family, if it has one."""
    match prior:
        case Normal() | Cauchy():
            return Relatives("scale", prior.scale, prior.loc, lambda w, m: type(prior)(m, w), prior)
        case StudentT():
            return Relatives(
                "scale", prior.scale, prior.loc, lambda w, m: StudentT(m, w, df=prior.df), prior
            )
        case Gamma():
            sd, mean = np.sqrt(prior.a) / prior.rate, prior.a / prior.rate
            return Relatives("SD", sd, mean, lambda w, m: Gamma((m / w) ** 2, rate=m / w**2), prior)
        case Beta():
            lower, upper, total = prior.lower, prior.upper, prior.a + prior.b

            def beta(width: Array, mean: Array) -> Distribution:
                is_inside = (lower < mean) & (mean < upper)
                checks.require(is_inside, "locations must lie inside the beta prior's range", mean)
                unit = 2 / width / (upper - lower)
                return Beta(unit * (mean - lower), unit * (upper - mean), lower=lower, upper=upper)

            mean = lower + (upper - lower) * prior.a / total
            return Relatives("width 2/(a + b)", 2 / total, mean, beta, prior)
        case Truncated() if whole := textbook_relatives(prior.whole):
            ends, build = (prior.lower, prior.upper), whole.build
            return whole._replace(build=lambda w, m: build(w, m).truncate(*ends))
        case OnLogScale() | OnLogOddsScale() if inner := textbook_relatives(prior.distribution):
            build = inner.build
            return inner._replace(build=lambda w, m: type(prior)(build(w, m)))
    return None


def relatives(prior: Distribution, domain: tuple[float, float], null: Any) -> Relatives:
    """A prior of no family is stretched about its median, or about the null if it ends there.

    One that has only atoms is always stretched about the null.
    """
    if found := textbook_relatives(prior):
        return found
    if (atoms := prior.parts.atoms) and not prior.parts.pieces:
        if null is None or atoms.labels is not None:
            raise InputError(
                f"{prior.text(brief=True)} has no width to sweep; name those to try with priors="
            )
        offsets, weights = atoms.values.array - null, np.exp(atoms.log_weights.array)

        def moved(factor: Array, centre: Array) -> Distribution:
            return Discrete(centre[..., None] + factor[..., None] * offsets, weights)

        return Relatives("stretch", 1.0, null, moved, prior)
    ends = prior.ppf([0, 1])
    centre = float(null if null is not None and (ends == null).any() else prior.median())
    return Relatives(
        "stretch",
        1.0,
        centre,
        lambda w, m: _Stretched(prior, centre, w, m).truncate(*domain),
        prior,
    )


def plausible_locations(family: Relatives) -> Array:
    """Even steps across the central 80% of the prior, or across a bounded range."""
    prior = family.centred
    ends = prior.ppf([0, 1])
    if np.isfinite(ends).all():
        return np.unique(np.linspace(ends[0], ends[1], 41)[1:-1])
    reach = prior.ppf([0.1, 0.9]) - family.location
    step = float(f"{np.ptp(reach) / 40:.1g}")
    first, last = np.trunc(reach / step)
    return np.asarray(family.location + step * np.arange(first, last + 1))


class _Stretched(Distribution):
    """Its density moves to location + factor·(θ − centre). Its atoms stay where they are."""

    def __init__(self, whole: Distribution, centre: float, factor: Array, location: Array) -> None:
        self.whole, self.centre, self.factor, self.location = whole, centre, factor, location

    def _parts(self) -> Parts:
        def moved(piece: Piece) -> Piece:
            kernel = _StretchedKernel(piece, np.array(self.centre), self.factor, self.location)
            lower, upper = kernel.image(piece.lower), kernel.image(piece.upper)
            curve = Curve((kernel,), kernel.image(piece.curve.reference), -np.log(self.factor))
            return replace(piece, curve=curve, lower=lower, upper=upper)

        return replace(self.whole.parts, pieces=tuple(map(moved, self.whole.parts.pieces)))

    def text(self, brief: bool) -> str:
        return f"({self.whole.text(brief)} stretched by {value_text(self.factor, brief)})"


@dataclass(frozen=True)
class _StretchedKernel(Kernel):
    piece: Piece
    centre: Array
    factor: Array
    location: Array

    def image(self, theta: Array) -> Array:
        return np.asarray(self.location + self.factor * (theta - self.centre))

    def log_shape(self, theta: Points, reference: Array) -> Array:
        piece = self.piece
        anchor = self.centre + (theta.anchor - self.location) / self.factor
        # An end must map to itself exactly, since the density may be infinite there.
        for end in (piece.lower, piece.upper):
            anchor = np.where(theta.anchor == self.image(end), end, anchor)
        offset = np.clip(theta.offset / self.factor, piece.lower - anchor, piece.upper - anchor)
        return piece.curve.log_at(Points(anchor, offset))

    def surveyed(self, lower: Array, upper: Array) -> Kernel:
        return replace(self, piece=self.piece.surveyed())

    @property
    def rounds_theta(self) -> bool:
        return any(kernel.rounds_theta for kernel in self.piece.curve.kernels)

    def landmarks(self) -> list[Landmark]:
        marks = self.piece.curve.landmarks()
        return [Landmark(self.image(at), width * self.factor, kink) for at, width, kink in marks]

    def rounding(self, theta: Array) -> Any:
        before = self.centre + (theta - self.location) / self.factor
        before = np.clip(before, self.piece.lower, self.piece.upper)
        return EPSILON + sum(kernel.rounding(before) for kernel in self.piece.curve.kernels)
