"""The arithmetic of a formula. Every term can give its value, and the log of its size.

A term's `value` may be 0 or infinite because it is out of a double's range, but never because a
part of it is: such elements are recomputed from logs. The choice is made for each element, so no
element depends on its neighbours. All of this runs with NumPy's warnings off.
"""

import math
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, NamedTuple, TypeVar

import numpy as np

Values = Any
"""A float or an array of floats."""

_TINY = 1e-250
_MODEST = 1e50
"""A factor within this of 1 cannot lift a value that underflowed to above _TINY."""


class Logged(NamedTuple):
    """sign · exp(log). The sign is the float 1.0 where that is known cheaply, and any for 0."""

    log: Values
    sign: Values = 1.0

    @property
    def value(self) -> Values:
        return _times(self.sign, np.exp(self.log))


def logged(x: Values) -> Logged:
    if _least(x) >= 0:
        return Logged(np.log(x))
    return Logged(np.log(np.abs(x)), np.copysign(1.0, x))


def is_positive(sign: Values) -> bool:
    return isinstance(sign, float) and sign == 1.0


def choose_logged(condition: Values, yes: Logged, no: Logged) -> Logged:
    log = np.where(condition, yes.log, no.log)
    if is_positive(yes.sign) and is_positive(no.sign):
        return Logged(log)
    return Logged(log, np.where(condition, yes.sign, no.sign))


def _times(sign: Values, x: Values) -> Values:
    return x if is_positive(sign) else sign if is_positive(x) else sign * x


def _least(x: Values) -> Values:
    """The smallest element, or NaN if there is one."""
    return x if isinstance(x, float) else np.minimum.reduce(x, axis=None, initial=np.inf)


def _in_range(x: Values) -> Values:
    size = abs(x)
    return (size > _TINY) & (size < np.inf)


def _all(condition: Values) -> bool:
    return bool(condition if isinstance(condition, bool) else condition.all())


class Scope:
    """One evaluation: the variables, and what has been worked out so far."""

    def __init__(self, theta: Any, arguments: Mapping[str, Values]) -> None:
        self.theta = theta
        self.arguments = arguments
        self.known: dict[object, Any] = {}


T = TypeVar("T", bound="Term")
R = TypeVar("R")


def once(method: Callable[[T, Scope], R]) -> Callable[[T, Scope], R]:
    """Remember a result for the evaluation. A term that asks its parts for both values and logs
    would otherwise double the work at each level of nesting."""

    @wraps(method)
    def remembered(term: T, scope: Scope, /) -> R:
        if not term.has_wild_part:
            return method(term, scope)
        if (term, method) not in scope.known:
            scope.known[term, method] = method(term, scope)
        result: R = scope.known[term, method]
        return result

    return remembered


class Term:
    is_wild = False
    """Whether the value can overflow or underflow."""

    has_wild_part = False

    def value(self, scope: Scope) -> Values:
        raise NotImplementedError

    def log(self, scope: Scope) -> Logged:
        return logged(self.value(scope))


class Constant(Term):
    def __init__(self, number: float, exact: Logged | None = None) -> None:
        self.number = number
        log = math.log(abs(number)) if number else -math.inf
        self.logged = exact or Logged(log, -1.0 if number < 0 else 1.0)
        self.is_wild = math.isfinite(self.logged.log) and not 1 / _MODEST < abs(number) < _MODEST

    @classmethod
    def of(cls, term: Term) -> "Constant":
        """A term without variables, worked out now."""
        scope = Scope(None, {})
        with np.errstate(all="ignore"):
            number = float(term.value(scope))
            if _in_range(number):
                return cls(number)
            return cls(number, Logged(*map(float, term.log(scope))))

    def value(self, scope: Scope) -> Values:
        return self.number

    def log(self, scope: Scope) -> Logged:
        return self.logged


def constant_in(term: Term) -> float:
    """The number that a term is, or NaN if it varies."""
    return term.number if isinstance(term, Constant) else math.nan


class Theta(Term):
    def value(self, scope: Scope) -> Values:
        return scope.theta.value


class Argument(Term):
    def __init__(self, name: str) -> None:
        self.name = name

    def value(self, scope: Scope) -> Values:
        return scope.arguments[self.name]


class Negative(Term):
    def __init__(self, operand: Term) -> None:
        self.operand, self.is_wild = operand, operand.is_wild

    def value(self, scope: Scope) -> Values:
        return 0.0 - self.operand.value(scope)  # never −0, whose reciprocal is −inf

    def log(self, scope: Scope) -> Logged:
        log, sign = self.operand.log(scope)
        return Logged(log, -sign)


class Sum(Term):
    """left + sign · right."""

    def __init__(self, left: Term, right: Term, sign: float = 1.0) -> None:
        self.left, self.right, self.sign = left, right, sign
        self.is_wild = self.has_wild_part = left.is_wild or right.is_wild

    @once
    def _parts(self, scope: Scope) -> tuple[Values, Values, Values]:
        left, right = self.left.value(scope), self.right.value(scope)
        return left, right, left + right if self.sign > 0 else left - right

    @once
    def _from_logs(self, scope: Scope) -> Logged:
        (a, sign_a), (b, sign_b) = self.left.log(scope), self.right.log(scope)
        sign_b = _times(self.sign, sign_b)
        larger = np.maximum(a, b)
        gap = np.fmin(np.minimum(a, b) - larger, 0.0)  # fmin, as two infinite logs differ by NaN
        log = larger + np.log1p(_times(_times(sign_a, sign_b), np.exp(gap)))
        if is_positive(sign_a) and is_positive(sign_b):
            return Logged(log)
        return Logged(log, np.where(a > b, sign_a, sign_b))

    def value(self, scope: Scope) -> Values:
        total = self._parts(scope)[2]
        if self.left.is_wild and self.right.is_wild and math.isnan(_least(total)):
            return np.where(np.isnan(total), self._from_logs(scope).value, total)
        return total

    def log(self, scope: Scope) -> Logged:
        left, right, total = self._parts(scope)
        if not self.is_wild or _all(in_range := _in_range(total)):
            return logged(total)
        cancels = _in_range(left) & _in_range(right) & (abs(total) < 1)
        return choose_logged(in_range | cancels, logged(total), self._from_logs(scope))


class Distance(Term):
    """sign · (θ − origin), which keeps its precision near the origin if θ is anchored there."""

    def __init__(self, origin: Term, sign: float) -> None:
        self.origin, self.sign = origin, sign

    def value(self, scope: Scope) -> Values:
        distance = scope.theta.minus(self.origin.value(scope))
        return distance if self.sign > 0 else 0.0 - distance


class OnePlus(Term):
    """A `whole` that equals 1 + `excess`, and whose log is wanted to full relative precision."""

    def __init__(self, whole: Term, excess: Term) -> None:
        self.whole, self.excess, self.is_wild = whole, excess, whole.is_wild
        self.has_wild_part = True

    def value(self, scope: Scope) -> Values:
        return self.whole.value(scope)

    @once
    def log(self, scope: Scope) -> Logged:
        excess = self.excess.value(scope)
        precise = Logged(np.log1p(excess))
        suits = (excess > -0.75) & (excess < np.inf)
        return precise if _all(suits) else choose_logged(suits, precise, self.whole.log(scope))


class Product(Term):
    """left · right, or left / right."""

    def __init__(self, left: Term, right: Term, *, divide: bool = False) -> None:
        self.left, self.right, self.divide = left, right, divide
        is_scaling = _is_modest(right) or (_is_modest(left) and not divide)
        wild = left.is_wild or right.is_wild
        self.is_wild = wild or not is_scaling
        self.has_wild_part = wild and not is_scaling

    @once
    def value(self, scope: Scope) -> Values:
        left, right = self.left.value(scope), self.right.value(scope)
        result = np.divide(left, right) if self.divide else left * right
        if not self.has_wild_part or _all(sound := _in_range(left) & _in_range(right)):
            return result
        return np.where(sound, result, self.log(scope).value)

    @once
    def log(self, scope: Scope) -> Logged:
        (a, sign_a), (b, sign_b) = self.left.log(scope), self.right.log(scope)
        return Logged(a - b if self.divide else a + b, _times(sign_a, sign_b))


def _is_modest(term: Term) -> bool:
    return 1 / _MODEST < abs(constant_in(term)) < _MODEST


class Power(Term):
    """base ^ exponent, where 0^0 is 1 and a negative base needs a whole exponent."""

    is_wild = True

    def __init__(self, base: Term, exponent: Term) -> None:
        self.base, self.exponent = base, exponent
        self.has_wild_part = base.is_wild and not constant_in(exponent) >= 1

    @once
    def value(self, scope: Scope) -> Values:
        if isinstance(self.base, OnePlus):
            return self.log(scope).value
        base, exponent = self.base.value(scope), self.exponent.value(scope)
        result = base * base if constant_in(self.exponent) == 2 else np.power(base, exponent)
        if not self.has_wild_part or _all(sound := _in_range(base)):
            return result
        return np.where(sound, result, self.log(scope).value)

    @once
    def log(self, scope: Scope) -> Logged:
        (log_base, sign), exponent = self.base.log(scope), self.exponent.value(scope)
        log = exponent * log_base
        if not _all(exponent != 0):
            log = np.where(exponent == 0, 0.0, log)
        if is_positive(sign) or _all((parity := np.mod(exponent, 2)) == 0):
            return Logged(log)
        negative = (sign < 0) & (log_base > -np.inf)
        log = np.where(negative & (parity != 0) & (parity != 1), np.nan, log)
        return Logged(log, np.where(negative & (parity == 1), -1.0, 1.0))
