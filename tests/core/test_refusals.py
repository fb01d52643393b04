import numpy as np
import pytest
from scipy import stats

import bayesbox as bb
from bayesbox import likelihoods as L

TWO = {"A": bb.Point(0.5), "B": bb.Beta(1, 1)}
COIN = L.Binomial(6, 10)

REFUSALS = [
    (lambda: L.Binomial([3, 12], 10), "must not exceed trials; got 12 and 10 at index 1"),
    (lambda: L.Binomial(3.5, 10), "successes must be a whole number"),
    (lambda: L.Binomial([1, 2], [3, 4, 5]), r"successes has shape \(2,\)"),
    (lambda: L.Poisson(-3), "count"),
    (lambda: L.Poisson(3).prod(), "axis"),
    (lambda: L.NormalEstimate(0.4, -0.2), "se must be positive"),
    (lambda: L.NormalEstimate("0.4", 1), "estimate must be a number"),
    (lambda: L.Custom(3), "formula text or a callable"),
    (lambda: bb.Normal(np.nan, 1), "loc must be finite"),
    (lambda: bb.Uniform(1, 1), "lower must be less than upper"),
    (lambda: bb.Uniform(0, np.inf), "upper must be finite"),
    (lambda: bb.Discrete([]), "at least one"),
    (lambda: bb.Discrete([1, 2], [0.5, 0.6]), "sum to 1; got 1.1. Pass normalize=True"),
    (lambda: bb.Discrete([1, 2, 3], [0.5, 0.5]), "equally many"),
    (lambda: bb.Discrete(["a", "b"]), "Categorical"),
    (lambda: bb.Mixture([bb.Point(0), bb.Point(1)], [1]), "equally many"),
    (lambda: bb.Density("4*theta - 1", 0, 1), "cannot be negative"),
    (lambda: bb.Density("1/theta", 0, 1, normalize=True), "improper"),
    (lambda: bb.Density("1", normalize=True), "improper"),
    (lambda: bb.Density("0", 0, 1, normalize=True), "positive somewhere"),
    (lambda: bb.Density("sqrt(theta)", -1, 1, normalize=True), "NaN"),
    (lambda: bb.Beta(2, 2).truncate(1.5, 3), "some probability"),
    (lambda: bb.Beta(2, 2).ppf(1.5), "p must lie between 0 and 1"),
    (lambda: bb.Beta(2, 2).hdi(95), "between 0 and 1"),
    (lambda: bb.Beta.from_interval(0, 0.5), "strictly inside"),
    (lambda: bb.update(bb.Normal(0.5, 1), COIN), r"0\.617.*truncate\(0, 1\)"),
    (lambda: bb.update(bb.Discrete([0.5, 2]), COIN), "between 0 and 1"),
    (lambda: bb.update(0.5, COIN), r"Point\(0.5\)"),
    (lambda: bb.update(stats.beta, COIN), "needs its parameters"),
    (lambda: bb.update(stats.lognorm(-1), L.Poisson(1)), "SciPy rejects"),
    (lambda: bb.update(bb.Beta(1, 1), "HHT"), "Bernoulli"),
    (lambda: bb.update(bb.Beta(1, 1), L.Custom("log(theta)")), "from_log"),
    (lambda: bb.update(bb.Point(0.5), L.Custom("log(theta)")), "from_log"),
    (lambda: bb.update(bb.Beta(1, 1), L.Table({0.5: 1})), "must be finite too"),
    (lambda: bb.update(bb.Categorical({"fair": 1}), COIN), "numeric hypotheses"),
    (lambda: bb.update(bb.Categorical({"fair": 1}), L.Table({"Fair": 1})), "Did you mean 'Fair'"),
    (lambda: bb.update(bb.Discrete([1, 2]), L.Table({1: 1})), "hypothesis 2"),
    (lambda: bb.update(bb.Point(0), COIN), "probability 0 under every"),
    (lambda: bb.update(bb.Cauchy(0, 1), L.Custom("abs(theta)")), "infinite"),
    (lambda: bb.compare(TWO, COIN, model_prior={"A": 0.5, "B": 0.25}), "model_prior must sum"),
    (lambda: bb.compare(TWO, COIN, model_prior={"A": 1.25, "B": -0.25}), "model_prior"),
    (lambda: bb.compare(TWO, COIN, model_prior={"a": 0.5, "B": 0.5}), "Did you mean 'A'"),
    (lambda: bb.compare(TWO, COIN, model_prior={"A": 1}), "lacks"),
    (lambda: bb.compare({"A": bb.Point(0), "B": bb.Point(1)}, COIN), "probability 0 under every"),
    (lambda: bb.compare([bb.Point(0.5)], COIN), "must be a dict"),
]


@pytest.mark.parametrize(("call", "message"), REFUSALS, ids=[m for _, m in REFUSALS])
def test_bad_input_is_refused_by_name(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_total_within_rounding_of_one_is_rescaled():
    assert bb.Discrete([0, 1, 2], [0.3333333] * 3).cdf(2) == pytest.approx(1, abs=1e-15)
    assert bb.Density("2.000001", 0.5, 1).pdf(0.7) == pytest.approx(2, abs=1e-12)


def test_arrays_are_copied_on_the_way_in():
    scales = np.array([1.0, 2.0])
    prior = bb.Normal(0, scales)
    scales[0] = 99
    assert prior.std().tolist() == [1, 2]
