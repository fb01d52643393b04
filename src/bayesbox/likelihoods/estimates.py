"""Likelihoods of an estimate with a standard error."""

from numpy.typing import ArrayLike

from bayesbox import checks
from bayesbox.display.calls import call_text
from bayesbox.likelihoods.base import Likelihood
from bayesbox.numerics.kernel import Curve
from bayesbox.numerics.kernels.families import NormalKernel, StudentKernel


class NormalEstimate(Likelihood):
    """An estimate that is normal about θ with a known standard error.

    >>> NormalEstimate(5.5, 2.1)
    NormalEstimate(5.5, 2.1)
    """

    meaning = "true value"

    def __init__(self, estimate: ArrayLike, se: ArrayLike) -> None:
        self.estimate, self.se = checks.finite("estimate", estimate), checks.positive("se", se)
        checks.batch_shape(estimate=self.estimate.shape, se=self.se.shape)

    def _curve(self) -> Curve:
        return NormalKernel(self.estimate, self.se).density()

    def text(self, brief: bool) -> str:
        return call_text(brief, "NormalEstimate", self.estimate, self.se)


class StudentTEstimate(Likelihood):
    """An estimate for which (estimate − θ)/se has Student's t distribution.

    >>> StudentTEstimate(5.5, 2.1, df=19)
    StudentTEstimate(5.5, 2.1, df=19)
    """

    meaning = "true value"

    def __init__(self, estimate: ArrayLike, se: ArrayLike, *, df: ArrayLike) -> None:
        self.estimate, self.se = checks.finite("estimate", estimate), checks.positive("se", se)
        self.df = checks.positive("df", df)
        checks.batch_shape(estimate=self.estimate.shape, se=self.se.shape, df=self.df.shape)

    def _curve(self) -> Curve:
        return StudentKernel(self.estimate, self.se, self.df).density()

    def text(self, brief: bool) -> str:
        return call_text(brief, "StudentTEstimate", self.estimate, self.se, df=self.df)
