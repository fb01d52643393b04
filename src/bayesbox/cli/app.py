"""The `bayesbox` program: a command for each kind of analysis, and `run` for a file of them."""

import inspect
import io
import sys
from pathlib import Path
from typing import Any

import click

from bayesbox.cli import saved
from bayesbox.cli.commands import COMMANDS
from bayesbox.cli.options import Command, entry_of, output_options, spell_as_options
from bayesbox.cli.output import Destination
from bayesbox.cli.runner import Runner
from bayesbox.cli.specification import Analysis, options_of
from bayesbox.display.render import visible
from bayesbox.errors import InputError
from bayesbox.version import __version__

_INTERRUPTED = 130
_ELSEWHERE = {
    "sensitivity": "add --sensitivity to the command of a test or a comparison",
    "sequential": "add --sequential to the command of a test, or plan one with design --looks",
    **dict.fromkeys(["many", "many-tests", "fdr"], "add --fdr 0.05 to a batch of tests"),
    **dict.fromkeys(["power", "sample-size"], "use the command design, with --n or --power"),
    **{name: f"add --{name} to any command" for name in ("plot", "report", "explain")},
}
"""What people may take for commands."""


class _Program(click.Group):
    """Turns every fault that a user can cause into one line on standard error."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _ELSEWHERE:
            ctx.fail(f"No such command {cmd_name!r}: {_ELSEWHERE[cmd_name]}.")
        return super().get_command(ctx, cmd_name)

    def main(self, *args: Any, **kwargs: Any) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        return super().main(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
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
      bayesbox ttest scores.csv --value score --group arm --report scores.html
      bayesbox ttest --t 2.5 --n1 30 --sensitivity --plot widths.png
      bayesbox compare --help
    """


def _command(name: str, kind: type[Analysis]) -> click.Command:
    fields = options_of(kind)

    def analyse(**values: Any) -> None:
        analysis = saved.from_builtins({"command": name, **entry_of(values, fields)})
        destination = Destination(**{key: v for key, v in values.items() if key not in fields})
        destination.check([analysis.file])
        try:
            outcome = Runner().run(analysis)
        except ValueError as error:
            raise InputError(spell_as_options(str(error), fields)) from None
        destination.write([outcome])

    help = inspect.cleandoc(kind.__doc__ or "").replace("\nExamples:", "\n\b\nExamples:")
    return Command(name, fields, callback=analyse, help=help)


for _name, _kind in COMMANDS.items():
    main.add_command(_command(_name, _kind))


@main.command(params=output_options())
@click.argument("file", type=click.Path(path_type=Path))
def run(file: Path, **output: Any) -> None:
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
    destination = Destination(**output)
    destination.check([file, *(analysis.file for analysis in analyses)])
    runner = Runner()
    outcomes = []
    for position, analysis in enumerate(analyses, 1):
        with saved.at(saved.place(file, position, len(analyses))):
            title = f"Analysis {position}" if len(analyses) > 1 else ""
            outcomes.append(runner.run(analysis, default_title=title))
    destination.write(outcomes)
