import pytest

from bayesbox.analyses.linear.space import ModelSpace
from bayesbox.analyses.linear.terms import parse_formula, parse_terms, term_name

COLUMNS = ["y", "a", "b", "c d"]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("y ~ a*b", ["a", "b", "a:b"]),
        ("y ~ . - b", ["a", "`c d`"]),
        ("y ~ 1 + (a + `c d`)^2", ["a", "`c d`", "a:`c d`"]),
        ("y ~ lambda + Größe + x.1", ["lambda", "Größe", "x.1"]),
    ],
)
def test_formulas(formula, expected):
    response, terms = parse_formula(formula, COLUMNS)
    assert (response, list(map(term_name, terms))) == ("y", expected)


def test_known_columns_need_no_quotes_in_a_term():
    assert parse_terms(["c d", "a:c d", "`c d`:a"], COLUMNS) == (("c d",), ("a", "c d"))


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ log(a)", "only name columns"),
        ("y ~ {1 / 0}", "only name columns"),
        ("y ~ 2:a", "only name columns"),
        ("y ~ a - 1", "intercept"),
        ("y ~ 1", "column to the right"),
        ("a + b", "column to the left"),
        ("", "column to the left"),
        ("y + a ~ b", "column to the left"),
        ("y ~ a + y", "both sides"),
        ("y ~ c d", "backticks"),
        ("y ~ a + (1 | b)", "random="),
        ("y ~ (a", "cannot read"),
        ("y ~ " + "*".join("abcdefghijklmnopqrstuvw"), "5000 terms"),
        ("y ~ (a + b + c)^99", "5000 terms"),
        ("y ~ " + "a+" * 2000 + "a", "cannot read"),
        (None, "must be text"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals(formula, message):
    with pytest.raises(ValueError, match=message):
        parse_formula(formula, COLUMNS)


@pytest.mark.parametrize(
    ("factors", "count"), [("ab", 5), ("abc", 19), ("abcd", 167), ("abcde", 7580)]
)
def test_model_counts_are_dedekind_numbers_less_one(factors, count):
    _, terms = parse_formula("y ~ " + "*".join(factors), COLUMNS)
    space = ModelSpace.of(terms, (), limit=10_000)
    assert len(space) == count
    assert space.index(space[count // 2]) == count // 2
