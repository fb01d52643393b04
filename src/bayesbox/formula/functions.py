"""The operators, functions and constants that a formula may use, and the term that each makes."""

import ast
import math
from collections.abc import Callable
from functools import partial, reduce

import numpy as np
from scipy import special

from bayesbox.formula.terms import (
    Argument,
    Constant,
    Distance,
    Logged,
    Negative,
    OnePlus,
    Power,
    Product,
    Scope,
    Sum,
    Term,
    Theta,
    Values,
    choose_logged,
    constant_in,
    is_positive,
    logged,
    once,
)

CONSTANTS = {"pi": math.pi, "π": math.pi, "e": math.e, "inf": math.inf, "nan": math.nan}

_ONE = Constant(1.0)
_SMALL_EXPONENT = 16
"""Up to this power, the rounding of 1 + x is not magnified enough to matter."""


class Call(Term):
    """A function of its operands' values. One that can overflow or underflow has a `log_form`."""

    def __init__(
        self,
        function: Callable[..., Values],
        *operands: Term,
        log_form: Callable[..., Logged] | None = None,
    ) -> None:
        self.function, self.operands, self.log_form = function, operands, log_form
        self.is_wild = log_form is not None

    def value(self, scope: Scope) -> Values:
        return self.function(*[operand.value(scope) for operand in self.operands])

    def log(self, scope: Scope) -> Logged:
        if self.log_form is None:
            return super().log(scope)
        return self.log_form(*[operand.value(scope) for operand in self.operands])


class Log(Term):
    def __init__(self, operand: Term) -> None:
        self.operand = _precise(operand)

    def value(self, scope: Scope) -> Values:
        log, sign = self.operand.log(scope)
        return log if is_positive(sign) else np.where((sign < 0) & (log > -np.inf), np.nan, log)


class Abs(Term):
    def __init__(self, operand: Term) -> None:
        self.operand, self.is_wild = operand, operand.is_wild

    def value(self, scope: Scope) -> Values:
        return abs(self.operand.value(scope))

    def log(self, scope: Scope) -> Logged:
        return Logged(self.operand.log(scope).log)


class Where(Term):
    def __init__(self, condition: Term, yes: Term, no: Term) -> None:
        self.condition, self.yes, self.no = condition, yes, no
        self.is_wild = yes.is_wild or no.is_wild

    def value(self, scope: Scope) -> Values:
        return np.where(self.condition.value(scope), self.yes.value(scope), self.no.value(scope))

    def log(self, scope: Scope) -> Logged:
        if not self.is_wild:
            return super().log(scope)
        return choose_logged(self.condition.value(scope), self.yes.log(scope), self.no.log(scope))


class Relation(Term):
    """1 where a comparison holds, and 0 elsewhere."""

    has_wild_part = True  # always remembered, because chains, min and max share their operands

    def __init__(self, test: np.ufunc, left: Term, right: Term) -> None:
        self.test, self.difference = test, subtract(left, right)

    @once
    def value(self, scope: Scope) -> Values:
        if not self.difference.is_wild:
            return 1.0 * self.test(self.difference.value(scope), 0)
        log, sign = self.difference.log(scope)
        return 1.0 * self.test(np.where(log > -np.inf, sign, np.exp(log)), 0)


def _is_exp(term: Term) -> bool:
    return isinstance(term, Call) and term.function is np.exp


def _is_origin(term: Term) -> bool:
    return isinstance(term, Constant | Argument) and not term.is_wild


def add(left: Term, right: Term) -> Term:
    if isinstance(right, Theta):
        left, right = right, left
    if isinstance(left, Theta) and isinstance(right, Constant) and not right.is_wild:
        return Distance(Constant(-right.number), 1.0)
    return Sum(left, right)


def subtract(left: Term, right: Term) -> Term:
    if isinstance(left, Theta) and _is_origin(right):
        return Distance(right, 1.0)
    if isinstance(right, Theta) and _is_origin(left):
        return Distance(left, -1.0)
    if isinstance(left, Call) and _is_exp(left) and constant_in(right) == 1:
        return _expm1(*left.operands)
    if isinstance(right, Call) and _is_exp(right) and constant_in(left) == 1:
        return Negative(_expm1(*right.operands))
    return Sum(left, right, -1.0)


def _precise(term: Term) -> Term:
    """The same term, with a log that goes through log1p if it has the form 1 ± x."""
    match term:
        case Distance(sign=sign, origin=origin) if sign * constant_in(origin) == -1:
            return OnePlus(term, Theta() if sign > 0 else Negative(Theta()))
        case Sum(left=left, right=right, sign=sign) if constant_in(left) == 1:
            return OnePlus(term, right if sign > 0 else Negative(right))
        case Sum(left=left, right=right, sign=1.0) if constant_in(right) == 1:
            return OnePlus(term, left)
    return term


def power(base: Term, exponent: Term) -> Term:
    if constant_in(base) == math.e:
        return _exp(exponent)
    return Power(
        base if abs(constant_in(exponent)) <= _SMALL_EXPONENT else _precise(base), exponent
    )


def logical(combine: np.ufunc, *operands: Term) -> Term:
    return Call(lambda *values: 1.0 * reduce(combine, values), *operands)


def _log_expm1(x: Values) -> Logged:
    return Logged(np.maximum(x, 0) + np.log(-np.expm1(-abs(x))), np.copysign(1.0, x))


def _log_sinh(x: Values) -> Logged:
    log, sign = _log_expm1(2 * x)
    return Logged(log - x - math.log(2), sign)


def _log_gamma(x: Values) -> Logged:
    return Logged(special.gammaln(x), 1.0 if np.all(x > 0) else special.gammasgn(x))


def _log_beta(a: Values, b: Values) -> Logged:
    """SciPy subtracts two log gammas, which cancel when one argument is large. Stirling's series
    gives their difference directly."""
    small, large, total = np.minimum(a, b), np.maximum(a, b), np.add(a, b)
    series = (1 / large - 1 / total) / 12 - (large**-3.0 - total**-3.0) / 360
    ratio = small - small * np.log(total) - (large - 0.5) * np.log1p(small / large) + series
    log = np.where(large > 1e3, special.gammaln(small) + ratio, special.betaln(a, b))
    if np.all(small > 0):
        return Logged(log)
    return choose_logged(small > 0, Logged(log), logged(special.beta(a, b)))


def _log_choose(n: Values, k: Values) -> Logged:
    inside = (k >= 0) & (k <= n)
    log = Logged(-np.log1p(n) - _log_beta(n - k + 1, k + 1).log)
    return log if np.all(inside) else choose_logged(inside, log, logged(special.binom(n, k)))


_exp = partial(Call, np.exp, log_form=Logged)
_expm1 = partial(Call, np.expm1, log_form=_log_expm1)
_gamma = partial(Call, special.gamma, log_form=_log_gamma)
_beta = partial(Call, special.beta, log_form=_log_beta)
_ndtr = partial(Call, special.ndtr, log_form=lambda x: Logged(special.log_ndtr(x)))

_TAME = ("sin", "cos", "tan", "asin", "acos", "atan", "tanh", "asinh", "acosh", "atanh")
_OF_ONE: dict[str, Callable[..., Term]] = {
    **{name: partial(Call, getattr(np, name)) for name in (*_TAME, "floor", "ceil", "sign")},
    **{f"arc{name[1:]}": partial(Call, getattr(np, name)) for name in _TAME if name[0] == "a"},
    "abs": Abs,
    "sqrt": lambda x: Power(x, Constant(0.5)),
    "exp": _exp,
    "expm1": _expm1,
    "log": Log,
    "ln": Log,
    "log1p": lambda x: Log(add(_ONE, x)),
    "log2": lambda x: Product(Log(x), Constant(math.log(2)), divide=True),
    "log10": lambda x: Product(Log(x), Constant(math.log(10)), divide=True),
    "sinh": partial(Call, np.sinh, log_form=_log_sinh),
    "cosh": partial(Call, np.cosh, log_form=lambda x: Logged(np.logaddexp(x, -x) - math.log(2))),
    "expit": partial(Call, special.expit, log_form=lambda x: Logged(special.log_expit(x))),
    "logit": lambda x: Call(special.logit, x),
    "erf": partial(Call, special.erf),
    "erfc": lambda x: Product(Constant(2.0), _ndtr(Product(Constant(-math.sqrt(2)), x))),
    "ndtr": _ndtr,
    "gamma": _gamma,
    "gammaln": partial(Call, special.gammaln),
    "factorial": lambda n: _gamma(add(n, _ONE)),
}
_OF_TWO: dict[str, Callable[..., Term]] = {
    "beta": _beta,
    "betaln": lambda a, b: Log(Abs(_beta(a, b))),
    "choose": partial(Call, special.binom, log_form=_log_choose),
    "min": lambda a, b: Where(Relation(np.less, b, a), b, a),
    "max": lambda a, b: Where(Relation(np.greater, b, a), b, a),
}

FUNCTIONS: dict[str, tuple[int, Callable[..., Term]]] = {
    **{name: (1, make) for name, make in _OF_ONE.items()},
    **{name: (2, make) for name, make in _OF_TWO.items()},
    "where": (3, Where),
}
"""By name: how many arguments the function takes, and what makes its term."""

OPERATORS: dict[type[ast.AST], Callable[..., Term]] = {
    ast.Add: add,
    ast.Sub: subtract,
    ast.Mult: Product,
    ast.Div: partial(Product, divide=True),
    ast.Pow: power,
    ast.Mod: partial(Call, np.mod),
    ast.FloorDiv: partial(Call, np.floor_divide),
    ast.USub: Negative,
    ast.UAdd: lambda x: x,
    ast.Not: lambda x: Relation(np.equal, x, Constant(0.0)),
    ast.And: partial(logical, np.logical_and),
    ast.Or: partial(logical, np.logical_or),
    ast.BitAnd: partial(logical, np.logical_and),
    ast.BitOr: partial(logical, np.logical_or),
    ast.Lt: partial(Relation, np.less),
    ast.LtE: partial(Relation, np.less_equal),
    ast.Gt: partial(Relation, np.greater),
    ast.GtE: partial(Relation, np.greater_equal),
    ast.Eq: partial(Relation, np.equal),
    ast.NotEq: partial(Relation, np.not_equal),
}
