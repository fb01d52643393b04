"""Bayes factors of any design, one model at a time."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from bayesbox.analyses.linear.blocks import Blocks
from bayesbox.analyses.linear.conditional import ConditionalModel
from bayesbox.analyses.linear.design import Design, Scales, log_prior
from bayesbox.analyses.linear.sampling import Estimate, integrate
from bayesbox.analyses.linear.terms import Term
from bayesbox.checks import Array
from bayesbox.numerics.integrals.log_grid import pruned_trapezoid

_EXACTLY_ONE = Estimate(0.0, 0.0)


def unbalanced_log_bfs(
    design: Design, models: Sequence[Sequence[Term]], scales: Scales
) -> tuple[Array, Array]:
    """Each model's log Bayes factor against the grand mean (NaN for a perfect fit), and error.

    The first model is the baseline. Its error of integration is counted in those of the others.
    """
    from threadpoolctl import threadpool_limits

    largest = max(models, key=len)
    blocks = Blocks.of(design, list(dict.fromkeys(chain(largest, *models))))
    # The matrices are small and many, so BLAS's own threads would mostly wait for one another.
    with np.errstate(all="ignore"), threadpool_limits(1, "blas"):
        conditionals = (ConditionalModel(blocks, terms, scales) for terms in models)
        first, first_rounding = _integrate(next(conditionals), _EXACTLY_ONE)
        rest = [_integrate(model, first) for model in conditionals]
    log_bf = [first.log_value, *(estimate.log_value for estimate, _ in rest)]
    error = [first_rounding, *(estimate.error + rounding for estimate, rounding in rest)]
    return np.array(log_bf), np.array(error)


def _integrate(model: ConditionalModel, baseline: Estimate) -> tuple[Estimate, float]:
    """The model's Bayes factor, and what rounding may add to its error."""
    dims = model.scales.size
    if dims == 0:
        return _EXACTLY_ONE, 0.0
    # With no noise left, the Bayes factor keeps growing with the g's, and its mean is infinite.
    huge = np.log(np.tile([1e11, 1e12], (dims, 1)) / model.n)
    unexplained = model.fit(huge)[1][1]
    if unexplained < 1e-10 and np.diff(model.log_bf(huge)) > 0.1:
        return Estimate(np.nan, np.nan), 0.0
    if unexplained < 1e-10 and model.n_effects >= model.n - 1:
        # A saturated model can fit anything, but its posterior stays far from that limit.
        unexplained = 1e-4

    def log_f(log_g: Array) -> Array:
        prior: Array = log_prior(log_g, model.scales[:, None]).sum(axis=0)
        return prior + model.log_bf(log_g)

    prior_modes = 2 * np.log(model.scales)
    far = np.maximum(prior_modes, -np.log(max(unexplained, 1e-4))) + 1
    if dims == 1:
        shape = (1 + model.n_effects) / 2
        lower, upper = prior_modes[0] - np.log(shape) - 5, far[0] + 70
        (log_bf,), (error,) = pruned_trapezoid(lambda u: log_f(u[None])[None], lower, upper, shape)
        estimate = Estimate(log_bf, error + baseline.error)
    else:
        estimate = integrate(log_f, prior_modes, far, baseline)
    # Rounding acts like a little extra noise, which matters beside a small residual or a huge g.
    return estimate, model.rounding * model.n * (1 / unexplained + model.scales.max() ** 2)
