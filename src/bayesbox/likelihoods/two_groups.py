"""Likelihoods of the contrast between two groups of counts, B over A."""

import numpy as np
from numpy.typing import ArrayLike

from bayesbox import checks
from bayesbox.checks import Array
from bayesbox.display.calls import call_text
from bayesbox.evidence.nuisance import LogOddsRatioKernel
from bayesbox.likelihoods.base import Likelihood
from bayesbox.numerics.kernel import Curve
from bayesbox.numerics.kernels.log_odds import LogOddsKernel
from bayesbox.numerics.parts import Parts


class RateRatio(Likelihood):
    """How two Poisson counts share their total. θ is the log of rate B over rate A."""

    meaning = "log rate ratio"

    def __init__(
        self, count_a: ArrayLike, exposure_a: ArrayLike, count_b: ArrayLike, exposure_b: ArrayLike
    ) -> None:
        named = {
            "count_a": checks.count("count_a", count_a),
            "exposure_a": checks.positive("exposure_a", exposure_a),
            "count_b": checks.count("count_b", count_b),
            "exposure_b": checks.positive("exposure_b", exposure_b),
        }
        checks.batch_shape(**{name: value.shape for name, value in named.items()})
        self.figures = tuple(named.values())

    def _curve(self) -> Curve:
        count_a, exposure_a, count_b, exposure_b = self.figures
        shift = np.log(exposure_b / exposure_a)
        shift = np.where(np.abs(shift) < 700, shift, np.log(exposure_b) - np.log(exposure_a))
        kernel = LogOddsKernel(count_b, count_a, shift)
        return Curve((kernel,), kernel.peak(), kernel.log_binomial_at_peak())

    def text(self, brief: bool) -> str:
        return call_text(brief, "RateRatio", *self.figures)


class OddsRatio(Likelihood):
    """Two binomial counts. θ is the log odds ratio; the mean log odds has the prior `baseline`."""

    meaning = "log odds ratio"

    def __init__(
        self,
        successes_a: ArrayLike,
        trials_a: ArrayLike,
        successes_b: ArrayLike,
        trials_b: ArrayLike,
        baseline: Parts,
    ) -> None:
        named = _group("a", successes_a, trials_a) | _group("b", successes_b, trials_b)
        checks.batch_shape(**{name: value.shape for name, value in named.items()})
        self.figures = y_a, n_a, y_b, n_b = tuple(named.values())
        groups = LogOddsKernel(y_a, n_a - y_a), LogOddsKernel(y_b, n_b - y_b)
        self.kernel = LogOddsRatioKernel(*groups, baseline)

    def _curve(self) -> Curve:
        kernel = self.kernel
        return kernel.curve(kernel.a.log_binomial_at_peak() + kernel.b.log_binomial_at_peak())

    def text(self, brief: bool) -> str:
        return call_text(brief, "OddsRatio", *self.figures)


def _group(letter: str, successes: ArrayLike, trials: ArrayLike) -> dict[str, Array]:
    given = {f"successes_{letter}": successes, f"trials_{letter}": trials}
    named = {name: checks.count(name, value) for name, value in given.items()}
    checks.batch_shape(**{name: value.shape for name, value in named.items()})
    count, total = named.values()
    checks.require(count <= total, " must not exceed ".join(named), count, total)
    return named
