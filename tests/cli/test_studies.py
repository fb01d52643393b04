"""Sensitivity, sequential evidence, many tests and design, as options and as TOML keys."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from scipy import special, stats

import bayesbox as bb

NORMAL = "compare --likelihood NormalEstimate(2,1) --model a=Point(0) --model b=Normal(0,1)"
COIN = "compare --data HHHT --model fair=Point(.5) --model bent=Beta(1,1)"
GROUPS = "scores.csv --value score --group arm"


def normal_bf(width, location=0):
    return stats.norm.pdf(2, location, np.hypot(1, width)) / stats.norm.pdf(2)


@pytest.mark.parametrize(
    "options",
    [
        "--widths .5,3",
        "--try-prior Normal(0,.5) --try-prior Normal(0,3)",
        "--try-prior Normal(0,[.5,3])",
    ],
)
def test_the_priors_asked_for_are_tried(shell, options):
    assert shell.numbers(f"{NORMAL} {options}", "bf10") == pytest.approx(normal_bf([0.5, 3]))


@pytest.mark.parametrize("options", ["--sensitivity", "--vary location", "--locations -1,1"])
def test_a_sweep_has_a_row_for_each_prior(shell, options):
    rows = shell.rows(f"{NORMAL} {options}")
    expected = [normal_bf(float(row["width"]), float(row.get("location", 0))) for row in rows]
    assert [float(row["bf10"]) for row in rows] == pytest.approx(expected)
    assert ("location" in rows[0]) == ("location" in options)


def test_the_model_prior_can_be_varied_even_between_two_points(shell):
    line = "compare --data H --model a=Point(.2) --model b=Point(.8) --vary model-prior --for a"
    prior = np.array(shell.numbers(line, "prior_probability"))
    assert shell.numbers(line, "posterior_probability") == pytest.approx(prior / (4 - 3 * prior))


def test_the_evidence_after_each_flip(shell):
    assert shell.numbers(f"{COIN} --sequential", "bf10") == pytest.approx([1, 4 / 3, 2, 0.8])
    assert shell.numbers(f"{COIN} --looks 2,3 --for fair", "bf10") == pytest.approx([0.75, 0.5])
    thresholds = "--threshold bent=1.5 --threshold fair=inf"
    assert "at n = 3, for bent" in shell.output(f"{COIN} --sequential {thresholds}")


ON_FILES = [
    f"ttest {GROUPS}",
    "ttest scores.csv --value after --versus before --paired",
    "correlation scores.csv --x before --y after",
    "binomial scores.csv --value passed --success yes",
    "rate scores.csv --value visits --exposure age --group arm",
    "ab scores.csv --value passed --success yes --group arm",
    "contingency scores.csv --rows arm --columns passed --sampling poisson",
    "multinomial scores.csv --value passed",
    "meta scores.csv --estimates score --ses age --scale d",
    "regression scores.csv --formula after~before",
    "anova scores.csv --formula score~arm",
]


@pytest.mark.parametrize("line", ON_FILES, ids=lambda line: line.split()[0])
def test_each_test_has_both_studies_and_they_agree_with_it(shell, scores, line):
    def log_bf(line):
        row = shell.rows(line)[-1]
        return float(row.get("log_bf10") or row["log_marginal_likelihood"])

    scores[:18].to_csv("first.csv", index=False)
    expected = [log_bf(line.replace("scores.csv", "first.csv")), log_bf(line)]
    assert shell.numbers(f"{line} --looks 18,24", "log_bf10") == pytest.approx(expected)
    assert pytest.approx(expected[1]) in shell.numbers(f"{line} --sensitivity", "log_bf10")


def test_a_study_is_printed_after_its_analysis(shell, scores):
    assert shell.output(f"ttest {GROUPS} --sensitivity").startswith(shell.output(f"ttest {GROUPS}"))


def test_many_tests_from_a_file_of_statistics_keep_their_labels(shell):
    Path("map.csv").write_text("gene,t,n\nz,0.1,20\ny,7,30\nx,NA,30\nw,-0.4,25\n")
    line = "ttest map.csv --t t --n1 n --n2 40 --by gene"
    rows = shell.rows(f"{line} --fdr 0.05")
    assert [(row["gene"], row["selected"]) for row in rows] == [
        ("z", "False"),
        ("y", "True"),
        ("x", "False"),
        ("w", "False"),
    ]
    assert float(rows[1]["log_bf10"]) == pytest.approx(bb.ttest_from_t(7, 30, 40).log_bf10)


def test_trusting_the_prior_drops_the_check_under_h0(shell):
    line = "ttest --t 3,3,4,2,0 --n1 30 --prior Normal(0,.1) --fdr 0.1"
    tests = bb.ttest_from_t([3, 3, 4, 2, 0], 30, prior=bb.Normal(0, 0.1))
    trusting = bb.many_tests(tests, fdr=0.1, trust_prior=True).q_value
    assert shell.numbers(f"{line} --trust-prior", "q_value") == pytest.approx(trusting)
    assert "if H1's prior" in shell.output(f"{line} --trust-prior")
    assert "if H1's prior" not in shell.output(line)


def point_power(n):
    """With Point(1) against 0 and a true value of 1, log BF10 is normal: mean n/2, variance n."""
    return special.ndtr((n / 2 - np.log(10)) / np.sqrt(n))


DESIGN = "design normal --prior Point(1) --effect 1 --threshold 10"


def test_power_sample_size_and_stopping(shell):
    assert shell.numbers(f"{DESIGN} --n 4,9", "h1") == pytest.approx(point_power(np.array([4, 9])))
    smallest = next(n for n in range(1, 99) if point_power(n) >= 0.9)
    assert shell.numbers(f"{DESIGN} --power .9", "n") == [smallest]
    assert f"n = {smallest} is the smallest" in shell.output(f"{DESIGN} --power .9")
    first, _ = shell.numbers(f"{DESIGN} --looks 4,9", "stop_h1")
    assert first == pytest.approx(point_power(4), abs=1e-3)


@pytest.mark.parametrize(
    "line",
    [
        f"{COIN} --looks 2,3 --threshold bent=1.5 --threshold fair=inf",
        f"{NORMAL} --try-prior Normal(0,2)",
        "ttest --t 1,5,0 --n1 30 --fdr 0.1",
        f"{DESIGN} --power 0.8",
    ],
)
def test_a_study_is_plotted_reported_and_rerun(shell, line):
    shell.output(f"{line} --output a.json --plot a.svg --report a.html")
    assert "<svg" in Path("a.svg").read_text(encoding="utf-8")
    page = Path("a.html").read_text(encoding="utf-8")
    assert "version = 1" in page
    assert not re.search(r"<h\d>\s*<", page)
    assert shell.output("run a.json") == shell.output(line)


def test_studies_in_version_1_keep_opening(shell):
    path = Path(__file__).parent / "fixtures" / "version-1-studies.toml"
    analyses = json.loads(shell.output(f"run '{path}' --format json"))["analyses"]
    sweep, course, plain, batch, power = (analysis["rows"] for analysis in analyses)
    assert [row["bf10"] for row in sweep] == pytest.approx(normal_bf([0.5, 3]))
    assert [row["bf10"] for row in course] == pytest.approx([4 / 3, 2])
    assert [row["model"] for row in plain] == ["fair", "bent"]
    assert [row["selected"] for row in batch] == [False, True, False]
    assert power[0]["h1"] == pytest.approx(point_power(9))


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("ttest --t 2 --n1 9 --sequential", "FILE"),
        ("multinomial --observed 4,5,6 --sequential", "FILE"),
        ("ttest --t 2 --n1 9 --fdr .05", "--by"),
        ("ttest --t 2 --n1 9 --threshold 3", "--sensitivity or --sequential"),
        ("ttest --t 2 --n1 9 --widths 1,2 --looks 3,4", "--widths and --looks"),
        ("ttest --t 2 --n1 9 --vary model-prior --widths 1", "--widths cannot"),
        ("ttest --t 2,3 --n1 9 --vary model-prior", "batch"),
        ("ttest scores.csv --t 2 --n1 9", "name of a column"),
        ("anova scores.csv --formula score~arm --show effects --sensitivity", "--term"),
        ("design ab --effect 1", "needs --threshold"),
        (DESIGN, "--n; or --power; or --looks"),
        (f"{DESIGN} --n 9 --power .8", "--power cannot be used with --n"),
        (f"{DESIGN} --power 80", "--power must"),
        ("design normal --effect 1 --threshold 3 --n 9", '--prior "Normal(0, 1)"'),
    ],
)
def test_a_study_that_makes_no_sense_is_refused_in_the_words_of_options(shell, scores, line, words):
    assert words in shell.refusal(line)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("sensitivity", "--sensitivity"),
        ("power", "design"),
        ("ttest --data a.csv", "name the file"),
    ],
)
def test_a_fair_guess_is_pointed_the_right_way(shell, line, words):
    done = shell.run(line)
    assert (done.exit_code, words in done.stderr) == (2, True)
