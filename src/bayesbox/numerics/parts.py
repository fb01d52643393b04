"""Every distribution, flattened: weighted atoms, and bounded pieces of density."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from bayesbox.checks import Array
from bayesbox.errors import Statuses
from bayesbox.numerics.batch import Batched, Vectors
from bayesbox.numerics.kernel import Curve, Points
from bayesbox.numerics.kernels.families import ZERO, FamilyKernel

ALL_OK: Statuses = np.array(0, np.uint8)
FLAT = Curve((), ZERO, ZERO)


@dataclass(frozen=True)
class Atoms(Batched):
    """Values with probabilities of their own. Named hypotheses are numbered from 0."""

    values: Vectors
    log_weights: Vectors
    labels: list[Hashable] | None = None

    @classmethod
    def of(
        cls, values: Array, log_weights: Array, labels: Sequence[Hashable] | None = None
    ) -> "Atoms":
        """From arrays with the atoms along the last axis."""
        vectors = Vectors.along_last_axis(values), Vectors.along_last_axis(log_weights)
        return cls(*vectors, None if labels is None else list(labels))


@dataclass(frozen=True)
class Piece(Batched):
    """A density between two bounds. The curve includes the weight: it integrates to the mass."""

    curve: Curve
    lower: Array
    upper: Array
    log_mass: Array = field(default_factory=lambda: ZERO)
    log_error: Array = field(default_factory=lambda: ZERO)
    """The error in the curve's height, from the integral that normalised it."""

    def surveyed(self) -> "Piece":
        """The same, once each kernel has found its landmarks between the bounds."""
        kernels = tuple(kernel.surveyed(self.lower, self.upper) for kernel in self.curve.kernels)
        return replace(self, curve=replace(self.curve, kernels=kernels))

    def log_density(self, theta: Points) -> Array:
        is_outside = (theta.minus(self.lower) < 0) | (theta.minus(self.upper) > 0)
        is_outside = is_outside | np.isinf(theta.offset) | (self.log_mass == -np.inf)
        # A user's function need not be defined outside its bounds.
        within = np.clip(self.curve.reference, self.lower, self.upper) - theta.anchor
        offset = np.where(is_outside, within, theta.offset) if is_outside.any() else theta.offset
        return np.where(is_outside, -np.inf, self.curve.log_at(Points(theta.anchor, offset)))

    def between(self, lower: Array, upper: Array) -> "Piece":
        """The same curve within narrower bounds, which may leave no range. The mass goes stale."""
        lower = np.minimum(np.maximum(self.lower, lower), self.upper)
        return replace(self, lower=lower, upper=np.maximum(np.minimum(self.upper, upper), lower))

    def weighted(self, log_weight: Array) -> "Piece":
        curve = replace(self.curve, log_height=self.curve.log_height + log_weight)
        return replace(self, curve=curve, log_mass=self.log_mass + log_weight)

    def whole_family(self) -> FamilyKernel | None:
        """Its kernel, if the piece is a textbook distribution over its whole support."""
        match self.curve.kernels:
            case (FamilyKernel() as kernel,):
                lower, upper = kernel.support
                if not np.count_nonzero((self.lower != lower) | (self.upper != upper)):
                    return kernel
        return None


@dataclass(frozen=True)
class Parts(Batched):
    atoms: Atoms | None = None
    pieces: tuple[Piece, ...] = ()
    status: Statuses = field(default_factory=lambda: ALL_OK)
