"""An analysis as plain values. Each field is at once a key in a TOML file and a command's option.

A new command is a subclass of `Analysis` with its fields and `forms`, listed in `commands`. Fields
are named after the library's parameters and default to None, so the library's defaults apply.
"""

import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, get_args, get_origin, get_type_hints

import msgspec

from bayesbox.cli import typed
from bayesbox.cli.forms import Call, Form
from bayesbox.display.document import Document
from bayesbox.display.result import Result
from bayesbox.errors import InputError
from bayesbox.tabular import Table

Number = int | float | str | list[Any] | None
Label = str | int | float | bool

FILE_OPTIONS = ("sheet", "encoding", "decimal", "header_row")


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


def several(
    help: str, metavar: str = "COLUMN", read: Callable[[str], Any] = str, flag: str | None = None
) -> Option:
    def read_each(value: str | list[str]) -> list[Any]:
        return [*map(read, [value] if isinstance(value, str) else value)]

    return Option(f"{help} May be repeated.", metavar, read_each, "many", flag)


def named(help: str, metavar: str, read: Callable[[Any], Any], flag: str | None = None) -> Option:
    def read_each(values: Any) -> Any:
        if not isinstance(values, Mapping):
            return read(values)
        return {name: read(value) for name, value in values.items()}

    return Option(help, f"NAME={metavar}", read_each, "named", flag)


ModelPrior = Annotated[
    dict[str, float | str] | None,
    named("A model's prior probability; repeat for each. Equal by default.", "P", typed.number),
]


class Analysis(
    msgspec.Struct, tag_field="command", frozen=True, forbid_unknown_fields=True, omit_defaults=True
):
    """What every command takes. A subclass's docstring is its help, and ends with examples."""

    forms: ClassVar[tuple[Form, ...]]
    lacks: ClassVar[Collection[str]] = ()
    """Inherited fields that mean nothing to this command, and are not offered."""
    passed_on: ClassVar[Collection[str]] = ()
    """Fields that every form takes as `**options`."""
    section: ClassVar[str] = "Reading FILE"
    """The heading, in the help, of the fields that the class itself declares."""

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
        return {name: value for name, value in self.given().items() if name in FILE_OPTIONS}

    def arguments(self) -> dict[str, Any]:
        """The fields that state the problem, with their text read."""
        arguments = {}
        for name, value in self.given().items():
            field = options_of(type(self))[name]
            is_off = field.annotation == bool | None and not value
            if name == "title" or is_off or (self.file and name in FILE_OPTIONS):
                continue
            option = field.option
            try:
                arguments[name] = value if self.file and option.names_column else option.read(value)
            except ValueError as error:
                raise InputError(f"{name}=: {error}") from None
        return arguments

    def compute(self, open_file: Callable[[], Table]) -> tuple[Result, ...]:
        """The result, and then any study or table that is made from it."""
        return (self.call(self.arguments(), open_file)(),)

    def describe(self, results: Sequence[Result]) -> Document:
        """What is printed of the results of `compute`."""
        return [block for result in results for block in result.describe()]

    def call(self, arguments: dict[str, Any], open_file: Callable[[], Table]) -> Call:
        """The call of the form that fits. The file is opened only once all else is in order."""
        form = self._form_for([name for name in arguments if name not in self.passed_on])
        if self.file:
            arguments["file"] = open_file()
        return form.bind(arguments)

    def _form_for(self, given: Collection[str]) -> Form:
        form = min(self.forms, key=lambda form: [len(faults) for faults in form.faults(given)])
        strays, missing = form.faults(given)
        if strays:
            shared = set(form.needs).intersection(*(other.needs for other in self.forms))
            particular = [name for name in form.needs if name not in shared] or form.needs
            raise InputError(f"{listed(strays)} cannot be used with {listed(particular)}")
        if missing:
            lacks = [f.faults(given)[1] for f in self.forms if not f.faults(given)[0]]
            fitting = [names for names in lacks if not any(set(o) < set(names) for o in lacks)]
            common = [name for name in missing if all(name in names for names in fitting)]
            wanted = listed(common) if common else "; or ".join(map(listed, fitting))
            if len(common) == 1 and (choices := options_of(type(self))[common[0]].choices):
                wanted += f", one of {', '.join(choices)}"
            raise InputError(f"{command_of(type(self))} needs {wanted}")
        return form


def listed(names: list[str]) -> str:
    *others, last = [f"{name}=" for name in names]
    return f"{', '.join(others)} and {last}" if others else last


def command_of(kind: type[Analysis]) -> str:
    return str(kind.__struct_config__.tag)


@dataclass(frozen=True)
class Field:
    option: Option
    flag: str
    annotation: Any
    section: str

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
            if name in kind.__struct_fields__ and name not in kind.lacks:
                (option,) = hints[name].__metadata__
                flag = "FILE" if option.shape == "positional" else "--" + name.replace("_", "-")
                section = "Output" if name == "title" else vars(owner).get("section", "Options")
                fields[name] = Field(option, option.flag or flag, hints[name].__origin__, section)
    return fields
