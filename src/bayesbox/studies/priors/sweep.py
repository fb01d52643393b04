"""Run a result's test across priors, and look between the widths that were tried."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from bayesbox import checks
from bayesbox.checks import Array
from bayesbox.distributions import Point, as_distribution
from bayesbox.errors import InputError
from bayesbox.studies.crossings import roots
from bayesbox.studies.pairs import Pair
from bayesbox.studies.priors.dials import Dial, slot
from bayesbox.studies.priors.widening import textbook_relatives
from bayesbox.studies.threshold import Threshold

MOST_PRIORS = 10**6


class Sweep(NamedTuple):
    log_bf: Array
    labels: dict[str, Any]
    """What tells the priors apart. Each broadcasts against `log_bf`."""
    width_name: str = "width"
    widths: Array | None = None
    locations: Array | None = None
    dial: Dial | None = None

    def at(self, widths: Any) -> Array:
        assert self.dial
        return self.dial.log_bf(np.asarray(widths), self.dial.location)

    def in_order(self) -> tuple[Array, Array]:
        """The distinct widths that have an answer, rising, and their log Bayes factors."""
        assert self.widths is not None
        is_known = ~np.isnan(self.log_bf)
        widths, first = np.unique(self.widths[is_known], return_index=True)
        return widths, self.log_bf[is_known][first]


def over_priors(result: Any, pair: Pair, priors: object) -> Sweep:
    log_bf = slot(result, pair).log_bf
    if isinstance(priors, Mapping | list | tuple):
        given = priors.values() if isinstance(priors, Mapping) else priors
        listed = [as_distribution(prior, "each of priors") for prior in given]
        if not listed or any(prior.shape for prior in listed):
            raise InputError("priors must be one batch, or a list or dict of single priors")
        names = priors if isinstance(priors, Mapping) else (p.text(brief=True) for p in listed)
        labels = np.array([str(name) for name in names], dtype=object)
        return Sweep(np.array([log_bf(prior) for prior in listed]), {"prior": labels})
    batch = as_distribution(priors, "priors")
    values = np.atleast_1d(log_bf(batch))
    if isinstance(batch, Point):
        return Sweep(values, {"location": batch.value})
    if (family := textbook_relatives(batch)) is None:
        return Sweep(values, {"prior": np.arange(values.size).reshape(values.shape)})
    is_curve = values.ndim == 1 == np.ndim(family.width) and np.ptp(family.location) == 0
    labelled = {"location": family.location, "width": family.width}
    return Sweep(values, labelled, family.width_name, family.width if is_curve else None)


def over_widths(dial: Dial, given_widths: Any, given_locations: Any) -> Sweep:
    if given_widths is None:
        (first, last), each = dial.octaves, dial.points_per_octave if given_locations is None else 4
        given_widths = dial.width * 2 ** (np.arange(first * each, last * each + 1) / each)
    widths = _flat("widths", checks.positive("widths", given_widths))
    if given_locations is None:
        return Sweep(
            dial.log_bf(widths, dial.location),
            {"width": widths},
            dial.width_name,
            widths,
            None,
            dial,
        )
    if dial.location is None:
        raise InputError("this prior is always centred on no effect, so leave locations= out")
    if isinstance(given_locations, str):
        checks.one_of("locations, unless numbers,", given_locations, ["auto"])
        given_locations = dial.locations()
    locations = _flat("locations", checks.finite("locations", given_locations))
    count = widths.size * locations.size
    checks.require(count <= MOST_PRIORS, f"a sweep may hold at most {MOST_PRIORS:,} priors", count)
    labels = {"location": locations[:, None], "width": widths}
    return Sweep(
        dial.log_bf(widths, locations[:, None]), labels, dial.width_name, widths, locations, dial
    )


def _flat(name: str, values: Array) -> Array:
    checks.require(values.ndim < 2 and values.size > 0, f"{name} must be a flat list of numbers")
    return np.atleast_1d(values)


def refined_peak(sweep: Sweep) -> tuple[float, float]:
    """The width with the largest Bayes factor, and its log."""
    from scipy.optimize import minimize_scalar

    widths, log_bf = sweep.in_order()
    best = int(log_bf.argmax())
    tried = float(widths[best]), float(log_bf[best])
    around = np.log(widths[[max(best - 1, 0), min(best + 1, widths.size - 1)]])
    # A fine sweep that is highest at an end has no peak to find.
    if not np.isfinite(tried[1]) or (best in (0, widths.size - 1) and np.ptp(around) < 0.25):
        return tried
    assert sweep.dial
    options = {"xatol": sweep.dial.precision}
    found = minimize_scalar(lambda x: -sweep.at(np.exp(x)), bounds=around, options=options)
    return (float(np.exp(found.x)), float(-found.fun)) if -found.fun > tried[1] else tried


def stable_range(sweep: Sweep, threshold: Threshold, own_log_bf: float) -> tuple[float, float]:
    """How far the width can go each way from the result's own before the verdict changes."""
    assert sweep.dial
    (widths, log_bf), own = sweep.in_order(), sweep.dial.width
    verdict, (upper, lower) = threshold.verdict(own_log_bf), threshold.levels

    def end(side: Array, values: Array) -> float:
        side, values = np.append(own, side), np.append(own_log_bf, values)
        (changes,) = (threshold.verdict(values) != verdict).nonzero()
        if not changes.size:
            return float(side[-1])
        bracket = changes[0] + np.array([[-1], [0]])
        level = upper if (verdict or threshold.verdict(values[changes[0]])) > 0 else lower
        (a, b), (fa, fb) = np.log(side[bracket]), values[bracket] - level
        return float(np.exp(roots(lambda x, _: sweep.at(np.exp(x)) - level, (a, b), (fa, fb))[0]))

    below, above = widths < own, widths > own
    return end(widths[below][::-1], log_bf[below][::-1]), end(widths[above], log_bf[above])
