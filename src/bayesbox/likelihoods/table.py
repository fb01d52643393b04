"""A likelihood given hypothesis by hypothesis."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from bayesbox import checks
from bayesbox.checks import Array
from bayesbox.display.calls import call_text, value_text
from bayesbox.errors import InputError
from bayesbox.likelihoods.base import Likelihood
from bayesbox.numerics.batch import Vectors
from bayesbox.numerics.kernel import Curve, Kernel, Landmark, Points
from bayesbox.numerics.kernels.families import ZERO
from bayesbox.numerics.lookup import count_below, snapped


class Table(Likelihood):
    """The probability of the data under each hypothesis. These need not sum to 1.

    >>> Table({"Bowl 1": 0.75, "Bowl 2": 0.5})
    Table({'Bowl 1': 0.75, 'Bowl 2': 0.5})
    """

    def __init__(self, probabilities: Mapping[Any, ArrayLike]) -> None:
        if not isinstance(probabilities, Mapping) or not probabilities:
            raise InputError("a Table takes a dict from each hypothesis to the data's probability")
        self._entries = {
            key: checks.non_negative(f"the likelihood of {key!r}", value)
            for key, value in probabilities.items()
        }
        checks.batch_shape(**{repr(key): value.shape for key, value in self._entries.items()})

    def _curve(self) -> Curve:
        logs = tuple(np.log(value) for value in self._entries.values())
        return Curve((_TableKernel(list(self._entries), logs),), ZERO, ZERO)

    def text(self, brief: bool) -> str:
        return call_text(brief, "Table", self._entries)


@dataclass(frozen=True)
class _TableKernel(Kernel):
    keys: list[Any]
    logs: tuple[Array, ...]

    def log_shape(self, theta: Points, reference: Array) -> Array:
        positions = [index for index, key in enumerate(self.keys) if isinstance(key, Real)]
        if not positions:
            self._refuse(theta.value.flat[0])
        positions.sort(key=self.keys.__getitem__)
        keys = Vectors.along_last_axis(np.array([self.keys[i] for i in positions], dtype=float))
        values = snapped(keys, theta.value)
        found = np.minimum(count_below(keys, values), keys.length - 1)
        if (is_absent := keys.at(found) != values).any():
            self._refuse(values[is_absent][0])
        logs = np.stack(np.broadcast_arrays(*[self.logs[i] for i in positions]), axis=-1)
        return Vectors.along_last_axis(logs).at(found)

    def log_at_labels(self, labels: Sequence[Hashable]) -> Array:
        by_key = dict(zip(self.keys, self.logs, strict=True))
        logs = [by_key[label] if label in by_key else self._refuse(label) for label in labels]
        return np.stack(np.broadcast_arrays(*logs)).reshape(len(labels), -1)

    def landmarks(self) -> list[Landmark]:
        return []

    def surveyed(self, lower: Array, upper: Array) -> NoReturn:
        raise InputError(
            "a Table gives the likelihood of a few hypotheses, so the prior must be finite too;"
            " use Discrete or Categorical, or give the likelihood as Custom"
        )

    def _refuse(self, hypothesis: object) -> NoReturn:
        raise InputError(
            f"the Table has no likelihood for the hypothesis {value_text(hypothesis, False)};"
            f" it has {value_text(self.keys, True)}{checks.suggestion(hypothesis, self.keys)}"
        )
