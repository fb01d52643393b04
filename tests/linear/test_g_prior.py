import mpmath as mp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bayesbox.numerics.integrals.g_prior import g_prior_log_bf


def exact_log_bf(explained, unexplained, total_df, p, g_scale, prior_df=1):
    """The defining integral over log g, at 30 digits, wherever a scan finds the integrand."""
    with mp.workdps(30):
        left = mp.mpf(unexplained) / (mp.mpf(explained) + unexplained)
        h, a = mp.mpf(total_df) / 2, mp.mpf(prior_df) / 2
        b = a * g_scale

        def log_f(u):
            g = mp.exp(u)
            return (h - p / 2) * mp.log1p(g) - h * mp.log1p(g * left) + a * (mp.log(b) - u) - b / g

        scan = {u: log_f(u) for u in range(-30, 100)}
        peak = max(scan.values())
        live = [u for u, value in scan.items() if value > peak - 40]
        breaks = mp.arange(live[0] - 1, live[-1] + 2, min(2, 6 / mp.sqrt(p + prior_df)))
        breaks.append(live[-1] + 2)
        area = mp.quad(lambda u: mp.exp(log_f(u) - peak), breaks, method="gauss-legendre")
        return float(peak + mp.log(area) - mp.loggamma(a))


def assert_right(*problem, prior_df=1):
    log_bf, error = g_prior_log_bf(*problem, prior_df=prior_df)
    assert error <= 1e-8 + 1e-11 * abs(log_bf)
    assert abs(log_bf - exact_log_bf(*problem, prior_df)) <= error


@pytest.mark.parametrize(
    "problem",
    [
        (10.45**2, 1, 2, 1, 1),
        (3.4**2, 1e9 - 1, 1e9, 1, 5e8),
        (1, 1e-12, 9e6, 134, 1e6),
        (1, 1e-10, 137, 136, 17),
        (0, 1, 9e6, 200, 1e6),
        (0.6, 0.4, 1000, 200, 1e-6),
        (0.34, 0.66, 79, 3, 1e-10),
    ],
)
def test_extremes(problem):
    assert_right(*problem)


def powers_of_ten(low, high):
    return st.floats(low, high).map(lambda exponent: 10**exponent)


@settings(max_examples=15)
@given(
    f=powers_of_ten(-2, 5),
    df=powers_of_ten(0, 6).map(round),
    p=st.sampled_from([1, 2, 7, 60]),
    scale=powers_of_ten(-3, 1),
    prior_df=st.sampled_from([1, 3, 40]),
)
def test_the_error_estimate_covers_the_error(f, df, p, scale, prior_df):
    assert_right(f * p, df, df + p, p, (df + p + 1) * scale**2, prior_df=prior_df)


def test_a_batch_equals_a_loop_and_a_bad_row_spoils_no_other():
    t = np.array([0, 2.5, np.nan, 40, np.inf, 3])
    n = np.array([2, 30, 30, 12, 30, 1e6])
    batch, _ = g_prior_log_bf(t**2, n - 1, n, 1, n / 2)
    loop = [g_prior_log_bf(t**2, n - 1, n, 1, n / 2)[0] for t, n in zip(t, n, strict=True)]
    np.testing.assert_allclose(batch, loop, rtol=1e-13, atol=1e-13)
    assert np.isnan(batch).tolist() == [False, False, True, False, True, False]


@pytest.mark.parametrize("problem", [(1, 1e3, 1e9, 6000, 1e12), (0, 1, 1e7, 4000, 1e6)])
def test_a_narrow_peak_stays_on_the_grid(problem):
    log_bf, error = g_prior_log_bf(*problem, prior_df=[1, 1e4])
    assert (error < 1e-8 + 1e-11 * abs(log_bf)).all()
    assert abs(log_bf[1] - exact_log_bf(*problem, 1e4)) <= error[1]


def test_huge_prior_df_tends_to_a_fixed_g():
    log_bf, error = g_prior_log_bf(0, 1, 2, 1, 2, prior_df=1e9)
    assert abs(log_bf + np.log(3) / 2) <= error < 1e-4
