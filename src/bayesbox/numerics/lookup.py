"""Finding values among atoms, forgiving rounding."""

import numpy as np
from numpy.typing import NDArray

from bayesbox.checks import Array
from bayesbox.numerics.batch import Vectors


def count_below(ordered: Vectors, x: Array, *, inclusive: bool = False) -> NDArray[np.intp]:
    """How many entries of each problem's sorted vector lie below x."""
    if not ordered.rows.ndim:
        return np.asarray(np.searchsorted(ordered.array, x, "right" if inclusive else "left"))
    count = np.zeros(np.broadcast(ordered.rows, x).shape, np.intp)
    for bit in reversed(range(ordered.length.bit_length())):
        trial = np.minimum(count + (1 << bit), ordered.length)
        entry = ordered.at(trial - 1)
        count = np.where(entry <= x if inclusive else entry < x, trial, count)
    return count


def snapped(ordered: Vectors, x: Array) -> Array:
    """x, or the entry that it equals up to the rounding that building a grid leaves."""
    above = count_below(ordered, x)
    left = ordered.at(np.maximum(above - 1, 0))
    right = ordered.at(np.minimum(above, ordered.length - 1))
    nearest = np.where(np.abs(x - left) < np.abs(right - x), left, right)
    # Steps add up their rounding, on the scale of the grid's ends: its "0" may be 1e-16.
    extent = np.maximum(np.abs(ordered.at(0)), np.abs(ordered.at(-1)))
    slack = 1e-13 * extent
    if ordered.length > 1:
        last = np.clip(above, 1, ordered.length - 1)
        slack = np.minimum(slack, 1e-9 * (ordered.at(last) - ordered.at(last - 1)))
    slack = np.maximum(slack, 4 * np.spacing(np.abs(nearest)))
    return np.where(np.abs(x - nearest) <= slack, nearest, x)
