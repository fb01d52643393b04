"""A single distribution reduced to points that can be drawn, over the range where its mass lies."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from bayesbox.checks import Array
from bayesbox.display.plots.densities import Layer
from bayesbox.distributions.base import Distribution
from bayesbox.distributions.description import Excerpt
from bayesbox.distributions.summaries.atoms import OrderedAtoms
from bayesbox.numerics.parts import Parts
from bayesbox.numerics.special import log_sum

Span = tuple[float, float]

_TAILS = np.geomspace(1e-4, 4e-3, 6)
_LEVELS = np.concatenate([_TAILS, np.linspace(0.006, 0.994, 120), 1 - _TAILS[::-1]])
_EVEN_POINTS = 500
_SLIGHT = 2e-3
"""A probability that is too small to widen a plot for."""


class Outline:
    def __init__(self, distribution: Distribution) -> None:
        self.distribution, parts = distribution, distribution.parts
        self.pieces = [piece for piece in parts.pieces if piece.log_mass > -np.inf]
        self.atoms = self.probabilities = np.empty(0)
        if parts.atoms:
            ordered = OrderedAtoms.of(parts.atoms)
            self.atoms, self.probabilities = ordered.values.array, ordered.weights.array
            is_first = np.diff(self.atoms, prepend=-np.inf) > 0
            self.atoms, self.probabilities = self.atoms[is_first], self.probabilities[is_first]

    @cached_property
    def quantiles(self) -> Array:
        """Of the continuous part. They crowd where it peaks, so no spike slips between them."""
        if not self.pieces:
            return np.empty(0)
        total = log_sum(np.array([piece.log_mass for piece in self.pieces]))
        pieces = tuple(piece.weighted(-total) for piece in self.pieces)
        points: Array = Excerpt(self.distribution, Parts(None, pieces)).ppf(_LEVELS)
        return points[np.isfinite(points)]

    @cached_property
    def support(self) -> Span:
        ends = [float(end) for piece in self.pieces for end in (piece.lower, piece.upper)]
        return hull([*ends, *self.atoms[:1], *self.atoms[-1:]])

    @cached_property
    def bulk(self) -> Span:
        """Where there is something to see: a second peak counts, but a long thin tail does not."""
        places = []
        if self.probabilities.sum() > _SLIGHT:
            total = self.probabilities.cumsum()
            places += [*self.atoms[np.searchsorted(total, [_SLIGHT / 2, total[-1] - _SLIGHT / 2])]]
        if self.quantiles.size:
            logs = np.nan_to_num(self.distribution.logpdf(self.quantiles), nan=np.inf)
            is_seen = logs >= np.quantile(logs, 0.2, method="lower") - np.log(12)
            places += [*self.quantiles[is_seen]]
        return hull(places)

    def layer(self, name: str, colour: str, limits: Span, through: Sequence[float] = ()) -> Layer:
        """What lies within the limits. The curve has a point at each of `through`."""
        lower, upper = limits
        is_shown = (self.atoms >= lower) & (self.atoms <= upper)
        drawn = Layer(
            name, colour, atoms=self.atoms[is_shown], probabilities=self.probabilities[is_shown]
        )
        if not self.pieces:
            return drawn
        ends = np.array([end for piece in self.pieces for end in (piece.lower, piece.upper)])
        edges = [np.nextafter(ends[::2], -np.inf), ends, np.nextafter(ends[1::2], np.inf)]
        even = np.linspace(lower, upper, _EVEN_POINTS)
        x = np.unique(np.concatenate([even, self.quantiles, *edges, through]))
        # Where two pieces meet, the density at that one point would count both.
        x = x[(x >= lower) & (x <= upper) & ~np.isin(x, np.intersect1d(ends[::2], ends[1::2]))]
        return replace(drawn, x=x, density=self.distribution.pdf(x))


def hull(places: Sequence[float]) -> Span:
    return float(min(places)), float(max(places))


def limits_around(focus: Outline, wanted: Sequence[tuple[Span, float]] = ()) -> Span:
    """Limits that follow the mass of `focus`.

    Each wanted span is taken in as well, if the limits are then at most so many times as wide.
    """
    span = lower, upper = focus.bulk
    own = upper - lower
    for extra, most in [*wanted, (focus.support, 1.6 if focus.pieces else 3)]:
        for end in extra:
            wider = hull([*span, end])
            if wider[1] - wider[0] <= most * own or (not own and most > 3 and np.isfinite(end)):
                span = wider
    lower, upper = span
    if lower == upper:
        margin = abs(lower) / 2 or 1.0
    else:
        margin = max(0.1 * (upper - lower), 1e-13 * abs(upper))
    # Little room is needed beyond an end of the support.
    at_ends = [
        focus.pieces and end == limit for end, limit in zip(span, focus.support, strict=True)
    ]
    left, right = (margin / 4 if is_at_end else margin for is_at_end in at_ends)
    return lower - left, upper + right
