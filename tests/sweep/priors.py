"""Random priors on a domain: the text that builds each, and its exact parts."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import gmpy2
from gmpy2 import mpfr

from tests.sweep.chance import CORRELATION, POSITIVE, REAL, UNIT, short
from tests.sweep.data import draw_data, lgamma, normal_factor, student_factor, xlogy
from tests.sweep.oracle import INF, LOG, LOG_ODDS, Atom, Factor, Piece, log, normalised, weighted


class Prior(NamedTuple):
    text: str
    parts: Callable
    """Called only when the oracle is, since it may have to integrate."""
    centre: float
    spread: float

    def theta(self, chance, domain):
        """A value that the prior expects, or else one far from what it expects."""
        distance = self.spread * (1 if chance.random() < 0.7 else chance.size(3, 3000))
        theta, (lower, upper) = self.centre + distance * chance.gauss(0, 1), domain
        if lower < theta < upper:
            return theta
        if upper == INF:
            return self.centre * chance.mostly((0.1, 1), (1e-6, 1))
        return lower + (upper - lower) * chance.uniform(0.001, 0.999)


def _plain(text, density, centre, spread, lower=-INF, upper=INF):
    return Prior(text, lambda: [Piece(density, lower, upper)], centre, spread)


def _scale(chance):
    return (
        chance.size(1e-150, 1e150)
        if chance.random() < 0.03
        else chance.mostly((0.1, 10), (1e-9, 1e9))
    )


def _place(chance, domain):
    """A centre in the domain, and a scale."""
    if domain[1] == 1:
        return short(chance.uniform(*domain)), chance.mostly((0.03, 1), (1e-9, 10))
    scale = _scale(chance)
    centre = short(scale * chance.mostly((0.1, 10), (1e-3, 1e8)))
    return centre * (chance.choice([-1, 0, 1]) if domain == REAL else 1), scale


def _range(chance, domain):
    """Finite bounds within the domain."""
    if domain[1] == 1 and chance.random() < 0.6:
        return domain
    centre, scale = _place(chance, domain)
    lower = max(chance.near(centre - scale, scale / 10), domain[0])
    return lower, min(chance.near(centre + scale, scale / 10), domain[1])


def _within(prior, lower, upper):
    if (lower, upper) == REAL:
        return prior
    return Prior(
        f"{prior.text}.truncate({lower}, {upper})",
        lambda: normalised([part.between(lower, upper) for part in prior.parts()]),
        min(max(prior.centre, lower), upper),
        min(prior.spread, upper - lower),
    )


def _bell(chance, loc, scale):
    df = chance.choice([None, None, 1, chance.mostly((1.5, 30), (0.1, 1e7))])
    if df is None:
        return _plain(f"bb.Normal({loc}, {scale})", normal_factor(loc, scale), loc, scale)
    text = f"bb.Cauchy({loc}, {scale})" if df == 1 else f"bb.StudentT({loc}, {scale}, df={df})"
    return _plain(text, student_factor(loc, scale, df), loc, scale)


def bell(chance, domain):
    return _within(_bell(chance, *_place(chance, domain)), *domain)


def uniform(chance, domain):
    lower, upper = _range(chance, domain)
    height = -log(mpfr(upper) - lower)
    text, centre = f"bb.Uniform({lower}, {upper})", (lower + upper) / 2
    return _plain(text, Factor(lambda x: height), centre, (upper - lower) / 3, lower, upper)


def beta(chance, domain):
    lower, upper = _range(chance, domain)
    a, b = (chance.mostly((0.3, 20), (0.003, 1e7)) for _ in "ab")
    left, right, length = mpfr(a), mpfr(b), mpfr(upper) - lower
    constant = lgamma(left + right) - lgamma(a) - lgamma(b) - (left + right - 1) * log(length)
    centre = lower + (upper - lower) * a / (a + b)
    spread = (upper - lower) * math.sqrt(a * b / (a + b + 1)) / (a + b)
    density = Factor(
        lambda x: constant + xlogy(left - 1, x - lower) + xlogy(right - 1, upper - x),
        ((centre, spread),),
    )
    text = f"bb.Beta({a}, {b}, lower={lower}, upper={upper})"
    return _plain(text, density, centre, spread, lower, upper)


def gamma(chance, domain):
    shape, scale = chance.mostly((0.3, 20), (1e-3, 1e7)), _scale(chance)
    a = mpfr(shape)
    constant = a * log(scale) - lgamma(a)
    if chance.random() < 0.5:
        centre, spread = shape / scale, math.sqrt(shape) / scale
        density = Factor(lambda x: constant + (a - 1) * log(x) - scale * x, ((centre, spread),))
        return _plain(f"bb.Gamma({shape}, rate={scale})", density, centre, spread, 0)
    centre, spread = scale / (shape + 1), scale / (shape + 1) ** 1.5
    density = Factor(lambda x: constant - (a + 1) * log(x) - scale / x, ((centre, spread),))
    return _plain(f"bb.InverseGamma({shape}, scale={scale})", density, centre, spread, 0)


def far_tail(chance, domain):
    """A family cut off up to 60 of its spreads from its centre, on one side or both."""
    prior = gamma(chance, domain) if domain == POSITIVE else bell(chance, domain)
    lower = chance.near(prior.centre + prior.spread * chance.size(0.1, 60), prior.spread / 10)
    upper = chance.choice([INF, lower + prior.spread * chance.size(1e-3, 10)])
    lower, upper = max(lower, domain[0]), min(upper, domain[1])
    return _within(prior, lower, upper) if lower < upper else prior


def _scipy_families(c):
    """Name, the shapes, the standard log density, its support and its kinks."""
    pi, exp, shape, share = gmpy2.const_pi(), gmpy2.exp, mpfr(c), mpfr(short(c / (1 + c)))
    normal = normal_factor(0, c).log

    def weibull(z):
        return log(c) + (shape - 1) * log(z) - z**c

    def triangle(z):
        return log(2 * min(z / share, (1 - z) / (1 - share)))

    return [
        ("laplace", (), lambda z: -abs(z) - log(2), REAL, 0),
        ("logistic", (), lambda z: -abs(z) - 2 * log(1 + exp(-abs(z))), REAL, 0),
        ("gumbel_r", (), lambda z: -z - exp(-z), REAL, 0),
        ("dweibull", (c,), lambda z: weibull(abs(z)) - log(2), REAL, 0),
        ("lognorm", (c,), lambda z: normal(log(z)) - log(z), POSITIVE, 1),
        ("weibull_min", (c,), weibull, POSITIVE, 1),
        ("gamma", (c,), lambda z: (shape - 1) * log(z) - z - lgamma(c), POSITIVE, 1),
        ("halfcauchy", (), lambda z: log(2 / pi / (1 + z * z)), POSITIVE, 1),
        ("halfnorm", (), lambda z: log(2 / pi) / 2 - z * z / 2, POSITIVE, 1),
        ("lomax", (c,), lambda z: log(c) - (shape + 1) * log(1 + z), POSITIVE, 1),
        ("arcsine", (), lambda z: -log(pi) - log(z) / 2 - log(1 - z) / 2, UNIT, 0.5),
        ("powerlaw", (c,), lambda z: log(c) + (shape - 1) * log(z), UNIT, 0.5),
        ("triang", (float(share),), triangle, UNIT, share),
    ]


def from_scipy(chance, domain):
    families = [f for f in _scipy_families(chance.size(0.2, 5)) if domain in (REAL, f[3])]
    name, shapes, log_f, support, mark = chance.choice(families)
    loc, scale = _place(chance, domain) if domain == REAL else (0, _scale(chance))
    if support == UNIT:
        # A power of two keeps the upper end exact.
        scale = 2.0 ** round(math.log2(scale)) if domain == REAL else 1
        loc = round(loc / scale * 8) * scale / 8

    def log_density(x):
        exact = gmpy2.context(precision=x.precision + 160)
        return log_f(exact.div(exact.sub(x, loc), scale)) - log(scale)

    centre, ends = loc + scale * mpfr(mark), [loc + scale * mpfr(end) for end in support]
    text = f"stats.{name}({''.join(f'{x}, ' for x in shapes)}loc={loc}, scale={scale})"
    density = Factor(log_density, ((centre, scale / 4),))
    return _plain(f"as_distribution({text})", density, float(centre), scale, *ends)


def on_scale(chance, domain):
    loc, scale = short(chance.gauss(0, 2)), chance.mostly((0.2, 3), (1e-6, 100))
    inner, name = _bell(chance, loc, scale), "Log" if domain == POSITIVE else "LogOdds"
    link = LOG if domain == POSITIVE else LOG_ODDS
    centre = float(link.to_theta(mpfr(loc)))
    return Prior(
        f"bb.On{name}Scale({inner.text})",
        lambda: [replace(part, link=link) for part in inner.parts()],
        centre,
        min(scale, 1) * centre * (1 if domain == POSITIVE else 1 - centre),
    )


def _density(chance, expression, marks, bounds, centre, spread, *, is_log=False, hints=""):
    text, factor = chance.function("bb.Density", expression, marks, is_log=is_log)
    text += f", {bounds[0]}, {bounds[1]}, normalize=True{hints})"
    return Prior(text, lambda: normalised([Piece(factor, *bounds)]), centre, spread)


def bounded_density(chance, domain):
    """Singular or vanishing at its ends, or with a kink, or with waves."""
    lower, upper = bounds = _range(chance, domain)
    length = short(upper - lower)
    left, right = f"((theta - {lower}) / {length})", f"(({upper} - theta) / {length})"
    a, b = (chance.choice([0, 1, 2, -0.5, short(chance.uniform(-0.95, 3))]) for _ in "ab")
    corner = chance.near((lower + upper) / 2, length / 10)
    expression, marks = chance.choice(
        [
            (f"{left}**{a} * {right}**{b}", []),
            (f"{left}**{a} * (2 + {right})", []),
            (f"1 - abs(theta - {corner}) / {length}", [(corner, INF)]),
            (f"1.1 + cos({chance.size(3, 40)} * {left})", [(corner, length / 20)]),
        ]
    )
    return _density(chance, expression, marks, bounds, corner, length / 3)


def histogram(chance, domain):
    """A bin under a thousandth of the range comes with hints."""
    lower, upper = bounds = _range(chance, domain)
    length, edges = upper - lower, []
    for _ in range(chance.randint(1, 4)):
        edges.append(chance.near(lower + length * chance.uniform(0.1, 0.8), length / 100))
        edges += [edges[-1] + length * chance.size(1e-4, 0.1)] * (chance.random() < 0.3)
    edges.sort()
    expression = "1.0"
    for edge in reversed(edges):
        height = chance.size(0.1, 10) * (chance.random() < 0.85)
        expression = f"where(theta < {edge}, {height}, {expression})"
    narrowest = min(b - a for a, b in zip([lower, *edges], edges, strict=False))
    hints = f", kinks={edges}" * (narrowest < 1e-3 * length)
    marks = [(edge, INF) for edge in edges]
    centre = chance.choice(edges)
    return _density(chance, expression, marks, bounds, centre, length / 5, hints=hints)


def endless_density(chance, domain):
    centre, scale = _place(chance, domain)
    scale = short(max(scale, abs(centre) * 1e-7))
    z, power = f"((theta - {centre}) / {scale})", chance.size(0.5, 4)
    shapes = [
        (f"{chance.size(1, 3000)} - abs({z})**{power}", True),
        (f"-{0.6 + power} * log(1 + {z}**2)", True),
        (f"1 / (1 + abs({z}))**{1 + power}", False),
        (f"exp(-{z}**2 / 2)", False),
    ]
    expression, is_log = chance.choice(shapes if abs(centre) < 30 * scale else shapes[:3])
    return _density(chance, expression, [(centre, scale)], domain, centre, scale, is_log=is_log)


def mixture(chance, domain):
    components = [
        chance.choice(SIMPLE[domain])(chance, domain) for _ in range(chance.randint(1, 2))
    ]
    main = components[0]
    if len(components) == 1 or chance.random() < 0.4:
        places = [main.centre, main.theta(chance, domain), *(x for x in domain if abs(x) < INF)]
        values = sorted(set(chance.sample(places, chance.randint(1, 2))))
        atoms = [Atom(value, -log(len(values))) for value in values]
        components.append(Prior(f"bb.Discrete({values})", lambda: atoms, 0, 0))
    weights = [chance.mostly((1, 10), (1e-12, 1)) for _ in components]

    def parts():
        logs = [log(weight) - log(sum(map(mpfr, weights))) for weight in weights]
        return [p for c, w in zip(components, logs, strict=True) for p in weighted(c.parts(), w)]

    text = f"bb.Mixture([{', '.join(c.text for c in components)}], {weights}, normalize=True)"
    return main._replace(text=text, parts=parts)


def updated(parts, factors):
    for factor in factors:
        parts = [part.times(factor) for part in parts]
    return parts


def posterior(chance, domain):
    first = chance.choice([*SIMPLE[domain], mixture])(chance, domain)
    data = draw_data(chance, domain, first.theta(chance, domain), first.spread)
    return first._replace(
        text=f"bb.update({first.text}, {data.text})",
        parts=lambda: normalised(updated(first.parts(), data.factors)),
    )


_ANYWHERE = [bell, bell, uniform, beta, far_tail, bounded_density, histogram, endless_density]
SIMPLE = {
    REAL: [*_ANYWHERE, bell, bell, from_scipy, from_scipy],
    POSITIVE: [*_ANYWHERE, *[gamma] * 4, from_scipy, from_scipy, on_scale, on_scale],
    UNIT: [*_ANYWHERE, *[beta] * 3, bounded_density, from_scipy, on_scale, on_scale],
    CORRELATION: [*_ANYWHERE, beta],
}


def draw_prior(chance, domain):
    kind = chance.choices([chance.choice(SIMPLE[domain]), mixture, posterior], [8, 1, 1])[0]
    return kind(chance, domain)
