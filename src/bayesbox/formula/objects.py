"""Priors, likelihoods and numbers, typed as in Python and built from a given set of names."""

import ast
import inspect
import math
from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np

from bayesbox import checks
from bayesbox.errors import InputError
from bayesbox.formula.compiler import THETA, function
from bayesbox.formula.functions import CONSTANTS, FUNCTIONS, OPERATORS
from bayesbox.formula.syntax import (
    deeper,
    dotted_name,
    literal_number,
    not_allowed,
    parse,
    refusal,
)
from bayesbox.formula.terms import Argument, Scope, Term

LONGEST = 1_000_000
MOST_ELEMENTS = 20_000_000
"""The most elements that the grids, repeats and arithmetic of one text may make between them."""

Constructors = Mapping[str, Callable[..., Any]]
_PLAIN = (int, float, str, list, tuple, dict, np.ndarray, type(None))


def parse_object(text: str, constructors: Constructors, *, methods: Collection[str] = ()) -> Any:
    """The value of text that calls only `constructors`, and `methods` of what they make.

    A constructor's name may be dotted, as "Density.from_log" is. Also allowed are literals,
    arithmetic, the functions of a formula, `a * b` on constructed objects, `linspace`, `arange`,
    `range`, `array`, and SciPy's distributions as `stats.NAME(...)`.

    >>> parse_object("pair(sqrt(2)^2 / 4, [0]*2 + [inf])", {"pair": lambda a, b: (round(a, 9), b)})
    (0.5, [0, 0, inf])
    """
    try:
        with np.errstate(all="ignore"):
            return _Builder(constructors, methods).build(parse(text, longest=LONGEST), 0)
    except ValueError as reason:
        raise refusal("", text, reason) from None


class _Builder:
    def __init__(self, constructors: Constructors, methods: Collection[str]) -> None:
        self.methods = methods
        self.elements_left: float = MOST_ELEMENTS
        self.callables: Constructors = {
            "array": lambda values: checks.numbers("values", values),
            "linspace": self.linspace,
            "arange": self.arange,
            "range": self.arange,
            **constructors,
        }

    def build(self, node: ast.expr | None, depth: int) -> Any:
        def child(part: ast.expr | None) -> Any:
            return self.build(part, deeper(depth))

        match node:
            case ast.Constant(int() | float() as number):
                literal_number(number)
                return number
            case ast.Constant(str() | None as value):
                return value
            case ast.Name() | ast.Attribute() if name := dotted_name(node):
                return self.constant(name)
            case ast.List(items) | ast.Tuple(items):
                return [child(item) for item in items]
            case ast.Dict(keys, values):
                return _dictionary([*map(child, keys)], [*map(child, values)])
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float()) as literal):
                return -child(literal)
            case ast.UnaryOp(unary, operand) if type(unary) in OPERATORS:
                return self.calculate(OPERATORS[type(unary)], child(operand))
            case ast.BinOp(left, operator, right) if type(operator) in OPERATORS:
                return self.combine(operator, child(left), child(right))
            case ast.Call(callee, arguments, keywords):
                name = dotted_name(callee)
                if name in FUNCTIONS:
                    make = function(name, len(arguments), has_keywords=bool(keywords))
                    return self.calculate(make, *map(child, arguments))
                if name:
                    target = self.constructor(name)
                elif isinstance(callee, ast.Attribute):
                    name, target = callee.attr, self.method(child(callee.value), callee.attr)
                else:
                    raise not_allowed(node)
                options = _dictionary([k.arg for k in keywords], [child(k.value) for k in keywords])
                return _call(name, target, [*map(child, arguments)], options)
        raise not_allowed(node or ast.Starred(ast.Name("")))

    def constant(self, name: str) -> float:
        if name in CONSTANTS:
            return CONSTANTS[name]
        if name in THETA:
            raise InputError("a formula in theta goes in quotes, as in Density('2*theta', 0, 1)")
        if name in self.callables or name in FUNCTIONS or name.startswith("stats."):
            raise InputError(f"{name:.40} needs its arguments, so write {name:.40}(...)")
        hint = checks.suggestion(name, [*self.callables, *CONSTANTS, "True", "False"])
        raise InputError(f"{name!r:.40} is not a known name{hint or '; words go in quotes'}")

    def constructor(self, name: str) -> Callable[..., Any]:
        if name.startswith("stats."):
            return _scipy_distribution(name.removeprefix("stats."))
        if name not in self.callables:
            hint = checks.suggestion(name, [*FUNCTIONS, *self.callables])
            listed = f"; there are {', '.join(self.callables)}"
            raise InputError(f"{name!r:.40} is not a known name{hint or listed}")
        return self.callables[name]

    def method(self, owner: Any, name: str) -> Any:
        checks.one_of("a method", name, self.methods)
        if isinstance(owner, _PLAIN) or not hasattr(owner, name):
            raise InputError(f"{type(owner).__name__} has no method {name}")
        return getattr(owner, name)

    def combine(self, operator: ast.operator, left: Any, right: Any) -> Any:
        match operator, left, right:
            case (ast.Add(), list(), list()) | (ast.Add(), str(), str()):
                self.spend(len(left) + len(right))
                return left + right
            case (ast.Mult(), list() | str() as items, int(times)) | (
                ast.Mult(),
                int(times),
                list() | str() as items,
            ):
                self.spend(len(items) * max(times, 0) or abs(times))
                if isinstance(items, list) and not all(map(np.isscalar, items)):
                    raise InputError("only a list of numbers or words can be repeated")
                return items * times
            case ast.Mult(), _, _ if not isinstance(left, _PLAIN):
                return _call("*", lambda a, b: a * b, [left, right], {})
        return self.calculate(OPERATORS[type(operator)], left, right)

    def calculate(self, make: Callable[..., Term], *operands: Any) -> Any:
        """Arithmetic on numbers or arrays, in floats, so that no power can run away."""
        arrays = {str(i): checks.numbers("an operand", x) for i, x in enumerate(operands)}
        self.spend(math.prod(np.broadcast_shapes(*(array.shape for array in arrays.values()))))
        result = make(*map(Argument, arrays)).value(Scope(None, arrays))
        return result if np.ndim(result) else float(result)

    def linspace(self, start: float, stop: float, num: int = 50) -> checks.Array:
        self.spend(size := int(checks.count("num", num, minimum=1).item()))
        return np.linspace(float(start), float(stop), size)

    def arange(self, start: float, stop: float | None = None, step: float = 1) -> checks.Array:
        if stop is None:
            start, stop = 0, start
        checks.require(step != 0, "step must not be 0")
        self.spend(abs((float(stop) - float(start)) / float(step)))
        return np.arange(start, stop, step, dtype=float)

    def spend(self, elements: float) -> None:
        self.elements_left -= elements
        if not self.elements_left >= 0:
            raise InputError(f"it makes more than the limit of {MOST_ELEMENTS:,} values")


def _dictionary(keys: list[Any], values: list[Any]) -> dict[Any, Any]:
    """A dict that, unlike Python's, does not let a repeated key replace the first."""
    result = {}
    for key, value in zip(keys, values, strict=True):
        if not isinstance(key, str | int | float):
            raise InputError("a key must be a number or a word in quotes")
        if key in result:
            raise InputError(f"{key!r:.40} is given twice")
        result[key] = value
    return result


def _call(name: str, target: Callable[..., Any], values: list[Any], options: dict[str, Any]) -> Any:
    try:
        return target(*values, **options)
    except (TypeError, AttributeError, LookupError, ArithmeticError) as error:
        raise InputError(_misuse(name, target, values, options) or f"{name}: {error}") from None


def _misuse(
    name: str, target: Callable[..., Any], values: list[Any], options: dict[str, Any]
) -> str:
    """How a call does not fit its signature, if it does not."""
    signature = inspect.signature(target)
    try:
        signature.bind(*values, **options)
    except TypeError as error:
        bare = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
        unknown = [key for key in options if key not in signature.parameters]
        hint = checks.suggestion(unknown[0], signature.parameters) if unknown else ""
        return f"{error}; the form is {name}{inspect.Signature(bare)}{hint}"
    return ""


def _scipy_distribution(name: str) -> Callable[..., Any]:
    from scipy import stats

    families: dict[str, Callable[..., Any]] = {
        key: member
        for key, member in vars(stats).items()
        if isinstance(member, stats.rv_continuous | stats.rv_discrete)
        or (isinstance(member, type) and hasattr(member, "icdf"))
    }
    if name not in families:
        hint = checks.suggestion(name, families)
        raise InputError(f"stats.{name:.40} is not one of SciPy's distributions{hint}")
    return families[name]
