"""Evaluate a function that sees only the nearest double to θ, as if it had seen θ itself.

That matters only close to an anchor, where the doubles are few. Between two of them the log is
interpolated. Nearer still it is taken to be a power of the distance times a smooth factor, so
(1 − θ)^−0.9 keeps the 2.5% of its mass that lies nearer to 1 than a double can express.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bayesbox.checks import Array
from bayesbox.numerics.kernel import EPSILON, Points

LogAt = Callable[[Points, NDArray[np.intp] | None], Array]
"""The log at points of shape (nodes, panels), for the chosen panels or for all."""

CLOSE = 2.0**-22
"""Rounding matters at offsets below this share of the anchor."""

_FEW, _MANY = 16, 2**26
"""How many doubles from the anchor the power is first measured, and then again."""
_DOUBLINGS = 2.0 ** np.arange(5)[:, None]


class _End(NamedTuple):
    """The log is `log` at `offset`, and nearer follows power·log(distance) + slope·distance."""

    offset: Array
    log: Array
    power: Array
    slope: Array
    drift: Array
    """How much the power changes a little farther out, which is how far it can be trusted."""

    def amend(self, rows: NDArray[np.intp], other: "_End", is_better: NDArray[np.bool_]) -> None:
        for field, values in zip(self, other, strict=True):
            field[rows[is_better]] = values[is_better]


def as_if_unrounded(log_at: LogAt, theta: Points, bounds: tuple[Array, Array]) -> Array:
    """Offsets have shape (nodes, panels), nearest first. The function is defined within bounds."""
    anchor, offset = np.asarray(theta.anchor), theta.offset
    close = _close(theta)
    # The function need not be defined at the anchor, nor a few doubles from it if it rounds.
    least = np.copysign(_FEW * np.spacing(abs(anchor)), offset[-1])
    if not close.size:
        if np.count_nonzero(is_lost := abs(offset[0]) < abs(least)):
            offset = offset.copy()
            offset[0] = np.where(is_lost, least, offset[0])
        return log_at(Points(anchor, offset), None)

    end = _end(log_at, theta, bounds, close)
    least[close] = end.offset
    offset = np.where(abs(offset) < abs(least), least, offset)
    origin, wanted = anchor[close], theta.offset[:, close]
    offset[:, close] = nearest = (origin + offset[:, close]) - origin
    logs = log_at(Points(anchor, offset), None).copy()
    toward = np.copysign(np.inf, wanted - nearest)
    beside = np.nextafter(origin + nearest, toward) - origin
    rise = log_at(Points(origin, beside), close) - logs[:, close]
    rise *= np.log1p((wanted - nearest) / nearest) / np.log1p((beside - nearest) / nearest)
    between = logs[:, close] + np.where(np.isfinite(rise), rise, 0)
    within = end.log + end.power * np.log(wanted / end.offset) + end.slope * (wanted - end.offset)
    logs[:, close] = np.where(abs(wanted) < abs(end.offset), within, between)
    return logs


def extrapolation_error(log_at: LogAt, theta: Points, bounds: tuple[Array, Array]) -> Array:
    """How far the logs of `as_if_unrounded` may be from the truth."""
    errors = np.zeros(theta.offset.shape)
    if (close := _close(theta)).size:
        end = _end(log_at, theta, bounds, close)
        errors[:, close] = 10 * end.drift * np.fmax(np.log(end.offset / theta.offset[:, close]), 0)
    return errors


def _close(theta: Points) -> NDArray[np.intp]:
    return np.flatnonzero(abs(theta.offset[1]) < CLOSE * np.abs(theta.anchor))


def _end(
    log_at: LogAt, theta: Points, bounds: tuple[Array, Array], panels: NDArray[np.intp]
) -> _End:
    side = np.copysign(1, theta.offset[-1])
    room = np.where(side > 0, bounds[1] - theta.anchor, theta.anchor - bounds[0])[panels]
    anchor = np.asarray(theta.anchor)[panels]
    unit = side[panels] * np.spacing(abs(anchor))
    # The most doubles that the first probe can be from the anchor, with the last still in range.
    most = np.floor(room / abs(unit) / (_DOUBLINGS[-1] + 1))
    end = _fitted(log_at, anchor, unit * np.clip(most, 1, _FEW), panels)
    is_singular, is_curved = end.power < -0.01, (abs(end.power) < 0.01) & (end.drift > 1e-9)
    # A function such as 1 − θ/0.7 rounds again inside, and is cleaner from farther off.
    if (rows := np.flatnonzero(is_singular & (most >= _MANY))).size:
        coarse = _fitted(log_at, anchor[rows], _MANY * unit[rows], panels[rows])
        # If they disagree, the singular point is not the anchor but lies a little beyond it.
        agrees = abs(coarse.power - end.power[rows]) < 0.6 * abs(coarse.power)
        end.amend(rows, coarse, agrees & (coarse.drift < np.maximum(end.drift[rows], 1e-6)))
    # A smooth function that bends even over these few doubles is better followed one by one.
    if (rows := np.flatnonzero(is_curved)).size:
        fine = _fitted(log_at, anchor[rows], unit[rows], panels[rows])
        end.amend(rows, fine, fine.drift < end.drift[rows] / 16)
    return end


def _fitted(log_at: LogAt, anchor: Array, offset: Array, panels: NDArray[np.intp]) -> _End:
    logs = log_at(Points(anchor, offset * _DOUBLINGS), panels)
    rises = logs[1:] - logs[:-1]
    rises = np.where(np.isfinite(rises).all(axis=0), rises, 0)
    # This combination cancels the slope of the smooth factor.
    powers = (2 * rises[:-1] - rises[1:]) / np.log(2)
    noise = 64 * EPSILON * np.abs(np.nan_to_num(logs[0]))
    power = np.where(abs(powers[0]) > noise, powers[0], 0)
    drift = np.maximum(np.ptp(powers, axis=0) - noise, 0)
    slope = (rises[0] - power * np.log(2)) / offset
    return _End(offset.copy(), logs[0].copy(), power, slope, drift)
