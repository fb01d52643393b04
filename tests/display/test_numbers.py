import math

import mpmath as mp
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bayesbox.display import numbers


@given(st.floats(-1e11, 1e11) | st.floats(-800, 800))
def test_a_number_printed_from_its_log_has_four_right_digits(log_x):
    with mp.workdps(40):
        assert abs(mp.mpf(numbers.format_from_log(log_x)) / mp.exp(log_x) - 1) < 5.5e-4


@pytest.mark.parametrize(
    ("log_x", "text"),
    [
        (-math.inf, "0"),
        (math.nan, "NaN"),
        (400 * math.log(10) - 1e-9, "1e+400"),
        (1e20, "10^(4.343e+19)"),
    ],
)
def test_logs_at_the_edges(log_x, text):
    assert numbers.format_from_log(log_x) == text


@given(st.floats(0, 1, exclude_min=True, exclude_max=True))
def test_what_is_uncertain_never_reads_as_certain(p):
    assert numbers.format_probability(p) not in ("0", "1")
    assert numbers.format_log_probability(math.log(p)) not in ("0", "1")


@given(st.floats(1e-300, 1e3))
def test_an_error_is_rounded_up(error):
    assert error * (1 - 1e-6) <= float(numbers.format_error(error)) <= 2 * error


def test_an_abridged_table_marks_each_gap_and_no_other_place():
    rows = numbers.abridged(100, lambda i: [str(i), "x"], keep=[2, 50], limit=8)
    assert [row[0] for row in rows] == ["0", "1", "2", "…", "50", "…", "98", "99"]
    assert rows[3] == ["…", "…"]
