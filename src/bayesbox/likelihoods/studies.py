"""The likelihood of a meta-analysis, in the effect μ or in the heterogeneity τ.

Each estimate is normal about μ with variance se² + τ². Given τ, the studies amount to one normal
estimate of μ, so the cost of many studies is paid once for each τ and never for each μ.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from bayesbox.checks import Array
from bayesbox.evidence.nuisance import NestedKernel, log_marginal
from bayesbox.likelihoods.base import Likelihood
from bayesbox.numerics.batch import Batched, Vectors, in_blocks
from bayesbox.numerics.kernel import EPSILON, Curve, Kernel, Landmark, Points
from bayesbox.numerics.kernels.families import ZERO, NormalKernel
from bayesbox.numerics.parts import Parts
from bayesbox.numerics.special import LOG_ROOT_TWO_PI, dot

_VALUES_AT_ONCE = 2**15
_WORTH_SORTING = 24
"""With more studies than this, finding the repeats among the values of τ saves time."""


@dataclass(frozen=True)
class Studies(Batched):
    """Estimates measured from the most precise one, in its standard errors."""

    deviations: Vectors
    precisions: Vectors
    """Zero for a study that is missing."""
    centre: Array
    unit: Array
    log_constant: Array
    spread: Landmark
    """Roughly where the likelihood peaks in τ."""

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, estimates: Array, ses: Array) -> Self:
        """From studies along the last axis. A missing one has an infinite se; not all may be."""
        best = ses.argmin(axis=-1)[..., None]
        centre, unit = (np.take_along_axis(array, best, -1) for array in (estimates, ses))
        is_present = ses < np.inf
        deviations = np.where(is_present, (estimates - centre) / unit, 0.0)
        variances = (ses / unit) ** 2
        log_constant = np.asarray(-np.sum(np.log(ses) + LOG_ROOT_TWO_PI, -1, where=is_present))
        tau, error = _spread(deviations, variances)
        spread = Landmark(tau * unit[..., 0], error * unit[..., 0])
        vectors = Vectors.along_last_axis(deviations), Vectors.along_last_axis(1 / variances)
        return cls(*vectors, centre[..., 0], unit[..., 0], log_constant, spread)

    def pooled(self, tau: Array) -> tuple[Array, Array, Array]:
        """Given τ: the best μ less `centre`, its standard error, and the log likelihood there."""
        between = np.minimum(np.abs(tau) / self.unit, 1e150) ** 2
        rows, between = np.broadcast_arrays(self.deviations.rows, between)
        back: Any = ...
        if self.deviations.length > _WORTH_SORTING:
            # Complex numbers sort as pairs, but slowly, and one analysis has no need of them.
            keys = between + 1j * rows if rows.any() else between
            distinct, back = np.unique(keys, return_inverse=True)
            back = back.reshape(rows.shape)
            rows, between = distinct.imag.astype(np.intp), distinct.real

        def solve(rows: Any, between: Array) -> tuple[Array, Array, Array]:
            own = rows if rows.any() else slice(1)  # which spares one analysis its copies
            deviations, precisions = self.deviations.tables[0][own], self.precisions.tables[0][own]
            widening = 1 + between[..., None] * precisions
            mean, precision, misfit = _fit(deviations, precisions / widening)
            return mean, precision**-0.5, -0.5 * (misfit + np.log(widening).sum(axis=-1))

        size = max(_VALUES_AT_ONCE // self.deviations.length, 1)
        mean, se, log = (part[back] for part in in_blocks(solve, rows, between, block_size=size))
        return mean * self.unit, se * self.unit, log

    def given(self, tau: Array) -> Curve:
        """The likelihood in μ, less `log_constant`."""
        mean, se, log = self.pooled(tau)
        loc = self.centre + mean
        residual = mean - (loc - self.centre)
        return Curve((NormalKernel(loc, se, residual),), loc, log - 0.5 * (residual / se) ** 2)

    def rounding(self) -> Array:
        return np.array(8 * EPSILON * self.deviations.length)


def _fit(deviations: Array, weights: Array) -> tuple[Array, Array, Array]:
    """The weighted mean, its precision and Cochran's Q."""
    precision = weights.sum(axis=-1)
    mean = dot(weights, deviations) / precision
    residuals = deviations - mean[..., None]
    return mean, precision, dot(weights * residuals, residuals)


def _spread(deviations: Array, variances: Array) -> tuple[Array, Array]:
    """The likeliest τ and its standard error, by a few steps of Fisher scoring on τ²."""
    between = np.zeros(deviations.shape[:-1])
    for _ in range(4):
        weights = 1 / (variances + between[..., None])
        residuals = deviations - _fit(deviations, weights)[0][..., None]
        information = dot(weights, weights)
        score = ((weights * residuals) ** 2 - weights).sum(axis=-1)
        between = np.fmax(between + score / information, 0)
    error = np.sqrt(2 / information)
    return np.sqrt(between), error / (np.sqrt(between + error) + np.sqrt(between))


@dataclass(frozen=True)
class _OverEffect(NestedKernel):
    """A function of τ, with μ integrated over its prior."""

    studies: Studies
    effect: Parts

    def inner(self, theta: Points) -> tuple[Array, Array]:
        log, error = log_marginal(self.effect, self.studies.given(theta.value))
        return log, error + self.studies.rounding()

    def landmarks(self) -> list[Landmark]:
        return [self.studies.spread]


@dataclass(frozen=True)
class _AtEffect(Kernel):
    """A function of τ, where μ is `centre` + `shift`."""

    studies: Studies
    shift: Array

    def log_shape(self, theta: Points, reference: Array) -> Array:
        mean, se, log = self.studies.pooled(theta.value)
        return log - 0.5 * ((self.shift - mean) / se) ** 2

    def landmarks(self) -> list[Landmark]:
        # The same for every μ, so that their panels coincide and each τ is pooled once.
        return [self.studies.spread]


@dataclass(frozen=True)
class _OverHeterogeneity(NestedKernel):
    """A function of μ, with τ integrated over its prior."""

    studies: Studies
    heterogeneity: Parts

    def inner(self, theta: Points) -> tuple[Array, Array]:
        kernel = _AtEffect(self.studies, theta.minus(self.studies.centre))
        log, error = log_marginal(self.heterogeneity, Curve((kernel,), ZERO, ZERO))
        return log, error + self.studies.rounding()

    def landmarks(self) -> list[Landmark]:
        pooled = [self.studies.pooled(tau) for tau in (self.studies.spread.location, ZERO)]
        return [Landmark(self.studies.centre + mean, se) for mean, se, _ in pooled]


class StudiesInEffect(Likelihood):
    """θ is the mean effect μ. τ has the prior `heterogeneity`, or without one is 0."""

    meaning = "mean effect"

    def __init__(self, studies: Studies, heterogeneity: Parts | None) -> None:
        self._studies, self._heterogeneity = studies, heterogeneity

    def _curve(self) -> Curve:
        studies, fixed = self._studies, self._studies.given(ZERO)
        if self._heterogeneity is None:
            return Curve(fixed.kernels, fixed.reference, fixed.log_height + studies.log_constant)
        kernel = _OverHeterogeneity(studies, self._heterogeneity)
        return Curve((kernel,), fixed.reference, studies.log_constant)

    def text(self, brief: bool) -> str:
        return f"the studies, in the {'random' if self._heterogeneity else 'fixed'} model"


class StudiesInHeterogeneity(Likelihood):
    """θ is the standard deviation τ of the studies' true effects. μ has the prior `effect`."""

    domain = (0.0, np.inf)
    meaning = "standard deviation between studies"

    def __init__(self, studies: Studies, effect: Parts) -> None:
        self._studies, self._effect = studies, effect

    def _curve(self) -> Curve:
        return Curve((_OverEffect(self._studies, self._effect),), ZERO, self._studies.log_constant)

    def text(self, brief: bool) -> str:
        return "the studies"
