"""The likelihood of a correlation coefficient."""

import numpy as np
from numpy.typing import ArrayLike

from bayesbox import checks
from bayesbox.checks import Array
from bayesbox.display.calls import call_text
from bayesbox.likelihoods.base import Likelihood
from bayesbox.numerics.batch import shape_of
from bayesbox.numerics.kernel import Curve
from bayesbox.numerics.kernels.pearson import PearsonKernel


class Correlation(Likelihood):
    """Pearson's r in n pairs of bivariate normal data. θ is the true correlation, ρ.

    This is the exact density of r, not Fisher's or Jeffreys's approximation.

    >>> Correlation(0.4, 30)
    Correlation(0.4, 30)
    """

    domain = (-1.0, 1.0)
    meaning = "correlation"

    def __init__(self, r: ArrayLike, n: ArrayLike) -> None:
        self.r, self.n = checks.numbers("r", r), checks.count("n", n, minimum=3)
        checks.require(abs(self.r) < 1, "r must lie strictly between -1 and 1", self.r)
        checks.batch_shape(r=self.r.shape, n=self.n.shape)
        self.kernel = PearsonKernel(self.r, self.n, np.asarray(self._gap()))

    def _gap(self) -> Array:
        return 1 - abs(self.r)

    @property
    def shape(self) -> tuple[int, ...]:
        return shape_of(self.kernel)

    def _curve(self) -> Curve:
        return Curve((self.kernel,), self.kernel.peak(), self.kernel.log_height())

    def text(self, brief: bool) -> str:
        return call_text(brief, "Correlation", self.r, self.n)


class MeasuredCorrelation(Correlation):
    """A correlation from raw data, which fix `gap`, 1 − |r|, more finely than a double holds r."""

    def __init__(self, r: ArrayLike, n: ArrayLike, gap: Array) -> None:
        self.gap = gap
        super().__init__(r, n)

    def _gap(self) -> Array:
        return self.gap
