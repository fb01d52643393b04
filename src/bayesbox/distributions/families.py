"""The textbook families. Each parameter may be an array, which makes a batch of priors."""

from abc import abstractmethod
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from bayesbox import checks
from bayesbox.checks import Array
from bayesbox.display.calls import call_text, unless
from bayesbox.distributions import elicitation
from bayesbox.distributions.base import Distribution
from bayesbox.numerics.kernel import Curve
from bayesbox.numerics.kernels.families import (
    BetaKernel,
    FamilyKernel,
    GammaKernel,
    InverseGammaKernel,
    NormalKernel,
    StudentKernel,
)
from bayesbox.numerics.parts import Parts, Piece


class Family(Distribution):
    @property
    @abstractmethod
    def kernel(self) -> FamilyKernel: ...

    def _set(self, **parameters: Array) -> None:
        checks.batch_shape(**{name: value.shape for name, value in parameters.items()})
        self.__dict__.update(parameters)

    def _parts(self) -> Parts:
        kernel = self.kernel
        return Parts(pieces=(Piece(kernel.density(), *kernel.support),))


class Uniform(Distribution):
    """Flat between two finite bounds."""

    def __init__(self, lower: ArrayLike, upper: ArrayLike) -> None:
        self.lower, self.upper = checks.finite("lower", lower), checks.finite("upper", upper)
        checks.finite_range(self.lower, self.upper)

    def _parts(self) -> Parts:
        curve = Curve((), self.lower / 2 + self.upper / 2, -np.log(self.upper - self.lower))
        return Parts(pieces=(Piece(curve, self.lower, self.upper),))

    def text(self, brief: bool) -> str:
        return call_text(brief, "Uniform", self.lower, self.upper)


class Beta(Family):
    """Density ∝ (θ − lower)^(a − 1) · (upper − θ)^(b − 1).

    >>> print(Beta(3, 3, lower=-1, upper=1).pdf(0).round(4))
    0.9375
    """

    a: Array
    b: Array
    lower: Array
    upper: Array

    def __init__(
        self, a: ArrayLike, b: ArrayLike, *, lower: ArrayLike = 0, upper: ArrayLike = 1
    ) -> None:
        self._set(
            a=checks.positive("a", a),
            b=checks.positive("b", b),
            lower=checks.finite("lower", lower),
            upper=checks.finite("upper", upper),
        )
        checks.finite_range(self.lower, self.upper)

    @classmethod
    def from_interval(
        cls,
        low: ArrayLike,
        high: ArrayLike,
        *,
        probability: ArrayLike = 0.9,
        lower: ArrayLike = 0,
        upper: ArrayLike = 1,
    ) -> Self:
        """The one that has this probability between `low` and `high`, and equal tails.

        >>> Beta.from_interval(0.2, 0.6).cdf([0.2, 0.6]).round(8)
        array([0.05, 0.95])
        """
        lower, upper = checks.finite("lower", lower), checks.finite("upper", upper)
        low, high, tail = elicitation.checked(low, high, probability, lower, upper)
        length = upper - lower
        a, b = elicitation.beta_shapes((low - lower) / length, (high - lower) / length, tail)
        return cls(a, b, lower=lower, upper=upper)

    @property
    def kernel(self) -> FamilyKernel:
        return BetaKernel(self.a, self.b, self.lower, self.upper)

    def text(self, brief: bool) -> str:
        is_stretched = unless(self.lower, 0) is not None or unless(self.upper, 1) is not None
        bounds = {"lower": self.lower, "upper": self.upper} if is_stretched else {}
        return call_text(brief, "Beta", self.a, self.b, **bounds)


class Normal(Family):
    """Normal with mean `loc` and standard deviation `scale`."""

    loc: Array
    scale: Array

    def __init__(self, loc: ArrayLike, scale: ArrayLike) -> None:
        self._set(loc=checks.finite("loc", loc), scale=checks.positive("scale", scale))

    @classmethod
    def from_interval(
        cls, low: ArrayLike, high: ArrayLike, *, probability: ArrayLike = 0.9
    ) -> Self:
        """The one that has this probability between `low` and `high`, and equal tails."""
        low, high, tail = elicitation.checked(low, high, probability)
        return cls((low + high) / 2, (low - high) / 2 / special.ndtri(tail))

    @property
    def kernel(self) -> FamilyKernel:
        return NormalKernel(self.loc, self.scale)

    def text(self, brief: bool) -> str:
        return call_text(brief, "Normal", self.loc, self.scale)


class StudentT(Family):
    """Student's t with `df` degrees of freedom, shifted by `loc` and stretched by `scale`."""

    loc: Array
    scale: Array
    df: Array

    def __init__(self, loc: ArrayLike, scale: ArrayLike, *, df: ArrayLike) -> None:
        self._set(
            loc=checks.finite("loc", loc),
            scale=checks.positive("scale", scale),
            df=checks.positive("df", df),
        )

    @classmethod
    def from_interval(
        cls, low: ArrayLike, high: ArrayLike, *, df: ArrayLike, probability: ArrayLike = 0.9
    ) -> Self:
        """The one that has this probability between `low` and `high`, and equal tails."""
        low, high, tail = elicitation.checked(low, high, probability)
        return cls((low + high) / 2, (high - low) / 2 / cls(0, 1, df=df).isf(tail), df=df)

    @property
    def kernel(self) -> FamilyKernel:
        return StudentKernel(self.loc, self.scale, self.df)

    def text(self, brief: bool) -> str:
        return call_text(brief, "StudentT", self.loc, self.scale, df=self.df)


class Cauchy(Family):
    """Student's t with one degree of freedom: half its probability is within `scale` of `loc`."""

    loc: Array
    scale: Array

    def __init__(self, loc: ArrayLike, scale: ArrayLike) -> None:
        self._set(loc=checks.finite("loc", loc), scale=checks.positive("scale", scale))

    @classmethod
    def from_interval(
        cls, low: ArrayLike, high: ArrayLike, *, probability: ArrayLike = 0.9
    ) -> Self:
        """The one that has this probability between `low` and `high`, and equal tails."""
        low, high, tail = elicitation.checked(low, high, probability)
        return cls((low + high) / 2, (high - low) / 2 * np.tan(np.pi * tail))

    @property
    def kernel(self) -> FamilyKernel:
        return StudentKernel(self.loc, self.scale, np.array(1.0))

    def text(self, brief: bool) -> str:
        return call_text(brief, "Cauchy", self.loc, self.scale)


class Gamma(Family):
    """Density ∝ θ^(shape − 1) · exp(−rate·θ). The shape is kept as `a`, as in SciPy."""

    a: Array
    rate: Array

    def __init__(self, shape: ArrayLike, *, rate: ArrayLike) -> None:
        self._set(a=checks.positive("shape", shape), rate=checks.positive("rate", rate))

    @classmethod
    def from_interval(
        cls, low: ArrayLike, high: ArrayLike, *, probability: ArrayLike = 0.9
    ) -> Self:
        """The one that has this probability between `low` and `high`, and equal tails."""
        low, high, tail = elicitation.checked(low, high, probability, lower=0)
        shape, quantile = elicitation.gamma_shape(high / low, tail)
        return cls(shape, rate=quantile / low)

    @property
    def kernel(self) -> FamilyKernel:
        return GammaKernel(self.a, self.rate)

    def text(self, brief: bool) -> str:
        return call_text(brief, "Gamma", self.a, rate=self.rate)


class InverseGamma(Family):
    """Density ∝ θ^(−shape − 1) · exp(−scale/θ). The shape is kept as `a`, as in SciPy."""

    a: Array
    scale: Array

    def __init__(self, shape: ArrayLike, *, scale: ArrayLike) -> None:
        self._set(a=checks.positive("shape", shape), scale=checks.positive("scale", scale))

    @classmethod
    def from_interval(
        cls, low: ArrayLike, high: ArrayLike, *, probability: ArrayLike = 0.9
    ) -> Self:
        """The one that has this probability between `low` and `high`, and equal tails."""
        low, high, tail = elicitation.checked(low, high, probability, lower=0)
        shape, quantile = elicitation.gamma_shape(high / low, tail)
        return cls(shape, scale=quantile * high)

    @property
    def kernel(self) -> FamilyKernel:
        return InverseGammaKernel(self.a, self.scale)

    def text(self, brief: bool) -> str:
        return call_text(brief, "InverseGamma", self.a, scale=self.scale)
