"""The cost of everything else: each question, under each kind of prior, alone and in a batch."""

import subprocess
import sys
from copy import copy
from functools import partial

import numpy as np
from scipy import stats

import bayesbox as bb
from bayesbox import likelihoods as L
from benchmarks.harness import duration, seconds

BATCH = 4000
rng = np.random.default_rng()

PRIORS = {
    "conjugate": lambda: bb.Beta(2, 3),
    "built-in": lambda: bb.Normal(0.5, 0.3).truncate(0, 1),
    "log odds": lambda: bb.OnLogOddsScale(bb.Normal(0, 1)),
    "SciPy": lambda: stats.triang(0.3),
    "formula": lambda: bb.Density("1 + sin(6*theta)/2", 0, 1, normalize=True),
    "callable, steps": lambda: bb.Density(
        lambda t: np.where(t < 0.4, 1.0, 3.0), 0, 1, normalize=True
    ),
    "spike and slab": lambda: bb.Mixture(
        [bb.Point(0.5), bb.Beta(2, 3), bb.Beta(9, 2)], [0.5, 0.3, 0.2]
    ),
    "101 values": lambda: bb.Discrete(np.linspace(0, 1, 101)),
}
QUESTIONS = {
    "cdf": lambda posterior: posterior.cdf(0.45),
    "mean": lambda posterior: posterior.mean(),
    "std": lambda posterior: posterior.std(),
    "interval": lambda posterior: posterior.interval(),
    "hdi": lambda posterior: posterior.hdi(),
    "mode": lambda posterior: posterior.mode(),
    "to_frame": lambda posterior: posterior.to_frame(),
    "print": str,
}


def rows():
    for size in ((), (BATCH,)):
        yield f"\n{f'Each of {BATCH:,} problems' if size else 'One problem'}:\n"
        yield "| Prior | update | " + " | ".join(QUESTIONS) + " |"
        yield "|---|" + "--:|" * (len(QUESTIONS) + 1)
        trials = rng.integers(5, 2000, size)
        data = L.Binomial(rng.binomial(trials, rng.uniform(0.05, 0.95, size)), trials)
        for name, prior in PRIORS.items():
            yield f"| {name} | " + " | ".join(map(duration, costs(prior, data))) + " |"
    yield f"\nA million draws from one posterior: {duration(draws())}."
    yield from commands()
    yield "\n| Work | Size | Time | At ten times the size |\n|---|--:|--:|--:|"
    for name, (size, work) in GROWING.items():
        small, large = (seconds(partial(work, n), budget=0) for n in (size, 10 * size))
        yield f"| {name} | {size:,} | {duration(small)} | {duration(large)} |"


def commands():
    for line in ("--version", "update --prior Beta(1,1) --data HHTT", "ttest --t 2.5 --n1 30"):
        command = [sys.executable, "-m", "bayesbox", *line.split()]
        time = seconds(partial(subprocess.run, command, check=True, capture_output=True))
        yield f"`bayesbox {line}`: {duration(time)}."


def costs(prior, data):
    timing = {"problems": int(np.prod(data.shape)), "budget": 0.05}
    yield seconds(lambda: bb.update(prior(), data), **timing)
    posterior = bb.update(prior(), data)
    for question in QUESTIONS.values():
        # A posterior remembers some answers, so each timing starts from an unasked copy.
        yield seconds(lambda question=question: question(copy(posterior)), **timing)


def draws():
    posterior = bb.update(bb.Cauchy(0, 1), L.NormalEstimate(1, 0.5))
    return seconds(lambda: posterior.sample(10**6, rng=rng), budget=0)


def chain(length):
    belief = bb.Cauchy(0, 1)
    for estimate in rng.normal(size=length):
        belief = bb.update(belief, L.NormalEstimate(estimate, 1))


def estimates(size):
    return L.StudentTEstimate(rng.normal(size=size), 1, df=5)


def repeated_measures(subjects):
    rows = np.arange(3 * subjects)
    data = {"y": rng.normal(size=rows.size), "a": rows % 3, "id": rows // 3}
    return bb.anova("y ~ a", data, subject="id")


GROWING = {
    "A chain of updates": (1000, chain),
    "A batch of updates": (10**5, lambda n: bb.update(bb.Cauchy(0, 1), estimates(n))),
    "Pooled Student t data": (2000, lambda n: bb.update(bb.Cauchy(0, 1), estimates(n).prod())),
    "A Bayes table": (10**6, lambda n: bb.update(bb.Discrete(rng.random(n)), L.Binomial(3, 9))),
    "t tests": (10**6, lambda n: bb.ttest_from_t(rng.normal(size=n), rng.integers(9, 500, n))),
    "Sequential t test": (10**5, lambda n: bb.sequential(bb.ttest, rng.normal(size=n))),
    "Repeated measures, by subjects": (2000, repeated_measures),
}
