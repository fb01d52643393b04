import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.special import logsumexp

import bayesbox as bb
from bayesbox.analyses.linear import factorial as routes
from bayesbox.analyses.linear.sampling import Estimate, integrate
from tests.linear.reference import brute_force, factorial

REFERENCE_ERROR = 2e-7


def assert_matches_brute_force(result, data, model, tolerance, baseline="", **options):
    exact = brute_force(data, " + ".join(filter(None, [model, baseline])), **options)
    exact -= brute_force(data, baseline, **options) if baseline else 0
    assert result.log_error[model] <= tolerance
    assert abs(result.log_bf(model, "1") - exact) <= result.log_error[model] + REFERENCE_ERROR


@pytest.mark.parametrize("repeats", [1, 3])
def test_balanced_factorial(repeats):
    data = factorial(a=2, b=3, repeats=repeats)
    result = bb.anova("y ~ a*b", data)
    assert list(result.names) == ["1", "a", "b", "a + b", "a + b + a:b"]
    for model in result.names[1:]:
        assert_matches_brute_force(result, data, model, 1e-6)


def test_balanced_with_slopes_and_other_scales():
    data = factorial(a=3, id=4, repeats=2)
    result = bb.anova("y ~ a", data, subject="id", scale=1, random_scale=0.6)
    assert_matches_brute_force(result, data, "a", 1e-6, "id + a:id", scales=(1, 0.6))


def test_a_wide_prior_on_many_groups_moves_the_subjects_g_far():
    data = factorial(id=600, repeats=2).eval("a = id // 2")
    groups, subjects = (data.groupby(name)["y"].transform("mean") for name in ("a", "id"))
    parts = groups - data["y"].mean(), subjects - groups, data["y"] - subjects
    squares = [(part**2).sum() for part in parts]
    g, step = np.exp(np.arange(-8, 8, 0.03)), 0.03

    def log_mass(scale):
        return stats.invgamma(0.5, scale=scale**2 / 2).logpdf(g) + np.log(g * step)

    def log_evidence(between, within):
        left = squares[0] / between + squares[1] / within + squares[2]
        return -(299 * np.log(between) + 300 * np.log(within) + 1199 * np.log(left)) / 2

    null = logsumexp(log_mass(1) + log_evidence(1 + 2 * g, 1 + 2 * g))
    full = log_evidence(1 + 2 * g + 4 * g[:, None], 1 + 2 * g) + log_mass(1) + log_mass(50)[:, None]
    result = bb.anova("y ~ a", data, subject="id", scale=50)
    assert result.log_bf("a", "1") == pytest.approx(logsumexp(full) - null, abs=1e-7)


def test_one_unbalanced_g_is_exact():
    data = factorial(a=5, repeats=4).sample(13, random_state=1)
    assert_matches_brute_force(bb.anova("y ~ a", data), data, "a", 1e-8)


@settings(max_examples=12)
@given(
    seed=st.integers(0, 999),
    effect=st.sampled_from([0, 1, 5]),
    case=st.sampled_from(
        [
            ("y ~ a*b", {}, "a + b + a:b", ""),
            ("y ~ a*x + b", {"covariates": "x"}, "a + x + b + a:x", ""),
            ("y ~ a + b", {"random": "id"}, "a + b", "id"),
            ("y ~ a", {"random": "id + a:id"}, "a", "id + a:id"),
            ("y ~ a", {"random": "id + b"}, "a", "id + b"),
            ("y ~ a", {"random": "id", "covariates": "x"}, "a", "id + x"),
        ]
    ),
)
def test_unbalanced_errors_are_honest(seed, effect, case):
    formula, options, model, baseline = case
    data = factorial(seed, effect, a=2, b=3, id=4).sample(17, random_state=seed)
    result = bb.anova(formula, data, **options)
    random = ["id", *["b"] * ("b" in baseline)]
    assert_matches_brute_force(result, data, model, 1e-3, baseline, random=random)


def test_terms_that_compete_for_one_effect_give_several_modes():
    data = factorial(effect=8, a=2, b=2, repeats=4).query("a + b > 0")
    assert_matches_brute_force(bb.anova("y ~ a*b", data), data, "a + b + a:b", 1e-3)
    twins = factorial(effect=20, a=3, repeats=4).eval("b = a")
    assert_matches_brute_force(bb.anova("y ~ a + b", twins), twins, "a + b", 1e-3)


@pytest.mark.parametrize(
    ("formula", "data", "options"),
    [
        ("y ~ a*b*c", factorial(a=2, b=3, c=2, repeats=3), {}),
        ("y ~ a*b", factorial(a=2, b=3, id=500), {"subject": "id"}),
        ("y ~ a*b", factorial(effect=1e3, a=2, b=3, id=10), {"subject": "id"}),
        ("y ~ a*b", factorial(a=2, b=3, id=10), {"subject": "id", "random_scale": 1e3}),
        ("y ~ a*b", factorial(a=3, id=12).eval("b = id % 2"), {"subject": "id"}),
        ("y ~ a + b + c", factorial(a=4, b=4).eval("c = (a + b) % 4"), {}),
        ("y ~ a", factorial(id=9, item=8).eval("a = item % 2"), {"random": "id + item + a:id"}),
        (
            "y ~ a",
            factorial(id=18, repeats=2).eval("school = id // 3").eval("a = id % 3"),
            {"random": "school + id"},
        ),
    ],
    ids=[
        "three-way",
        "repeated",
        "huge effects",
        "huge scale",
        "mixed",
        "Latin square",
        "crossed",
        "nested",
    ],
)
def test_balanced_and_general_routes_agree(formula, data, options, monkeypatch):
    balanced = bb.anova(formula, data, **options)
    monkeypatch.setattr(routes, "find_strata", lambda *_: None)
    general = bb.anova(formula, data, **options)
    assert balanced.log_errors.max() < 1e-6 < general.log_errors.max() < 1e-3
    assert (abs(balanced.log_relative - general.log_relative) <= general.log_errors + 1e-9).all()


def test_a_lost_row_in_a_large_study_gives_the_same_digits_in_any_row_order():
    data = factorial(effect=0.05, a=2, b=3, id=500)[1:]
    first, again, shuffled = (
        bb.anova("y ~ a*b", frame, subject="id")
        for frame in (data, data, data.sample(frac=1, random_state=0))
    )
    assert (first.log_relative == again.log_relative).all()
    np.testing.assert_allclose(first.log_relative, shuffled.log_relative, atol=1e-7)


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (factorial(a=2, b=3, id=4), ("id", "a:id", "b:id")),
        (factorial(a=2, b=3, id=4, repeats=2), ("id", "a:id", "b:id", "a:b:id")),
        (factorial(a=3, id=6).eval("b = id % 2"), ("id",)),
        (factorial(id=8, repeats=2).eval("a = id % 2").eval("b = id // 4"), ("id",)),
    ],
)
def test_subject_finds_the_slopes(data, expected):
    result = bb.anova("y ~ a*b", data, subject="id")
    assert result.random_terms == expected
    assert ", ".join(expected) in str(result)


def test_a_random_factor_may_also_stand_in_the_formula():
    data = factorial(a=3, id=5)
    assert bb.anova("y ~ a + id", data, random="id").bf("a + id", "id") == bb.anova(
        "y ~ a", data, random="id"
    ).bf("a", "1")


def test_covariates_alone_are_a_regression():
    data = factorial(a=6, repeats=3)
    ancova = bb.anova("y ~ a + x", data, covariates=["a", "x"])
    np.testing.assert_allclose(
        ancova.log_relative, bb.regression("y ~ a + x", data).log_relative, atol=1e-8
    )


def test_inclusion_over_all_and_matched_models():
    result = bb.anova("y ~ a*b", factorial(a=2, b=3, repeats=3))
    null, a, b, both, full = (result.bf(model, "1") for model in result.names)
    assert result.inclusion_bf("a") == pytest.approx((a + both + full) / 3 / ((null + b) / 2))
    assert result.inclusion_bf("a", matched=True) == pytest.approx((a + both) / (null + b))
    assert result.inclusion_bf("b:a") == pytest.approx(full / ((null + a + b + both) / 4))
    matched = result.effects(matched=True).to_frame().set_index("term")["log_inclusion_bf"]
    assert matched["a:b"] == pytest.approx(np.log(full / both))


def test_kept_terms_and_other_scales():
    data = factorial(a=2, b=3, repeats=3)
    kept = pickle.loads(pickle.dumps(bb.anova("y ~ a*b", data, keep="b"))).with_scale(1)
    assert list(kept.names) == ["1", "a", "a + a:b"]
    assert kept.bf("a*b", "1") == pytest.approx(bb.anova("y ~ a*b", data, scale=1).bf("a*b", "b"))


def test_odd_names_and_unused_levels():
    data = factorial(a=3, id=5)
    odd = data.rename(columns={"y": "time (ms)", "a": "class", "id": "n° d'unité"})
    odd = odd.astype({"class": "category"}).query("`class` != 1")
    result = bb.anova("`time (ms)` ~ class", odd, subject="n° d'unité")
    assert result.random_terms == ("`n° d'unité`",)
    assert result.bf("class", "1") == bb.anova("y ~ a", data.query("a != 1"), subject="id").bf(
        "a", "1"
    )


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("y ~ a + x", {}, r"covariates=\['x'\]"),
        ("y ~ a + one", {}, "'one' has only 1"),
        ("one ~ a", {}, "'one' is constant"),
        ("y ~ a + a:b", {}, "a:b without b"),
        ("y ~ a*b", {"keep": "a:b"}, "keep has a:b without"),
        ("y ~ a*id", {"random": "id"}, "from the formula to random="),
        ("y ~ a + x", {"random": "x:id", "covariates": "x"}, "has a covariate"),
        ("y ~ a", {"subject": "x"}, "nothing is repeated"),
        ("y ~ a + x + twice", {"covariates": ["x", "twice"]}, "twice is a linear combination of x"),
        ("exact ~ a*b", {}, "a \\+ b fits the response perfectly"),
        ("y ~ a", {"random_scale": -1}, "random_scale must be positive"),
    ],
)
@pytest.mark.parametrize("lost", [0, 1])
def test_refusals(formula, options, message, lost):
    data = factorial(a=2, b=3, id=4).assign(one=1).eval("twice = 2 * x").eval("exact = a + b / 3")
    with pytest.raises(ValueError, match=message):
        bb.anova(formula, data[lost:], **options)


def test_unknown_models_and_terms_are_refused():
    result = bb.anova("y ~ a*b", factorial(a=2, b=2, repeats=2))
    with pytest.raises(ValueError, match="only with all its lower terms"):
        result.log_bf("a + a:b", "1")
    with pytest.raises(ValueError, match="one of 'a', 'b', 'a:b'; got 'c'"):
        result.log_bf("a + c", "1")
    with pytest.raises(ValueError, match="one of those tested"):
        result.log_inclusion_bf("a + b")


def test_rounding_error_is_not_taken_for_noise():
    data = factorial(repeats=3, a=2, b=3).assign(y=lambda x: 1e9 + 0.1 * x["a"] + 0.7 * x["b"])
    with pytest.raises(ValueError, match=r"a \+ b fits the response perfectly"):
        bb.anova("y ~ a + b", data)


def test_printing_says_which_factors_were_taken_to_be_within_subjects():
    data = factorial(id=6, a=2).assign(group=lambda rows: rows["id"] % 2)
    lines = str(bb.anova("y ~ a + group", data, subject="id")).splitlines()
    assert ["Within", "subjects", "a"] in map(str.split, lines)


def test_errors_that_a_model_shares_with_the_baseline_cancel():
    def log_f(log_g):
        return -((log_g.T**2).sum(axis=1) + (log_g[0] * log_g[1]) ** 2 / 20) / 2

    baseline = integrate(log_f, np.zeros(2), np.ones(2), Estimate(0, 0))
    wider = integrate(log_f, np.zeros(3), np.ones(3), baseline)
    # The third dimension is an independent standard normal.
    assert abs(wider.log_value - baseline.log_value - np.log(2 * np.pi) / 2) < 1e-3
    assert wider.error < baseline.error
