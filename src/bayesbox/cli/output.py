"""Where outcomes go: standard output or a file, a plot and a report."""

import errno
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from bayesbox.cli import formats, saved
from bayesbox.cli.notes import collecting, notes_of, tell
from bayesbox.cli.runner import Outcome
from bayesbox.display.document import Heading
from bayesbox.display.files import replacing
from bayesbox.display.plots import plot_format, save_plot
from bayesbox.display.render import visible
from bayesbox.display.result import Result
from bayesbox.errors import InputError
from bayesbox.reporting import report
from bayesbox.tabular.progress import progress

T = TypeVar("T")

_BY_SUFFIX = {".csv": "csv", ".json": "json", ".md": "markdown", ".tex": "latex"}
_PAGES = (".html", ".htm")
_NOT_OUTPUT = {
    **dict.fromkeys(_PAGES, "use --report for a page"),
    **dict.fromkeys((".png", ".svg", ".pdf"), "use --plot for a picture"),
    **dict.fromkeys((".xlsx", ".xls", ".ods", ".tsv", ".parquet", ".gz"), "use .csv for a table"),
}


@dataclass(frozen=True)
class Destination:
    """The options that say what to write. By default the format follows the output's suffix."""

    format: str | None
    output: Path | None
    plot: Path | None
    report: Path | None
    explain: bool

    @property
    def _format(self) -> str:
        return self.format or _BY_SUFFIX.get(_suffix(self.output), "text")

    def check(self, inputs: Iterable[str | Path | None]) -> None:
        """Refuse, before any work, what cannot be written. The input "-" is standard input."""
        if not self.format and (advice := _NOT_OUTPUT.get(_suffix(self.output))):
            raise InputError(f"--output cannot write {_suffix(self.output)} files; {advice}")
        if self.plot:
            plot_format(self.plot)
        if self.report and _suffix(self.report) not in _PAGES:
            raise InputError(f"a report's file must end in .html; got {str(self.report)!r}")
        if self.explain and self._format == "csv":
            raise InputError("CSV has no place for --explain; choose another --format")
        taken = {_identity(0 if path == "-" else path): "an input" for path in inputs if path}
        files = {"--output": self.output, "--plot": self.plot, "--report": self.report}
        for flag, path in files.items():
            if path is None or (path.exists() and not path.is_file()):
                continue
            if not path.parent.is_dir():
                raise FileNotFoundError(errno.ENOENT, "its folder does not exist", str(path))
            if owner := taken.get(_identity(path)):
                raise InputError(f"{flag} {path} is also {owner}; choose another name")
            taken[_identity(path)] = f"the file of {flag}"

    def write(self, outcomes: Sequence[Outcome]) -> None:
        """No file takes its place until all of them are complete."""
        with collecting() as messages, progress("Writing"), ExitStack() as drafts:
            if self.explain:
                workings = _where_possible(outcomes, "--explain", lambda o: o.basis.explain())
                outcomes = [replace(o, working=workings.get(i)) for i, o in enumerate(outcomes)]
            if self.plot:
                results = _where_possible(outcomes, "--plot", _plottable)
                save_plot(list(results.values()), drafts.enter_context(replacing(self.plot)))
            if self.report:
                report(
                    _by_title(outcomes),
                    drafts.enter_context(replacing(self.report)),
                    specification=saved.to_toml([o.analysis for o in outcomes], self.report.parent),
                )
            if self.output:
                draft = drafts.enter_context(replacing(self.output))
                with draft.open("w", encoding="utf-8") as out:
                    formats.write(outcomes, out, self._format, self.output.parent)
        if not self.output:
            with collecting() as printing:
                formats.write(outcomes, sys.stdout, self._format, Path())
            sys.stdout.flush()
            messages += printing
        for line in dict.fromkeys([*self._messages(outcomes), *messages]):
            print(visible(line), file=sys.stderr)

    def _messages(self, outcomes: Sequence[Outcome]) -> Iterable[str]:
        for outcome in outcomes:
            notes = notes_of(outcome.basis) if self._format == "csv" else []
            for line in [*outcome.messages, *(f"Note: {note}" for note in notes)]:
                yield f"{line} ({outcome.title})" if outcome.title else line


def _suffix(path: Path | None) -> str:
    return path.suffix.lower() if path else ""


def _identity(file: str | Path | int) -> object:
    """What is equal for two names of one file, whether or not it exists yet."""
    try:
        status = os.stat(file)
    except OSError:
        return os.path.realpath(str(file))
    return status.st_dev, status.st_ino


def _where_possible(
    outcomes: Sequence[Outcome], flag: str, make: Callable[[Outcome], T]
) -> dict[int, T]:
    """By position. One analysis with nothing to show is no reason to refuse the others."""
    made, reasons = {}, []
    for position, outcome in enumerate(outcomes):
        try:
            made[position] = make(outcome)
        except InputError as reason:
            reasons.append((outcome.title, reason))
    if not made:
        raise InputError(f"{flag}: {reasons[0][1]}")
    tell(f"{flag} leaves out {title}: {reason}" for title, reason in reasons)
    return made


def _plottable(outcome: Outcome) -> Result:
    if not outcome.result.charts():
        raise InputError("this result has nothing to plot")
    return outcome.result


def _by_title(outcomes: Sequence[Outcome]) -> dict[str, Result]:
    """The parts of a report: each analysis, and after it the study or table made from it."""
    parts: dict[str, Result] = {}
    for outcome in outcomes:
        for result in outcome.results:
            title = outcome.title if result is outcome.basis else _heading(result)
            while title in parts:
                title += " "  # a key of its own, which reads the same
            parts[title] = result
    return parts


def _heading(result: Result) -> str:
    first = result.describe()[0]
    return first.text if isinstance(first, Heading) else "Its terms"
