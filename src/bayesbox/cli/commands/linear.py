"""Regression and ANOVA."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal

from bayesbox.analyses.linear import anova, anova_from_f, regression, regression_from_r2
from bayesbox.cli import typed
from bayesbox.cli.commands.studies import STUDY_FIELDS, Studied
from bayesbox.cli.forms import Call, Form
from bayesbox.cli.notes import notes_of, tell
from bayesbox.cli.specification import Number, Option, column, number, several
from bayesbox.display.document import Document
from bayesbox.display.result import Result
from bayesbox.errors import InputError
from bayesbox.tabular import Table


def _model_prior(value: str | dict[str, Any]) -> Any:
    if isinstance(value, dict):
        return {name: typed.number(probability) for name, probability in value.items()}
    return typed.prior(value) if "(" in value else value


class LinearModel(Studied, frozen=True):
    """A comparison over a space of models."""

    lacks = ("locations", "priors")

    formula: Annotated[str | None, Option('The full model, as "y ~ a + b".', "FORMULA")] = None
    keep: Annotated[str | list[str] | None, several("A term in every model.", "TERM")] = None
    scale: Annotated[Number, number("The scale of the prior on effects.")] = None
    model_prior: Annotated[
        str | dict[str, float | str] | None,
        Option(
            "uniform, beta-binomial, or a Beta(a, b) on a term's inclusion. For a summary"
            " statistic, give H0=P and again H1=P.",
            "PRIOR",
            _model_prior,
            "named",
        ),
    ] = None
    show: Annotated[
        Literal["models", "effects", "matched-effects", "coefficients"] | None,
        Option("The table to give; models by default."),
    ] = None

    def call(self, arguments: dict[str, Any], open_file: Callable[[], Table]) -> Call:
        show = arguments.pop("show", "models")
        if show != "models" and self.file is None:
            raise InputError("show= needs file=, since a summary statistic has no terms")
        if show == "coefficients" and not isinstance(self, Regression):
            raise InputError("only regression has coefficients")
        if show != "models" and any(map(self.given().get, STUDY_FIELDS)):
            raise InputError("show= cannot be used with a study; for one term, give term=")
        return super().call(arguments, open_file)

    def compute(self, open_file: Callable[[], Table]) -> tuple[Result, ...]:
        results: tuple[Any, ...] = super().compute(open_file)
        if self.show in (None, "models"):
            return results
        (whole,) = results
        tell(notes_of(whole))
        if self.show == "coefficients":
            return whole, whole.coefficients()
        return whole, whole.effects(matched=self.show == "matched-effects")

    def describe(self, results: Sequence[Result]) -> Document:
        return results[-1].describe() if self.show else super().describe(results)


class Regression(LinearModel, tag="regression", frozen=True):
    """Compare all subsets of a regression's predictors.

    Examples:
      bayesbox regression scores.csv --formula "after ~ before + age" --show effects
      bayesbox regression --r2 0.24 --n 60 --n-predictors 3
    """

    forms = (Form(regression, file="data"), Form(regression_from_r2))

    r2: Annotated[Number, number("The share of variance explained.")] = None
    n: Annotated[Number, number("The number of observations.")] = None
    n_predictors: Annotated[Number, number("The number of predictors.")] = None


class Anova(LinearModel, tag="anova", frozen=True):
    """Factorial, repeated-measures or mixed ANOVA.

    Examples:
      bayesbox anova scores.csv --formula "score ~ arm * gene"
      bayesbox anova --f 4.2 --n-per-group 20 --n-groups 3
    """

    forms = (Form(anova, file="data"), Form(anova_from_f))

    subject: Annotated[str | None, column("Who was measured, for repeated measures.")] = None
    random: Annotated[str | list[str] | None, several("A random term.", "TERM")] = None
    covariates: Annotated[str | list[str] | None, several("A term that is not a factor.")] = None
    random_scale: Annotated[Number, number("The scale of the prior on random effects.")] = None
    covariate_scale: Annotated[Number, number("The scale of the prior on covariates.")] = None
    f: Annotated[Number, number("The F statistic of a one-way design.")] = None
    n_per_group: Annotated[Number, number("The size of each group.")] = None
    n_groups: Annotated[Number, number("The number of groups.")] = None
