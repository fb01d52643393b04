"""Log Bayes factors in mpmath, by routes that share nothing with the library's.

A hypothesis is a number (a point) or a list of ranges to which the prior is restricted.
"""

import mpmath as mp

from tests.analyses.densities import log_r_density, log_scale_density, log_t_density

INF = mp.inf


def log_unimodal_integral(log_f, lower, upper):
    """Find the peak by golden section, and cut the range at growing distances from it."""
    a, b, shrink = mp.mpf(lower), mp.mpf(upper), (mp.sqrt(5) - 1) / 2
    c, d = b - shrink * (b - a), a + shrink * (b - a)
    at_c, at_d, at_a, at_b = log_f(c), log_f(d), -INF, -INF
    while max(at_c, at_d) - min(at_a, at_b) > 1 and b - a > 1e-20:
        if at_c > at_d:
            b, at_b, d, at_d = d, at_d, c, at_c
            at_c = log_f(c := b - shrink * (b - a))
        else:
            a, at_a, c, at_c = c, at_c, d, at_d
            at_d = log_f(d := a + shrink * (b - a))
    top, cuts = max(at_c, at_d), {c}
    for direction, end in ((-1, lower), (1, upper)):
        distance = min(b - a, 1)
        while direction * (c + direction * distance - end) < 0:
            cuts.add(c + direction * distance)
            if log_f(c + direction * distance) < top - 45:
                break
            distance *= 3
        else:
            cuts.add(mp.mpf(end))
    return top + mp.log(_quad(lambda x: mp.exp(log_f(x) - top), sorted(cuts)))


def _quad(f, cuts):
    """Integrate to 18 digits, while evaluating at the caller's precision."""
    digits, start, length = mp.mp.dps, cuts[0], cuts[-1] - cuts[0]
    shares = [(cut - start) / length for cut in cuts]

    def stretched(share):
        with mp.workdps(digits):
            return f(start + length * share)

    with mp.workdps(18):
        return length * mp.quad(stretched, shares, method="gauss-legendre")


def _log_sum(logs):
    return mp.log(mp.fsum(map(mp.exp, logs)))


def _normal_mass(lower, upper):
    return mp.ncdf(-lower) - mp.ncdf(-upper) if lower > 0 else mp.ncdf(upper) - mp.ncdf(lower)


def t_evidence_normal(t, df, size, loc, scale, hypothesis):
    """Given the sample SD the effect integrates out in closed form, which leaves one integral."""
    t, loc, scale, root = mp.mpf(t), mp.mpf(loc), mp.mpf(scale), mp.sqrt(size)
    if not isinstance(hypothesis, list):
        return log_t_density(t, df, hypothesis * root)
    spread = mp.sqrt(1 + size * scale**2)

    def over(lower, upper):
        def log_f(log_s):
            z = (t * mp.exp(log_s) - loc * root) / spread
            mean, sd = loc + z * root * scale**2 / spread, scale / spread
            mass = _normal_mass((lower - mean) / sd, (upper - mean) / sd)
            return log_scale_density(log_s, df) + log_s + mp.log(mp.npdf(z) * mass / spread)

        return log_unimodal_integral(log_f, -60, 20)

    mass = sum(_normal_mass((a - loc) / scale, (b - loc) / scale) for a, b in hypothesis)
    return _log_sum([over(*bounds) for bounds in hypothesis]) - mp.log(mass)


def t_log_bf_cauchy(t, df, size, scale, side=0):
    """The Cauchy as a scale mixture of normals; `side` is 1 or −1 for one half of it."""
    t, df, rate = mp.mpf(t), mp.mpf(df), size * mp.mpf(scale) ** 2 / 2

    def log_f(log_g):
        g = mp.exp(log_g)
        log = -mp.log1p(g) / 2 - (df + 1) / 2 * mp.log((df + t * t / (1 + g)) / (df + t * t))
        if side:
            x = (df + t * t / (1 + g)) / (df + t * t)
            far_tail = mp.betainc((df + 1) / 2, 0.5, 0, x, regularized=True)
            log += mp.log(2 - far_tail if side * t > 0 else far_tail)
        return log + mp.log(rate / g / mp.pi) / 2 - rate / g

    first, last = mp.log(rate) - 5, mp.log(rate + t * t + 1)
    cuts = [
        *mp.linspace(first, last, int((last - first) / 2) + 2),
        *(last + k for k in (3, 10, 45)),
    ]
    top = max(map(log_f, cuts))
    return top + mp.log(_quad(lambda x: mp.exp(log_f(x) - top), cuts))


def _beta_evidence(log_likelihood, a, b, hypothesis):
    """Under a beta prior, integrated over the log odds, where both logs are concave."""
    if not isinstance(hypothesis, list):
        return log_likelihood(hypothesis, 1 - hypothesis)

    def log_prior(x):
        return -a * mp.log1p(mp.exp(-x)) - b * mp.log1p(mp.exp(x))

    def log_joint(x):
        return log_prior(x) + log_likelihood(1 / (1 + mp.exp(-x)), 1 / (1 + mp.exp(x)))

    def log_odds(p):
        return {0: -60 - 60 / a, 1: 60 + 60 / b}.get(p) or mp.log(p / (1 - p))

    joint, prior = (
        _log_sum([log_unimodal_integral(log_f, *map(log_odds, bounds)) for bounds in hypothesis])
        for log_f in (log_joint, log_prior)
    )
    return joint - prior


def binomial_evidence(successes, trials, a, b, hypothesis):
    def log_likelihood(p, q):
        return successes * mp.log(p) + (trials - successes) * mp.log(q)

    return _beta_evidence(log_likelihood, a, b, _mapped(hypothesis, mp.mpf))


def correlation_evidence(r, n, a, b, hypothesis):
    def log_likelihood(p, q):
        return log_r_density(r, n, p - q, 4 * p * q)

    return _beta_evidence(log_likelihood, a, b, _mapped(hypothesis, lambda x: (1 + mp.mpf(x)) / 2))


def _mapped(hypothesis, change):
    if isinstance(hypothesis, list):
        return [(change(lower), change(upper)) for lower, upper in hypothesis]
    return change(hypothesis)


def hypotheses(null, domain, alternative="two-sided", null_interval=None):
    """H0 and H1 for a direction and an interval null."""
    low, high = null_interval or (null, null)
    sides = {"less": [(domain[0], low)], "greater": [(high, domain[1])]}
    both = sides["less"] + sides["greater"] if null_interval else [domain]
    return [(low, high)] if null_interval else null, sides.get(alternative, both)
