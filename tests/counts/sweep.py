"""Seeded random problems, extremes included, against the independent references."""

import numpy as np

import bayesbox as bb
from bayesbox.analyses.meta_result import MODELS
from tests.counts import reference
from tests.sweep.tally import Tally

PLANS = ["poisson", "fixed_total", "fixed_rows", "fixed_columns", "fixed_margins"]


def between(rng, low, high):
    """Evenly spread in its log, and short enough to type back in."""
    return float(f"{np.exp(rng.uniform(np.log(low), np.log(high))):.4g}")


def any_prior(rng, unit=1.0):
    """Centred or not, narrow to wide, light or heavy in the tails, or bounded."""
    scale = unit * between(rng, 1e-3, 30)
    loc = unit * round(rng.normal(0, 1.5), 2) * int(rng.random() < 0.5)
    kind = rng.random()
    if kind < 0.15:
        return reference.uniform(-scale, unit * between(rng, 0.01, 10))
    if kind < 0.55:
        return reference.normal(loc, scale)
    return reference.student(loc, scale, float(rng.choice([1, 1, 3, 30])))


def any_side(rng):
    return str(rng.choice(list(reference.SIDES)))


def judge(tally, function, arguments, options, expected):
    try:
        result = function(*arguments, **options)
        value, error = result.log_bf10, result.log_bf10_error
    except bb.NoAnswerError:
        value, error = np.nan, 0.0
    tally.add(f"{function.__name__}(*{arguments}, **{options})", expected, value, error)


def rates(rng, tally):
    counts = [int(between(rng, 0.3, 1e8)) for _ in "ab"]
    exposures = [between(rng, 1e-3, 1e6) for _ in "ab"]
    if rng.random() < 0.6:
        exposures[1] = exposures[0] * between(rng, 0.01, 100)
        counts[1] = int(rng.poisson(counts[0] * exposures[1] / exposures[0]))
    figures, prior, side = (
        (counts[0], exposures[0], counts[1], exposures[1]),
        any_prior(rng),
        any_side(rng),
    )
    expected = reference.log_bf(*reference.rates(*figures), prior, side)
    judge(tally, bb.rate_test, figures, {"prior": prior.given, "alternative": side}, expected)


def two_groups(rng):
    figures, log_odds = [], rng.normal(-2, 3)
    for _ in "ab":
        n = int(between(rng, 0.8, 1e7) if rng.random() < 0.8 else 1e7)
        p = rng.choice([1 / (1 + np.exp(-log_odds)), 0, 1], p=[0.8, 0.13, 0.07])
        figures += [int(rng.binomial(n, p)), n]
        log_odds += rng.normal() * between(rng, 1e-3, 5)
    return tuple(figures)


def ab(rng, tally):
    figures, prior, side = two_groups(rng), any_prior(rng), any_side(rng)
    baseline = reference.normal(0, 10) if rng.random() < 0.4 else any_prior(rng, unit=3.0)
    expected = reference.log_bf(*reference.ab(*figures, baseline), prior, side)
    options = {"prior": prior.given, "baseline_prior": baseline.given, "alternative": side}
    judge(tally, bb.ab_test, figures, options, expected)


def tables(rng, tally):
    sampling, side = str(rng.choice(PLANS)), any_side(rng)
    is_summed = sampling == "fixed_margins" or side != "two-sided"
    shape = (2, 2) if is_summed else rng.integers(2, 6, 2)
    p = np.outer(*(rng.dirichlet(np.ones(size)) for size in shape))
    p *= np.exp(rng.normal(size=shape) * between(rng, 1e-5, 3))
    a = float(rng.choice([1, 2, 50, 0.85, 1.5] if side == "two-sided" else [1, 2, 50]))
    largest = (100 if sampling == "fixed_margins" else 3000) if is_summed else 1e11
    table = (
        rng.multinomial(int(between(rng, 1, largest)), (p / p.sum()).ravel())
        .reshape(shape)
        .tolist()
    )
    options = {"sampling": sampling, "concentration": a, "alternative": side}
    judge(
        tally,
        bb.contingency_test,
        (table,),
        options,
        reference.contingency(table, sampling, a, side),
    )


def multinomial(rng, tally):
    p = rng.dirichlet(np.ones(rng.integers(2, 12)))
    truth = p * np.exp(rng.normal(size=p.size) * between(rng, 1e-6, 3))
    counts = rng.multinomial(int(between(rng, 1, 1e11)), truth / truth.sum()).tolist()
    options = {"p": p.tolist(), "concentration": (p * between(rng, 0.01, 1e6)).tolist()}
    judge(
        tally,
        bb.multinomial_test,
        (counts,),
        options,
        reference.multinomial(counts, *options.values()),
    )


def meta(rng, tally, most_studies=40):
    unit, count = between(rng, 0.01, 100), int(between(rng, 1, most_studies))
    se = unit * between(rng, 1e-3, 1) * np.exp(rng.normal(size=count) * rng.uniform(0, 2))
    y = rng.normal(
        rng.normal() * unit * between(rng, 0.01, 10), np.hypot(se, unit * between(rng, 1e-4, 2))
    )
    y[0] += 30 * unit * (rng.random() < 0.15)
    prior, side, scale = any_prior(rng, unit), any_side(rng), unit * between(rng, 1e-3, 10)
    heterogeneity = [
        reference.inverse_gamma(between(rng, 0.5, 50), scale),
        reference.positive(reference.normal(0, scale)),
        reference.positive(reference.student(0, scale, 1)),
        reference.uniform(0, scale),
    ][rng.integers(4)]
    expected = reference.meta(y, se, prior, heterogeneity, side)
    options = {
        "prior": prior.given,
        "heterogeneity_prior": heterogeneity.given,
        "alternative": side,
    }
    problem = f"meta_analysis({y.tolist()}, {se.tolist()}, **{options})"
    try:
        result = bb.meta_analysis(y, se, **options)
    except bb.NoAnswerError:
        tally.add(problem, 0.0, np.nan)
        return
    for name, log in zip(MODELS, expected, strict=True):
        found = result.log_marginal_likelihood[name], result.log_error[name]
        tally.add(f"{problem}[{name}]", float(log), *found)
    effect = np.logaddexp(*expected[1::2]) - np.logaddexp(*expected[::2])
    tally.add(problem, float(effect), result.log_bf10, result.log_bf10_error)


def run(kind, count, seed=0):
    tally = Tally()
    for index in range(count):
        kind(np.random.default_rng([seed, index]), tally)
    return tally
