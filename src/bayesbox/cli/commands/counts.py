"""Ready tests on counts, and meta-analysis."""

from typing import Annotated, Any, Literal

from bayesbox.analyses.ab import ab_test
from bayesbox.analyses.contingency import contingency_test
from bayesbox.analyses.meta import meta_analysis
from bayesbox.analyses.multinomial import multinomial_test
from bayesbox.analyses.rates import rate_test
from bayesbox.cli.commands.effects import By, DirectedTest, EffectTest, Group, Levels, Success
from bayesbox.cli.commands.studies import NAMING_MODELS, Studied
from bayesbox.cli.forms import Form
from bayesbox.cli.specification import (
    Label,
    ModelPrior,
    Number,
    Option,
    column,
    distribution,
    number,
    number_or_column,
)
from bayesbox.formula import parse_object

_NOT_FOR_TABLES = (*NAMING_MODELS, "locations", "priors")

Concentration = Annotated[Number, number("The Dirichlet prior's concentration; 1 by default.")]
Counts = Annotated[str | None, column("The column of frequencies, if a row is not one case.")]


class Rate(EffectTest, tag="rate", frozen=True):
    """Compare two Poisson rates.

    The effect is the log rate ratio, B over A. Its default prior is Normal(0, 1).

    Examples:
      bayesbox rate --count-a 12 --exposure-a 400 --count-b 25 --exposure-b 380
      bayesbox rate scores.csv --value visits --exposure age --group arm
    """

    forms = (
        Form(rate_test, "group", file="data", value="count_a", exposure="exposure_a"),
        Form(rate_test, "exposure_a", "count_b", "exposure_b"),
        Form(rate_test, "exposure_a", "count_b", "exposure_b", file="data"),
    )
    lists_are_steps = True

    value: Annotated[str | None, column("The column of counts.")] = None
    exposure: Annotated[str | None, column("The column of exposures; 1 a row by default.")] = None
    group: Group = None
    levels: Levels = None
    count_a: Annotated[Number, number_or_column("The events in A.")] = None
    exposure_a: Annotated[Number, number_or_column("The exposure of A.")] = None
    count_b: Annotated[Number, number_or_column("The events in B.")] = None
    exposure_b: Annotated[Number, number_or_column("The exposure of B.")] = None


class AB(EffectTest, tag="ab", frozen=True):
    """Compare two proportions: an A/B test.

    The effect is the log odds ratio, B over A. Its default prior is Normal(0, 1).

    Examples:
      bayesbox ab --successes-a 120 --trials-a 2400 --successes-b 156 --trials-b 2380
      bayesbox ab scores.csv --value passed --success yes --group arm --levels placebo drug
    """

    forms = (
        Form(ab_test, "group", file="data", value="successes_a", trials="trials_a"),
        Form(ab_test, "trials_a", "successes_b", "trials_b"),
        Form(ab_test, "trials_a", "successes_b", "trials_b", file="data"),
    )
    lists_are_steps = True

    value: Annotated[str | None, column("The column of outcomes, or of successes.")] = None
    success: Success = None
    trials: Annotated[str | None, column("The column of trials, if a row is not one trial.")] = None
    group: Group = None
    levels: Levels = None
    successes_a: Annotated[Number, number_or_column("The successes in A.")] = None
    trials_a: Annotated[Number, number_or_column("The trials in A.")] = None
    successes_b: Annotated[Number, number_or_column("The successes in B.")] = None
    trials_b: Annotated[Number, number_or_column("The trials in B.")] = None
    baseline_prior: Annotated[str | None, distribution("The prior on the mean log odds.")] = None


class Contingency(DirectedTest, tag="contingency", frozen=True):
    """Test independence in a contingency table.

    Examples:
      bayesbox contingency --table "[[12, 5], [4, 14]]" --sampling fixed_rows
      bayesbox contingency scores.csv --rows arm --columns passed --sampling fixed_total
    """

    forms = (
        Form(contingency_test, "columns", file="data", rows="table", columns="column"),
        Form(contingency_test),
    )
    lacks = _NOT_FOR_TABLES

    table: Annotated[Number, number("The counts, as a list of rows.")] = None
    rows: Annotated[str | None, column("The column whose labels make the table's rows.")] = None
    columns: Annotated[str | None, column("The one whose labels make its columns.")] = None
    counts: Counts = None
    levels: Annotated[
        tuple[Label, Label, Label, Label] | None,
        Option(
            "The order of a 2 by 2 table from FILE, which a direction needs.",
            "ROW1 ROW2 COLUMN1 COLUMN2",
            lambda labels: (labels[:2], labels[2:]),
            "tuple",
        ),
    ] = None
    sampling: Annotated[
        Literal["poisson", "fixed_total", "fixed_rows", "fixed_columns", "fixed_margins"] | None,
        Option("Which totals the study's design fixed."),
    ] = None
    concentration: Concentration = None


def _literal(value: Any) -> Any:
    return parse_object(value, {}) if isinstance(value, str) else value


class Multinomial(Studied, tag="multinomial", frozen=True):
    """Test counts against given probabilities.

    Examples:
      bayesbox multinomial --observed "[48, 31, 21]" --p "[1/2, 1/4, 1/4]"
      bayesbox multinomial scores.csv --value passed --p "{'yes': 0.8, 'no': 0.2}"
    """

    forms = (Form(multinomial_test, file="data", value="observed"), Form(multinomial_test))
    lacks = _NOT_FOR_TABLES

    observed: Annotated[Number, number("The list of counts.")] = None
    value: Annotated[str | None, column("The column of categories.")] = None
    counts: Counts = None
    p: Annotated[
        str | list[float] | dict[str, float] | None,
        Option("The probabilities under H0: a list, or with FILE a dict.", "P", _literal),
    ] = None
    concentration: Concentration = None
    model_prior: ModelPrior = None
    by: By = None


class Meta(EffectTest, tag="meta", frozen=True):
    """Model-averaged meta-analysis.

    No prior suits every unit, so name the effect's --scale, or give both priors.

    Examples:
      bayesbox meta --estimates "[0.3, 0.1, 0.45]" --ses "[0.15, 0.2, 0.18]" --scale d
    """

    forms = (Form(meta_analysis), Form(meta_analysis, file="data"))
    lists_are_steps = True

    estimates: Annotated[Number, number_or_column("The list of the studies' estimates.")] = None
    ses: Annotated[Number, number_or_column("The list of their standard errors.")] = None
    labels: Annotated[
        str | list[Label] | None,
        Option(
            "The list of their names, for the plot. With FILE, a column.",
            "LIST",
            _literal,
            names_column=True,
        ),
    ] = None
    scale: Annotated[
        Literal["d", "fisher_z", "log_odds"] | None, Option("The scale, which sets default priors.")
    ] = None
    heterogeneity_prior: Annotated[
        str | None, distribution("The prior on the spread between studies.")
    ] = None
