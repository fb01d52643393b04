import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, stats

import bayesbox as bb
from bayesbox.analyses.meta_result import MODELS

# Six studies of power posing, from Gronau et al. (2017).
D = np.array([0.250764018, 0.227517973, 0.31860685, 0.283208186, 0.146394855, 0.150977327])
SE = np.array([0.207139918, 0.193104616, 0.142322788, 0.14213556, 0.141610659, 0.122116593])


def test_reproduces_the_paper():
    result = bb.meta_analysis(D, SE, scale="d", prior=bb.Cauchy(0, 0.5**0.5), alternative="greater")
    found = result.bf("fixed H1", "fixed H0"), result.bf("random H1", "random H0"), result.bf10
    assert found == pytest.approx((89.570, 9.374, 33.136), abs=6e-4)


@pytest.mark.parametrize("count", [5, 60])
def test_averaged_posteriors_agree_with_a_grid(count):
    rng = np.random.default_rng(count)
    se = rng.uniform(0.1, 0.4, count)
    y = rng.normal(0.1, np.hypot(se, 0.1))
    weights = np.array([0.1, 0.2, 0.3, 0.4])
    result = bb.meta_analysis(
        y,
        se,
        prior=bb.Normal(0.1, 0.2),
        heterogeneity_prior=bb.Uniform(0, 0.5),
        model_prior=dict(zip(MODELS, weights, strict=True)),
    )
    mu, tau = np.linspace(-1.5, 1.5, 301), np.linspace(0, 0.5, 201)
    likelihood = stats.norm.pdf(y, mu[:, None, None], np.hypot(se, tau[:, None])).prod(axis=-1)
    joint = likelihood * stats.norm.pdf(mu, 0.1, 0.2)[:, None]

    def over_tau(values):
        return integrate.simpson(2 * values, x=tau)

    def over_mu(values):
        return np.trapezoid(values, mu, axis=0)

    at_null, in_tau = likelihood[150], over_mu(joint)
    f0, f1, r0, r1 = weights * [at_null[0], in_tau[0], over_tau(at_null), over_tau(in_tau)]
    assert result.bf10 == pytest.approx((f1 + r1) / (f0 + r0) * (0.4 / 0.6))
    assert result.heterogeneity.bf10 == pytest.approx((r0 + r1) / (f0 + f1) * (0.3 / 0.7))
    in_mu = 0.2 * joint[:, 0] + 0.4 * over_tau(joint)
    assert result.effect.posterior("H1").mean() == pytest.approx(over_mu(mu * in_mu) / (f1 + r1))
    assert result.posterior().pmf(0) == pytest.approx((f0 + r0) / (f0 + f1 + r0 + r1))
    moment = over_tau(tau * (0.3 * at_null + 0.4 * in_tau))
    assert result.heterogeneity.posterior("H1").mean() == pytest.approx(moment / (r0 + r1))
    assert result.heterogeneity.posterior().mean() == pytest.approx(moment / (f0 + f1 + r0 + r1))


def test_a_thousand_studies_agree_with_a_multivariate_normal():
    rng = np.random.default_rng(0)
    se = rng.uniform(0.1, 0.4, 1000)
    y = rng.normal(0.5, np.hypot(se, 0.2))
    result = bb.meta_analysis(y, se, prior=bb.Normal(0, 1), heterogeneity_prior=bb.Point(0.2))
    covariance = stats.Covariance.from_cholesky(np.linalg.cholesky(np.diag(se**2 + 0.04) + 1))
    expected = stats.multivariate_normal.logpdf(y, cov=covariance)
    assert result.log_marginal_likelihood["random H1"] == pytest.approx(expected, abs=1e-8)
    assert result.posterior("random H1").log_marginal_likelihood == pytest.approx(
        expected, abs=1e-8
    )


def test_estimation_after_a_one_sided_test():
    one_sided = bb.meta_analysis(D, SE, scale="d", alternative="less")
    whole = bb.meta_analysis(D, SE, scale="d").effect.posterior("H1")
    assert one_sided.bf10 < 0.1
    assert one_sided.effect.unrestricted_posterior().mean() == pytest.approx(whole.mean())


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.integers(-60, 60), st.permutations(range(6)))
def test_the_unit_the_sign_and_the_order_do_not_matter(power, order):
    unit = 10.0**power
    priors = {
        "prior": bb.Cauchy(0, 0.707 * unit),
        "heterogeneity_prior": bb.InverseGamma(1, scale=0.15 * unit),
    }
    moved = bb.meta_analysis(-unit * D[order], unit * SE[order], alternative="less", **priors)
    plain = bb.meta_analysis(D, SE, scale="d", alternative="greater")
    assert moved.log_bf10 == pytest.approx(plain.log_bf10, abs=1e-8)


@pytest.mark.parametrize(("scale", "unit"), [("fisher_z", 0.5), ("log_odds", np.pi / 3**0.5)])
def test_named_scales_convert_the_priors_of_d(scale, unit):
    converted = bb.meta_analysis(D * unit, SE * unit, scale=scale)
    assert converted.log_bf10 == pytest.approx(bb.meta_analysis(D, SE, scale="d").log_bf10)


def test_any_priors_and_batches_of_them():
    ours = bb.meta_analysis(
        D,
        SE,
        scale="d",
        null_interval=(-0.1, 0.1),
        prior=bb.Cauchy(0, [[0.3], [1]]),
        heterogeneity_prior=bb.InverseGamma(1, scale=[0.1, 0.15, 0.2]),
    )
    theirs = bb.meta_analysis(
        D,
        SE,
        prior=stats.cauchy(),
        null_interval=(-0.1, 0.1),
        heterogeneity_prior=stats.invgamma(1, scale=0.2),
    )
    assert ours.log_bf10[1, 2] == pytest.approx(theirs.log_bf10, abs=1e-8)
    assert ours.with_prior(bb.Cauchy(0, 1)).log_bf10 == pytest.approx(ours.log_bf10[1])


def test_a_model_prior_may_rule_out_the_random_models():
    result = bb.meta_analysis(
        D, SE, scale="d", model_prior=dict(zip(MODELS, [0.5, 0.5, 0, 0], strict=True))
    )
    assert result.bf10 == pytest.approx(result.bf("fixed H1", "fixed H0"))
    assert result.heterogeneity.posterior_probability["H1"] == 0
    assert "NaN" not in repr(result)


def test_missing_studies_are_dropped_and_an_empty_column_fails_alone():
    y = np.column_stack([D, D, np.full(6, np.nan)])
    se = np.column_stack([SE, [np.nan, *SE[1:]], SE])
    with pytest.warns(bb.BatchWarning) as caught:
        batch = bb.meta_analysis(y.T, se.T, scale="d", axis=1)
    frame = batch.to_frame()
    assert len(caught) == 1
    alone = [bb.meta_analysis(D[start:], SE[start:], scale="d") for start in (0, 1)]
    assert list(frame.log_bf10) == pytest.approx(
        [r.log_bf10 for r in alone] + [np.nan], nan_ok=True
    )
    assert (list(frame.dropped), frame.status[2]) == ([0, 1, 6], "too few values")
    expected = [r.effect.posterior("H1").median() for r in alone] + [np.nan]
    assert batch.effect.posterior("H1").median() == pytest.approx(expected, nan_ok=True)


def test_groups_of_studies_in_a_frame():
    data = pd.DataFrame({"d": [*D, np.nan, 9], "se": [*SE, 1, 1], "lab": [*"babbab", "a", None]})
    result = pickle.loads(pickle.dumps(bb.meta_analysis("d", "se", data=data, by="lab", scale="d")))
    expected = [
        bb.meta_analysis(D[rows], SE[rows], scale="d").log_bf10 for rows in ([1, 4], [0, 2, 3, 5])
    ]
    frame = result.to_frame()
    assert frame[["lab", "n", "dropped"]].values.tolist() == [["a", 2, 1], ["b", 4, 0]]
    assert list(frame.log_bf10) == pytest.approx(expected)
    assert repr(result).count("left out: 1.") == 1


@pytest.mark.parametrize(
    ("estimates", "ses", "options", "words"),
    [
        (D, SE, {"scale": None}, "give both prior="),
        (D, SE, {"scale": None, "prior": bb.Normal(0, 1)}, "heterogeneity_prior="),
        (D, SE, {"scale": 0.7}, "scale must be one of"),
        (D, SE, {"heterogeneity_prior": bb.Normal(0, 1)}, "heterogeneity_prior must keep"),
        (D, SE[:5], {}, "one for each study"),
        ([1, 2], [1, 0], {}, "ses must be positive and finite; got 0 at index 1"),
        ([1, np.inf], [1, 1], {}, "estimates must be finite"),
        ([], [], {}, "too few values"),
    ],
)
def test_refusals(estimates, ses, options, words):
    with pytest.raises(ValueError, match=words):
        bb.meta_analysis(estimates, ses, **{"scale": "d", **options})
