"""Studies of an analysis: its sensitivity to the priors, how its evidence grew, and many tests."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal

import bayesbox
from bayesbox.cli import typed
from bayesbox.cli.forms import Call
from bayesbox.cli.specification import Analysis, Number, Option, listed, named, several
from bayesbox.display.result import Result
from bayesbox.errors import InputError
from bayesbox.tabular import Table

NAMING_MODELS: tuple[str, ...] = ("model", "against", "term")
SENSITIVITY = ("sensitivity", "vary", "widths", "locations", "priors", "term")
SEQUENTIAL = ("sequential", "looks")
MANY_TESTS = ("fdr", "trust_prior")
_OF_CURVES = ("threshold", "model", "against")
"""The fields that sensitivity and sequential evidence share."""
_SWITCHES = ("sensitivity", "sequential")
STUDY_FIELDS = (*SENSITIVITY, *SEQUENTIAL, *MANY_TESTS, *_OF_CURVES)


def threshold_option(help: str) -> Option:
    by_name = named(f"{help} Or give H1=BF and again H0=BF.", "BF", typed.number)
    return replace(by_name, metavar="BF")


def _sensitivity(call: Call, vary: str = "width", **options: Any) -> tuple[Result, Result]:
    if vary == "model-prior":
        return _model_prior(call, **options)
    if vary == "location":
        options.setdefault("locations", "auto")
    if len(priors := options.get("priors", ())) == 1 and getattr(priors[0], "shape", False):
        options["priors"] = priors[0]
    result = call()
    return result, bayesbox.sensitivity(result, **options)


def _model_prior(
    call: Call, model: str | None = None, against: str | None = None, **others: Any
) -> tuple[Result, Result]:
    """This needs no sweep, and so serves models that have no width, such as labelled ones."""
    from bayesbox.studies.pairs import choose_pair, main_question
    from bayesbox.studies.priors.model_prior import ModelPriorCurve

    if others:
        raise InputError(f"{listed(list(others))} cannot be used when the model prior is varied")
    question = main_question(result := call())
    if question.shape:
        raise InputError("vary= needs a single result, but this is a batch")
    pair = choose_pair(question, model, against)
    return result, ModelPriorCurve(float(question.log_bf(*pair)), pair)


def _sequential(call: Call, **options: Any) -> tuple[Result, Result]:
    course = bayesbox.sequential(call.func, *call.args, **call.keywords, **options)
    return course.whole, course


def _many_tests(call: Call, **options: Any) -> tuple[Result, Result]:
    result = call()
    if not result.shape:
        raise InputError("fdr= needs a batch of tests, such as --by or a list of numbers makes")
    return result, bayesbox.many_tests(result, **options)


_STUDIES: dict[tuple[str, ...], Callable[..., tuple[Result, Result]]] = {
    SENSITIVITY: _sensitivity,
    SEQUENTIAL: _sequential,
    MANY_TESTS: _many_tests,
}


class Studied(Analysis, frozen=True):
    """An analysis that gives Bayes factors. Any of a study's own fields asks for that study."""

    section = "Studies"
    lists_are_steps: ClassVar[bool] = False
    """Whether a list typed in place of a file can be read as data that arrived in that order."""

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
        str | None,
        Option("The model whose Bayes factor is followed, and prior varied.", "NAME", flag="--for"),
    ] = None
    against: Annotated[str | None, Option("The model that it is compared with.", "NAME")] = None
    term: Annotated[
        str | None, Option("Vary the prior, and follow this term's inclusion.", "TERM")
    ] = None
    sequential: Annotated[
        bool | None, Option("Show the evidence after each observation, in the data's order.")
    ] = None
    looks: Annotated[
        Number, Option('Only after these rows, as "range(10, 101, 10)".', "LIST", typed.number)
    ] = None
    threshold: Annotated[
        float | str | dict[str, float | str] | None,
        threshold_option("What counts as evidence: 3 for --sensitivity, 10 for --sequential."),
    ] = None
    fdr: Annotated[
        Number, Option("Select from a batch at this false discovery rate.", "RATE", typed.number)
    ] = None
    trust_prior: Annotated[
        bool | None, Option("Select more, taking H1's prior to describe the real effects.")
    ] = None

    def compute(self, open_file: Callable[[], Table]) -> tuple[Result, ...]:
        arguments = self.arguments()
        options = {name: arguments.pop(name) for name in STUDY_FIELDS if name in arguments}
        asked = [fields for fields in _STUDIES if any(name in options for name in fields)]
        if len(asked) > 1:
            names = [next(name for name in fields if name in options) for fields in asked]
            raise InputError(f"{listed(names)} are separate studies; run one at a time")
        shared = [name for name in _OF_CURVES if name in options]
        if shared and asked not in ([SENSITIVITY], [SEQUENTIAL]):
            raise InputError(f"{listed(shared)} can be used only with sensitivity= or sequential=")
        if asked == [SEQUENTIAL] and not (self.file or self.lists_are_steps):
            raise InputError("sequential= needs the observations in order, from file=")
        call = self.call(arguments, open_file)
        options = {name: value for name, value in options.items() if name not in _SWITCHES}
        return _STUDIES[asked[0]](call, **options) if asked else (call(),)
