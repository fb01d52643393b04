"""Bayes' rule for one prior."""

from bayesbox.distributions import as_distribution
from bayesbox.inference.domain import check_likelihood, within_domain
from bayesbox.inference.posterior import Posterior
from bayesbox.likelihoods.base import Likelihood


def update(prior: object, likelihood: Likelihood) -> Posterior:
    """The posterior of θ: the prior times the likelihood, over their sum or integral.

    The prior is any distribution, from bayesbox or SciPy, or an earlier posterior. Arrays among the
    parameters and the data broadcast to a batch of separate problems.

    >>> import bayesbox as bb
    >>> coin = bb.update(bb.Uniform(0, 1), bb.likelihoods.Bernoulli("HHTT"))
    >>> print(f"{coin.marginal_likelihood:.4f} {coin.mean():.4f} {coin.cdf(0.2):.4f}")
    0.0333 0.5000 0.0579
    """
    prior = as_distribution(prior)
    check_likelihood(likelihood)
    return Posterior(prior, within_domain(prior, likelihood), likelihood)
