import math
import pickle

import mpmath as mp
import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import bayesbox as bb
from bayesbox import likelihoods as L

THETA = np.array([0.03, 0.4, 0.9])
WITH_REFERENCE = [
    (L.Bernoulli("HTH"), np.log(THETA**2 * (1 - THETA))),
    (L.Binomial(3, 11), stats.binom.logpmf(3, 11, THETA)),
    (L.Binomial(0, 0), 0 * THETA),
    (L.Poisson(4, 2.5), stats.poisson.logpmf(4, 2.5 * THETA)),
    (L.Poisson(0), -THETA),
    (L.Exponential(3, 7), 3 * np.log(THETA) - 7 * THETA),
    (L.NormalEstimate(1, 0.2), stats.norm.logpdf(1, THETA, 0.2)),
    (L.StudentTEstimate(1, 0.2, df=3), stats.t.logpdf(1, 3, THETA, 0.2)),
    (L.Custom("theta^2"), 2 * np.log(THETA)),
    (L.Custom.from_log("-theta"), -THETA),
    (L.Table({0.9: 0.1, 0.4: 0.2, 0.03: 3}), np.log([3, 0.2, 0.1])),
    (L.Poisson(0) * L.Custom("theta^2") * L.Poisson(1), 3 * np.log(THETA) - 2 * THETA),
    (L.Binomial([1, 2, 0], 2).prod(), sum(stats.binom.logpmf(k, 2, THETA) for k in (0, 1, 2))),
    (
        L.StudentTEstimate([0, 1, 5], 1, df=2).prod(),
        sum(stats.t.logpdf(x, 2, THETA) for x in (0, 1, 5)),
    ),
]


def log_at(likelihood, theta):
    return bb.update(bb.Point(theta), likelihood).log_marginal_likelihood


@pytest.mark.parametrize(("likelihood", "expected"), WITH_REFERENCE, ids=lambda x: str(x)[:30])
def test_constants_are_kept_and_copies_agree(likelihood, expected):
    for copy in (
        likelihood,
        pickle.loads(pickle.dumps(likelihood)),
        eval(repr(likelihood), vars(L)),
    ):
        np.testing.assert_allclose(log_at(copy, THETA), expected, rtol=1e-12, atol=1e-13)


def test_a_billion_trials_keep_their_digits():
    y, n, theta = 305_776_198, 837_284_221, 0.3652
    with mp.workdps(40):
        expected = mp.log(mp.binomial(n, y)) + y * mp.log(theta) + (n - y) * mp.log1p(-theta)
    assert log_at(L.Binomial(np.int32(y), np.int32(n)), theta) == pytest.approx(
        float(expected), abs=1e-9
    )


@pytest.mark.parametrize(
    "outcomes",
    ["HHT", "h h t", "H,h, T", "110", "1, 1, 0", "true true False", "heads heads tails",
     [1, 1, 0], [1.0, 1.0, 0.0], [True, True, False], ["H", "h", "T"], iter([1, 1, 0]),
     np.array([1, 1, 0], np.uint8), pd.Series([True, True, False], dtype="boolean")],
)  # fmt: skip
def test_spellings_of_a_sequence(outcomes):
    assert L.Bernoulli(outcomes).outcomes.tolist() == [True, True, False]


def test_other_symbols_need_a_named_success():
    assert L.Bernoulli("WLW", success="W").successes == 2
    assert L.Bernoulli("HHT", success="T").successes == 1
    assert L.Bernoulli("win, loss, win", success="win").trials == 3
    assert L.Bernoulli("").trials == 0
    for outcomes, options, culprit in [
        ("WLW", {}, "'W' at index 0"),
        ("HHXT", {}, "'X' at index 2"),
        ("WLD", {"success": "W"}, "'D' at index 2"),
        ([1, np.inf], {}, "'inf' at index 1"),
        ([1, 2], {}, "'2' at index 1"),
    ]:
        with pytest.raises(ValueError, match=culprit):
            L.Bernoulli(outcomes, **options)


DATA = np.array([0.3, -1.2, 2.2, 0.9])


@pytest.mark.parametrize(
    "likelihood",
    [
        L.Custom.from_log(lambda t: np.sum(stats.norm.logpdf(DATA, t))),
        L.Custom.from_log(lambda t: stats.norm.logpdf(DATA, t[:, None]).sum(axis=1)),
        L.Custom(
            lambda t: math.prod(math.exp(-((x - t) ** 2) / 2) for x in DATA) / (2 * np.pi) ** 2
        ),
        L.Custom("exp(-(x-theta)^2/2)/sqrt(2*pi)", args={"x": DATA}).prod(),
        L.Custom.from_log(lambda t, x: stats.norm.logpdf(x, t), args=(DATA,)).prod(),
        L.NormalEstimate(DATA, 1).prod(),
    ],
)
def test_ways_to_write_one_likelihood(likelihood):
    expected = stats.multivariate_normal(cov=np.eye(4) + 4).logpdf(DATA)
    assert bb.update(bb.Normal(0, 2), likelihood).log_marginal_likelihood == pytest.approx(
        expected, abs=1e-9
    )


def test_a_formula_does_not_underflow_and_a_callable_that_does_is_refused():
    formula = bb.update(bb.Uniform(0, 1), L.Custom("theta^3000 * (1-theta)^2000"))
    assert formula.log_marginal_likelihood == pytest.approx(special.betaln(3001, 2001), abs=1e-8)
    with pytest.raises(ValueError, match="from_log"):
        bb.update(bb.Uniform(0, 1), L.Custom(lambda t: t**3000 * (1 - t) ** 2000))
    with pytest.raises(ValueError, match="from_log"):
        bb.update(bb.Normal(0, 1), L.Custom(lambda t: np.exp(-0.5 * (t - 100) ** 2)))


def test_a_model_that_only_underflows_is_not_taken_as_refuted():
    bell = L.Custom(lambda t: np.exp(-0.5 * t**2))
    with pytest.raises(ValueError, match="from_log"):
        bb.compare({"near": bb.Point(0), "far": bb.Uniform(50, 60)}, bell)
    with pytest.warns(bb.BatchWarning, match="1 underflow"):
        result = bb.compare({"near": bb.Point(0), "far": bb.Point([2, 50])}, bell)
    np.testing.assert_allclose(result.log_bf("near", "far"), [2, np.nan])
    refuted = bb.compare({"near": bb.Point(1), "none": bb.Point(0)}, L.Custom(lambda t: t**2))
    assert refuted.posterior_probability["none"] == 0


def test_a_hint_reveals_a_spike_that_leaves_no_trace():
    def spike(t):
        return 1 + 1e9 * np.exp(-0.5 * ((t - 0.31234567) / 1e-9) ** 2)

    posterior = bb.update(bb.Uniform(0, 1), L.Custom(spike, peaks=[0.31234567]))
    assert posterior.marginal_likelihood == pytest.approx(1 + np.sqrt(2 * np.pi), rel=1e-7)


def test_prod_pools_only_the_chosen_axis():
    estimates = np.random.default_rng(0).normal(size=(3, 7))
    for family in (lambda x: L.NormalEstimate(x, 0.8), lambda x: L.StudentTEstimate(x, 0.8, df=4)):
        pooled = bb.update(bb.Cauchy(0, 1), family(estimates).prod(axis=1))
        chained = bb.update(
            bb.Cauchy(0, 1), math.prod(map(family, estimates.T[1:]), start=family(estimates.T[0]))
        )
        assert pooled.shape == (3,)
        np.testing.assert_allclose(
            pooled.log_marginal_likelihood, chained.log_marginal_likelihood, 1e-10
        )
        np.testing.assert_allclose(pooled.interval(), chained.interval(), 1e-8)
