"""Running statistics must give what the test gives on each leading part of the data."""

import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bayesbox as bb
from bayesbox import likelihoods as L


def on_each(test, count):
    def at(k):
        try:
            return test(k).log_bf10
        except ValueError:
            return np.nan

    return pytest.approx([at(k) for k in range(1, count + 1)], abs=1e-8, rel=1e-9, nan_ok=True)


@pytest.fixture
def frame():
    rng = np.random.default_rng(3)
    x = rng.normal(size=16)
    x[5] = np.nan
    return pd.DataFrame(
        {
            "x": x,
            "y": x + rng.normal(size=16),
            "arm": list("abbabaababbaabab"),
            "id": [0, 1, 0, 1, 2, 2, 3, 4, 5, 3, 5, 4, 6, 7, 7, 6],
            "won": rng.choice(["yes", "no"], 16),
            "events": rng.poisson(3, 16),
        }
    )


def test_values_from_the_integral_over_g():
    course = bb.sequential(bb.ttest, [0.9, 1.4, -0.2, 1.1, 2.3, 0.7, 1.8, 0.4], threshold=3)
    expected = [0.3595396054, 0.7590580670, 1.1701506419, 1.9448880576, 2.1433571303]
    assert course.log_bf10[-5:] == pytest.approx(expected, abs=1e-8)
    assert course.crossing == (5, 6, "H1")
    assert list(course.status[:2]) == ["too few values", "ok"]


@settings(max_examples=15, deadline=None, derandomize=True)
@given(
    st.integers(0, 999), st.sampled_from([(0, 1), (1e9, 1), (0, 1e200), (0, 1e-200)]), st.booleans()
)
def test_t_tests_at_any_offset_and_scale(seed, units, paired):
    (offset, scale), rng = units, np.random.default_rng(seed)
    x, y = offset + scale * rng.normal(size=(2, 12))
    x[rng.integers(12)], y = np.nan, y if paired else y[:7]
    options = {"paired": paired, "mu": 0.2 * scale}
    expected = on_each(lambda k: bb.ttest(x[:k], y[:k], **options), 12)
    assert bb.sequential(bb.ttest, x, y, **options).log_bf10 == expected


def test_a_constant_start_has_no_answer_and_no_warning():
    course = bb.sequential(bb.ttest, [0.3, 0.1 + 0.2, 0.3, 1.0, 2.0])
    assert list(course.status) == ["too few values", "no spread", "no spread", "ok", "ok"]


@pytest.mark.parametrize("noise", [1, 1e-6])
def test_correlations_even_when_nearly_perfect(noise):
    x, error = np.random.default_rng(1).normal(size=(2, 15))
    y = 5 - 2 * x + noise * error
    y[4] = np.nan
    course = bb.sequential(bb.correlation_test, x, y, alternative="less")
    assert course.log_bf10 == on_each(
        lambda k: bb.correlation_test(x[:k], y[:k], alternative="less"), 15
    )


@pytest.mark.parametrize(
    ("test", "columns", "options"),
    [
        (bb.ttest, ["x"], {"group": "arm", "levels": ("b", "a"), "alternative": "less"}),
        (bb.ttest, ["x", "y"], {"paired": True}),
        (bb.ttest, ["x"], {"group": "arm", "pair_by": "id"}),
        (bb.correlation_test, ["x", "y"], {}),
        (bb.binomial_test, ["won"], {"p": 0.3}),
        (bb.binomial_test, ["arm"], {"p": 0.3, "success": "a"}),
        (bb.ab_test, ["won"], {"group": "arm", "levels": ("b", "a"), "alternative": "greater"}),
        (bb.rate_test, ["events"], {"group": "arm"}),
        (bb.contingency_test, ["won", "arm"], {"sampling": "fixed_total"}),
    ],
)
def test_a_frame_arrives_row_by_row(frame, test, columns, options):
    course = bb.sequential(test, *columns, data=frame, **options)
    assert course.log_bf10 == on_each(lambda k: test(*columns, data=frame[:k], **options), 16)


def test_the_founding_comparison_flip_by_flip():
    models = {"M0": bb.Point(0.5), "M1": bb.Density("8*(1-theta)", 0.5, 1)}
    course = bb.sequential(bb.compare, models, "HHHHHT", model_prior={"M0": 0.8, "M1": 0.2})
    assert course.bf10[0] == pytest.approx(4 / 3)
    assert course.posterior_probability["M0"][-1] == pytest.approx(float(Fraction(112, 185)))
    assert course.crossing is None


def test_a_threshold_for_each_side_and_chosen_looks():
    # After k heads in n flips the Bayes factor is 2^n / ((n + 1) C(n, k)).
    course = bb.sequential(
        bb.binomial_test, "HT" * 8, looks=[4, 8, 16], threshold={"H1": 9, "H0": 2}
    )
    assert course.bf10 == pytest.approx([16 / 30, 256 / 630, 2**16 / (17 * 12870)])
    assert course.crossing == (1, 8, "H0")


@pytest.mark.parametrize(
    "steps",
    [
        lambda k: L.Poisson([3, 0, 5, 2][:k], [1, 2, 1.5, 1][:k]),
        lambda k: L.Exponential(1, [0.3, 2, 0.1, 0.7][:k]),
        lambda k: L.NormalEstimate([1, 3, 2, 4][:k], [1, 2, 0.5, 1][:k]),
        lambda k: L.StudentTEstimate([1, 3, 2, 4][:k], 1, df=3),
    ],
)
def test_a_batch_of_likelihoods_is_pooled_step_by_step(steps):
    models = {"a": bb.Point(2), "b": bb.Gamma(2, rate=1), "c": bb.Uniform(0, 9)}
    course = bb.sequential(bb.compare, models, steps(4), model="b", against="c")
    pooled = [bb.compare(models, steps(k).prod()) for k in range(1, 5)]
    assert course.log_bf10 == pytest.approx([each.log_bf("b", "c") for each in pooled], abs=1e-8)
    expected = [each.posterior_probability["a"] for each in pooled]
    assert course.posterior_probability["a"] == pytest.approx(expected)


def test_counts_are_added_up():
    daily = bb.sequential(bb.ab_test, [3, 5], [40, 50], [6, 9], [45, 50])
    assert daily.log_bf10 == pytest.approx(bb.ab_test([3, 8], [40, 90], [6, 15], [45, 95]).log_bf10)
    assert list(daily.n) == [85, 185]
    rolls = bb.sequential(bb.multinomial_test, [[0, 0, 0], [1, 4, 2], [0, 5, 1]])
    assert rolls.log_bf10[-1] == pytest.approx(bb.multinomial_test([1, 9, 3]).log_bf10)


def test_any_other_analysis_is_run_afresh(frame):
    estimates, ses = [0.3, 0.5, 0.1], [0.2, 0.2, 0.3]
    course = bb.sequential(bb.meta_analysis, estimates, ses, scale="d", labels=list("abc"))
    assert course.log_bf10 == on_each(
        lambda k: bb.meta_analysis(estimates[:k], ses[:k], scale="d"), 3
    )
    fits = bb.sequential(bb.regression, "y ~ x", frame, looks=[1, 10])
    assert np.isnan(fits.log_bf10[0])
    assert fits.log_bf10[1] == pytest.approx(bb.regression("y ~ x", frame[:10]).log_bf("x", "1"))


def test_a_file_serves_an_analysis_that_is_run_afresh(frame, tmp_path):
    frame[["arm", "x"]].to_csv(path := tmp_path / "rows.csv", index=False)
    course = bb.sequential(bb.anova, "x ~ .", path, looks=[8])
    assert course.log_bf10 == pytest.approx([bb.anova("x ~ arm", frame[:8]).log_bf("arm", "1")])


def test_a_long_sample_keeps_its_digits():
    x = 1e6 + np.random.default_rng(2).normal(size=100_000)
    course = bb.sequential(bb.ttest, x, mu=1e6)
    for n in (33_000, 100_000):
        assert course.log_bf10[n - 1] == pytest.approx(bb.ttest(x[:n], mu=1e6).log_bf10, abs=1e-8)


def test_the_result_prints_tabulates_and_pickles():
    course = pickle.loads(pickle.dumps(bb.sequential(bb.binomial_test, [True] * 40 + [None])))
    assert "at n = 7, for H1 (BF10 = 16)" in str(course)
    assert "1 dropped" in str(course)
    assert list(course.to_frame()["n"][-2:]) == [40, 40]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: bb.sequential("ttest", [1, 2]), "the function itself"),
        (lambda: bb.sequential(bb.ttest), "needs data"),
        (lambda: bb.sequential(bb.ttest, np.eye(3) + 1), "one study"),
        (lambda: bb.sequential(bb.ttest, [1, 2, np.inf]), "finite"),
        (lambda: bb.sequential(bb.ttest, [1, 2, 4], looks=[2, 9]), "last step"),
        (lambda: bb.sequential(bb.binomial_test, 5, 9), "not the totals"),
        (lambda: bb.sequential(bb.binomial_test, [3, 0], [2, 9]), "must not exceed"),
        (lambda: bb.sequential(bb.binomial_test, []), "at least one"),
        (lambda: bb.sequential(bb.compare, {"a": bb.Point(0.5)}, "HT"), "two models"),
        (lambda: bb.sequential(bb.compare, {}, L.Binomial(2, 5)), "flat batch"),
    ],
)
def test_bad_input_is_refused(call, words):
    with pytest.raises(bb.InputError, match=words):
        call()
