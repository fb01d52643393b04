"""An ANOVA data set reduced to its cells, which is all that the integrals need."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bayesbox.analyses.linear.terms import Term
from bayesbox.checks import Array

Codes = NDArray[np.intp]


@dataclass(frozen=True)
class Scales:
    """The prior scale r of each kind of term: its g is InverseGamma(1/2, scale=r²/2)."""

    fixed: float
    random: float
    covariate: float


@dataclass(frozen=True)
class Factors:
    """The level of each factor, as a code, in each of `size` rows or cells."""

    size: int
    codes: Mapping[str, Codes]
    n_levels: Mapping[str, int]
    random: frozenset[str]

    def take(self, rows: Codes) -> "Factors":
        codes = {name: column[rows] for name, column in self.codes.items()}
        return Factors(rows.size, codes, self.n_levels, self.random)

    def split(self, term: Term) -> tuple[Term, Term]:
        """The fixed factors of a term, and its random ones."""
        fixed = tuple(name for name in term if name not in self.random)
        return fixed, tuple(name for name in term if name in self.random)

    def classes(self, names: Iterable[str]) -> tuple[Codes, Codes]:
        """Number the combinations of levels that occur; also give the first row of each."""
        key, size = np.zeros(self.size, np.intp), 1
        for name in names:
            key, size = key * self.n_levels[name] + self.codes[name], size * self.n_levels[name]
            if size > 4 * self.size:
                key, size = np.unique(key, return_inverse=True)[1], self.size
        first = first_rows(key, size)
        occurs = first < self.size
        return (np.cumsum(occurs) - 1)[key], first[occurs]

    def width(self, term: Term) -> int:
        fixed, random = self.split(term)
        return math.prod(self.n_levels[name] - 1 for name in fixed) * self.classes(random)[1].size

    def columns(self, term: Term) -> Array:
        """Orthonormal contrasts of fixed factors and indicators of random ones, multiplied out."""
        fixed, random = self.split(term)
        labels, first = self.classes(random)
        product: Array = (labels[:, None] == np.arange(first.size)).astype(np.float64)
        for name in fixed:
            factor = _contrasts(self.n_levels[name])[self.codes[name]]
            product = (product[:, :, None] * factor[:, None, :]).reshape(self.size, -1)
        return product


@dataclass(frozen=True)
class Design:
    """Cell means and within-cell scatter of the covariate columns and, last, the response.

    All are centred and have a total sum of squares of 1. The covariate columns are orthonormal:
    `covariate_terms` gives each term's own columns as combinations of them. `rounding` is the
    length that rounding error in the response may have.
    """

    cells: Factors
    counts: Array
    means: Array
    scatter: Array
    random_terms: tuple[Term, ...]
    covariate_terms: Mapping[Term, Array]
    rounding: float

    @property
    def n(self) -> int:
        return int(self.counts.sum())


def pool(values: Array, weights: Array, labels: Codes) -> tuple[Array, Array, Array]:
    """The total weight and mean row of each class, and the scatter about those means."""
    totals = np.bincount(labels, weights).astype(np.float64, copy=False)
    means = np.stack([np.bincount(labels, weights * x) / totals for x in values.T], axis=1)
    deviations = (values - means[labels]) * np.sqrt(weights)[:, None]
    return totals, means, deviations.T @ deviations


def first_rows(labels: Codes, n_labels: int) -> Codes:
    """Where each label first occurs; one past the end if it never does."""
    first = np.full(n_labels, labels.size)
    np.minimum.at(first, labels, np.arange(labels.size))
    return first


def subsets(names: Sequence[str]) -> list[Term]:
    """From the empty set up to the whole."""
    return [part for k in range(len(names) + 1) for part in itertools.combinations(names, k)]


def log_prior(log_g: Array, scale: float | Array) -> Array:
    """The log density of log g."""
    log_ratio = 2 * np.log(scale) - np.log(2) - log_g
    density: Array = (log_ratio - np.log(np.pi)) / 2 - np.exp(log_ratio)
    return density


def _contrasts(n_levels: int) -> Array:
    """Helmert's contrasts. Any orthonormal columns that sum to zero give the same model."""
    k = np.arange(1, n_levels)
    level = np.arange(n_levels)[:, None]
    contrasts: Array = ((level < k) - k * (level == k)) / np.sqrt(k * (k + 1))
    return contrasts
