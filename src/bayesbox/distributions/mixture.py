"""Mixtures, which may hold atoms beside densities."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
from numpy.typing import ArrayLike

from bayesbox import checks
from bayesbox.checks import Array
from bayesbox.display.calls import call_text
from bayesbox.distributions.base import Distribution
from bayesbox.distributions.finite import NORMALIZE
from bayesbox.distributions.from_scipy import as_distribution
from bayesbox.errors import InputError
from bayesbox.numerics.parts import Atoms, Parts


class Mixture(Distribution):
    """Each distribution with its weight; the weights lie along the last axis and sum to 1.

    >>> import bayesbox as bb
    >>> print(Mixture([bb.Point(0), bb.Cauchy(0, 1)], [0.75, 0.25]).cdf(0))
    0.875
    """

    def __init__(
        self, distributions: Sequence[object], weights: ArrayLike, *, normalize: bool = False
    ) -> None:
        if not isinstance(distributions, Sequence):
            raise InputError(f"distributions must be a list; got {distributions!r:.80}")
        self.distributions = tuple(as_distribution(d, "each component") for d in distributions)
        self.weights = checks.weights("weights", weights, normalize=normalize, remedy=NORMALIZE)
        counts = len(self.distributions), self.weights.shape[-1]
        rule = "distributions and weights must be equally many"
        checks.require(counts[0] == counts[1], rule, *counts)
        shapes = {f"component {index}": d.shape for index, d in enumerate(self.distributions)}
        checks.batch_shape(weights=self.weights.shape[:-1], **shapes)

    def _parts(self) -> Parts:
        log_weights = np.moveaxis(np.log(self.weights), -1, 0)
        return mixed([d.parts for d in self.distributions], log_weights)

    def text(self, brief: bool) -> str:
        return call_text(brief, "Mixture", self.distributions, self.weights)


def mixed(components: Sequence[Parts], log_weights: Array) -> Parts:
    """The parts of all the components side by side. The weights have shape (components, *batch)."""
    weighted = list(zip(components, log_weights, strict=True))
    pieces = tuple(piece.weighted(w) for parts, w in weighted for piece in parts.pieces)
    status = reduce(np.maximum, [parts.status for parts in components])
    groups = [(parts.atoms, w) for parts, w in weighted if parts.atoms]
    if not groups:
        return Parts(None, pieces, status)
    logs = _side_by_side([atoms.log_weights.array + w[..., None] for atoms, w in groups])
    labels = [label for atoms, _ in groups for label in atoms.labels or ()]
    if not labels:
        values = _side_by_side([atoms.values.array for atoms, _ in groups])
        return Parts(Atoms.of(values, logs), pieces, status)
    if pieces or len(labels) < logs.shape[-1]:
        raise InputError(f"named hypotheses such as {labels[0]!r} cannot be mixed with numbers")
    names = {name: position for position, name in enumerate(dict.fromkeys(labels))}
    totals = np.full((*logs.shape[:-1], len(names)), -np.inf)
    np.logaddexp.at(totals.T, [names[label] for label in labels], logs.T)
    return Parts(Atoms.of(np.arange(len(names), dtype=float), totals, list(names)), (), status)


def _side_by_side(arrays: Sequence[Array]) -> Array:
    batch = np.broadcast_shapes(*(array.shape[:-1] for array in arrays))
    return np.concatenate([np.broadcast_to(a, (*batch, a.shape[-1])) for a in arrays], axis=-1)
