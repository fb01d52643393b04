"""Keep a batch whole when some of its problems have no answer: stand-ins, and a status for each."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bayesbox import checks
from bayesbox.checks import Array
from bayesbox.errors import Status, Statuses
from bayesbox.numerics.parts import ALL_OK


def filled(**figures: tuple[Any, float]) -> tuple[list[Array], Statuses]:
    """Each named figure as an array with its stand-in for NaN, and which problems were missing."""
    arrays = {name: checks.numbers(name, value) for name, (value, _) in figures.items()}
    checks.batch_shape(**{name: array.shape for name, array in arrays.items()})
    known, status = [], ALL_OK
    for array, (_, value) in zip(arrays.values(), figures.values(), strict=True):
        if np.count_nonzero(is_missing := np.isnan(array)):
            array = np.where(is_missing, value, array)
            status = worst(status, {Status.MISSING: is_missing})
        known.append(array)
    return known, status


def stand_in(has_failed: Any, value: float, array: Array) -> Array:
    """The array with a harmless value wherever a problem has failed."""
    return np.where(has_failed, value, array) if np.count_nonzero(has_failed) else array


def worst(status: Statuses, causes: Mapping[Status, Any]) -> Statuses:
    """The status, raised to each cause wherever that holds."""
    for cause, holds in causes.items():
        if np.count_nonzero(holds):
            status = np.maximum(status, holds * np.uint8(cause))
    return status
