"""The two verbs: update and compare."""

import os
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

import bayesbox
from bayesbox.checks import Array
from bayesbox.cli import typed
from bayesbox.cli.commands.studies import STUDY_FIELDS, Studied
from bayesbox.cli.forms import Call, Form
from bayesbox.cli.notes import reading_notes, tell
from bayesbox.cli.specification import Label, ModelPrior, Option, column, distribution, named
from bayesbox.errors import InputError
from bayesbox.likelihoods import Bernoulli
from bayesbox.tabular import Table, read_columns


def _from_text(likelihood: str, file: Table | None = None) -> Any:
    used = []

    def numbers_in(name: str) -> Array:
        if file is None:
            raise InputError("column(...) needs a data file")
        columns = read_columns(file, numbers=[name])
        tell(columns.notes)
        used.append(name)
        return columns.numbers[name]

    built = typed.likelihood(likelihood, numbers_in)
    if file is not None and not used:
        raise InputError("likelihood= does not use file=; name its columns as column('name')")
    return built


def _from_outcomes(data: str | list[Label], success: Label | None = None) -> Any:
    if isinstance(data, str) and "." in data and os.path.isfile(data):
        raise InputError("data= takes the outcomes themselves; for a file, give file= and value=")
    return Bernoulli(data, success=success)


def _from_column(file: Table, value: str, success: Label | None = None) -> Any:
    columns, dropped = read_columns(file, factors=[value]).complete()
    tell(reading_notes(columns.notes, dropped))
    outcomes = columns.factors[value]
    return Bernoulli([outcomes.levels[code] for code in outcomes.codes], success=success)


class Inference(Studied, frozen=True):
    """An analysis whose forms give the likelihood."""

    forms = (Form(_from_text), Form(_from_outcomes), Form(_from_column))

    likelihood: Annotated[
        str | None,
        Option("Such as \"Binomial(5, 6)\". column('name') is a column of FILE.", "LIKELIHOOD"),
    ] = None
    data: Annotated[
        str | list[Label] | None,
        Option("Outcomes such as HHTT or 1,1,0: short for a Bernoulli likelihood.", "OUTCOMES"),
    ] = None
    value: Annotated[str | None, column("A column of FILE that holds such outcomes.")] = None
    success: Annotated[
        Label | None, Option("The outcome that is a success, if not H, 1 or true.", "LABEL")
    ] = None


class Update(Inference, tag="update", frozen=True):
    """Update a prior by data.

    Over a finite set of hypotheses, this prints the Bayes table.

    Examples:
      bayesbox update --prior "Discrete([0, .2, .4, .6, .8, 1])" --data HHTT
      bayesbox update --prior "Gamma(2, rate=1)" --likelihood "Poisson(7, 2.5)"
    """

    lacks = STUDY_FIELDS

    prior: Annotated[str | None, distribution('The parameter prior, such as "Beta(2, 2)".')] = None

    def call(self, arguments: dict[str, Any], open_file: Callable[[], Table]) -> Call:
        if self.prior is None:
            raise InputError('update needs prior=, such as "Beta(1, 1)"')
        prior = arguments.pop("prior")
        return partial(bayesbox.update, prior, super().call(arguments, open_file)())


class Compare(Inference, tag="compare", frozen=True):
    """Compare models, each a prior on the parameter.

    Examples:
      bayesbox compare --data HHHHHT --model "fair=Point(0.5)" --model "bent=Beta(1, 1)"
      bayesbox compare --likelihood "Binomial(5, 6)" \\
          --model "M0=Point(0.5)" --model "M1=Density('8*(1-theta)', 0.5, 1)" \\
          --model-prior M0=0.8 --model-prior M1=0.2
    """

    lacks = ("term",)
    lists_are_steps = True

    models: Annotated[
        dict[str, str] | None,
        named("A model and its parameter prior; repeat for each.", "PRIOR", typed.prior, "--model"),
    ] = None
    model_prior: ModelPrior = None

    def call(self, arguments: dict[str, Any], open_file: Callable[[], Table]) -> Call:
        if self.models is None:
            raise InputError("compare needs models=, with a name and a prior for each model")
        models, model_prior = arguments.pop("models"), arguments.pop("model_prior", None)
        likelihood = super().call(arguments, open_file)()
        return partial(bayesbox.compare, models, likelihood, model_prior=model_prior)
