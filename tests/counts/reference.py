"""The models again, straight from their definitions: in mpmath, or in long doubles if nested."""

from collections.abc import Callable
from typing import NamedTuple

import mpmath as mp
import numpy as np
from scipy import special

import bayesbox as bb

LONG = np.longdouble
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(10)
_STEPS = 4.0 ** np.arange(-10, 23)
_AROUND = np.r_[-_STEPS, 0, _STEPS].astype(LONG)


class Prior(NamedTuple):
    """A prior for bayesbox, and apart from it the log of its density up to a constant."""

    given: object
    log_shape: Callable
    centre: float
    lower: float = -np.inf
    upper: float = np.inf


def normal(loc, scale):
    return Prior(bb.Normal(loc, scale), lambda x: -(((x - loc) / scale) ** 2) / 2, loc)


def student(loc, scale, df):
    def log_shape(x):
        return -(df + 1) / 2 * np.log1p(((x - loc) / scale) ** 2 / df)

    return Prior(bb.StudentT(loc, scale, df=df), log_shape, loc)


def uniform(lower, upper):
    return Prior(bb.Uniform(lower, upper), lambda x: 0 * x, lower, lower, upper)


def positive(prior):
    return prior._replace(given=prior.given.truncate(lower=0), lower=0)


def inverse_gamma(shape, scale):
    def log_shape(x):
        return -(shape + 1) * np.log(x + 1e-300) - scale / (x + 1e-300)

    return Prior(bb.InverseGamma(shape, scale=scale), log_shape, scale, 0)


def log_integrals(f, hints, lower, upper):
    """log ∫ exp f(x, row) dx for each row of hints, by bisecting Gauss panels around them."""
    rows = np.arange(len(hints))

    def mesh(centres):
        edges = np.sort(np.clip(centres[..., None] + _AROUND, lower, upper).reshape(len(rows), -1))
        return edges, f(edges, rows[:, None])

    edges, logs = mesh(hints.astype(LONG))
    for _ in range(14):
        peak = edges[rows, logs.argmax(axis=1)][:, None]
        left = np.where(edges < peak, edges, edges[:, :1]).max(axis=1)
        right = np.where(edges > peak, edges, edges[:, -1:]).min(axis=1)
        edges = np.linspace(left, right, 8, axis=1)
        logs = f(edges, rows[:, None])
    edges, logs = mesh(np.hstack([hints, peak]))
    top = logs.max(axis=1)
    sizes = np.maximum(logs[:, 1:], logs[:, :-1]) + np.log(np.diff(edges) + LONG("1e-4000"))
    row, at = np.nonzero(sizes > sizes.max(axis=1, keepdims=True) - 36)
    left, right = edges[row, at], edges[row, at + 1]

    def gauss(left, right, row):
        half = (right - left) / 2
        x = (left + half)[:, None] + half[:, None] * _NODES
        return half * (np.exp(f(x, row[:, None]) - top[row, None]) @ _WEIGHTS)

    whole, total = gauss(left, right, row), np.zeros(len(rows), LONG)
    for depth in range(9):
        middle = (left + right) / 2
        first, second = gauss(left, middle, row), gauss(middle, right, row)
        scale = total + np.bincount(row, np.minimum(first + second, 1e300).astype(float), len(rows))
        allowed = (1e-11 + 1e-17 * abs(top)) * scale
        rough = (abs(first + second - whole) > allowed[row]) & (depth < 8)
        np.add.at(total, row[~rough], (first + second)[~rough])
        left, right = np.r_[left[rough], middle[rough]], np.r_[middle[rough], right[rough]]
        whole, row = np.r_[first[rough], second[rough]], np.tile(row[rough], 2)
        if not row.size:
            break
    return top + np.log(total)


def log_average(f, hints, prior, lower=-np.inf, upper=np.inf):
    """For each row, the log of the mean of exp f under the prior restricted to a range."""
    ends = max(lower, prior.lower), min(upper, prior.upper)
    hints = np.column_stack([hints, np.full(len(hints), prior.centre)])
    mass = log_integrals(lambda x, _: prior.log_shape(x), hints[:1, -1:], *ends)
    return log_integrals(lambda x, row: f(x, row) + prior.log_shape(x), hints, *ends) - mass


def log_under(curve, hint, prior, lower=-np.inf, upper=np.inf):
    """The log marginal likelihood of a curve that takes flat arrays."""

    def f(x, _):
        return curve(x.ravel()).reshape(x.shape)

    return log_average(f, np.array([[hint]], LONG), prior, lower, upper)[0]


SIDES = {"two-sided": (-np.inf, np.inf), "greater": (0, np.inf), "less": (-np.inf, 0)}


def log_bf(curve, hint, prior, alternative):
    with np.errstate(all="ignore"):
        under_h1 = log_under(curve, hint, prior, *SIDES[alternative])
        return float(under_h1 - curve(np.zeros(1, LONG))[0])


def _binomial(y, n, x):
    shared = np.log1p(np.exp(-np.minimum(abs(x), 99)))
    return y * np.minimum(x, 0) - (n - y) * np.maximum(x, 0) - n * shared


def _logit(y, n):
    return np.log(LONG(y + 0.5) / (n - y + 0.5))


def rates(y_a, t_a, y_b, t_b):
    """The log likelihood in ψ, and roughly where it peaks."""
    shift = np.log(LONG(t_b) / t_a)
    return lambda psi: _binomial(y_b, y_a + y_b, psi + shift), _logit(y_b, y_a + y_b) - shift


def ab(y_a, n_a, y_b, n_b, baseline):
    def curve(psi):
        def f(beta, row):
            half = psi[row] / 2
            return _binomial(y_a, n_a, beta - half) + _binomial(y_b, n_b, beta + half)

        hints = np.column_stack([_logit(y_a, n_a) + psi / 2, _logit(y_b, n_b) - psi / 2])
        return log_average(f, hints, baseline)

    return curve, _logit(y_b, n_b) - _logit(y_a, n_a)


def meta(y, se, prior, heterogeneity, alternative):
    """Log marginal likelihoods of the four models. Unlike the product, τ is the inner variable."""
    y, se = np.asarray(y, LONG), np.asarray(se, LONG)

    def given(mu, tau):
        variance = se**2 + tau[..., None] ** 2
        terms = (y - mu[..., None]) ** 2 / variance + np.log(2 * np.pi * variance)
        return -terms.sum(axis=-1) / 2

    def fixed(mu):
        return given(mu, 0 * mu)

    def random(mu):
        return log_average(lambda tau, row: given(mu[row], tau), 0 * mu[:, None], heterogeneity)

    hint, zero = np.average(y, weights=se**-2), np.zeros(1, LONG)
    with np.errstate(all="ignore"):
        return [
            log
            for curve in (fixed, random)
            for log in (curve(zero)[0], log_under(curve, hint, prior, *SIDES[alternative]))
        ]


def _sequence(counts, shapes):
    shapes = [mp.mpf(a) for a in np.broadcast_to(np.array(shapes, object), len(counts))]
    each = mp.fsum(mp.loggamma(a + x) - mp.loggamma(a) for x, a in zip(counts, shapes, strict=True))
    return each + mp.loggamma(sum(shapes)) - mp.loggamma(sum(shapes) + sum(counts))


def _orderings(counts):
    return mp.loggamma(sum(counts) + 1) - mp.fsum(mp.loggamma(x + 1) for x in counts)


@mp.workdps(50)
def multinomial(counts, p, concentration):
    total = mp.fsum(p)
    under_h0 = mp.fsum(x * mp.log(q / total) for x, q in zip(counts, p, strict=True) if x)
    return float(_sequence(counts, concentration) - under_h0)


def chance_positive(cells, a):
    """P(odds ratio > 1) under Dirichlet(cells + a)."""
    p, q, r, s = (mp.mpf(a) + x for x in cells)
    if a % 1:
        with mp.workdps(15):

            def below(x):
                return x ** (p - 1) * (1 - x) ** (q - 1) * special.betainc(*map(float, (r, s, x)))

            return mp.quad(below, [0, 1]) / mp.beta(p, q)
    # With whole shapes, it is the tail of a hypergeometric distribution (Altham 1969).
    terms = (
        mp.binomial(p + q - 1, k) * mp.binomial(r + s - 1, p + r - 1 - k)
        for k in range(max(int(p - s), 0), int(p))
    )
    return mp.fsum(terms) / mp.binomial(p + q + r + s - 2, p + r - 1)


@mp.workdps(40)
def contingency(table, sampling, a, alternative="two-sided"):
    table = np.array(table, object)
    if alternative == "less":
        return contingency(table[:, ::-1], sampling, a, "greater")
    (height, width), cells, a = table.shape, list(table.ravel()), mp.mpf(a)
    rows, columns, n = list(table.sum(axis=1)), list(table.sum(axis=0)), table.sum()

    def tilt(cells):
        return mp.log(2 * chance_positive(cells, a)) if alternative == "greater" else 0

    of_rows, of_columns = (
        _sequence(rows, width * (a - 1) + 1),
        _sequence(columns, height * (a - 1) + 1),
    )
    if sampling == "fixed_rows":
        log = mp.fsum(_sequence(list(row), a) for row in table) - of_columns
    elif sampling == "fixed_columns":
        log = mp.fsum(_sequence(list(column), a) for column in table.T) - of_rows
    elif sampling == "fixed_margins":
        corners = range(max(0, rows[0] - columns[1]), min(rows[0], columns[0]) + 1)
        others = [[k, rows[0] - k, columns[0] - k, columns[1] - rows[0] + k] for k in corners]
        total = mp.fsum(mp.exp(_orderings(z) + _sequence(z, a) + tilt(z)) for z in others)
        log = _orderings(rows) + _orderings(columns) + _sequence(cells, a) - mp.log(total)
    else:
        log = _sequence(cells, a) - of_rows - of_columns
    if sampling == "poisson":
        weight, df = height * width * a, (height - 1) * (width - 1)
        log += mp.log(mp.rf(n + weight - df, df) / mp.rf(weight - df, df))
        log -= df * mp.log1p(n / weight)
    return float(log + tilt(cells))
