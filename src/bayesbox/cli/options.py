"""The fields of an analysis as click's options, and click's values as fields again."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

import click

from bayesbox.cli.formats import FORMATS
from bayesbox.cli.specification import Field
from bayesbox.errors import InputError

_SECTIONS = ("Options", "Studies", "Reading FILE", "Output")
_BRACKETED = r"(?:[^()]|\([^()]*\))+"
_ADVICE = re.compile(
    rf"""\b(?P<name>\w+)=(?:
        \((?P<parts>{_BRACKETED})\)           # levels=(first, second)
        | (?P<items>\['[^\]]*'\]|'[^']*')      # covariates=['age'], or sampling='poisson'
        | (?P<call>[\w.]+\({_BRACKETED}\))    # prior=Normal(0, 1)
        | True\b(?!\))                        # paired=True
        | (?=[\s,:;]|\.(?!\d)|$)              # by=
    )""",
    re.VERBOSE,
)
"""An option as the library names it."""


class Command(click.Command):
    """A command whose help lists its options under headings."""

    def __init__(self, name: str, fields: Mapping[str, Field], **settings: Any) -> None:
        own = [_parameter(key, field) for key, field in fields.items()]
        super().__init__(name, params=own + output_options(), **settings)
        self._sections = {key: field.section for key, field in fields.items()}

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            if error.option_name in ("--data", "--file", "--input") and "file" in self._sections:
                ctx.fail(f"No such option {error.option_name!r}: name the file after {self.name}.")
            raise

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        lines: dict[str, list[tuple[str, str]]] = {section: [] for section in _SECTIONS}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (line := parameter.get_help_record(ctx)):
                lines[self._sections.get(str(parameter.name), "Output")].append(line)
        for section in filter(lines.get, _SECTIONS):
            with formatter.section(section):
                formatter.write_dl(lines[section])


def output_options() -> list[click.Parameter]:
    """The fields of a `Destination`."""
    file = click.Path(dir_okay=False, readable=False, writable=True, path_type=Path)
    return [
        click.Option(
            ["--format"],
            type=click.Choice(FORMATS),
            help="Text by default, or what the suffix of --output implies.",
        ),
        click.Option(
            ["--output", "-o"],
            type=file,
            callback=lambda _context, _option, path: None if path == Path("-") else path,
            help="Write to this file, and not to standard output.",
        ),
        click.Option(["--plot"], type=file, help="Also save a plot: .png, .svg or .pdf."),
        click.Option(
            ["--report"],
            type=file,
            metavar="FILE.html",
            help="Also write a page that can go to a reviewer.",
        ),
        click.Option(["--explain"], is_flag=True, help="Also work through Bayes' rule in steps."),
    ]


def _parameter(name: str, field: Field) -> click.Parameter:
    option = field.option
    if option.shape == "positional":
        choice = click.Choice(field.choices) if field.choices else None
        return click.Argument([name], required=bool(choice), type=choice, metavar=option.metavar)
    settings: dict[str, Any] = {"help": option.help, "metavar": option.metavar}
    if field.choices:
        settings["type"] = click.Choice(field.choices)
    elif field.annotation == bool | None:
        settings.update(is_flag=True, default=None)
    elif field.annotation == int | None:
        settings["type"] = int
    elif option.shape == "tuple":
        settings["nargs"] = len(str(option.metavar).split())
    elif option.shape != "one":
        settings["multiple"] = True
    return click.Option([field.flag, name], **settings)


def entry_of(values: Mapping[str, Any], fields: Mapping[str, Field]) -> dict[str, Any]:
    """The options that were given, as a TOML file would hold them."""
    return {
        key: _by_name(field, values[key]) if field.option.shape == "named" else values[key]
        for key, field in fields.items()
        if values[key] not in (None, ())
    }


def _by_name(field: Field, assignments: tuple[str, ...]) -> dict[str, str] | str:
    """The NAME=VALUE pairs of a repeated option, or its one value if the field allows that."""
    if str in get_args(field.annotation) and not re.match(r"[^(]+=", assignments[-1]):
        if len(assignments) > 1:
            raise InputError(f"{field.flag} takes one value, or NAME=VALUE for each name")
        return assignments[0]
    values: dict[str, str] = {}
    for assignment in assignments:
        name, _, value = map(str.strip, assignment.partition("="))
        if not name or not value or name.count("(") != name.count(")"):
            raise InputError(f"{field.flag} takes {field.option.metavar}; got {assignment!r:.80}")
        if name in values:
            raise InputError(f"{field.flag} gives {name!r} twice")
        values[name] = value
    return values


def spell_as_options(message: str, fields: Mapping[str, Field]) -> str:
    """The library's advice, such as "give levels=", in the words of the command line."""

    def respell(advice: re.Match[str]) -> str:
        name, parts, items, call = advice.groups("")
        words = [part.strip("() ").replace(" ", "-") for part in parts.split(",")]
        values = [f'"{call}"'] if call else words
        if name == "data" and name not in fields:
            return "FILE"
        if name not in fields:
            return advice[0]
        flag = fields[name].flag
        values = [items.strip("[]").replace("', '", f"' {flag} '")] if items else values
        return " ".join([flag, *values]).strip()

    first, must, rest = message.partition(" must ")
    if first in fields and fields[first].option.shape != "positional":
        message = fields[first].flag + must + rest
    return _ADVICE.sub(respell, message)
