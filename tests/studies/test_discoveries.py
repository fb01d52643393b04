"""Many tests: the exact posterior of a small batch, and seeded simulations of the error rate."""

import numpy as np
import pytest
from numpy.polynomial import Polynomial
from scipy import stats

import bayesbox as bb
from bayesbox import likelihoods as L
from bayesbox.studies.null_tails import expected_by_chance


def simulated_t(rng, effects, n):
    return (rng.normal(size=effects.size) + effects * n**0.5) / np.sqrt(
        rng.chisquare(n - 1, effects.size) / (n - 1)
    )


def test_the_posterior_is_a_ratio_of_polynomial_integrals():
    factors = np.array([0.1, 0.3, 2, 50, 1e4, 0.2])
    share = Polynomial([0, 1])
    terms = [1 - share + share * bf for bf in factors]
    total = np.prod(terms).integ()(1)
    found = bb.many_tests(np.log(factors))
    assert found.null_share == pytest.approx((np.prod(terms) * (1 - share)).integ()(1) / total)
    for index, bf in enumerate(factors):
        others = np.prod(terms[:index] + terms[index + 1 :])
        expected = (others * share * bf).integ()(1) / total
        assert found.posterior_probability[index] == pytest.approx(expected)


@pytest.mark.parametrize(("nulls", "effects"), [(7, 3), (90_000, 10_000), (50_000, 0), (0, 400)])
def test_certain_verdicts_give_a_beta_posterior(nulls, effects):
    found = bb.many_tests(np.repeat([-np.inf, 2000], [nulls, effects]))
    share = stats.beta(nulls + 1, effects + 1)
    assert found.null_share == pytest.approx(share.mean(), abs=1e-5 * share.std())
    assert found.null_share_interval == pytest.approx(share.interval(0.95), abs=1e-3 * share.std())
    assert found.selected[nulls:].all()


@pytest.mark.parametrize(
    ("count", "draw", "least_power"),
    [
        (0, np.zeros, 0),
        (4, lambda count: np.full(count, 1.0), 0.5),
        (50, lambda count: np.full(count, 0.8), 0.5),
        # Effects far larger than H1 expects mislead the posterior, which alone gives 10% here.
        (50, lambda count: np.full(count, 3.0), 0.99),
        (1000, lambda count: stats.cauchy.ppf((np.arange(count) + 0.5) / count, 0, 0.707), 0.6),
    ],
)
def test_the_false_discovery_rate_is_held(count, draw, least_power):
    rng, effects = np.random.default_rng(count), np.append(draw(count), np.zeros(2000 - count))
    shares, powers = [], []
    for _ in range(60):
        selected = bb.many_tests(bb.ttest_from_t(simulated_t(rng, effects, 30), 30)).selected
        shares.append(selected[count:].sum() / max(selected.sum(), 1))
        powers.append(selected[:count].sum() / max(count, 1))
    assert np.mean(shares) <= 0.05 + 2 * stats.sem(shares)
    assert np.mean(powers) >= least_power


def test_a_prior_that_deserves_trust_gives_just_the_rate():
    rng, shares = np.random.default_rng(4), []
    for _ in range(100):
        z = rng.normal(size=2000) * np.repeat([4, 1], [100, 1900])
        selected = bb.many_tests(
            stats.norm.logpdf(z, 0, 4) - stats.norm.logpdf(z), trust_prior=True
        ).selected
        shares.append(selected[100:].sum() / selected.sum())
    assert np.mean(shares) == pytest.approx(0.05, abs=3 * stats.sem(shares))


def test_bare_bayes_factors_hold_the_rate_under_unexpected_effects():
    t = simulated_t(np.random.default_rng(2), np.repeat([3.0, 0], 5000), 30)
    log_bf = bb.ttest_from_t(t, 30).log_bf10
    cautious, trusting = (bb.many_tests(log_bf, trust_prior=t).selected for t in (False, True))
    assert cautious[:5000].all()
    assert cautious[5000:].sum() / cautious.sum() < 0.05 < trusting[5000:].sum() / trusting.sum()


def test_the_point_is_the_null_in_either_order():
    models = {"effect": bb.Normal(0, 3), "none": bb.Point(0)}
    found = bb.many_tests(bb.compare(models, L.NormalEstimate([0, 0.5, 6, -1], 1)))
    assert list(found.selected) == [False, False, True, False]


def test_a_map_in_which_hundreds_of_nulls_pass_a_bayes_factor_of_three():
    effects = np.repeat([0.8, 0], [800, 31_200])
    tests = bb.ttest_from_t(simulated_t(np.random.default_rng(1), effects, 30).reshape(64, 500), 30)
    found = bb.many_tests(tests)
    assert (tests.bf10.ravel()[800:] > 3).sum() > 400
    assert found.selected.shape == (64, 500)
    assert found.selected.ravel()[800:].sum() < 0.07 * found.selected.sum()
    assert found.null_share == pytest.approx(0.975, abs=0.015)


@pytest.mark.parametrize("prior", [None, bb.Normal(0, 5)])
def test_no_power_is_lost_to_benjamini_and_hochberg_when_the_prior_is_too_wide(prior):
    t = simulated_t(np.random.default_rng(3), np.repeat([0.7, 0], [800, 31_200]), 30)
    expected = stats.false_discovery_control(2 * stats.t.sf(abs(t), 29)) <= 0.05
    selected = bb.many_tests(bb.ttest_from_t(t, 30, prior=prior)).selected
    assert (selected != expected).sum() < 0.01 * expected.sum()


def test_a_test_that_favours_h0_is_never_a_discovery():
    tests = bb.ttest_from_t([2.6, 2.7, 2.8, 9], 100_000)
    assert list(bb.many_tests(tests).selected) == list(tests.bf10 > 1) == [0, 0, 0, 1]


RNG = np.random.default_rng(8)
SIZES = RNG.integers(10, 200, 20_000)
FEW = SIZES[:2000]
MODELS = {"H0": bb.Point(2), "H1": bb.Gamma(2, rate=1)}


@pytest.mark.parametrize(
    "nulls",
    [
        lambda rng: bb.ttest_from_t(rng.standard_t(SIZES + 3), SIZES, 5, prior=bb.Normal(0.4, 0.3)),
        lambda rng: bb.correlation_test(*rng.normal(size=(2, 12, 20_000)), alternative="less"),
        lambda rng: bb.binomial_test(rng.binomial(SIZES, 0.2), SIZES, p=0.2),
        lambda rng: bb.rate_test(rng.poisson(FEW), 1, rng.poisson(3 * FEW), 3),
        lambda rng: bb.ab_test(
            rng.binomial(9 * FEW, 0.4), 9 * FEW, rng.binomial(500, 0.4, 2000), 500
        ),
        lambda rng: bb.compare(MODELS, L.NormalEstimate(rng.normal(2, 9 / SIZES), 9 / SIZES)),
        lambda rng: bb.compare(MODELS, L.StudentTEstimate(2 + rng.standard_t(4, 9000), 1, df=4)),
        lambda rng: bb.compare(MODELS, L.Poisson(rng.poisson(2 * SIZES), SIZES)),
    ],
)
def test_as_many_nulls_pass_as_are_expected_by_chance(nulls):
    result, levels = nulls(np.random.default_rng(5)), np.log([3, 1, 0.5])
    passed = (result.log_bf("H1", "H0") >= levels[:, None]).sum(axis=1)
    expected = expected_by_chance(result, levels)
    assert (abs(passed - expected) <= 4 * np.sqrt(expected) + 0.03 * expected + 1).all()


def test_tests_without_an_answer_are_left_out_and_ties_stay_together():
    found = bb.many_tests([np.nan, 2, 2, 2, 9, -3, -3, -3], trust_prior=True)
    assert np.isnan(found.posterior_probability[0])
    assert not found.selected[0]
    assert len(set(found.q_value[1:4])) == 1
    assert "leaving out 1" in str(found)
    assert "if H1's prior describes" in str(found)


def test_rows_keep_their_labels():
    rows = {
        "gene": np.repeat(["p", "q", "r"], 4),
        "y": [9, 9.1, 9.2, 8.9, 1, -1, 2, -2, 0, 1, -1, 0],
    }
    frame = bb.many_tests(bb.ttest("y", data=rows, by="gene")).to_frame()
    assert list(frame["gene"][frame["selected"]]) == ["p"]


@pytest.mark.parametrize(
    ("tests", "fdr", "words"),
    [
        (bb.ttest_from_t(2, 9), 0.05, "at least 2"),
        ([1, 2], 5, "between 0 and 1"),
        ("x", 0.1, "number"),
        ([bb.ttest_from_t(2, 9)] * 2, 0.1, "not a list of results"),
    ],
)
def test_bad_input_is_refused(tests, fdr, words):
    with pytest.raises(bb.InputError, match=words):
        bb.many_tests(tests, fdr=fdr)
