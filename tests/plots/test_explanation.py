"""The working shows the figures that one gets by hand."""

import re

import pytest

import bayesbox as bb
from bayesbox import likelihoods as L
from tests.plots.gallery import GALLERY, ODD, coin, founding


def squeezed(explanation):
    return re.sub(r"\s+", " ", str(explanation))


def test_a_bayes_table():
    text = squeezed(coin().explain())
    assert "Σ P(θ) = " + " + ".join(["0.1667"] * 6) + " = 1" in text
    assert "0.2 0.1667 0.0256 0.004267" in text
    assert "0 + 0.004267 + 0.0096 + 0.0096 + 0.004267 + 0 = 0.02773" in text
    assert "0.2 0.004267 0.1538" in text


def test_a_comparison():
    text = squeezed(founding().explain())
    for step in [
        "Σ P(model) = 0.8 + 0.2 = 1",
        "p(data | θ) = θ^5 × (1 − θ)^1",
        "∫ p(θ) dθ = 1",
        "0.8 1.6 0.06554 0.1049",
        f"∫ p(θ) × p(data | θ) dθ = {73 / 1792:.4}",
        f"posterior odds = 0.25 × {73 / 28:.4} = {73 / 112:.4}",
    ]:
        assert step in text


def test_atoms_and_a_density_are_added():
    prior = bb.Mixture([bb.Point(0.5), bb.Uniform(0, 1)], [0.25, 0.75])
    text = squeezed(bb.update(prior, L.Binomial(1, 2)).explain())
    assert "Σ P(θ) + ∫ p(θ) dθ = 0.25 + 0.75 = 1" in text
    assert "= 0.125 + 0.25 = 0.375" in text
    assert "exactly 0.5 0.125 0.3333" in text


def test_a_model_that_the_data_rule_out():
    models = {"never": bb.Point(0), "narrow": bb.Discrete([0, 1]), "any": bb.Uniform(0, 1)}
    text = squeezed(bb.compare(models, L.Bernoulli("HT")).explain())
    assert (
        "never against any: prior odds = 0.3333 / 0.3333 = 1 Bayes factor = 0 / 0.1667 = 0" in text
    )


def test_mathematics_is_typeset_and_names_are_not():
    result = bb.compare({ODD: bb.Point(0.5), "any": bb.Beta(1, 1)}, L.Binomial(0, 2000))
    latex, markdown = result.explain().to_latex(), result.explain().to_markdown()
    assert latex.isascii()
    assert r"\_costs \$5 or \$\textbackslash{}frac\{" in latex
    assert r"\_costs \$5 or \$\\frac{ \<b>" in markdown
    for text in latex, markdown:
        assert r"\sum P(\textrm{model}) & = & 0.5 + 0.5 = 1" in text
        assert r"8.71 \cdot 10^{-603}" in text  # 2^-2000
        assert r"/ (8.71 \cdot 10^{-603})" in text
        assert "^{2000}" in text


@pytest.mark.parametrize("name", GALLERY)
def test_every_result_explains_briefly_or_says_why_not(name):
    result = GALLERY[name]()
    if not isinstance(result, bb.Posterior | bb.Comparison) or result.shape:
        with pytest.raises(bb.InputError, match="the working can be shown for"):
            result.explain()
    else:
        text = str(result.explain())
        assert "1. Check that the" in text
        assert text.count("\n") < 120
        assert not re.search(r"\b(nan|inf)\b", text, re.IGNORECASE)
