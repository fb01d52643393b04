"""Atoms in ascending order, with their running totals."""

from dataclasses import dataclass

import numpy as np

from bayesbox.checks import Array
from bayesbox.numerics.batch import Batched, Vectors
from bayesbox.numerics.lookup import count_below, snapped
from bayesbox.numerics.parts import Atoms


@dataclass(frozen=True)
class OrderedAtoms(Batched):
    values: Vectors
    weights: Vectors
    """Equal values have their whole weight on the first."""
    before: Vectors
    """The weight before each position, and last the total."""
    onward: Vectors
    """The weight from each position on, and last 0: summed from the right, for the upper tail."""

    @classmethod
    def of(cls, atoms: Atoms) -> "OrderedAtoms":
        values, weights = atoms.values.array, np.exp(atoms.log_weights.array)
        if not (values[..., 1:] > values[..., :-1]).all():
            values, weights = _sorted(values, weights)
        nothing = np.zeros((*weights.shape[:-1], 1))
        before = np.concatenate([nothing, weights.cumsum(axis=-1)], axis=-1)
        onward = np.concatenate([weights[..., ::-1].cumsum(axis=-1)[..., ::-1], nothing], axis=-1)
        return cls(*map(Vectors.along_last_axis, (values, weights, before, onward)))

    def at(self, x: Array) -> Array:
        x = snapped(self.values, x)
        position = np.minimum(count_below(self.values, x), self.values.length - 1)
        return np.where(self.values.at(position) == x, self.weights.at(position), 0.0)

    def between(self, lower: Array, upper: Array, *, with_lower: bool) -> Array:
        start = count_below(self.values, snapped(self.values, lower), inclusive=not with_lower)
        stop = count_below(self.values, snapped(self.values, upper), inclusive=True)
        left, right = self.before.at(stop), self.onward.at(start)
        total = np.where(left < right, left - self.before.at(start), right - self.onward.at(stop))
        only = self.weights.at(np.minimum(start, self.values.length - 1))
        return np.where(stop == start + 1, only, np.maximum(total, 0))


def _sorted(values: Array, weights: Array) -> tuple[Array, Array]:
    order = values.argsort(axis=-1, kind="stable")
    values = np.take_along_axis(values, order, -1)
    is_new = np.diff(values, axis=-1, prepend=-np.inf) > 0
    weights, order = np.broadcast_arrays(weights, order)
    weights = np.take_along_axis(weights, order, -1)
    position = np.arange(weights.size).reshape(weights.shape)
    first = np.maximum.accumulate(np.where(is_new, position, 0), axis=-1)
    totals = np.bincount(first.ravel(), weights.ravel(), weights.size).astype(float)
    return values, totals.reshape(weights.shape)
