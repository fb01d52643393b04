import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import bayesbox as bb
from tests.counts import reference


def test_agrees_with_the_proportion_test_of_bayesfactor():
    result = bb.rate_test(30, 100, 15, 80, prior=stats.logistic(0, 0.5))
    assert result.log_bf10 == pytest.approx(-0.03362742, abs=1e-8)


def test_marginal_likelihood_is_the_binomial_probability():
    result = bb.rate_test([0, 30, 4e6], 100, [7, 15, 3.2e6], 80)
    expected = stats.binom.logpmf([7, 15, 3.2e6], [7, 45, 7.2e6], 80 / 180)
    assert result.log_marginal_likelihood["H0"] == pytest.approx(expected, abs=1e-7)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 10**9), st.integers(0, 10**9), st.floats(0.01, 100), st.integers(-250, 250))
def test_swapping_groups_swaps_sides_in_any_unit(a, b, ratio, power):
    unit = 10.0**power
    greater = bb.rate_test(a, 1, b, ratio, alternative="greater")
    less = bb.rate_test(b, ratio * unit, a, unit, alternative="less")
    assert greater.log_bf10 == pytest.approx(less.log_bf10, abs=1e-8, rel=1e-11)


def test_a_billion_events_in_the_wrong_direction_keep_their_digits():
    result = bb.rate_test(1e9, 1, 1e8, 1, alternative="greater")
    # The likelihood falls from ψ = 0 at a rate of half the difference in counts.
    expected = np.log(2 * stats.norm.pdf(0) / 4.5e8)
    assert result.log_bf10 == pytest.approx(expected, abs=1e-8)


def test_small_integer_types_do_not_overflow():
    small = bb.rate_test(*np.array([200, 100, 250, 90], np.uint8))
    expected = reference.log_bf(
        *reference.rates(200, 100, 250, 90), reference.normal(0, 1), "two-sided"
    )
    assert (small.log_bf10, small.n) == (pytest.approx(expected, abs=1e-8), 450)


def test_a_missing_figure_spoils_only_its_own_test():
    with pytest.warns(bb.BatchWarning, match="1 of 2"):
        result = bb.rate_test([20, 20], [100, np.nan], 31, 80, prior=bb.Normal(0.4, 0.3))
    assert list(result.status) == ["ok", "missing"]
    assert result.log_bf10 == pytest.approx([2.16631797, np.nan], nan_ok=True)


def test_data_are_totalled_in_the_order_of_levels():
    data = pd.DataFrame(
        {"n": [11, 9, 31, None], "t": [60, 40, 80, 5], "site": ["old", "old", "new", "new"]}
    )
    options = {"data": data, "group": "site", "prior": bb.Normal(0.4, 0.3)}
    result = pickle.loads(pickle.dumps(bb.rate_test("n", "t", levels=("old", "new"), **options)))
    assert (result.log_bf10, result.dropped) == (pytest.approx(2.16631797), 1)
    assert "the rate in B (new) equals that in A (old)" in repr(result)
    with pytest.raises(bb.InputError, match="levels="):
        bb.rate_test("n", "t", **options)


@pytest.mark.parametrize(
    ("figures", "words"),
    [
        ((3, 0, 4, 1), "exposure_a must be positive"),
        ((3, 1, 4.5, 1), "count_b must be a whole number"),
        ((3, 1, 4), "exposure_b is missing"),
        (([1, 2], 1, [1, 2, 3], 1), "count_b has shape"),
    ],
)
def test_refusals(figures, words):
    with pytest.raises(bb.InputError, match=words):
        bb.rate_test(*figures)
