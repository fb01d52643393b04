import itertools
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import bayesbox as bb
from tests.linear.test_g_prior import exact_log_bf


def generated(n=40, names="abcd", seed=0, noise=1.0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, len(names))) + rng.normal(size=(n, 1))
    y = 3 + x[:, 0] - 0.4 * x[:, 1] + noise * rng.normal(size=n)
    return pd.DataFrame(x * np.arange(1, len(names) + 1), columns=list(names)).assign(y=y)


def least_squares(data, names):
    centred = data - data.mean()
    x, y = centred[list(names)].to_numpy(), centred["y"].to_numpy()
    slopes = np.linalg.lstsq(x, y)[0]
    return slopes, np.sum((x @ slopes) ** 2), np.sum((y - x @ slopes) ** 2), np.linalg.inv(x.T @ x)


def every_subset(names):
    return [part for k in range(1, len(names) + 1) for part in itertools.combinations(names, k)]


@pytest.mark.parametrize("noise", [1, 1e-5])
def test_every_subset_matches_its_own_least_squares(noise):
    data = generated(names="abc", noise=noise)
    result = bb.regression("y ~ .", data, scale=0.5)
    for names in every_subset("abc"):
        _, explained, unexplained, _ = least_squares(data, names)
        exact = exact_log_bf(explained, unexplained, 39, len(names), 40 * 0.25)
        model = " + ".join(reversed(names))
        assert abs(result.log_bf(model, "1") - exact) <= result.log_error[model] < 1e-8


@pytest.mark.parametrize("keep", ["", "c"])
def test_averaged_coefficients_match_a_loop_over_models_and_g(keep):
    data, n = generated(), 40
    g = np.exp(np.arange(-10, 60, 0.1))
    s, prior = g / (1 + g), stats.invgamma(0.5, scale=n / 16).pdf(g) * g * 0.1
    total, first, second = (
        float(not keep),
        pd.Series(0.0, list("abcd")),
        pd.Series(0.0, list("abcd")),
    )
    for names in (list(names) for names in every_subset("abcd") if keep in ("", *names)):
        slopes, explained, unexplained, inverse = least_squares(data, names)
        squares = unexplained + explained / (1 + g)
        left = squares / (explained + unexplained)
        weight = prior * (1 + g) ** (-len(names) / 2) * left ** (-(n - 1) / 2)
        total += weight.sum()
        first[names] += weight @ s * slopes
        second[names] += (
            weight @ s**2 * slopes**2 + weight @ (s * squares) / (n - 3) * inverse.diagonal()
        )
    mean = first / total

    result = bb.regression("y ~ .", data, keep=list(keep), model_prior="uniform")
    table = result.coefficients().to_frame().set_index("term").sort_index()
    np.testing.assert_allclose(table["mean"], mean, rtol=1e-7)
    np.testing.assert_allclose(table["std"], np.sqrt(second / total - mean**2), rtol=1e-7)
    assert result.intercept == pytest.approx(data["y"].mean() - data[list("abcd")].mean() @ mean)


def test_a_tiny_spread_survives_beside_a_large_slope():
    data = generated(n=400, names="ab", noise=1e-9)
    _, _, unexplained, inverse = least_squares(data, "ab")
    std = bb.regression("y ~ a + b", data).coefficients().to_frame()["std"]
    np.testing.assert_allclose(std, np.sqrt(unexplained / 397 * inverse.diagonal()), rtol=0.01)


def test_kept_predictors_move_the_baseline():
    free, kept = (bb.regression("y ~ .", generated(), keep=keep) for keep in ([], "d + b"))
    assert list(kept.names) == ["1", "a", "c", "a + c"]
    assert kept.log_bf("a", "1") == pytest.approx(free.log_bf("a + b + d", "b + d"), abs=1e-9)
    assert kept.log_bf("a + b + d", "b + d") == kept.log_bf("a", "1")


@pytest.mark.parametrize(
    ("model_prior", "expected"),
    [
        ("beta-binomial", [1 / 3, 1 / 6, 1 / 6, 1 / 3]),
        ("uniform", [0.25] * 4),
        (bb.Beta(1, 2), [1 / 2, 1 / 6, 1 / 6, 1 / 6]),
        ({"b + a": 0.4, "1": 0.1, "a": 0.2, "b": 0.3}, [0.1, 0.2, 0.3, 0.4]),
    ],
)
def test_model_priors_and_inclusion(model_prior, expected):
    result = bb.regression("y ~ a + b", generated(), model_prior=model_prior)
    models = result.to_frame()
    np.testing.assert_allclose(models["prior_probability"], expected)
    before, after = sum(expected[2:]), models["posterior_probability"][2:].sum()
    assert result.inclusion_probability("b") == pytest.approx(after)
    assert result.inclusion_bf("b") == pytest.approx(after / (1 - after) * (1 - before) / before)


@given(power=st.integers(-200, 200), shift=st.floats(-1e4, 1e4), seed=st.integers(0, 99))
def test_units_and_row_order_do_not_matter(power, shift, seed):
    data = generated(names="ab", seed=seed)
    changed = ((data + shift) * 10.0**power)[::-1]
    logs = [bb.regression("y ~ a + b", frame).log_relative for frame in (data, changed)]
    np.testing.assert_allclose(*logs, atol=1e-8)


def test_missing_rows_are_dropped_once_for_all_models():
    data = generated()
    holed = data.assign(d=data["d"].mask(data.index < 3))
    result = bb.regression("y ~ .", pl.from_pandas(holed))
    assert (result.n, result.dropped) == (37, 3)
    assert "3 with missing values dropped" in str(result)
    assert result.log_bf("a", "1") == pytest.approx(
        bb.regression("y ~ a", data[3:]).log_bf("a", "1")
    )


def test_another_scale_after_pickling_equals_a_fresh_analysis():
    stored = pickle.loads(pickle.dumps(bb.regression("y ~ .", generated())))
    assert str(stored.with_scale(1)) == str(bb.regression("y ~ .", generated(), scale=1))


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("y ~ a + b + c + total", {}, "total is a linear combination of a, c"),
        ("flat ~ a", {}, "'flat' is constant"),
        ("y ~ a + flat", {}, "'flat' is constant"),
        ("total ~ a + c", {}, "fit 'total' perfectly"),
        ("y ~ a*b", {}, "has a:b"),
        ("y ~ a + A", {}, "'a' is used in two roles"),
        ("y ~ a + aa", {}, "no column 'aa'"),
        ("y ~ a + b", {"keep": "c"}, "each term in keep"),
        ("y ~ a", {"keep": "a"}, "nothing to compare"),
        ("y ~ a", {"scale": 0}, "scale must be positive"),
        ("y ~ a", {"scale": [1, 2]}, "single number"),
        ("y ~ a", {"model_prior": "unifrom"}, "Did you mean 'uniform'"),
        ("y ~ a", {"model_prior": {"a": 1}}, "all 2 models"),
    ],
)
def test_refusals(formula, options, message):
    data = generated().eval("total = a + 2 * c").eval("flat = (a + 0.3) - a + 100")
    with pytest.raises(ValueError, match=message):
        bb.regression(formula, data, **options)


def test_limits_are_named():
    with pytest.raises(ValueError, match="4,194,304 models"):
        bb.regression("y ~ .", generated(names="abcdefghijklmnopqrstuvw"))
    with pytest.raises(ValueError, match="at least 6 complete rows; got 5"):
        bb.regression("y ~ .", generated(n=5))


def test_columns_named_by_numbers_are_all_used():
    named = generated(names="abc")
    numbered = named.rename(columns={"a": 0, "b": 1, "c": 2})
    expected = bb.regression("y ~ .", named).log_relative
    for formula in ("y ~ .", "y ~ `0` + `1` + `2`"):
        result = bb.regression(formula, numbered)
        assert result.terms == ("`0`", "`1`", "`2`")
        assert result.log_relative == pytest.approx(expected)
        assert result.log_bf("`1`", "1") == pytest.approx(expected[2])


def test_a_backtick_in_a_name_does_not_stop_printing():
    assert "a`b" in str(bb.regression("y ~ .", generated(names="ac").rename(columns={"a": "a`b"})))


@pytest.mark.parametrize("shifted", ["y", "a"])
def test_rounding_error_is_not_taken_for_noise(shifted):
    data = generated(names="ab").assign(y=lambda rows: rows["a"] + rows["b"])
    data[shifted] += 1e9
    with pytest.raises(ValueError, match="perfectly"):
        bb.regression("y ~ a + b", data)


def test_single_precision_rounding_is_not_noise_either():
    data = generated(names="ab").astype(np.float32)
    exact = bb.regression("y ~ a + b", data.astype(float)).log_relative
    assert bb.regression("y ~ a + b", data).log_relative == pytest.approx(exact)
    with pytest.raises(ValueError, match="perfectly"):
        bb.regression("y ~ a + b", data.assign(y=data["a"] + data["b"]))
