"""Bayes factors of any design, one model at a time."""

from collections.abc import Sequence

import numpy as np

from bayesbox.analyses.linear import sampling
from bayesbox.analyses.linear.blocks import Blocks
from bayesbox.analyses.linear.conditional import ConditionalModel
from bayesbox.analyses.linear.design import Design, Scales, log_prior
from bayesbox.analyses.linear.terms import Term
from bayesbox.checks import Array
from bayesbox.numerics.log_grid import pruned_trapezoid


def unbalanced_log_bfs(
    design: Design, models: Sequence[Sequence[Term]], scales: Scales
) -> tuple[Array, Array]:
    """Each model's log Bayes factor against the grand mean (NaN for a perfect fit), and error."""
    from threadpoolctl import threadpool_limits

    blocks = Blocks.of(design, max(models, key=len))
    # The matrices are small and many, so BLAS's own threads would mostly wait for one another.
    with np.errstate(all="ignore"), threadpool_limits(1, "blas"):
        results = [_integrate(ConditionalModel(blocks, terms, scales)) for terms in models]
    log_bf, error = np.array(results).T
    return log_bf, error


def _integrate(model: ConditionalModel) -> tuple[float, float]:
    dims = model.scales.size
    if dims == 0:
        return 0.0, 0.0
    # With no noise left, the Bayes factor keeps growing with the g's, and its mean is infinite.
    huge = np.log(np.tile([1e11, 1e12], (dims, 1)) / model.n)
    unexplained = model.fit(huge)[1][1]
    if unexplained < 1e-10 and np.diff(model.log_bf(huge)) > 0.1:
        return np.nan, np.nan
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
    else:
        log_bf, error = sampling.integrate(log_f, prior_modes, far)
    # Rounding acts like a little extra noise, which matters beside a small residual or a huge g.
    return log_bf, error + model.rounding * model.n * (1 / unexplained + model.scales.max() ** 2)
