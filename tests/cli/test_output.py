import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import bayesbox
from bayesbox.display.files import replacing

COIN = "update --prior Discrete([0,.5]) --data HT"
PROGRAM = [sys.executable, "-m", "bayesbox"]


def strict_json(text):
    return json.loads(text, parse_constant=pytest.fail)


@pytest.mark.parametrize(
    ("suffix", "format", "mark"),
    [
        ("txt", "text", "hypothesis  prior"),
        ("csv", "csv", "hypothesis,prior"),
        ("json", "json", '"version": 1'),
        ("md", "markdown", "| hypothesis |"),
        ("tex", "latex", "hypothesis & prior"),
    ],
)
def test_a_file_gets_the_format_of_its_suffix(shell, suffix, format, mark):
    assert shell.output(f"{COIN} --output out.{suffix}") == ""
    assert os.listdir() == [f"out.{suffix}"]
    written = Path(f"out.{suffix}").read_text(encoding="utf-8")
    assert written == shell.output(f"{COIN} --format {format}")
    assert mark in written


def test_json_is_strict_and_a_batchs_failures_are_one_warning(shell):
    line = "compare --model a=Point(0) --model b=Point(1) --likelihood Binomial([1,2],2)"
    done = shell.run(line + " --format json")
    (analysis,) = strict_json(done.stdout)["analyses"]
    assert "-Infinity" in [row["log_marginal_likelihood"] for row in analysis["rows"]]
    assert None in [row["posterior_probability"] for row in analysis["rows"]]
    assert done.exit_code == 0
    assert done.stderr == analysis["messages"][0] + "\n"
    assert done.stderr.startswith("Warning: 1 of 2 problems have no answer")


def test_labels_in_csv_cannot_become_spreadsheet_formulas(shell):
    labels = {"=1+1": "'=1+1", " @a": "' @a", "-2+3": "'-2+3", "a;+b": "a;'+b", "-1.5": "-1.5"}
    weights = dict.fromkeys(labels, 0.2)
    line = f'update --prior "Categorical({weights})" --likelihood "Table({weights})"'
    assert [row["hypothesis"] for row in shell.rows(line)] == list(labels.values())
    (analysis,) = strict_json(shell.output(line + " --format json"))["analyses"]
    assert [row["hypothesis"] for row in analysis["rows"]] == list(labels)


@pytest.mark.parametrize("output", ["a.toml", "./flips.csv", "soft", "hard"])
def test_an_input_is_never_written_over(shell, output):
    Path("flips.csv").write_text("x\n1\n")
    Path("a.toml").write_text(
        'version=1\n[[analysis]]\ncommand="update"\nprior="Beta(1,1)"\nfile="flips.csv"\nvalue="x"'
    )
    os.symlink("flips.csv", "soft")
    os.link("flips.csv", "hard")
    before = Path(output).read_text()
    assert "also an input" in shell.refusal(f"run a.toml --output {output}")
    assert Path(output).read_text() == before


def test_nor_is_the_file_behind_standard_input(tmp_path):
    path = tmp_path / "flips.csv"
    path.write_text("x\n1\n")
    with path.open() as stdin:
        command = [*PROGRAM, "update", "-", "--prior=Beta(1,1)", "--value=x", "-o", path]
        done = subprocess.run(command, stdin=stdin, capture_output=True, text=True)
    assert "also an input" in done.stderr
    assert path.read_text() == "x\n1\n"


def test_a_missing_folder_is_named(shell):
    assert "none/out.csv" in shell.refusal(f"{COIN} --output none/out.csv")


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "out.txt"
    path.write_text("old")

    def write_half():
        with replacing(path) as draft:
            draft.write_text("half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_half()
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_redirection_is_written_to_and_not_replaced(shell):
    with open("log.txt", "w+", encoding="utf-8") as log:
        shell.output(f"{COIN} --output /dev/fd/{log.fileno()}")
        assert log.read() == shell.output(f"{COIN} --output -")


def test_a_private_file_stays_private(shell):
    Path("out.txt").touch(mode=0o600)
    shell.output(f"{COIN} --output out.txt")
    assert Path("out.txt").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(("stop", "status"), [("close", 1), ("interrupt", 130)])
def test_a_closed_pipe_and_ctrl_c_end_quietly(stop, status):
    line = "update --prior Discrete(linspace(0,1,50000)) --data HT --format csv"
    with subprocess.Popen(
        [*PROGRAM, *line.split()],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdout.readline()
        if stop == "close":
            process.stdout.close()
        else:
            process.send_signal(signal.SIGINT)
            process.stdout.read()
        assert (process.stderr.read(), process.wait()) == (b"", status)


def test_start_up_loads_no_heavy_library():
    script = f"from bayesbox.cli import main; main({COIN.split()}, standalone_mode=False)"
    script += "; import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], encoding="utf-8").split()
    assert not {"pandas", "duckdb", "scipy.stats", "matplotlib", "formulaic"} & set(loaded)


def test_version(shell):
    assert shell.output("--version") == f"bayesbox {bayesbox.version.__version__}\n"


def test_many_rows_keep_every_digit_and_awkward_labels(shell):
    line = "update --prior Discrete(linspace(0,1,9000)) --likelihood Binomial(300,900)"
    expected = bayesbox.update(
        bayesbox.Discrete(np.linspace(0, 1, 9000)), bayesbox.likelihoods.Binomial(300, 900)
    ).columns()["posterior"]
    (analysis,) = strict_json(shell.output(line + " --format json"))["analyses"]
    assert shell.numbers(line, "posterior") == [row["posterior"] for row in analysis["rows"]]
    assert shell.numbers(line, "posterior") == list(expected)
    Path("a.csv").write_text('x,"5%s, ""so"""\n1,"a,""b"\n2,"a,""b"\n')
    line = """ttest a.csv --value x --by '5%s, "so"'"""
    (analysis,) = strict_json(shell.output(line + " --format json"))["analyses"]
    assert shell.rows(line)[0]['5%s, "so"'] == analysis["rows"][0]['5%s, "so"'] == 'a,"b'
