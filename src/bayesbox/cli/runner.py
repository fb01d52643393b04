"""Running analyses, from wherever they were stated."""

import os
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import lru_cache, partial

from bayesbox.cli.notes import collecting
from bayesbox.cli.specification import Analysis
from bayesbox.display.document import Document, Heading
from bayesbox.display.explanation import Explanation
from bayesbox.display.result import Result
from bayesbox.tabular import Table, read_table
from bayesbox.tabular.progress import progress


@dataclass(frozen=True)
class Outcome:
    analysis: Analysis
    title: str
    results: tuple[Result, ...]
    """The analysis itself, and then any study or table that was made from it."""
    messages: tuple[str, ...]
    """Lines for standard error, which the result's own text does not hold."""
    working: Explanation | None = None

    @property
    def basis(self) -> Result:
        return self.results[0]

    @property
    def result(self) -> Result:
        """What was asked for, which gives the rows and the plot."""
        return self.results[-1]

    def describe(self) -> Document:
        working = [Heading("The working"), *self.working.describe()] if self.working else []
        return [*self.analysis.describe(self.results), *working]


class Runner:
    """Runs analyses one after another. Neighbours that share a data file read it once."""

    def __init__(self) -> None:
        self._read_file: Callable[..., Table] = lru_cache(maxsize=1)(read_table)
        self._read_stdin: Callable[..., Table] = lru_cache(maxsize=1)(read_table)

    def run(self, analysis: Analysis, *, default_title: str = "") -> Outcome:
        read = self._read_stdin if analysis.file == "-" else self._read_file
        is_typed_in = analysis.file == "-" and os.isatty(0)
        with collecting() as messages, nullcontext() if is_typed_in else progress("Working"):
            results = analysis.compute(partial(read, analysis.file, **analysis.file_options()))
        return Outcome(analysis, analysis.title or default_title, results, tuple(messages))
