"""What the integrator needs to know about a function of θ."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bayesbox.checks import Array
from bayesbox.errors import InputError
from bayesbox.numerics.batch import Batched

EPSILON = float(np.finfo(float).eps)

LARGE_LOG = 2000.0
"""A log measured from a reference is good to about 1e-12 up to here; then the reference moves."""


@dataclass(frozen=True)
class Points:
    """Values of θ, each held as anchor + offset without rounding the sum.

    The anchor is a nearby peak or end. So a point can be 1e-100 from 1, or 1e-12 from 1e6.
    """

    anchor: Array | float
    offset: Array

    @property
    def value(self) -> Array:
        return self.anchor + self.offset

    def minus(self, origin: Array | float) -> Array:
        """θ − origin, to full relative precision when the anchor is at or near the origin."""
        return self.offset + (self.anchor - origin)


def points_at(theta: Array) -> Points:
    return Points(0.0, theta)


class Landmark(NamedTuple):
    """A place where the integrator must look: a peak of about this width, or a kink.

    A NaN location stands for none, in those problems of a batch that have fewer.
    """

    location: Array
    width: Array
    is_kink: bool = False


class Kernel(Batched, ABC):
    """One factor of an integrand, known up to a constant. Subclasses are frozen dataclasses.

    Parameters broadcast against the points, and methods run with NumPy's warnings off.
    A plain kernel supplies `log_shape` and `landmarks`, and ignores the reference.
    """

    has_doubts: ClassVar[bool] = False
    """Whether `doubt` is worth asking."""

    @property
    def rounds_theta(self) -> bool:
        """Whether it is a black box that sees only the rounded θ, and has yet to be surveyed."""
        return False

    @abstractmethod
    def log_shape(self, theta: Points, reference: Array) -> Array:
        """The log at θ, less a constant that may depend on the reference but not on θ."""

    @abstractmethod
    def landmarks(self) -> Sequence[Landmark]:
        """Its peaks and kinks. Between them it must be smooth and monotone, or nearly so."""

    def surveyed(self, lower: Array, upper: Array) -> "Kernel":
        """This kernel, once it has searched the range for any landmarks that it does not know."""
        return self

    def log_at_labels(self, labels: Sequence[Hashable]) -> Array:
        """The log at named hypotheses, with shape (labels, problems)."""
        raise InputError(
            f"this likelihood needs numeric hypotheses, but the prior names {labels[0]!r};"
            " use likelihoods.Table, or a Discrete prior"
        )

    def level_change(self, new: Array, old: Array) -> Array | float:
        """log_shape(θ, old) − log_shape(θ, new), which is the same for every θ."""
        return 0.0

    def rounding(self, theta: Array) -> Any:
        """The error in the log near θ that integration cannot see; infinite on underflow."""
        return 0.0

    def doubt(self, theta: Points) -> Any:
        """The error in the log at a mesh's nodes, where a black box is past its limits."""
        return 0.0

    def log_tail(self, probes: Points, is_outward: NDArray[np.bool_]) -> Array | None:
        """The log of its mass beyond the last probe, if that is no power law. See `tails`."""
        return None

    def underflows(self, theta: Array) -> bool:
        """Whether a 0 at this θ, in a single problem, may be only a value too small to hold."""
        return False

    def merge(self, other: "Kernel") -> "Kernel | None":
        """One kernel whose log_shape is the sum of the two, if the family has one."""
        return None


class RelativeKernel(Kernel):
    """A kernel whose log can be huge, and is therefore measured from its value at the reference.

    Two logs near −1e8 cannot be subtracted to 1e-8, so `log_shape` must give log f(θ)/f(reference)
    without forming either. Any finite reference is allowed: move it inside the domain if need be.
    """

    def inside(self, reference: Array) -> Array:
        """The nearest point to the reference at which the log is finite."""
        return reference

    def level_change(self, new: Array, old: Array) -> Array:
        return self.log_shape(points_at(self.inside(new)), old)


@dataclass(frozen=True)
class Curve(Batched):
    """A non-negative function of θ: exp(log_height + the kernels' shapes about the reference)."""

    kernels: tuple[Kernel, ...]
    reference: Array
    log_height: Array

    def log_at(self, theta: Points) -> Array:
        return self.log_height + log_shape(self.kernels, theta, self.reference)

    def level_change(self, new: Array, old: Array) -> Any:
        """How much log_height rises when the reference moves from `old` to `new`."""
        return sum(kernel.level_change(new, old) for kernel in self.kernels)

    def log_height_at(self, reference: Array) -> Array:
        height: Array = self.log_height + self.level_change(reference, self.reference)
        return height

    def landmarks(self) -> list[Landmark]:
        return landmarks_of(self.kernels)


def log_shape(kernels: Sequence[Kernel], theta: Points, reference: Array) -> Array:
    if not kernels:
        return np.zeros(np.shape(theta.offset))
    total = kernels[0].log_shape(theta, reference)
    for kernel in kernels[1:]:
        total = total + kernel.log_shape(theta, reference)
    return total


def landmarks_of(kernels: Sequence[Kernel]) -> list[Landmark]:
    return [mark for kernel in kernels for mark in kernel.landmarks()]


def merged(kernels: Sequence[Kernel]) -> tuple[Kernel, ...]:
    """The same product, with kernels of one family reduced to their sufficient statistics."""
    kept: list[Kernel] = []
    for kernel in kernels:
        can_merge = type(kernel).merge is not Kernel.merge
        for index, earlier in enumerate(kept if can_merge else ()):
            if type(earlier) is type(kernel) and (both := earlier.merge(kernel)) is not None:
                kept[index] = both
                break
        else:
            kept.append(kernel)
    return tuple(kept)
