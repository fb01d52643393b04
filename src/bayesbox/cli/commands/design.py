"""Planning a study: its power, its sample size, or how it would end if it may stop early."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

import bayesbox
from bayesbox.cli import typed
from bayesbox.cli.commands.effects import Alternative, NullInterval
from bayesbox.cli.commands.studies import threshold_option
from bayesbox.cli.forms import Form
from bayesbox.cli.specification import FILE_OPTIONS, Analysis, Number, Option, distribution, number
from bayesbox.display.document import Document
from bayesbox.display.result import Result

Test = Literal[
    "one_sample_t", "paired_t", "two_sample_t", "correlation", "normal", "binomial", "ab"
]

_OWN_OPTIONS = ("ratio", "sd", "null", "p", "baseline", "baseline_prior")
"""Each belongs to one test, and `Design` refuses it for another."""


def _power(test: str, effect: Any, threshold: Any, n: Any, **options: Any) -> Result:
    return bayesbox.Design(test, effect=effect, threshold=threshold, **options).power(n)


def _sample_size(
    test: str,
    effect: Any,
    threshold: Any,
    power: float,
    hypothesis: Literal["H1", "H0"] | None = None,
    max_n: int = 10**7,
    **options: Any,
) -> Result:
    design = bayesbox.Design(test, effect=effect, threshold=threshold, **options)
    return design.power(design.sample_size(power, hypothesis=hypothesis, max_n=max_n))


def _stopping(test: str, effect: Any, threshold: Any, looks: Any, **options: Any) -> Result:
    return bayesbox.Design(test, effect=effect, threshold=threshold, **options).sequential(looks)


class StudyDesign(Analysis, tag="design", frozen=True):
    """Plan a study: power, sample size or stopping.

    TEST is one_sample_t, paired_t, two_sample_t, correlation, normal (an estimate with a known
    standard error), binomial or ab. Give --effect, --threshold, and one of --n, --power and
    --looks. With two groups, n is the size of one.

    Examples:
      bayesbox design two_sample_t --effect 0.5 --threshold 10 --power 0.8
      bayesbox design correlation --effect "Beta(6, 14)" --threshold 6 --n "[50, 100, 200]"
      bayesbox design paired_t --effect 0.4 --threshold H1=10 --threshold H0=3 \\
          --looks "range(20, 101, 20)"
    """

    forms = (Form(_power), Form(_sample_size), Form(_stopping))
    lacks = ("file", *FILE_OPTIONS)
    passed_on = ("prior", "alternative", "null_interval", *_OWN_OPTIONS)

    test: Annotated[Test | None, Option("", "TEST", shape="positional")] = None
    effect: Annotated[
        float | str | None,
        Option(
            "The true effect, as a number or a distribution: a standardised difference, a"
            " correlation, a value, a chance of success, or a log odds ratio.",
            "EFFECT",
            typed.number_or_prior,
        ),
    ] = None
    threshold: Annotated[
        float | str | dict[str, float | str] | None,
        threshold_option("The Bayes factor that counts as evidence."),
    ] = None
    n: Annotated[Number, number("Give the power at this size, or at each of a list.")] = None
    power: Annotated[Number, number("Give the smallest size that has this power.")] = None
    looks: Annotated[
        Number,
        Option("Stop at the first of these sizes that gives a verdict.", "LIST", typed.number),
    ] = None
    hypothesis: Annotated[
        Literal["H1", "H0"] | None, Option("What --power is for; the true one by default.")
    ] = None
    max_n: Annotated[Number, number("The largest size that --power may try.")] = None
    prior: Annotated[str | None, distribution("The test's prior on the effect under H1.")] = None
    alternative: Alternative = None
    null_interval: NullInterval = None
    ratio: Annotated[Number, number("two_sample_t: the size of group 2 over group 1.")] = None
    sd: Annotated[Number, number("normal: the standard error is sd/sqrt(n); 1 by default.")] = None
    null: Annotated[Number, number("normal: the value under H0; 0 by default.")] = None
    p: Annotated[Number, number("binomial: the proportion under H0; 0.5 by default.")] = None
    baseline: Annotated[Number, number("ab: the true chance of success in A.")] = None
    baseline_prior: Annotated[str | None, distribution("ab: the prior on the mean log odds.")] = (
        None
    )

    def describe(self, results: Sequence[Any]) -> Document:
        (result,) = results
        if self.power is None:
            return super().describe(results)
        name = self.hypothesis or ("H0" if result.design.expects_h0 else "H1")
        return [
            *result.describe(),
            f"n = {result.n:,} is the smallest size that gives evidence for {name} with a"
            f" probability of at least {typed.number(self.power):g}.",
        ]
