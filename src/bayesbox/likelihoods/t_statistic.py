"""The likelihood of a t statistic."""

import numpy as np
from numpy.typing import ArrayLike

from bayesbox import checks
from bayesbox.display.calls import call_text
from bayesbox.likelihoods.base import Likelihood
from bayesbox.numerics.batch import shape_of
from bayesbox.numerics.kernel import Curve
from bayesbox.numerics.kernels.noncentral_t import NoncentralTKernel

LARGEST_T = 1e100


class TStatistic(Likelihood):
    """A t statistic from normal data. θ is the standardised effect, Cohen's δ.

    This is the noncentral t density with noncentrality θ√N. For one sample or for pairs, N = n1
    and there are n1 − 1 degrees of freedom. For two samples, N = n1·n2/(n1 + n2), there are
    n1 + n2 − 2, and t must be the pooled-variance statistic, not Welch's.

    >>> TStatistic(2.5, 20, 25)
    TStatistic(2.5, 20, 25)
    """

    meaning = "standardised effect"

    def __init__(self, t: ArrayLike, n1: ArrayLike, n2: ArrayLike | None = None) -> None:
        self.t = checks.numbers("t", t)
        checks.require(abs(self.t) <= LARGEST_T, f"t must lie within ±{LARGEST_T:g}", self.t)
        self.n1 = checks.count("n1", n1, minimum=2 if n2 is None else 1)
        self.n2 = None if n2 is None else checks.count("n2", n2, minimum=1)
        if self.n2 is None:
            checks.batch_shape(t=self.t.shape, n1=self.n1.shape)
            df, size = self.n1 - 1, self.n1
        else:
            checks.batch_shape(t=self.t.shape, n1=self.n1.shape, n2=self.n2.shape)
            total = self.n1 + self.n2
            checks.require(total >= 3, "n1 + n2 must be at least 3", self.n1, self.n2)
            df, size = total - 2, self.n1 * self.n2 / total
        self.kernel = NoncentralTKernel(self.t, np.asarray(df), np.asarray(size))

    @property
    def shape(self) -> tuple[int, ...]:
        return shape_of(self.kernel)

    def _curve(self) -> Curve:
        return Curve((self.kernel,), self.kernel.peak(), self.kernel.log_height())

    def text(self, brief: bool) -> str:
        return call_text(brief, "TStatistic", self.t, self.n1, self.n2)
