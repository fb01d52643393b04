"""Random likelihoods that peak near a given θ: the text that builds each, and its exact log."""

import math
from typing import NamedTuple

import gmpy2
import numpy as np
from gmpy2 import mpfr
from scipy import special

from tests.sweep.chance import CORRELATION, POSITIVE, REAL, UNIT, short
from tests.sweep.oracle import INF, Factor, log


class Data(NamedTuple):
    text: str
    factors: list


def lgamma(x):
    return gmpy2.lngamma(mpfr(x))


def xlogy(x, y):
    return x * log(y) if x else 0


def normal_factor(loc, scale):
    constant = -log(scale) - log(2 * gmpy2.const_pi()) / 2
    return Factor(lambda x: constant - ((x - loc) / scale) ** 2 / 2, ((loc, scale),))


def student_factor(loc, scale, df):
    df = mpfr(df)
    constant = (
        lgamma((df + 1) / 2) - lgamma(df / 2) - log(scale * gmpy2.sqrt(df * gmpy2.const_pi()))
    )

    def log_f(x):
        return constant - (df + 1) / 2 * log(1 + ((x - loc) / scale) ** 2 / df)

    return Factor(log_f, ((loc, scale * min(math.sqrt(df), 1)),))


def t_factor(t, df, size):
    """t = (Z + θ√size)/s, with log s integrated out by the trapezoid rule about its peak."""
    t, df, root = mpfr(t), mpfr(df), gmpy2.sqrt(size)
    constant = log(2 / gmpy2.const_pi()) / 2 - lgamma(df / 2) + df / 2 * log(df / 2)
    a, m, step = df + t * t, df + 1, 0.2
    grid = np.arange(-36 if df < 60 else -12, 9, step)

    def log_f(theta):
        shift = theta * root
        if abs(shift) > 1e100:
            return -INF
        b = t * shift
        far = gmpy2.sqrt(b * b + 4 * a * m)
        s = (b + far) / (2 * a) if b > 0 else 2 * m / (far - b)
        curvature = float(a * s * s)
        width = 1 / math.sqrt(m + curvature)
        rise = np.expm1(grid * width)
        area = np.exp(float(m) * (grid * width - rise) - curvature * rise**2 / 2).sum()
        peak = m * log(s) - (df * s * s + (t * s - shift) ** 2) / 2
        return constant + peak + math.log(area * step * width)

    return Factor(log_f, ((t / root, gmpy2.sqrt(1 + t * t / (2 * df)) / root),))


def correlation_factor(r, n):
    """Hotelling's form of Fisher's density."""
    r = mpfr(r)
    constant = log(n - 2) + lgamma(n - 1) - lgamma(n - 0.5) - log(2 * gmpy2.const_pi()) / 2
    constant += (n - 4) / 2 * log(1 - r * r)
    k = np.arange(25)
    ratios = (k + 0.5) ** 2 / ((k + 1) * (k + n - 0.5))

    def log_f(rho):
        z = float(1 + rho * r) / 2
        series = (
            special.hyp2f1(0.5, 0.5, n - 0.5, z) if n < 40 else 1 + (ratios * z).cumprod().sum()
        )
        powers = (n - 1) / 2 * log((1 - rho) * (1 + rho)) - (n - 1.5) * log(1 - rho * r)
        return constant + powers + math.log(series)

    return Factor(log_f, ((r, (1 - r * r) / math.sqrt(n)),))


def _standard_error(chance, theta, unit):
    return short(max(unit * chance.mostly((0.03, 3), (1e-9, 1e3)), abs(theta) * 1e-12))


def normal_estimate(chance, theta, unit):
    se = _standard_error(chance, theta, unit)
    estimate = chance.near(theta, se)
    return Data(f"L.NormalEstimate({estimate}, {se})", [normal_factor(estimate, se)])


def student_estimate(chance, theta, unit):
    se, df = _standard_error(chance, theta, unit), chance.mostly((2, 100), (0.1, 1e9))
    estimate = chance.near(theta, se)
    text = f"L.StudentTEstimate({estimate}, {se}, df={df})"
    return Data(text, [student_factor(estimate, se, df)])


def pooled_estimates(chance, theta, unit):
    """From one cluster or from two."""
    se, df = _standard_error(chance, theta, unit), chance.choice([1, 1, 3, 30, None])
    gap = chance.choice([0, 0, se * chance.size(3, 1e4)])
    members = range(chance.choice([2, 3, 5, 8, 20]))
    estimates = [chance.near(theta + gap * chance.choice([0, 1]), 2 * se) for _ in members]
    if df is None:
        factors = [normal_factor(x, se) for x in estimates]
        return Data(f"L.NormalEstimate({estimates}, {se}).prod()", [_joined(factors)])
    factors = [student_factor(x, se, df) for x in estimates]
    return Data(f"L.StudentTEstimate({estimates}, {se}, df={df}).prod()", [_joined(factors)])


def _joined(factors):
    """With only those marks that stand apart, which keeps the oracle quick."""
    marks = []
    for location, width in sorted(mark for factor in factors for mark in factor.marks):
        if not marks or location - marks[-1][0] > 3 * width:
            marks.append((location, width / math.sqrt(len(factors))))
    return Factor(lambda x: sum(factor.log(x) for factor in factors), tuple(marks))


def t_statistic(chance, theta, unit):
    n1, n2 = chance.count(2), chance.choice([None, chance.count(1)])
    df, size = (n1 - 1, mpfr(n1)) if n2 is None else (n1 + n2 - 2, mpfr(n1) * n2 / (n1 + n2))
    t = chance.near(max(min(theta, 1e3), -1e3) * math.sqrt(size), 1)
    return Data(f"L.TStatistic({t}, {n1}, {n2})", [t_factor(t, df, size)])


def correlation(chance, theta, unit):
    n = chance.count(3)
    r = short(math.tanh(math.atanh(theta * (1 - 1e-7)) + chance.gauss(0, n**-0.5)), 12)
    return Data(f"L.Correlation({r}, {n})", [correlation_factor(r, n)])


def _successes(chance, theta, n):
    k = round(n * theta + chance.gauss(0, 1) * math.sqrt(n * theta * (1 - theta)))
    return chance.choice([0, n] + [min(max(k, 0), n)] * 10)


def _binomial_marks(k, n):
    return ((k / max(n, 1), math.sqrt((k + 1) * (n - k + 1) / (n + 2) ** 3)),)


def _binomial_factor(k, n, constant):
    return Factor(lambda p: constant + xlogy(k, p) + xlogy(n - k, 1 - p), _binomial_marks(k, n))


def binomial(chance, theta, unit):
    trials = [chance.count(0) for _ in range(chance.choice([1, 1, 1, 1, 3]))]
    counts = [_successes(chance, theta, n) for n in trials]
    pairs = zip(counts, trials, strict=True)
    constant = sum(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) for k, n in pairs)
    text = f"({counts}, {trials}).prod()" if len(trials) > 1 else f"({counts[0]}, {trials[0]})"
    return Data(f"L.Binomial{text}", [_binomial_factor(sum(counts), sum(trials), constant)])


def bernoulli(chance, theta, unit):
    flips = "".join("HT"[chance.random() > theta] for _ in range(chance.randint(1, 40)))
    return Data(f"L.Bernoulli('{flips}')", [_binomial_factor(flips.count("H"), len(flips), 0)])


def events(chance, theta, unit):
    k = chance.count(0)
    time = short(max(k + chance.gauss(0, 1) * math.sqrt(k), 0.3) / theta, 8)
    name = chance.choice(["Poisson", "Exponential"])
    constant = xlogy(k, time) - lgamma(k + 1) if name == "Poisson" else 0
    marks = ((k / time, math.sqrt(k + 1) / time),)
    factor = Factor(lambda rate: constant + xlogy(k, rate) - rate * time, marks)
    return Data(f"L.{name}({k}, {time})", [factor])


def _custom(chance, expression, marks, *, is_log=True, hints=""):
    text, factor = chance.function("L.Custom", expression, marks, is_log=is_log)
    return Data(f"{text}{hints})", [factor])


def _custom_width(chance, theta, unit):
    return short(max(unit * chance.mostly((0.03, 3), (1e-7, 100)), abs(theta) * 1e-8))


def custom_peak(chance, theta, unit):
    """Normal, Laplace, flat-topped or heavy-tailed, with no hint however narrow it is."""
    width = _custom_width(chance, theta, unit)
    centre = chance.near(theta, width)
    z = f"((theta - {centre}) / {width})"
    shapes = [f"-0.5 * {z}**2", f"-abs({z})", f"-{z}**4", f"-2 * log(1 + {z}**2)"]
    shape = chance.choice([*shapes, f"-sqrt(abs({z}))", f"-abs({z})**1.5"])
    if width > 0.03 * max(abs(centre), unit) and chance.random() < 0.5:
        return _custom(chance, f"exp({shape})", [(centre, width)], is_log=False)
    return _custom(chance, shape, [(centre, width)])


def custom_two_peaks(chance, theta, unit):
    """A peak under a fiftieth as wide as its rival can hide from the scan, so it has a hint."""
    wide = _custom_width(chance, theta, unit)
    first = chance.near(theta, wide)
    second = chance.near(first, max(unit, 10 * wide))
    narrow = short(max(wide * chance.mostly((0.05, 1), (1e-4, 1)), abs(second) * 1e-8))
    logs = [f"-0.5 * ((theta - {x}) / {w})**2" for x, w in ((first, wide), (second, narrow))]
    hints = f", peaks=[{second}]" * (narrow < wide / 50)
    expression = f"logaddexp({logs[0]}, {logs[1]} + {short(chance.uniform(-3, 8))})"
    return _custom(chance, expression, [(first, wide), (second, narrow)], hints=hints)


def custom_cauchy_sample(chance, theta, unit):
    width = _custom_width(chance, theta, unit)
    gap = chance.choice([0, width * chance.size(5, 1e3)])
    sample = [chance.near(theta + gap * (k % 2), 2 * width) for k in range(chance.randint(2, 7))]
    terms = "".join(f" - log(1 + ((theta - {x}) / {width})**2)" for x in sample)
    return _custom(chance, terms.strip(), [(x, width) for x in sample])


def custom_cliff(chance, theta, unit):
    """The likelihood of a uniform sample's upper bound."""
    edge, n = short(theta), chance.count(1, 1e6)
    expression = f"where(theta >= {edge}, -{n} * log(theta), -inf)"
    return _custom(chance, expression, [(edge, edge / n)])


def custom_binomial(chance, theta, unit):
    n = chance.count(2, 1e6)
    k = min(max(_successes(chance, theta, n), 1), n - 1)
    marks = _binomial_marks(k, n)
    if n < 300:
        return _custom(chance, f"theta**{k} * (1 - theta)**{n - k}", marks, is_log=False)
    return _custom(chance, f"{k} * log(theta) + {n - k} * log(1 - theta)", marks)


def custom_poisson(chance, theta, unit):
    """As a callable, this is ∞ times 0 far out."""
    k = chance.count(1, 60)
    rate = f"({short(k / theta)} * theta)"
    marks = [(theta, theta / math.sqrt(k))]
    return _custom(chance, f"{rate}**{k} * exp(-{rate})", marks, is_log=False)


_ANYWHERE = [normal_estimate, student_estimate] * 3 + [pooled_estimates, t_statistic]
_ANYWHERE += [custom_peak, custom_peak, custom_two_peaks, custom_cauchy_sample]
KINDS = {
    REAL: [*_ANYWHERE, t_statistic],
    POSITIVE: [*_ANYWHERE, *[events] * 8, custom_cliff, custom_cliff, custom_poisson],
    UNIT: [*_ANYWHERE, *[binomial] * 9, bernoulli, events, custom_binomial, custom_binomial],
    CORRELATION: [*_ANYWHERE, *[correlation] * 12],
}


def draw_data(chance, domain, theta, unit):
    """`unit` is the scale on which θ is uncertain before these data."""
    sets = [chance.choice(KINDS[domain])(chance, theta, unit)]
    while len(sets) < 3 and chance.random() < 0.12:
        sets.append(chance.choice(KINDS[domain])(chance, theta, unit))
    return Data(" * ".join(d.text for d in sets), [f for d in sets for f in d.factors])
