"""Sweeps of the prior, against closed forms and against the same test run by hand."""

import pickle

import numpy as np
import pytest
from scipy import integrate, optimize, stats

import bayesbox as bb
from bayesbox import likelihoods as L


def normal_log_bf(scale, loc=0, estimate=3):
    return stats.norm.logpdf(estimate, loc, np.hypot(1, scale)) - stats.norm.logpdf(estimate)


def normal_result(prior):
    return bb.compare({"effect": prior, "none": bb.Point(0)}, L.NormalEstimate(3, 1))


def test_given_priors_keep_the_direction():
    result = bb.ttest_from_t(2.5, 30, alternative="greater")
    expected = pytest.approx([1.5064485128, 1.4815660643, 0.0667018187], abs=1e-8)
    assert bb.sensitivity(result, bb.Cauchy(0, [0.1, 1, 5])).log_bf10 == expected
    assert bb.sensitivity(result, [bb.Cauchy(0, s) for s in (0.1, 1, 5)]).log_bf10 == expected
    assert bb.sensitivity(result, widths=[0.1, 1, 5]).log_bf10 == expected


@pytest.mark.parametrize("widths", [None, [30, 0.1, 1, 5]])
def test_the_maximum_and_the_stable_range_lie_between_the_widths_tried(widths):
    sweep = bb.sensitivity(normal_result(bb.Normal(0, 3)), widths=widths, threshold=10)
    assert sweep.log_bf10 == pytest.approx(normal_log_bf(sweep.widths), abs=1e-9)
    # The marginal density is highest where its variance is the estimate's square.
    assert sweep.maximum.width == pytest.approx(8**0.5, rel=1e-4)
    assert sweep.maximum.log_bf10 == pytest.approx(4 - np.log(3), abs=1e-8)
    ends = [optimize.brentq(lambda s: normal_log_bf(s) - np.log(10), *b) for b in ((0, 3), (3, 30))]
    assert sweep.stable_range == pytest.approx(ends)
    assert sweep.conclusion == "effect"
    assert list(sweep.holds) == [ends[0] < width < ends[1] for width in sweep.widths]


def test_an_undecided_result_has_a_range_too():
    sweep = bb.sensitivity(bb.ttest_from_t(1, 20), threshold={"H1": 10, "H0": 3})
    assert sweep.conclusion is None
    assert sweep.stable_range[0] == sweep.widths[0]
    at_end = bb.ttest_from_t(1, 20, prior=bb.Cauchy(0, sweep.stable_range[1]))
    assert at_end.bf01 == pytest.approx(3)


@pytest.mark.parametrize(
    "prior", [bb.Normal(0, 1), stats.norm(), bb.Mixture([bb.Normal(0, 1)], [1])]
)
def test_location_and_width_together(prior):
    sweep = bb.sensitivity(normal_result(prior), locations="auto")
    expected = normal_log_bf(sweep.widths, sweep.locations[:, None])
    assert sweep.log_bf10 == pytest.approx(expected, abs=1e-8)
    assert sweep.maximum.log_bf10 == pytest.approx(expected.max(), abs=1e-8)
    assert len(sweep.to_frame()) == expected.size


def test_a_formula_prior_is_stretched_from_the_null_and_kept_in_range():
    models = {"M0": bb.Point(0.5), "M1": bb.Density("8*(1-theta)", 0.5, 1)}
    sweep = bb.sensitivity(bb.compare(models, L.Bernoulli("HHHHHT")), widths=[0.5, 1, 2])

    def bf(end):
        mass = integrate.quad(lambda p: end - p, 0.5, min(end, 1))[0]
        return 64 * integrate.quad(lambda p: (end - p) * p**5 * (1 - p), 0.5, min(end, 1))[0] / mass

    assert sweep.bf10 == pytest.approx([bf(0.75), bf(1), bf(1.5)])


def test_a_prior_too_narrow_to_reach_h1_has_no_answer():
    result = bb.ttest_from_t(2, 30, prior=bb.Uniform(-1, 1), null_interval=(-0.2, 0.2))
    sweep = bb.sensitivity(result)
    assert list(np.isnan(sweep.log_bf10)) == list(sweep.widths < 0.2)
    assert "no answer" in str(sweep)


def test_a_point_moves_away_from_the_null_as_far_as_it_can():
    models = {"fair": bb.Point(0.5), "loaded": bb.Point(0.6)}
    sweep = bb.sensitivity(bb.compare(models, L.Binomial(8, 10)))
    assert sweep.maximum.width == pytest.approx(3, rel=1e-4)
    assert sweep.maximum.log_bf10 == pytest.approx(np.log(1.6**8 * 0.4**2))
    assert np.isnan(sweep.log_bf10[sweep.widths > 5]).all()


def test_a_density_that_is_infinite_at_its_ends_can_be_stretched():
    prior = bb.Mixture([bb.Beta(0.2, 0.2, lower=-0.7, upper=0.7)], [1])
    sweep = bb.sensitivity(bb.ttest_from_t(2, 20, prior=prior), widths=[0.3, 3])
    by_hand = bb.Beta(0.2, 0.2, lower=[-0.21, -2.1], upper=[0.21, 2.1])
    assert sweep.log_bf10 == pytest.approx(bb.ttest_from_t(2, 20, prior=by_hand).log_bf10, abs=1e-7)


ROWS = {
    "y": [1.2, 0.4, 2.8, 2.1, 3.9, 3.1, 1.0, 4.4],
    "x": [1, 0, 3, 2, 4, 2, 1, 5],
    "g": list("aabbbbab"),
}


@pytest.mark.parametrize(
    "run",
    [
        lambda w: bb.correlation_from_r(0.4, 30, prior=bb.Beta(1 / w, 1 / w, lower=-1, upper=1)),
        lambda w: bb.binomial_test(15, 25, p=0.3, prior=bb.Beta(0.5 / w, 1.5 / w)),
        lambda w: bb.ttest_from_t(
            2, 20, prior=bb.StudentT(0.3, w, df=3), null_interval=(-0.1, 0.1)
        ),
        lambda w: bb.ttest_from_t(2, 20, prior=bb.Normal(0, w).truncate(0, 2)),
        lambda w: bb.ab_test(3, 10, 8, 10, prior=bb.Normal(0, w)),
        lambda w: bb.rate_test(20, 100, 31, 80, prior=bb.Normal(0, w)),
        lambda w: bb.meta_analysis([0.1, 0.5], [0.1, 0.2], scale="d", prior=bb.Cauchy(0, w)),
        lambda w: bb.contingency_test([[9, 9], [2, 14]], sampling="poisson", concentration=w),
        lambda w: bb.multinomial_test([3, 9, 20], concentration=w),
        lambda w: bb.regression_from_r2(0.3, 50, 3, scale=w),
    ],
)
def test_every_test_has_a_width(run):
    sweep = bb.sensitivity(run(1))
    assert sweep.own_width == 1
    assert sweep.log_bf10[sweep.widths == 2] == pytest.approx([run(2).log_bf10], abs=1e-8)
    assert "The same holds" in str(sweep)


def test_linear_models_by_model_and_by_term():
    fit, wider = (bb.regression("y ~ x", ROWS, scale=scale) for scale in (0.5, 2))
    assert bb.sensitivity(fit, [2]).log_bf10 == pytest.approx([wider.log_bf("x", "1")])
    table, wider = (bb.anova("y ~ g", ROWS, scale=scale) for scale in (0.5, 2))
    sweep = bb.sensitivity(table, term="g")
    assert sweep.log_bf10[sweep.widths == 2] == pytest.approx([wider.log_inclusion_bf("g")])
    assert sweep.charts()["sensitivity"]().rivals == ("including", "excluding")


@pytest.mark.parametrize(("analysis", "n"), [(bb.regression, 25), (bb.anova, 24), (bb.anova, 27)])
def test_a_pair_of_linear_models_needs_no_other_model(analysis, n):
    rows = {name: np.arange(n) // 2**k % 2 for k, name in enumerate("abc")}
    rows["y"] = np.random.default_rng(3).normal(size=n)
    fit, wider = (analysis("y ~ a + b + c", rows, keep="a", scale=r) for r in (0.5, 2))
    sweep = bb.sensitivity(fit, [2], model="b", against="c")
    assert sweep.log_bf10 == pytest.approx([wider.log_bf("b", "c")], abs=2e-3)


def test_the_model_prior_at_which_the_verdict_flips():
    models = {"M0": bb.Point(0.5), "M1": bb.Uniform(0.5, 1)}
    curve = bb.sensitivity(bb.compare(models, L.Bernoulli("HHHHHT"))).model_prior
    assert curve.flip_probability == pytest.approx(7 / 27)
    prior = curve.prior_probability
    assert curve.posterior_probability == pytest.approx(20 * prior / (20 * prior + 7 * (1 - prior)))
    assert "exceeds 0.2593" in str(curve)


def test_the_result_pickles_and_labels_its_rows():
    sweep = bb.sensitivity(
        bb.ttest_from_t(2.5, 30), {"sceptic": bb.Normal(0, 0.1), "fan": bb.Point(0.5)}
    )
    assert list(pickle.loads(pickle.dumps(sweep)).to_frame()["prior"]) == ["sceptic", "fan"]
    assert "at prior fan" in str(sweep)


@pytest.mark.parametrize(
    ("result", "options", "words"),
    [
        (3.2, {}, "result of compare"),
        (bb.ttest_from_t([1, 2], 9), {}, "single result"),
        (bb.ttest_from_t(1, 9), {"widths": [0, 1]}, "positive"),
        (bb.ttest_from_t(1, 9), {"term": "x"}, "regression"),
        (bb.ttest_from_t(1, 9), {"priors": bb.Normal(0, 1), "widths": [1]}, "either"),
        (
            bb.compare({"a": bb.Point(1), "b": bb.Normal(0, 1)}, L.NormalEstimate(1, 1)),
            {"model": "a"},
            "no width",
        ),
        (bb.regression_from_r2(0.3, 50, 3), {"locations": [1]}, "centred"),
        (bb.regression_from_r2(0.3, 50, 3), {"priors": bb.Normal(0, 1)}, "widths="),
    ],
)
def test_bad_input_is_refused(result, options, words):
    with pytest.raises(bb.InputError, match=words):
        bb.sensitivity(result, **options)
