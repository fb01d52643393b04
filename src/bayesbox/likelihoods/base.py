"""What every likelihood is, and how independent data are joined."""

from abc import abstractmethod
from functools import cached_property

import numpy as np

from bayesbox import checks
from bayesbox.display.calls import Typed, call_text
from bayesbox.errors import InputError
from bayesbox.numerics.batch import shape_of
from bayesbox.numerics.kernel import Curve
from bayesbox.numerics.kernels.pooling import multiply, multiply_along


class Likelihood(Typed):
    """The probability or density of the data as a function of θ, with its constants.

    A subclass checks its arguments, and supplies `_curve` and `text`.
    """

    domain: tuple[float, float] = (-np.inf, np.inf)
    """Where θ has a meaning. A prior must keep its mass in here."""

    meaning: str = ""
    """What θ is, in words."""

    dropped: int = 0
    """How many observations were left out as missing."""

    # NumPy must not treat a likelihood as an element to broadcast.
    __array_ufunc__ = None

    @abstractmethod
    def _curve(self) -> Curve:
        """The likelihood as kernels, with the reference near its peak."""

    @cached_property
    def curve(self) -> Curve:
        with np.errstate(all="ignore"):
            return self._curve()

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the batch; () for a single data set."""
        return shape_of(self.curve)

    @property
    def notes(self) -> list[str]:
        """What a result should say about how the data were read."""
        return [f"Outcomes dropped as missing: {self.dropped:,}."] if self.dropped else []

    def __mul__(self, other: "Likelihood") -> "Likelihood":
        """The likelihood of both data sets, taken as independent given θ."""
        return Product(self, other) if isinstance(other, Likelihood) else NotImplemented

    def prod(self, axis: int = 0) -> "Likelihood":
        """Pool the data sets along one axis of a batch into a single one.

        >>> from bayesbox import likelihoods as L
        >>> L.Poisson([3, 5, 2]).prod().shape
        ()
        """
        return Pooled(self, axis)


class Product(Likelihood):
    def __init__(self, first: Likelihood, second: Likelihood) -> None:
        self._shape = checks.batch_shape(first=first.shape, second=second.shape)
        self.factors: tuple[Likelihood, ...] = _factors(first) + _factors(second)
        self.domain = max(first.domain[0], second.domain[0]), min(first.domain[1], second.domain[1])
        self.dropped = first.dropped + second.dropped
        self.meaning = first.meaning if first.meaning == second.meaning else ""

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    def _curve(self) -> Curve:
        return multiply([factor.curve for factor in self.factors])

    def text(self, brief: bool) -> str:
        if brief and len(self.factors) > 6:
            first, last = self.factors[0], self.factors[-1]
            return f"{first} * … * {last} ({len(self.factors):,} factors)"
        return " * ".join(factor.text(brief) for factor in self.factors)


def _factors(likelihood: Likelihood) -> tuple[Likelihood, ...]:
    return likelihood.factors if isinstance(likelihood, Product) else (likelihood,)


class Pooled(Likelihood):
    def __init__(self, batch: Likelihood, axis: int) -> None:
        axes = len(batch.shape)
        if not isinstance(axis, int | np.integer) or not -axes <= axis < axes:
            raise InputError(
                f"axis must be an axis of the batch, which has shape {batch.shape}; got {axis!r}"
            )
        self.batch, self.axis = batch, int(axis)
        self.domain, self.meaning, self.dropped = batch.domain, batch.meaning, batch.dropped

    def _curve(self) -> Curve:
        return multiply_along(self.batch.curve, self.axis)

    def text(self, brief: bool) -> str:
        batch = self.batch.text(brief)
        batch = f"({batch})" if isinstance(self.batch, Product) else batch
        return call_text(brief, f"{batch}.prod", axis=self.axis or None)
