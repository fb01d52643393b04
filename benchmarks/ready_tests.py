"""The t, correlation and binomial tests, beside pingouin, `quad` and R."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import pingouin
from scipy import integrate, stats

import bayesbox as bb
from benchmarks.harness import Row, seconds
from benchmarks.in_r import has_bayesfactor, seconds_in_r

MILLION = 1_000_000
INFORMED = (0.35, 0.102, 3)

rng = np.random.default_rng()


def ours(test, *arrays, **options) -> float:
    return seconds(lambda: test(*arrays, **options).log_bf10, problems=arrays[0].size)


def in_a_loop(peer, *arrays, count: int) -> float:
    problems = list(zip(*(array[:count].tolist() for array in arrays), strict=True))
    return seconds(lambda: [peer(*problem) for problem in problems], problems=count)


def each_call(work) -> float:
    return seconds(lambda: [work() for _ in range(100)], problems=100)


def informed_by_quad(t: float, n: int) -> float:
    loc, scale, df = INFORMED

    def joint(effect: float) -> float:
        return stats.nct.pdf(t, n - 1, effect * n**0.5) * stats.t.pdf(effect, df, loc, scale)

    return integrate.quad(joint, -np.inf, np.inf)[0] / stats.t.pdf(t, n - 1)


def t_rows() -> Iterator[Row]:
    t, n = rng.normal(0, 2, MILLION), rng.integers(10, 500, MILLION)
    informed = bb.StudentT(*INFORMED[:2], df=INFORMED[2])
    peer = "pingouin", in_a_loop(pingouin.bayesfactor_ttest, t, n, count=2000)
    yield Row(
        "A million default t tests, each with its own n", ours(bb.ttest_from_t, t, n), *peer, 100
    )
    shared = ours(bb.ttest_from_t, t, 40, prior=informed, alternative="greater")
    yield Row("A million informed, one-sided t tests sharing n", shared, *peer, 300)
    one_sided = ours(bb.ttest_from_t, t, n, alternative="greater")
    yield Row("A million one-sided t tests, each with its own n", one_sided, *peer)
    yield Row(
        "20,000 informed t tests, each with its own n",
        ours(bb.ttest_from_t, t[:20_000], n[:20_000], prior=informed),
        "`quad` over `nct.pdf`",
        # With larger samples SciPy's density overflows.
        in_a_loop(informed_by_quad, t, n % 60 + 10, count=20),
        300,
    )
    one = partial(bb.ttest_from_t, t.item(0), n.item(0))
    single = each_call(lambda: one().log_bf10)
    yield Row("One t test from t", single, *peer, 0.5)
    if has_bayesfactor():
        some = pd.DataFrame({"t": t[:1000], "n": n[:1000]})
        in_r = seconds_in_r("mapply(ttest.tstat, d$t, d$n)", some, repeats=3) / len(some)
        yield Row("One t test from t", single, "R `ttest.tstat`", in_r)
    x, y = rng.normal(size=(2, 30))
    yield Row(
        "One t test from raw data",
        each_call(lambda: bb.ttest(x, y).log_bf10),
        "`pingouin.ttest`",
        each_call(lambda: pingouin.ttest(x, y)),
        4,
    )
    raw = rng.normal(size=(30, 64, 500))
    work = seconds(lambda: bb.ttest(raw).log_bf10, problems=64 * 500)
    yield Row("32,000 t tests from a 30 × 64 × 500 array", work, *peer)


def rows() -> Iterator[Row]:
    yield from t_rows()
    r, n = rng.uniform(-0.7, 0.7, MILLION), rng.integers(10, 500, MILLION)
    peer = "pingouin", in_a_loop(pingouin.bayesfactor_pearson, r, n, count=20_000)
    yield Row("A million correlations", ours(bb.correlation_from_r, r, n), *peer, 8)
    one_sided = ours(bb.correlation_from_r, r, n, alternative="greater")
    yield Row("A million one-sided correlations, each with its own n", one_sided)
    successes = rng.binomial(n, rng.uniform(0.3, 0.7, MILLION))
    peer = "pingouin", in_a_loop(pingouin.bayesfactor_binom, successes, n, count=2000)
    yield Row("A million binomial tests", ours(bb.binomial_test, successes, n), *peer, 100)
    one_sided = ours(bb.binomial_test, successes, n, alternative="greater")
    yield Row("A million one-sided binomial tests", one_sided)
