"""Raw samples: axes, missing values, number types and rounding."""

import mpmath as mp
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bayesbox as bb
from tests.analyses import reference

X, Y = np.random.default_rng(1).normal([[0.8], [0]], 1, (2, 12))
TESTS = [bb.ttest, lambda x, y: bb.ttest(x, y, paired=True), bb.correlation_test]


def same(result):
    return pytest.approx(result.log_bf10, abs=1e-9)


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
def test_samples_give_scipys_statistics(alternative):
    side = {"alternative": alternative}
    one, paired = stats.ttest_1samp(X, 0.3).statistic, stats.ttest_rel(X, Y).statistic
    two, r = stats.ttest_ind(X - 0.3, Y[:7]).statistic, stats.pearsonr(X, Y).statistic
    assert bb.ttest(X, mu=0.3, **side).log_bf10 == same(bb.ttest_from_t(one, 12, **side))
    assert bb.ttest(X, Y, paired=True, **side).log_bf10 == same(bb.ttest_from_t(paired, 12, **side))
    assert bb.ttest(X, Y[:7], mu=0.3, **side).log_bf10 == same(bb.ttest_from_t(two, 12, 7, **side))
    assert bb.correlation_test(X, Y, **side).log_bf10 == same(bb.correlation_from_r(r, 12, **side))


def test_summaries_equal_their_samples():
    of_x, of_y = ((s.mean(), s.std(ddof=1), s.size) for s in (X, Y[:7]))
    assert bb.ttest_from_stats(*of_x, mu=0.3).log_bf10 == same(bb.ttest(X, mu=0.3))
    greater = bb.ttest_from_stats(*of_x, *of_y, alternative="greater")
    assert greater.log_bf10 == same(bb.ttest(X, Y[:7], alternative="greater"))


@pytest.mark.parametrize("test", [bb.ttest, bb.correlation_test])
def test_a_batch_along_any_axis_equals_a_loop(test):
    block = np.random.default_rng(2).normal(size=(2, 12, 3))
    block[0, 4, 1] = np.nan
    looped = [[test(block[i, :, j], Y).log_bf10 for j in range(3)] for i in range(2)]
    result = test(block, Y, axis=1)
    assert result.log_bf10 == pytest.approx(np.array(looped), abs=1e-10)
    assert result.dropped.tolist() == [[0, 1, 0], [0, 0, 0]]


@pytest.mark.parametrize("test", TESTS[1:])
def test_incomplete_pairs_are_dropped_whole(test):
    result = test(np.r_[X, np.nan, 1e18], pd.array([*Y, 5, None], dtype="Float64"))
    assert (result.log_bf10, result.n, result.dropped) == (same(test(X, Y)), 12, 2)
    assert "after dropping 2" in str(result)


def test_independent_groups_lose_only_their_own_missing_values():
    result = bb.ttest(np.ma.array([*X, 99], mask=[0] * 12 + [1]), [None, *Y])
    assert (result.log_bf10, result.n, result.dropped) == (same(bb.ttest(X, Y)), 24, 2)


@pytest.mark.parametrize("test", TESTS)
@pytest.mark.parametrize(
    "change",
    [
        lambda v: v.astype(np.uint8),
        lambda v: v.astype(np.float32),
        lambda v: v * 1e200,
        lambda v: v * 1e-200,
        lambda v: v / 64 + 1e9,
    ],
)
def test_type_unit_and_origin_do_not_matter(test, change):
    x, y = np.array([[200.0, 3, 250, 17, 90, 121, 77], [255, 0, 140, 60, 201, 35, 180]])
    assert test(change(x), change(y)).log_bf10 == same(test(x, y))


def test_small_integer_sizes_do_not_wrap():
    assert bb.ttest_from_t(2, np.uint8(200), np.uint8(150)).log_bf10 == same(
        bb.ttest_from_t(2, 200, 150)
    )
    assert bb.binomial_test(np.int8(100), np.int8(127)).log_bf10 == same(bb.binomial_test(100, 127))


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_rounding_is_neither_spread_nor_scatter(kind):
    x, y = np.array([[1.1, 2.2, 3.3, 4.4, 8.8], [1.0, 2.1, 3.2, 4.3, 8.7]], kind)
    for call in (
        lambda: bb.ttest(x, y, paired=True),
        lambda: bb.correlation_test(x, x / y * y / x),
    ):
        with pytest.raises(bb.NoAnswerError, match="spread"):
            call()
    with pytest.raises(bb.NoAnswerError, match="perfect"):
        bb.correlation_test(x, y)


@pytest.mark.parametrize("alternative", ["two-sided", "less"])
def test_a_nearly_perfect_correlation_keeps_its_digits(alternative):
    y = -X + 2e-7 * Y
    with mp.workdps(50):
        a, b = (mp.matrix(list(v)) - mp.fsum(v) / 12 for v in (X, y))
        r = mp.fdot(a, b) / mp.norm(a) / mp.norm(b)
        models = reference.hypotheses(0, (-1, 1), alternative)
        h0, h1 = (reference.correlation_evidence(r, 12, 1, 1, model) for model in models)
    result = bb.correlation_test(X, y, alternative=alternative)
    assert result.log_bf10 == pytest.approx(float(h1 - h0), abs=1e-8)
    assert result.log_marginal_likelihood["H1"] == pytest.approx(float(h1), abs=1e-8)


def test_one_constant_group_is_no_obstacle():
    t = X.mean() / np.sqrt(X.var(ddof=1) * 11 / 15 * (1 / 12 + 1 / 5))
    assert bb.ttest(X, np.zeros(5)).log_bf10 == same(bb.ttest_from_t(t, 12, 5))


@pytest.mark.parametrize("test", [lambda x: bb.ttest(x), lambda x: bb.correlation_test(x, Y)])
def test_flat_and_empty_columns_leave_the_others_alone(test):
    with pytest.warns(bb.BatchWarning) as caught:
        result = test(np.column_stack([X, np.full(12, 0.1), np.full(12, np.nan)]))
    assert len(caught) == 1
    assert result.status.tolist() == ["ok", "no spread", "too few values"]
    assert result.log_bf10[0] == same(test(X))
    for values in (result.bf10, result.posterior("H1").mean(), result.posterior().median()):
        assert np.isnan(values).tolist() == [False, True, True]


def test_missing_summaries_have_a_status():
    with pytest.warns(bb.BatchWarning):
        results = [
            bb.ttest_from_t([2, np.nan, 2], [9, 9, np.nan]),
            bb.ttest_from_stats([1, 1, np.nan], [1, np.nan, 1], 9),
            bb.correlation_from_r([0.5, np.nan, 0.5], [9, 9, np.nan]),
            bb.binomial_test([2, np.nan, 2], [9, 9, np.nan]),
        ]
    for result in results:
        assert result.status.tolist() == ["ok", "missing", "missing"]


def test_a_correlation_matrix_has_no_answer_on_its_diagonal_only():
    with pytest.warns(bb.BatchWarning):
        result = bb.correlation_from_r(np.corrcoef(X, Y), 12)
    assert result.status.tolist() == [["perfect fit", "ok"], ["ok", "perfect fit"]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bb.ttest([1, 2, np.inf]), "x must be finite; got inf at index 2"),
        (lambda: bb.ttest(X, Y[:5], paired=True), "12 and 5"),
        (lambda: bb.ttest(X, paired=True), "needs y"),
        (lambda: bb.ttest(X, 0), "single number"),
        (lambda: bb.ttest("score"), "data="),
        (lambda: bb.ttest(X, by="arm"), "data="),
        (lambda: bb.ttest([]), "too few"),
        (lambda: bb.ttest(10**18 + np.array([1000, 5000, 9000])), "Subtract"),
        (lambda: bb.ttest([[1, 2], [3]]), "x must be"),
        (lambda: bb.ttest(np.ones((4, 2)), axis=2), "axis"),
        (lambda: bb.ttest(np.ones((4, 2)), np.ones((4, 3))), "broadcast"),
        (lambda: bb.ttest_from_stats(1, 1, 9, 2, 1), "n2"),
        (lambda: bb.ttest_from_stats(1, -1, 9), "std1"),
        (lambda: bb.correlation_from_r(1.2, 9), "1.2"),
        (lambda: bb.binomial_test([3, 12], 10), "12 and 10 at index 1"),
        (lambda: bb.binomial_test(3), "trials"),
        (lambda: bb.binomial_test(3, 10, p=1), "p must"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_frame_of_nullable_columns_drops_its_missing_values():
    frame = pd.DataFrame({"a": [1.5, 0.5, 2, 4], "b": pd.array([1, 4, None, 7], dtype="Int8")})
    result = bb.ttest(frame)
    assert result.dropped.tolist() == [0, 1]
    assert result.log_bf10[1] == same(bb.ttest([1, 4, 7]))


def test_the_diagonal_of_a_single_precision_matrix_is_a_perfect_fit():
    with pytest.warns(bb.BatchWarning):
        result = bb.correlation_from_r(np.float32([1 - 6e-8, 1 + 1.2e-7, 0.9999]), 20)
    assert result.status.tolist() == ["perfect fit", "perfect fit", "ok"]
