"""Distributions and results as users meet them: odd input, copies, text and size."""

import copy
import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bayesbox as bb
from bayesbox import likelihoods as L
from bayesbox.distributions import as_distribution


@pytest.mark.parametrize("success", [1, 1.0, True, "true", np.True_])
def test_any_spelling_of_success_leaves_text_split_into_characters(success):
    assert L.Bernoulli("101", success=success).outcomes.tolist() == [True, False, True]


def test_a_run_of_letters_is_not_taken_for_one_failure():
    assert L.Bernoulli("HHT", success="heads").outcomes.tolist() == [True, True, False]
    assert L.Bernoulli("win", success="win").outcomes.tolist() == [True]
    with pytest.raises(ValueError, match="'L' at index 1"):
        L.Bernoulli("WLW", success="win")


def test_missing_outcomes_are_dropped_counted_and_printed():
    for outcomes in (np.ma.array([1, 0, 1], mask=[0, 0, 1]), [1, np.nan, 0], [None, "H", "T"]):
        data = L.Bernoulli(outcomes)
        assert (data.successes, data.trials, data.dropped) == (1, 2, 1)
    for prior in (bb.Discrete([0.2, 0.5]), bb.Beta(1, 1)):
        assert "dropped as missing: 1" in str(bb.update(prior, data))
        assert "dropped as missing: 2" in str(bb.compare({"only": prior}, data * data))
    assert L.Bernoulli(["none", "some"], success="some").trials == 2


def test_bad_values_and_ranges_are_refused_by_name():
    for values in [[[1, 2], [3]], {1: 0.5, 2: 0.5}]:
        with pytest.raises(ValueError, match="values must be a number"):
            bb.Discrete(values)
    with pytest.raises(ValueError, match="under 1e308"):
        bb.Uniform(-1e308, 1e308)
    with pytest.raises(ValueError, match="finite sum"):
        bb.Discrete([1, 2], [1e308, 1e308], normalize=True)


def test_names_broadcast_as_numbers_do():
    single = bb.Categorical({"a": 0.25, ("a", 1): 0.75})
    assert single.pmf(("a", 1)) == pytest.approx(0.75)
    for names in [pd.Series(["a", ("a", 1)]), ("a", ("a", 1))]:
        assert single.pmf(names) == pytest.approx([0.25, 0.75])
    assert single.pmf([]).shape == (0,)
    batch = bb.Categorical({"a": [0.5, 0.1], "b": [0.5, 0.9]})
    assert batch.pmf(["a", "b"]) == pytest.approx([0.5, 0.9])
    assert batch.pmf([["a"], ["b"]]) == pytest.approx(np.array([[0.5, 0.1], [0.5, 0.9]]))


def test_a_table_of_names_pools():
    table = L.Table({"a": [[0.1, 0.2], [0.3, 0.4]], "b": 0.4})
    posterior = bb.update(bb.Categorical({"a": 0.5, "b": 0.5}), table.prod())
    assert posterior.pmf("a") == pytest.approx([3 / 19, 8 / 24])


def test_mixed_names_add_up_in_a_batch():
    first, second = bb.Categorical({"a": 0.5, "b": 0.5}), bb.Categorical({"c": 0.2, "a": 0.8})
    mixture = bb.Mixture([first, second], [[0.5, 0.5], [0, 1]])
    assert mixture.pmf([["a"], ["b"]]) == pytest.approx(np.array([[0.65, 0.8], [0.25, 0]]))


@pytest.mark.parametrize(
    "prior",
    [
        bb.Categorical({("a", 1): 0.5, None: 0.5}),
        stats.norm(pd.Series([1, 2]), scale=Fraction(1, 3)),
        stats.rv_discrete(values=([0, 1], [0.3, 0.7])),
        stats.Normal(mu=[1 / 3, 2], sigma=0.1),
        stats.truncate(2 * stats.Normal() + 1 / 3, 0, np.inf),
        stats.Mixture([stats.Normal(), stats.Uniform(a=0, b=1)]),
    ],
)
def test_repr_rebuilds(prior):
    prior = as_distribution(prior)
    names = {"stats": stats, "inf": np.inf, "Categorical": bb.Categorical, "Discrete": bb.Discrete}
    rebuilt = as_distribution(eval(repr(prior), names))
    assert np.array_equal(rebuilt.sample(5, rng=1), prior.sample(5, rng=1))


def test_a_batch_of_many_axes_prints_briefly():
    assert str(bb.Point(np.zeros((8, 8, 8)))) == "Point([… of shape (8, 8, 8)])"


@pytest.mark.parametrize(
    "copied", [lambda x: x, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_a_result_cannot_be_changed_through_its_arrays(copied):
    result = copied(bb.compare({"a": bb.Point(0.5), "b": bb.Beta(1, 1)}, L.Binomial([1, 2], 3)))
    posterior = copied(result.posterior("b"))
    arrays = result.log_error["a"], result.log_posterior, result.likelihood.successes
    for array in (*arrays, posterior.log_marginal_likelihood, posterior.log_error):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
    with pytest.raises(AttributeError, match="immutable"):
        del posterior.prior


def test_a_failed_problem_survives_truncation_and_averaging():
    with pytest.warns(bb.BatchWarning):
        posterior = bb.update(bb.Point([0, 0.5]), L.Binomial(1, 2))
    assert posterior.truncate(0.2, 1).mean() == pytest.approx([np.nan, 0.5], nan_ok=True)
    models = {"a": bb.Point(0), "b": bb.Point(1)}
    with pytest.warns(bb.BatchWarning):
        result = bb.compare(models, L.Binomial([1, 2], 3))
    assert np.isnan(result.posterior().mean()).all()
    assert bb.compare(models, L.Binomial([], 3)).posterior().mean().shape == (0,)


SPIKED = "0.98*exp(-theta^2/2) + 20*exp(-((theta-0.1)/0.001)^2/2)"


@pytest.mark.parametrize(
    "distribution",
    [
        bb.Mixture([bb.Normal(0, 1), bb.Normal(0.1, 0.001)], [0.98, 0.02]),
        bb.Density(SPIKED, -5, 5, normalize=True),
        bb.update(bb.Normal(0, 9), L.Custom(SPIKED)),
        bb.update(bb.Normal(0, 1), L.StudentTEstimate(0.1, 1e-3, df=0.005)),
        bb.Beta(0.5, 0.7),
        bb.Gamma(1.01, rate=1),
    ],
    ids=["mixture", "density", "custom", "student", "beta", "gamma"],
)
@pytest.mark.parametrize("p", [0.01, 0.5, 0.95])
def test_no_interval_is_shorter_than_the_hdi(distribution, p):
    lower, upper = distribution.hdi(p)
    left = np.linspace(0, 1 - p, 4001)
    shortest = (distribution.ppf(np.minimum(left + p, 1)) - distribution.ppf(left)).min()
    assert upper - lower <= shortest * (1 + 1e-8)
    assert distribution.prob(lower, upper) == pytest.approx(p, rel=1e-7)


def test_a_failed_problem_names_no_hypothesis():
    prior = bb.Categorical({"a": 0.5, "b": 0.5})
    with pytest.warns(bb.BatchWarning):
        posterior = bb.update(prior, L.Table({"a": [0, 0], "b": [0, 0.3]}))
    for failed, answered in [posterior.mode(), *posterior.sample(2, rng=1)]:
        assert np.isnan(failed)
        assert answered == "b"
    assert posterior.to_frame()["posterior"].isna().tolist() == [True, True, False, False]


def test_long_identifiers_stay_distinct():
    first, second = 2**60, 2**60 + 1
    prior = bb.Categorical({first: 0.5, second: 0.5})
    assert bb.update(prior, L.Table({first: 0.1, second: 0.9})).pmf(second) == pytest.approx(0.9)


def test_values_by_model_pickle():
    result = bb.compare({"a": bb.Point(0.5), "b": bb.Beta(1, 1)}, L.Binomial(1, 3))
    unpickled = pickle.loads(pickle.dumps(result.posterior_probability))
    assert unpickled == pytest.approx({"a": 0.6, "b": 0.4})
