import pickle

import mpmath as mp
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, special, stats

import bayesbox as bb
from tests.counts import reference
from tests.counts.sweep import PLANS

TABLE = [[9, 9], [2, 14]]


@pytest.mark.parametrize(
    ("concentration", "expected"),
    [
        (1, [2.30624664, 2.04523282, 1.67025788, 1.78494972, 1.40765549]),
        (2, [1.67453443, 1.56510059, 1.43814565, 1.52995320, 1.41680836]),
    ],
)
def test_agrees_with_bayesfactor(concentration, expected):
    found = [bb.contingency_test(TABLE, sampling=s, concentration=concentration) for s in PLANS]
    assert [result.log_bf10 for result in found] == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("sampling", PLANS)
@pytest.mark.parametrize("alternative", ["greater", "less"])
def test_one_sided_with_a_fractional_concentration(sampling, alternative):
    table, options = [[4, 1], [2, 3]], {"sampling": sampling, "alternative": alternative}
    expected = reference.contingency(table, sampling, 0.75, alternative)
    found = bb.contingency_test(table, concentration=0.75, **options).log_bf10
    assert found == pytest.approx(expected, abs=1e-8)


def test_with_concentration_repeats_the_test_and_its_checks():
    result = bb.contingency_test(TABLE, sampling="fixed_rows")
    assert result.with_concentration([1, 2]).log_bf10 == pytest.approx([1.67025788, 1.43814565])
    with pytest.raises(bb.InputError, match="must exceed"):
        result.with_concentration(0.4)


def test_greater_is_the_direction_of_fishers_test():
    assert stats.fisher_exact(TABLE, alternative="greater").pvalue < 0.05
    assert bb.contingency_test(TABLE, sampling="fixed_rows", alternative="greater").bf10 > 10


def test_a_large_table_in_the_wrong_direction():
    table = [[300, 7_000_000], [9_000_000, 40]]
    found = bb.contingency_test(table, sampling="fixed_rows", alternative="greater")
    expected = reference.contingency(table, "fixed_rows", 1, "greater")
    assert abs(found.log_bf10 - expected) <= found.log_bf10_error < 1e-6


def test_fixed_margins_summed_in_several_runs():
    table = [[6000, 5000], [4000, 7000]]
    z = np.arange(10001)
    log_weights = sum(
        special.gammaln(x + 1.5) - special.gammaln(x + 1)
        for x in (z, 11000 - z, 10000 - z, 1000 + z)
    )
    expected = (
        log_weights[6000]
        - special.logsumexp(log_weights)
        - stats.hypergeom.logpmf(6000, 22000, 11000, 10000)
    )
    found = bb.contingency_test(table, sampling="fixed_margins", concentration=1.5)
    assert found.log_bf10 == pytest.approx(expected, abs=1e-8)
    # Equal row totals make the two signs equally likely, so the sides average to the whole.
    sides = [
        bb.contingency_test(
            table, sampling="fixed_margins", concentration=1.5, alternative=a
        ).log_bf10
        for a in ("greater", "less")
    ]
    assert np.logaddexp(*sides) - np.log(2) == pytest.approx(expected, abs=1e-8)


def chance_below(shapes, psi):
    first, second = stats.beta(*shapes[0]), stats.beta(*shapes[1])

    def density(p):
        return second.pdf(p) * first.cdf(special.expit(special.logit(p) + psi))

    return integrate.fixed_quad(density, 0, 1, n=200)[0]


def test_posterior_and_interval_null():
    result = bb.contingency_test(TABLE, sampling="fixed_total", null_interval=(-0.2, 0.5))
    after, before = (
        chance_below(shapes, 0.5) - chance_below(shapes, -0.2)
        for shapes in (np.add(TABLE, 1), np.ones((2, 2)))
    )
    assert result.log_bf10 == pytest.approx(special.logit(before) - special.logit(after), abs=1e-8)
    mean = special.digamma([10, 10, 3, 15]) @ [1, -1, -1, 1]
    assert result.unrestricted_posterior().mean() == pytest.approx(mean, abs=1e-8)
    assert result.posterior("H1").prob(-0.19, 0.49) == 0


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.integers(1, 255), min_size=6, max_size=6), st.floats(0.7, 100))
def test_transposing_swaps_the_plans_even_in_small_integers(cells, concentration):
    table = np.reshape(cells, (2, 3))
    rows = bb.contingency_test(
        table.astype(np.uint8), sampling="fixed_rows", concentration=concentration
    )
    columns = bb.contingency_test(
        table.T[::-1], sampling="fixed_columns", concentration=concentration
    )
    assert (rows.log_bf10, rows.n) == (pytest.approx(columns.log_bf10, abs=1e-9), sum(cells))


@pytest.mark.parametrize("sampling", PLANS)
@pytest.mark.parametrize("options", [{}, {"alternative": "less"}])
def test_a_batch_keeps_its_failures_apart(sampling, options):
    tables = [TABLE, [[0, 0], [0, 0]], [[1, np.nan], [2, 3]], [[0, 0], [5, 7]]]
    with pytest.warns(bb.BatchWarning, match="4 of 8"):
        batch = bb.contingency_test(tables, sampling=sampling, concentration=[[1], [2]], **options)
    assert list(batch.status[1]) == ["ok", "too few values", "missing", "ok"]
    expected = [
        [reference.contingency(tables[i], sampling, a, **options) for i in (0, 3)] for a in (1, 2)
    ]
    assert batch.log_bf10[:, [0, 3]] == pytest.approx(np.array(expected), abs=1e-8)
    assert np.isnan(batch.posterior("H1").median()).tolist() == [[False, True, True, False]] * 2


def test_a_table_from_data_is_ordered_by_levels():
    data = pd.DataFrame(
        {"arm": [*"ttcc", None], "ill": ["y", "n", "y", "n", "y"], "k": [9, 9, 2, 14, 5]}
    )
    options = {"data": data, "counts": "k", "sampling": "fixed_rows", "alternative": "greater"}
    result = bb.contingency_test("arm", "ill", levels=(("t", "c"), ("y", "n")), **options)
    assert result.table.tolist() == TABLE
    assert "Rows are 'arm': 't', 'c'." in repr(pickle.loads(pickle.dumps(result)))
    with pytest.raises(bb.InputError, match="give levels="):
        bb.contingency_test("arm", "ill", **options)
    with pytest.raises(bb.InputError, match="'c' has no place"):
        bb.contingency_test("arm", "ill", levels=(("t", "x"), ("y", "n")), **options)


@pytest.mark.parametrize(
    ("table", "options", "words"),
    [
        ([[8, -2], [3, 9]], {}, r"table must be a whole number.* index \(0, 1\)"),
        ([[8, 2]], {}, "two rows and two columns"),
        (np.ones((2, 3)), {"sampling": "fixed_margins"}, "fixed_margins' needs a 2×2 table"),
        (np.ones((3, 2)), {"alternative": "less"}, "needs a 2×2 table; got 3×2"),
        (TABLE, {"sampling": "fixed_row"}, "Did you mean 'fixed_rows'"),
        (TABLE, {"concentration": 0.5}, "concentration must exceed 0.5"),
        (np.full((2, 2), 1e9), {"sampling": "fixed_margins", "concentration": 2}, "at most 1e"),
    ],
)
def test_refusals(table, options, words):
    with pytest.raises(bb.InputError, match=words):
        bb.contingency_test(table, **{"sampling": "poisson", **options})


def test_multinomial_with_equal_probabilities():
    expected = mp.log(3**32 * mp.fac(2) * mp.fac(3) * mp.fac(9) * mp.fac(20) / mp.fac(34))
    result = bb.multinomial_test(np.array([3, 9, 20], np.int8))
    assert result.log_bf10 == pytest.approx(float(expected), abs=1e-10)
    assert result.proportions().mean() == pytest.approx(np.array([4, 10, 21]) / 35)


def test_a_count_where_h0_allows_none_refutes_it():
    result = bb.multinomial_test([[5, 5, 1], [5, 5, 0]], p=[0.5, 0.5, 0])
    assert result.posterior_probability["H0"][0] == 0
    assert result.log_bf10[1] == pytest.approx(reference.multinomial([5, 5, 0], [0.5, 0.5, 0], 1))


def test_multinomial_from_data_matches_labels_and_keeps_unseen_ones():
    data = {"face": [3, 1, 3, 3, None]}
    result = bb.multinomial_test("face", data=data, p={"3": 0.2, 2: 0.3, 1: 0.5})
    assert (result.observed.tolist(), result.dropped) == ([3, 0, 1], 1)
    assert result.log_bf10 == pytest.approx(reference.multinomial([3, 0, 1], [0.2, 0.3, 0.5], 1))


@pytest.mark.parametrize(
    ("observed", "options", "words"),
    [
        ([3, 4], {"p": [30, 70]}, "p must sum to 1"),
        ([3, 4, 5], {"p": [0.5, 0.5]}, "equally many categories"),
        (7, {}, "two categories"),
        ("x", {"data": {"x": ["a", "b"]}, "p": [0.1, 0.9]}, "p must be a dict"),
        ("x", {"data": {"x": ["a", "b"]}, "p": {"a": 0.1, "c": 0.9}}, "'b' has no place"),
    ],
)
def test_multinomial_refusals(observed, options, words):
    with pytest.raises(bb.InputError, match=words):
        bb.multinomial_test(observed, **options)
