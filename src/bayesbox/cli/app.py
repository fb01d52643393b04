"""The `bayesbox` program: a command for each kind of analysis, and `run` for a file of them."""

import inspect
import io
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

import click

from bayesbox.cli import saved
from bayesbox.cli.commands import COMMANDS
from bayesbox.cli.output import FORMATS, Destination
from bayesbox.cli.runner import Runner
from bayesbox.cli.specification import Analysis, Field, options_of
from bayesbox.display.render import visible
from bayesbox.errors import InputError
from bayesbox.version import __version__

_INTERRUPTED = 130
_ADVICE = re.compile(r"\b(\w+)=(?:\(((?:[^()]|\([^()]*\))+)\)|True\b(?!\))|(?=[\s,:;]|\.(?!\d)|$))")
"""An option as the library names it: `name=`, `name=True` or `name=(first, second)`."""


class _Program(click.Group):
    """Turns every fault that a user can cause into one line on standard error."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def main(self, *args: Any, **kwargs: Any) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        return super().main(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.exit(_INTERRUPTED)
        except RuntimeError as error:
            if str(error) != "Query interrupted":  # how DuckDB reports Ctrl-C
                raise
            ctx.exit(_INTERRUPTED)
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:
            message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        except MemoryError:
            message = "there is not enough memory for this; split it into smaller batches"
        except ValueError as error:
            message = str(error)
        raise click.ClickException(visible(message))


@click.group(
    cls=_Program, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(__version__, prog_name="bayesbox", message="%(prog)s %(version)s")
def main() -> None:
    """Bayesian updating and Bayes factors with any prior.

    \b
    Examples:
      bayesbox update --prior "Discrete([0, .2, .4, .6, .8, 1])" --data HHTT
      bayesbox compare --help
    """


def _output_options() -> list[click.Parameter]:
    return [
        click.Option(
            ["--format"],
            type=click.Choice(FORMATS),
            help="Text by default, or what the suffix of --output implies.",
        ),
        click.Option(
            ["--output", "-o"],
            type=click.Path(dir_okay=False, readable=False, writable=True, path_type=Path),
            callback=lambda _context, _option, path: None if path == Path("-") else path,
            help="Write to this file, and not to standard output.",
        ),
    ]


def _parameter(name: str, field: Field) -> click.Parameter:
    option = field.option
    if option.shape == "positional":
        return click.Argument([name], required=False, metavar=option.metavar)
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


def _by_name(field: Field, assignments: tuple[str, ...]) -> dict[str, str] | str:
    """The NAME=VALUE pairs of a repeated option, or its one value if the field allows that."""
    if str in get_args(field.annotation) and not re.match(r"\w+=", assignments[-1]):
        return assignments[-1]
    values: dict[str, str] = {}
    for assignment in assignments:
        name, _, value = map(str.strip, assignment.partition("="))
        if not name or not value or name.count("(") != name.count(")"):
            raise InputError(f"{field.flag} takes {field.option.metavar}; got {assignment!r:.80}")
        if name in values:
            raise InputError(f"{field.flag} gives {name!r} twice")
        values[name] = value
    return values


def _spell_as_options(message: str, fields: Mapping[str, Field]) -> str:
    """The library's advice, such as "give levels=", in the words of the command line."""

    def respell(advice: re.Match[str]) -> str:
        name = advice[1]
        values = [part.strip("() ").replace(" ", "-") for part in (advice[2] or "").split(",")]
        if name == "data" and name not in fields:
            return "FILE"
        if name not in fields:
            return advice[0]
        return " ".join([fields[name].flag, *values]).strip()

    return _ADVICE.sub(respell, message)


def _command(name: str, kind: type[Analysis]) -> click.Command:
    fields = options_of(kind)

    def analyse(format: str | None, output: Path | None, **options: Any) -> None:
        entry = {
            key: _by_name(fields[key], value) if fields[key].option.shape == "named" else value
            for key, value in options.items()
            if value not in (None, ())
        }
        analysis = saved.from_builtins({"command": name, **entry})
        destination = Destination(format, output)
        destination.protect([analysis.file])
        try:
            outcome = Runner().run(analysis)
        except ValueError as error:
            raise InputError(_spell_as_options(str(error), fields)) from None
        destination.write([outcome])

    parameters = [_parameter(key, field) for key, field in fields.items()] + _output_options()
    help = inspect.cleandoc(kind.__doc__ or "").replace("\nExamples:", "\n\b\nExamples:")
    return click.Command(name, callback=analyse, params=parameters, help=help)


for _name, _kind in COMMANDS.items():
    main.add_command(_command(_name, _kind))


@main.command(params=_output_options())
@click.argument("file", type=click.Path(path_type=Path))
def run(file: Path, format: str | None, output: Path | None) -> None:
    """Run the analyses saved in a file.

    FILE is TOML, or the JSON output of an earlier run. An analysis has its command's options as
    keys. Data files are found from the folder of FILE.

    \b
    Example:
      bayesbox run coin.toml

    \b
    where coin.toml holds:
      version = 1
      [[analysis]]
      command = "update"
      prior = "Beta(1, 1)"
      data = "HHTT"
    """
    analyses = saved.load(file)
    destination = Destination(format, output)
    destination.protect([file, *(analysis.file for analysis in analyses)])
    runner = Runner()
    outcomes = []
    for position, analysis in enumerate(analyses, 1):
        with saved.at(saved.place(file, position, len(analyses))):
            outcomes.append(runner.run(analysis))
    destination.write(outcomes)
