"""The summaries that stand between data, in any form, and a test."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayesbox.checks import Array

ROUNDING = 4 * np.finfo(np.float64).eps
"""The relative scatter that a few arithmetic steps leave among values meant to be equal."""


@dataclass(frozen=True)
class Moments:
    """One sample for each problem of a batch.

    The mean is kept as `centre + offset`, so that two means near 1e9 can be subtracted, centres
    first, without loss. `std` divides by n − 1, and is 0 where n < 2. `magnitude` is the largest
    absolute value that went in, which for differences is that of either term.
    """

    n: Array
    centre: Array
    offset: Array
    std: Array
    magnitude: Array

    @property
    def mean(self) -> Array:
        return self.centre + self.offset

    @property
    def has_spread(self) -> NDArray[np.bool_]:
        """Whether the values differ by more than rounding error."""
        return self.std > ROUNDING * self.magnitude

    def __getitem__(self, index: Any) -> "Moments":
        return Moments(**{name: values[index] for name, values in vars(self).items()})


@dataclass(frozen=True)
class Comoments:
    """Complete pairs. Their correlation `r` is NaN where either side has no spread.

    `gap` is 1 − |r|, which keeps its digits where r is too near ±1 to show them.
    """

    x: Moments
    y: Moments
    r: Array
    gap: Array


@dataclass(frozen=True)
class Source:
    """What a result must say about where its summaries came from.

    Attributes:
        dropped: For each problem, the rows (or pairs) left out for a missing value.
        by: For each `by` column, the label of each problem.
        names: What was measured or compared, in order, such as ("len in OJ", "len in VC").
        levels: The labels of the groups, in the order used.
        notes: Sentences on anything else that was skipped, folded or decided.
    """

    dropped: NDArray[np.int64]
    by: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    names: tuple[str, ...] = ()
    levels: tuple[object, ...] = ()
    notes: tuple[str, ...] = ()
