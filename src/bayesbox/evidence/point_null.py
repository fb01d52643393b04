"""Bayes factors of a whole textbook prior against a point, where no general integral is needed.

Each form takes the prior's kernel, the likelihood's and the point, for any batch. It gives the log
Bayes factor and its error, and declines a row with NaN or the whole batch with None. The forms for
t and r hold for the point 0 only.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from bayesbox.checks import Array
from bayesbox.numerics.batch import in_blocks
from bayesbox.numerics.integrals.g_prior import g_prior_log_bf
from bayesbox.numerics.integrals.half_cauchy import opposite_side_log_bf
from bayesbox.numerics.integrator.quadrature import Integral
from bayesbox.numerics.kernel import EPSILON, LARGE_LOG, Kernel, points_at
from bayesbox.numerics.kernels.families import (
    ZERO,
    BetaKernel,
    FamilyKernel,
    NormalKernel,
    StudentKernel,
)
from bayesbox.numerics.kernels.noncentral_t import NoncentralTKernel
from bayesbox.numerics.kernels.pearson import PearsonKernel, symmetric_beta_log_bf
from bayesbox.numerics.parts import ALL_OK

LogBayesFactor = tuple[Array, Array]

_BLOCK_SIZE = 8192
_TOLERANCE = 2e-9


def _where_accurate(log_bf: Array, error: Array) -> LogBayesFactor:
    if np.count_nonzero(error > _TOLERANCE):
        log_bf = np.where(error < _TOLERANCE + 1e-12 * abs(log_bf), log_bf, np.nan)
    return log_bf, error


def _student_t(prior: StudentKernel, data: NoncentralTKernel, null: Array) -> LogBayesFactor | None:
    """A centred Student t prior is a scale mixture of normals (Rouder et al. 2009)."""
    if np.count_nonzero(prior.loc):
        return None
    with np.errstate(all="ignore"):
        t_squared, g_scale = data.t * data.t, data.size * prior.scale**2
    found = g_prior_log_bf(t_squared, data.df, data.df + 1, 1, g_scale, prior_df=prior.df)
    return _where_accurate(*found)


def _normal_t(prior: NormalKernel, data: NoncentralTKernel, null: Array) -> LogBayesFactor:
    """Under a normal prior, t is a stretched noncentral t (Gronau, Ly & Wagenmakers 2020)."""

    def solve(prior: NormalKernel, data: NoncentralTKernel) -> LogBayesFactor:
        stretch = np.sqrt(1 + data.size * prior.scale**2)
        shrunk = NoncentralTKernel(data.t / stretch, data.df, data.size / stretch**2)
        under_h1 = shrunk.log_shape(points_at(prior.loc), shrunk.peak()) - np.log(stretch)
        under_h0 = data.log_shape(points_at(ZERO), data.peak())
        log_bf, error = under_h1 - under_h0, 1e-10 + 16 * EPSILON * (abs(under_h1) + abs(under_h0))
        return _where_accurate(log_bf, error)

    log_bf, error = in_blocks(solve, prior, data, block_size=_BLOCK_SIZE)
    return log_bf, error


def _beta_pearson(prior: BetaKernel, data: PearsonKernel, null: Array) -> LogBayesFactor | None:
    if not ((prior.a == prior.b) & (prior.lower == -1) & (prior.upper == 1)).all():
        return None
    shape = np.broadcast_arrays(prior.a, prior.b, prior.lower, prior.upper)[0]
    log_bf, error = in_blocks(symmetric_beta_log_bf, data, shape, block_size=_BLOCK_SIZE)
    return log_bf, error


def _beta_binomial(prior: BetaKernel, data: BetaKernel, null: Array) -> LogBayesFactor | None:
    """The Savage–Dickey ratio: the prior density at the null over the posterior density there."""
    if prior.lower.any() or (prior.upper != 1).any():
        return None

    def solve(prior: BetaKernel, data: BetaKernel, null: Array) -> LogBayesFactor:
        posterior = prior.merge(data)
        assert posterior is not None
        before, after = (kernel.density().log_at(points_at(null)) for kernel in (prior, posterior))
        error = 16 * EPSILON * (4 + abs(before) + abs(after)) + posterior.rounding(null)
        return _where_accurate(before - after, error)

    log_bf, error = in_blocks(solve, prior, data, null, block_size=_BLOCK_SIZE)
    return log_bf, error


POINT_NULL_FORMS: dict[tuple[type[Kernel], type[Kernel]], Callable[..., LogBayesFactor | None]] = {
    (StudentKernel, NoncentralTKernel): _student_t,
    (NormalKernel, NoncentralTKernel): _normal_t,
    (BetaKernel, PearsonKernel): _beta_pearson,
    (BetaKernel, BetaKernel): _beta_binomial,
}


def _half_cauchy(
    prior: StudentKernel, data: NoncentralTKernel, side: Array
) -> LogBayesFactor | None:
    """What one side of a centred Cauchy prior adds to the two-sided Bayes factor."""
    if (prior.df != 1).any() or (both := _student_t(prior, data, ZERO)) is None:
        return None
    g_scale = data.size * prior.scale**2
    log_bf, error = in_blocks(opposite_side_log_bf, data.t, data.df, g_scale, block_size=512)
    opposite = log_bf - np.log(2)
    favoured = both[0] + np.log1p(-np.exp(opposite - both[0]))
    is_favoured = side * data.t > 0
    log_bf = np.where(is_favoured, favoured, opposite)
    return _where_accurate(log_bf, np.where(is_favoured, 2 * both[1] + error, error))


def point_null_integral(
    prior: FamilyKernel, data: Any, lower: Array, upper: Array
) -> Integral | None:
    """A form for t or r as a shortcut: its Bayes factor times the likelihood at 0."""
    least, most = prior.support
    is_above, is_below = (lower == 0) & (upper == most), (lower == least) & (upper == 0)
    found = None
    if ((lower <= least) & (upper >= most)).all():
        found = POINT_NULL_FORMS[type(prior), type(data)](prior, data, ZERO)
    elif isinstance(prior, StudentKernel) and (is_above | is_below).all():
        found = _half_cauchy(prior, data, np.where(is_above, 1.0, -1.0))
    if found is None:
        return None
    log_bf, error = found
    peak = np.clip(data.peak(), lower, upper)
    at_zero, log_height = data.log_shape(points_at(ZERO), peak), prior.density().log_height_at(peak)
    # The sum would lose digits, and the peak may then be nowhere near the posterior's mass.
    is_far = abs(log_bf) + abs(at_zero) + abs(log_height) > LARGE_LOG
    return Integral(peak, np.where(is_far, np.nan, log_bf + at_zero - log_height), error, ALL_OK)
