"""Running analyses, from wherever they were stated."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial

from bayesbox.cli.notes import Note
from bayesbox.cli.specification import Analysis
from bayesbox.display.result import Result
from bayesbox.tabular import Table, read_table


@dataclass(frozen=True)
class Outcome:
    analysis: Analysis
    result: Result
    messages: tuple[str, ...]
    """Lines for standard error, which the result's own text does not hold."""


class Runner:
    """Runs analyses one after another. Neighbours that share a data file read it once."""

    def __init__(self) -> None:
        self._read_file: Callable[..., Table] = lru_cache(maxsize=1)(read_table)
        self._read_stdin: Callable[..., Table] = lru_cache(maxsize=1)(read_table)

    def run(self, analysis: Analysis) -> Outcome:
        read = self._read_stdin if analysis.file == "-" else self._read_file
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            result = analysis.compute(partial(read, analysis.file, **analysis.file_options()))
        messages = [f"{'Note' if w.category is Note else 'Warning'}: {w.message}" for w in caught]
        return Outcome(analysis, result, tuple(dict.fromkeys(messages)))
