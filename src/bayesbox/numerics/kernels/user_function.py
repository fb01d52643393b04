"""A function that the user wrote, as formula text or as a callable, turned into a kernel."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from bayesbox import checks
from bayesbox.checks import Array
from bayesbox.errors import InputError
from bayesbox.formula import Formula
from bayesbox.numerics.kernel import Kernel, Landmark, Points, points_at
from bayesbox.numerics.kernels.survey import survey

Function = str | Callable[..., Any]
Arguments = Mapping[str, ArrayLike] | tuple[ArrayLike, ...]
Hints = float | Sequence[ArrayLike]

UNDERFLOW_LOG = -690.0
"""Below this log, a value that was not computed as a log has lost digits, or soon will."""


@dataclass(frozen=True)
class UserKernel(Kernel):
    function: Formula | Callable[..., Any]
    is_log: bool
    role: str
    """What to call the function in a message: "density" or "likelihood"."""
    names: list[str]
    """The keywords of the arguments; empty if they are positional."""
    arguments: tuple[Array, ...]
    hints: tuple[Landmark, ...]

    @classmethod
    def checked(
        cls, f: Function, is_log: bool, role: str, args: Arguments, peaks: Hints, kinks: Hints
    ) -> "UserKernel":
        if not isinstance(args, Mapping | tuple):
            raise InputError(f"args must be a dict or a tuple of arrays; got {args!r:.80}")
        names = list(args) if isinstance(args, Mapping) else []
        given = args.items() if isinstance(args, Mapping) else enumerate(args)
        arguments = {f"args[{k!r}]": checks.bound(f"args[{k!r}]", value) for k, value in given}
        if isinstance(f, str) and len(names) < len(arguments):
            raise InputError("args for a formula need names, as in args={'rate': [1, 2, 3]}")
        if not isinstance(f, str) and not callable(f):
            raise InputError(f"the {role} must be formula text or a callable; got {f!r:.80}")
        hints = (*_landmarks("peaks", peaks, False), *_landmarks("kinks", kinks, True))
        checks.batch_shape(
            **{name: value.shape for name, value in arguments.items()},
            **{f"hint {index}": hint.location.shape for index, hint in enumerate(hints)},
        )
        function = Formula(f, tuple(names)) if isinstance(f, str) else f
        return cls(function, is_log, role, names, tuple(arguments.values()), hints)

    @property
    def source(self) -> Function:
        return self.function.text if isinstance(self.function, Formula) else self.function

    @property
    def options(self) -> dict[str, object]:
        """The keywords that would build it again."""
        return {
            "args": dict(zip(self.names, self.arguments, strict=False)) or self.arguments or None,
            "peaks": [hint.location for hint in self.hints if not hint.is_kink] or None,
            "kinks": [hint.location for hint in self.hints if hint.is_kink] or None,
        }

    @property
    def rounds_theta(self) -> bool:
        return True

    def landmarks(self) -> Sequence[Landmark]:
        return self.hints

    def surveyed(self, lower: Array, upper: Array) -> Kernel:
        return survey(self, lower, upper)

    def log_shape(self, theta: Points, reference: Array) -> Array:
        log, sign = self.signed_log(theta)
        shape = np.broadcast(theta.offset, *self.arguments).shape
        if getattr(log, "shape", None) != shape:
            log = np.broadcast_to(log, shape)
        if (isinstance(sign, float) and sign > 0) or not np.count_nonzero(is_negative := sign < 0):
            return np.asarray(log)
        # The scan and the atoms are checked. A node beside a root may round to below zero.
        if isinstance(theta.anchor, float):
            self._refuse_negative(theta.value, log, np.broadcast_to(is_negative, shape))
        clipped: Array = np.where(is_negative, -np.inf, log)
        return clipped

    def log_at_labels(self, labels: Sequence[Hashable]) -> Array:
        if isinstance(self.function, Formula):
            return super().log_at_labels(labels)
        shape = np.broadcast(np.empty(1), *self.arguments).shape
        values = np.array([np.broadcast_to(self._call(k, self.arguments), shape) for k in labels])
        if self.is_log:
            return values
        return np.log(checks.non_negative(f"the {self.role}", values))

    def rounding(self, theta: Array) -> Any:
        if self.is_log or isinstance(self.function, Formula):
            return 0.0
        log = self.signed_log(points_at(theta))[0]
        return np.where((log < UNDERFLOW_LOG) & (log > -np.inf), np.inf, 0.0)

    def underflows(self, theta: Array) -> bool:
        if isinstance(self.function, Formula):
            return False
        flags: list[str] = []
        with np.errstate(under="call", call=lambda flag, _: flags.append(flag)):
            self._values(theta)
        return bool(flags)

    def signed_log(self, theta: Points) -> tuple[Any, Any]:
        if isinstance(self.function, Formula):
            named = dict(zip(self.names, self.arguments, strict=True))
            if self.is_log:
                return self.function(theta, **named), 1.0
            return self.function.log(theta, **named)
        values = self._values(theta.value)
        if self.is_log:
            return values, 1.0
        if values.min(initial=0) >= 0:
            return np.log(values), 1.0
        return np.log(np.abs(values)), np.sign(values)

    def _values(self, theta: Array) -> Array:
        """Call the function on flat arrays if it takes them, and otherwise number by number."""
        broadcast = np.broadcast_arrays(theta, *self.arguments)
        flat, shape = [array.flatten() for array in broadcast], broadcast[0].shape
        arguments = [
            column if given.ndim else given[()]
            for column, given in zip(flat[1:], self.arguments, strict=True)
        ]
        size = flat[0].size
        try:
            values = np.asarray(self._call(flat[0], arguments), dtype=float) if size > 1 else None
        except (TypeError, ValueError, ArithmeticError, IndexError):
            values = None
        if values is not None and values.shape == (size,):
            return values.reshape(shape)
        columns = np.stack([array.ravel() for array in broadcast], axis=1)
        # One number for a whole array is either a constant or a sum taken over the wrong axis.
        if values is not None and values.ndim == 0:
            probes = columns[np.linspace(0, size - 1, 9).astype(int)]
            if all(self._one_value(*probe) == values for probe in probes):
                return np.full(shape, values)
        return np.array([self._one_value(*point) for point in columns]).reshape(shape)

    def _one_value(self, theta: float, *arguments: float) -> float:
        try:
            value = self._call(theta, arguments)
        except ArithmeticError:
            return np.nan
        except ValueError as error:
            # The math module raises where NumPy would give NaN.
            if "math domain" in str(error) or str(error).startswith("expected a"):
                return np.nan
            raise
        if isinstance(value, float):
            return value
        number = checks.numbers(f"what the {self.role} returns", value)
        if number.size != 1:
            raise InputError(
                f"the {self.role} must give one number for each theta; it gave {number.size}."
                " For a batch of problems, pass what varies through args="
            )
        return float(number.item())

    def _call(self, theta: Any, arguments: Sequence[Any]) -> Any:
        if self.names:
            return self.function(theta, **dict(zip(self.names, arguments, strict=True)))
        return self.function(theta, *arguments)

    def _refuse_negative(self, theta: Array, log: Array, is_negative: Any) -> None:
        positive = log[~is_negative & np.isfinite(log)]
        negligible = np.median(positive) - 23 if positive.size else -np.inf
        sizes = np.where(is_negative & (log > -np.inf), log, -np.inf)
        if sizes.max() > (negligible if log.size > 1 else -32):
            (found,) = (sizes.ravel() > negligible).nonzero()
            worst = found[len(found) // 2]
            owner = "Density" if self.role == "density" else "Custom"
            raise InputError(
                f"a {self.role} cannot be negative, but this one is {-np.exp(log.flat[worst]):.4g}"
                f" at theta = {np.broadcast_to(theta, log.shape).flat[worst]:.4g}. Check the"
                f" function and its bounds; if it is a log, use {owner}.from_log"
            )


def _landmarks(name: str, hints: Hints, is_kink: bool) -> list[Landmark]:
    listed: Any = (
        hints
        if isinstance(hints, tuple | list)
        else np.atleast_1d(checks.finite(name, cast(ArrayLike, hints)))
    )
    return [Landmark(checks.finite(name, hint), np.array(np.inf), is_kink) for hint in listed]
