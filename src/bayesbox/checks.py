"""Validation at the door. Every check returns a read-only float copy, or raises InputError."""

import difflib
from collections.abc import Collection, Hashable, Iterable, Mapping
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bayesbox.errors import InputError

Array = NDArray[np.float64]

TOTAL_TOLERANCE = 1e-6
"""A total this near to 1 counts as 1."""

LARGEST_COUNT = 1e15
"""A double holds every whole number up to here, and sums of a few of them."""


class Immutable:
    """Each attribute can be set once, when the object is built, and its arrays are read-only."""

    def __setattr__(self, name: str, value: object) -> None:
        if name in self.__dict__:
            self.__delattr__(name)
        super().__setattr__(name, _read_only(value))

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"a {type(self).__name__} is immutable; build a new one")

    def __setstate__(self, state: dict[str, object]) -> None:
        """A pickled or copied array forgets that it was read-only."""
        self.__dict__.update({name: _read_only(value) for name, value in state.items()})


def _read_only(value: object) -> object:
    if isinstance(value, np.ndarray) and value.flags.writeable:
        value = value.view()
        value.flags.writeable = False
    return value


def numbers(name: str, value: ArrayLike) -> Array:
    """Any real numbers, NaN and infinities included.

    A single one comes back as a NumPy scalar, whose arithmetic is ten times a 0-d array's speed.
    """
    if type(value) is float or (type(value) is int and abs(value) < 2**63):
        return scalar(value)
    try:
        given = np.asarray(value)
        if value is None or given.dtype.kind not in "biufO":
            raise TypeError
        array = given.astype(np.float64, order="C")
    except (TypeError, ValueError, OverflowError):
        raise InputError(
            f"{name} must be a number or an array of numbers; got {value!r:.80}"
        ) from None
    if isinstance(value, np.ma.MaskedArray):
        array[np.ma.getmaskarray(value)] = np.nan
    array.flags.writeable = False
    return array if array.ndim else scalar(array)


def scalar(value: ArrayLike) -> Array:
    """One number that acts as an array of shape ()."""
    return cast(Array, np.float64(cast(float, value)))


def require(holds: Any, rule: str, *values: ArrayLike, remedy: str = "") -> None:
    """Refuse unless `holds` is true everywhere, quoting `values` where it first is not."""
    if holds is np.True_ or (holds := np.asarray(holds)).all():
        return
    index = tuple(int(i) for i in np.unravel_index(np.argmin(holds), holds.shape))
    got = " and ".join(f"{np.broadcast_to(v, holds.shape)[index]:.12g}" for v in values)
    where = f" at index {index[0] if len(index) == 1 else index}" if index else ""
    raise InputError(rule + (f"; got {got}" if got else "") + where + (remedy and f". {remedy}"))


def bound(name: str, value: ArrayLike) -> Array:
    """The end of an interval, which may be infinite."""
    array = numbers(name, value)
    require(~np.isnan(array), f"{name} must be a number", array)
    return array


def finite(name: str, value: ArrayLike) -> Array:
    array = numbers(name, value)
    require(np.isfinite(array), f"{name} must be finite", array)
    return array


def positive(name: str, value: ArrayLike) -> Array:
    array = numbers(name, value)
    require((array > 0) & (array < np.inf), f"{name} must be positive and finite", array)
    return array


def non_negative(name: str, value: ArrayLike) -> Array:
    array = numbers(name, value)
    require((array >= 0) & (array < np.inf), f"{name} must be finite and not negative", array)
    return array


def probability(name: str, value: ArrayLike) -> Array:
    array = numbers(name, value)
    require((array >= 0) & (array <= 1), f"{name} must lie between 0 and 1", array)
    return array


def count(name: str, value: ArrayLike, *, minimum: int = 0) -> Array:
    """Whole numbers, as floats, so that their products cannot overflow a small integer type."""
    array = numbers(name, value)
    is_count = (array >= minimum) & (array == np.rint(array))
    require(is_count, f"{name} must be a whole number, at least {minimum}", array)
    require(array <= LARGEST_COUNT, f"{name} must be at most {LARGEST_COUNT:g}", array)
    return array


@np.errstate(over="ignore", under="ignore")
def weights(name: str, value: ArrayLike, *, normalize: bool = False, remedy: str = "") -> Array:
    """Probabilities along the last axis, rescaled to sum to exactly 1."""
    array = np.atleast_1d(non_negative(name, value))
    total = array.sum(axis=-1)
    if normalize:
        require((total > 0) & (total < np.inf), f"{name} must have a positive, finite sum", total)
    else:
        require(abs(total - 1) <= TOTAL_TOLERANCE, f"{name} must sum to 1", total, remedy=remedy)
    return numbers(name, array / total[..., None])


def named_weights(
    name: str, by_key: Mapping[Any, ArrayLike], *, normalize: bool = False, remedy: str = ""
) -> Array:
    """As `weights`, from a dict whose values broadcast to a batch."""
    given = {f"{name}[{key!r}]": value for key, value in by_key.items()}
    arrays = {label: non_negative(label, value) for label, value in given.items()}
    batch_shape(**{label: array.shape for label, array in arrays.items()})
    stacked = np.stack(np.broadcast_arrays(*arrays.values()), axis=-1)
    return weights(name, stacked, normalize=normalize, remedy=remedy)


def ordered(lower: Array, upper: Array) -> None:
    batch_shape(lower=lower.shape, upper=upper.shape)
    require(lower < upper, "lower must be less than upper", lower, upper)


def finite_range(lower: Array, upper: Array) -> None:
    ordered(lower, upper)
    require(upper / 2 - lower / 2 < 5e307, "upper − lower must be under 1e308", lower, upper)


def batch_shape(**shapes: tuple[int, ...]) -> tuple[int, ...]:
    """The shape that named batches broadcast to."""
    distinct = set(shapes.values()) - {()}
    if len(distinct) < 2:
        return distinct.pop() if distinct else ()
    try:
        return np.broadcast_shapes(*distinct)
    except ValueError:
        listed = ", ".join(f"{name} has shape {shape}" for name, shape in shapes.items() if shape)
        raise InputError(f"shapes must broadcast to one batch, but {listed}") from None


def one_of(name: str, value: object, options: Collection[Any]) -> None:
    if not (isinstance(value, Hashable) and value in options):
        listed = ", ".join(map(repr, list(options)[:20])) + (", ..." if len(options) > 20 else "")
        raise InputError(
            f"{name} must be one of {listed}; got {value!r}{suggestion(value, options)}"
        )


def suggestion(word: object, known: Iterable[object]) -> str:
    """'. Did you mean ...?' if a known word is close to this one, and otherwise nothing."""
    by_lower_case = {str(option).lower(): option for option in known}
    close = difflib.get_close_matches(str(word).lower(), by_lower_case, n=1)
    return f". Did you mean {by_lower_case[close[0]]!r}?" if close else ""
