import subprocess
import sys

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

import bayesbox as bb
from tests.plots.gallery import coin, founding


@pytest.fixture(autouse=True)
def no_windows():
    matplotlib.use("Agg")
    pyplot.close("all")
    yield
    pyplot.close("all")


def test_given_axes_are_used_and_returned():
    left, right = Figure().subplots(1, 2)
    assert founding().plot(right) is right
    assert (left.has_data(), right.has_data(), pyplot.get_fignums()) == (False, True, [])


def test_without_axes_pyplot_has_the_figure_and_the_style_is_untouched():
    before = dict(matplotlib.rcParams)
    ax = founding().plot()
    assert ax.figure is pyplot.gcf()
    assert ax.figure.axes[0] is ax
    assert len(pyplot.gcf().axes) == 2
    assert dict(matplotlib.rcParams) == before


def test_matplotlib_is_not_loaded_until_needed():
    code = (
        "import sys, bayesbox as bb; r = bb.ttest_from_t(2, 9); str(r), str(r.explain());"
        " sys.exit(bool({'matplotlib', 'jinja2'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    ("suffix", "start"), [("PNG", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_saving(tmp_path, suffix, start):
    path = tmp_path / f"plot.{suffix}"
    bb.save_plot([coin(), bb.Normal(0, 1)], path)
    assert path.read_bytes().startswith(start)
    assert (list(tmp_path.iterdir()), pyplot.get_fignums()) == ([path], [])


def test_a_failed_save_keeps_the_old_file(tmp_path, monkeypatch):
    def half_written(figure, path, **options):
        path.write_text("half")
        raise KeyboardInterrupt

    path = tmp_path / "plot.png"
    path.write_text("old")
    monkeypatch.setattr(Figure, "savefig", half_written)
    with pytest.raises(KeyboardInterrupt):
        bb.save_plot(coin(), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bb.save_plot(coin(), "plot.jpg"), r"\.png, \.svg or \.pdf"),
        (lambda: bb.save_plot(0.5, "plot.png"), "result must be"),
        (lambda: founding().plot(kind="prediction"), "Did you mean 'predictions'"),
        (lambda: coin().plot("predictions"), "ax must be one matplotlib Axes"),
        (lambda: bb.ttest_from_t(np.empty(0), 10).plot(), "batch is empty"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(bb.InputError, match=message):
        call()
    assert not pyplot.get_fignums()


def test_distributions_show_as_tables_in_a_notebook():
    assert "-1.96 to 1.96</td>" in bb.Normal(0, 1)._repr_html_()
    assert "A batch of 2 separate problems" in bb.Normal([0, 1], 1)._repr_html_()
    named = bb.Categorical({"<b>": 0.25, "other": 0.75})._repr_html_()
    assert "&lt;b&gt;</td>" in named
    assert "<b>" not in named
