"""How many tests of a batch would reach a Bayes factor by chance, if every H0 were true.

The statistic is placed at quantiles that run deep into both tails of its null distribution, each
with the sample sizes of one of the tests, and the test itself gives the Bayes factors there.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special

from bayesbox.analyses.effect import EffectTest
from bayesbox.checks import Array
from bayesbox.distributions import Point
from bayesbox.evidence.marginal import weigh
from bayesbox.inference.compare import PriorComparison
from bayesbox.inference.comparison import Comparison
from bayesbox.inference.domain import within_domain
from bayesbox.likelihoods import (
    Binomial,
    Correlation,
    NormalEstimate,
    Poisson,
    StudentTEstimate,
    TStatistic,
)
from bayesbox.likelihoods.base import Likelihood
from bayesbox.likelihoods.two_groups import OddsRatio, RateRatio
from bayesbox.numerics.batch import flat_rows
from bayesbox.studies.pairs import choose_pair

_QUANTILES = 1500
_RAREST = 1e-4
"""The tails are followed until this many tests are expected beyond."""
_SIDES = np.array([[-1], [1]])
_GOLDEN = (np.sqrt(5) - 1) / 2


def expected_by_chance(result: Comparison, log_bf: Array) -> Array | None:
    """The expected number of tests at or above each log Bayes factor; None if it is not known."""
    if isinstance(result, EffectTest):
        data, priors = result.observed.likelihood, [result.hypotheses.h0, result.hypotheses.h1]
    elif isinstance(result, PriorComparison):
        h1, h0 = choose_pair(result, None, None)
        data, priors = result.likelihood, [result.models[h0], result.models[h1]]
    else:
        return None
    if not isinstance(priors[0], Point):
        return None
    answered = np.flatnonzero(np.broadcast_to(result.status_codes, result.shape) == 0)
    edges = np.geomspace(0.5, _RAREST / 2 / answered.size, _QUANTILES + 1)
    # Multiples of the golden ratio spread the tests evenly over every stretch of the tails.
    rows = answered[(np.arange(_QUANTILES) * _GOLDEN % 1 * answered.size).astype(np.intp)]

    def pick(values: Any) -> Any:
        return flat_rows(values, result.shape, rows)

    chance = _at_quantiles(data, pick, pick(priors[0].value), np.sqrt(edges[1:] * edges[:-1]))
    if chance is None:
        return None
    with np.errstate(all="ignore"):
        logs = weigh(
            [pick(within_domain(prior, data)) for prior in priors], chance.curve
        ).log_relative
        reached = np.nan_to_num(logs[1] - logs[0], nan=np.inf).ravel()
    order = np.argsort(-reached)
    beyond = np.append(0, np.tile(-np.diff(edges), 2)[order].cumsum())
    passed = (-reached[order]).searchsorted(1e-6 - log_bf)
    return np.asarray(_RAREST + answered.size * beyond[passed])


def _at_quantiles(
    data: Likelihood, pick: Callable[[Any], Any], null: Array, tail: Array
) -> Likelihood | None:
    """Data like these that cut off each probability, below and above, when θ is `null`."""

    def t(df: Array) -> Array:
        return np.asarray(_SIDES * -special.stdtrit(df, tail).clip(-1e7))

    match data:
        case TStatistic() if not null.any():
            return TStatistic(t(pick(data.kernel.df)), *pick((data.n1, data.n2)))
        case Correlation() if not null.any():
            df = pick(data.n) - 2
            return Correlation(t(df) / np.hypot(t(df), np.sqrt(df)), df + 2)
        case NormalEstimate():
            return NormalEstimate(
                null - _SIDES * special.ndtri(tail) * pick(data.se), pick(data.se)
            )
        case StudentTEstimate():
            se, df = pick((data.se, data.df))
            return StudentTEstimate(null + se * t(df), se, df=df)
        case Binomial():
            n = pick(data.trials)
            return Binomial(_counts("binom", (n, null), tail), n)
        case Poisson():
            exposure = pick(data.exposure)
            return Poisson(_counts("poisson", (null * exposure,), tail), exposure)
        case RateRatio():
            a, exposure_a, b, exposure_b = pick(data.figures)
            in_b = _counts("binom", (a + b, exposure_b / (exposure_a + exposure_b)), tail)
            return RateRatio(a + b - in_b, exposure_a, in_b, exposure_b)
        case OddsRatio():
            a, n_a, b, n_b = pick(data.figures)
            in_b = _counts("hypergeom", (n_a + n_b, a + b, n_b), tail)
            return OddsRatio(a + b - in_b, n_a, in_b, n_b, pick(data.kernel.baseline))
    return None


def _counts(family: str, parameters: tuple[Array, ...], tail: Array) -> Array:
    """Lower and upper quantiles by bisection, which SciPy does for some families one at a time."""
    from scipy import stats

    count = getattr(stats, family)(*parameters)
    with np.errstate(all="ignore"):
        (least, most), mean = count.support(), count.mean()
        reach = 10 * np.nan_to_num(count.std()) + 30
    low = np.nan_to_num(np.maximum(np.floor(mean - reach), least)) - np.ones((2, tail.size))
    high = np.nan_to_num(np.minimum(np.ceil(mean + reach), most)) + np.zeros((2, tail.size))
    while (high - low > 1).any():
        middle = np.ceil((low + high) / 2)
        is_enough = np.stack([count.cdf(middle[0]) >= tail, count.sf(middle[1]) <= tail])
        low, high = np.where(is_enough, low, middle), np.where(is_enough, middle, high)
    return np.asarray(high)
