"""The test of two Poisson rates."""

from functools import partial
from typing import Any

import numpy as np

from bayesbox.analyses import frames
from bayesbox.analyses.effect import EffectTest, Observed, Wording
from bayesbox.analyses.gaps import filled, stand_in, worst
from bayesbox.analyses.hypotheses import Alternative, Hypotheses, Interval, Parameter
from bayesbox.analyses.two_groups import four_figures, group_names
from bayesbox.distributions import Normal
from bayesbox.errors import Status
from bayesbox.inference.comparison import ModelPrior
from bayesbox.likelihoods.two_groups import RateRatio
from bayesbox.tabular.moments import Source

LOG_RATE_RATIO = Parameter("ψ", RateRatio.domain, default_prior=Normal(0, 1))


def rate_test(
    count_a: Any,
    exposure_a: Any = None,
    count_b: Any = None,
    exposure_b: Any = None,
    *,
    prior: object = None,
    alternative: Alternative = "two-sided",
    null_interval: Interval = None,
    model_prior: ModelPrior = None,
    data: object = None,
    group: str | None = None,
    levels: frames.Levels = None,
    by: frames.By = None,
) -> EffectTest:
    """Test whether two Poisson rates differ. The effect ψ is the log of rate B over rate A.

    Given the total count, B's share is binomial with log odds ψ + log(exposure_b / exposure_a).
    So the test needs no prior on the common rate, and the unit of exposure does not matter.
    The result's `n` is the total count.

    Args:
        count_a: The events in group A, or an array of them for a batch of tests. With `data`, all
            four are names of columns, which are totalled; exposures left out are 1 a row.
        exposure_a: The time, area or population over which they were counted.
        count_b: The events in group B.
        exposure_b: Its exposure, in the same unit.
        prior: Any distribution for ψ. The default is `Normal(0, 1)`.
        alternative: "two-sided", "greater" (B's rate is the higher) or "less".
        null_interval: (lower, upper) for ψ. H0 is then the prior inside it, and H1 the prior
            outside it, or on the side that `alternative` names.
        model_prior: Such as `{"H0": 0.8, "H1": 0.2}`. The default is equal odds.
        data: Any data frame, or the path of a file.
        group: The column that tells A from B, when one column holds the counts of both.
        levels: The labels of A and B, needed whenever their order can change the answer.
        by: Columns for each of whose labels a separate test is run.

    >>> print(f"{rate_test(20, 100, 31, 80, prior=Normal(0.4, 0.3)).log_bf10:.8f}")
    2.16631797
    """
    hypotheses = Hypotheses(LOG_RATE_RATIO, prior, alternative, null_interval)
    given = {
        "count_a": count_a,
        "exposure_a": exposure_a,
        "count_b": count_b,
        "exposure_b": exposure_b,
    }
    figures, source = four_figures(given, frames.event_counts, hypotheses, data, group, levels, by)
    (y_a, t_a, y_b, t_b), status = filled(
        **{k: (v, 1) for k, v in zip(given, figures, strict=True)}
    )
    if data is not None:
        is_empty = (t_a == 0) | (t_b == 0)
        status = worst(status, {Status.TOO_FEW_VALUES: is_empty})
        t_a, t_b = stand_in(is_empty, 1, t_a), stand_in(is_empty, 1, t_b)
    likelihood = RateRatio(y_a, t_a, y_b, t_b)
    n = stand_in(status, 0, y_a + y_b)
    observed = Observed(likelihood, n, partial(_wording, likelihood, source), status, source)
    return EffectTest(observed, hypotheses, model_prior)


def _wording(data: RateRatio, source: Source) -> Wording:
    (a, b), counts = group_names(source), ""
    if not any(map(np.ndim, data.figures)):
        counts = "A: {:,.0f} events in {:,.10g}, B: {:,.0f} in {:,.10g}".format(
            *map(float, data.figures)
        )
    subject, baseline = f"the rate in {b}", f"that in {a}"
    return Wording("test of two rates", subject, baseline, "log rate ratio, B over A", counts)
