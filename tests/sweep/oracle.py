"""Reference integrals, by a route that shares nothing with bayesbox's own.

Integrands are evaluated in 160-bit arithmetic, and are told where their peaks and kinks are.
QUADPACK integrates them over the log of the distance from each such place, and a result whose
error estimate exceeds 1e-11 is an error. The numbers are those of gmpy2, mpmath's backend, which
are several times faster when used directly.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

import gmpy2
from gmpy2 import mpfr
from scipy.integrate import quad

BITS = 160
INF = math.inf
NEGLIGIBLE = 45


class OracleError(ArithmeticError):
    """The oracle cannot vouch for its own answer."""


def precisely():
    return gmpy2.context(precision=BITS)


def log(x):
    # Rounding first spares MPFR a long search for the log of 1 − 1e-10000.
    return gmpy2.log(mpfr(x, BITS))


def exact_sum(anchor, offset):
    """With as many bits as it takes for `1 - theta` to recover a tiny offset from 1."""
    gap = gmpy2.get_exp(mpfr(anchor)) - gmpy2.get_exp(offset) if anchor else 0
    return gmpy2.context(precision=BITS + min(max(gap, 0), 200_000)).add(anchor, offset)


def log_sum(logs):
    top = max(logs, default=-INF)
    return top if abs(top) == INF else top + log(sum(gmpy2.exp(x - top) for x in logs))


@dataclass(frozen=True)
class Factor:
    """The log of a function, and (location, width) for its peaks; a kink has infinite width."""

    log: Callable
    marks: tuple = ()
    is_users: bool = False
    can_underflow: bool = False
    """Whether bayesbox is given only the function's value, as a double."""


@dataclass(frozen=True)
class Link:
    to_theta: Callable
    from_theta: Callable


def _clipped(x):
    return max(min(x, mpfr(3000)), mpfr(-3000))


def _expit(x):
    small = 1 / (1 + gmpy2.exp(abs(_clipped(x))))
    return small if x < 0 else exact_sum(1, -small)


def _logit(theta):
    return -INF if theta <= 0 else INF if theta >= 1 else log(theta) - log(1 - mpfr(theta))


IDENTITY = Link(lambda x: x, lambda theta: theta)
LOG = Link(lambda x: gmpy2.exp(_clipped(x)), lambda theta: log(theta) if theta > 0 else -INF)
LOG_ODDS = Link(_expit, _logit)


@dataclass(frozen=True)
class Atom:
    value: float
    log_weight: object = 0

    def times(self, factor):
        return replace(self, log_weight=self.log_weight + factor.log(mpfr(self.value)))

    def between(self, lower, upper):
        return self if lower <= self.value <= upper else replace(self, log_weight=-INF)

    def integral(self):
        return self.log_weight, [(self.log_weight, self.value)]


@dataclass(frozen=True)
class Piece:
    """A density of x between bounds, times some factors that are functions of θ = link(x)."""

    density: Factor
    lower: object = -INF
    upper: object = INF
    link: Link = IDENTITY
    factors: tuple = ()
    log_weight: object = 0

    def times(self, factor):
        return replace(self, factors=(*self.factors, factor))

    def between(self, lower, upper):
        lower, upper = self.link.from_theta(lower), self.link.from_theta(upper)
        return replace(self, lower=max(self.lower, lower), upper=min(self.upper, upper))

    def log_at(self, x):
        total, theta = self.log_weight + self.density.log(x), self.link.to_theta(x)
        for factor in self.factors:
            total += factor.log(theta)
        if gmpy2.is_nan(mpfr(total)):
            raise OracleError(f"the integrand is NaN at {x}")
        return total

    def marks(self):
        marks, linked = list(self.density.marks), self.link.from_theta
        for location, width in (mark for factor in self.factors for mark in factor.marks):
            x = linked(mpfr(location))
            if abs(x) < INF:
                marks.append((x, min(abs(linked(mpfr(location) + s * width) - x) for s in (-1, 1))))
        return marks

    def integral(self):
        """The log of the mass, and some (log weight, θ) that show where it lies."""
        if not self.lower < self.upper:
            return -INF, []
        total, samples = _integrate(self.log_at, self.lower, self.upper, self.marks())
        return total, [(weight, self.link.to_theta(x)) for weight, x in samples]


def log_mass(parts):
    return log_sum([part.integral()[0] for part in parts])


def weighted(parts, log_weight):
    return [replace(part, log_weight=part.log_weight + log_weight) for part in parts]


def normalised(parts):
    return weighted(parts, -log_mass(parts))


def _arms(lower, upper, marks):
    """(anchor, side, length, first width) for each half of each gap between marks."""
    places = sorted({mpfr(lower), mpfr(upper), *(mpfr(x) for x, _ in marks if lower < x < upper)})
    for left, right in pairwise(places):
        for anchor, side in ((left, 1), (right, -1)):
            if abs(anchor) < INF:
                length = (right - left) / 2
                width = min([length, *(w + abs(anchor - x) for x, w in marks)])
                yield anchor, side, length, width if width < INF else mpfr(1)


def _steps(length, width):
    """Log distances from well inside the width to the end of the arm, or else far along it."""
    start = float(log(width)) - 3
    stop = float(log(length)) if length < INF else start + 27
    count = math.ceil((stop - start) / 1.5)
    return [start + (stop - start) * k / count for k in range(count)] + [stop]


def _modes(log_f, arms):
    """Sharp peaks that no factor has alone, such as the compromise between two that conflict."""
    x = sorted({a + side * gmpy2.exp(u) for a, side, *rest in arms for u in _steps(*rest)[:-1]})
    points, anchors = [(place, log_f(place)) for place in x], [arm[0] for arm in arms]
    for left, middle, right in zip(points, points[1:], points[2:], strict=False):
        is_summit = left[1] < middle[1] >= right[1]
        if not is_summit or any(left[0] < anchor < right[0] for anchor in anchors):
            continue
        for _ in range(200):
            if middle[1] - min(left[1], right[1]) < 1:
                break
            outer = left if middle[0] - left[0] > right[0] - middle[0] else right
            place = middle[0] + 0.382 * (outer[0] - middle[0])
            four = sorted([left, middle, right, (place, log_f(place))])
            left, middle, right = four[:3] if four[1][1] > four[2][1] else four[1:]
        yield middle[0], (right[0] - left[0]) / 2


def _profile(height, length, width):
    """(log distance, log mass for each unit of it), continued each way until negligible."""
    profile = [(u, height(u)) for u in _steps(length, width)]
    for end, step in ((0, -2.0), (-1, 2.0))[: 1 + (length == INF)]:
        inner = 1 if end == 0 else -2
        while profile[end][1] > min(max(h for _, h in profile) - NEGLIGIBLE, profile[inner][1]):
            if abs(step) > 1e6:
                return None
            u, step = profile[end][0] + step, 2 * step
            profile.insert(0 if end == 0 else len(profile), (u, height(u)))
    return profile


def _integrate(log_f, lower, upper, marks):
    marks = marks if marks or lower > -INF or upper < INF else [(0, 1)]
    modes = list(_modes(log_f, list(_arms(lower, upper, marks))))
    stretches, samples = [], []
    for anchor, side, length, width in _arms(lower, upper, marks + modes):

        def height(u, anchor=anchor, side=side):
            return log_f(exact_sum(anchor, side * gmpy2.exp(u))) + u

        if (profile := _profile(height, length, width)) is None:
            return INF, []
        samples += [(h, anchor + side * gmpy2.exp(u)) for u, h in profile]
        summit = max(h for _, h in profile)
        for (start, first), (stop, second) in pairwise(profile):
            # The true summit may stand well above the points on either side of it.
            ceiling = max(first, second) + (stop - start) * (summit in (first, second))
            stretches.append((ceiling, height, start, stop))
    top = max(h for h, _ in samples)
    if top == -INF:
        return -INF, []
    total = error = 0.0
    for ceiling, height, start, stop in stretches:
        if ceiling > top - 0.8 * NEGLIGIBLE:
            mass, own_error, *_ = quad(
                lambda u, height=height: math.exp(min(height(u) - top, 700)),
                start,
                stop,
                epsabs=1e-13,
                epsrel=1e-12,
                limit=200,
                full_output=True,
            )
            total, error = total + mass, error + own_error
    if not error < 1e-11 * total < 1e100:
        raise OracleError(f"the integral is {total} ± {error}")
    return top + log(total), samples
