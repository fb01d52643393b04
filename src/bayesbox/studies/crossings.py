"""Where costly functions cross a level, for many at once and in few calls.

SciPy's `find_root` takes batches too, but cannot be handed the values at the brackets' ends, and
each call of the function costs a design as much as all its other work.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from bayesbox.checks import Array

Rows = NDArray[np.intp]
Function = Callable[[Array, Rows], Array]
"""The value at each x of the function that belongs to each row."""

_TOLERANCE = 1e-9
_MOST_STEPS = 200
_QUARTERS = np.arange(1, 4) / 4


def below_levels(f: Function, grid: Array, levels: Sequence[float]) -> Array:
    """The interval (start, stop] in which f < level, with shape (levels, 2, rows).

    Each f must fall and then rise, though either part may be missing. `grid` has a rising row of
    points for each, from one end of its range to the other. An interval that reaches an end is
    infinite there, and an empty one has start = stop. It is NaN if f is NaN where that matters.
    """
    rows = np.arange(len(grid))
    x, y = _with_floor(f, *_shortened(grid, _on_grid(f, grid, rows), max(levels)), levels)
    level = np.reshape(levels, (-1, 1, 1))
    is_below = y < level
    first, last = is_below.argmax(axis=-1), x.shape[1] - 1 - is_below[..., ::-1].argmax(axis=-1)
    inner, outer = np.stack([first, last], axis=1), np.stack([first - 1, last + 1], axis=1)
    ends = np.where(outer < 0, -np.inf, np.inf)
    at_level, side, row = np.nonzero((outer >= 0) & (outer < x.shape[1]))
    inside, outside = (row, inner[at_level, side, row]), (row, outer[at_level, side, row])
    target = level.ravel()[at_level]
    ends[at_level, side, row] = roots(
        lambda at, bracket: f(at, row[bracket]) - target[bracket],
        (x[inside], x[outside]),
        (y[inside] - target, y[outside] - target),
    )
    ends = np.where(np.expand_dims(is_below.any(axis=-1), 1), ends, x[rows, y.argmin(axis=1)])
    return np.where(np.isnan(y).any(axis=1), np.nan, ends)


def _on_grid(f: Function, grid: Array, rows: Rows) -> Array:
    """f at rising rows of points, each repeated point being worked out once."""
    is_new = np.diff(grid, axis=1, prepend=-np.inf) > 0
    values = f(grid[is_new], rows[is_new.nonzero()[0]])
    return np.asarray(values[is_new.cumsum() - 1].reshape(grid.shape).clip(-1e200, 1e200))


def _shortened(x: Array, y: Array, highest_level: float) -> tuple[Array, Array]:
    """Drop the NaN at an end, if the function is by then past every level or still falling."""
    is_known, rows = ~np.isnan(y), np.arange(len(y))[:, None]
    last = y.shape[1] - 1
    ends = np.stack([is_known.argmax(axis=1), last - is_known[:, ::-1].argmax(axis=1)], axis=1)
    at_ends = y[rows, ends]
    is_settled = (at_ends > highest_level) | (at_ends == np.fmin.reduce(y, axis=1, keepdims=True))
    ends = np.where(is_settled, ends, [0, last])
    kept = rows, np.arange(last + 1).clip(ends[:, :1], ends[:, 1:])
    return x[kept], y[kept]


@np.errstate(all="ignore")
def _with_floor(f: Function, x: Array, y: Array, levels: Sequence[float]) -> tuple[Array, Array]:
    """Add each function's lowest point, as nearly as it takes to tell which levels it is below."""
    found_x, found_y = x[:, 0].copy(), y[:, 0].copy()
    rows, near_x, near_y = np.arange(len(x)), x, y
    for _ in range(_MOST_STEPS):
        each, lowest = np.arange(len(rows))[:, None], near_y.argmin(axis=1)[:, None]
        centre = near_x[each, lowest]
        before = (near_x < centre).sum(axis=1, keepdims=True) - 1
        after = (near_x <= centre).sum(axis=1, keepdims=True)
        around = np.hstack([before, lowest, after]).clip(0, near_x.shape[1] - 1)
        near_x, near_y = near_x[each, around], near_y[each, around]
        found_x[rows], found_y[rows] = near_x[:, 1], near_y[:, 1]
        gaps, rises = np.diff(near_x), abs(np.diff(near_y))
        # A convex function stays above its extended chords. The 2 allows for one that is not.
        depth = 2 * np.fmax.reduce(rises / gaps * gaps[:, ::-1], axis=1)
        floor, level = near_y[:, 1], np.reshape(levels, (-1, 1))
        is_in_doubt = ((floor - depth < level) & (level <= floor)).any(axis=0)
        is_in_doubt &= gaps.max(axis=1) > 1e-6
        if not is_in_doubt.any():
            break
        rows = rows[is_in_doubt]
        near_x, near_y, gaps = (a[is_in_doubt] for a in (near_x, near_y, gaps))
        new = (near_x[:, :2, None] + gaps[..., None] * _QUARTERS).reshape(len(rows), -1)
        near_x, near_y = _merged(near_x, near_y, new, _on_grid(f, new, rows))
    return _merged(x, y, found_x[:, None], found_y[:, None])


def _merged(x: Array, y: Array, more_x: Array, more_y: Array) -> tuple[Array, Array]:
    x, y = np.hstack([x, more_x]), np.hstack([y, more_y])
    order = np.arange(len(x))[:, None], x.argsort(axis=1)
    return x[order], y[order]


@np.errstate(all="ignore")
def roots(f: Function, ends: tuple[Array, Array], values: tuple[Array, Array]) -> Array:
    """A root in each bracket, by Chandrupatla's mix of bisection and inverse quadratic steps."""
    (a, b), (fa, fb) = ends, map(_straightened, values)
    found, rows, step = np.empty(a.size), np.arange(a.size), (fa / (fa - fb)).clip(1e-3, 1 - 1e-3)
    for _ in range(_MOST_STEPS):
        found[rows] = a + (b - a) * fa / (fa - fb)
        is_open = (abs(fa) > _TOLERANCE) & (abs(b - a) > 1e-13 * (1 + abs(a)))
        if not is_open.any():
            break
        x = a + step * (b - a)
        rows, (x, a, b, fa, fb) = rows[is_open], np.array([x, a, b, fa, fb])[:, is_open]
        fx = _straightened(f(x, rows))
        is_beside_a = (fx < 0) == (fa < 0)
        c, fc = np.where(is_beside_a, [a, fa], [b, fb])
        b, fb = np.where(is_beside_a, [b, fb], [a, fa])
        a, fa = x, fx
        place, height = (a - b) / (c - b), (fa - fb) / (fc - fb)
        is_smooth = (height**2 < place) & ((1 - height) ** 2 < 1 - place)
        quadratic = fa / (fb - fc) * (fc / (fb - fa) - (c - a) / (b - a) * fb / (fc - fa))
        step = np.where(is_smooth, quadratic, 0.5)
    return found


def _straightened(y: Array) -> Array:
    """Log Bayes factors grow as a square, and a root is found sooner on a straight line."""
    y = y.clip(-1e200, 1e200)
    straight: Array = y / (1 + np.sqrt(1 + abs(y) / 2))
    return straight
