"""Likelihoods of counts and waiting times."""

import re
from collections.abc import Hashable, Iterable

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from bayesbox import checks
from bayesbox.checks import Array
from bayesbox.display.calls import call_text, unless
from bayesbox.errors import InputError
from bayesbox.likelihoods.base import Likelihood
from bayesbox.numerics.batch import in_blocks
from bayesbox.numerics.kernel import Curve
from bayesbox.numerics.kernels.families import ONE, ZERO, BetaKernel, GammaKernel

_KNOWN_SYMBOLS = [("h", "t"), ("1", "0")]
_KNOWN_WORDS = {"true": "1", "false": "0", "heads": "h", "tails": "t"}
_MISSING = ("nan", "<na>")


class Binomial(Likelihood):
    """A number of successes in independent trials, in any order. θ is the chance of success.

    >>> Binomial(5, 6)
    Binomial(5, 6)
    """

    domain = (0.0, 1.0)
    meaning = "probability of success"

    def __init__(self, successes: ArrayLike, trials: ArrayLike) -> None:
        self.successes = checks.count("successes", successes)
        self.trials = checks.count("trials", trials)
        checks.batch_shape(successes=self.successes.shape, trials=self.trials.shape)
        rule = "successes must not exceed trials"
        checks.require(self.successes <= self.trials, rule, self.successes, self.trials)

    def _curve(self) -> Curve:
        def peak(kernel: BetaKernel, trials: Array) -> tuple[Array, Array]:
            density = kernel.density()
            return density.reference, density.log_height - np.log1p(trials)

        kernel = BetaKernel(self.successes + 1, self.trials - self.successes + 1, ZERO, ONE)
        return Curve((kernel,), *in_blocks(peak, kernel, self.trials, block_size=16384))

    def text(self, brief: bool) -> str:
        return call_text(brief, "Binomial", self.successes, self.trials)


class Bernoulli(Likelihood):
    """One exact sequence of two outcomes. θ is the chance of success.

    Outcomes are H and T, 1 and 0, or booleans: a list, or text in any case with or without spaces
    and commas. For other symbols, `success` names the one that counts. Missing outcomes are left
    out, and counted in `dropped`.

    >>> coin = Bernoulli("HH tt h")
    >>> coin.successes, coin.trials
    (3, 5)
    >>> Bernoulli(["win", "loss", "win"], success="win").successes
    2
    """

    domain = (0.0, 1.0)
    meaning = "probability of success"

    def __init__(self, outcomes: str | Iterable[Hashable], *, success: Hashable = None) -> None:
        self.steps = _successes(outcomes, success)
        """The sequence as given: 1, 0, or NaN where an outcome is missing."""
        self.outcomes = self.steps[~np.isnan(self.steps)] == 1
        self.dropped = len(self.steps) - len(self.outcomes)
        self.successes, self.trials = int(self.outcomes.sum()), len(self.outcomes)
        self._symbols = "HT" if isinstance(outcomes, str) and "h" in outcomes.lower() else "10"

    def _curve(self) -> Curve:
        successes, failures = self.successes, self.trials - self.successes
        kernel = BetaKernel(ONE + successes, ONE + failures, ZERO, ONE)
        peak = kernel.mean()
        return Curve((kernel,), peak, successes * np.log(peak) + failures * np.log1p(-peak))

    def text(self, brief: bool) -> str:
        success, failure = self._symbols.encode()
        letters = np.where(self.outcomes, success, failure).astype(np.uint8)
        return call_text(brief, "Bernoulli", letters.tobytes().decode())


def _successes(outcomes: str | Iterable[Hashable], success: Hashable) -> Array:
    if isinstance(outcomes, str):
        outcomes = _split(outcomes, "" if success is None else _spelling(success))
    elif isinstance(outcomes, np.ma.MaskedArray):
        outcomes = outcomes.tolist()
    if not isinstance(outcomes, Iterable):
        raise InputError(f"outcomes must be a sequence; got {outcomes!r}. For a count use Binomial")
    listed = np.asarray(outcomes if hasattr(outcomes, "__len__") else list(outcomes))
    if listed.ndim != 1:
        raise InputError(f"outcomes must be one sequence; got shape {listed.shape}")
    distinct, first, codes = np.unique(
        _as_words(listed) if listed.dtype == object else listed,
        return_index=True,
        return_inverse=True,
    )
    symbols = [_spelling(symbol) for symbol in distinct]
    seen = [symbols[index] for index in np.argsort(first) if symbols[index] not in _MISSING]
    if success is None:
        pair = next((pair for pair in _KNOWN_SYMBOLS if seen and seen[0] in pair), ("1", "0"))
        remedy = "H and T, 1 and 0, or booleans; name any other success with success="
    else:
        failures = [s for s in seen if s != _spelling(success)]
        pair = (_spelling(success), failures[0] if failures else "")
        remedy = f"success={success!r} and one other symbol"
    strangers = [index for index, symbol in enumerate(symbols) if symbol not in (*pair, *_MISSING)]
    if strangers:
        index = int(first[strangers].min())
        raise InputError(f"outcomes must be {remedy}. Got '{listed[index]}' at index {index}")
    values = [np.nan if symbol in _MISSING else symbol == pair[0] for symbol in symbols]
    return np.array(values, float)[codes.ravel()]


def _as_words(objects: np.ndarray) -> np.ndarray:
    return np.array(["nan" if item is None else str(item) for item in objects], str)


def _split(text: str, success: str) -> list[str]:
    """Into words if the outcomes are words, and otherwise into characters."""
    words = re.findall(r"[^\s,;]+", text)
    distinct = {word.lower() for word in words}
    is_worded = len(success) > 1 and (len(words) > 1 or success in distinct)
    return words if is_worded or distinct & _KNOWN_WORDS.keys() else list("".join(words))


def _spelling(symbol: object) -> str:
    word = str(symbol).strip().lower().removesuffix(".0")
    return _KNOWN_WORDS.get(word, word)


class Poisson(Likelihood):
    """A count of events over an exposure. θ is the rate for each unit of exposure.

    >>> Poisson(12, exposure=3.5)
    Poisson(12, exposure=3.5)
    """

    domain = (0.0, np.inf)
    meaning = "rate"

    def __init__(self, count: ArrayLike, exposure: ArrayLike = 1) -> None:
        self.count = checks.count("count", count)
        self.exposure = checks.positive("exposure", exposure)
        checks.batch_shape(count=self.count.shape, exposure=self.exposure.shape)

    def _curve(self) -> Curve:
        density = GammaKernel(self.count + 1, self.exposure).density()
        return Curve(density.kernels, density.reference, density.log_height - np.log(self.exposure))

    def text(self, brief: bool) -> str:
        return call_text(brief, "Poisson", self.count, exposure=unless(self.exposure, 1))


class Exponential(Likelihood):
    """Waiting times, some perhaps cut short: θ^events · exp(−θ·time). θ is the rate.

    `time` is the total time at risk, and `events` the number of waits that ended in an event.

    >>> Exponential(16, 9.9)
    Exponential(16, 9.9)
    """

    domain = (0.0, np.inf)
    meaning = "rate"

    def __init__(self, events: ArrayLike, time: ArrayLike) -> None:
        self.events, self.time = checks.count("events", events), checks.positive("time", time)
        checks.batch_shape(events=self.events.shape, time=self.time.shape)

    def _curve(self) -> Curve:
        kernel = GammaKernel(self.events + 1, self.time)
        peak = kernel.inside(kernel.mean())
        return Curve((kernel,), peak, special.xlogy(self.events, peak) - peak * self.time)

    def text(self, brief: bool) -> str:
        return call_text(brief, "Exponential", self.events, self.time)
