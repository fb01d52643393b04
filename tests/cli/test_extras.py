"""--plot, --explain and --report."""

import html
import json
import os
import re
from pathlib import Path

import pytest

COIN = "update --prior Discrete([.25,.5]) --data HT"
TWO = """version = 1
[[analysis]]
title = "Same"
command = "ttest"
file = "scores.csv"
value = "score"
group = "arm"
null_interval = [-0.1, 0.1]
model_prior = { H0 = 0.8, H1 = "1/5" }
[[analysis]]
title = "Same"
command = "binomial"
successes = [3, 9]
trials = 10
"""


def toml_in(page):
    text = Path(page).read_text(encoding="utf-8")
    return html.unescape(re.search(r"(version = 1\n.*?)</", text, re.DOTALL)[1])


@pytest.mark.parametrize(
    ("name", "mark"), [("a.png", b"PNG"), ("a.SVG", b"<svg"), ("a.pdf", b"%PDF")]
)
def test_a_plot_comes_as_well_as_the_table(shell, name, mark):
    assert shell.output(f"{COIN} --plot {name}") == shell.output(COIN)
    assert os.listdir() == [name]
    assert mark in Path(name).read_bytes()[:400]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--plot a.jpg", ".png, .svg or .pdf"),
        ("--report a.pdf", ".html"),
        ("--output a.html", "--report"),
        ("--output a.xlsx", ".csv"),
        ("--explain --output a.csv", "--explain"),
        ("--plot none/a.png", "none/a.png"),
        ("--format text --output a.svg --plot ./a.svg", "also the file of --output"),
        ("--plot a.svg --report link.html", "also the file of --plot"),
    ],
)
def test_what_cannot_be_written_is_refused_before_the_data_are_opened(shell, options, words):
    os.symlink("a.svg", "link.html")
    assert words in shell.refusal(f"ttest absent.csv --value x {options}")
    assert os.listdir() == ["link.html"]


@pytest.mark.parametrize(("flag", "name"), [("--plot", "a.svg"), ("--report", "a.html")])
def test_neither_is_written_over_an_input(shell, flag, name):
    Path(name).write_text("x\n1\n2\n")
    assert "also an input" in shell.refusal(f"ttest {name} --value x {flag} {name}")
    assert Path(name).read_text() == "x\n1\n2\n"


def test_if_one_file_fails_none_is_replaced(shell, monkeypatch):
    def fail(*_, **__):
        raise OSError("the disk is full")

    monkeypatch.setattr("bayesbox.cli.output.report", fail)
    Path("a.svg").write_text("old")
    assert "disk" in shell.refusal(f"{COIN} --plot a.svg --report a.html --output a.txt")
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"a.svg": "old"}


@pytest.mark.parametrize("format", ["text", "markdown", "latex"])
def test_the_working_follows_the_result(shell, format):
    plain, explained = (shell.output(f"{COIN} --format {format} {x}") for x in ("", "--explain"))
    assert explained.startswith(plain)
    assert "0.2188" in explained[len(plain) :]  # (3/16 + 1/4) / 2


def test_json_holds_the_working_in_its_text(shell):
    (analysis,) = json.loads(shell.output(f"{COIN} --explain --format json"))["analyses"]
    assert analysis["text"] + "\n" == shell.output(f"{COIN} --explain")


def test_a_batch_has_no_working_but_does_not_stop_the_others(shell, scores):
    assert "--explain" in shell.refusal("ttest --t [1,2] --n1 9 --explain")
    Path("a.toml").write_text(TWO)
    done = shell.run("run a.toml --explain")
    assert len(done.stdout) > len(shell.output("run a.toml"))
    assert done.stderr.startswith("Note: --explain leaves out Same")


def test_the_toml_in_a_report_reruns_it_from_the_reports_folder(shell, scores):
    Path("a.toml").write_text(TWO)
    Path("out").mkdir()
    printed = shell.output("run a.toml --report out/a.html")
    assert len(re.findall(r"<h[12][^>]*>Same", Path("out/a.html").read_text(encoding="utf-8"))) == 2
    Path("out/again.toml").write_text(toml_in("out/a.html"), encoding="utf-8")
    assert shell.output("run out/again.toml") == printed


def test_a_commands_report_holds_its_options_as_toml(shell):
    line = """compare --data HHT --model '<b>"é=Point(0.5)' --model "b=Density('2*theta', 0, 1)" """
    printed = shell.output(line + "--report a.html")
    Path("a.toml").write_text(toml_in("a.html"), encoding="utf-8")
    assert shell.output("run a.toml") == printed
