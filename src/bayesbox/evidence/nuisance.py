"""Kernels of one parameter whose every value is an integral over a second."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from bayesbox.checks import Array
from bayesbox.numerics.batch import flat_rows, in_blocks, shape_of
from bayesbox.numerics.integrals.separable import both_groups
from bayesbox.numerics.integrator.quadrature import Integral
from bayesbox.numerics.kernel import EPSILON, Curve, Kernel, Landmark, Points, points_at
from bayesbox.numerics.kernels.families import ZERO, NormalKernel
from bayesbox.numerics.kernels.log_odds import LogOddsKernel, TwoGroupsKernel, under_normal
from bayesbox.numerics.parts import ALL_OK, Parts
from bayesbox.numerics.special import finite_or_zero


class NestedKernel(Kernel):
    """A subclass supplies `inner`, and `landmarks` of which the first is its main peak."""

    @abstractmethod
    def inner(self, theta: Points) -> tuple[Array, Array]:
        """The log of the inner integral at θ, and its error."""

    def log_shape(self, theta: Points, reference: Array) -> Array:
        return self.inner(theta)[0]

    def rounding(self, theta: Array) -> Any:
        """The worst inner error across the mass. Errors that vary faster show up as roughness."""
        theta, width = np.broadcast_arrays(theta, self.landmarks()[0].width)
        shape = np.broadcast_shapes(theta.shape, shape_of(self))
        steps = np.reshape([-2.0, 0, 2], (3,) + (1,) * len(shape))
        log, error = self.inner(points_at(theta + steps * width))
        return np.fmax.reduce(error + 4 * EPSILON * np.abs(finite_or_zero(log)))


def log_marginal(prior: Parts, likelihood: Curve) -> tuple[Array, Array]:
    """The log of a likelihood averaged over any prior, and its error."""
    from bayesbox.evidence.marginal import weigh  # whose shortcuts include the one below

    evidence = weigh([prior], likelihood)
    return evidence.log_marginal, evidence.log_error[0]


@dataclass(frozen=True)
class LogOddsRatioKernel(NestedKernel):
    """Two groups as a function of their log odds ratio, B over A.

    The mean of their log odds is integrated over `baseline`. Each group is measured from its peak.
    """

    a: LogOddsKernel
    b: LogOddsKernel
    baseline: Parts

    def inner(self, theta: Points) -> tuple[Array, Array]:
        groups = TwoGroupsKernel(self.a, self.b, theta.value / 2)
        shape = shape_of(groups, self.baseline)
        log, error = np.full((2, *shape), np.nan).reshape(2, -1)
        if normal := _as_normal(self.baseline):
            groups_in_a_row, loc, precision, height = flat_rows(
                (groups, *normal), shape, slice(None)
            )
            log, error[:] = under_normal(groups_in_a_row, loc, precision)
            log += height
        (rest,) = np.isnan(log).nonzero()
        if rest.size:
            baseline, declined = flat_rows((self.baseline, groups), shape, rest)
            log[rest], error[rest] = log_marginal(baseline, Curve((declined,), ZERO, ZERO))
        return log.reshape(shape), error.reshape(shape)

    def landmarks(self) -> list[Landmark]:
        return [Landmark(self.b.peak() - self.a.peak(), np.hypot(self.a.width(), self.b.width()))]

    def curve(self, log_height: Array) -> Curve:
        return Curve((self,), self.landmarks()[0].location, log_height)


def odds_ratio_integral(
    prior: NormalKernel, groups: LogOddsRatioKernel, lower: Array, upper: Array
) -> Integral | None:
    """A shortcut for two whole normal priors, and counts that are not few."""
    baseline, (peak, width, _) = _as_normal(groups.baseline), groups.landmarks()[0]
    is_whole = np.isinf(lower) & np.isinf(upper) & (lower < upper)
    if baseline is None or not (is_whole & (width < prior.scale) & (width < 0.5)).any():
        return None
    loc, precision, height = baseline
    priors = (prior.loc + prior.residual, prior.scale**-2), (loc, precision)
    log, error = in_blocks(both_groups, groups.a, groups.b, *priors, block_size=1024)
    log = log + height - precision / 2 * ((groups.a.peak() + groups.b.peak()) / 2 - loc) ** 2
    error = error + groups.a.rounding(peak) + groups.b.rounding(peak) + 4 * EPSILON * abs(log)
    return Integral(peak, np.where(is_whole, log, np.nan), error, ALL_OK)


def _as_normal(prior: Parts) -> tuple[Array, Array, Array] | None:
    """The centre, the precision and the log height of a prior that is a whole normal, or flat."""
    if prior.atoms or len(prior.pieces) != 1:
        return None
    (piece,) = prior.pieces
    if isinstance(normal := piece.whole_family(), NormalKernel):
        return normal.loc, np.asarray(normal.scale**-2), piece.curve.log_at(points_at(normal.loc))
    if piece.curve.kernels or np.isfinite(piece.lower).any() or np.isfinite(piece.upper).any():
        return None
    return ZERO, ZERO, piece.curve.log_height
