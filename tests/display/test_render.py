import html
import re

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bayesbox.display.document import Facts, Heading, Table
from bayesbox.display.render import to_html, to_latex, to_markdown, to_text

MARKUP = st.text("a1 .)*_`[]()<>&#|\\~$!-+=;", min_size=1).map(str.strip).filter(bool)


def everywhere(text):
    return [Heading(text), text, Facts([(text, text)]), Table([text], [[text]], [text])]


def elements(page):
    """The text between the tags of a page."""
    return [html.unescape(part) for part in re.split(r"<[^>]*>", page) if part.strip()]


def test_columns_line_up_under_wide_characters_and_are_never_cropped():
    table = Table(["name", "p"], [["日本語", "[bold]1"], ["x" * 6, "y" * 500]])
    assert to_text([table]).split("\n") == ["name    p", "日本語  [bold]1", "xxxxxx  " + "y" * 500]


def test_control_characters_are_spelt_out():
    assert to_text(["a\x1b[31m\nb\u202e"]) == r"a\x1b[31m\nb\u202e"


@given(MARKUP)
def test_markdown_gives_text_back_as_it_was(text):
    page = MarkdownIt().enable(["table", "strikethrough"]).render(to_markdown(everywhere(text)))
    assert elements(page) == [text, text, f"{text}: {text}", text, text, text]


@given(MARKUP)
def test_html_gives_text_back_as_it_was(text):
    page = to_html(everywhere(text)).replace("<span>$</span>", "$")
    assert elements(page) == [text] * 7


def test_latex_escapes_words_and_typesets_numbers():
    table = Table(["θ_0", "BF"], [[r"[\x] 5% & $", "1.5e-07"]], ["1e+05", "> 0.9999"])
    assert to_latex([table]).split("\n") == [
        r"\begin{flushleft}\begin{tabular}{lr}",
        r"\hline",
        r"$\theta$\_0 & BF \\",
        r"\hline",
        r"{[}\textbackslash{}x{]} 5\% \& \$ & $1.5 \times 10^{-7}$ \\",
        r"\hline",
        r"1e+05 & $>$ 0.9999 \\",
        r"\hline",
        r"\end{tabular}\end{flushleft}",
    ]
