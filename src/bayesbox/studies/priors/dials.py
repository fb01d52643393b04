"""For each kind of result, the prior that can be changed and the Bayes factor that follows."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from bayesbox.analyses.contingency import ContingencyTest
from bayesbox.analyses.linear.comparison import LinearComparison
from bayesbox.analyses.linear.summaries import LinearTest
from bayesbox.analyses.multinomial import MultinomialTest, multinomial_test
from bayesbox.checks import Array
from bayesbox.distributions import Distribution, Point
from bayesbox.errors import InputError
from bayesbox.inference.compare import PriorComparison, compare
from bayesbox.studies.pairs import Pair
from bayesbox.studies.priors.widening import plausible_locations, relatives
from bayesbox.studies.progress import steps


class Dial(NamedTuple):
    """`log_bf(widths, locations)` broadcasts. A `location` of None cannot be changed."""

    width_name: str
    width: float
    location: float | None
    log_bf: Callable[[Array, Any], Array]
    octaves: tuple[int, int] = (-4, 3)
    """How often the width is halved and doubled by default."""
    points_per_octave: int = 8
    precision: float = 1e-5
    """How closely to find the log of the width that has the largest Bayes factor."""
    locations: Callable[[], Array] = lambda: np.zeros(1)


class Slot(NamedTuple):
    """A prior on θ, and the log Bayes factor with any other, or a batch of others, in its place."""

    prior: Distribution
    domain: tuple[float, float]
    null: Any
    log_bf: Callable[[object], Array]


def slot(result: Any, pair: Pair) -> Slot:
    if isinstance(result, PriorComparison):
        models = result.models
        first, second = (models[name] for name in pair)

        def log_bf(prior: object) -> Array:
            both = {pair[1]: second, pair[0]: prior}
            return np.asarray(compare(both, result.likelihood).log_bf(*pair))

        null = second.value if isinstance(second, Point) else None
        return Slot(first, result.likelihood.domain, null, log_bf)
    if not hasattr(result, "with_prior"):
        raise InputError(
            f"a {type(result).__name__} has no single prior on θ to replace; give widths= instead"
        )
    hypotheses, sign = result.hypotheses, _sign(pair)
    return Slot(
        result.prior,
        hypotheses.parameter.domain,
        hypotheses.null,
        lambda prior: sign * result.with_prior(prior).log_bf10,
    )


def dial(result: Any, pair: Pair, term: str | None) -> Dial:
    sign = _sign(pair)
    match result:
        case LinearComparison():
            return _linear(result, pair, term)
        case LinearTest():
            return Dial(
                "scale",
                float(result.scale),
                None,
                lambda w, _: sign * result.with_scale(w).log_bf10,
            )
        case ContingencyTest():

            def of_table(a: Array, _: None) -> Any:
                return sign * result.with_concentration(a).log_bf10

            # H0 has no prior much below a concentration of 1.
            halvings = int(np.clip(np.log2(result.concentration), 0, 4))
            return Dial(
                "concentration", float(result.concentration), None, of_table, (-halvings, 6)
            )
        case MultinomialTest():
            own = float(result.concentration.mean())

            def of_counts(a: Array, _: None) -> Any:
                shapes = a[..., None] / own * result.concentration
                return (
                    sign
                    * multinomial_test(result.observed, p=result.p, concentration=shapes).log_bf10
                )

            return Dial("concentration", own, None, of_counts, (-2, 6))
    prior, domain, null, log_bf = slot(result, pair)
    family = relatives(prior, domain, null)
    return Dial(
        family.width_name,
        float(family.width),
        float(family.location),
        partial(_where_defined, lambda w, m: log_bf(family.build(w, m))),
        locations=partial(plausible_locations, family),
    )


def _where_defined(log_bf: Callable[[Array, Array], Array], width: Array, location: Any) -> Array:
    """NaN for the priors that the test refuses, such as a narrow one with nothing left in H1."""
    try:
        return log_bf(width, np.asarray(location))
    except InputError as error:
        refusal = error
    grid = np.broadcast_arrays(width, location)

    def by_halves(priors: Array) -> Array:
        try:
            return log_bf(*priors)
        except InputError:
            if priors.shape[1] == 1:
                return np.array([np.nan])
        return np.concatenate([by_halves(half) for half in np.array_split(priors, 2, axis=1)])

    values = by_halves(np.reshape(grid, (2, -1))).reshape(grid[0].shape)
    if np.isnan(values).all():
        raise refusal
    return values


def _linear(result: Any, pair: Pair, term: str | None) -> Dial:
    def log_bf(scales: Array, _: None) -> Array:
        values = np.empty(scales.size)
        with steps("Trying prior scales", scales.size) as reach:
            for index, scale in enumerate(scales.flat):
                reach(index)
                if term is None:
                    values[index] = result.log_bf_at_scale(*pair, scale)
                else:
                    values[index] = result.with_scale(scale).log_inclusion_bf(term)
        return values.reshape(scales.shape)

    return Dial("scale", float(result.scale), None, log_bf, points_per_octave=3, precision=3e-3)


def _sign(pair: Pair) -> int:
    return -1 if pair == ("H0", "H1") else 1
