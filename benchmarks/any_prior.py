"""Pairs with no closed form: marginal likelihoods and credible intervals."""

import math

import numpy as np
from scipy import integrate, optimize, special

import bayesbox as bb
from bayesbox import likelihoods as L
from benchmarks.harness import Row, seconds

rng = np.random.default_rng()


def rows():
    yield student_batch()
    yield intervals()


def student_batch(size=50_000, peer_size=10_000):
    data = rng.normal(0, 1, size), rng.uniform(0.1, 1, size), rng.uniform(5, 100, size)
    some = tuple(column[:peer_size] for column in data)

    def ours(estimate, se, df):
        likelihood = L.StudentTEstimate(estimate, se, df=df)
        return bb.update(bb.StudentT(0.35, 0.5, df=3), likelihood).log_marginal_likelihood

    def log_constant(scale, df):
        return -special.betaln(0.5, df / 2) - np.log(scale * np.sqrt(df))

    def log_integrand(theta, estimate, se, df):
        log_prior = -2 * np.log1p(((theta - 0.35) / 0.5) ** 2 / 3)
        return log_prior - (df + 1) / 2 * np.log1p(((estimate - theta) / se) ** 2 / df)

    def peer():
        with np.errstate(all="ignore"):
            found = integrate.tanhsinh(log_integrand, -np.inf, np.inf, args=some, log=True)
        return found.integral.real + log_constant(0.5, 3) + log_constant(*some[1:])

    assert np.median(np.abs(peer() - ours(*some))) < 1e-8
    work = "50,000 Student t estimates under a Student t prior"
    time = seconds(lambda: ours(*data), problems=size)
    return Row(work, time, "`tanhsinh`", seconds(peer, problems=peer_size), 8)


def intervals(size=10_000, peer_size=100):
    estimates, ses = rng.normal(0, 1, size), rng.uniform(0.1, 1, size)

    def ours():
        return bb.update(bb.Cauchy(0, 0.707), L.NormalEstimate(estimates, ses)).interval(0.95)

    def peer_interval(estimate, se):
        def density(theta):
            return math.exp(-0.5 * ((theta - estimate) / se) ** 2) / (1 + (theta / 0.707) ** 2)

        total = integrate.quad(density, -np.inf, np.inf)[0]

        def excess(x, p):
            return integrate.quad(density, -np.inf, x)[0] / total - p

        bracket = estimate - 6 * se, estimate + 6 * se
        return [optimize.brentq(excess, *bracket, args=(p,)) for p in (0.025, 0.975)]

    def peer():
        return list(map(peer_interval, estimates[:peer_size], ses[:peer_size]))

    assert np.median(np.abs(np.transpose(ours())[:peer_size] - peer())) < 1e-7
    work = "10,000 credible intervals, Cauchy prior"
    time = seconds(ours, problems=size)
    return Row(work, time, "`quad` with `brentq`", seconds(peer, problems=peer_size), 50)
