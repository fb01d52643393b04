"""The ways in which a command's fields can make a call to the library."""

import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from bayesbox.analyses.effect import EffectTest
from bayesbox.cli import typed
from bayesbox.errors import InputError
from bayesbox.tabular import Table, read_columns

Call = partial[Any]
"""A function of the library with all its arguments, not yet called."""

_NO_DEFAULT = inspect.Parameter.empty


class Form:
    """One way to state an analysis: a library function, and which fields feed which parameters.

    A field feeds the parameter of its own name unless `parameters` says otherwise. A form needs
    the fields whose parameters have no default, any in `needs`, and `file` if `parameters`
    names it.
    """

    def __init__(self, function: Callable[..., Any], *needs: str, **parameters: str) -> None:
        self.function = function
        every = inspect.signature(function).parameters
        signature = {name: p for name, p in every.items() if p.kind is not p.VAR_KEYWORD}
        fields = {parameter: name for name, parameter in parameters.items()}
        self.parameters = {fields.get(parameter, parameter): parameter for parameter in signature}
        required = [n for n, p in self.parameters.items() if signature[p].default is _NO_DEFAULT]
        file = ["file"] if "file" in parameters else []
        self.needs = list(dict.fromkeys([*file, *required, *needs]))

    def faults(self, given: Collection[str]) -> tuple[list[str], list[str]]:
        """The fields that are given but do not belong, and those that are missing."""
        strays = [name for name in given if name not in self.parameters]
        return strays, [name for name in self.needs if name not in given]

    def bind(self, arguments: Mapping[str, Any]) -> Call:
        return partial(
            self.function, **{self.parameters.get(n, n): v for n, v in arguments.items()}
        )


class RowByRow(Form):
    """Summary statistics from a file that has a row for each test, labelled by the `by` columns.

    Each of the function's positional parameters is a column, or one whole number for all rows.
    """

    def __init__(self, function: Callable[..., EffectTest]) -> None:
        super().__init__(function, "file")
        self.parameters |= {"file": "file", "by": "by"}
        signature = inspect.signature(function).parameters
        self._statistics = [name for name, p in signature.items() if p.kind is not p.KEYWORD_ONLY]

    def bind(self, arguments: Mapping[str, Any]) -> Call:
        return partial(self._test, **arguments)

    def _test(self, file: Table, by: Sequence[str] = (), **values: Any) -> EffectTest:
        given = {name: values[name] for name in self._statistics if name in values}
        names = {k: v for k, v in given.items() if isinstance(v, str) and not v.strip().isdecimal()}
        if not names:
            raise InputError("with file=, at least one statistic must be the name of a column")
        columns = read_columns(file, numbers=list(dict.fromkeys(names.values())), factors=by)
        for name, value in given.items():
            values[name] = columns.numbers[value] if name in names else typed.number(value)
        test = self.function(**values)
        labels = {k: np.array([*f.levels, ""], object)[f.codes] for k, f in columns.factors.items()}
        source = replace(test.source, by=labels, notes=columns.notes)
        return EffectTest(replace(test.observed, source=source), test.hypotheses, test.model_prior)
