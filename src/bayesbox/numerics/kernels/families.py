"""The kernels of the textbook families. Priors and likelihoods share them, hence conjugacy."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from bayesbox.checks import Array, scalar
from bayesbox.numerics.kernel import (
    EPSILON,
    Curve,
    Kernel,
    Landmark,
    Points,
    RelativeKernel,
)
from bayesbox.numerics.special import LOG_ROOT_TWO_PI, log_power, log_quotient, stirling_remainder

ZERO, ONE, INFINITY = scalar(0), scalar(1), scalar(np.inf)

# A reference keeps this far from 0, so that θ divided by it cannot overflow.
_NEAREST_ZERO = 1e-150


class FamilyKernel(Kernel):
    """A kernel whose integrals are known in closed form."""

    @property
    def support(self) -> tuple[Array, Array]:
        return -INFINITY, INFINITY

    @abstractmethod
    def density(self) -> Curve:
        """The kernel scaled to integrate to 1, with its reference near its peak."""

    @abstractmethod
    def tails(self, x: Array) -> tuple[Array, Array]:
        """The probabilities below and above x; NaN where SciPy cannot be trusted with them."""

    @abstractmethod
    def mean(self) -> Array: ...

    @abstractmethod
    def variance(self) -> Array: ...

    @abstractmethod
    def mode(self) -> Array: ...


@dataclass(frozen=True)
class NormalKernel(FamilyKernel, RelativeKernel):
    """exp(−z²/2), centred at loc + residual. The residual is what rounding took from a mean."""

    loc: Array
    scale: Array
    residual: Array | float = 0.0

    def log_shape(self, theta: Points, reference: Array) -> Array:
        step = theta.minus(reference) / self.scale
        return step * (-0.5 * step - self._standardise(reference))

    def _standardise(self, x: Array) -> Array:
        return (x - self.loc - self.residual) / self.scale

    def landmarks(self) -> list[Landmark]:
        return [Landmark(self.loc, self.scale)]

    def merge(self, other: Kernel) -> "NormalKernel":
        assert isinstance(other, NormalKernel)
        spread = np.hypot(self.scale, other.scale)
        gap = (other.loc - self.loc) + (other.residual - self.residual)
        # Stepping from the narrower of the two keeps the step short, and so exact enough.
        is_narrower = self.scale <= other.scale
        start = np.where(is_narrower, self.loc, other.loc)
        step = np.where(
            is_narrower,
            self.residual + gap * (self.scale / spread) ** 2,
            other.residual - gap * (other.scale / spread) ** 2,
        )
        loc = start + step
        return NormalKernel(loc, self.scale * (other.scale / spread), step - (loc - start))

    def density(self) -> Curve:
        log_height = -0.5 * self._standardise(self.loc) ** 2 - np.log(self.scale) - LOG_ROOT_TWO_PI
        return Curve((self,), self.loc, log_height)

    def tails(self, x: Array) -> tuple[Array, Array]:
        z = self._standardise(x)
        return special.ndtr(z), special.ndtr(-z)

    def mean(self) -> Array:
        return self.loc

    def variance(self) -> Array:
        return self.scale**2

    def mode(self) -> Array:
        return self.loc


@dataclass(frozen=True)
class StudentKernel(FamilyKernel):
    """(1 + z²/df)^(−(df + 1)/2). Its log grows slowly, so it needs no reference."""

    loc: Array
    scale: Array
    df: Array

    def log_shape(self, theta: Points, reference: Array) -> Array:
        z = theta.minus(self.loc) * (1 / (self.scale * np.sqrt(self.df)))
        log_base: Array = np.log1p(z * z)
        if log_base.max(initial=0) == np.inf:
            log_base = np.where(np.isinf(log_base), 2 * np.log(np.abs(z)), log_base)
        return log_base * (-0.5 * (self.df + 1))

    def landmarks(self) -> list[Landmark]:
        return [Landmark(self.loc, self.scale * np.sqrt(self.df / (self.df + 1)))]

    def rounding(self, theta: Array) -> Any:
        z = (theta - self.loc) / self.scale
        return EPSILON * (self.df + 1) * np.log1p(np.minimum(z * z / self.df, 1e300))

    def density(self) -> Curve:
        half = self.df / 2
        remainders = stirling_remainder(half + 0.5) - stirling_remainder(half)
        log_height = half * np.log1p(1 / self.df) - 0.5 + remainders - LOG_ROOT_TWO_PI
        return Curve((self,), self.loc, log_height - np.log(self.scale))

    def tails(self, x: Array) -> tuple[Array, Array]:
        z = np.abs(x - self.loc) / self.scale
        if (self.df == 1).all():
            far = np.arctan2(1, z) / np.pi
        else:
            far = np.where((z > 1e100) & (z < np.inf), np.nan, special.stdtr(self.df, -z))
        return np.where(x < self.loc, far, 1 - far), np.where(x < self.loc, 1 - far, far)

    def mean(self) -> Array:
        return np.where(self.df > 1, self.loc, np.nan)

    def variance(self) -> Array:
        heavy = np.where(self.df > 1, np.inf, np.nan)
        return np.where(self.df > 2, self.scale**2 * self.df / (self.df - 2), heavy)

    def mode(self) -> Array:
        return self.loc


@dataclass(frozen=True)
class BetaKernel(FamilyKernel, RelativeKernel):
    """(θ − lower)^(a − 1) · (upper − θ)^(b − 1)."""

    a: Array
    b: Array
    lower: Array
    upper: Array

    @property
    def support(self) -> tuple[Array, Array]:
        return self.lower, self.upper

    def inside(self, reference: Array) -> Array:
        least = self.lower + (abs(self.lower) * EPSILON + _NEAREST_ZERO)
        most = self.upper - (abs(self.upper) * EPSILON + _NEAREST_ZERO)
        return np.minimum(np.maximum(reference, least), most)

    def log_shape(self, theta: Points, reference: Array) -> Array:
        reference = self.inside(reference)
        step = theta.minus(reference)
        left = log_quotient(theta.minus(self.lower), reference - self.lower, step)
        # Swapping the two distances to `upper` negates the log, which the exponent undoes.
        right = log_quotient(
            self.upper - reference, (self.upper - theta.anchor) - theta.offset, step
        )
        return log_power(left, self.a - 1) + log_power(right, 1 - self.b)

    def landmarks(self) -> list[Landmark]:
        mean = self.lower + (self.upper - self.lower) * (self.a / (self.a + self.b))
        return [Landmark(mean, self.variance() ** 0.5)]

    def rounding(self, theta: Array) -> Any:
        return _count_rounding(np.minimum(self.a, self.b))

    def merge(self, other: Kernel) -> "BetaKernel | None":
        assert isinstance(other, BetaKernel)
        if (self.lower != other.lower).any() or (self.upper != other.upper).any():
            return None
        a, b = _add_shapes(self.a, other.a), _add_shapes(self.b, other.b)
        return BetaKernel(a, b, self.lower, self.upper) if (a > 0).all() & (b > 0).all() else None

    def _mean_point(self) -> Points:
        is_low = self.a <= self.b
        share = np.where(is_low, self.a, -self.b) / (self.a + self.b)
        end = np.where(is_low, self.lower, self.upper)[()]
        return Points(end, (self.upper - self.lower) * share)

    def density(self) -> Curve:
        # At the mean, the large terms of Stirling's formula cancel on paper.
        a, b, total = self.a, self.b, self.a + self.b
        remainders = stirling_remainder(total) - stirling_remainder(a) - stirling_remainder(b)
        spread = (self.upper - self.lower) * np.sqrt((a / total) * (b / total) / total)
        at_mean = remainders - np.log(spread) - LOG_ROOT_TWO_PI
        mean = self._mean_point()
        return Curve((self,), mean.value, at_mean - self.log_shape(mean, mean.value))

    def tails(self, x: Array) -> tuple[Array, Array]:
        # Work from the nearer end, whose distance is exact.
        is_low = x - self.lower <= self.upper - x
        distance = np.where(is_low, x - self.lower, self.upper - x) / (self.upper - self.lower)
        is_trusted = (self.a + self.b < 1e6) | (distance == 0)
        a, b, distance = np.broadcast_arrays(
            np.where(is_low, self.a, self.b),
            np.where(is_low, self.b, self.a),
            np.where(is_trusted, distance, np.nan),
        )
        near = np.asarray(special.betainc(a, b, distance))
        far = np.asarray(1 - near)
        if (cancels := near > 0.99).any():
            a, b, distance = a[cancels], b[cancels], distance[cancels]
            # Rounding 1 − distance is harmless unless the distance is tiny, and betaincc is slow.
            exact = special.betainc(b, a, 1 - distance)
            tiny = distance < 1e-3
            exact[tiny] = special.betaincc(a[tiny], b[tiny], distance[tiny])
            far[cancels] = exact
        return np.where(is_low, near, far), np.where(is_low, far, near)

    def mean(self) -> Array:
        return self._mean_point().value

    def variance(self) -> Array:
        total = self.a + self.b
        return (self.upper - self.lower) ** 2 * (self.a / total) * (self.b / total) / (total + 1)

    def mode(self) -> Array:
        a, b = self.a, self.b
        at_an_end = np.where(a == b, np.where(a == 1, 0.5, 0.0), a > b)
        share: Array = np.where((a > 1) & (b > 1), (a - 1) / (a + b - 2), at_an_end)
        return self.lower + (self.upper - self.lower) * share


class _PositiveKernel(FamilyKernel, RelativeKernel):
    """What the gamma and inverse gamma kernels have in common."""

    shape: Array

    @property
    def support(self) -> tuple[Array, Array]:
        return ZERO, INFINITY

    def inside(self, reference: Array) -> Array:
        return np.maximum(reference, _NEAREST_ZERO)

    def rounding(self, theta: Array) -> Any:
        return _count_rounding(self.shape)

    def _density_at(self, centre: Array) -> Curve:
        """At the centre the gamma variate equals its mean, and Stirling's large terms cancel."""
        log_height = 0.5 * np.log(self.shape) - np.log(centre) - stirling_remainder(self.shape)
        at_centre = self.log_shape(Points(0.0, centre), centre)
        return Curve((self,), centre, log_height - LOG_ROOT_TWO_PI - at_centre)

    def _gamma_tails(self, variate: Array) -> tuple[Array, Array]:
        # SciPy's series stops too early in the tails of larger shapes.
        is_trusted = (self.shape < 1e4) | (variate == 0) | (variate == np.inf)
        variate = np.where(is_trusted, variate, np.nan)
        return special.gammainc(self.shape, variate), special.gammaincc(self.shape, variate)


@dataclass(frozen=True)
class GammaKernel(_PositiveKernel):
    """θ^(shape − 1) · exp(−rate·θ)."""

    shape: Array
    rate: Array

    def log_shape(self, theta: Points, reference: Array) -> Array:
        reference = self.inside(reference)
        step = theta.minus(reference)
        log_base = log_quotient(theta.value, reference, step)
        return log_power(log_base, self.shape - 1) - self.rate * step

    def landmarks(self) -> list[Landmark]:
        return [Landmark(self.mean(), np.sqrt(self.shape) / self.rate)]

    def merge(self, other: Kernel) -> "GammaKernel | None":
        assert isinstance(other, GammaKernel)
        shape = _add_shapes(self.shape, other.shape)
        return GammaKernel(shape, self.rate + other.rate) if (shape > 0).all() else None

    def density(self) -> Curve:
        return self._density_at(self.mean())

    def tails(self, x: Array) -> tuple[Array, Array]:
        return self._gamma_tails(self.rate * x)

    def mean(self) -> Array:
        return self.shape / self.rate

    def variance(self) -> Array:
        return self.shape / self.rate**2

    def mode(self) -> Array:
        return np.maximum(self.shape - 1, 0) / self.rate


@dataclass(frozen=True)
class InverseGammaKernel(_PositiveKernel):
    """θ^(−shape − 1) · exp(−scale/θ)."""

    shape: Array
    scale: Array

    def log_shape(self, theta: Points, reference: Array) -> Array:
        reference, value = self.inside(reference), theta.value
        step = theta.minus(reference)
        rise = (self.scale / reference) * (step / value)
        log = rise - (self.shape + 1) * log_quotient(value, reference, step)
        return np.where(value > 0, log, -np.inf)

    def landmarks(self) -> list[Landmark]:
        return [Landmark(self.mode(), self.mode() / np.sqrt(self.shape + 1))]

    def density(self) -> Curve:
        return self._density_at(self.scale / self.shape)

    def tails(self, x: Array) -> tuple[Array, Array]:
        above, below = self._gamma_tails(self.scale / np.abs(x))
        return below, above

    def mean(self) -> Array:
        return np.where(self.shape > 1, self.scale / (self.shape - 1), np.inf)

    def variance(self) -> Array:
        return np.where(self.shape > 2, self.mean() ** 2 / (self.shape - 2), np.inf)

    def mode(self) -> Array:
        return self.scale / (self.shape + 1)


def _add_shapes(first: Array, second: Array) -> Array:
    """first + second − 1, in the order that keeps a tiny shape exact when the other is 1."""
    shape: Array = np.minimum(first, second) + (np.maximum(first, second) - 1)
    return shape


def _count_rounding(count: Array) -> Array:
    """Thirty standard deviations from the peak, terms of size 30·√count cancel in the log."""
    return 30 * EPSILON * np.sqrt(count)
