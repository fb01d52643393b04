"""Distributions over finitely many hypotheses."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayesbox import checks
from bayesbox.display.calls import call_text
from bayesbox.distributions.base import Distribution
from bayesbox.errors import InputError
from bayesbox.numerics.parts import Atoms, Parts

NORMALIZE = "Pass normalize=True to rescale them"


class Point(Distribution):
    """All the probability at one value. An array of values is a batch of such priors.

    >>> Point(0.5)
    Point(0.5)
    """

    def __init__(self, value: ArrayLike) -> None:
        self.value = checks.finite("value", value)

    def _parts(self) -> Parts:
        return Parts(Atoms.of(self.value[..., None], np.zeros(1)))

    def text(self, brief: bool) -> str:
        return call_text(brief, "Point", self.value)


class Discrete(Distribution):
    """Finitely many values, equally probable by default. Leading axes make a batch.

    >>> print(Discrete([1, 2, 3], [2, 1, 1], normalize=True).mean())
    1.75
    """

    def __init__(
        self, values: ArrayLike, probabilities: ArrayLike | None = None, *, normalize: bool = False
    ) -> None:
        try:
            values = checks.numbers("values", values)
        except InputError as error:
            raise InputError(f"{error}. For names, or a dict, use Categorical") from None
        self.values = np.atleast_1d(checks.finite("values", values))
        count = self.values.shape[-1]
        checks.require(count > 0, "values must hold at least one hypothesis")
        self.probabilities = (
            None
            if probabilities is None
            else checks.weights(
                "probabilities", probabilities, normalize=normalize, remedy=NORMALIZE
            )
        )
        if self.probabilities is not None:
            given = self.probabilities.shape
            checks.require(
                given[-1] == count,
                "values and probabilities must be equally many",
                count,
                given[-1],
            )
            checks.batch_shape(values=self.values.shape, probabilities=given)

    def _parts(self) -> Parts:
        count = self.values.shape[-1]
        if self.probabilities is None:
            return Parts(Atoms.of(self.values, np.broadcast_to(-np.log(count), count)))
        return Parts(Atoms.of(self.values, np.log(self.probabilities)))

    def text(self, brief: bool) -> str:
        return call_text(brief, "Discrete", self.values, self.probabilities)


class Categorical(Distribution):
    """Named hypotheses with their probabilities.

    >>> Categorical({"fair": 0.9, "loaded": 0.1}).mode()
    'fair'
    """

    def __init__(self, probabilities: Mapping[Any, ArrayLike], *, normalize: bool = False) -> None:
        if not isinstance(probabilities, Mapping) or not probabilities:
            raise InputError("a Categorical takes a dict from each hypothesis to its probability")
        self.labels = tuple(probabilities)
        self.probabilities = checks.named_weights(
            "probabilities", probabilities, normalize=normalize, remedy=NORMALIZE
        )

    def _parts(self) -> Parts:
        log_weights = np.log(self.probabilities)
        if all(map(_is_quantity, self.labels)):
            return Parts(Atoms.of(checks.finite("hypotheses", self.labels), log_weights))
        return Parts(Atoms.of(np.arange(len(self.labels), dtype=float), log_weights, self.labels))

    def text(self, brief: bool) -> str:
        by_label = zip(self.labels, np.moveaxis(self.probabilities, -1, 0), strict=True)
        return call_text(brief, "Categorical", dict(by_label))


def _is_quantity(label: object) -> bool:
    """Whole numbers too long for a double are identifiers, which rounding would confuse."""
    if isinstance(label, int | np.integer):
        return not isinstance(label, bool) and abs(int(label)) <= 2**53
    return isinstance(label, Real)
