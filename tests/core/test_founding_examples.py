"""Expected values are exact fractions, worked by hand or with Python's Fraction."""

from fractions import Fraction

import numpy as np
import pytest

import bayesbox as bb
from bayesbox import likelihoods as L

GRID = [0, 0.2, 0.4, 0.6, 0.8, 1]
FIVE_THEN_FAILURE = L.Bernoulli([1, 1, 1, 1, 1, 0])


def test_coin_table_matches_exact_arithmetic():
    likelihood = [Fraction(k, 5) ** 2 * Fraction(5 - k, 5) ** 2 for k in range(6)]
    frame = bb.update(bb.Discrete(GRID), L.Bernoulli("HHTT")).to_frame()
    assert list(frame) == ["hypothesis", "prior", "likelihood", "numerator", "posterior"]
    expected = [
        [value, 1 / 6, float(p), float(p / 6), float(p / sum(likelihood))]
        for value, p in zip(GRID, likelihood, strict=True)
    ]
    np.testing.assert_allclose(frame.to_numpy(), expected, rtol=1e-13)


def test_coin_table_prints_its_rows_and_totals():
    lines = [
        line.split() for line in str(bb.update(bb.Discrete(GRID), L.Bernoulli("HHTT"))).splitlines()
    ]
    assert ["hypothesis", "prior", "likelihood", "numerator", "posterior"] in lines
    assert ["0.2", "0.1667", "0.0256", "0.004267", "0.1538"] in lines
    assert ["total", "1", "0.02773", "1"] in lines


def test_coin_with_any_theta_has_the_beta_3_3_posterior():
    posterior = bb.update(bb.Uniform(0, 1), L.Bernoulli("HHTT"))
    found = posterior.marginal_likelihood, posterior.mean(), posterior.pdf(0.2), posterior.cdf(0.2)
    assert found == pytest.approx((1 / 30, 0.5, 0.768, 0.05792), rel=1e-12)


@pytest.mark.parametrize(
    ("null_probability", "density", "marginal", "posterior"),
    [
        (0.5, "2", 5 / 112, 7 / 27),
        (0.8, "8*(1-theta)", 73 / 1792, 112 / 185),
        (0.2, "48*(theta-1/2)*(1-theta)", 275 / 5376, 21 / 296),
    ],
)
def test_fair_or_favoured(null_probability, density, marginal, posterior):
    result = bb.compare(
        {"M0": bb.Point(0.5), "M1": bb.Density(density, 0.5, 1)},
        FIVE_THEN_FAILURE,
        model_prior={"M0": null_probability, "M1": 1 - null_probability},
    )
    assert dict(result.marginal_likelihood) == pytest.approx({"M0": 1 / 64, "M1": marginal}, 1e-11)
    assert result.posterior_probability["M0"] == pytest.approx(posterior, rel=1e-11)
    assert result.bf("M1", "M0") == pytest.approx(64 * marginal, rel=1e-11)
    assert result.prior_odds("M0", "M1") == pytest.approx(null_probability / (1 - null_probability))
    assert result.posterior_odds("M0", "M1") == pytest.approx(posterior / (1 - posterior), 1e-11)
    assert "model prior" in str(result)
    assert "parameter prior" in str(result)


def test_a_height_mistaken_for_a_probability_is_refused_with_its_mass():
    with pytest.raises(ValueError, match=r"integrate to 1.*0\.25.*normalize=True"):
        bb.Density("0.5", 0.5, 1)
