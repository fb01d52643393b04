"""Model formulas, read into terms. Only column names and formula operators are accepted."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from bayesbox.errors import InputError

Term = tuple[str, ...]
"""The columns that a term multiplies: ("a",) or ("a", "b")."""

_LONGEST_FORMULA = 5000
_MOST_TERMS = 5000
_NAMED_ONE = "1\0"
"""Stands in for a column named "1", which the parser would merge with the intercept."""
_REMEDIES = {
    **dict.fromkeys(["C", "factor"], "Write the name alone: anova takes each column as a factor"),
    "Error": "Give an ANOVA's random terms with subject= or random=",
}
"""For habits from R and statsmodels."""


def parse_formula(formula: str, columns: Sequence[str]) -> tuple[str, tuple[Term, ...]]:
    """The response and the terms, main effects first. A dot stands for all the other columns."""
    parsed = _parse(formula, columns)
    response = _terms(formula, getattr(parsed, "lhs", ()))
    if [len(term) for term in response] != [1]:
        raise InputError(
            f"formula must have one column to the left of ~, as in 'y ~ a + b'; got {formula!r}"
        )
    if all(term.degree for term in parsed.rhs):
        raise InputError(f"every model has an intercept, so remove the 0 or -1 from {formula!r}")
    terms = _terms(formula, parsed.rhs)
    if not terms:
        raise InputError(f"formula must have a column to the right of ~; got {formula!r}")
    if response[0][0] in columns_of(terms):
        raise InputError(f"the response {response[0][0]!r} is on both sides of {formula!r}")
    return response[0][0], tuple(sorted(terms, key=len))


def parse_terms(given: str | Iterable[str], columns: Sequence[str]) -> tuple[Term, ...]:
    """Terms such as "a + a:b" or ["a", "a:b"]. Known columns need no quotes, however spelt."""
    found: dict[frozenset[str], Term] = {}
    for text in given if isinstance(given, Iterable) and not isinstance(given, str) else [given]:
        if not isinstance(text, str) or ("~" in text and text not in columns and "`" not in text):
            raise InputError(f"terms must be text such as 'a + b' or 'a:b'; got {text!r:.80}")
        plain = [tuple(map(str.strip, term.split(":"))) for term in text.split("+")]
        if text in columns:
            plain = [(text,)]
        elif not set(columns_of(plain)) <= set(columns):
            plain = _terms(text, _parse(text, columns))
        for term in plain:
            found.setdefault(frozenset(term), tuple(dict.fromkeys(term)))
    return tuple(found.values())


def columns_of(terms: Iterable[Term]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for term in terms for name in term))


def term_name(term: Term) -> str:
    """The term as a formula would spell it."""
    return ":".join(name if re.fullmatch(r"[^\W\d][\w.]*", name) else f"`{name}`" for name in term)


def _parse(text: str, columns: Sequence[str]) -> Any:
    from formulaic.errors import FormulaicError
    from formulaic.parser import DefaultFormulaParser

    if not isinstance(text, str) or len(text) > _LONGEST_FORMULA:
        raise InputError(
            f"formula must be text of at most {_LONGEST_FORMULA} characters; got {text!r:.80}"
        )
    parser = DefaultFormulaParser(feature_flags={"twosided"})
    names = [_NAMED_ONE if name == "1" else name for name in columns]
    context = {"__formulaic_variables_available__": names}
    escaped = re.sub("`[^`]*`", lambda x: f"`{_NAMED_ONE}`" if x[0] == "`1`" else x[0], text)
    try:
        tokens = parser.get_tokens_from_formula(escaped, context=context)
        tree = parser.get_ast_from_tokens(tokens, context=context)
        _count_terms(tree, len(columns))
        return parser.get_terms_from_ast(tree, context=context)
    except InputError:
        raise
    except (FormulaicError, SyntaxError, RecursionError, ValueError, TypeError) as error:
        reason = str(error).partition("\n")[0].rstrip(".")
        remedy = "Put a name that has spaces or symbols between backticks, as in `time (ms)`"
        if "|" in text:
            remedy = _REMEDIES["Error"]
        raise InputError(f"cannot read the formula {text!r:.200}: {reason}. {remedy}") from None


def _count_terms(node: Any, n_columns: int) -> float:
    """Bound the work of multiplying out, and refuse before it is done if that is too much."""
    if not hasattr(node, "operator"):
        return 1
    sizes = [_count_terms(argument, n_columns) for argument in node.args]
    size = sum(sizes)
    match node.operator.symbol:
        case ".":
            size = n_columns
        case "*" | ":" | "/" | "in":
            size += sizes[0] * sizes[1]
        case "^" | "**":
            size = max(sizes[0], 2) ** min(float(str(node.args[1])), 20)
    if size > _MOST_TERMS:
        raise InputError(f"the formula multiplies out to over {_MOST_TERMS} terms; use fewer")
    return size


def _terms(text: str, parsed: Iterable[Any]) -> list[Term]:
    terms = []
    for term in parsed:
        if not term.degree:
            continue
        for factor in term.factors:
            if factor.eval_method.value != "lookup":
                remedy = _REMEDIES.get(
                    factor.expr.partition("(")[0],
                    "Compute it as a new column, or put it in backticks if it is a column's name",
                )
                raise InputError(
                    f"a formula may only name columns, but {text!r:.200} has {factor.expr!r}."
                    f" {remedy}"
                )
        terms.append(tuple("1" if x.expr == _NAMED_ONE else x.expr for x in term.factors))
    return terms
