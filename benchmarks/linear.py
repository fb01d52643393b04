"""Regression and ANOVA beside R's BayesFactor package, which is run through Rscript if present."""

import itertools
import sys
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

import bayesbox as bb
from benchmarks.harness import Row, seconds
from benchmarks.in_r import has_bayesfactor, seconds_in_r

rng = np.random.default_rng()


def predictors(n: int, count: int) -> pd.DataFrame:
    x = rng.normal(size=(n, count)) + 0.5 * rng.normal(size=(n, 1))
    data = pd.DataFrame(x, columns=[f"x{j}" for j in range(count)])
    return data.assign(y=x[:, :3] @ [0.5, 0.3, 0.2] + rng.normal(size=n))


def factorial(repeats: int = 1, **levels: int) -> pd.DataFrame:
    cells = np.repeat(list(itertools.product(*map(range, levels.values()))), repeats, axis=0)
    effects = [0.4 * rng.normal(size=k)[x] for k, x in zip(levels.values(), cells.T, strict=True)]
    data = "L" + pd.DataFrame(cells, columns=list(levels)).astype(str)
    return data.assign(y=sum(effects) + rng.normal(size=len(cells)))


def rows() -> Iterator[Row]:
    if not (with_r := has_bayesfactor()):
        print(
            "R with BayesFactor (Debian: r-cran-bayesfactor) is absent; its times are skipped.",
            file=sys.stderr,
        )
    contests = [
        (
            "All subsets of 10 predictors",
            partial(bb.regression, "y ~ ."),
            predictors(200, 10),
            f"regressionBF(y ~ {' + '.join(f'x{j}' for j in range(10))}, d, progress = FALSE)",
            200,
        ),
        (
            "Balanced two-way ANOVA with a random factor, to 1e-6",
            partial(bb.anova, "y ~ a*b", random=["id"]),
            factorial(a=2, b=3, id=12),
            'anovaBF(y ~ a*b + id, d, whichRandom = "id", progress = FALSE)',
            20,
        ),
        (
            "Unbalanced three-way ANOVA, to 1e-3",
            partial(bb.anova, "y ~ a*b*c"),
            factorial(12, a=2, b=3, c=2).sample(frac=0.7, random_state=rng),
            "anovaBF(y ~ a*b*c, d, progress = FALSE)",
            2,
        ),
    ]
    for work, ours, data, call, target in contests:
        peer = seconds_in_r(call, data, 2 if target > 100 else 4) if with_r else None
        yield Row(work, seconds(partial(ours, data)), f"R `{call.partition('(')[0]}`", peer, target)

    wide, study = predictors(200, 20), factorial(a=2, b=3, id=500)
    yield Row("All subsets of 20 predictors", seconds(lambda: bb.regression("y ~ .", wide)))
    repeated = partial(bb.anova, "y ~ a*b", subject="id")
    yield Row("2×3 repeated measures, 500 subjects, with slopes", seconds(partial(repeated, study)))
    yield Row("The same with one row lost", seconds(partial(repeated, study[1:])))
