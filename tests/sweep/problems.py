"""Draw a problem from a seed, ask the oracle and bayesbox, and compare them."""

import math
from collections import defaultdict
from typing import NamedTuple

import gmpy2
import numpy as np
from gmpy2 import mpfr
from scipy import stats

import bayesbox as bb
from bayesbox.distributions import as_distribution
from tests.sweep.chance import CORRELATION, POSITIVE, REAL, UNIT, Chance
from tests.sweep.data import Data, draw_data
from tests.sweep.oracle import (
    INF,
    Atom,
    Factor,
    OracleError,
    log,
    log_mass,
    log_sum,
    precisely,
    weighted,
)
from tests.sweep.priors import Prior, draw_prior, updated
from tests.sweep.tally import Tally

NAMES = {"bb": bb, "L": bb.likelihoods, "np": np, "math": math, "stats": stats, "inf": INF}
NAMES["as_distribution"] = as_distribution

MARGINAL, BAYES_FACTOR = "Log marginal likelihood", "Log Bayes factor against a nearby point"
PAST_LIMITS = "Any of these, where a user's function underflows or its log passes 1e11"
SUMMARY_TOLERANCE = 1e-7


class Problem(NamedTuple):
    seed: int
    prior: Prior
    data: Data

    @property
    def text(self):
        return f"bb.update({self.prior.text}, {self.data.text})"

    @property
    def has_summaries(self):
        return self.seed % 4 == 0


def draw(seed):
    chance = Chance(seed)
    domain = chance.choices([REAL, POSITIVE, UNIT, CORRELATION], [4, 3, 3, 1])[0]
    with precisely():
        prior = draw_prior(chance, domain)
        data = draw_data(chance, domain, prior.theta(chance, domain), prior.spread)
    return Problem(seed, prior, data)


def reference(problem):
    """The oracle's answers, as plain numbers."""
    with precisely():
        parts = updated(problem.prior.parts(), problem.data.factors)
        integrals = [part.integral() for part in parts]
        total = log_sum([mass for mass, _ in integrals])
        if not abs(total) < 1e300:
            return {"log_marginal": -INF}
        pairs = zip(parts, integrals, strict=True)
        samples = [(*sample, part) for part, (_, some) in pairs for sample in some]
        weight, theta, part = max(samples, key=lambda sample: sample[0])
        point = float(theta)
        answers = {"log_marginal": float(total), "underflows": _underflows(part, theta)}
        at_point = sum(factor.log(mpfr(point)) for factor in problem.data.factors)
        if abs(point) < INF and abs(at_point) < 1e300:
            answers |= {"point": point, "log_bf": float(total - at_point)}
        if problem.has_summaries and abs(point) < INF:
            depth = Chance(problem.seed).choice([3, 3, 60])
            places = [float(x) for h, x, _ in samples if h >= weight - depth]
            place = Chance(problem.seed).choice(places)
            answers |= _summaries(weighted(parts, -total), point, place)
        return answers


def _underflows(part, theta):
    factors = [] if isinstance(part, Atom) else [part.density, *part.factors]
    return any(factor.can_underflow and factor.log(theta) < -650 for factor in factors)


def _summaries(parts, centre, place):
    def moment(power, lower, upper):
        distance = Factor(lambda theta: power * log(abs(theta - centre)), ((centre, INF),))
        log_moment = log_mass([part.between(lower, upper).times(distance) for part in parts])
        return gmpy2.exp(log_moment) if log_moment < 1500 else mpfr(INF)

    shift = moment(1, centre, INF) - moment(1, -INF, centre)
    answers = {}
    if abs(shift) < 1e300:
        std = gmpy2.sqrt(max(moment(2, -INF, INF) - shift**2, 0))
        answers |= {"mean": float(centre + shift), "std": float(std)}
    has_density = not all(isinstance(part, Atom) for part in parts)
    if abs(place) < INF and not any(p.value == place for p in parts if isinstance(p, Atom)):
        side = (-INF, place) if place < centre else (place, INF)
        tail = gmpy2.exp(log_mass([part.between(*side) for part in parts]))
        if has_density and 1e-280 < tail < 0.999:
            answers |= {"place": place, "is_left": place < centre, "tail": float(tail)}
    return answers


def _is_huge(data, theta):
    """Whether rounding in a user's own log must swamp any difference taken from it."""
    with precisely():
        return any(f.is_users and abs(f.log(mpfr(theta))) > 1e11 for f in data.factors)


def _attempt(question):
    try:
        return question()
    except (bb.NoAnswerError, bb.InputError):
        return None


def judge(problem, expected, tallies):
    """Add to the tallies each of bayesbox's answers that the oracle has too."""
    name = f"{problem.seed}: {problem.text}"
    if expected["log_marginal"] == -INF:
        raise OracleError("the data are impossible, or their log is too large for a double")
    posterior = _attempt(lambda: eval(problem.text, NAMES))
    tally = tallies[PAST_LIMITS if expected["underflows"] else MARGINAL]
    if posterior is None:
        tally.add(name, expected["log_marginal"], math.nan)
        return
    tally.add(
        name, expected["log_marginal"], posterior.log_marginal_likelihood, posterior.log_error
    )
    if expected["underflows"]:
        return
    if "point" in expected:
        if _is_huge(problem.data, expected["point"]):
            tallies = defaultdict(lambda tally=tallies[PAST_LIMITS]: tally)
        models = {"H0": bb.Point(expected["point"]), "H1": posterior.prior}
        result = _attempt(lambda: bb.compare(models, posterior.likelihood))
        found = (
            (result.log_bf("H1", "H0"), sum(result.log_error.values())) if result else [math.nan]
        )
        tallies[BAYES_FACTOR].add(f"{name} at {expected['point']}", expected["log_bf"], *found)
    _judge_summaries(name, posterior, expected, tallies)


def _judge_summaries(name, posterior, expected, tallies):
    """Each is held to 1e-7 of its natural scale; its own error is the posterior's `log_error`."""

    def add(kind, value, question, scale, rounding=0.0):
        found = _attempt(question)
        error = posterior.log_error * scale + rounding
        tolerance = SUMMARY_TOLERANCE * scale + rounding
        found = math.nan if found is None else found
        tallies[kind].add(name, value, found, error, tolerance=tolerance)

    if "mean" in expected:
        mean, std = expected["mean"], expected["std"]
        scale = std if std < INF else abs(mean) + abs(expected.get("point", 0))
        add("Posterior mean", mean, posterior.mean, scale, 4 * math.ulp(mean))
        add("Posterior standard deviation", std, posterior.std, scale, 4 * math.ulp(mean))
    if "tail" in expected:
        place, tail = expected["place"], expected["tail"]
        name += f" at {place}, tail {tail if expected['is_left'] else -tail}"
        forward, inverse = ("cdf", "ppf") if expected["is_left"] else ("sf", "isf")
        add("Tail probability", tail, lambda: getattr(posterior, forward)(place), tail)
        # The distance over which the tail probability changes by its own size.
        scale = tail / max(float(posterior.pdf(place)), 1e-300)
        add(
            "Quantile", place, lambda: getattr(posterior, inverse)(tail), scale, 4 * math.ulp(place)
        )


def sweep(seeds, reference=reference):
    """A Tally for each kind of answer, and the seeds for which the oracle has none."""
    tallies, left_out = defaultdict(Tally), []
    for problem in map(draw, seeds):
        try:
            judge(problem, reference(problem), tallies)
        except OracleError:
            left_out.append(problem.seed)
    return tallies, left_out
