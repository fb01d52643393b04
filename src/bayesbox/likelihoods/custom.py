"""A likelihood of the user's own."""

from typing import Self

from bayesbox.display.calls import call_text
from bayesbox.likelihoods.base import Likelihood
from bayesbox.numerics.kernel import Curve
from bayesbox.numerics.kernels.families import ZERO
from bayesbox.numerics.kernels.user_function import Arguments, Function, Hints, UserKernel


class Custom(Likelihood):
    """Any likelihood, as formula text in `theta` or as a callable, vectorised or not.

    `args` holds what varies over a batch: a dict of arrays, passed by name, or for a callable a
    tuple. The function is searched for peaks and kinks over the prior's range; list in `peaks`
    any that are too narrow to leave a trace, and in `kinks` any steps or corners that you know of.

    >>> Custom("theta^k * (1-theta)^(6-k)", args={"k": [4, 5, 6]}).shape
    (3,)
    """

    def __init__(
        self, f: Function, *, args: Arguments = (), peaks: Hints = (), kinks: Hints = ()
    ) -> None:
        self._kernel = UserKernel.checked(f, False, "likelihood", args, peaks, kinks)

    @classmethod
    def from_log(
        cls, f: Function, *, args: Arguments = (), peaks: Hints = (), kinks: Hints = ()
    ) -> Self:
        """From the log of the likelihood, which cannot underflow."""
        self = cls.__new__(cls)
        self._kernel = UserKernel.checked(f, True, "likelihood", args, peaks, kinks)
        return self

    def _curve(self) -> Curve:
        return Curve((self._kernel,), ZERO, ZERO)

    def text(self, brief: bool) -> str:
        name = "Custom.from_log" if self._kernel.is_log else "Custom"
        return call_text(brief, name, self._kernel.source, **self._kernel.options)
