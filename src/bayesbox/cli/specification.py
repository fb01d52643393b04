"""An analysis as plain values. Each field is at once a key in a TOML file and a command's option.

A new command is a subclass of `Analysis` with its fields and `forms`, listed in `commands`. Fields
are named after the library's parameters and default to None, so the library's defaults apply.
"""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, get_args, get_origin, get_type_hints

import msgspec

from bayesbox.cli import typed
from bayesbox.display.result import Result
from bayesbox.errors import InputError
from bayesbox.tabular import Table

Number = int | float | str | list[Any] | None
Label = str | int | float | bool

_FILE_OPTIONS = ("sheet", "encoding", "decimal", "header_row")
_NO_DEFAULT = inspect.Parameter.empty


@dataclass(frozen=True)
class Option:
    """How a field is offered on the command line, and how its value is read."""

    help: str
    metavar: str | None = None
    read: Callable[[Any], Any] = lambda value: value
    shape: Literal["one", "tuple", "many", "named", "positional"] = "one"
    flag: str | None = None
    names_column: bool = False
    """Whether, with a data file, the value is a column's name and is left unread."""


def number(help: str) -> Option:
    return Option(help, "NUMBER", typed.number)


def number_or_column(help: str) -> Option:
    return Option(f"{help} With FILE, a column.", "NUMBER", typed.number, names_column=True)


def distribution(help: str) -> Option:
    return Option(help, "PRIOR", typed.prior)


def column(help: str) -> Option:
    return Option(help, "COLUMN")


def several(help: str, metavar: str = "COLUMN") -> Option:
    def read(value: str | list[str]) -> list[str]:
        return [value] if isinstance(value, str) else value

    return Option(f"{help} May be repeated.", metavar, read, "many")


def named(help: str, metavar: str, read: Callable[[Any], Any], flag: str | None = None) -> Option:
    def read_each(values: Mapping[str, Any]) -> dict[str, Any]:
        return {name: read(value) for name, value in values.items()}

    return Option(help, f"NAME={metavar}", read_each, "named", flag)


ModelPrior = Annotated[
    dict[str, float | str] | None,
    named("A model's prior probability; repeat for each. Equal by default.", "P", typed.number),
]


class Form:
    """One way to state an analysis: a library function, and which fields feed which parameters.

    A field feeds the parameter of its own name unless `parameters` says otherwise. A form needs
    the fields whose parameters have no default, any in `needs`, and `file` if `parameters`
    names it.
    """

    def __init__(self, function: Callable[..., Any], *needs: str, **parameters: str) -> None:
        self.function = function
        signature = inspect.signature(function).parameters
        fields = {parameter: name for name, parameter in parameters.items()}
        self.parameters = {fields.get(parameter, parameter): parameter for parameter in signature}
        required = [n for n, p in self.parameters.items() if signature[p].default is _NO_DEFAULT]
        self.needs = list(dict.fromkeys(["file"] * ("file" in parameters) + required + [*needs]))

    def faults(self, given: Mapping[str, Any]) -> tuple[list[str], list[str]]:
        """The fields that are given but do not belong, and those that are missing."""
        strays = [name for name in given if name not in self.parameters]
        return strays, [name for name in self.needs if name not in given]


class Analysis(
    msgspec.Struct, tag_field="command", frozen=True, forbid_unknown_fields=True, omit_defaults=True
):
    """What every command takes. A subclass's docstring is its help, and ends with examples."""

    forms: ClassVar[tuple[Form, ...]]

    file: Annotated[str | None, Option("", "[FILE]", shape="positional")] = None
    sheet: Annotated[
        str | int | None, Option("The sheet of a workbook, by name or number.", "SHEET")
    ] = None
    encoding: Annotated[str | None, Option("The file's encoding, if not UTF-8.", "NAME")] = None
    decimal: Annotated[Literal[".", ","] | None, Option("The file's decimal mark.")] = None
    header_row: Annotated[int | None, Option("The row of column names, from 1.", "ROW")] = None
    title: Annotated[str | None, Option("A heading for the result.", "TEXT")] = None

    def given(self) -> dict[str, Any]:
        """The fields that are set, as plain values."""
        return {name: v for name, v in msgspec.structs.asdict(self).items() if v is not None}

    def file_options(self) -> dict[str, Any]:
        return {name: value for name, value in self.given().items() if name in _FILE_OPTIONS}

    def arguments(self) -> dict[str, Any]:
        """The fields that state the problem, with their text read."""
        arguments = {}
        for name, value in self.given().items():
            if name == "title" or (self.file and name in _FILE_OPTIONS):
                continue
            option = options_of(type(self))[name].option
            try:
                arguments[name] = value if self.file and option.names_column else option.read(value)
            except ValueError as error:
                raise InputError(f"{name}=: {error}") from None
        return arguments

    def compute(self, open_file: Callable[[], Table]) -> Result:
        result: Result = self.call_form(self.arguments(), open_file)
        return result

    def call_form(self, arguments: dict[str, Any], open_file: Callable[[], Table]) -> Any:
        """Call the form that fits. The file is opened only once all else is in order."""
        form = self._form_for(arguments)
        if self.file:
            arguments["file"] = open_file()
        return form.function(**{form.parameters[name]: v for name, v in arguments.items()})

    def _form_for(self, given: Mapping[str, Any]) -> Form:
        form = min(self.forms, key=lambda form: [len(faults) for faults in form.faults(given)])
        strays, missing = form.faults(given)
        if strays:
            raise InputError(f"{_listed(strays)} cannot be used with {_listed(form.needs)}")
        if missing:
            lacks = [f.faults(given)[1] for f in self.forms if not f.faults(given)[0]]
            fitting = [names for names in lacks if not any(set(o) < set(names) for o in lacks)]
            raise InputError(
                f"{command_of(type(self))} needs {'; or '.join(map(_listed, fitting))}"
            )
        return form


def _listed(names: list[str]) -> str:
    *others, last = [f"{name}=" for name in names]
    return f"{', '.join(others)} and {last}" if others else last


def command_of(kind: type[Analysis]) -> str:
    return str(kind.__struct_config__.tag)


@dataclass(frozen=True)
class Field:
    option: Option
    flag: str
    annotation: Any

    @property
    def choices(self) -> tuple[str, ...]:
        """The values allowed, if the field is a choice among words."""
        first, *others = get_args(self.annotation)
        return get_args(first) if get_origin(first) is Literal and len(others) == 1 else ()


@cache
def options_of(kind: type[Analysis]) -> dict[str, Field]:
    """A command's fields by name, the most particular to it first."""
    hints = get_type_hints(kind, include_extras=True)
    fields = {}
    for owner in kind.__mro__:
        for name in inspect.get_annotations(owner):
            if name in kind.__struct_fields__:
                (option,) = hints[name].__metadata__
                flag = "FILE" if option.shape == "positional" else "--" + name.replace("_", "-")
                fields[name] = Field(option, option.flag or flag, hints[name].__origin__)
    return fields
