import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

import bayesbox as bb
from tests.counts import sweep

STANDARD = bb.Normal(0, 1)


@pytest.mark.parametrize(
    ("figures", "alternative", "expected"),
    [
        ((1, 3, 2, 6), "two-sided", -0.18417609301915402),
        ((0, 196, 0, 74), "two-sided", -0.09085254567320923),
        ((0, 0, 31, 40), "two-sided", 0.027704207943533996),
        ((647067, 8722937, 687046, 9227627), "two-sided", -3.8483688706323846),
        ((5, 9620617, 15, 8701953), "two-sided", 0.7618234337833769),
        ((2754259, 8971529, 1, 15), "less", 1.3061940932109888),
        ((26599, 84333, 20656, 85392), "greater", -8.271910103455825),
    ],
)
def test_agrees_with_nested_rules_in_extended_precision(figures, alternative, expected):
    result = bb.ab_test(*figures, baseline_prior=STANDARD, alternative=alternative)
    assert result.log_bf10 == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("seed", range(30))
def test_the_quick_rule_agrees_with_the_general_integrator(seed):
    rng = np.random.default_rng(seed)
    figures, baseline = (
        sweep.two_groups(rng),
        bb.Normal(rng.normal(0, 3), sweep.between(rng, 0.01, 100)),
    )
    options = {"prior": sweep.any_prior(rng).given, "alternative": sweep.any_side(rng)}
    quick = bb.ab_test(*figures, baseline_prior=baseline, **options)
    general = bb.ab_test(*figures, baseline_prior=baseline.truncate(-1e12, 1e12), **options)
    assert quick.log_bf10 == pytest.approx(general.log_bf10, abs=1e-8, rel=1e-11)


def test_finite_priors_give_a_plain_sum():
    betas, psis = np.array([-2, -1, 0.5]), np.array([[0], [-0.5], [1]])
    likelihood = stats.binom.pmf(3, 10, special.expit(betas - psis / 2))
    likelihood *= stats.binom.pmf(8, 12, special.expit(betas + psis / 2))
    result = bb.ab_test(
        3, 10, 8, 12, prior=bb.Discrete([-0.5, 1]), baseline_prior=bb.Discrete(betas)
    )
    expected = {"H0": likelihood[0].mean(), "H1": likelihood[1:].mean()}
    assert dict(result.marginal_likelihood) == pytest.approx(expected, rel=1e-12)
    gain = special.expit(betas + 0.5) - special.expit(betas - 0.5)
    loss = (gain * likelihood[2]).sum() / likelihood[1:].sum()
    assert result.expected_loss().choosing_a == pytest.approx(loss, rel=1e-10)
    assert "without point masses" in repr(result)


@pytest.mark.parametrize(
    "baseline",
    [
        stats.norm(0, 1),
        bb.Density("exp(-theta^2/2)", -np.inf, np.inf, normalize=True),
        bb.Mixture([STANDARD.truncate(upper=0), STANDARD.truncate(lower=0)], [0.5, 0.5]),
    ],
)
def test_the_baseline_prior_may_be_any_distribution(baseline):
    result = bb.ab_test(1, 3, 2, 6, baseline_prior=baseline)
    assert result.log_bf10 == pytest.approx(-0.18417609301915402, abs=1e-8)
    assert result.lift() == pytest.approx(bb.ab_test(1, 3, 2, 6, baseline_prior=STANDARD).lift())


def test_rival_baselines_give_narrow_peaks_that_are_all_found():
    figures, betas = (10**6, 10**7, 1, 10), special.logit(0.1) + np.array([-0.7, 0.7, 0.1])
    apart = bb.ab_test(*figures, baseline_prior=bb.Point(betas)).marginal_likelihood["H1"]
    together = bb.ab_test(*figures, baseline_prior=bb.Discrete(betas)).marginal_likelihood["H1"]
    assert together == pytest.approx(apart.mean(), rel=1e-8, abs=0)


def test_an_inexact_inner_integral_shows_in_the_error():
    rough = bb.Density(lambda x: 1 + 1e-4 * np.sin(1e7 * x), -4, 4, normalize=True)
    result = bb.ab_test(3, 10, 8, 10, prior=bb.Point(1), baseline_prior=rough)
    smooth = bb.ab_test(3, 10, 8, 10, prior=bb.Point(1), baseline_prior=bb.Uniform(-4, 4))
    assert 1e-9 < abs(result.log_bf10 - smooth.log_bf10) < result.log_bf10_error < 0.01


def joint_mass(figures, weight=lambda a, b: 1, ratio=np.inf):
    """∬ weight · likelihood · default priors where p_B ≤ ratio · p_A, over the two log odds."""
    y_a, n_a, y_b, n_b = figures
    nodes, weights = np.polynomial.legendre.leggauss(300)
    reach = 12 * np.sqrt(1 / (y_a + 0.02) + 1 / (n_a - y_a + 0.02))
    x_a = special.logit((y_a + 0.5) / (n_a + 1)) + reach * np.linspace(-1, 1, 1201)[:, None]
    top = np.minimum(special.logit(np.minimum(ratio * special.expit(x_a), 1)), x_a + 9)
    half = np.maximum(top - (x_a - 9), 0) / 2
    x_b = top - half + half * nodes
    p_a, p_b = special.expit(x_a), special.expit(x_b)
    log = special.xlogy(y_a, p_a) + special.xlog1py(n_a - y_a, -p_a) - (x_b - x_a) ** 2 / 2
    log += special.xlogy(y_b, p_b) + special.xlog1py(n_b - y_b, -p_b) - (x_a + x_b) ** 2 / 800
    level = sum(
        special.xlogy(y, y / n) + special.xlog1py(n - y, -y / n)
        for y, n in (figures[:2], figures[2:])
    )
    return (np.exp(log - level) * weight(p_a, p_b) * half * weights).sum()


@pytest.mark.parametrize("figures", [(120, 2400, 156, 2400), (3, 10, 8, 10), (0, 196, 2, 74)])
def test_estimates_agree_with_a_product_rule(figures):
    result, total = bb.ab_test(*figures, alternative="less"), joint_mass(figures)
    below = [joint_mass(figures, ratio=1 + lift) / total for lift in result.lift(0.9)]
    assert below == pytest.approx([0.5, 0.05, 0.95], abs=1e-6)
    assert 1 - result.probability_b_better() == pytest.approx(joint_mass(figures, ratio=1) / total)
    choosing_b = joint_mass(figures, lambda a, b: a - b, ratio=1) / total
    choosing_a = choosing_b + joint_mass(figures, lambda a, b: b - a) / total
    assert result.expected_loss() == pytest.approx((choosing_a, choosing_b))


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.lists(st.integers(0, 10**7), min_size=4, max_size=4))
def test_swapping_groups_or_outcomes_swaps_sides(cells):
    y_a, f_a, y_b, f_b = cells
    greater = bb.ab_test(y_a, y_a + f_a, y_b, y_b + f_b, alternative="greater").log_bf10
    less = bb.ab_test(
        [y_b, f_a], [y_b + f_b, y_a + f_a], [y_a, f_b], [y_a + f_a, y_b + f_b], alternative="less"
    )
    assert less.log_bf10 == pytest.approx([greater] * 2, abs=2e-8, rel=1e-11)


def test_a_batch_equals_its_members_and_survives_a_missing_one():
    counts, scales = np.array([0, 120, np.nan]), np.array([[1.0], [10.0]])
    with pytest.warns(bb.BatchWarning) as caught:
        batch = bb.ab_test(counts, 2400, 156, 2400, baseline_prior=bb.Normal(0, scales))
    assert len(caught) == 1

    def figures(r):
        return np.array([r.log_bf10, r.probability_b_better(), *r.lift(), *r.expected_loss()])

    found = figures(batch)
    assert np.isnan(found[..., 2]).all()
    for row, column in np.ndindex(2, 2):
        alone = bb.ab_test(
            counts[column], 2400, 156, 2400, baseline_prior=bb.Normal(0, scales[row, 0])
        )
        assert found[:, row, column] == pytest.approx(figures(alone), rel=1e-7)


def test_a_lift_that_rounding_would_blur_is_refused_alone():
    result = bb.ab_test(5, 100, 9, 100, baseline_prior=bb.Normal(-3, [1e-9, 1]))
    with pytest.warns(bb.BatchWarning, match="not converged"):
        assert np.isnan(result.lift().median).tolist() == [True, False]
    with pytest.raises(bb.InputError, match="p must be"):
        result.lift(95)


def test_overflow_in_the_counts_or_the_bayes_factor():
    assert bb.ab_test(*np.array([30, 200, 80, 200], np.uint8)).n == 400
    huge = bb.ab_test(
        np.int32(10**8), np.int32(2 * 10**9), np.int32(2 * 10**8), np.int32(2 * 10**9)
    )
    assert huge.lift().median == pytest.approx(1, abs=1e-6)
    assert huge.bf10 == np.inf
    assert "inf" not in repr(huge)


def test_every_layout_of_data_gives_the_same_test():
    expected = bb.ab_test(3, 10, 8, 10, alternative="greater").log_bf10
    rows = pd.DataFrame(
        {"arm": ["old"] * 11 + ["new"] * 10, "bought": [*"yyynnnnnnn", None, *"yyyyyyyynn"]}
    )
    order = {"group": "arm", "levels": ("old", "new"), "alternative": "greater"}
    by_trial = bb.ab_test("bought", data=rows, success="y", **order)
    by_arm = bb.ab_test("y", "n", data={"arm": ["new", "old"], "y": [8, 3], "n": [10, 10]}, **order)
    days = {"ya": [1, 2], "na": [5, 5], "yb": [4, 4], "nb": [4, 6]}
    wide = bb.ab_test(*days, data=days, alternative="greater")
    assert [r.log_bf10 for r in (by_trial, by_arm, wide)] == pytest.approx([expected] * 3)
    assert by_trial.dropped == 1
    assert repr(pickle.loads(pickle.dumps(by_trial))) == repr(by_trial)


def test_a_segment_without_one_group_has_no_answer():
    data = {"site": ["x", "x", "y"], "arm": ["a", "b", "a"], "y": [3, 8, 1], "n": [10, 10, 10]}
    with pytest.warns(bb.BatchWarning):
        frame = bb.ab_test("y", "n", data=data, group="arm", by="site").to_frame()
    assert frame[["site", "status"]].values.tolist() == [["x", "ok"], ["y", "too few values"]]


@pytest.mark.parametrize(
    ("figures", "options", "words"),
    [
        ((11, 10, 1, 10), {}, "successes_a must not exceed trials_a; got 11 and 10"),
        ((1, 10, 0.3, 10), {}, "successes_b must be a whole number"),
        ((1, 10, 1, 10), {"baseline_prior": 3}, "baseline_prior"),
        (([1, 2], 10, 1, 10), {"baseline_prior": bb.Normal(0, [1, 2, 3])}, "baseline_prior has"),
        ((1, 10, 1, 10), {"group": "arm"}, "needs data="),
        (("y", "n"), {"data": {"y": [1], "n": [2]}}, "give group="),
    ],
)
def test_refusals(figures, options, words):
    with pytest.raises(bb.InputError, match=words):
        bb.ab_test(*figures, **options)


def test_equal_groups_print_a_median_of_zero_rather_than_noise():
    text = str(bb.ab_test(5, 10, 5, 10))
    assert "median 0, 95%" in text
    assert "median 0%, 95%" in text
