import pickle
import warnings
from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

import bayesbox as bb
from bayesbox import likelihoods as L

PRIORS = [
    bb.Discrete(np.linspace(0, 1, 11)),
    bb.Beta(0.5, 2),
    bb.Density("48*(theta-1/2)*(1-theta)", 0.5, 1),
    bb.Mixture([bb.Point(0.5), bb.Normal(0.3, 0.2).truncate(0, 1)], [0.5, 0.5]),
]
counts = st.tuples(st.integers(0, 3000), st.integers(0, 3000)).map(
    lambda c: L.Binomial(c[0], sum(c))
)


@given(st.sampled_from(PRIORS), counts, counts)
def test_two_updates_equal_one_joint_update(prior, first, second):
    step = bb.update(prior, first)
    both, joint = bb.update(step, second), bb.update(prior, first * second)
    total = step.log_marginal_likelihood + both.log_marginal_likelihood
    assert total == pytest.approx(joint.log_marginal_likelihood, abs=1e-8)
    assert (both.mean(), both.cdf(0.55)) == pytest.approx((joint.mean(), joint.cdf(0.55)), abs=1e-8)


@given(st.sampled_from(PRIORS), st.integers(0, 40))
def test_the_marginal_likelihoods_of_all_outcomes_sum_to_one(prior, trials):
    outcomes = bb.compare({"only": prior}, L.Binomial(np.arange(trials + 1), trials))
    assert outcomes.marginal_likelihood["only"].sum() == pytest.approx(1, abs=1e-9)


def test_five_thousand_flips_do_not_underflow():
    weights = [k**3000 * (100 - k) ** 2000 for k in range(101)]
    mean = Fraction(sum(k * w for k, w in enumerate(weights)), 100 * sum(weights))
    heads = bb.update(bb.Discrete(np.linspace(0, 1, 101)), L.Bernoulli("H" * 3000))
    posterior = bb.update(heads, L.Bernoulli("T" * 2000))
    assert posterior.mean() == pytest.approx(float(mean), abs=1e-12)
    assert "101 hypotheses" in str(posterior)
    assert len(str(posterior).splitlines()) < 30


def test_named_hypotheses_make_a_table():
    doors = bb.Categorical({"1": 1 / 3, "2": 1 / 3, "3": 1 / 3})
    for likelihood in (
        L.Table({"3": 0, "1": 0.5, "2": 1}),
        L.Custom({"1": 0.5, "2": 1, "3": 0}.get),
    ):
        frame = bb.update(doors, likelihood).to_frame()
        assert frame["hypothesis"].tolist() == ["1", "2", "3"]
        assert frame["posterior"].tolist() == pytest.approx([1 / 3, 2 / 3, 0])


def test_a_long_chain_keeps_only_sufficient_statistics():
    estimates = 1e6 + np.random.default_rng(0).normal(size=1500)
    belief = bb.Cauchy(1e6, 1e9)
    for estimate in estimates:
        belief = bb.update(belief, L.NormalEstimate(estimate, 1))
    assert belief.mean() == pytest.approx(estimates.mean(), abs=1e-8)
    assert belief.std() == pytest.approx(1500**-0.5, rel=1e-8)
    assert len(pickle.dumps(belief)) < 5000


def test_a_bayes_factor_survives_two_huge_logs():
    y, n = 496_659_891, 819_435_557
    result = bb.compare({"H0": bb.Point(0.5), "H1": bb.Uniform(0, 0.5)}, L.Binomial(y, n))
    with mp.workdps(40):
        ratio = mp.quad(lambda d: (1 - 2 * d) ** y * (1 + 2 * d) ** (n - y), [0, 1e-8, 1e-7, 1e-6])
    assert result.log_marginal_likelihood["H0"] < -1e7
    assert result.log_bf("H1", "H0") == pytest.approx(float(mp.log(2 * ratio)), abs=1e-9)


def test_a_refuted_model_is_a_result_and_drops_out_of_the_average():
    result = bb.compare({"law": bb.Point(1), "open": bb.Beta(1, 1)}, L.Binomial(8, 9))
    assert dict(result.posterior_probability) == {"law": 0, "open": 1}
    assert result.posterior().mean() == pytest.approx(9 / 11)
    assert "inf" not in str(result)
    batch = bb.compare({"law": bb.Point(1), "open": bb.Beta(1, 1)}, L.Binomial([8, 9], 9))
    assert batch.posterior().pmf(1) == pytest.approx([0, 10 / 11])
    assert batch.posterior().mean() == pytest.approx([9 / 11, 10 / 11 + 10 / 121])


def test_the_averaged_posterior_keeps_its_atoms():
    result = bb.compare({"M0": bb.Point(0.5), "M1": bb.Uniform(0.5, 1)}, L.Bernoulli("111110"))
    average = result.posterior()
    assert (average.pmf(0.5), average.mean()) == pytest.approx((7 / 27, 101 / 144))
    assert result.posterior("M1").pmf(0.5) == 0
    assert "exactly at" in str(average)


def test_comparison_frames_pickles_and_names():
    models = {"a": bb.Point(0.5), "b": bb.Beta(1, 1), "c": bb.Discrete([0.25, 0.75])}
    result = pickle.loads(pickle.dumps(bb.compare(models, L.Binomial(1, 2))))
    frame = result.to_frame()
    assert list(frame) == [
        "model", "prior_probability", "marginal_likelihood", "log_marginal_likelihood",
        "log_error", "posterior_probability",
    ]  # fmt: skip
    assert frame["marginal_likelihood"].tolist() == pytest.approx([1 / 2, 1 / 3, 3 / 8])
    assert frame["posterior_probability"].tolist() == pytest.approx([12 / 29, 8 / 29, 9 / 29])
    assert "d" not in result.posterior_probability
    with pytest.raises(ValueError, match="Did you mean 'a'"):
        result.bf("A", "b")


def test_priors_data_and_model_priors_broadcast():
    result = bb.compare(
        {"null": bb.Point(0), "wide": bb.Normal(0, [[1], [2]])},
        L.NormalEstimate([0, 1, 2], 1),
        model_prior={"null": np.full((4, 1, 1), 0.2), "wide": 0.8},
    )
    expected = stats.norm.pdf([0, 1, 2], 0, np.sqrt([[2], [5]])) / stats.norm.pdf([0, 1, 2])
    np.testing.assert_allclose(result.posterior_odds("wide", "null"), [4 * expected] * 4)
    assert len(result.to_frame()) == 48
    assert "24 separate problems" in str(result)


def test_a_failed_member_is_nan_with_a_status_and_leaves_the_others_alone():
    with pytest.warns(bb.BatchWarning, match="1 of 3") as caught:
        posterior = bb.update(bb.Discrete([0, 1]), L.Binomial([0, 1, 2], 2))
    assert len(caught) == 1
    assert caught[0].filename == __file__
    assert posterior.status.tolist() == ["ok", "impossible data", "ok"]
    np.testing.assert_allclose(posterior.mean(), [0, np.nan, 1])
    assert "impossible data" in str(posterior)

    likelihood = L.Custom("sqrt(theta - shift)", args={"shift": [0, 0.5, -1]})
    with pytest.warns(bb.BatchWarning, match="undefined"):
        posterior = bb.update(bb.Uniform(0, 1), likelihood)
    np.testing.assert_allclose(posterior.marginal_likelihood, [2 / 3, np.nan, (2**2.5 - 2) / 3])
    with warnings.catch_warnings(action="error"):
        answers = [posterior.std(), posterior.cdf(0.5), posterior.hdi()[0], posterior.mode()]
        answers += [posterior.median(), bb.update(posterior, L.Binomial(1, 2)).mean()]
    assert np.isnan(answers).tolist() == [[False, True, False]] * 6


def test_an_empty_batch_gives_empty_answers():
    posterior = bb.update(bb.Cauchy(0, 1), L.NormalEstimate([], 1))
    assert (
        posterior.mean().shape == posterior.interval()[0].shape == posterior.hdi()[0].shape == (0,)
    )
    result = bb.compare({"a": bb.Point(0), "b": bb.Cauchy(0, 1)}, L.NormalEstimate([], 1))
    assert result.bf("a", "b").shape == (0,)
    assert "0 separate problems" in str(result)
    assert "0 separate problems" in str(posterior)


def test_predictive_distributions():
    coin = bb.update(bb.Beta(1, 1), L.Binomial([2, 9], 10)).predictive(L.Binomial, trials=[5, 3])
    k = np.arange(6)[:, None]
    np.testing.assert_allclose(coin.pmf(k), stats.betabinom.pmf(k, [5, 3], [3, 10], [9, 2]))
    events = bb.update(bb.Gamma(2, rate=1), L.Poisson(7, 3)).predictive(L.Poisson, exposure=2)
    np.testing.assert_allclose(events.cdf(k), stats.nbinom.cdf(k, 9, 4 / 6))
    estimate = bb.update(bb.Normal(0, 1), L.NormalEstimate([2, 4], 1)).predictive(
        L.NormalEstimate, se=2
    )
    np.testing.assert_allclose(estimate.interval(), stats.norm.interval(0.95, [1, 2], 4.5**0.5))


def test_a_prior_whose_stray_mass_rounds_to_nothing_is_accepted():
    posterior = bb.update(bb.Normal(0.5, 0.02), L.Bernoulli("H"))
    assert posterior.marginal_likelihood == pytest.approx(0.5)
    grid = np.cumsum(np.full(20, 0.05))
    assert grid[-1] > 1
    assert bb.update(bb.Discrete(grid), L.Bernoulli("H")).marginal_likelihood == pytest.approx(
        0.525
    )


def test_a_narrow_peak_far_from_the_prior():
    posterior = bb.update(bb.Cauchy(0, 1), L.NormalEstimate([37, 1e6], [0.01, 1e-9]))
    expected = special.voigt_profile([37, 1e6], [0.01, 1e-9], 1)
    np.testing.assert_allclose(posterior.marginal_likelihood, expected, rtol=1e-9)
    assert posterior.std()[1] == pytest.approx(1e-9, rel=1e-8)
