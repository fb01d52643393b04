"""Summaries of every leading part of a sample, in one pass. NaN marks a step with no value."""

import numpy as np

from bayesbox.checks import Array
from bayesbox.tabular.moments import Comoments, Moments


@np.errstate(all="ignore")
def running_moments(values: Array, magnitude: Array) -> Moments:
    """`magnitude` is the size of what went into each value, from which its rounding follows."""
    n, centre, unit, mean, surprise = _welford(values)
    std = unit * np.sqrt(np.cumsum(surprise**2) / np.maximum(n - 1, 1))
    largest = np.fmax.accumulate(magnitude)
    return Moments(n, np.full(n.shape, centre), unit * mean, std, largest)


@np.errstate(all="ignore")
def running_comoments(x: Array, y: Array, magnitudes: tuple[Array, Array]) -> Comoments:
    """x and y must be missing at the same steps."""
    of_x, of_y = running_moments(x, magnitudes[0]), running_moments(y, magnitudes[1])
    u, v = _welford(x)[-1], _welford(y)[-1]
    uu, vv = np.cumsum(u * u), np.cumsum(v * v)
    r = np.cumsum(u * v) / np.sqrt(uu) / np.sqrt(vv)
    r = np.where(of_x.has_spread & of_y.has_spread, r.clip(-1, 1), np.nan)
    # Residuals about the final line keep the digits of 1 − r² when the fit is nearly perfect.
    e = v - (u @ v) / uu[-1] * u
    unexplained = (np.cumsum(e * e) - np.cumsum(u * e) ** 2 / uu) / vv
    gap = np.where(1 - abs(r[-1]) < 1e-3, unexplained / (1 + abs(r)), 1 - abs(r))
    return Comoments(of_x, of_y, r, gap.clip(0, 1))


def _welford(values: Array) -> tuple[Array, float, float, Array, Array]:
    """The counts, a centre and a unit, and in those the means and the terms of the sums of squares.

    Each term is a value's distance from the mean before it, so nothing large is ever subtracted.
    """
    is_known = ~np.isnan(values)
    n, centre = np.cumsum(is_known, dtype=float), float(values[is_known.argmax()])
    deviations = np.where(is_known, values - centre, 0)
    unit = float(abs(deviations).max()) or 1.0
    deviations /= unit
    mean = np.cumsum(deviations) / np.maximum(n, 1)
    surprise = (deviations - np.append(0, mean[:-1])) * np.sqrt((n - 1) / n)
    return n, centre, unit, mean, np.where(is_known, surprise, 0)
