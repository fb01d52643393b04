"""How bayesbox says no: an error for one problem, a status and one warning for a batch."""

import sys
import warnings
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

Statuses = NDArray[np.uint8]


class InputError(ValueError):
    """An argument breaks a rule. The message names the argument, the rule and the way out."""


class NoAnswerError(ValueError):
    """The input is well formed, but no trustworthy answer can be given for it."""


class BatchWarning(UserWarning):
    """Some problems in a batch have no answer. They are NaN, and `status` says why."""


class Status(IntEnum):
    """Why a problem has no answer. Of two, the larger is nearer the cause, and is reported."""

    OK = 0
    IMPOSSIBLE_DATA = 1
    NOT_CONVERGED = 2
    DIVERGENT = 3
    UNDERFLOW = 4
    UNDEFINED = 5
    PERFECT_FIT = 6
    NO_SPREAD = 7
    TOO_FEW_VALUES = 8
    MISSING = 9

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", " ")


_EXPLANATIONS = {
    Status.IMPOSSIBLE_DATA: (
        "the data have probability 0 under every hypothesis, so there is no posterior; check the"
        " priors, or use from_log if a function of your own underflows"
    ),
    Status.NOT_CONVERGED: (
        "the integral could not be held to 1%; if the prior or likelihood is a function of your"
        " own, give its peaks or kinks as hints"
    ),
    Status.DIVERGENT: "the integral is infinite; use a prior with lighter tails, or truncate it",
    Status.UNDERFLOW: (
        "a function of your own underflows where the posterior lies; give its log with from_log"
    ),
    Status.UNDEFINED: (
        "the prior or likelihood is NaN or infinite inside the prior's range; check the function,"
        " or truncate the prior to where it is defined"
    ),
    Status.PERFECT_FIT: "the data fit perfectly, so there is no noise to weigh the effect against",
    Status.NO_SPREAD: "the values have no spread beyond rounding error, so the test is undefined",
    Status.TOO_FEW_VALUES: "too few values are left for this test once missing ones are dropped",
    Status.MISSING: "a summary statistic is missing (NaN)",
}


def status_labels(status: Statuses) -> NDArray[np.object_] | str:
    """Status codes as words: a string for one problem, an array for a batch."""
    labels: NDArray[np.object_] | str = np.array([s.label for s in Status], dtype=object)[status]
    return labels


def report_failures(status: Statuses) -> None:
    """Raise if a single problem failed; warn once if part of a batch did."""
    if not status.any():
        return
    if status.ndim == 0:
        raise NoAnswerError(_EXPLANATIONS[Status(int(status))])
    counts = np.bincount(status.ravel())
    causes = [
        f"{count} {Status(code).label} ({_EXPLANATIONS[Status(code)]})"
        for code, count in enumerate(counts)
        if code and count
    ]
    message = f"{counts[1:].sum()} of {status.size} problems have no answer and are NaN: "
    warnings.warn(message + ", ".join(causes), BatchWarning, stacklevel=_callers_stacklevel())


def _callers_stacklevel() -> int:
    """The depth of the first frame outside bayesbox, so that a warning names the user's line."""
    level, frame = 1, sys._getframe(1)
    # Decorators from NumPy and functools put frames of their own among ours.
    ours = ("bayesbox.", "numpy.", "functools")
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(ours):
        level, frame = level + 1, frame.f_back
    return level
