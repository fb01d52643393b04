from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bayesbox.errors import InputError
from bayesbox.formula import parse_object


@dataclass
class Box:
    content: object
    size: object = None

    def wrap(self):
        return Box(self)

    def __mul__(self, other):
        return Box(self.content * other.content)


def parse(text):
    return parse_object(text, {"Box": Box, "Box.empty": lambda: Box(None)}, methods=["wrap"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Box(-1, size=-inf)", Box(-1, -np.inf)),
        ("bb.Box(np.inf)", Box(np.inf)),
        ("L.Box.empty().wrap()", Box(Box(None))),
        ("Box(2) * Box(3)", Box(6)),
        ("Box(2^3 + 1/2)", Box(8.5)),
        ("Box(sqrt(4),\n  size=(1, 2))", Box(2.0, [1, 2])),
        ("{'a^2 #1 2x': True, 2: None}", {"a^2 #1 2x": True, 2: None}),
        ("[1/4]*2 + 2*[0]", [0.25, 0.25, 0, 0]),
        ("'H'*2 + 'T'", "HHT"),
        ("9**9**9", np.inf),
    ],
)
def test_text_is_read_as_python_would_read_it(text, expected):
    assert parse(text) == expected


def test_grids_and_their_arithmetic():
    np.testing.assert_allclose(parse("np.linspace(0, 1, 3)^2"), [0, 0.25, 1])
    np.testing.assert_allclose(parse("arange(1, 7, 2) / 10"), [0.1, 0.3, 0.5])
    np.testing.assert_allclose(parse("array([1, 3]) / 4 + range(2)"), [0.25, 1.75])


def test_scipys_classic_and_new_distributions():
    assert parse("stats.beta(1, b=3)").mean() == 0.25
    assert parse("scipy.stats.Normal(mu=2)").mean() == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Boxx(1)", "Did you mean 'Box'"),
        ("Box(1, sise=2)", r"Box\(content, size=None\). Did you mean 'size'"),
        ("Box()", "missing a required argument"),
        ("Box", r"Box\(...\)"),
        ("Box(2*theta)", "in quotes"),
        ("Box(heads)", "words go in quotes"),
        ("Box(1).warp()", "Did you mean 'wrap'"),
        ("Box(1).__init__(2)", "method must be one of"),
        ("Box(1).content", ".content is not allowed"),
        ("[1].wrap()", "list has no method"),
        ("open('file')", "'open' is not a known name"),
        ("stats.describe([1])", "not one of SciPy's distributions"),
        ("stats.norm.rvs(size=10)", "not one of SciPy's distributions"),
        ("stats.bta(1, 1)", "Did you mean 'beta'"),
        ("stats.beta(1)", "missing"),
        ("Box(*[1])", "Starred"),
        ("Box(**{'content': 1})", "key must be"),
        ("{'a': 1, 'a': 2}", "'a' is given twice"),
        ("[x for x in [1]]", "ListComp"),
        ("Box(1) + 2", "must be a number"),
        ("linspace(0, 1, 1e12)", "limit"),
        ("linspace(0, 1, 2.5)", "whole number"),
        ("arange(0, 1, 1e-300)", "limit"),
        ("arange(0, 1, 0)", "step"),
        ("arange(inf)", "limit"),
        ("[0] * 10000000000", "limit"),
        ("[] * 1" + "0" * 30, "limit"),
        ("[[0] * 10000] * 10000", "only a list of numbers"),
        ("array([[0]" + ", [0]" * 999 + "]) + arange(1e6)", "limit"),
        ("[" * 150 + "]" * 150, "deep"),
    ],
    ids=lambda value: value[:24],
)
def test_bad_text_is_refused_with_a_reason(text, message):
    with pytest.raises(InputError, match=message):
        parse(text)


CALLS = ["Box", "linspace", "arange", "array", "sqrt", "choose", "stats.norm", "Box(1).wrap"]
ANY_OBJECT = st.recursive(
    st.sampled_from(["0", "-1", "3", "0.5", "1e300", "inf", "'a'", "None", "[]", "{}", "Box(1)"]),
    lambda part: (
        st.builds("({} {} {})".format, part, st.sampled_from("+-*/^"), part)
        | st.builds("{{{}: {}}}".format, part, part)
        | st.builds("[{}, {}]".format, part, part)
        | st.builds(
            "{}({})".format, st.sampled_from(CALLS), st.lists(part, max_size=3).map(", ".join)
        )
    ),
    max_leaves=6,
)


@settings(max_examples=300)
@given(ANY_OBJECT | st.text())
def test_any_text_gives_a_value_or_a_refusal_that_quotes_it(text):
    try:
        parse(text)
    except InputError as error:
        message = str(error)
    else:
        return
    assert message.startswith(f"cannot use {repr(text)[:100]}")
