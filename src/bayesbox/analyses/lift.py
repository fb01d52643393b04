"""What an A/B test says about the two chances of success, which depend on both ψ and β."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bayesbox.checks import Array
from bayesbox.errors import InputError, Status, Statuses, report_failures
from bayesbox.evidence.marginal import condition, weigh
from bayesbox.evidence.nuisance import LogOddsRatioKernel, NestedKernel
from bayesbox.inference.posterior import Belief
from bayesbox.numerics.batch import flat_rows, in_blocks, shape_of
from bayesbox.numerics.integrator.quadrature import integrate
from bayesbox.numerics.kernel import Curve, Kernel, Landmark, Points, points_at
from bayesbox.numerics.kernels.blend import blend
from bayesbox.numerics.kernels.families import INFINITY, ZERO
from bayesbox.numerics.kernels.log_odds import LogOddsKernel, softplus
from bayesbox.numerics.parts import FLAT, Parts, Piece
from bayesbox.numerics.special import finite_or_zero, log_sum

_MASS_TOLERANCE = 1e-6
_BELL_TOLERANCE = 1e-8
_SHARPEST = 1e-6

# A trapezoid rule under a sinh map, in widths from the peak of a bell-shaped integrand.
_BELL_STEPS = 0.12 * (np.arange(30) - 14.5)[:, None]
_BELL_NODES, _BELL_LOG_WEIGHTS = 5 * np.sinh(_BELL_STEPS), np.log(0.6 * np.cosh(_BELL_STEPS))
_BELL_REACH = 14.0


class Joint(NamedTuple):
    """The posterior of (ψ, β): `groups` times the prior of the `effect`, over exp(`log_total`)."""

    groups: LogOddsRatioKernel
    effect: Parts
    log_total: Array
    status: Statuses


@np.errstate(all="ignore")
def expected_losses(joint: Joint) -> list[Any]:
    """The loss from choosing A, then from choosing B.

    p_B − p_A = p_B·(1 − p_A)·(1 − e^−ψ). So the first is the integral over ψ > 0 that the test
    itself would have, with one more success in B, one more failure in A, and that last factor.
    """
    losses, status = [], joint.status
    for sign, side in ((1, (ZERO, INFINITY)), (-1, (-INFINITY, ZERO))):
        (a, a_level), (b, b_level) = (
            _one_more(joint.groups.a, -sign),
            _one_more(joint.groups.b, sign),
        )
        curve = Curve((replace(joint.groups, a=a, b=b), _Gap(sign)), ZERO, a_level + b_level)
        pieces = tuple(piece.between(*side) for piece in joint.effect.pieces)
        evidence = weigh([replace(joint.effect, pieces=pieces)], curve)
        losses.append(np.exp(evidence.log_marginal - joint.log_total))
        status = np.maximum(status, evidence.status)
    report_failures(status * (joint.status == 0))
    return [np.where(status, np.nan, loss)[()] for loss in losses]


def _one_more(group: LogOddsKernel, sign: int) -> tuple[LogOddsKernel, Array]:
    """The group with a further success (1) or failure (−1), and the log height of its new peak."""
    more = LogOddsKernel(group.successes + (sign > 0), group.failures + (sign < 0))
    return more, group.from_peak(points_at(more.peak())) - softplus(-sign * more.peak())


@dataclass(frozen=True)
class _Gap(Kernel):
    """1 − e^−|ψ| on one side of 0."""

    sign: int

    def log_shape(self, theta: Points, reference: Array) -> Array:
        return np.log(-np.expm1(np.minimum(-self.sign * theta.value, 0)))

    def landmarks(self) -> list[Landmark]:
        return []


@np.errstate(all="ignore")
def log_ratio_posterior(joint: Joint) -> Belief:
    """The posterior of log(p_B / p_A)."""
    groups = joint.groups
    if joint.effect.atoms or groups.baseline.atoms:
        raise InputError("lift needs a prior and a baseline_prior without point masses")
    effect, baseline = (blend(prior.pieces).surveyed() for prior in (joint.effect, groups.baseline))
    is_lost = (joint.status != 0) | _is_too_sharp(effect) | _is_too_sharp(baseline, beside=groups)
    # The test integrated the same function in other coordinates, so any error in the mass shows.
    density = _LogRatio(groups.a, groups.b, effect, baseline, is_bell=np.array(True))
    parts, log_mass = density.normalised(unless=is_lost)
    is_bell = np.asarray(np.abs(log_mass - joint.log_total) <= _BELL_TOLERANCE)
    if not (is_bell | is_lost).all():
        parts, log_mass = replace(density, is_bell=is_bell).normalised(unless=is_lost)
    is_whole = np.abs(log_mass - joint.log_total) <= _MASS_TOLERANCE
    status = np.maximum(parts.status, ~is_whole * np.uint8(Status.NOT_CONVERGED))
    report_failures(status * (joint.status == 0))
    status = np.where(joint.status, joint.status, status)
    return Belief(replace(parts, status=status), "the log of B's chance of success over A's")


def _is_too_sharp(prior: Piece, beside: LogOddsRatioKernel | None = None) -> Any:
    """Whether rounding would blur a peak so much that nested integrals could only chase noise."""
    size = np.abs(beside.a.peak()) + np.abs(beside.b.peak()) if beside else 0
    tests = [m.width < _SHARPEST * (np.abs(m.location) + size) for m in prior.curve.landmarks()]
    return reduce(np.logical_or, tests, False)


def _carried(mark: Landmark, onto: Callable[[Array], Array]) -> Landmark:
    """A landmark on another scale."""
    place = onto(mark.location)
    below, above = (
        np.abs(onto(mark.location + step) - place) for step in (-mark.width, mark.width)
    )
    return Landmark(place, np.fmin(below, above), mark.is_kink)


@dataclass(frozen=True)
class _LogRatio(NestedKernel):
    """The density of log(p_B / p_A), with the larger chance integrated out."""

    a: LogOddsKernel
    b: LogOddsKernel
    effect: Piece
    baseline: Piece
    is_bell: NDArray[np.bool_]
    """Where to take the posterior for one bell near the data, as it is unless counts are few."""

    def normalised(self, unless: NDArray[np.bool_]) -> tuple[Parts, Array]:
        """The distribution, and the log of its mass before scaling. Skipped problems have none."""
        peak, width, _ = self.landmarks()[0]
        reach = np.where(unless, 0.0, np.where(self.is_bell, _BELL_REACH * width, np.inf))
        piece = Piece(Curve((self,), ZERO, ZERO), peak - reach, peak + reach)
        parts, evidence = condition(Parts(None, (piece,)), FLAT)
        return parts, evidence.log_relative[0]

    def inner(self, theta: Points) -> tuple[Array, Array]:
        path = self._path(theta.value)
        shape = shape_of(path, self.is_bell)
        is_bell = np.broadcast_to(self.is_bell, shape).ravel()
        log, error = np.zeros((2, is_bell.size))
        if (rows := is_bell.nonzero()[0]).size:
            (log[rows],) = in_blocks(
                _AtRatio.as_bell, flat_rows(path, shape, rows), block_size=1024
            )
        if (rows := (~is_bell).nonzero()[0]).size:
            rest = flat_rows(path, shape, rows)
            _, log[rows], error[rows], _ = integrate([rest], *rest.bounds())
        return log.reshape(shape), error.reshape(shape)

    def _path(self, ratio: Array) -> "_AtRatio":
        def either(if_b_leads: LogOddsKernel, if_a_leads: LogOddsKernel) -> LogOddsKernel:
            return LogOddsKernel(
                np.where(ratio > 0, if_b_leads.successes, if_a_leads.successes),
                np.where(ratio > 0, if_b_leads.failures, if_a_leads.failures),
            )

        leader, other = either(self.b, self.a), either(self.a, self.b)
        return _AtRatio(leader, other, self.effect, self.baseline, ratio)

    def landmarks(self) -> list[Landmark]:
        in_a, in_b = (_carried(g.landmarks()[0], lambda x: -softplus(-x)) for g in (self.a, self.b))
        marks = [Landmark(in_b.location - in_a.location, np.hypot(in_a.width, in_b.width))]
        # The better known group stays put while the prior moves the other.
        is_a_firmer = self.a.width() < self.b.width()

        def log_ratio(psi: Array) -> Array:
            x_a = np.where(is_a_firmer, self.a.peak(), self.b.peak() - psi)
            return softplus(-x_a) - softplus(-x_a - psi)

        marks += [_carried(mark, log_ratio) for mark in self.effect.curve.landmarks()]
        return [*marks, Landmark(np.where(self.is_bell, np.nan, 0), INFINITY, is_kink=True)]


@dataclass(frozen=True)
class _AtRatio(Kernel):
    """The joint density at one log ratio, along the log odds x of the group that leads.

    With g the size of the log ratio, |ψ| = g + log(1 + eˣ·(1 − e^−g)) and β = x − |ψ|/2. Both rise
    with x, so the priors' bounds and landmarks carry over.
    """

    leader: LogOddsKernel
    other: LogOddsKernel
    effect: Piece
    baseline: Piece
    ratio: Array

    @property
    def _lag(self) -> Array:
        return np.log(-np.expm1(-np.abs(self.ratio)))

    def log_shape(self, theta: Points, reference: Array) -> Array:
        x = theta.value
        gap = np.abs(self.ratio) + softplus(x + self._lag)
        behind = x - gap
        log = self.leader.from_peak(theta) + self.other.from_peak(points_at(behind))
        log += _log_density(self.effect, np.copysign(gap, self.ratio))
        log_jacobian = softplus(behind)
        return log + _log_density(self.baseline, x - gap / 2) + log_jacobian

    def bounds(self) -> tuple[Array, Array]:
        ends = self._where_effect_is(self.effect.lower), self._where_effect_is(self.effect.upper)
        lower = np.maximum(np.minimum(*ends), self._where_baseline_is(self.baseline.lower))
        return lower, np.minimum(np.maximum(*ends), self._where_baseline_is(self.baseline.upper))

    def as_bell(self) -> tuple[Array]:
        """The log integral by a fixed rule, laid where the two groups' peaks agree."""
        marks = self._data_landmarks()
        precisions = [finite_or_zero(mark.width**-2) for mark in marks]
        weighted = [p * finite_or_zero(m.location) for p, m in zip(precisions, marks, strict=True)]
        centre, width = np.add(*weighted) / np.add(*precisions), np.add(*precisions) ** -0.5
        logs = self.log_shape(Points(centre, width * _BELL_NODES), ZERO) + _BELL_LOG_WEIGHTS
        return (log_sum(logs) + np.log(width),)

    def _where_effect_is(self, psi: Array) -> Array:
        excess = np.maximum(np.where(self.ratio > 0, psi, -psi) - np.abs(self.ratio), 0)
        return np.asarray(excess + np.log(-np.expm1(-excess)) - self._lag)

    def _where_baseline_is(self, beta: Array) -> Array:
        start = beta + np.abs(self.ratio) / 2
        power = start + self._lag
        return start + np.where(power > 30, power, np.arcsinh(np.exp(power) / 2))

    def _where_other_is(self, x: Array) -> Array:
        log_p = np.abs(self.ratio) - softplus(-x)
        return np.asarray(log_p - np.log(-np.expm1(log_p)))

    def _data_landmarks(self) -> list[Landmark]:
        return [*self.leader.landmarks(), _carried(self.other.landmarks()[0], self._where_other_is)]

    def landmarks(self) -> list[Landmark]:
        marks = self._data_landmarks()
        marks += [_carried(mark, self._where_effect_is) for mark in self.effect.curve.landmarks()]
        return marks + [
            _carried(m, self._where_baseline_is) for m in self.baseline.curve.landmarks()
        ]


def _log_density(piece: Piece, value: Array) -> Array:
    return piece.curve.log_at(points_at(np.clip(value, piece.lower, piece.upper)))
