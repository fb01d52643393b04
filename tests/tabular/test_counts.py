"""Counts from every engine, against tallies small enough to make by eye."""

import pytest

from bayesbox.analyses.frames import category_counts, event_counts, success_counts
from bayesbox.errors import InputError
from tests.tabular.engines import every_engine

TRIAL = {
    "arm": ["new", "old", "new", "old", "new", "old", None],
    "cured": [True, False, True, True, None, False, True],
    "outcome": ["well", "ill", "well", "Well", "ill", None, "odd"],
    "k": [1, 2, 3, None, 5, 6, 7],
    "n": [10, 10, 10, 10, 10, 20, 10],
}


@every_engine
def test_one_row_a_trial(frame):
    options = {"group": "arm", "levels": ("old", "new")}
    successes, trials, source = success_counts("cured", data=frame(TRIAL), **options)
    assert (successes.tolist(), trials.tolist(), source.dropped) == ([1, 2], [3, 2], 2)


@every_engine
def test_columns_of_counts(frame):
    successes, trials, source = success_counts("k", "n", data=frame(TRIAL), by="arm")
    assert (successes.tolist(), trials.tolist()) == ([9, 8], [30, 30])
    assert source.dropped.tolist() == [0, 1]
    events, exposure, _ = event_counts("k", data=frame(TRIAL), group="arm")
    assert (events.tolist(), exposure.tolist()) == ([9, 8], [3, 2])


@every_engine
def test_tables(frame):
    table, categories, source = category_counts(["arm", "outcome"], data=frame(TRIAL))
    assert categories == (("new", "old"), ("ill", "Well", "well"))
    assert (table.tolist(), source.dropped) == ([[1, 0, 2], [1, 1, 0]], 2)
    assert "kept apart: 'Well', 'well'" in source.notes[0]
    table, _, _ = category_counts(["arm"], data=frame(TRIAL), counts="k")
    assert table.tolist() == [9, 8]


@pytest.mark.parametrize(
    ("outcomes", "success", "expected"),
    [
        ([1, 0, 1], None, 2),
        ([0.0, 0.0, 0.0], None, 0),
        (["H", "T", "t"], None, 1),
        (["no", "no", "no"], "yes", 0),
        (["well", "ill", "Well"], "well", 2),
        ([1, 2, 2], "2", 2),
    ],
)
def test_what_counts_as_success(outcomes, success, expected):
    assert success_counts("x", data={"x": outcomes}, success=success)[:2] == (expected, 3)


@pytest.mark.parametrize(
    ("k", "trials", "message"),
    [
        ([1, 2], None, "success="),
        ([0, 1, 2], None, "needs two labels"),
        ([1, 2.5], "n", "2.5 at index 1: a count must be a whole number"),
        ([-1, 2], "n", "-1.0 at index 0"),
        ([1, 4], "n", "4.0 at index 1: successes must not exceed trials"),
    ],
)
def test_bad_counts(k, trials, message):
    with pytest.raises(InputError, match=message):
        success_counts("k", trials, data={"k": k, "n": [3] * len(k)})


def test_an_empty_column_is_named():
    with pytest.raises(InputError, match="no row is complete in 'hair', 'eye'"):
        category_counts(["hair", "eye"], data={"hair": ["red", "fair"], "eye": [None, None]})
