"""Bayes tables, single comparisons, batches under a formula prior, and start-up."""

import compileall
import subprocess
import sys
import tracemalloc

import numpy as np
from empiricaldist import Pmf
from scipy import integrate, special, stats

import bayesbox as bb
from bayesbox import likelihoods as L
from benchmarks.harness import Row, seconds

FORMULA = "48*(theta-1/2)*(1-theta)"
rng = np.random.default_rng()


def rows():
    yield binomial_batch()
    yield one_comparison()
    yield bayes_table()
    yield start_up()
    yield working_memory()


def counts(size):
    trials = rng.integers(10, 1000, size)
    return rng.binomial(trials, rng.uniform(0.4, 1, size)), trials


def evidence(successes, trials):
    prior = bb.Density(FORMULA, 0.5, 1)
    return bb.update(prior, L.Binomial(successes, trials)).log_marginal_likelihood


def binomial_batch(size=100_000, peer_size=10_000):
    successes, trials = counts(size)
    k, n = successes[:peer_size], trials[:peer_size]

    def log_integrand(theta, k, n):
        log_prior = np.log(48 * (theta - 0.5) * (1 - theta))
        return log_prior + special.xlogy(k, theta) + special.xlog1py(n - k, -theta)

    def peer():
        with np.errstate(all="ignore"):
            found = integrate.tanhsinh(log_integrand, 0.5, 1, args=(k, n), log=True)
        return found.integral.real - np.log1p(n) - special.betaln(k + 1, n - k + 1)

    assert np.median(np.abs(peer() - evidence(k, n))) < 1e-8
    ours = seconds(lambda: evidence(successes, trials), problems=size)
    work = "100,000 binomial counts under a formula prior"
    return Row(work, ours, "`tanhsinh`", seconds(peer, problems=peer_size), 8)


def one_comparison():
    problems = list(zip(*counts(20), strict=True))

    def ours():
        return [
            bb.compare(
                {"M0": bb.Point(0.5), "M1": bb.Density(FORMULA, 0.5, 1)}, L.Binomial(k, n)
            ).log_bf("M1", "M0")
            for k, n in problems
        ]

    def peer():
        def integrand(theta, k, n):
            return 48 * (theta - 0.5) * (1 - theta) * stats.binom.pmf(k, n, theta)

        return [
            np.log(integrate.quad(integrand, 0.5, 1, (k, n))[0]) - stats.binom.logpmf(k, n, 0.5)
            for k, n in problems
        ]

    assert np.median(np.abs(np.subtract(ours(), peer()))) < 1e-6
    work = "One `compare` with a formula prior, construction included"
    return Row(work, seconds(ours, problems=20), "`quad`", seconds(peer, problems=20), 3)


def bayes_table():
    grid, successes = np.linspace(0, 1, 1_000_000), int(rng.integers(50, 200))

    def ours():
        return bb.update(bb.Discrete(grid), L.Binomial(successes, 250)).mean()

    def peer():
        table = Pmf(1.0, grid) * stats.binom.pmf(successes, 250, grid)
        table.normalize()
        return table.mean()

    assert abs(ours() - peer()) < 1e-10
    work = "Bayes table of a million hypotheses, and its mean"
    return Row(work, seconds(ours), "empiricaldist", seconds(peer), 2)


def start_up():
    def importing(package):
        command = [sys.executable, "-c", f"import {package}"]
        return seconds(lambda: subprocess.run(command, check=True), budget=3)

    # pip compiles an installed package, but not an editable one.
    compileall.compile_dir(bb.__path__[0], quiet=1)
    work = "Starting Python and importing"
    return Row(work, importing("bayesbox"), "pingouin", importing("pingouin"), 4)


def working_memory():
    def beyond_result(size):
        likelihood = L.Binomial(*counts(size))
        tracemalloc.start()
        result = bb.update(bb.Density(FORMULA, 0.5, 1), likelihood)
        kept, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return f"{(peak - kept) / 1e6:.0f} MB for {result.shape[0]:,} problems"

    small, large = beyond_result(10**5), beyond_result(10**6)
    return f"\nWorking memory beyond inputs and results: {small}, {large}."
