"""Each way of stating a test reaches the library call that it stands for."""

import json
from pathlib import Path

import pandas as pd
import pytest

import bayesbox as bb

INFORMED = {"prior": bb.Normal(0.3, 0.1), "alternative": "less"}
ARMS = {"group": "arm", "levels": ("placebo", "drug")}

CALLS = {
    "ttest --t -2.5 --n1 30 --n2 20 --prior Normal(.3,.1) --alternative less": lambda _: (
        bb.ttest_from_t(-2.5, 30, 20, **INFORMED)
    ),
    "ttest --t [1,2] --n1 30 --null-interval -inf 1/10": lambda _: bb.ttest_from_t(
        [1, 2], 30, null_interval=(-float("inf"), 0.1)
    ),
    "ttest --mean1 3 --std1 2 --n1 16 --mu 2": lambda _: bb.ttest_from_t(2, 16),
    "ttest scores.csv --value score --group arm --levels placebo drug --by gene"
    " --prior Normal(.3,.1) --alternative less": lambda data: bb.ttest(
        "score", data=data, by="gene", **ARMS, **INFORMED
    ),
    "ttest scores.csv --value score --group arm --pair-by id": lambda data: bb.ttest(
        data.score.values[::2], data.score.values[1::2], paired=True
    ),
    "ttest scores.csv --value after --versus before --paired": lambda data: bb.ttest(
        data.after - data.before
    ),
    "correlation --r -0.5 --n 500 --alternative greater": lambda _: bb.correlation_from_r(
        -0.5, 500, alternative="greater"
    ),
    "correlation scores.csv --x before --y after": lambda data: bb.correlation_test(
        data.before, data.after
    ),
    "binomial --successes 7 --trials 9 --p 1/3": lambda _: bb.binomial_test(7, 9, p=1 / 3),
    "binomial scores.csv --value passed --success no --p .2": lambda _: bb.binomial_test(
        8, 24, p=0.2
    ),
    "binomial scores.csv --successes id --trials age": lambda data: bb.binomial_test(
        data.id.sum(), data.age.sum()
    ),
    "rate --count-a 3 --exposure-a 9 --count-b 8 --exposure-b 7": lambda _: bb.rate_test(
        3, 9, 8, 7
    ),
    "rate scores.csv --value visits --exposure age --group arm --levels placebo drug"
    " --alternative less": lambda data: bb.rate_test(
        "visits", "age", data=data, **ARMS, alternative="less"
    ),
    "ab --successes-a 3 --trials-a 9 --successes-b 8 --trials-b 11"
    " --baseline-prior Normal(0,1)": lambda _: bb.ab_test(
        3, 9, 8, 11, baseline_prior=bb.Normal(0, 1)
    ),
    "ab scores.csv --successes-a visits --trials-a age"
    " --successes-b id --trials-b age": lambda data: bb.ab_test(
        *data[["visits", "age", "id", "age"]].sum()
    ),
    "ab scores.csv --value passed --success yes --group arm": lambda _: bb.ab_test(8, 12, 8, 12),
    "contingency --table [[1,5],[7,2]] --sampling poisson --concentration 2": lambda _: (
        bb.contingency_test([[1, 5], [7, 2]], sampling="poisson", concentration=2)
    ),
    "contingency scores.csv --rows arm --columns gene --counts age --levels placebo drug A B"
    " --sampling fixed_rows --alternative less": lambda data: bb.contingency_test(
        data.pivot_table("age", "arm", "gene", "sum").values[::-1],
        sampling="fixed_rows",
        alternative="less",
    ),
    "multinomial --observed [9,3] --p [1/3,2/3]": lambda _: bb.multinomial_test(
        [9, 3], p=[1 / 3, 2 / 3]
    ),
    """multinomial scores.csv --value passed --p "{'yes':.9,'no':.1}" """: lambda _: (
        bb.multinomial_test([16, 8], p=[0.9, 0.1])
    ),
    "meta scores.csv --estimates score --ses age --scale d": lambda data: bb.meta_analysis(
        data.score, data.age, scale="d"
    ),
    "meta --estimates [1,2] --ses [1,1] --prior Normal(0,2)"
    " --heterogeneity-prior Uniform(0,1)": lambda _: bb.meta_analysis(
        [1, 2], [1, 1], prior=bb.Normal(0, 2), heterogeneity_prior=bb.Uniform(0, 1)
    ),
    "regression --r2 0.3 --n 40 --n-predictors 2 --scale sqrt(1/4)": lambda _: (
        bb.regression_from_r2(0.3, 40, 2, scale=0.5)
    ),
    "regression scores.csv --formula after~before+age --model-prior Beta(1,3)": lambda data: (
        bb.regression("after ~ before + age", data, model_prior=bb.Beta(1, 3))
    ),
    "regression scores.csv --formula after~before+age --keep age --show coefficients": (
        lambda data: bb.regression("after ~ before + age", data, keep=["age"]).coefficients()
    ),
    "anova scores.csv --formula score~arm*gene --subject id --show matched-effects": lambda data: (
        bb.anova("score ~ arm*gene", data, subject="id").effects(matched=True)
    ),
    "anova --f 4 --n-per-group 10 --n-groups 3": lambda _: bb.anova_from_f(4, 10, 3),
}


@pytest.mark.parametrize("line", CALLS)
def test_a_command_gives_its_library_calls_numbers_and_its_json_repeats_it(shell, scores, line):
    shell.output(f"{line} --output result.json")
    (analysis,) = json.loads(Path("result.json").read_text(encoding="utf-8"))["analyses"]
    expected = CALLS[line](scores).to_frame().select_dtypes(float)
    expected = expected.drop(columns=expected.filter(like="error").columns)
    got = pd.DataFrame(analysis["rows"])[expected.columns].astype(float)
    pd.testing.assert_frame_equal(got, expected, rtol=1e-8)
    assert shell.output("run result.json").strip() == analysis["text"]


def test_options_for_reading_a_file(shell, scores):
    line = "--value größe --mu 1"
    scores = scores.rename(columns={"score": "größe"})
    expected = pytest.approx([bb.ttest(scores["größe"], mu=1).log_bf10])
    scores.to_csv("latin.csv", sep=";", decimal=",", encoding="latin-1", index=False)
    with pd.ExcelWriter("book.xlsx") as book:
        scores.head(5).to_excel(book, sheet_name="pilot", index=False)
        scores.to_excel(book, sheet_name="main", index=False)
    for source in [
        "latin.csv --encoding latin-1 --decimal , --header-row 1",
        "book.xlsx --sheet main",
        "book.xlsx --sheet 2",
    ]:
        assert shell.numbers(f"ttest {source} {line}", "log_bf10") == expected
    assert shell.numbers(f"ttest - {line}", "log_bf10", scores.to_csv(index=False)) == expected


def test_csv_output_does_not_hide_how_the_file_was_read(shell, scores):
    Path("titled.csv").write_text("My study\n\n" + scores.to_csv(index=False))
    assert "Note: " in shell.run("ttest titled.csv --value score --format csv").stderr


@pytest.mark.parametrize(
    "line", ["ttest --t 2 --n1 9", "regression --r2 .3 --n 9 --n-predictors 1"]
)
def test_a_model_prior_by_name(shell, line):
    text = shell.output(f"{line} --model-prior H0=3/4 --model-prior H1=.25")
    assert ["H0", "0.75"] in [row.split()[:2] for row in text.splitlines()]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("ttest", "needs FILE and --value; or --t and --n1; or --mean1, --std1 and --n1"),
        ("ttest --t 2", "needs --n1"),
        ("ttest --t 2 --n1 9 --mu 1", "--mu cannot be used with --t and --n1"),
        ("ttest --t two --n1 9", "--t: "),
        ("ttest scores.csv --value scor", "'score'"),
        ("ttest scores.csv --value score --group arm --alternative less", "--levels"),
        ("binomial --successes 3", "--trials"),
        ("anova --f 4 --n-per-group 9 --n-groups 3 --show effects", "--show needs FILE"),
    ],
)
def test_bad_input_is_one_line_on_standard_error(shell, scores, line, words):
    assert words in shell.refusal(line)
