"""The moments of groups, and how those of several groups combine into one."""

import math
from dataclasses import dataclass

import numpy as np

from bayesbox.checks import Array
from bayesbox.tabular.labels import Codes
from bayesbox.tabular.moments import Comoments, Moments

TINY = float(np.finfo(np.float64).tiny)


@dataclass(frozen=True)
class Scatter:
    """The moments of one or two columns. Groups lie along the last axes.

    `products[i, j]` sums the products of deviations from the means, each in its `unit`, which
    keeps the squares of very large and very small values within range. `residual` is what is left
    of the last column's squares about its line on the first; it is kept apart because it cannot
    be recovered from `products` when the two are nearly collinear.
    """

    n: Array
    magnitude: Array
    centre: Array
    offset: Array
    unit: Array
    products: Array
    residual: Array

    def pooled(self, cells: Codes, shape: tuple[int, ...]) -> "Scatter":
        """Merge the groups that share a cell, and leave out those whose cell is −1."""
        kept, size = (cells >= 0) & (self.n > 0), math.prod(shape)
        cells = cells[kept]
        parts = Scatter(*(values[..., kept] for values in vars(self).values()))

        def merged(values: Array, ufunc: np.ufunc = np.add, start: float = 0) -> Array:
            result = np.full((*values.shape[:-1], size), start, dtype=np.float64)
            ufunc.at(result.T, cells, values.T)
            return result

        n = merged(parts.n)
        centre = np.where(n > 0, merged(parts.centre, np.maximum, -np.inf), 0)
        means = (parts.centre - centre[:, cells]) + parts.offset
        offset = merged(means * (parts.n / n[cells]))
        gaps = means - offset[:, cells]
        unit = merged(np.maximum(parts.unit, abs(gaps)), np.maximum, TINY)
        ratio, gaps = parts.unit / unit[:, cells], gaps / unit[:, cells]
        within = parts.products * outer(ratio)
        products = merged(within + parts.n * outer(gaps))
        # About the common line, each part adds its own residual, its tilt and its shift.
        slope = _slope(products)[cells]
        residual = merged(
            parts.residual * ratio[-1] ** 2
            + within[0, 0] * (_slope(within) - slope) ** 2
            + parts.n * (gaps[-1] - slope * gaps[0]) ** 2
        )
        whole = n, merged(parts.magnitude, np.maximum), centre, offset, unit, products, residual
        return Scatter(*(values.reshape(values.shape[:-1] + shape) for values in whole))

    def moments(self, i: int = 0) -> Moments:
        variance = np.maximum(self.products[i, i], 0) / np.maximum(self.n - 1, 1)
        std = np.where(self.n > 1, self.unit[i] * np.sqrt(variance), 0)
        return Moments(
            self.n, self.centre[i, ...], self.offset[i, ...], std, self.magnitude[i, ...]
        )

    @np.errstate(all="ignore")
    def comoments(self) -> Comoments:
        x, y = self.moments(0), self.moments(1)
        (xx, xy), (_, yy) = self.products
        r = np.clip(xy / np.sqrt(xx) / np.sqrt(yy), -1, 1)
        r = np.where(x.has_spread & y.has_spread, r, np.nan)
        return Comoments(x, y, r, np.minimum(self.residual / yy / (1 + abs(r)), 1))


def outer(columns: Array) -> Array:
    return columns * columns[:, None]


def residual_of(products: Array) -> Array:
    return np.asarray(products[-1, -1] - _slope(products) * products[0, -1])


def _slope(products: Array) -> Array:
    return np.asarray(products[0, -1] / np.maximum(products[0, 0], TINY))
