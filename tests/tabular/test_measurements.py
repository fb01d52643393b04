"""Moments from every engine, against exact rational arithmetic."""

import io
import statistics
from fractions import Fraction

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bayesbox.analyses.frames import correlation_summaries, t_summaries
from bayesbox.errors import InputError
from bayesbox.tabular import read_columns, read_table
from tests.tabular.engines import ENGINES, every_engine

NAN = float("nan")


def assert_moments(moments, values):
    exact = [Fraction(value) for value in values]
    std = statistics.stdev(exact)
    error = (
        Fraction(float(moments.centre)) + Fraction(float(moments.offset)) - statistics.mean(exact)
    )
    assert moments.n == len(values)
    assert moments.std == pytest.approx(std, rel=1e-11, abs=0)
    assert abs(error) <= 1e-12 * std


@every_engine
def test_groups_far_from_zero_and_from_each_other(frame):
    rng = np.random.default_rng(1)
    site = np.repeat([3, 1, 2, 4], 40)
    arm = np.tile(["b", "a"], 80)
    y = np.repeat([1e9, -1e9, 0, 0], 40) + np.repeat([1, 1, 1e-200, 1e200], 40) * rng.normal(
        size=160
    )
    data = frame({"site": site, "arm": arm.tolist(), "y": y})
    a, b, source = t_summaries("y", data=data, group="arm", by="site")
    assert source.by["site"].tolist() == [1, 2, 3, 4]
    assert source.names == ("y in a", "y in b")
    for i in range(4):
        assert_moments(a[i], y[(site == i + 1) & (arm == "a")])
        assert_moments(b[i], y[(site == i + 1) & (arm == "b")])


@every_engine
def test_every_row_is_accounted_for(frame):
    data = frame(
        {
            "y": [1, 2, None, 4, 8, NAN, 7, 9, 5, 6],
            "arm": ["a", "a", "a", "b", "b", "b", None, "c", "a", "a"],
            "site": ["s", "s", "s", "s", "s", "s", "s", "s", None, "t"],
        }
    )
    b, a, source = t_summaries("y", data=data, group="arm", levels=("b", "a"), by="site")
    assert_moments(a[0], [1, 2])
    assert_moments(b[0], [4, 8])
    assert (a.n[1], a.mean[1], a.std[1], b.n[1]) == (1, 6, 0, 0)
    assert source.dropped.tolist() == [3, 0]
    assert source.notes == ("Left out 1 row with no 'site'.", "Left out 1 row of 'arm' 'c'.")


@every_engine
def test_pairs_match_by_identity(frame):
    columns = {
        "id": ["p", "q", "r", "s", "t", None, "r", "p", "q", "t", None, "u"],
        "when": ["pre"] * 6 + ["post"] * 5 + [None],
        "y": [1, 2, 4, 8, 3, 5, 5, 1.5, 7, None, 6, 1],
    }
    options = {"group": "when", "levels": ("post", "pre"), "pair_by": "id"}
    differences, nothing, source = t_summaries("y", data=frame(columns), **options)
    assert_moments(differences, [0.5, 5, 1])
    assert (nothing, source.dropped, differences.magnitude) == (None, 2, 7)
    assert source.notes == (
        "Found 1 label of 'id' in only one group; these count among the dropped.",
        "Left out 3 rows with no 'when' or no 'id'.",
    )
    columns["id"][3] = "q"
    with pytest.raises(InputError, match="id 'q' has 2 rows in group 'pre'"):
        t_summaries("y", data=frame(columns), **options)


@every_engine
def test_wide_layouts(frame):
    x, y = [1e9 + 1, 1e9 + 4, None, 1e9 + 3, 1e9 + 9], [2.0, 1.0, 7.0, None, 8.0]
    data = frame({"x": x, "y": y})
    first, second, source = t_summaries("x", "y", data=data)
    assert_moments(first, [v for v in x if v])
    assert_moments(second, [v for v in y if v])
    assert (source.dropped, source.names) == (2, ("x", "y"))
    differences, _, source = t_summaries("x", "y", data=data, paired=True)
    assert_moments(differences, [1e9 - 1, 1e9 + 3, 1e9 + 1])
    both, source = correlation_summaries("x", "y", data=data)
    assert both.r == pytest.approx(statistics.correlation([1, 4, 9], [2, 1, 8]), rel=1e-14)
    assert (both.x.n, both.y.n, source.dropped) == (3, 3, 2)


@every_engine
def test_refusals_name_the_cell(frame):
    data = frame({"x": [1, 2, -np.inf, 4], "y": [1, 2, None, 3], "g": ["a", "b", "a", "c"]})
    with pytest.raises(InputError, match="'x' has -inf at index 2: values must be finite"):
        t_summaries("x", "y", data=data, paired=True)
    with pytest.raises(InputError, match="'x' has -inf at index 2"):
        t_summaries("x", data=data, by="g")
    with pytest.raises(InputError, match=r"'b' at index 1.*there are 3: 'a', 'b', 'c'.*levels="):
        t_summaries("y", data=data, group="g")
    with pytest.raises(InputError, match="'g' must hold numbers; got 'a' at index 0"):
        t_summaries("g", data=data)
    with pytest.raises(InputError, match="no column 'z'; the columns are 'x', 'y', 'g'"):
        t_summaries("z", data=data)


@every_engine
def test_any_name_is_only_a_name(frame):
    names = ["x1", "*", "^.*$", 'a"; DROP TABLE t; --', "a.b", "x0"]
    columns = {name: [i, 7] for i, name in enumerate(names)}
    read = read_columns(frame(columns), numbers=names)
    assert {name: list(values) for name, values in read.numbers.items()} == columns


@pytest.mark.parametrize("noise", [1, 1e-3, 1e-6, 0])
@pytest.mark.parametrize("engine", ["pandas", "polars", "file"])
def test_nearly_perfect_correlations_keep_their_digits(engine, noise):
    rng = np.random.default_rng(3)
    x = rng.integers(1000, size=60) / 256 + np.repeat([1e6, 0], 30)
    y = np.repeat([3, -0.5], 30) * x + noise * rng.normal(size=60)
    # A file's stray spaces make two of the engine's groups into one.
    columns = {"x": x, "y": y, "g": ["a"] * 30 + ["b", "b " if engine == "file" else "b"] * 15}
    as_file = lambda c: read_table(io.StringIO(pl.DataFrame(c).write_csv()))  # noqa: E731
    both, _ = correlation_summaries("x", "y", data=ENGINES.get(engine, as_file)(columns), by="g")
    for i, rows in enumerate([slice(30), slice(30, 60)]):
        u, v = (np.array([Fraction(value) for value in column[rows]]) for column in (x, y))
        u, v = u - u.mean(), v - v.mean()
        unexplained = 1 - (u @ v) ** 2 / (u @ u) / (v @ v)
        gap = float(unexplained) / (1 + float(1 - unexplained) ** 0.5)
        assert both.gap[i] == pytest.approx(gap, rel=1e-9, abs=1e-29)


def test_rounding_error_is_not_spread():
    single = np.float32([1, 20, 300, 4000])
    data = {"x": single + np.float32(0.1), "y": single}
    assert not t_summaries("x", "y", data=data, paired=True)[0].has_spread
    x = np.array([1.0, 20.0, 300.0, 4000.0])
    data = {"x": x + 0.1, "y": x, "same": [0.1 + 0.2, 0.3, 0.3, 0.3], "close": 1e9 + x * 1e-6}
    assert not t_summaries("x", "y", data=data, paired=True)[0].has_spread
    assert not t_summaries("same", data=data)[0].has_spread
    assert t_summaries("close", data=data)[0].has_spread
    assert np.isnan(correlation_summaries("x", "same", data=data)[0].r)


@pytest.mark.parametrize("engine", ["polars", "pyarrow", "duckdb", "dask"])
def test_engines_agree_to_the_last_digit(engine):
    rng = np.random.default_rng(2)
    columns = {"y": rng.normal(50, 10, 200_000), "g": rng.integers(5, size=200_000)}
    ours, _, _ = t_summaries("y", data=ENGINES[engine](columns), by="g")
    theirs, _, _ = t_summaries("y", data=columns, by="g")
    assert ours.std.tolist() == theirs.std.tolist()
    assert ours.mean.tolist() == theirs.mean.tolist()


@given(
    st.lists(st.tuples(st.sampled_from("aAb"), st.integers(-1000, 1000)), max_size=20),
    st.sampled_from([0, 1e9, -1e12]),
    st.sampled_from([0, 1e9]),
    st.randoms(use_true_random=False),
)
def test_folded_groups_pool_exactly_in_any_order(rows, shift, gap, random):
    rows = [("a", 0), ("a", 1), ("A", 5), ("b", 2), ("b", 9), *rows]
    rows = [(label, value / 7 + shift + gap * (label == "b")) for label, value in rows]
    random.shuffle(rows)
    data = pl.DataFrame(rows, schema=["g", "y"], orient="row")
    a, b, source = t_summaries("y", data=data, group="g", levels=("a", "b"))
    assert_moments(a, [value for label, value in rows if label != "b"])
    assert_moments(b, [value for label, value in rows if label == "b"])
    assert source.notes[0].startswith(("Read 'A' as 'a' in", "Read 'a' as 'A' in"))


def test_genotypes_are_not_folded():
    data = {"y": [1, 2, 3, 5, 7, 9], "g": ["AA", "AA", "Aa", "Aa", "aa", "aa"]}
    with pytest.raises(InputError, match="'AA', 'Aa', 'aa'"):
        t_summaries("y", data=data, group="g")
    first, second, _ = t_summaries("y", data=data, group="g", levels=("aa", "AA"))
    assert (first.mean, second.mean) == (8, 1.5)


def test_several_by_columns():
    data = {"y": [1, 2, 3, 5, 7], "a": [10, 9, 10, 9, 10], "b": ["v", "u", "u", "u", "v"]}
    moments, _, source = t_summaries("y", data=data, by=["a", "b"])
    assert {name: list(labels) for name, labels in source.by.items()} == {
        "a": [9, 10, 10],
        "b": ["u", "u", "v"],
    }
    assert moments.mean == pytest.approx([3.5, 3, 4])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"group": "g", "order_matters": True}, "give levels="),
        ({"group": "g", "levels": "ab"}, "two labels"),
        ({"group": "g", "levels": {"a", "b"}}, "in order"),
        ({"group": "g", "levels": ("a", "A")}, "two different"),
        ({"group": "g", "levels": ("a", "z")}, "holds 'a', 'b'; got 'z'"),
        ({"group": "g", "paired": True}, "pair_by="),
        ({"group": "g", "by": "G"}, "named twice"),
        ({"group": "one"}, "two groups; got 1"),
        ({"levels": ("a", "b")}, "needs group="),
        ({"pair_by": "g"}, "needs group="),
        ({"y": "y", "group": "g"}, "either"),
        ({"y": [1, 2]}, "name of a column"),
        ({"data": [1, 2]}, "must be a data frame"),
        ({"data": {"y": [1], "g": [1, 2]}}, "one length"),
        ({"data": {"y": []}}, "no rows"),
    ],
)
def test_options_that_do_not_fit(options, message):
    with pytest.raises(InputError, match=message):
        t_summaries("y", **{"data": {"y": [1, 2], "g": ["a", "b"], "one": [1, 1]}, **options})
