"""Dirichlet–multinomial probabilities, split so that large counts do not cancel.

The log probability of one sequence with counts x is Σ x·log(x/N), which grows with N, plus
`occam_term`, which grows only with log N. In a Bayes factor the first parts join into a deviance.
"""

from collections.abc import Sequence

import numpy as np
from scipy import special

from bayesbox.checks import Array
from bayesbox.numerics.kernel import EPSILON
from bayesbox.numerics.special import log_quotient, stirling_remainder

Terms = list[Array]
"""Parts of a sum, each along a last axis. They are kept apart so that `total` sees their size."""


def total(terms: Sequence[Array]) -> tuple[Array, Array]:
    """The sum of the terms, and a bound on its rounding error."""
    value = sum(term.sum(axis=-1) for term in terms)
    size = sum((np.abs(term) + 4).sum(axis=-1) for term in terms)
    return np.asarray(value), np.where(np.isfinite(value), 4 * EPSILON * size, 0.0)


def negated(terms: Terms) -> Terms:
    return [-term for term in terms]


def half_deviance(counts: Array, expected: Array) -> Terms:
    """Σ x·log(x/E), where the expected counts have the same total as the counts."""
    excess = counts - expected
    return [np.where(counts > 0, counts * log_quotient(counts, expected, excess), 0.0), -excess]


def rising_rest(x: Array, a: Array | float) -> Array:
    """log[Γ(a + x) / Γ(a)] − (x·log x − x). With a = 1 this is what Stirling leaves of log x!."""
    remainders = stirling_remainder(a + x) - stirling_remainder(a)
    rest: Array = (a - 0.5) * np.log1p(x / a) + special.xlog1py(x, a / x) + remainders
    return rest


def occam_term(counts: Array, concentration: Array) -> Terms:
    """How far a Dirichlet prior's log probability of a sequence falls below the best fit's."""
    counts, concentration = np.broadcast_arrays(counts, concentration)
    sums = (array.sum(axis=-1, keepdims=True) for array in (counts, concentration))
    return [rising_rest(counts, concentration), -rising_rest(*sums)]
