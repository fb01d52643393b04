"""Every example in the manual and the README runs, and prints what the page says it prints."""

import contextlib
import io
import re
import shlex
import shutil
from pathlib import Path

import matplotlib
import pytest
from click.testing import CliRunner

from bayesbox.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(
    r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```\n(?:\s*^```text\n(.*?)^```\n)?', re.M | re.S
)


# An error estimate at the level of rounding differs from one processor to the next.
TINY_ERROR = re.compile(r"(?:(?<=± )|(?<=at most )|(?<=error  )|(?<=   ))\de-(09|1\d)\b")


def lines(text):
    text = TINY_ERROR.sub("tiny", text)
    return [line.rstrip() for line in text.strip().splitlines()]


def run_commands(session):
    for step in re.split(r"^\$ ", session.replace("\\\n", " "), flags=re.M)[1:]:
        command, _, shown = step.partition("\n")
        program, *arguments = shlex.split(command, comments=True)
        if program != "bayesbox":
            continue
        result = CliRunner().invoke(main, arguments)
        assert result.exit_code == 0 or shown.startswith("Error"), f"{command}\n{result.output}"
        if shown.strip():
            assert lines(result.output) == lines(shown), command


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    matplotlib.use("Agg")
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    names = {}
    for language, title, code, shown in BLOCK.findall(page.read_text(encoding="utf-8")):
        if title:
            Path(title).write_text(code, encoding="utf-8")
        elif language == "console":
            run_commands(code)
        elif language == "python":
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                exec(code, names)
            if shown:
                assert lines(printed.getvalue()) == lines(shown), code
