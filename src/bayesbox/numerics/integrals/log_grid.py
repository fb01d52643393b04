"""Trapezoid grids in log x for mixtures of gamma-like peaks, x^(∓A)·exp(−B·x^(∓1)).

Such an integrand is nowhere sharper than one of its peaks, whose curvature in log x is A. That
fixes the step in advance, and bounds what can hide between two nodes.
"""

from collections.abc import Callable

import numpy as np

from bayesbox.checks import Array

Values = Array | np.float64

TAIL = 27.0
"""An integrand is negligible where it has fallen by e^27."""

_BEND = 2.0
"""Steps start to grow this far past the last mode."""


def safe_step(shape: Values) -> Values:
    """A step that is good to 1e-12, so that even twice the step makes a useful check."""
    return (3.2 * shape + 7) ** -0.5


def reach(shape: Values) -> Values:
    """How far a peak extends on its slow side. On its steep side, it is log1p of this."""
    ratio = TAIL / shape
    distance: Values = ratio + np.sqrt(2 * ratio)
    return distance


def log_g_range(
    log_b: Values, shape: Values, last_mode: Values, tail_shape: Values
) -> tuple[Values, Values]:
    """The ends of a grid for `stretch_tail`, given bounds on the slope of the log integrand.

    The slope is at least b/g − `shape`, and falls to −`tail_shape` past `last_mode`.
    """
    tail = reach(tail_shape)
    lower = log_b - np.log(shape * (1 + reach(shape)))
    return lower, last_mode + np.minimum(tail, _BEND + np.log1p(tail))


def stretch_tail(even: Array, last_mode: Values) -> tuple[Array, Array]:
    """Turn evenly spaced nodes into ones that cross the slow tail quickly; also the Jacobian.

    A node at `last_mode` stays put and the others move away from it, so the range only grows.
    """
    extra = np.exp(even - (last_mode + _BEND))
    return even + (extra - np.exp(-_BEND)), 1 + extra


def pruned_trapezoid(
    log_f: Callable[[Array], Array], lower: float, upper: float, shape: float
) -> tuple[Array, Array]:
    """Log integrals, and their errors, of functions that `log_f` gives as (functions, nodes).

    The grid is refined only where some function can matter. An integral is NaN if its function
    has not died away at `upper`.
    """
    step = float(safe_step(np.float64(shape)))
    last = int((upper - lower) / step) + 1
    stride = 1
    while last > 96 * stride:
        stride *= 4
    nodes = np.arange(0, last + stride, stride)
    values = log_f(lower + step * nodes)
    at_upper = values[:, -1]
    while stride > 1:
        hidden = shape * (np.expm1(stride * step / 2) - stride * step / 2)
        live = (values > values.max(axis=1, keepdims=True) - TAIL - hidden).any(axis=0)
        stride //= 4
        near = nodes[live, None] + stride * np.arange(-3, 4)
        new = np.setdiff1d(near[near < nodes.max()], nodes)
        nodes = np.concatenate([nodes, new])
        values = np.concatenate([values, log_f(lower + step * new)], axis=1)
    peak = values.max(axis=1)
    heights = np.exp(values - peak[:, None])
    total = heights.sum(axis=1)
    # Halving the step at least squares the error.
    error = (2 * heights[:, nodes % 2 == 0].sum(axis=1) / total - 1) ** 2 + 1e-10
    return np.where(at_upper < peak - 20, peak + np.log(step * total), np.nan), error
