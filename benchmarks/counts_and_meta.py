"""Tests of counts and meta-analysis: their times, then a random sweep of their accuracy."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import bayesbox as bb
from benchmarks.harness import Row, seconds
from tests.counts import sweep

SWEEPS = {
    "Rate tests": (sweep.rates, 2000),
    "A/B tests": (sweep.ab, 50),
    "Contingency tables": (sweep.tables, 1000),
    "Multinomial tests": (sweep.multinomial, 2000),
    "Meta-analyses": (sweep.meta, 25),
}

rng = np.random.default_rng()


def timed(name: str, work, problems: int = 1) -> Row:
    return Row(name, seconds(work, problems=problems, budget=0.5))


def experiments(count: int, fewest: int, most: int) -> tuple[np.ndarray, ...]:
    trials = rng.integers(fewest, most, (2, count))
    successes = rng.binomial(trials, rng.uniform(0.02, 0.3, count) * [[1], [1.03]])
    return successes[0], trials[0], successes[1], trials[1]


def ab_rows() -> Iterator[Row]:
    large, small = experiments(1000, 1000, 100_000), experiments(1000, 5, 60)
    yield timed("One A/B test", lambda: bb.ab_test(120, 2400, 156, 2400))
    yield timed("One A/B test, printed", lambda: repr(bb.ab_test(120, 2400, 156, 2400)))
    for name, work in {
        "": lambda: bb.ab_test(*large),
        " of under 60 trials": lambda: bb.ab_test(*small),
        ", one-sided, Cauchy prior": lambda: bb.ab_test(
            *large, prior=bb.Cauchy(0, 0.1), alternative="greater"
        ),
        ", Cauchy baseline": lambda: bb.ab_test(*large, baseline_prior=bb.Cauchy(0, 3)),
        " with P(B > A)": lambda: bb.ab_test(*large).probability_b_better(),
        " with expected loss": lambda: bb.ab_test(*large).expected_loss(),
        " with lift": lambda: bb.ab_test(*large).lift(),
    }.items():
        yield timed(f"1,000 A/B tests{name}", work, 1000)


def count_rows() -> Iterator[Row]:
    size = 100_000
    tables, exposures = rng.poisson(50, (size, 2, 2)), rng.uniform(0.5, 2, size)
    a, b = rng.poisson(50, size), rng.poisson(50 * exposures)
    yield timed("100,000 rate tests", lambda: bb.rate_test(a, 1, b, exposures), size)
    yield timed(
        "100,000 multinomial tests", lambda: bb.multinomial_test(tables.reshape(-1, 4)), size
    )
    for name, count, options in [
        ("Poisson", size, {"sampling": "poisson"}),
        ("fixed margins", size, {"sampling": "fixed_margins"}),
        ("fixed margins, concentration 2", 1000, {"sampling": "fixed_margins", "concentration": 2}),
        ("one-sided", 1000, {"sampling": "fixed_rows", "alternative": "less"}),
    ]:
        yield timed(
            f"{count:,} 2×2 tables, {name}",
            partial(bb.contingency_test, tables[:count], **options),
            count,
        )


def meta_rows() -> Iterator[Row]:
    def analysis(*shape: int):
        ses = rng.uniform(0.1, 0.4, shape)
        return partial(bb.meta_analysis, rng.normal(0.2, np.hypot(ses, 0.15)), ses, scale="d")

    for count in (20, 1000):
        work = analysis(count)
        yield timed(f"A meta-analysis of {count:,} studies", work)
        yield timed("The same, printed with its posteriors", lambda work=work: repr(work()))
    yield timed("1,000 meta-analyses of 20 studies", analysis(20, 1000), 1000)


def rows() -> Iterator[Row | str]:
    yield from ab_rows()
    yield from count_rows()
    yield from meta_rows()
    for name, (kind, count) in SWEEPS.items():
        tally = sweep.run(kind, count, seed=1)
        yield f"\n{name}, {tally}."
        yield from (f"- {': '.join(miss)}" for miss in tally.wrong)
