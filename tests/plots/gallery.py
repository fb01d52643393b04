"""Every kind of result, on ordinary and extreme inputs. All the data are generated."""

import warnings
from functools import cache

import numpy as np

import bayesbox as bb
from bayesbox import likelihoods as L

ODD = r"_costs $5 or $\frac{ <b>"
LONG = "a hypothesis whose name goes on and on, well past any sensible width, part 2"


def measurements():
    rng = np.random.default_rng(0)
    a, b, noise = rng.normal(size=(3, 60))
    return {"y": a + noise, "a": a, "$b$": b, "arm": np.resize([ODD, LONG, "plain"], 60)}


def founding():
    models = {"M0": bb.Point(0.5), "M1": bb.Density("8*(1-theta)", 0.5, 1)}
    return bb.compare(models, L.Bernoulli("111110"), model_prior={"M0": 0.8, "M1": 0.2})


def coin():
    return bb.update(bb.Discrete([0, 0.2, 0.4, 0.6, 0.8, 1]), L.Bernoulli("HHTT"))


def with_failures(*arguments):
    with warnings.catch_warnings(action="ignore", category=bb.BatchWarning):
        return bb.ttest_from_t(*arguments)


def meta():
    d, se = [0.25, np.nan, 0.3, 0.1], [0.2, 0.1, 0.14, 0.12]
    return bb.meta_analysis(d, se, scale="d", labels=[ODD, "lost", LONG, "plain"])


def design():
    return bb.Design("two_sample_t", effect=0.5, threshold=6)


STUDIES = {
    "sensitivity": lambda: bb.sensitivity(bb.ttest_from_t(2.5, 30)),
    "surface": lambda: bb.sensitivity(bb.ttest_from_t(2.5, 30), locations=[0, 0.3, 0.6]),
    "sequential": lambda: bb.sequential(bb.ttest, measurements()["y"] + 0.7),
    "many tests": lambda: bb.many_tests(bb.ttest_from_t([0.3, -1.2, 5.5, 0.8, 2.6, -4.8], 30)),
}

GALLERY = {
    **STUDIES,
    "Bayes table": coin,
    "named hypotheses": lambda: bb.update(
        bb.Categorical({ODD: 0.5, LONG: 0.5}), L.Table({ODD: 0.75, LONG: 1e-9})
    ),
    "million rows": lambda: bb.update(bb.Discrete(np.linspace(0, 1, 10**6)), L.Binomial(14, 25)),
    "needle": lambda: bb.update(bb.Cauchy(0, 1), L.NormalEstimate(1000, 1e-5)),
    "pole": lambda: bb.update(bb.Beta(0.5, 0.5), L.Binomial(0, 10)),
    "spike and slab": lambda: bb.update(
        bb.Mixture([bb.Point(0), bb.Cauchy(0, 1)], [0.5, 0.5]), L.NormalEstimate(1, 0.5)
    ),
    "comparison": founding,
    "huge Bayes factor": lambda: bb.ttest_from_t(70, 2000),
    "interval null": lambda: bb.correlation_from_r(0.4, 30, null_interval=(-0.1, 0.1)),
    "batch with gaps": lambda: with_failures([1, np.nan, 3, -2, 70], 2000),
    "line of tests": lambda: bb.ttest_from_t(np.linspace(0, 70, 40), 2000),
    "grid of tests": lambda: with_failures([[0], [np.nan], [3]], np.arange(10, 200, 10)),
    "groups": lambda: bb.ttest("y", data=measurements(), by="arm"),
    "batch of posteriors": lambda: bb.update(bb.Beta(1, 1), L.Binomial([3, 9, 5], 10)),
    "regression": lambda: bb.regression("y ~ a + `$b$`", measurements()),
    "meta-analysis": meta,
    "contingency": lambda: bb.contingency_test([[9, 9], [2, 14]], sampling="fixed_rows"),
    "multinomial": lambda: bb.multinomial_test("arm", data=measurements()),
    "power": lambda: design().power(50),
    "stopping": lambda: design().sequential([20, 40, 60]),
}
GALLERY = {name: cache(make) for name, make in GALLERY.items()}
