"""Sections, figures and references put into the template."""

import base64
import io
import platform
import warnings
from collections.abc import Mapping
from importlib.metadata import version
from typing import NamedTuple

import jinja2
from markupsafe import Markup
from matplotlib import style

from bayesbox.display.document import Document
from bayesbox.display.plots.chart import Chart
from bayesbox.display.plots.figures import stacked
from bayesbox.display.render import to_html, visible
from bayesbox.display.result import Result
from bayesbox.reporting.methods import methods_of, references_in
from bayesbox.reporting.rerun import Call, python_call
from bayesbox.reporting.robustness import robustness_of
from bayesbox.reporting.sections import Section, sections_of
from bayesbox.studies.priors import Sensitivity
from bayesbox.version import __version__

_FIGURE_WIDTH = 5.0
"""In inches: narrow enough that the lettering can still be read on a phone."""
_FIGURE_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "bayesbox"}
"""The browser sets the letters, in any script, and the same result gives the same bytes."""


class _Analysis(NamedTuple):
    title: str
    sections: list[Section]
    methods: str
    call: Call | None


class _Picture(NamedTuple):
    source: str
    description: str


def render_page(results: Mapping[str, Result], specification: str | None) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("bayesbox.reporting", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"blocks": _blocks, "picture": _picture}
    swept = [each.result for each in results.values() if isinstance(each, Sensitivity)]
    analyses = [
        _analysis(title, result, has_call=not specification, is_swept=result in swept)
        for title, result in results.items()
    ]
    libraries = {name: version(name) for name in ("NumPy", "SciPy", "Matplotlib")}
    return environment.get_template("page.html").render(
        analyses=analyses,
        references=references_in(" ".join(analysis.methods for analysis in analyses)),
        versions={"bayesbox": __version__, "Python": platform.python_version(), **libraries},
        specification=specification,
    )


def _analysis(title: str, result: Result, *, has_call: bool, is_swept: bool) -> _Analysis:
    """One that `is_swept` has a sensitivity analysis of its own elsewhere on the page."""
    own_title, sections = sections_of(result)
    call = python_call(result) if has_call else None
    sections += [] if is_swept else robustness_of(result)
    return _Analysis(visible(str(title) or own_title), sections, methods_of(result), call)


def _blocks(document: Document) -> Markup:
    return Markup(to_html(document))  # which has escaped every string


def _picture(chart: Chart) -> _Picture:
    """As an image, since nothing inside one can run, fetch, or clash with another's names."""
    svg = io.BytesIO()
    with style.context(["default", _FIGURE_STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = stacked([chart], width=_FIGURE_WIDTH)
        figure.savefig(svg, format="svg", dpi=150, metadata={"Date": None})
    source = "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
    return _Picture(source, visible(" ".join([f"{chart.title}.", *chart.notes])))
