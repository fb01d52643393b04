from datetime import date

import numpy as np
import pandas as pd
import pytest

from bayesbox.analyses.frames import t_summaries
from bayesbox.tabular import read_columns
from tests.tabular.engines import every_engine


@every_engine
def test_numbers_and_factors_mark_what_is_missing(frame):
    data = frame({"y": [1.5, None, 3, 4], "arm": ["b", "c", None, "a"], "dose": [10, 9, 10, 9]})
    columns = read_columns(data, numbers=["y", "dose"], factors=["arm", "dose"])
    np.testing.assert_array_equal(columns.numbers["y"], [1.5, np.nan, 3, 4])
    assert columns.factors["arm"].codes.tolist() == [1, 2, -1, 0]
    assert columns.factors["dose"].levels == (9, 10)
    complete, dropped = columns.complete()
    arm = complete.factors["arm"]
    assert (arm.codes.tolist(), arm.levels, dropped) == ([1, 0], ("a", "b"), 2)
    assert complete.numbers["dose"].tolist() == [10, 9]


def test_a_named_index_is_a_column_and_the_frame_is_left_alone():
    frame = pd.DataFrame({"y": [1, None], "id": ["p", "q"]}, dtype=object).set_index("id")
    before = frame.copy()
    assert read_columns(frame, numbers=["y"], factors=["id"]).factors["id"].levels == ("p", "q")
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize("name", [0, np.int64(0), 0.5, ("a", "b"), pd.Timestamp("2020-01-01")])
def test_any_name_that_pandas_allows(name):
    columns = read_columns(pd.DataFrame({name: pd.arrays.SparseArray([1.0, 0])}), numbers=[name])
    assert columns.numbers[name].tolist() == [1, 0]


def test_an_index_named_zero():
    frame = pd.DataFrame([["a", 1], ["b", 2]]).set_index(0)
    assert read_columns(frame, factors=[0]).factors[0].levels == ("a", "b")


@every_engine
@pytest.mark.parametrize("labels", [np.float32([0.1, 0.2]), [date(2020, 1, 1), date(2020, 1, 2)]])
def test_levels_as_they_are_typed(frame, labels):
    data = frame({"y": [1.0, 2], "g": labels})
    first, second, _ = t_summaries("y", data=data, group="g", levels=[*map(str, labels)][::-1])
    assert (first.mean, second.mean) == (2, 1)
