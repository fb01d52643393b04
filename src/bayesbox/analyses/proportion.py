"""The test of one proportion."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayesbox import checks
from bayesbox.analyses import frames
from bayesbox.analyses.effect import EffectTest, Observed, Wording
from bayesbox.analyses.gaps import filled, stand_in, worst
from bayesbox.analyses.hypotheses import Alternative, Hypotheses, Interval, Parameter
from bayesbox.analyses.result import SUMMARIES
from bayesbox.checks import Array
from bayesbox.display.numbers import format_number
from bayesbox.distributions import Beta
from bayesbox.errors import InputError, Status
from bayesbox.inference.comparison import ModelPrior
from bayesbox.likelihoods.counts import Binomial
from bayesbox.numerics.kernels.families import ONE, ZERO, BetaKernel
from bayesbox.wording import counted

CHANCE = Parameter("θ", Binomial.domain, default_prior=Beta(1, 1))


def binomial_test(
    successes: Any,
    trials: Any = None,
    *,
    p: ArrayLike = 0.5,
    prior: object = None,
    alternative: Alternative = "two-sided",
    null_interval: Interval = None,
    model_prior: ModelPrior = None,
    data: object = None,
    success: object = None,
    by: frames.By = None,
) -> EffectTest:
    """Test whether the chance of success θ, in independent trials, departs from p.

    Args:
        successes: A count, or an array of them for a batch of tests. With `data`, the name of a
            column of counts, or of outcomes if `trials` is left out.
        trials: The number of trials, or with `data` the name of its column.
        p: The chance of success under H0.
        prior: Any distribution on (0, 1). The default is uniform.
        alternative: "two-sided", or "greater" or "less" to restrict H1 to that side of p.
        null_interval: (lower, upper) for θ itself, which takes the place of p. H0 is then the prior
            inside it, and H1 the prior outside it, or on the side that `alternative` names.
        model_prior: Such as `{"H0": 0.8, "H1": 0.2}`. The default is equal odds.
        data: Any data frame, or the path of a file.
        success: The outcome that counts, unless they are 1/0, true/false, yes/no or H/T.
        by: Columns for each of whose labels a separate test is run.

    >>> print(f"{binomial_test(15, 25, p=0.3).log_bf10:.8f}")
    3.36832370
    """
    null = checks.numbers("p", p)
    checks.require((null > 0) & (null < 1), "p must lie strictly between 0 and 1", null)
    hypotheses = Hypotheses(CHANCE, prior, alternative, null_interval, null=null)
    source = SUMMARIES
    if data is not None:
        successes, trials, source = frames.success_counts(
            successes, trials, data=data, success=success, by=by
        )
    else:
        frames.refuse_without_data(success=success, by=by)
        if trials is None:
            raise InputError("trials is missing: give binomial_test(successes, trials)")
    (count, total), missing = filled(
        successes=(successes, 0), trials=(trials, checks.LARGEST_COUNT)
    )
    likelihood = Binomial(count, total)
    status = worst(missing, {Status.TOO_FEW_VALUES: (total == 0) & (source.dropped > 0)})
    wording = partial(_wording, likelihood, null, source.names)
    n = stand_in(missing, 0, total)
    kernel = BetaKernel(np.asarray(count + 1), np.asarray(total - count + 1), ZERO, ONE)
    observed = Observed(likelihood, n, wording, status, source, kernel)
    return EffectTest(observed, hypotheses, model_prior)


def _wording(data: Binomial, p: Array, names: tuple[str, ...]) -> Wording:
    subject = "the chance of success" + (f" ({names[0]})" if names else "")
    baseline = "p" if p.ndim else format_number(float(p), digits=12)
    counts = ""
    if np.ndim(data.successes) == np.ndim(data.trials) == 0:
        successes = counted(float(data.successes), "success", "successes")
        counts = f"{successes} in {counted(float(data.trials), 'trial')}"
    return Wording("binomial test", subject, baseline, subject, counts)
