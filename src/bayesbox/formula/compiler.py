"""Formula text in θ, turned once into terms that evaluate on arrays."""

import ast
import keyword
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bayesbox.checks import suggestion
from bayesbox.errors import InputError
from bayesbox.formula.functions import CONSTANTS, FUNCTIONS, OPERATORS, Where
from bayesbox.formula.syntax import (
    deeper,
    dotted_name,
    literal_number,
    not_allowed,
    parse,
    refusal,
)
from bayesbox.formula.terms import Argument, Constant, Scope, Term, Theta, Values, is_positive
from bayesbox.wording import counted

LONGEST = 10_000
THETA = ("theta", "θ")


@dataclass(frozen=True, init=False)
class Formula:
    """A function of `theta`, and of any named `arguments`, typed as text.

    θ is an array, or an object with `value` and `minus(origin)`, through which `1 - theta` and
    `theta - 6` keep their precision near 1 and 6. A result has the broadcast shape of the
    variables that the text uses. NumPy's warnings are left to the caller.

    >>> Formula("8*(1-theta)")([0.5, 0.75])
    array([4., 2.])
    >>> log, sign = Formula("theta^k", ["k"]).log(0.5, k=5000)
    >>> round(float(log), 3), sign
    (-3465.736, 1.0)
    """

    text: str
    arguments: tuple[str, ...]
    _term: Term = field(repr=False, compare=False)

    def __init__(self, text: str, arguments: Iterable[str] = ()) -> None:
        arguments = tuple(arguments)
        for name in arguments:
            if name in THETA or not str(name).isidentifier() or keyword.iskeyword(name):
                raise InputError(f"an argument needs a plain name other than theta; got {name!r}")
        try:
            term = _compile(parse(text, longest=LONGEST), arguments, 0)
        except InputError as reason:
            raise refusal("the formula ", text, reason) from None
        self.__dict__.update(text=text, arguments=arguments, _term=term)

    def __reduce__(self) -> tuple[Any, ...]:
        return Formula, (self.text, self.arguments)

    def __call__(self, theta: Any, /, **arguments: ArrayLike) -> Values:
        return self._term.value(self._scope(theta, arguments))

    def log(self, theta: Any, /, **arguments: ArrayLike) -> tuple[Values, Values]:
        """The log of the absolute value, and the sign: the float 1.0 if nothing is negative.

        Products, powers, sums and `where` are worked in logs, so they do not overflow or underflow.
        """
        log, sign = self._term.log(self._scope(theta, arguments))
        if is_positive(sign) or not np.any(negative := (sign < 0) & (log > -np.inf)):
            return log, 1.0
        return log, 1.0 - 2.0 * negative

    def _scope(self, theta: Any, arguments: dict[str, ArrayLike]) -> Scope:
        if not hasattr(theta, "minus"):
            theta = _Unanchored(np.asarray(theta, dtype=float))
        return Scope(theta, {name: np.asarray(arguments[name], float) for name in self.arguments})


class _Unanchored(NamedTuple):
    value: Values

    def minus(self, origin: Values) -> Values:
        return self.value - origin


def _compile(node: ast.expr, arguments: tuple[str, ...], depth: int) -> Term:
    operands: list[ast.expr]
    match node:
        case ast.Constant(int() | float() as number):
            return Constant(literal_number(number))
        case ast.Name() | ast.Attribute() if name := dotted_name(node):
            return _variable(name, arguments)
        case ast.BinOp(left, operator, right) if type(operator) in OPERATORS:
            make, operands = OPERATORS[type(operator)], [left, right]
        case ast.UnaryOp(unary, operand) if type(unary) in OPERATORS:
            make, operands = OPERATORS[type(unary)], [operand]
        case ast.BoolOp(connective, operands):
            make = OPERATORS[type(connective)]
        case ast.Compare(left, tests, others) if all(type(test) in OPERATORS for test in tests):
            make, operands = _chain(tests), [left, *others]
        case ast.IfExp(condition, yes, no):
            make, operands = Where, [condition, yes, no]
        case ast.Call(callee, operands, keywords) if name := dotted_name(callee):
            make = function(name, len(operands), has_keywords=bool(keywords))
        case _:
            raise not_allowed(node)
    depth = deeper(depth)
    terms = [_compile(operand, arguments, depth) for operand in operands]
    term = make(*terms)
    return Constant.of(term) if all(type(part) is Constant for part in terms) else term


def _variable(name: str, arguments: tuple[str, ...]) -> Term:
    if name in THETA:
        return Theta()
    if name in arguments:
        return Argument(name)
    if name in CONSTANTS:
        return Constant(CONSTANTS[name])
    if name in FUNCTIONS:
        raise InputError(f"{name} is a function, so write {name}(...)")
    hint = suggestion(name, ["theta", *arguments, *CONSTANTS])
    raise InputError(f"{name!r:.40} is not a known name{hint or '; the parameter is called theta'}")


def function(name: str, n_arguments: int, *, has_keywords: bool) -> Callable[..., Term]:
    """What makes the term for a call, if the call is a good one."""
    if name in THETA:
        raise InputError(f"a product needs a *, as in {name}*(...)")
    if name not in FUNCTIONS:
        hint = suggestion(name, FUNCTIONS) or f"; there are {', '.join(sorted(FUNCTIONS))}"
        raise InputError(f"{name!r:.40} is not a known function{hint}")
    arity, make = FUNCTIONS[name]
    if n_arguments != arity or has_keywords:
        raise InputError(f"{name} takes {counted(arity, 'argument')}, without keywords")
    return make


def _chain(tests: list[ast.cmpop]) -> Callable[..., Term]:
    """What makes the term for a < b, or for a < b < c."""

    def make(*terms: Term) -> Term:
        pairs = zip(tests, pairwise(terms), strict=True)
        links = [OPERATORS[type(test)](*pair) for test, pair in pairs]
        return OPERATORS[ast.And](*links) if len(links) > 1 else links[0]

    return make
