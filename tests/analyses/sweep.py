"""Random, extreme ready tests against mpmath: python -m tests.analyses.sweep [count]."""

import sys

import mpmath as mp
import numpy as np

import bayesbox as bb
from tests.analyses import reference
from tests.sweep.tally import Tally

ALTERNATIVES = ["two-sided", "greater", "less"]


def _log_uniform(rng, low, high):
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _signed(rng, low, high):
    return float(rng.choice([-1, 1])) * _log_uniform(rng, low, high)


def _size(rng, least, most=1e9):
    return int(_log_uniform(rng, least, min(most, rng.choice([40, 3000, 1e9]))))


def _options(rng, null, room):
    options = {"alternative": str(rng.choice(ALTERNATIVES))}
    if rng.random() < 0.35:
        below, above = (room * _log_uniform(rng, 0.003, 0.5) for _ in range(2))
        options["null_interval"] = (null - below, null + above)
    return options


def _t_data(rng, most=1e9):
    t = _signed(rng, 0.05, rng.choice([6, 60, 1e5]))
    if rng.random() < 0.5:
        n = _size(rng, 2, most)
        return (t, n), (t, n - 1, n)
    n1, n2 = _size(rng, 2, most), _size(rng, 1, most)
    return (t, n1, n2), (t, n1 + n2 - 2, mp.mpf(n1) * n2 / (n1 + n2))


def cauchy_t(rng):
    side, scale = int(rng.choice([0, 0, 1, -1])), _log_uniform(rng, 1e-3, 100)
    # mpmath's incomplete beta function is too slow for larger samples.
    arguments, data = _t_data(rng, 300 if side else 1e9)
    options = {"prior": bb.Cauchy(0, scale), "alternative": ALTERNATIVES[side]}
    return bb.ttest_from_t, arguments, options, reference.t_log_bf_cauchy(*data, scale, side)


def normal_t(rng):
    arguments, data = _t_data(rng)
    prior, options = (_signed(rng, 0.01, 3), _log_uniform(rng, 0.01, 30)), _options(rng, 0, 1)
    models = reference.hypotheses(0, (-mp.inf, mp.inf), **options)
    h0, h1 = (reference.t_evidence_normal(*data, *prior, model) for model in models)
    return bb.ttest_from_t, arguments, {"prior": bb.Normal(*prior), **options}, h1 - h0


def _beta_shapes(rng):
    a = _log_uniform(rng, 0.03, rng.choice([5, 1000]))
    return a, a if rng.random() < 0.6 else _log_uniform(rng, 0.03, 100)


def correlation(rng):
    data = float(np.tanh(_signed(rng, 1e-3, rng.choice([1, 14])))), _size(rng, 3)
    shapes, options = _beta_shapes(rng), _options(rng, 0, 1)
    models = reference.hypotheses(0, (-1, 1), **options)
    h0, h1 = (reference.correlation_evidence(*data, *shapes, model) for model in models)
    options["prior"] = bb.Beta(*shapes, lower=-1, upper=1)
    return bb.correlation_from_r, data, options, h1 - h0


def binomial(rng):
    p, trials = float(1 / (1 + np.exp(_signed(rng, 0.01, 20)))), _size(rng, 1)
    data = int(rng.binomial(trials, rng.choice([p, p, rng.random(), 0, 1]))), trials
    shapes, options = _beta_shapes(rng), _options(rng, p, min(p, 1 - p))
    models = reference.hypotheses(p, (0, 1), **options)
    h0, h1 = (reference.binomial_evidence(*data, *shapes, model) for model in models)
    return bb.binomial_test, data, {"p": p, "prior": bb.Beta(*shapes), **options}, h1 - h0


KINDS = [cauchy_t, normal_t, correlation, binomial]


def run(seeds):
    """Judge a problem for each seed, taking the kinds in turn."""
    tally = Tally()
    for seed in seeds:
        with mp.workdps(50):
            draw = KINDS[seed % len(KINDS)]
            test, arguments, options, expected = draw(np.random.default_rng(seed))
        try:
            result = test(*arguments, **options)
            found = result.log_bf10, result.log_bf10_error
        except bb.NoAnswerError:
            found = np.nan, np.nan
        tally.add(f"seed {seed}: {test.__name__}{arguments}, {options}", float(expected), *found)
    return tally


if __name__ == "__main__":
    outcome = run(range(int(sys.argv[1]) if len(sys.argv) > 1 else 400))
    print(*outcome.misses, outcome, sep="\n")
    sys.exit(bool(outcome.wrong))
