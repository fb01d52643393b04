"""Hypotheses from options, and what a result offers."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bayesbox as bb
from bayesbox import likelihoods as L

GRID = bb.Discrete(np.linspace(0.1, 0.9, 9))
FRAME = pd.DataFrame(
    {
        "score": np.random.default_rng(3).normal(size=24),
        "arm": ["new", "old"] * 12,
        "n": np.repeat(["north", "south"], 12),
    }
)


@pytest.mark.parametrize(
    ("options", "h0", "h1"),
    [
        ({"p": 0.3, "alternative": "greater"}, [3], [4, 5, 6, 7, 8, 9]),
        ({"p": 0.3, "alternative": "less"}, [3], [1, 2]),
        ({"null_interval": (0.3, 0.7)}, [3, 4, 5, 6, 7], [1, 2, 8, 9]),
        ({"null_interval": (0.3, 0.7), "alternative": "greater"}, [3, 4, 5, 6, 7], [8, 9]),
        ({"null_interval": (-np.inf, 0.3)}, [1, 2, 3], [4, 5, 6, 7, 8, 9]),
    ],
)
def test_an_atom_on_the_boundary_belongs_to_h0_alone(options, h0, h1):
    result = bb.binomial_test(7, 10, prior=GRID, **options)
    m0, m1 = (stats.binom.pmf(7, 10, np.array(tenths) / 10).mean() for tenths in (h0, h1))
    assert dict(result.marginal_likelihood) == pytest.approx({"H0": m0, "H1": m1})


def test_a_test_is_the_comparison_that_it_stands_for():
    odds, prior = {"H0": 0.8, "H1": 0.2}, stats.laplace(0.2, 0.5)
    result = bb.ttest_from_t(2.2, 15, 18, prior=prior, alternative="greater", model_prior=odds)
    likelihood = L.TStatistic(2.2, 15, 18)
    models = {"H0": bb.Point(0), "H1": result.prior.truncate(lower=0)}
    expected = bb.compare(models, likelihood, model_prior=odds)
    for name in ("log_marginal_likelihood", "posterior_probability"):
        assert dict(getattr(result, name)) == pytest.approx(dict(getattr(expected, name)))
    assert result.posterior().mean() == pytest.approx(expected.posterior().mean())
    assert result.posterior("H1").cdf(0) == 0
    whole = bb.update(prior, likelihood)
    assert result.unrestricted_posterior().interval() == pytest.approx(whole.interval())


def test_a_huge_bayes_factor_does_not_blur_the_winners_marginal_likelihood():
    # Under a uniform prior, every count is equally likely.
    result = bb.binomial_test(9 * 10**8, 10**9, p=1e-9)
    assert result.log_marginal_likelihood["H1"] == pytest.approx(-np.log(10**9 + 1), abs=1e-8)


def test_a_refuted_hypothesis_has_no_weight():
    result = bb.binomial_test(3, 10, prior=bb.Discrete([0, 0.5]), null_interval=(0, 0.1))
    assert (result.bf01, result.posterior_probability["H1"]) == (0, 1)
    assert result.marginal_likelihood["H1"] == pytest.approx(120 / 1024)
    refuted = bb.binomial_test(3, 10, prior=bb.Point(1))
    assert "BF10 = 0," in str(refuted)
    assert "not available" in str(refuted)
    with pytest.raises(bb.NoAnswerError):
        bb.binomial_test(3, 10, prior=bb.Discrete([0, 1]), null_interval=(0, 0.1))


def test_with_prior_keeps_the_other_options_and_takes_a_batch():
    options = {"alternative": "less", "null_interval": (-0.1, 0.1)}
    options["model_prior"] = {"H0": 0.3, "H1": 0.7}
    again = bb.ttest_from_t(-2.5, 30, **options).with_prior(bb.Cauchy(0, [0.2, 2]))
    fresh = [bb.ttest_from_t(-2.5, 30, prior=bb.Cauchy(0, s), **options) for s in (0.2, 2)]
    expected = [result.posterior_probability["H1"] for result in fresh]
    assert again.posterior_probability["H1"] == pytest.approx(expected)


def test_every_argument_adds_its_axes_to_the_batch():
    assert bb.ttest_from_t(2, 30, prior=bb.Cauchy([0, 0, 0], 1)).bf10.shape == (3,)
    assert bb.ttest(FRAME["score"], mu=[0, 1]).n.tolist() == [24, 24]
    assert bb.binomial_test([[3], [4]], 9, p=[0.2, 0.5, 0.6], alternative="less").shape == (2, 3)
    assert len(bb.correlation_from_r(0.3, 30, null_interval=(-0.1, [0.1, 0.2])).to_frame()) == 2
    for test in (bb.ttest_from_t, bb.correlation_from_r, bb.binomial_test):
        assert test([], 9).to_frame().empty
        assert "0 separate" in str(test([], 9, alternative="less"))


def test_a_frame_has_a_row_for_each_group_and_keeps_a_clashing_name():
    result = bb.ttest("score", data=FRAME, group="arm", levels=("old", "new"), by="n", mu=0.2)
    north = FRAME["score"][:12]
    frame = result.to_frame()
    assert " ".join(frame) == "n_ bf10 bf01 log_bf10 log_bf10_error n dropped status"
    assert frame["n_"].tolist() == ["north", "south"]
    assert frame["bf10"][0] == pytest.approx(bb.ttest(north[1::2], north[::2], mu=0.2).bf10)


@pytest.mark.parametrize(
    "options",
    [
        {"alternative": "less"},
        {"mu": 1},
        {"prior": bb.Normal(0.001, 1)},
        {"prior": bb.Discrete([-1, 1], [0.45, 0.55])},
        {"prior": bb.Discrete([-1, 1], [0.495, 0.505])},
        {"null_interval": (-0.1, 0.2)},
    ],
)
def test_levels_are_required_when_their_order_matters(options):
    with pytest.raises(bb.InputError, match="levels"):
        bb.ttest("score", data=FRAME, group="arm", **options)


@pytest.mark.parametrize("prior", [bb.Normal(0, 1), stats.laplace(), bb.Discrete([-0.3, 0.3])])
def test_levels_are_optional_under_a_symmetric_prior(prior):
    result = bb.ttest("score", data=FRAME, group="arm", prior=prior)
    flipped = bb.ttest("score", data=FRAME, group="arm", prior=prior, levels=("old", "new"))
    assert result.bf10 == pytest.approx(flipped.bf10)


def test_printing_states_the_test_and_never_overflows():
    result = bb.ttest_from_t(55, 1200, 1100, alternative="greater")
    text = str(result)
    assert result.bf10 == np.inf
    for part in ("group 1 is greater than", "Cauchy(0, 0.707107)", "n = 1,200 and 1,100", "e+417"):
        assert part in text
        assert part in result.sentence()
    assert "unrestricted" in text
    assert "BF01" in bb.correlation_from_r(0, 100).sentence()
    with pytest.raises(bb.InputError, match="single test"):
        bb.ttest_from_t([1, 2], 9).sentence()


def test_labels_follow_the_conventional_bounds():
    # With n successes in n trials, BF10 is 2^n/(n + 1).
    labels = bb.binomial_test([1, 2, 4, 7, 8, 9, 11], [1, 2, 4, 7, 8, 9, 11]).label
    grades = ["no", "anecdotal", "moderate", "strong", "strong", "very strong", "extreme"]
    assert [label.partition(" evidence")[0] for label in labels] == grades


@pytest.mark.parametrize("options", [{}, {"alternative": "less", "prior": bb.Beta(2, 3)}])
def test_results_pickle_and_are_immutable(options):
    result = bb.binomial_test(3, 10, **options)
    text = str(result)
    assert str(pickle.loads(pickle.dumps(result))) == text
    with pytest.raises(AttributeError):
        result.hypotheses = None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"alternative": "grater"}, "Did you mean 'greater'"),
        ({"prior": 0.707}, "distribution"),
        ({"prior": bb.Normal(0, 1)}, "truncate"),
        ({"prior": bb.Uniform(0, 1), "alternative": "less"}, "H1 is empty"),
        ({"prior": bb.Uniform(0.5, 1), "null_interval": (-0.1, 0.1)}, "no H0"),
        ({"prior": bb.Categorical({"a": 1}), "alternative": "less"}, "names"),
        ({"null_interval": (-1, 1)}, "H1 is empty"),
        ({"null_interval": 0.1}, "pair"),
        ({"null_interval": (0.2, -0.2)}, "null_interval"),
        ({"null_interval": (-5, 5)}, "between -1 and 1"),
        ({"model_prior": {"H0": 0.5, "H1": 0.6}}, "sum to 1"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(bb.InputError, match=message):
        bb.correlation_from_r(0.3, 30, **options)


def test_a_negative_mu_reads_as_a_subtraction():
    sentence = bb.ttest([1, 4, 2], [3, 3, 5], paired=True, mu=-2).sentence()
    assert "equals the mean of y minus 2 (δ = 0)" in sentence
    assert "the mean of x minus the mean of y plus 2, in standard deviations of the" in sentence
