"""Studies of an analysis: its sensitivity to the priors, how its evidence grew, and many tests."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

import bayesbox
from bayesbox.cli import typed
from bayesbox.cli.forms import Call
from bayesbox.cli.specification import Analysis, Number, Option, listed, several
from bayesbox.display.result import Result
from bayesbox.errors import InputError
from bayesbox.tabular import Table

NAMING_MODELS: tuple[str, ...] = ("model", "against", "term")
SENSITIVITY = ("sensitivity", "vary", "widths", "locations", "priors", *NAMING_MODELS)
SEQUENTIAL = ("sequential", "looks")
MANY_TESTS = ("fdr",)
STUDY_FIELDS = (*SENSITIVITY, *SEQUENTIAL, *MANY_TESTS, "threshold")


def threshold_option(help: str) -> Option:
    def read(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: typed.number(factor) for name, factor in value.items()}
        return typed.number(value)

    return Option(f"{help} Or give H1=BF and again H0=BF.", "BF", read, "named")


def _sensitivity(result: Any, _call: Call, vary: str = "width", **options: Any) -> Result:
    if vary == "location":
        options.setdefault("locations", "auto")
    curve = bayesbox.sensitivity(result, **options)
    return curve.model_prior if vary == "model-prior" else curve


def _sequential(_result: Any, call: Call, **options: Any) -> Result:
    return bayesbox.sequential(call.func, *call.args, **call.keywords, **options)


def _many_tests(result: Any, _call: Call, **options: Any) -> Result:
    return bayesbox.many_tests(result, **options)


_STUDIES: dict[tuple[str, ...], Callable[..., Result]] = {
    SENSITIVITY: _sensitivity,
    SEQUENTIAL: _sequential,
    MANY_TESTS: _many_tests,
}


class Studied(Analysis, frozen=True):
    """An analysis that gives Bayes factors. Any of a study's own fields asks for that study."""

    section = "Studies"

    sensitivity: Annotated[
        bool | None, Option("Show how the Bayes factor depends on the prior.")
    ] = None
    vary: Annotated[
        Literal["width", "location", "model-prior"] | None,
        Option("Vary the prior's width (default), its location as well, or the model prior."),
    ] = None
    widths: Annotated[
        Number, Option('The widths to try, as "[0.5, 1, 2]".', "LIST", typed.number)
    ] = None
    locations: Annotated[Number, Option("The locations to try.", "LIST", typed.number)] = None
    priors: Annotated[
        str | list[str] | None, several("A prior to try.", "PRIOR", typed.prior, "--try-prior")
    ] = None
    model: Annotated[
        str | None, Option("The model whose prior is varied.", "NAME", flag="--vary-model")
    ] = None
    against: Annotated[str | None, Option("The model that it is compared with.", "NAME")] = None
    term: Annotated[str | None, Option("Follow this term's inclusion instead.", "TERM")] = None
    sequential: Annotated[
        bool | None, Option("Show the evidence after each observation, in the data's order.")
    ] = None
    looks: Annotated[
        Number, Option('Only at these sizes, as "range(10, 101, 10)".', "LIST", typed.number)
    ] = None
    threshold: Annotated[
        float | str | dict[str, float | str] | None,
        threshold_option("What counts as evidence: 3 for --sensitivity, 10 for --sequential."),
    ] = None
    fdr: Annotated[
        Number, Option("Select from a batch at this false discovery rate.", "RATE", typed.number)
    ] = None

    def compute(self, open_file: Callable[[], Table]) -> tuple[Result, ...]:
        arguments = self.arguments()
        options = {name: arguments.pop(name) for name in STUDY_FIELDS if name in arguments}
        asked = [fields for fields in _STUDIES if any(name in options for name in fields)]
        if len(asked) > 1:
            names = [next(name for name in fields if name in options) for fields in asked]
            raise InputError(f"{listed(names)} are separate studies; run one at a time")
        if "threshold" in options and asked not in ([SENSITIVITY], [SEQUENTIAL]):
            raise InputError("threshold= goes with sensitivity= or sequential=")
        call = self.call(arguments, open_file)
        result = call()
        options = {name: value for name, value in options.items() if value is not True}
        return result, *(_STUDIES[fields](result, call, **options) for fields in asked)
