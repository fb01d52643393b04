import pickle

import numpy as np
import pytest
from scipy import stats

import bayesbox as bb
from bayesbox.errors import BatchWarning
from tests.linear.reference import brute_force, factorial
from tests.linear.test_g_prior import exact_log_bf


def test_r2_broadcasts():
    r2, p = np.array([[0.0], [0.98]]), np.array([1, 5])
    exact = [[exact_log_bf(x, 1 - x, 19_999, k, 2500) for k in p.tolist()] for (x,) in r2.tolist()]
    result = bb.regression_from_r2(r2, 20_000, p)
    np.testing.assert_allclose(result.log_bf10, exact, rtol=1e-11, atol=1e-8)
    assert len(result.to_frame()) == 4


def test_f_gives_what_the_raw_data_give():
    data = factorial(a=4, repeats=5)
    f = stats.f_oneway(*(group["y"] for _, group in data.groupby("a"))).statistic
    result = bb.anova_from_f(f, 5, 4)
    assert result.log_bf10 == pytest.approx(brute_force(data, "a"), abs=2e-7)
    assert "F(3, 16)" in str(result)


def test_many_scales_at_once_after_pickling():
    stored = pickle.loads(pickle.dumps(bb.regression_from_r2(0.3, 50, 3)))
    each = [bb.regression_from_r2(0.3, 50, 3, scale=r).log_bf10 for r in (0.1, 1)]
    np.testing.assert_allclose(stored.with_scale([0.1, 1]).log_bf10, each)


def test_degenerate_rows_have_a_status():
    with pytest.warns(BatchWarning):
        result = bb.regression_from_r2([0.3, 1, np.nan], 50, 3)
    assert result.status.tolist() == ["ok", "perfect fit", "missing"]
    assert np.isnan(result.bf10).tolist() == [False, True, True]


@pytest.mark.parametrize(
    ("test", "arguments", "message"),
    [
        (bb.regression_from_r2, (30, 50, 3), "r2 must lie between 0 and 1; got 30"),
        (bb.regression_from_r2, (0.5, [9, 4], 3), "got 4 and 3 at index 1"),
        (bb.regression_from_r2, (1, 50, 3), "fit perfectly"),
        (bb.anova_from_f, (-1, 10, 3), "not negative"),
        (bb.anova_from_f, (2, 10.5, 3), "n_per_group must be a whole number"),
        (bb.anova_from_f, (2, 10, 1), "n_groups"),
    ],
)
def test_refusals(test, arguments, message):
    with pytest.raises(ValueError, match=message):
        test(*arguments)


@pytest.mark.parametrize("test", [bb.regression_from_r2, bb.anova_from_f])
def test_any_missing_figure_spoils_only_its_own_test(test):
    with pytest.warns(bb.BatchWarning):
        result = test([0.3, np.nan, 0.3, 0.3], [50, 50, np.nan, 50], [3, 3, 3, np.nan])
    assert result.status.tolist() == ["ok", "missing", "missing", "missing"]
    assert result.log_bf10[0] == pytest.approx(test(0.3, 50, 3).log_bf10)
