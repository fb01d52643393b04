"""Check that a prior and a likelihood speak of the same θ."""

from dataclasses import replace

import numpy as np

from bayesbox import checks
from bayesbox.display.calls import call_text
from bayesbox.distributions.base import Distribution
from bayesbox.errors import InputError
from bayesbox.likelihoods.base import Likelihood
from bayesbox.numerics.batch import Vectors
from bayesbox.numerics.parts import Parts


def check_likelihood(likelihood: object) -> None:
    if not isinstance(likelihood, Likelihood):
        raise InputError(
            "likelihood must come from bayesbox.likelihoods, such as Bernoulli('HHTT') for data or"
            f" Custom(f) for a function; got {likelihood!r:.80}"
        )


def within_domain(prior: Distribution, likelihood: Likelihood, name: str = "the prior") -> Parts:
    """The prior's parts. Mass outside the likelihood's domain is refused, unless it rounds to 0."""
    checks.batch_shape(**{name: prior.shape, "the likelihood": likelihood.shape})
    parts, (lower, upper) = prior.parts, likelihood.domain
    atoms = parts.atoms if parts.atoms and parts.atoms.labels is None else None
    ends = [end for piece in parts.pieces for end in (piece.lower, piece.upper)]
    ends += atoms.values.tables if atoms else []
    if not any(np.count_nonzero((end < lower) | (end > upper)) for end in ends):
        return parts
    outside = 1 - prior.prob(lower, upper)
    bounds = [lower] if upper == np.inf else [lower, upper]
    checks.require(
        ~(outside > checks.TOTAL_TOLERANCE),
        f"{name} must keep θ between {lower:g} and {upper:g}, where the likelihood is defined,"
        " so its probability outside must be 0",
        np.round(outside, 8),
        remedy=f"Use {call_text(True, prior.text(True) + '.truncate', *bounds)}, or another prior",
    )
    parts = prior.truncate(lower, upper).parts
    if not parts.atoms:
        return parts
    values = Vectors.along_last_axis(np.clip(parts.atoms.values.array, lower, upper))
    return replace(parts, atoms=replace(parts.atoms, values=values))
