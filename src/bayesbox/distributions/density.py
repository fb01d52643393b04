"""A density of the user's own."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from bayesbox import checks
from bayesbox.display.calls import call_text, unless
from bayesbox.distributions.base import Distribution
from bayesbox.errors import Status, report_failures
from bayesbox.numerics.batch import shape_of
from bayesbox.numerics.integrator.quadrature import integrate
from bayesbox.numerics.kernel import Curve
from bayesbox.numerics.kernels.user_function import Arguments, Function, Hints, UserKernel
from bayesbox.numerics.parts import Parts, Piece


class Density(Distribution):
    """Any density between two bounds, as formula text in `theta` or a callable, vectorised or not.

    It must be non-negative and integrate to 1, unless `normalize=True`. `args`, `peaks` and `kinks`
    are as for `likelihoods.Custom`.

    >>> print(Density("8*(1-theta)", 0.5, 1).mean().round(6))
    0.666667
    """

    def __init__(
        self,
        f: Function,
        lower: ArrayLike = -np.inf,
        upper: ArrayLike = np.inf,
        *,
        normalize: bool = False,
        args: Arguments = (),
        peaks: Hints = (),
        kinks: Hints = (),
    ) -> None:
        kernel = UserKernel.checked(f, False, "density", args, peaks, kinks)
        self._integrate(kernel, lower, upper, normalize)

    @classmethod
    def from_log(
        cls,
        f: Function,
        lower: ArrayLike = -np.inf,
        upper: ArrayLike = np.inf,
        *,
        normalize: bool = False,
        args: Arguments = (),
        peaks: Hints = (),
        kinks: Hints = (),
    ) -> Self:
        """From the log of the density, which cannot underflow."""
        self = cls.__new__(cls)
        kernel = UserKernel.checked(f, True, "density", args, peaks, kinks)
        self._integrate(kernel, lower, upper, normalize)
        return self

    @np.errstate(all="ignore")
    def _integrate(
        self, kernel: UserKernel, lower: ArrayLike, upper: ArrayLike, normalize: bool
    ) -> None:
        lower, upper = checks.bound("lower", lower), checks.bound("upper", upper)
        checks.ordered(lower, upper)
        shape = checks.batch_shape(args=shape_of(kernel), lower=lower.shape, upper=upper.shape)
        self.lower, self.upper, self.normalize, self._kernel = lower, upper, normalize, kernel
        # What a search finds is kept for one density, and repeated block by block for a batch.
        kernels = (kernel if shape else kernel.surveyed(lower, upper),)
        reference, log_mass, log_error, status = integrate(kernels, lower, upper)
        checks.require(
            status != Status.DIVERGENT,
            "a density must have a finite integral, but this one is improper",
            remedy="Narrow its bounds, or give it lighter tails",
        )
        checks.require(
            log_mass != -np.inf,
            "a density must be positive somewhere, but this one was 0 wherever it was tried",
            remedy="If it is a narrow spike, say where with peaks=, or give its log with from_log",
        )
        report_failures(status)
        if not normalize:
            checks.require(
                (np.abs(log_mass) <= checks.TOTAL_TOLERANCE + log_error) | (status != 0),
                "a density must integrate to 1 between its bounds",
                np.exp(log_mass),
                remedy="Correct it, or pass normalize=True to rescale it",
            )
        piece = Piece(Curve(kernels, reference, -log_mass), lower, upper, log_error=log_error)
        self._normalised = Parts(None, (piece,), status)

    def _parts(self) -> Parts:
        return self._normalised

    def text(self, brief: bool) -> str:
        name = "Density.from_log" if self._kernel.is_log else "Density"
        lower, upper = unless(self.lower, -np.inf), unless(self.upper, np.inf)
        options = {"normalize": self.normalize or None, **self._kernel.options}
        if lower is None:
            return call_text(brief, name, self._kernel.source, upper=upper, **options)
        return call_text(brief, name, self._kernel.source, lower, upper, **options)
