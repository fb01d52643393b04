"""From a prior, a direction and a null value or interval to H0 and H1."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Literal, Self, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bayesbox import checks
from bayesbox.checks import Array
from bayesbox.display.calls import value_text
from bayesbox.distributions import Distribution, Point, as_distribution
from bayesbox.distributions.base import Restricted
from bayesbox.errors import InputError
from bayesbox.numerics.kernels.families import INFINITY, ZERO

Alternative = Literal["two-sided", "greater", "less"]
Interval = tuple[ArrayLike, ArrayLike] | None

_ALTERNATIVES = get_args(Alternative)
_AT_ZERO = Point(0)
_RELATIONS = {
    "two-sided": ("differs from", "≠"),
    "greater": ("is greater than", ">"),
    "less": ("is less than", "<"),
}


@dataclass(frozen=True)
class Parameter:
    """What a test is about: its symbol, its range and the prior that it has by default."""

    symbol: str
    domain: tuple[float, float]
    default_prior: Distribution


class Hypotheses(checks.Immutable):
    """The checked options of a test, and the priors `h0` and `h1` that they imply.

    H0 is the point `null`, or the prior inside `null_interval`, ends included. H1 is the whole
    prior for a two-sided test of a point, and otherwise the prior beyond H0 on the stated sides.
    """

    def __init__(
        self,
        parameter: Parameter,
        prior: object,
        alternative: Alternative,
        null_interval: Interval,
        *,
        null: Array = ZERO,
    ) -> None:
        checks.one_of("alternative", alternative, _ALTERNATIVES)
        self.parameter, self.alternative, self.null = parameter, alternative, null
        self.prior = parameter.default_prior if prior is None else _checked_prior(prior)
        self.has_default_prior = self.prior is parameter.default_prior
        self.null_interval = None if null_interval is None else _ends(null_interval, parameter)
        self.is_restricted = alternative != "two-sided" or null_interval is not None

    def with_prior(self, prior: object) -> Self:
        options = self.alternative, self.null_interval
        return type(self)(self.parameter, prior, *options, null=self.null)

    @cached_property
    def h0(self) -> Distribution:
        if self.null_interval is None:
            return _AT_ZERO if self.null is ZERO else Point(self.null)
        try:
            return self.prior.truncate(*self.null_interval)
        except InputError as error:
            raise InputError(f"null_interval leaves no H0: {error}") from None

    @cached_property
    def h1(self) -> Distribution:
        if not self.is_restricted:
            return self.prior
        if self.null_interval is None and self.null is ZERO and self.has_default_prior:
            return _default_side(self.prior, self.alternative)
        return _beyond(self.prior, self.alternative, *self.null_interval or (self.null, self.null))

    def is_symmetric(self) -> bool:
        """Whether the Bayes factor stays the same when the parameter changes sign."""
        lower, upper = self.null_interval or (self.null, self.null)
        if self.alternative != "two-sided" or (lower != -upper).any():
            return False
        if self.has_default_prior:
            return True
        tails = np.array([1e-9, 1e-4, 0.013, 0.11, 0.23, 0.37, 0.49])
        tails = tails.reshape(-1, *[1] * len(self.prior.shape))
        reach = abs(self.prior.ppf(np.concatenate([tails, 1 - tails])))
        return bool(np.allclose(self.prior.cdf(-reach), self.prior.prob(reach), rtol=1e-6, atol=0))

    def statements(self, subject: str, baseline: str) -> tuple[str, str]:
        """H0 and H1 in words. Under a point null, the `subject` equals the `baseline`."""
        symbol, (words, sign) = self.parameter.symbol, _RELATIONS[self.alternative]
        if self.null_interval is None:
            null = value_text(self.null, brief=True)
            return (
                f"{subject} equals {baseline} ({symbol} = {null})",
                f"{subject} {words} {baseline} ({symbol} {sign} {null})",
            )
        lower, upper = (value_text(end, brief=True) for end in self.null_interval)
        beyond: dict[Alternative, str] = {"less": f"below {lower}", "greater": f"above {upper}"}
        sides = [words for side, words in beyond.items() if self._reaches(side)]
        within = f"between {lower} and {upper}"
        if lower == "-inf" or upper == "inf":
            within = f"at or below {upper}" if lower == "-inf" else f"at or above {lower}"
        return f"{symbol} lies {within}", f"{symbol} lies {' or '.join(sides)}"

    def _reaches(self, side: Alternative) -> bool:
        """Whether H1 extends to this side of the null interval."""
        assert self.null_interval
        is_upper = side == "greater"
        end, limit = self.null_interval[is_upper], self.parameter.domain[is_upper]
        return self.alternative in (side, "two-sided") and bool((end != limit).any())

    def prior_line(self) -> tuple[str, str]:
        text = self.prior.text(brief=True)
        if self.is_restricted:
            text += f", restricted to {'each hypothesis' if self.null_interval else 'that side'}"
        scope = "" if self.null_interval else " under H1"
        return f"Prior on {self.parameter.symbol}{scope}", text


def _beyond(prior: Distribution, side: Alternative, lower: Array, upper: Array) -> Distribution:
    return Outside(
        prior, -INFINITY if side == "greater" else lower, INFINITY if side == "less" else upper
    )


@lru_cache(maxsize=16)
def _default_side(prior: Distribution, side: Alternative) -> Distribution:
    """Kept, since restricting a prior takes about as long as the test itself."""
    return _beyond(prior, side, ZERO, ZERO)


def _checked_prior(prior: object) -> Distribution:
    if isinstance(prior, float | int | str):
        raise InputError(
            f"prior must be a distribution, not a scale or a name; got {prior!r:.80}."
            " Write it out, as in Cauchy(0, 0.707) or Beta(3, 3, lower=-1, upper=1)"
        )
    distribution = as_distribution(prior, "prior")
    if (atoms := distribution.parts.atoms) and atoms.labels:
        raise InputError(f"prior must be over numbers, not names such as {atoms.labels[0]!r}")
    return distribution


def _ends(interval: Any, parameter: Parameter) -> tuple[Array, Array]:
    try:
        first, second = interval
    except (TypeError, ValueError):
        raise InputError(
            f"null_interval must be a pair (lower, upper); got {interval!r:.80}"
        ) from None
    lower, upper = checks.bound("null_interval", first), checks.bound("null_interval", second)
    checks.batch_shape(**{"null_interval[0]": lower.shape, "null_interval[1]": upper.shape})
    checks.require(
        lower < upper, "null_interval must be (lower, upper) in that order", lower, upper
    )
    least, most = parameter.domain
    for end in (lower, upper):
        rule = f"null_interval is in terms of {parameter.symbol}, between {least:g} and {most:g}"
        checks.require(np.isinf(end) | ((least <= end) & (end <= most)), rule, end)
    return np.asarray(np.maximum(lower, least)), np.asarray(np.minimum(upper, most))


class Outside(Restricted):
    """A distribution given that θ < lower or θ > upper."""

    def __init__(self, whole: Distribution, lower: Array, upper: Array) -> None:
        super().__init__(whole, lower, upper)
        checks.require(
            self._has_mass,
            f"H1 is empty: there is no probability in {self.text(brief=True)}",
            remedy="Change the prior, the alternative or the null_interval",
        )

    def _ranges(self) -> list[tuple[Array, Array]]:
        sides = [(-INFINITY, self.lower), (self.upper, INFINITY)]
        return [(start, end) for start, end in sides if (start < end).any()] or sides

    def _keeps(self, is_between: NDArray[np.bool_]) -> NDArray[np.bool_]:
        return ~is_between

    def text(self, brief: bool) -> str:
        ends = {"below": self.lower, "above": self.upper}
        sides = [
            f"{k} {value_text(end, brief)}" for k, end in ends.items() if np.isfinite(end).any()
        ]
        return f"({self.whole.text(brief)} {' or '.join(sides) or 'outside its range'})"
