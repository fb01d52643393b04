"""Problems at the limits of a double, each against a closed form or mpmath."""

import math

import mpmath as mp
import numpy as np
import pytest
from scipy import stats
from scipy.interpolate import interp1d

import bayesbox as bb
from bayesbox import likelihoods as L


def assert_marginal(prior, likelihood, expected, *, loosest=1e-8):
    posterior = bb.update(prior, likelihood)
    assert np.all(abs(posterior.log_marginal_likelihood - expected) <= 1e-8 + posterior.log_error)
    assert np.all(posterior.log_error <= loosest)


def test_cauchy_log_odds_keep_the_mass_that_no_double_can_reach():
    scales = [1, 2.5]
    cuts = [-mp.inf, -50, 0, 50, mp.inf]
    expected = [
        float(
            mp.log(
                mp.quad(lambda x, s=s: s / mp.pi / (s * s + x * x) / (1 + mp.exp(-x)) ** 10, cuts)
            )
        )
        for s in scales
    ]
    prior = bb.OnLogOddsScale(bb.Cauchy(0, scales))
    assert_marginal(prior, L.Binomial([[0], [10]], 10), np.array(expected))


def test_quantiles_on_the_log_scale_allow_for_heavy_tails():
    prior = bb.OnLogScale(bb.Cauchy(0, 1))
    assert prior.interval(0.95) == pytest.approx(np.exp(stats.cauchy.interval(0.95)), rel=1e-7)
    mixture = bb.Mixture([prior, bb.Uniform(1e6, 2e6)], [0.5, 0.5])
    assert mixture.ppf(0.125) == pytest.approx(math.exp(-1), rel=1e-8)


@pytest.mark.parametrize("bounds", [(-30, 30), (-50, 50), (40, 50)])
def test_bounds_on_the_log_odds_are_exact_near_one(bounds):
    assert_marginal(bb.OnLogOddsScale(bb.Uniform(*bounds)), L.Binomial(0, 0), 0)


@pytest.mark.parametrize(
    "prior",
    [
        lambda: bb.Density(lambda t: (1 - (t / 0.7) ** 2) ** -0.9, -0.7, 0.7, normalize=True),
        lambda: stats.rdist(0.2, scale=0.7),
    ],
)
def test_a_singular_end_that_rounds_inside_the_function(prior):
    # Beta(0.1, 0.1) times a linear function averages to that function's value at the centre.
    assert_marginal(prior(), L.Custom("2 + theta"), math.log(2), loosest=1e-5)
    tail = bb.update(prior(), L.Custom("1")).sf(0.35)
    assert tail == pytest.approx(stats.beta.sf(0.75, 0.1, 0.1), rel=1e-6)


def test_a_singular_end_that_is_no_power_law_owns_to_its_error():
    prior = bb.Density(lambda t: (t - 1) ** -0.8 * np.exp(-((t - 1) ** 0.2)), 1, normalize=True)
    expected = mp.log(mp.quad(lambda u: mp.exp(-u - u**5), [0, 1, 5]))
    assert_marginal(prior, L.Custom("exp(1 - theta)"), float(expected), loosest=1e-4)


@pytest.mark.parametrize("place", [0.3, 1 / 3, 0.5 + 2**-53])
def test_a_singularity_inside_the_range(place):
    prior = bb.Density(lambda t: abs(t - place) ** -0.9, 0, 1, normalize=True)
    assert prior.cdf(place) == pytest.approx(1 / (1 + (1 / place - 1) ** 0.1), rel=1e-8)


@pytest.mark.parametrize("scale", [1e-200, 1e-150, 1e150, 1e200])
def test_extreme_scales(scale):
    prior = bb.Cauchy(0, scale)
    assert_marginal(prior, L.StudentTEstimate(scale, scale, df=1), -math.log(2.5 * math.pi * scale))
    assert prior.ppf(0.99) / scale == pytest.approx(stats.cauchy.ppf(0.99), rel=1e-8)


def test_a_second_peak_under_the_flank_of_the_first():
    def log_f(t):
        return np.logaddexp(-0.5 * ((t - 6.1677) / 3e-6) ** 2, -0.5 * ((t - 6.1675) / 1e-7) ** 2)

    expected = math.log(math.sqrt(2 * math.pi) * 3.1e-6 / 10)
    assert_marginal(bb.Uniform(0, 10), L.Custom.from_log(log_f), expected, loosest=1e-7)


def test_a_likelihood_is_searched_where_the_prior_lies():
    likelihood = L.Custom(lambda t: 1 + 1e3 * np.exp(-0.5 * ((t - 1e6 - 0.7) / 0.005) ** 2))
    bump = 5 * math.sqrt(2 * math.pi) * stats.norm.pdf(0.7, 0, math.hypot(1, 0.005))
    assert_marginal(bb.Normal(1e6, 1), likelihood, math.log1p(bump), loosest=1e-7)


def test_an_overflow_far_out_is_taken_for_zero():
    logistic = bb.Density(lambda t: math.exp(-t) / (1 + math.exp(-t)) ** 2)
    assert logistic.std() == pytest.approx(math.pi / math.sqrt(3), rel=1e-8)


def test_a_nan_where_the_function_is_undefined_is_still_refused():
    with pytest.raises(bb.NoAnswerError, match="NaN"):
        bb.update(bb.Normal(1, 1), L.Custom.from_log(lambda t: 50 * np.log(t) - 50 * t))


def test_an_underflow_in_the_posterior_tail_is_not_passed_over():
    # The posterior's centre is clear of the underflow, which cuts off its far side.
    likelihood = L.Custom(lambda t: np.exp(-t * t / 2))
    with pytest.raises(bb.NoAnswerError, match="underflows"):
        bb.update(bb.Normal(72, 1), likelihood)
    assert bb.Density(lambda t: 4 / (1 + t) ** 5, 0).expect("theta^4") == math.inf


def test_a_bayes_factor_lost_in_a_huge_log_is_refused():
    likelihood = L.Custom.from_log("-(theta / 1e-4)^4")
    with pytest.raises(bb.NoAnswerError, match="1%"):
        bb.compare({"H0": bb.Point(1), "H1": bb.Uniform(1, 2)}, likelihood)


def test_a_tail_where_the_log_is_huge_has_no_probability():
    posterior = bb.update(bb.Uniform(-1, 1), L.Custom.from_log("-((theta - 0.14) / 4e-6)^4"))
    assert posterior.cdf(-0.1) == 0


def test_quantile_and_shortest_interval_at_a_gap():
    halves = bb.Mixture([bb.Uniform(0, 1), bb.Uniform(2, 2.5)], [0.5, 0.5])
    assert halves.median() == pytest.approx(1)
    assert halves.hdi(0.5) == pytest.approx((2, 2.5))
    gapped = bb.Mixture([bb.Uniform(0, 1), stats.expon(5)], [0.23, 0.77])
    assert gapped.hdi(0.7) == pytest.approx((5, 5 + math.log(11)))


def test_a_batch_of_hard_problems_equals_a_loop():
    def solve(edge, power):
        density = "where(theta < edge, 1, 3) * (1 - theta)^power"
        prior = bb.Density(density, 0, 1, normalize=True, args={"edge": edge, "power": power})
        likelihood = L.Custom(lambda t, c: np.exp(-abs(t - c) / 0.01) + 1e-3, args=(1 - edge,))
        posterior = bb.update(prior, likelihood)
        return posterior.log_marginal_likelihood, posterior.mean(), *posterior.hdi(0.8)

    edges, powers = np.array([0.2, 0.37, 0.9]), np.array([-0.9, 2, -0.3])
    singly = np.transpose([solve(*pair) for pair in zip(edges, powers, strict=True)])
    np.testing.assert_allclose(solve(edges, powers), singly, rtol=1e-8)


def test_a_function_is_never_asked_for_a_value_outside_its_bounds():
    line = bb.Density(interp1d([0, 1], [0, 2]), 0, 1)
    near_one = 1 - np.array([1e-12, 1e-14, 2e-16])
    assert line.sf(near_one) == pytest.approx(2 * (1 - near_one), rel=1e-7, abs=0)


def test_a_circular_scipy_prior_is_one_turn():
    assert_marginal(stats.vonmises(2, loc=1), L.Custom("theta^0"), 0)


def test_a_scipy_mixture_keeps_a_narrow_component():
    parts = [stats.Normal(mu=0, sigma=1), stats.Normal(mu=3.3, sigma=1e-7)]
    expected = 0.9 * stats.norm.pdf(3, 0, math.sqrt(2)) + 0.1 * stats.norm.pdf(0.3)
    prior = stats.Mixture(parts, weights=[0.9, 0.1])
    assert_marginal(prior, L.NormalEstimate(3, 1), math.log(expected))


def test_an_expectation_that_is_singular_where_the_density_is():
    prior = bb.Density(lambda t: (1 - t) ** -0.9 / 10, 0, 1)
    assert prior.expect("(1 - theta)^-0.05") == pytest.approx(2, rel=1e-8)


def test_an_empty_batch_of_black_boxes():
    nothing = np.ones(0)
    for prior in stats.lognorm(nothing), bb.Density("a", 0, 1, args={"a": nothing}):
        assert bb.update(prior, L.Custom("exp(-theta)")).mean().shape == (0,)


def test_a_cliff_that_hides_where_the_function_is_undefined():
    likelihood = L.Custom.from_log(lambda t: np.where(t >= 6.1, 0, -np.inf) - 900 * np.log(t / 6.1))
    assert_marginal(bb.Uniform(-10, 10), likelihood, math.log(6.1 / 899 / 20))
