"""Raw samples along an axis, reduced to the summaries that a test needs."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bayesbox import checks
from bayesbox.checks import Array
from bayesbox.errors import InputError
from bayesbox.numerics.kernel import EPSILON
from bayesbox.numerics.special import dot
from bayesbox.tabular.moments import Comoments, Moments, Source


class Sample(NamedTuple):
    """Values along the last axis. They came in a type this many times coarser than a double."""

    values: Array
    coarseness: float


def read_sample(name: str, given: Any, axis: int) -> Sample:
    """Check raw values. A flat sample is shared by the whole batch, whatever the axis."""
    if isinstance(given, str):
        raise InputError(f"{name} must hold numbers, or name a column of data=; got {given!r:.80}")
    if hasattr(given, "isna") and np.asarray(given).dtype == object:  # pandas's NA is no number.
        given = np.where(given.isna(), np.nan, given)
    values, dtype = checks.numbers(name, given), np.asarray(given).dtype
    if values.ndim == 0:
        raise InputError(f"{name} must be a sample of values; got the single number {values}")
    checks.require(
        ~np.isinf(values), f"{name} must be finite", values, remedy="Write NaN for a missing value"
    )
    if values.ndim > 1:
        checks.one_of("axis", axis, range(-values.ndim, values.ndim))
        values = np.moveaxis(values, int(axis), -1)
    if dtype.kind in "iu" and values.size:
        low, high = _range(values)
        size = np.maximum(-low, high)
        rule = f"the integers in {name} must be small enough for a double to hold their differences"
        is_fine = (size <= 2**53) | ~(high - low < 1e-6 * size)
        checks.require(is_fine, rule, size, remedy="Subtract a common value from them first")
    return Sample(values, coarseness_of(dtype))


def coarseness_of(dtype: np.dtype[Any]) -> float:
    """How many times more a number of this type is rounded than a double is."""
    is_narrow = dtype.kind == "f" and dtype.itemsize < 8
    return float(np.finfo(dtype).eps) / EPSILON if is_narrow else 1.0


def t_summaries(
    x: Sample, y: Sample | None, *, paired: bool
) -> tuple[Moments, Moments | None, Source]:
    """The moments of one sample, of the differences within pairs, or of each of two samples."""
    with np.errstate(all="ignore"):
        if y is None:
            first, _ = _summarise(x)
            return first, None, Source(_dropped(x, first), names=("x",))
        if paired:
            x, y = _complete_pairs(x, y)
            differences = Sample(x.values - y.values, 1.0)
            first, _ = _summarise(differences, np.maximum(_magnitude(x), _magnitude(y)))
            return first, None, Source(_dropped(x, first), names=("x", "y"))
        checks.batch_shape(x=x.values.shape[:-1], y=y.values.shape[:-1])
        (first, _), (second, _) = _summarise(x), _summarise(y)
        return first, second, Source(_dropped(x, first) + _dropped(y, second), names=("x", "y"))


def correlation_summaries(x: Sample, y: Sample) -> tuple[Comoments, Source]:
    """The moments of the complete pairs, and 1 − |r| to full precision however small it is."""
    with np.errstate(all="ignore"):
        x, y = _complete_pairs(x, y)
        (of_x, unit_x), (of_y, unit_y) = _summarise(x), _summarise(y)
        for unit in (unit_x, unit_y):
            unit /= np.sqrt(dot(unit, unit))[..., None]
        r = np.where(of_x.has_spread & of_y.has_spread, dot(unit_x, unit_y).clip(-1, 1), np.nan)
        gap = 1 - abs(r)
        if (gap < 0.01).any():
            apart = unit_x - np.sign(r)[..., None] * unit_y
            gap = np.where(gap < 0.01, dot(apart, apart) / 2, gap)
    dropped = np.broadcast_to(_dropped(x, of_x), r.shape)
    return Comoments(of_x, of_y, r, gap), Source(dropped, names=("x", "y"))


def _complete_pairs(x: Sample, y: Sample) -> tuple[Sample, Sample]:
    """Both samples, with NaN wherever either has it."""
    lengths = x.values.shape[-1], y.values.shape[-1]
    if lengths[0] != lengths[1]:
        raise InputError(
            "x and y must have the same length to be paired; got {} and {} values. Write NaN for"
            " a missing value".format(*lengths)
        )
    checks.batch_shape(x=x.values.shape[:-1], y=y.values.shape[:-1])
    missing = np.isnan(x.values) | np.isnan(y.values)
    if missing.any():
        x, y = (Sample(np.where(missing, np.nan, s.values), s.coarseness) for s in (x, y))
    return x, y


def _summarise(sample: Sample, magnitude: Array | None = None) -> tuple[Moments, Array]:
    """Its moments, and its deviations from the mean in some unit, with 0 for missing values."""
    low, high = _range(sample.values)
    centre, reach = low / 2 + high / 2, high / 2 - low / 2
    # In units of the range no square overflows or underflows, and a constant sample is exactly 0.
    unit = np.where(reach > 0, reach, 1.0)
    deviations = sample.values - centre[..., None]
    deviations /= unit[..., None]
    total = deviations.sum(axis=-1)
    n = np.full(total.shape, float(deviations.shape[-1]))
    missing = np.isnan(deviations) if np.isnan(total).any() else None
    if missing is not None:
        deviations[missing] = 0
        total, n = deviations.sum(axis=-1), n - missing.sum(axis=-1)
    mean = total / n
    deviations -= mean[..., None]
    if missing is not None:
        deviations[missing] = 0
    std = unit * np.sqrt(dot(deviations, deviations) / np.maximum(n - 1, 1))
    if magnitude is None:
        magnitude = np.maximum(-low, high) * sample.coarseness
    return Moments(n, centre, mean * unit, std, magnitude), deviations


def _range(values: Array) -> tuple[Array, Array]:
    """The least and greatest values that are not missing, or NaN if there are none."""
    return np.fmin.reduce(values, -1, initial=np.nan), np.fmax.reduce(values, -1, initial=np.nan)


def _magnitude(sample: Sample) -> Array:
    low, high = _range(sample.values)
    magnitude: Array = np.maximum(-low, high) * sample.coarseness
    return magnitude


def _dropped(sample: Sample, moments: Moments) -> NDArray[np.int64]:
    return np.asarray(sample.values.shape[-1] - moments.n, dtype=np.int64)
