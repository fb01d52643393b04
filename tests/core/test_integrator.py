import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

import bayesbox as bb
from bayesbox import likelihoods as L
from bayesbox.evidence import shortcuts
from bayesbox.likelihoods.two_groups import OddsRatio
from bayesbox.numerics.integrator import measure, quadrature

SIZE = 300
rng = np.random.default_rng(5)


def spread(low, high):
    return np.exp(rng.uniform(np.log(low), np.log(high), SIZE))


trials = spread(1, 1e8).round()
coins = L.Binomial(np.floor(trials * rng.random(SIZE)), trials)
estimates = L.NormalEstimate(rng.normal(0, 5, SIZE), spread(1e-4, 10))
nothing = L.Poisson([]).prod()
cut = rng.uniform(0.05, 0.95, SIZE)
sizes = spread(3, 1e5).round()
arms = [each for share in (cut, cut**1.1) for each in (np.floor(trials * share), trials)]

# At least one pair for every entry in the table of shortcuts.
PAIRS = [
    (bb.Uniform(0, cut), nothing),
    (bb.Uniform(0, cut), coins),
    (bb.Normal(0, spread(1e-3, 1e3)), estimates),
    (bb.Normal(0, spread(0.1, 10)).truncate(cut, 3), estimates),
    (bb.Beta(spread(0.01, 1e4), spread(0.01, 1e4)), coins),
    (bb.Beta(spread(0.1, 50), spread(0.1, 50)).truncate(lower=cut), coins),
    (bb.Gamma(spread(0.01, 100), rate=spread(1e-3, 10)), L.Poisson(trials, spread(1, 1e6))),
    (bb.Gamma(2, rate=1).truncate(upper=cut), L.Exponential(spread(1, 50).round(), 20)),
    (bb.Uniform(-cut, 2), L.StudentTEstimate(rng.normal(0, 3, SIZE), 0.3, df=spread(0.2, 1e3))),
    (bb.InverseGamma(spread(0.1, 50), scale=1).truncate(cut, 40), nothing),
    (bb.Cauchy(0, spread(0.01, 10)), L.TStatistic(rng.normal(0, 4, SIZE), sizes)),
    (bb.Normal(cut, spread(0.01, 10)), L.TStatistic(rng.normal(0, 4, SIZE), sizes)),
    (bb.Beta(*[spread(0.3, 30)] * 2, lower=-1, upper=1), L.Correlation(2 * cut - 1, sizes)),
    (bb.Normal(cut, spread(0.01, 10)), OddsRatio(*arms, bb.Normal(-1, spread(0.1, 10)).parts)),
]


def evidence(prior, likelihood):
    return bb.compare({"only": prior}, likelihood).log_marginal_likelihood["only"]


def test_every_shortcut_equals_the_general_route(monkeypatch):
    table, answered = dict(shortcuts.SHORTCUTS), set()

    def watched(key):
        def shortcut(*arguments):
            result = table[key](*arguments)
            if result is not None and np.isfinite(result.log_value).any():
                answered.add(key)
            return result

        return shortcut

    for prior, likelihood in PAIRS:
        monkeypatch.setattr(shortcuts, "SHORTCUTS", {key: watched(key) for key in table})
        quick = evidence(prior, likelihood)
        monkeypatch.setattr(shortcuts, "SHORTCUTS", {})
        np.testing.assert_allclose(quick, evidence(prior, likelihood), rtol=1e-11, atol=1e-8)
    assert answered == set(table)


def hard_batch(size):
    rng = np.random.default_rng(2)
    return L.StudentTEstimate(rng.normal(0, 30, size), 10 ** rng.uniform(-6, 1, size), df=3)


def test_digits_do_not_depend_on_the_thread_count(monkeypatch):
    answers = []
    for threads in ("1", "3"):
        monkeypatch.setenv("BAYESBOX_THREADS", threads)
        posterior = bb.update(bb.Cauchy(0, 1), hard_batch(3000))
        answers.append([posterior.log_marginal_likelihood, *posterior.interval()])
    np.testing.assert_array_equal(*answers)


def test_results_do_not_depend_on_the_block_size(monkeypatch):
    likelihood = hard_batch(200)
    usual = evidence(bb.Cauchy(0, 1), likelihood)
    monkeypatch.setattr(quadrature, "BLOCK_SIZE", 7)
    monkeypatch.setattr(measure, "CHUNK", 13)
    np.testing.assert_allclose(evidence(bb.Cauchy(0, 1), likelihood), usual, rtol=1e-14)
    monkeypatch.undo()
    monkeypatch.setattr(quadrature, "_MOST_PANELS", 100)
    np.testing.assert_allclose(evidence(bb.Cauchy(0, 1), likelihood), usual, rtol=1e-14)
    pairs = zip(likelihood.estimate, likelihood.se, strict=True)
    one_by_one = [evidence(bb.Cauchy(0, 1), L.StudentTEstimate(*pair, df=3)) for pair in pairs]
    np.testing.assert_allclose(one_by_one, usual, rtol=1e-14)


def test_working_memory_does_not_grow_with_the_batch(monkeypatch):
    monkeypatch.setenv("BAYESBOX_THREADS", "1")

    def working(size):
        likelihood = L.NormalEstimate(np.linspace(-3, 3, size), 0.5)
        tracemalloc.start()
        result = bb.update(bb.Cauchy(0, 1), likelihood)
        kept, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert result.shape == (size,)
        return peak - kept

    assert working(600_000) < 1.5 * working(150_000)


def test_importing_loads_only_numpy_and_scipy_special():
    script = """
import sys, numpy.polynomial, numpy.typing, scipy.special
before = set(sys.modules)
import bayesbox
print(*set(sys.modules) - before)
"""
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    packages = {name.partition(".")[0] for name in output.stdout.split()}
    assert packages - sys.stdlib_module_names == {"bayesbox"}


def test_an_integrand_that_is_all_rounding_is_refused_rather_than_split_for_ever():
    with pytest.raises(bb.NoAnswerError):
        bb.update(bb.Beta(1e40, 1e40, lower=-1, upper=1), L.Correlation(0.5, 20))


def test_a_bad_thread_count_is_refused(monkeypatch):
    monkeypatch.setenv("BAYESBOX_THREADS", "many")
    with pytest.raises(ValueError, match="BAYESBOX_THREADS"):
        bb.update(bb.Cauchy(0, 1), hard_batch(3000))
