"""Ready tests of one effect: means, a correlation and a proportion."""

from dataclasses import replace
from typing import Annotated, Literal

from bayesbox.analyses.correlation import correlation_from_r, correlation_test
from bayesbox.analyses.proportion import binomial_test
from bayesbox.analyses.t_tests import ttest, ttest_from_stats, ttest_from_t
from bayesbox.cli import typed
from bayesbox.cli.commands.studies import NAMING_MODELS, Studied
from bayesbox.cli.forms import Form, RowByRow
from bayesbox.cli.specification import (
    Label,
    ModelPrior,
    Number,
    Option,
    column,
    distribution,
    number,
    number_or_column,
    several,
)

By = Annotated[str | list[str] | None, several("Make one test for each label in this column.")]
Group = Annotated[str | None, column("The column that names the two groups.")]
Levels = Annotated[
    tuple[Label, Label] | None, Option("The two groups, in order.", "FIRST SECOND", shape="tuple")
]
Success = Annotated[Label | None, Option("The label that counts as a success.", "LABEL")]
Alternative = Annotated[
    Literal["two-sided", "greater", "less"] | None, Option("The direction of H1.")
]
NullInterval = Annotated[
    tuple[float | str, float | str] | None,
    Option("Let H0 be this range of the effect.", "LOWER UPPER", typed.number, "tuple"),
]


def statistic(help: str) -> Option:
    return replace(number(help), names_column=True)


class DirectedTest(Studied, frozen=True):
    """A test of H0 against an H1 that can have a direction."""

    lacks = NAMING_MODELS

    alternative: Alternative = None
    null_interval: NullInterval = None
    model_prior: ModelPrior = None
    by: By = None


class EffectTest(DirectedTest, frozen=True):
    """A test of one effect, under any prior."""

    prior: Annotated[str | None, distribution("The prior on the effect under H1.")] = None


class TTest(EffectTest, tag="ttest", frozen=True):
    """One-sample, paired or two-sample t test.

    The effect is the standardised difference, first minus second. Its default prior is
    Cauchy(0, sqrt(2)/2). If a summary such as --t names a column, each row of FILE is a test,
    labelled by --by.

    Examples:
      bayesbox ttest --t 2.5 --n1 30 --n2 30
      bayesbox ttest --mean1 5.2 --std1 1.1 --n1 24 --mu 4.5
      bayesbox ttest scores.csv --value score --group arm --by gene --format csv
      bayesbox ttest scores.csv --value after --versus before --paired
      bayesbox ttest scores.csv --value score --group arm --sequential --plot evidence.png
    """

    forms = (
        Form(ttest, file="data", value="x", versus="y"),
        Form(ttest_from_t),
        Form(ttest_from_stats),
        RowByRow(ttest_from_t),
        RowByRow(ttest_from_stats),
    )

    value: Annotated[str | None, column("The column of measurements.")] = None
    group: Group = None
    levels: Levels = None
    pair_by: Annotated[str | None, column("The column that pairs rows across the groups.")] = None
    versus: Annotated[str | None, column("A second column of measurements.")] = None
    paired: Annotated[bool | None, Option("The two columns are pairs, row by row.")] = None
    mu: Annotated[Number, number("The mean, or difference of means, under H0.")] = None
    t: Annotated[Number, statistic("The t statistic.")] = None
    n1: Annotated[Number, statistic("The size of the first sample, or the number of pairs.")] = None
    n2: Annotated[Number, statistic("The size of the second sample.")] = None
    mean1: Annotated[Number, statistic("The first sample's mean.")] = None
    std1: Annotated[Number, statistic("The first sample's standard deviation.")] = None
    mean2: Annotated[Number, statistic("The second sample's mean.")] = None
    std2: Annotated[Number, statistic("The second sample's standard deviation.")] = None


class Correlation(EffectTest, tag="correlation", frozen=True):
    """Test a Pearson correlation.

    The default prior is uniform from -1 to 1. If --r or --n names a column, each row of FILE is a
    test, labelled by --by.

    Examples:
      bayesbox correlation --r 0.35 --n 80 --alternative greater
      bayesbox correlation scores.csv --x before --y after
    """

    forms = (
        Form(correlation_test, file="data"),
        Form(correlation_from_r),
        RowByRow(correlation_from_r),
    )

    x: Annotated[str | None, column("One column of measurements.")] = None
    y: Annotated[str | None, column("The other.")] = None
    r: Annotated[Number, statistic("The sample correlation.")] = None
    n: Annotated[Number, statistic("The number of pairs.")] = None


class Binomial(EffectTest, tag="binomial", frozen=True):
    """Test one proportion.

    The default prior is Beta(1, 1).

    Examples:
      bayesbox binomial --successes 62 --trials 100 --p 1/2
      bayesbox binomial scores.csv --value passed --success yes
    """

    forms = (
        Form(binomial_test, file="data", value="successes"),
        Form(binomial_test, "trials"),
        Form(binomial_test, "trials", file="data"),
    )
    lists_are_steps = True

    value: Annotated[str | None, column("The column of outcomes, with a row a trial.")] = None
    success: Success = None
    successes: Annotated[Number, number_or_column("The number of successes.")] = None
    trials: Annotated[Number, number_or_column("The number of trials.")] = None
    p: Annotated[Number, number("The proportion under H0; 0.5 by default.")] = None
