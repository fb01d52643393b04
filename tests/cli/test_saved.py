import json
import shutil
from pathlib import Path

import pytest

FIXTURES = Path(__file__).parent / "fixtures"
UPDATE = '[[analysis]]\ncommand = "update"\nprior = "Beta(1, 1)"\ndata = "HT"\n'


@pytest.mark.parametrize("name", ["version-1.toml", "version-1.json"])
def test_files_of_version_1_keep_opening(shell, name):
    coin, models = json.loads(shell.output(f"run '{FIXTURES / name}' --format json"))["analyses"]
    assert [row["posterior"] for row in coin["rows"]] == pytest.approx([3 / 11, 8 / 11])
    assert models["rows"][0]["posterior_probability"] == pytest.approx(112 / 185)


def test_json_output_keeps_the_keys_of_version_1(shell):
    then = json.loads((FIXTURES / "version-1.json").read_text(encoding="utf-8"))
    now = json.loads(shell.output(f"run '{FIXTURES / 'version-1.toml'}' --format json"))
    assert now.keys() >= then.keys()
    for new, old in zip(now["analyses"], then["analyses"], strict=True):
        assert new.keys() >= old.keys()
        assert new["rows"][0].keys() >= old["rows"][0].keys()


def test_a_json_result_finds_its_data_from_another_folder(shell):
    shutil.copytree(FIXTURES, "study")
    Path("results").mkdir()
    shell.output("run study/version-1.toml --output results/out.json")
    assert shell.output("run results/out.json") == shell.output("run study/version-1.toml")


def test_several_analyses_share_one_csv_table(shell):
    rows = shell.rows(f"run '{FIXTURES / 'version-1.toml'}'")
    assert [row["analysis"] for row in rows] == ["A coin"] * 2 + ["Analysis 2"] * 2
    assert [row["model"] for row in rows] == ["", "", "M0", "M1"]


def test_two_analyses_can_read_standard_input(shell):
    analysis = UPDATE.replace('data = "HT"', 'file = "-"\nvalue = "x"')
    Path("a.toml").write_text("\ufeffversion = 1\n" + analysis * 2, encoding="utf-8")
    first, second = json.loads(shell.output("run a.toml --format json", "x\n1\n0\n"))["analyses"]
    assert first == second


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("version = 2\nnovelty = 1", "format version 2"),
        (UPDATE, "version = 1"),
        ("version = true\n" + UPDATE, "version = 1"),
        ("verison = 1\n" + UPDATE, "Did you mean 'version'"),
        ("version = 1", "[[analysis]]"),
        ("version = 1\n[analysis]\ncommand = 'update'", "[[analysis]]"),
        ("version = 1\ncommand = 'update'", "[[analysis]]"),
        ("version = 1\nanalysis = [1]", "needs a command"),
        ("version = 1\n" + UPDATE.replace("command", "comand"), "Did you mean 'command'"),
        ("version = 1\n" + UPDATE.replace("update", "updat"), "Did you mean 'update'"),
        ("version = 1\n" + UPDATE.replace("prior", "prioir"), "Did you mean 'prior'"),
        ("version = 1\n" + UPDATE + "decimal = ';'", "decimal must be one of"),
        ("version = 1\n" + UPDATE + "title = 3", "title"),
        ("version = 1\n" + UPDATE + UPDATE.replace("HT", "HXT"), "a.toml, analysis 2: "),
        ("version = ", "not TOML"),
        ("version = " + "[" * 5000, "nested"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_bad_file_is_refused_by_name(shell, content, words):
    Path("a.toml").write_text(content)
    message = shell.refusal("run a.toml")
    assert "a.toml" in message
    assert words in message


@pytest.mark.parametrize(
    ("content", "words"), [('{"version": 2}', "Upgrade"), ("[]", "object"), ("{", "a.json")]
)
def test_bad_json_is_refused(shell, content, words):
    Path("a.json").write_text(content)
    assert words in shell.refusal("run a.json")


def test_a_missing_file_is_named(shell):
    assert "a.toml: No such file" in shell.refusal("run a.toml")
