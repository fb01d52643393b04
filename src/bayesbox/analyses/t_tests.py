"""t tests: from raw samples, from t, or from means, standard deviations and sizes."""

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
from bayesbox.display.numbers import format_number
from bayesbox.distributions import Cauchy
from bayesbox.errors import InputError, Status, Statuses
from bayesbox.inference.comparison import ModelPrior
from bayesbox.likelihoods.t_statistic import LARGEST_T, TStatistic
from bayesbox.numerics.kernels.families import ZERO
from bayesbox.numerics.parts import ALL_OK
from bayesbox.tabular.moments import Moments, Source

EFFECT_SIZE = Parameter("δ", TStatistic.domain, default_prior=Cauchy(0, np.sqrt(0.5)))


def ttest(
    x: Any,
    y: Any = None,
    *,
    paired: bool = False,
    mu: ArrayLike = 0,
    axis: int = 0,
    prior: object = None,
    alternative: Alternative = "two-sided",
    null_interval: Interval = None,
    model_prior: ModelPrior = None,
    data: object = None,
    group: str | None = None,
    levels: frames.Levels = None,
    pair_by: str | None = None,
    by: frames.By = None,
) -> EffectTest:
    """Test whether a mean, or the difference x − y, departs from `mu` (Rouder et al. 2009).

    The data are normal with one standard deviation σ, which has the prior 1/σ. The effect is
    δ = (mean − mu)/σ. For pairs, σ is that of the differences.

    Args:
        x: A sample along `axis`; other axes make a batch of tests. With `data`, a column's name.
            Missing values (NaN) are dropped, by pair if paired, and counted in `dropped`.
        y: A second sample or column, independent of x unless `paired`.
        paired: Whether x and y are matched by position.
        mu: The mean, or the mean of x − y, under H0.
        axis: The axis along which the observations lie.
        prior: Any distribution for δ. The default is `Cauchy(0, √2/2)`.
        alternative: "two-sided", or "greater" or "less" to restrict H1 to that sign of δ.
        null_interval: (lower, upper) for δ. H0 is then the prior inside it, and H1 the prior
            outside it, or on the side that `alternative` names.
        model_prior: Such as `{"H0": 0.8, "H1": 0.2}`. The default is equal odds.
        data: Any data frame, or the path of a file.
        group: The column that splits x into two groups.
        levels: Its two labels, in the order first − second. Required if the order matters.
        pair_by: The column that identifies each pair, such as a subject's number.
        by: Columns for each of whose labels a separate test is run.

    >>> before, after = [5.1, 6.3, 7.0, 5.9, 6.4, 5.5], [4.2, 5.1, 6.1, 5.8, 5.0, 5.2]
    >>> print(f"{ttest(before, after, paired=True, alternative='greater').bf10:.2f}")
    12.09
    """
    hypotheses = Hypotheses(EFFECT_SIZE, prior, alternative, null_interval)
    shift = checks.finite("mu", mu)
    checks.one_of("paired", paired, (False, True))
    if data is not None:
        layout: Any = {"group": group, "levels": levels, "pair_by": pair_by, "by": by}
        is_unordered = group is not None and levels is None
        order_matters = is_unordered and (bool(shift.any()) or not hypotheses.is_symmetric())
        first, second, source = frames.t_summaries(
            x, y, data=data, paired=paired, order_matters=order_matters, **layout
        )
    else:
        frames.refuse_without_data(group=group, levels=levels, pair_by=pair_by, by=by)
        if paired and y is None:
            raise InputError("paired=True needs y; if x holds the differences, leave paired out")
        other = None if y is None else samples.read_sample("y", y, axis)
        first, second, source = samples.t_summaries(
            samples.read_sample("x", x, axis), other, paired=paired
        )
    return EffectTest(from_moments(first, second, shift, source), hypotheses, model_prior)


def ttest_from_t(
    t: ArrayLike,
    n1: ArrayLike,
    n2: ArrayLike | None = None,
    *,
    prior: object = None,
    alternative: Alternative = "two-sided",
    null_interval: Interval = None,
    model_prior: ModelPrior = None,
) -> EffectTest:
    """The test of `ttest`, with the same options, from a t statistic. Arguments broadcast.

    Give n1 alone for one sample or for n1 pairs. For two samples, t must be the pooled-variance
    statistic, not Welch's. In a batch, a test with a NaN among its figures has no answer.

    >>> print(f"{ttest_from_t(2.5, 30).log_bf10:.8f}")
    0.99661674
    """
    hypotheses = Hypotheses(EFFECT_SIZE, prior, alternative, null_interval)
    known, status = filled(t=(t, 0), n1=(n1, 2), **({} if n2 is None else {"n2": (n2, 2)}))
    likelihood = TStatistic(*known)
    del known  # The likelihood has its own copies, and a batch can be huge.
    n = likelihood.n1 if likelihood.n2 is None else likelihood.n1 + likelihood.n2
    n = stand_in(status, 0, n)
    return EffectTest(_observed(likelihood, n, status, ZERO, SUMMARIES), hypotheses, model_prior)


def ttest_from_stats(
    mean1: ArrayLike,
    std1: ArrayLike,
    n1: ArrayLike,
    mean2: ArrayLike | None = None,
    std2: ArrayLike | None = None,
    n2: ArrayLike | None = None,
    *,
    mu: ArrayLike = 0,
    prior: object = None,
    alternative: Alternative = "two-sided",
    null_interval: Interval = None,
    model_prior: ModelPrior = None,
) -> EffectTest:
    """The test of `ttest`, with the same options, from summaries of one or two samples.

    Standard deviations divide by n − 1. For pairs, summarise the differences as one sample.
    Arguments broadcast.

    >>> print(f"{ttest_from_stats(103.1, 14.2, 20, 94.8, 12.9, 25).bf10:.3f}")
    1.555
    """
    hypotheses = Hypotheses(EFFECT_SIZE, prior, alternative, null_interval)
    given: Any = {"mean1": (mean1, 0), "std1": (std1, 1), "n1": (n1, 2)}
    of_second = {"mean2": (mean2, 0), "std2": (std2, 1), "n2": (n2, 2)}
    lacking = [name for name, (value, _) in of_second.items() if value is None]
    if not lacking:
        given |= of_second
    elif len(lacking) < len(of_second):
        raise InputError(f"a second sample needs mean2, std2 and n2; {lacking[0]} is missing")
    known, status = filled(**given)
    first = _given_moments("1", *known[:3], fewest=2 if lacking else 1)
    second = None if lacking else _given_moments("2", *known[3:], fewest=1)
    observed = from_moments(first, second, checks.finite("mu", mu), SUMMARIES, status)
    return EffectTest(observed, hypotheses, model_prior)


def _given_moments(suffix: str, mean: Array, std: Array, n: Array, *, fewest: int) -> Moments:
    mean, std = checks.finite(f"mean{suffix}", mean), checks.non_negative(f"std{suffix}", std)
    n = checks.count(f"n{suffix}", n, minimum=fewest)
    return Moments(n, mean, ZERO, np.where(n > 1, std, 0.0), abs(mean))


def from_moments(
    first: Moments, second: Moments | None, mu: Array, source: Source, given: Statuses = ALL_OK
) -> Observed:
    """The t statistic of one or two summarised samples, with a status where it is undefined."""
    checks.batch_shape(x=np.shape(first.centre), y=np.shape((second or first).centre), mu=mu.shape)
    with np.errstate(all="ignore"):
        if second is None:
            n, sizes = first.n, [first.n]
            is_short, has_spread = n < 2, first.has_spread
            t = ((first.centre - mu) + first.offset) / first.std * np.sqrt(n)
        else:
            n, sizes = first.n + second.n, [first.n, second.n]
            is_short = (n < 3) | (np.minimum(*sizes) < 1)
            # Rounding error in one group must not pass for, or swamp, the spread of the other.
            spreads = [m.std * m.has_spread * np.sqrt((m.n - 1) / (n - 2)) for m in (first, second)]
            pooled = np.hypot(*spreads)
            has_spread = pooled > 0
            difference = (first.centre - second.centre - mu) + (first.offset - second.offset)
            t = difference / pooled * np.sqrt(first.n * second.n / n)
    is_flat = ~(has_spread & (abs(t) <= LARGEST_T))
    status = worst(given, {Status.NO_SPREAD: is_flat, Status.TOO_FEW_VALUES: is_short})
    likelihood = TStatistic(stand_in(status, 0, t), *(stand_in(is_short, 2, s) for s in sizes))
    kept = (first,) if second is None else (first, second)
    return _observed(likelihood, stand_in(given, 0, n), status, mu, source, *kept)


def _observed(
    data: TStatistic, n: Array, status: Statuses, mu: Array, source: Source, *moments: Moments
) -> Observed:
    wording = partial(_wording, data, mu, source.names)
    return Observed(data, n, wording, status, source, data.kernel, moments)


def _wording(data: TStatistic, mu: Array, names: tuple[str, ...]) -> Wording:
    statistic = ""
    if not data.shape:
        sizes = " and ".join(f"{int(n):,}" for n in (data.n1, data.n2) if n is not None)
        statistic = f"t({data.kernel.df:.0f}) = {format_number(float(data.t))}, n = {sizes}"
    if data.n2 is None and len(names) < 2:
        subject = f"the mean of {names[0]}" if names else "the mean"
        baseline, effect = "its null value", "the mean minus its null value"
        if names or mu.any():
            baseline = "mu" if mu.ndim else format_number(float(mu), digits=12)
            effect = subject + _plus(-mu, " minus mu")
        effect += ", in standard deviations"
        return Wording("one-sample t test", subject, baseline, effect, statistic)
    first, second = (f"the mean of {name}" for name in names or ("group 1", "group 2"))
    baseline = second + _plus(mu, " plus mu")
    effect = f"{first} minus {second}{_plus(-mu, ' minus mu')}, in standard deviations"
    if data.n2 is not None:
        return Wording("two-sample t test", first, baseline, effect, statistic)
    pairs = f"{statistic} pairs" if statistic else ""
    return Wording("paired t test", first, baseline, f"{effect} of the differences", pairs)


def _plus(shift: Array, for_batch: str) -> str:
    """The words that add a number, such as " minus 2"."""
    if not shift.any():
        return ""
    if shift.ndim:
        return for_batch
    return f" {'plus' if shift > 0 else 'minus'} {format_number(abs(float(shift)), digits=12)}"
