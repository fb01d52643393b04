"""Numbers as short text that does not mislead: no false 0, 1 or inf, and no endless table."""

import math
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

DIGITS = 4
ELLIPSIS = "…"
EVIDENCE_GRADES = {1: "anecdotal", 3: "moderate", 10: "strong", 30: "very strong", 100: "extreme"}
"""The conventional word for a Bayes factor above each bound."""

_ALMOST_ONE = "> 0." + "9" * DIGITS
_LARGEST_LOG = 700.0
_LARGEST_LOG_WITH_DIGITS = 1e11
"""Past this, rounding in a log reaches the printed digits of its exponential."""


def format_number(x: float, *, digits: int = DIGITS) -> str:
    """A number to four significant digits.

    >>> format_number(1 / 6), format_number(2.0), format_number(123456.0)
    ('0.1667', '2', '1.235e+05')
    """
    return "NaN" if math.isnan(x) else f"{x + 0.0:.{digits}g}"  # adding 0 turns -0 into 0


def format_distinct(values: Iterable[float]) -> list[str]:
    """Numbers with as many digits as it takes to tell them apart, such as an interval's ends.

    >>> format_distinct([0.5, 0.500001])
    ['0.5', '0.500001']
    """
    values = list(values)
    for digits in range(DIGITS, 18):
        texts = [format_number(value, digits=digits) for value in values]
        if len(set(texts)) == len({format_number(value, digits=17) for value in values}):
            break
    return texts


def format_from_log(log_x: float) -> str:
    """exp(log_x), even where a double would overflow or underflow.

    >>> format_from_log(0.0), format_from_log(-5000.0)
    ('1', '3.37e-2172')
    """
    if not _LARGEST_LOG < abs(log_x) < math.inf:
        # Rounding in the log must not decide a tie, such as 1/64 to four digits.
        return format_number(float(f"{math.exp(log_x):.11g}"))
    power = log_x / math.log(10)
    if abs(log_x) > _LARGEST_LOG_WITH_DIGITS:
        return f"10^({format_number(power)})"
    exponent = math.floor(power)
    mantissa = format_number(10 ** (power - exponent))
    return f"1e{exponent + 1:+d}" if mantissa == "10" else f"{mantissa}e{exponent:+d}"


def format_probability(p: float) -> str:
    """A probability, which reads as 1 only if it is 1.

    >>> format_probability(0.25), format_probability(0.999999), format_probability(1.0)
    ('0.25', '> 0.9999', '1')
    """
    text = format_number(p)
    return _ALMOST_ONE if text == "1" and p < 1 else text


def format_log_probability(log_p: float, *, certain: bool = False) -> str:
    """A probability given by its log. It reads as 1 only if `certain`: no rival is possible.

    >>> format_log_probability(-1000.0), format_log_probability(0.0)
    ('5.076e-435', '> 0.9999')
    """
    text = format_from_log(log_p)
    return _ALMOST_ONE if text == "1" and not certain else text


def format_probabilities(log_p: NDArray[np.float64]) -> list[str]:
    """The probabilities of rival hypotheses, given by their logs.

    >>> format_probabilities(np.array([0.0, -np.inf])), format_probabilities(np.array([0.0, -50]))
    (['1', '0'], ['> 0.9999', '1.929e-22'])
    """
    certain = int(np.count_nonzero(log_p > -np.inf)) == 1
    return [format_log_probability(value, certain=certain) for value in log_p]


def format_error(error: float) -> str:
    """An error estimate to one digit, rounded up so that it promises no more than was reached.

    >>> format_error(2.1e-10), format_error(0.0)
    ('3e-10', '0')
    """
    if not 0 < error < math.inf:
        return format_number(error)
    mantissa, exponent = f"{error:.6e}".split("e")
    return format_number(float(f"{math.ceil(float(mantissa))}e{exponent}"))


def shown_rows(n: int, *, keep: Iterable[int] = (), limit: int = 20) -> list[int]:
    """Which of n rows to print: all if they are few, and otherwise both ends and those in `keep`.

    >>> shown_rows(1000, keep=[500], limit=8)
    [0, 1, 500, 998, 999]
    """
    if n <= limit:
        return list(range(n))
    ends = max(limit // 4, 1)
    return sorted({*range(ends), *map(int, keep), *range(n - ends, n)})


def abridged(
    n: int, cells: Callable[[int], Sequence[str]], *, keep: Iterable[int] = (), limit: int = 20
) -> list[Sequence[str]]:
    """The `shown_rows` of a table, made by `cells(index)`, with a row of "…" for each gap.

    >>> abridged(100, lambda i: [str(i)], limit=4)
    [['0'], ['…'], ['99']]
    """
    rows: list[Sequence[str]] = []
    previous = -1
    for index in shown_rows(n, keep=keep, limit=limit):
        if index > previous + 1:
            rows.append([ELLIPSIS] * len(rows[-1]))
        rows.append(cells(index))
        previous = index
    return rows
