"""How large a Bayes factor must be to count as evidence, for each hypothesis."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bayesbox import checks
from bayesbox.display.numbers import format_number
from bayesbox.errors import InputError

Thresholds = float | Mapping[str, float]

_TIE = 1e-8
"""Counts often give a Bayes factor that equals a threshold, and rounding must not decide those."""


def single(name: str, value: Any) -> float:
    """One number, where a batch has no meaning."""
    array = checks.bound(name, value)
    if array.ndim:
        raise InputError(f"{name} must be a single number; got an array of shape {array.shape}")
    return float(array)


@dataclass(frozen=True)
class Threshold:
    """The evidence is for H1 when BF10 ≥ `h1`, and for H0 when BF01 ≥ `h0`."""

    h1: float
    h0: float

    @classmethod
    def of(cls, given: Thresholds, pair: tuple[str, str] = ("H1", "H0")) -> Self:
        """From one number for both hypotheses, or a dict with a number for each."""
        if isinstance(given, Mapping) and set(given) == set(pair):
            values = [given[name] for name in pair]
        elif isinstance(given, Mapping) or np.ndim(given):
            example = dict(zip(pair, (10, 3), strict=True))
            raise InputError(
                f"threshold must be a number, or a dict such as {example}; got {given!r:.80}"
            )
        else:
            values = [given, given]
        checked = [single("threshold", value) for value in values]
        for value in checked:
            remedy = "Give the Bayes factor in favour of the hypothesis: 10 rather than 1/10"
            checks.require(value > 1 + 1e-6, "threshold must exceed 1", value, remedy=remedy)
        return cls(*checked)

    @property
    def levels(self) -> tuple[float, float]:
        """The values of log BF10 that part H1, no verdict and H0."""
        return math.log(self.h1) - _TIE, _TIE - math.log(self.h0)

    def verdict(self, log_bf10: ArrayLike) -> NDArray[np.int8]:
        """1 for H1, −1 for H0, and 0 for neither."""
        upper, lower = self.levels
        logs = np.asarray(log_bf10)
        return np.subtract(logs > upper, logs < lower, dtype=np.int8)

    def text(self, pair: tuple[str, str] = ("H1", "H0")) -> str:
        rules = [
            f"{format_number(value)} for {name}" if value < math.inf else f"none for {name}"
            for name, value in zip(pair, (self.h1, self.h0), strict=True)
        ]
        return "a Bayes factor of " + ", and ".join(rules)
