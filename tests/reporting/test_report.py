import html
import re

import matplotlib
import numpy as np
import pytest
from scipy import stats

import bayesbox as bb
from bayesbox import likelihoods as L
from bayesbox.display.render import to_text
from bayesbox.reporting.methods import methods_of, references_in
from bayesbox.reporting.rerun import python_call
from bayesbox.reporting.robustness import robustness_of
from bayesbox.reporting.sections import sections_of
from tests.plots.gallery import GALLERY, STUDIES, coin, measurements


def sections(path):
    """The page's plain text under each heading."""
    _, *parts = re.split("</?h2>", path.read_text(encoding="utf-8"))
    texts = [" ".join(html.unescape(re.sub("<[^>]*>", " ", part)).split()) for part in parts]
    return dict(zip(texts[::2], texts[1::2], strict=True))


def test_a_reviewer_finds_everything(tmp_path):
    data = {"mark": [1, 2, 3, np.nan, 4, 6, 8], "class": [*"aaaabbb"]}
    result = bb.ttest("mark", data=data, group="class", model_prior={"H0": 0.8, "H1": 0.2})
    bb.report(result, tmp_path / "report.html")
    found = sections(tmp_path / "report.html")
    assert "the mean of mark in a differs from the mean of mark in b" in found["Question"]
    assert "after dropping 1 with a missing value" in found["Data"]
    assert "mark in a 3 2 1 mark in b 3 6 2" in found["Data"]
    assert "Cauchy(0, 0.707107)" in found["Priors"]
    assert "P(H0) = 0.8, P(H1) = 0.2" in found["Priors"]
    assert f"BF10 = {result.bf10:.4g}" in found["Result"]
    assert "Numerical error" in found["Result"]
    assert "H1 is the more probable if its prior" in found["Sensitivity to the priors"]
    assert "Rouder et al., 2009" in found["Methods"]
    assert "Bayesian t tests for accepting and rejecting" in found["References"]
    assert f"bayesbox {bb.__version__}" in found["Versions"]
    assert "ttest_from_t(" in found["Running it again"]


def test_sensitivity_where_it_applies():
    (points,) = robustness_of(bb.compare({"a": bb.Point(0.5), "b": bb.Point(1)}, L.Bernoulli("HH")))
    assert "b is the more probable if its prior probability exceeds 0.2" in to_text(points.document)
    (linear,) = robustness_of(GALLERY["regression"]())
    wider = bb.regression("y ~ a + `$b$`", measurements(), scale=0.5**0.5)
    best = wider.names[GALLERY["regression"]().log_posterior.argmax()]
    (curve,) = linear.charts[0].lines
    assert curve.y[np.isclose(linear.charts[0].x, 0.5**0.5)] == pytest.approx(
        wider.log_bf(best, "1")
    )
    assert robustness_of(coin()) == robustness_of(GALLERY["line of tests"]()) == []


def test_a_sweep_that_is_given_takes_the_place_of_the_usual_one(tmp_path):
    test = bb.binomial_test(7, 10)
    bb.report({"Test": test, "Mine": bb.sensitivity(test, widths=[1, 2])}, tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text(encoding="utf-8").count("The same holds") == 1


def test_a_specification_takes_the_place_of_the_call(tmp_path):
    bb.report(coin(), tmp_path / "report.html", specification='command = "update"')
    again = sections(tmp_path / "report.html")["Running it again"]
    assert again.endswith('command = "update"')
    assert "import" not in again


def test_the_page_depends_on_the_result_alone(tmp_path):
    bb.report(coin(), tmp_path / "first.html")
    with matplotlib.style.context("dark_background"):
        before = dict(matplotlib.rcParams)
        bb.report(coin(), tmp_path / "second.html")
        assert dict(matplotlib.rcParams) == before
    assert (tmp_path / "first.html").read_bytes() == (tmp_path / "second.html").read_bytes()


@pytest.mark.parametrize("name", GALLERY)
def test_every_result_has_its_sections_and_references(name):
    result = GALLERY[name]()
    found = {section.heading: section for section in sections_of(result)[1]}
    assert {"Question", "Priors", "Result"} <= set(found)
    assert found["Plots"].charts
    assert not found["Plots"].document
    methods = methods_of(result)
    assert len(references_in(methods)) == len(set(re.findall(r"[^(;]+, \d{4}", methods))) > 0


def mixed_design():
    rng = np.random.default_rng(1)
    ids, within = np.divmod(np.arange(48), 4)
    columns = {"id": ids, "a": within % 2, "b": within // 2, "x": rng.normal(size=48)}
    return columns | {"y": rng.normal(size=48)}


RERUN = {
    **{
        name: make
        for name, make in GALLERY.items()
        if name != "million rows" and name not in STUDIES
    },
    "SciPy prior": lambda: bb.update(stats.gamma(2, scale=3), L.Poisson([3, 5], 2).prod()),
    "one-sided": lambda: bb.binomial_test(7, 20, p=0.2, alternative="greater", prior=bb.Beta(2, 3)),
    "A/B": lambda: bb.ab_test(3, 10, 8, 10, baseline_prior=bb.Normal(0, 1)),
    "rates": lambda: bb.rate_test(20, 100, 31, 80, null_interval=(-np.inf, 0.1)),
    "from F": lambda: bb.anova_from_f(3.2, 15, 3, scale=0.7),
    "from R²": lambda: bb.regression_from_r2(0.3, 50, 3),
    "ANOVA": lambda: bb.anova("y ~ a*b", mixed_design(), subject="id", keep="a").with_scale(1),
}


@pytest.mark.filterwarnings("ignore::bayesbox.errors.BatchWarning")
@pytest.mark.parametrize("name", RERUN)
def test_the_call_gives_the_same_numbers(name):
    result, names = RERUN[name](), {"data": measurements() if name != "ANOVA" else mixed_design()}
    exec(python_call(result).code, names)
    first, second = (r.to_frame().select_dtypes(float) for r in (result, names["result"]))
    assert first.size
    np.testing.assert_allclose(second, first, rtol=1e-9, atol=1e-9)


def test_a_call_that_cannot_be_written_says_so():
    def mine(theta):
        return theta

    assert "your own mine" in python_call(bb.update(bb.Beta(1, 1), L.Custom(mine))).note
    for result in bb.update(coin(), L.Bernoulli("H")), GALLERY["million rows"]():
        assert not python_call(result).code


@pytest.mark.parametrize(
    ("result", "name", "message"),
    [
        (0.5, "a.html", "result must come"),
        ({}, "a.html", "result must come"),
        (coin(), "a.csv", "html"),
    ],
)
def test_refusals(tmp_path, result, name, message):
    with pytest.raises(bb.InputError, match=message):
        bb.report(result, tmp_path / name)
    assert not list(tmp_path.iterdir())
