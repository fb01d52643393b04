"""The test of a Pearson correlation, from raw pairs or from r."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayesbox import checks
from bayesbox.analyses import frames, samples
from bayesbox.analyses.effect import EffectTest, Observed, Wording
from bayesbox.analyses.gaps import filled, stand_in, worst
from bayesbox.analyses.hypotheses import Alternative, Hypotheses, Interval, Parameter
from bayesbox.analyses.result import SUMMARIES
from bayesbox.checks import Array
from bayesbox.display.numbers import format_distinct
from bayesbox.distributions import Beta
from bayesbox.errors import Status, Statuses
from bayesbox.inference.comparison import ModelPrior
from bayesbox.likelihoods.correlation import Correlation, MeasuredCorrelation
from bayesbox.numerics.kernel import EPSILON
from bayesbox.numerics.parts import ALL_OK
from bayesbox.tabular.moments import ROUNDING, Comoments, Source

RHO = Parameter("ρ", Correlation.domain, default_prior=Beta(1, 1, lower=-1, upper=1))


def correlation_test(
    x: Any,
    y: Any,
    *,
    axis: int = 0,
    prior: object = None,
    alternative: Alternative = "two-sided",
    null_interval: Interval = None,
    model_prior: ModelPrior = None,
    data: object = None,
    by: frames.By = None,
) -> EffectTest:
    """Test whether x and y are correlated (Jeffreys 1961; Ly, Verhagen & Wagenmakers 2016).

    The pairs are bivariate normal, with flat priors on the means and 1/σ on each standard
    deviation. The likelihood of the correlation ρ is exact, whatever the direction or prior.

    Args:
        x: A sample along `axis`; other axes make a batch of tests. With `data`, a column's name.
        y: The same for the other variable. Incomplete pairs are dropped and counted.
        axis: The axis along which the observations lie.
        prior: Any distribution on (−1, 1). The default is uniform. A stretched beta of width κ is
            `Beta(1/κ, 1/κ, lower=-1, upper=1)`.
        alternative: "two-sided", or "greater" or "less" to restrict H1 to that sign of ρ.
        null_interval: (lower, upper) for ρ. H0 is then the prior inside it, and H1 the prior
            outside it, or on the side that `alternative` names.
        model_prior: Such as `{"H0": 0.8, "H1": 0.2}`. The default is equal odds.
        data: Any data frame, or the path of a file.
        by: Columns for each of whose labels a separate test is run.

    >>> hours, marks = [1, 2, 3, 4, 5, 6, 7, 8], [52, 49, 61, 58, 70, 64, 75, 73]
    >>> print(f"{correlation_test(hours, marks).bf10:.1f}")
    24.4
    """
    hypotheses = Hypotheses(RHO, prior, alternative, null_interval)
    if data is not None:
        pairs, source = frames.correlation_summaries(x, y, data=data, by=by)
    else:
        frames.refuse_without_data(by=by)
        pairs, source = samples.correlation_summaries(
            samples.read_sample("x", x, axis), samples.read_sample("y", y, axis)
        )
    return EffectTest(from_pairs(pairs, source), hypotheses, model_prior)


def correlation_from_r(
    r: ArrayLike,
    n: ArrayLike,
    *,
    prior: object = None,
    alternative: Alternative = "two-sided",
    null_interval: Interval = None,
    model_prior: ModelPrior = None,
) -> EffectTest:
    """The test of `correlation_test`, with the same options, from Pearson's r in n pairs.

    Arguments broadcast. In a batch, a test has no answer if r is NaN or ±1, so a whole correlation
    matrix may be passed.

    >>> print(f"{correlation_from_r(-0.5, 500, alternative='greater').bf10:.6f}")
    0.003988
    """
    hypotheses = Hypotheses(RHO, prior, alternative, null_interval)
    (value, size), missing = filled(r=(r, 0), n=(n, 3))
    # Computed correlations, such as those on a matrix's diagonal, can miss 1 by rounding.
    rounding = ROUNDING * samples.coarseness_of(np.asarray(r).dtype)
    checks.require(abs(value) <= 1 + rounding, "r must lie between -1 and 1", value)
    is_perfect = abs(value) >= 1 - rounding
    likelihood = Correlation(stand_in(is_perfect, 0, value), size)
    status = worst(missing, {Status.PERFECT_FIT: is_perfect})
    observed = _observed(likelihood, stand_in(missing, 0, size), status, SUMMARIES)
    return EffectTest(observed, hypotheses, model_prior)


def from_pairs(pairs: Comoments, source: Source) -> Observed:
    """The correlation of summarised pairs, with a status where it is undefined."""
    n = pairs.x.n
    with np.errstate(all="ignore"):
        # Points on a line miss it by their own rounding, which in standard units is this much.
        rounding = ROUNDING * (pairs.x.magnitude / pairs.x.std + pairs.y.magnitude / pairs.y.std)
        is_perfect = pairs.gap <= np.maximum(rounding**2 / 2, EPSILON)
    causes = {Status.PERFECT_FIT: is_perfect, Status.NO_SPREAD: np.isnan(pairs.r)}
    status = worst(ALL_OK, causes | {Status.TOO_FEW_VALUES: n < 3})
    gap = stand_in(status, 1, pairs.gap)
    r = stand_in(status, 0, np.where(gap < 0.01, np.copysign(1 - gap, pairs.r), pairs.r))
    return _observed(MeasuredCorrelation(r, np.maximum(n, 3), gap), n, status, source)


def _observed(data: Correlation, n: Array, status: Statuses, source: Source) -> Observed:
    return Observed(data, n, partial(_wording, data, source.names), status, source, data.kernel)


def _wording(data: Correlation, names: tuple[str, ...]) -> Wording:
    subject = "the correlation" + (" of {} and {}".format(*names) if names else "")
    statistic = ""
    if not data.shape:
        statistic = f"r = {format_distinct([float(data.r), -1, 1])[0]}, n = {int(data.n):,}"
    return Wording("correlation test", subject, "0", subject, statistic)
