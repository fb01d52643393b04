"""Parameters from a statement such as "90% sure that it lies between 0.2 and 0.6"."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from bayesbox import checks
from bayesbox.checks import Array

_LOG_SHAPES = (np.log(1e-3), np.log(1e12))


def checked(
    low: ArrayLike,
    high: ArrayLike,
    probability: ArrayLike,
    lower: Array | float = -np.inf,
    upper: Array | float = np.inf,
) -> tuple[Array, Array, Array]:
    """The interval's ends, and the probability in each tail."""
    low, high = checks.finite("low", low), checks.finite("high", high)
    p = checks.numbers("probability", probability)
    checks.batch_shape(low=low.shape, high=high.shape, probability=p.shape)
    checks.require((p > 0) & (p < 1), "probability must lie strictly between 0 and 1", p)
    checks.require(low < high, "low must be less than high", low, high)
    rule = "low and high must lie strictly inside the distribution's range, to leave two tails"
    checks.require((lower < low) & (high < upper), rule, low, high)
    return low, high, (1 - p) / 2


def beta_shapes(low: Array, high: Array, tail: Array) -> tuple[Array, Array]:
    """For any b one a gives the lower tail; search b for the upper tail."""

    def upper_excess(b: Array, low: Array, high: Array, tail: Array) -> Array:
        excess: Array = special.betaincc(special.btdtria(tail, b, low), b, high) - tail
        return excess

    b = _shape_where(upper_excess, low, high, tail)
    return special.btdtria(tail, b, low), b


def gamma_shape(ratio: Array, tail: Array) -> tuple[Array, Array]:
    """The shape, which alone fixes the ratio of two quantiles, and the lower one at rate 1."""

    def upper_excess(shape: Array, ratio: Array, tail: Array) -> Array:
        excess: Array = special.gammaincc(shape, ratio * special.gammaincinv(shape, tail)) - tail
        return excess

    shape = _shape_where(upper_excess, ratio, tail)
    return shape, special.gammaincinv(shape, tail)


def _shape_where(excess: Callable[..., Array], *arguments: Array) -> Array:
    from scipy.optimize.elementwise import bracket_root, find_root

    def on_log_scale(log_shape: Array, *arguments: Array) -> Array:
        return excess(np.exp(log_shape), *arguments)

    least, most = _LOG_SHAPES
    with np.errstate(all="ignore"):
        found = bracket_root(on_log_scale, 0.0, 1.0, xmin=least, xmax=most, args=arguments)
        root = find_root(on_log_scale, found.bracket, args=arguments)
    checks.require(root.success, "the interval is too narrow or too wide for this family")
    shape: Array = np.exp(root.x)
    return shape
