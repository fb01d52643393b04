"""Every analysis gives, from a frame or an untidy file, what it gives from the plain arrays."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

import bayesbox as bb

rng = np.random.default_rng(4)
FRAME = pd.DataFrame(
    {
        "id": np.tile(np.arange(24), 2),
        "arm": np.repeat(["a", "b"], 24),
        "site": np.tile(["north", "south"], 24),
        "x": rng.normal(size=48).round(2),
        "y": (rng.normal(size=48) + np.repeat([0, 0.8], 24)).round(2),
        "won": rng.integers(2, size=48),
        "k": rng.integers(10, size=48),
        "n": rng.integers(10, 20, size=48),
    }
)
A, B = FRAME[:24], FRAME[24:]
ORDERED = {"group": "arm", "levels": ("b", "a"), "alternative": "greater"}

CALLS = {
    "one sample": (
        lambda data: bb.ttest("y", data=data, mu=0.1),
        lambda: bb.ttest(FRAME.y, mu=0.1),
    ),
    "long": (
        lambda data: bb.ttest("y", data=data, **ORDERED),
        lambda: bb.ttest(B.y, A.y, alternative="greater"),
    ),
    "long pairs": (
        lambda data: bb.ttest("y", data=data, pair_by="id", by="site", **ORDERED),
        lambda: bb.ttest((B.y.to_numpy() - A.y.to_numpy()).reshape(12, 2), alternative="greater"),
    ),
    "wide": (
        lambda data: bb.ttest("x", "y", data=data, alternative="less"),
        lambda: bb.ttest(FRAME.x, FRAME.y, alternative="less"),
    ),
    "wide pairs": (
        lambda data: bb.ttest("x", "y", data=data, paired=True),
        lambda: bb.ttest(FRAME.x - FRAME.y),
    ),
    "correlation": (
        lambda data: bb.correlation_test("x", "y", data=data, by="arm"),
        lambda: bb.correlation_test([A.x, B.x], [A.y, B.y], axis=1),
    ),
    "trials": (
        lambda data: bb.binomial_test("won", data=data, p=0.3),
        lambda: bb.binomial_test(FRAME.won.sum(), 48, p=0.3),
    ),
    "counts": (
        lambda data: bb.binomial_test("k", "n", data=data, by="arm"),
        lambda: bb.binomial_test([A.k.sum(), B.k.sum()], [A.n.sum(), B.n.sum()]),
    ),
    "A/B trials": (
        lambda data: bb.ab_test("won", data=data, **ORDERED),
        lambda: bb.ab_test(B.won.sum(), 24, A.won.sum(), 24, alternative="greater"),
    ),
    "A/B counts": (
        lambda data: bb.ab_test("k", "n", data=data, group="arm"),
        lambda: bb.ab_test(A.k.sum(), A.n.sum(), B.k.sum(), B.n.sum()),
    ),
    "rates": (
        lambda data: bb.rate_test("k", "n", data=data, **ORDERED),
        lambda: bb.rate_test(B.k.sum(), B.n.sum(), A.k.sum(), A.n.sum(), alternative="greater"),
    ),
    "contingency": (
        lambda data: bb.contingency_test("site", "won", data=data, sampling="fixed_rows", by="arm"),
        lambda: bb.contingency_test(
            [pd.crosstab(arm.site, arm.won) for arm in (A, B)], sampling="fixed_rows"
        ),
    ),
    "multinomial": (
        lambda data: bb.multinomial_test("arm", data=data, counts="k", p={"b": 0.6, "a": 0.4}),
        lambda: bb.multinomial_test([A.k.sum(), B.k.sum()], p=[0.4, 0.6]),
    ),
    "meta-analysis": (
        lambda data: bb.meta_analysis("y", "n", data=data, scale="d", by="arm"),
        lambda: bb.meta_analysis(np.c_[A.y, B.y], np.c_[A.n, B.n], scale="d"),
    ),
}


@pytest.fixture(scope="module", params=["polars", "file"])
def data(request, tmp_path_factory):
    shuffled = FRAME.sample(frac=1, random_state=0)
    if request.param == "polars":
        return pl.from_pandas(shuffled).lazy()
    path = tmp_path_factory.mktemp("data") / "trial.csv"
    text = shuffled.rename(columns=str.upper).to_csv(sep=";", decimal=",", index=False)
    path.write_text("Generated data\n\n" + text)
    return path


def assert_explains_itself(result, data):
    printed = str(pickle.loads(pickle.dumps(result)))
    assert ("Skipped 1 row above the header" in printed) == (not isinstance(data, pl.LazyFrame))


@pytest.mark.parametrize(("from_data", "from_arrays"), CALLS.values(), ids=CALLS)
def test_same_as_from_arrays(data, from_data, from_arrays):
    result = from_data(data)
    np.testing.assert_allclose(result.log_bf10, from_arrays().log_bf10, rtol=0, atol=1e-10)
    assert_explains_itself(result, data)


@pytest.mark.parametrize(("analysis", "terms"), [(bb.regression, "x + k"), (bb.anova, "arm")])
def test_linear_models(data, analysis, terms):
    result, expected = analysis(f"y ~ {terms}", data), analysis(f"y ~ {terms}", FRAME)
    assert result.log_bf(terms, "1") == pytest.approx(expected.log_bf(terms, "1"), abs=1e-10)
    assert_explains_itself(result, data)


@pytest.mark.parametrize(
    "options",
    [{"alternative": "less"}, {"mu": 1}, {"prior": bb.Normal(0.5, 1)}, {"null_interval": (0, 0.2)}],
    ids=lambda options: next(iter(options)),
)
def test_levels_are_required_where_order_matters(options):
    with pytest.raises(bb.InputError, match="levels"):
        bb.ttest("y", data=FRAME, group="arm", **options)


def test_a_degenerate_group_does_not_spoil_the_rest():
    data = {"y": [1, 1, 1, 2, None, 1, 3, 8], "g": list("aaabbccc")}
    with pytest.warns(bb.BatchWarning):
        result = bb.ttest("y", data=data, by="g")
    assert list(result.status) == ["no spread", "too few values", "ok"]
    assert result.log_bf10[2] == pytest.approx(bb.ttest([1, 3, 8]).log_bf10, abs=1e-10)
