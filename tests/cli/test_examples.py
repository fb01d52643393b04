"""The examples in the help and in the manual must run."""

import re
from pathlib import Path

import pytest

from bayesbox.cli.commands import COMMANDS

DOCS = Path(__file__).parents[2] / "docs"


def commands_in(text):
    return re.findall(r"^ *bayesbox (.*)", text.replace("\\\n", ""), re.MULTILINE)


def blocks(page, language):
    text = (DOCS / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


@pytest.mark.parametrize("command", COMMANDS)
def test_each_commands_help_has_examples_that_run(shell, scores, command):
    examples = commands_in(shell.output(f"{command} --help"))
    assert examples
    assert all(shell.output(example) for example in examples)


def test_the_help_of_run_holds_a_file_that_runs(shell):
    help = shell.output("run --help")
    Path("coin.toml").write_text(re.search(r"holds:(.*)Options:", help, re.DOTALL)[1])
    assert shell.output(*commands_in(help))


def test_the_manuals_examples_on_files_run(shell, scores):
    Path("a.toml").write_text(*blocks("formats.md", "toml"))
    examples = ["run a.toml", *commands_in("".join(blocks("command-line.md", "sh")))]
    assert all(shell.output(example) for example in examples)
