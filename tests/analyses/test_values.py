"""Bayes factors against published values, mpmath and identities, by each of the routes."""

import mpmath as mp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import bayesbox as bb
from bayesbox import likelihoods as L
from bayesbox.evidence import bayes_factor
from bayesbox.numerics.integrals.half_cauchy import opposite_side_log_bf
from bayesbox.numerics.piecewise import interpolate
from tests.analyses import reference, sweep

INFORMED = bb.StudentT(0.35, 0.102, df=3)
MEDIUM = bb.Beta(3, 3, lower=-1, upper=1)


def close_to(expected):
    return pytest.approx(expected, abs=1e-8, rel=1e-11)


def logistic(p):
    return bb.OnLogOddsScale(stats.logistic(np.log(p / (1 - p)), 0.5))


# From R's BayesFactor 0.9.12 and bfpwr 0.1.6, and from pingouin 0.7.
@pytest.mark.parametrize(
    ("test", "arguments", "options", "expected"),
    [
        (bb.ttest_from_t, (2.5, 30), {}, 0.99661674),
        (bb.ttest_from_t, (2.5, 30), {"alternative": "greater"}, 1.67821425),
        (bb.ttest_from_t, (2.5, 30), {"null_interval": (-0.1, 0.1)}, 0.85418312),
        (bb.ttest_from_t, (2.5, 20, 25), {}, 1.21445986),
        (bb.ttest_from_t, (2.5, 20, 25), {"prior": INFORMED}, 2.14291114),
        (bb.correlation_from_r, (0.4, 30), {}, 0.80637703),
        (bb.correlation_from_r, (0.4, 30), {"prior": MEDIUM}, 1.11417955),
        (bb.binomial_test, (15, 25), {}, -0.92933829),
        (bb.binomial_test, (15, 25), {"prior": logistic(0.5)}, -0.41570872),
        (bb.binomial_test, (15, 25), {"p": 0.3, "prior": logistic(0.3)}, 2.99526294),
    ],
)
def test_other_packages_values(test, arguments, options, expected):
    assert test(*arguments, **options).log_bf10 == pytest.approx(expected, abs=2e-8)


@pytest.mark.parametrize("seed", range(8))
def test_a_small_sweep(seed):
    assert sweep.run([seed]).misses == []


def test_data_against_the_direction_lose_nothing_to_cancellation():
    with mp.workdps(30):
        h0, h1 = (reference.correlation_evidence(-0.5, 500, 1, 1, h) for h in (0, [(0, 1)]))
        of_t = reference.t_log_bf_cauchy(-10, 199, 200, mp.sqrt(0.5), side=1)
    assert bb.correlation_from_r(-0.5, 500, alternative="greater").log_bf10 == close_to(h1 - h0)
    assert bb.ttest_from_t(-10, 200, alternative="greater").log_bf10 == close_to(of_t)


@settings(max_examples=20)
@given(st.floats(-0.999, 0.999), st.integers(3, 10**6), st.booleans())
def test_the_two_directions_average_to_the_two_sided_test(x, n, is_t):
    test, statistic = (bb.ttest_from_t, 50 * x**3) if is_t else (bb.correlation_from_r, x)
    sides = [test(statistic, n, alternative=side).log_bf10 for side in ("greater", "less")]
    assert np.logaddexp(*sides) - np.log(2) == close_to(test(statistic, n).log_bf10)


T = np.array([-300, -4, 0, 0.3, 2.5, 12, 1e5])[:, None]
N = np.array([3, 8, 40, 5000, 10**8])


@pytest.mark.parametrize(
    ("test", "likelihood", "data", "prior", "null"),
    [
        (bb.ttest_from_t, L.TStatistic, (T, N), bb.Cauchy(0, 0.05), 0),
        (bb.ttest_from_t, L.TStatistic, (T, N, 7), bb.StudentT(0, 2, df=5), 0),
        (bb.ttest_from_t, L.TStatistic, (T, N), bb.StudentT(0, 2, df=1e9), 0),
        (bb.ttest_from_t, L.TStatistic, (T, N), bb.Normal(0.4, 0.2), 0),
        (bb.correlation_from_r, L.Correlation, (T / (1 + abs(T)), N), MEDIUM, 0),
        (bb.binomial_test, L.Binomial, (np.rint(N * [[0], [0.3], [0.5]]), N), bb.Beta(0.5, 7), 0.5),
    ],
)
def test_point_null_forms_equal_quadrature(test, likelihood, data, prior, null):
    # A constant factor hides the likelihood from every shortcut.
    disguised = likelihood(*data) * L.Custom("1")
    models = {"H0": bb.Point(null), "H1": prior}
    expected = bb.compare(models, disguised).log_bf("H1", "H0")
    assert test(*data, prior=prior).log_bf10 == close_to(expected)
    assert bb.compare(models, likelihood(*data)).log_bf("H1", "H0") == close_to(expected)


RNG = np.random.default_rng(5)
SIZES = RNG.choice([12, 40, 3000], 3000)
SPIKE_AT_ZERO = bb.Mixture([bb.Point(0), bb.Beta(2, 2)], [0.5, 0.5])


@pytest.mark.parametrize(
    ("test", "data", "options"),
    [
        (bb.ttest_from_t, (RNG.standard_cauchy(3000), 25), {"prior": INFORMED}),
        (bb.ttest_from_t, (RNG.normal(0, 4, 3000), SIZES, 9), {"null_interval": (-0.1, 0.2)}),
        (bb.ttest_from_t, (RNG.normal(0, 1, 3000), 400), {"prior": bb.Discrete([-2, 2])}),
        (bb.ttest_from_t, (np.full(3000, 1.5), 25), {"alternative": "less"}),
        (bb.correlation_from_r, (np.tanh(RNG.normal(0, 2, 3000)), SIZES), {"alternative": "less"}),
        (bb.binomial_test, (RNG.binomial(SIZES, 0.1), SIZES), {"prior": SPIKE_AT_ZERO}),
    ],
)
def test_a_fitted_batch_equals_its_problems_done_one_by_one(test, data, options, monkeypatch):
    fitted = test(*data, **options)
    monkeypatch.setattr(bayes_factor, "_FEWEST_TO_FIT", np.inf)
    direct = test(*data, **options)
    assert not np.array_equal(fitted.log_bf10_error, direct.log_bf10_error)
    assert fitted.log_bf10 == close_to(direct.log_bf10)
    assert (abs(fitted.log_bf10 - direct.log_bf10) <= fitted.log_bf10_error).all()


def test_the_fit_declines_around_a_jump_and_keeps_to_its_budget():
    x, asked = np.linspace(-1, 1, 5001), []

    def exact(at, _):
        asked.append(at.size)
        return np.sin(at) + (at > 0.9999 / 3), np.zeros(at.size)

    value, _ = interpolate(exact, x, np.zeros(x.size, np.intp))
    assert sum(asked) <= x.size / 2
    known = ~np.isnan(value)
    assert 0.95 < known.mean() < 1
    assert value[known] == pytest.approx(exact(x[known], 0)[0], abs=1e-10)


@pytest.mark.parametrize(
    ("t", "n", "scale"),
    [(2.5, 30, 0.7), (0.05, 400, 0.7), (1.2, 8, 0.5), (2e5, 6000, 0.4), (6, 10**7, 30)],
)
def test_the_one_sided_form_is_within_its_error(t, n, scale):
    problem = np.array(t), np.array(n - 1.0), np.array(n * scale**2)
    (log_bf,), (error,) = opposite_side_log_bf(*problem)
    assert abs(log_bf - float(reference.t_log_bf_cauchy(t, n - 1, n, scale, -1))) <= error < 2e-9


@pytest.mark.parametrize("alternative", ["greater", "less"])
def test_one_sided_cauchy_tests_equal_quadrature_whether_or_not_the_form_declines(alternative):
    t, n = np.array([-40, -2, -1e-3, 0, 0.3, 3, 500])[:, None], [2, 3, 4, 9, 60, 10**6]
    ours = bb.ttest_from_t(t, n, alternative=alternative)
    nearly_cauchy = ours.with_prior(bb.StudentT(0, 0.5**0.5, df=1 + 1e-14))
    assert ours.log_bf10 == close_to(nearly_cauchy.log_bf10)
    medians = [result.posterior("H1").median() for result in (ours, nearly_cauchy)]
    assert medians[0] == pytest.approx(medians[1], rel=1e-7)
