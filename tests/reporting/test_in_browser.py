"""Reports as a reader's browser sees them."""

import re
import shutil

import numpy as np
import pytest

import bayesbox as bb
from bayesbox import likelihoods as L
from tests.reporting.browser import Browser

MARKUP = "</title></pre><img src=x.png><script>document.title='run'</script>&amp;{{7*7}}"
PHONE, PAPER = 360, 680


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    program = shutil.which("chromium")
    if not program:
        pytest.skip("chromium is not installed, so reports are not checked in a browser")
    browser = Browser(program, tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    """Markup as a title, a model, a column, a level and the specification."""
    path = tmp_path_factory.mktemp("report") / "report.html"
    data = {MARKUP: np.arange(12.0) ** 0.5, "arm": [MARKUP, "b"] * 6}
    results = {
        MARKUP: bb.compare({MARKUP: bb.Point(0.5), "b": bb.Beta(1, 1)}, L.Binomial(7, 10)),
        "Groups": bb.ttest(MARKUP, data=data, group="arm"),
    }
    bb.report(results, path, specification=f'title = "{MARKUP}"')
    return path


def test_a_request_would_be_noticed(browser, tmp_path):
    (tmp_path / "page.html").write_text("<img src=x.png>")
    assert browser.open(tmp_path / "page.html", PAPER) == [(tmp_path / "x.png").as_uri()]


def test_nothing_is_requested_even_without_the_content_policy(browser, page):
    bare, removed = re.subn("<meta http-equiv[^>]*>", "", page.read_text(encoding="utf-8"))
    page.with_name("bare.html").write_text(bare, encoding="utf-8")
    assert removed == 1
    assert browser.open(page.with_name("bare.html"), PAPER) == []


def test_names_stay_text(browser, page):
    browser.open(page, PAPER)
    assert browser.evaluate("document.querySelectorAll('script, :not(figure) > img').length") == 0
    assert browser.evaluate("document.querySelector('h2').textContent") == MARKUP
    assert browser.evaluate("document.querySelector('pre').textContent") == f'title = "{MARKUP}"'
    assert f"the mean of {MARKUP} in {MARKUP}" in browser.evaluate("document.body.innerText")


@pytest.mark.parametrize(("width", "media"), [(PHONE, "screen"), (PAPER, "print")])
def test_figures_are_drawn_and_nothing_is_wider_than_the_page(browser, page, width, media):
    browser.call("Emulation.setEmulatedMedia", media=media)
    assert browser.open(page, width) == []
    images = browser.evaluate("[...document.images].map(i => [i.naturalWidth, i.width, i.alt])")
    assert len(images) >= 6
    assert all(natural > 0 and 300 < shown <= width and alt for natural, shown, alt in images)
    assert browser.evaluate("document.documentElement.scrollWidth") <= width
