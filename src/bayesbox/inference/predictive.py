"""The distribution of new data: the marginal likelihood of each outcome that they could have."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayesbox import checks
from bayesbox.checks import Array
from bayesbox.distributions.base import Distribution
from bayesbox.errors import InputError, report_failures
from bayesbox.evidence.marginal import weigh
from bayesbox.inference.domain import within_domain
from bayesbox.likelihoods.base import Likelihood
from bayesbox.likelihoods.counts import Binomial, Poisson
from bayesbox.likelihoods.estimates import NormalEstimate, StudentTEstimate
from bayesbox.numerics.batch import Batched, map_arrays
from bayesbox.numerics.kernel import Curve, Kernel, Landmark, Points
from bayesbox.numerics.kernels.families import INFINITY, ZERO
from bayesbox.numerics.parts import Atoms, Parts, Piece

MOST_OUTCOMES = 10**7


def predictive(
    belief: Distribution, family: type[Likelihood], design: Mapping[str, ArrayLike]
) -> Parts:
    if family not in (Binomial, Poisson, NormalEstimate, StudentTEstimate):
        raise InputError(
            "predictive takes the class Binomial, Poisson, NormalEstimate or StudentTEstimate and"
            " its design, as in (Binomial, trials=10). For any other data, the predictive"
            " probability is update(posterior, likelihood).marginal_likelihood"
        )
    arguments = tuple(checks.numbers(name, value) for name, value in design.items())
    trial = _Trial(family, list(design), arguments)
    try:
        example = trial.likelihood(ZERO)
    except TypeError as error:
        raise InputError(f"the design does not fit {family.__name__}: {error}") from None
    parts = within_domain(belief, example)
    if not isinstance(example, NormalEstimate | StudentTEstimate):
        return _counts(parts, trial, _largest_count(belief, example))
    curve = Curve((_Marginal(parts, trial, example.se),), np.asarray(belief.median()), ZERO)
    return Parts(None, (Piece(curve, -INFINITY, INFINITY),), parts.status)


@dataclass(frozen=True)
class _Trial(Batched):
    """A likelihood that lacks only its data."""

    family: Any
    names: list[str]
    arguments: tuple[Array, ...]

    def likelihood(self, outcome: Array) -> Likelihood:
        built: Likelihood = self.family(
            outcome, **dict(zip(self.names, self.arguments, strict=True))
        )
        return built

    def log_probability(self, prior: Parts, outcome: Array) -> Array:
        evidence = weigh([prior], self.likelihood(outcome).curve)
        report_failures(evidence.status * (prior.status == 0))
        return evidence.log_marginal


def _largest_count(belief: Distribution, example: Likelihood) -> Array:
    if isinstance(example, Binomial):
        return example.trials
    assert isinstance(example, Poisson)
    mean = np.nan_to_num(belief.isf(1e-16) * example.exposure)
    largest: Array = np.ceil(mean + 9 * np.sqrt(mean) + 30)
    return largest


def _counts(prior: Parts, trial: _Trial, largest: Array) -> Parts:
    rule = f"a predictive distribution can list at most {MOST_OUTCOMES:,} counts"
    checks.require(largest < MOST_OUTCOMES, rule, largest)
    counts, largest = np.arange(largest.max() + 1), largest[..., None]
    each_prior, each_trial = map_arrays((prior, trial), lambda array: array[..., None])
    logs = each_trial.log_probability(each_prior, np.minimum(counts, largest))
    return Parts(Atoms.of(counts, np.where(counts > largest, -np.inf, logs)), (), prior.status)


@dataclass(frozen=True)
class _Marginal(Kernel):
    """The density of a new estimate, which at each point is an integral over θ."""

    prior: Parts
    trial: _Trial
    se: Array

    def log_shape(self, theta: Points, reference: Array) -> Array:
        return self.trial.log_probability(self.prior, theta.value)

    def landmarks(self) -> list[Landmark]:
        """The features of θ's distribution, each blurred by the standard error."""
        marks = []
        if atoms := self.prior.atoms:
            stride = math.ceil(atoms.values.length / 500)
            marks += [
                Landmark(atoms.values.at(k), ZERO) for k in range(0, atoms.values.length, stride)
            ]
        for piece in self.prior.pieces:
            marks += piece.curve.landmarks()
            marks += [Landmark(x, ZERO) for x in (piece.lower, piece.curve.reference, piece.upper)]
        return [Landmark(mark.location, np.hypot(mark.width, self.se)) for mark in marks]
