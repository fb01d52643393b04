"""The densities of t and r, against their definitions in mpmath."""

import pickle

import mpmath as mp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate

import bayesbox as bb
from bayesbox import likelihoods as L
from bayesbox.numerics.kernel import Points
from tests.analyses.densities import log_r_density, log_t_density


def log_density(likelihood, theta):
    return bb.update(bb.Point(theta), likelihood).log_marginal_likelihood


def close_to(expected):
    return pytest.approx(float(expected), abs=1e-10, rel=1e-12)


@pytest.mark.parametrize(
    ("t", "n", "effect"),
    [
        (2.5, 30, 0.4),
        (4.5, 2, -3),
        (0, 2, 1),
        (-3, 16, 2.5),
        (2, 400, 3),
        (1e4, 3, 1e-3),
        (1e8, 4, 4e7),
        (-1e4, 10**9, -0.31624),
        (1e6, 10**9, 31.623),
        (50, 10**8, -1e-4),
    ],
)
def test_t_density(t, n, effect):
    with mp.workdps(40):
        expected = log_t_density(t, n - 1, effect * mp.sqrt(n))
    assert log_density(L.TStatistic(t, n), effect) == close_to(expected)


@settings(max_examples=25)
@given(st.floats(-40, 40), st.integers(1, 60), st.integers(2, 60), st.floats(-8, 8))
def test_two_sample_t_density(t, n1, n2, effect):
    with mp.workdps(25):
        expected = log_t_density(t, n1 + n2 - 2, effect * mp.sqrt(mp.mpf(n1 * n2) / (n1 + n2)))
    assert log_density(L.TStatistic(t, n1, n2), effect) == close_to(expected)


@pytest.mark.parametrize("n", [3, 4, 11, 30, 31, 200, 10**9])
@pytest.mark.parametrize(
    ("r", "rho"), [(0.3, 0.30001), (0.9, -0.99), (0, 0.5), (1e-12 - 1, 1.0001e-12 - 1)]
)
def test_r_density(r, rho, n):
    with mp.workdps(40):
        expected = log_r_density(r, n, rho)
    assert log_density(L.Correlation(r, n), rho) == close_to(expected)


@pytest.mark.parametrize("n", [4, 9, 50])
def test_densities_integrate_to_one_over_the_statistic(n):
    angle = np.linspace(-np.pi / 2, np.pi / 2, 4001)[1:-1]
    of_r = np.exp(log_density(L.Correlation(np.sin(angle), n), 0.4)) * np.cos(angle)
    of_t = np.exp(log_density(L.TStatistic(np.tan(angle), n), 0.4)) / np.cos(angle) ** 2
    assert integrate.trapezoid([of_r, of_t], angle) == pytest.approx([1, 1], abs=1e-5)


def test_kernels_vanish_at_the_ends_without_nan():
    of_t, of_r = L.TStatistic(3, 10**9).curve, L.Correlation(0.5, 5).curve
    with np.errstate(all="ignore"):
        far = of_t.log_at(Points(0.0, np.array([-np.inf, -1e300, -1e100, 1e100, np.inf])))
        near_one = of_r.log_at(Points(1.0, np.array([-1e-100, -1e-150, 0])))
    assert (far < -1e200).all()
    assert near_one[0] - near_one[1] == pytest.approx(2 * np.log(1e50))
    assert near_one[2] == -np.inf


def test_pooling_a_batch_multiplies_its_densities():
    studies = L.TStatistic([1.2, 2.3, -0.4], [5, 50, 500], 40)
    assert log_density(studies.prod(), 0.3) == close_to(log_density(studies, 0.3).sum())


@pytest.mark.parametrize("likelihood", [L.TStatistic([2.5, 1], 20, 25), L.Correlation(-0.4, 30)])
def test_text_and_pickle_rebuild_a_likelihood(likelihood):
    for copy in (eval(repr(likelihood), vars(L)), pickle.loads(pickle.dumps(likelihood))):
        assert np.array_equal(log_density(copy, 0.2), log_density(likelihood, 0.2))


@pytest.mark.parametrize(
    ("family", "arguments", "message"),
    [
        (L.TStatistic, (2, 1), "n1"),
        (L.TStatistic, (2, 1, 1), "n1 \\+ n2"),
        (L.TStatistic, ([1, np.nan], 9), "index 1"),
        (L.Correlation, (1, 30), "strictly"),
        (L.Correlation, (0.5, 2), "at least 3"),
    ],
)
def test_bad_arguments_are_refused(family, arguments, message):
    with pytest.raises(bb.InputError, match=message):
        family(*arguments)
