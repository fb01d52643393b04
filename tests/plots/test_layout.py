"""No chart has clipped or overlapping words, or an empty panel."""

from itertools import combinations

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.text import Text

from bayesbox.display.plots.figures import stacked
from tests.plots.gallery import GALLERY, ODD


def drawn_words(figure, monkeypatch):
    """The text objects that really get drawn; axes also hold ticks that are out of range."""
    drawn, draw = {}, Text.draw

    def record(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text():
            drawn[text] = Text.get_window_extent(text, renderer)

    with monkeypatch.context() as patch:
        patch.setattr(Text, "draw", record)
        FigureCanvasAgg(figure).draw()
    return drawn


def faults(figure, monkeypatch):
    boxes = drawn_words(figure, monkeypatch)
    page = figure.bbox.padded(1)
    found = [
        f"clipped: {text.get_text()}"
        for text, box in boxes.items()
        if not (page.contains(*box.p0) and page.contains(*box.p1))
    ]
    found += [
        f"overlap: {a.get_text()} / {b.get_text()}"
        for a, b in combinations(boxes, 2)
        if boxes[a].padded(-1).overlaps(boxes[b].padded(-1))
    ]
    ax = figure.axes[0]
    if not ax.has_data() or min(ax.bbox.width / 1.3, ax.bbox.height / 0.45) < figure.dpi:
        found.append("empty or squeezed panel")
    return found


@pytest.mark.parametrize("name", GALLERY)
def test_at_the_width_of_a_report(name, monkeypatch):
    for kind, make in GALLERY[name]().charts().items():
        assert not faults(stacked([make()], width=5), monkeypatch), kind


def test_panels_above_one_another(monkeypatch):
    names = ["named hypotheses", "comparison", "grid of tests"]
    charts = [make() for name in names for make in GALLERY[name]().charts().values()]
    assert not faults(stacked(charts), monkeypatch)


def test_an_overlap_would_be_noticed(monkeypatch):
    figure = stacked([GALLERY["Bayes table"]().charts()["posterior"]()])
    figure.text(0.5, 0.5, "one")
    figure.text(0.5, 0.5, "two")
    assert faults(figure, monkeypatch) == ["overlap: one / two"]


@pytest.mark.parametrize("name", ["named hypotheses", "groups", "meta-analysis", "multinomial"])
def test_labels_stay_text(name, monkeypatch):
    written = []
    monkeypatch.setattr(RendererAgg, "draw_text", lambda *call, **_: written.append(call[4]))
    FigureCanvasAgg(stacked([next(iter(GALLERY[name]().charts().values()))()])).draw()
    assert ODD in written
