"""Designs, sequential evidence, sweeps and many tests, beside simulations and loops on pingouin."""

from collections.abc import Iterator

import numpy as np
import pingouin

import bayesbox as bb
from benchmarks.harness import Row, seconds

LOOKS = range(20, 301, 10)
STUDIES, STUDIES_TIMED = 10_000, 1000

rng = np.random.default_rng()


def simulated_design(effect: float) -> list[int]:
    """Where each study stops. Only the Bayes factors are worked out one at a time."""
    n = np.array(LOOKS)
    data = rng.normal([[[effect]], [[0]]], size=(2, STUDIES_TIMED, n[-1]))
    sums, squares = (np.cumsum(data**power, axis=-1)[..., n - 1] for power in (1, 2))
    variance = (squares - sums**2 / n).sum(axis=0) / (2 * n - 2)
    ends = []
    for study in ((sums[0] - sums[1]) / np.sqrt(2 * n * variance)).tolist():
        factors = (pingouin.bayesfactor_ttest(t, k, k) for t, k in zip(study, LOOKS, strict=True))
        stops = (k for k, bf in zip(LOOKS, factors, strict=True) if not 0.1 < bf < 10)
        ends.append(next(stops, LOOKS[-1]))
    return ends


def design_rows() -> Iterator[Row]:
    def t_design(effect: object, **options: str) -> bb.Design:
        return bb.Design("two_sample_t", effect=effect, threshold=10, **options)

    peer = seconds(lambda: simulated_design(0.5)) * STUDIES / STUDIES_TIMED
    name = "10,000 simulated studies on pingouin"
    for work, effect, options in [
        ("A sequential t design with 29 looks", 0.5, {}),
        ("The same, one-sided", 0.5, {"alternative": "greater"}),
    ]:
        ours = seconds(lambda e=effect, o=options: t_design(e, **o).sequential(LOOKS).mean_n)
        yield Row(work, ours, name, peer, 100)
    heavy_tailed = t_design(bb.Cauchy(0.5, 0.2))
    yield Row(
        "The same under a Cauchy design prior", seconds(lambda: heavy_tailed.sequential(LOOKS))
    )
    yield Row("The sample size of a t test", seconds(lambda: t_design(0.3).sample_size(0.9)))
    ab = bb.Design("ab", effect=0.1, baseline=0.05, threshold=10)
    yield Row("The power of an A/B test with 100,000 an arm", seconds(lambda: ab.power(100_000)))


def rows() -> Iterator[Row]:
    yield from design_rows()
    x = rng.normal(size=100_000)
    for work, test, sample, options in [
        ("t test", bb.ttest, x, {}),
        ("one-sided t test", bb.ttest, x, {"alternative": "greater"}),
        ("binomial test", bb.binomial_test, x > 0, {}),
    ]:
        ours = seconds(lambda t=test, s=sample, o=options: bb.sequential(t, s, **o))
        yield Row(f"A {work} after each of 100,000 observations", ours)
    result = bb.ttest_from_t(rng.uniform(2, 3), 30)
    yield Row("A sweep of the prior's width", seconds(lambda: bb.sensitivity(result)))
    tests = bb.ttest_from_t(rng.standard_t(29, 1_000_000) + 4 * (rng.random(1_000_000) < 0.02), 30)
    yield Row("Selecting among a million tests", seconds(lambda: bb.many_tests(tests)))
