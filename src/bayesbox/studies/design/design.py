"""A study as it is planned: the test, the effect that is expected, and what counts as evidence."""

import inspect
import warnings
from collections.abc import Callable
from functools import cached_property
from numbers import Real
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from bayesbox import checks
from bayesbox.checks import Array
from bayesbox.display.calls import call_text
from bayesbox.display.document import Facts
from bayesbox.distributions import Point, as_distribution
from bayesbox.errors import InputError, NoAnswerError
from bayesbox.studies.design import counts, measurements
from bayesbox.studies.design.outcomes import Power, Stopping
from bayesbox.studies.design.plan import H0, H1, Cases, Plan
from bayesbox.studies.design.search import Search
from bayesbox.studies.progress import steps
from bayesbox.studies.threshold import Threshold, Thresholds, single
from bayesbox.tabular.progress import progress

PLANS: dict[str, Callable[..., Plan]] = {
    "one_sample_t": measurements.OneSamplePlan,
    "paired_t": measurements.PairedPlan,
    "two_sample_t": measurements.TwoSamplePlan,
    "correlation": measurements.CorrelationPlan,
    "normal": measurements.NormalPlan,
    "binomial": counts.BinomialPlan,
    "ab": counts.ABPlan,
}

LARGEST_N = 10**9
MOST_LOOKS = 10_000
_CASES_AT_ONCE = 16384
_WIDENING = {H1: np.array([[1], [0], [0], [-1]]), H0: np.array([[0], [-1], [1], [0]])}


class Design(checks.Immutable):
    """What a study can expect to find (Schönbrodt & Wagenmakers 2018; Pawel & Held 2024).

    The test's own `prior` defines the Bayes factor, and `effect` generates the truth. Nothing is
    simulated: probabilities come from critical values and the statistic's exact distribution.

    Args:
        test: "one_sample_t", "paired_t", "two_sample_t", "correlation", "normal" (an estimate
            with a known standard error), "binomial" or "ab". With two groups, n is the size of one.
        effect: The true effect, as a number or any distribution: δ, ρ, the true value, the chance
            of success, or the log odds ratio of B over A.
        threshold: The Bayes factor that counts as evidence, or one for each hypothesis, such as
            `{"H1": 10, "H0": 3}`. Infinity means never.
        **test_options: `prior`, `alternative` and `null_interval`, as in the test itself, and:
            for "two_sample_t", `ratio=1`, the size of group 2 over that of group 1;
            for "normal", `sd=1`, such that the standard error is sd/√n, and `null=0`;
            for "binomial", `p=0.5`;
            for "ab", `baseline`, the true chance of success in A, and `baseline_prior`.

    >>> design = Design("two_sample_t", effect=0.5, threshold=6, alternative="greater")
    >>> print(f"{design.power(50).h1:.4f}", design.sample_size(0.95))
    0.5143 144
    """

    def __init__(
        self, test: str, *, effect: object, threshold: Thresholds, **test_options: Any
    ) -> None:
        checks.one_of("test", test, PLANS)
        known = inspect.signature(PLANS[test]).parameters
        for name in test_options:
            checks.one_of(f"an option of a {test!r} design", name, known)
        self.test, self.threshold = test, Threshold.of(threshold)
        self.plan, self._options = PLANS[test](**test_options), test_options
        is_number = isinstance(effect, Real | np.ndarray | list | tuple)
        self.effect = (
            Point(single("effect", effect)) if is_number else as_distribution(effect, "effect")
        )
        hypotheses = self.plan.hypotheses
        for name, prior in {"effect": self.effect, "prior": hypotheses.h1}.items():
            if prior.shape:
                raise InputError(f"a design takes one {name}, not a batch of shape {prior.shape}")
        self.effect_parts = self.plan.checked(self.effect, "effect")
        self.plan.checked(hypotheses.prior, "prior")

    def __repr__(self) -> str:
        options = {"effect": self.effect, "threshold": self._thresholds, **self._options}
        return call_text(False, "Design", self.test, **options)

    @property
    def _thresholds(self) -> Thresholds:
        h1, h0 = self.threshold.h1, self.threshold.h0
        return h1 if h1 == h0 else {"H1": h1, "H0": h0}

    @cached_property
    def under_h0(self) -> "Design":
        """The same study if H0 is true: the effect is the null value, or drawn from H0's prior."""
        effect = self.plan.hypotheses.h0
        return Design(self.test, effect=effect, threshold=self._thresholds, **self._options)

    @cached_property
    def expects_h0(self) -> bool:
        """Whether H0 holds under every effect that the design allows."""
        hypotheses = self.plan.hypotheses
        ends = hypotheses.null_interval or (hypotheses.null, hypotheses.null)
        return bool(self.effect.prob(*ends) > 1 - 1e-9)

    def power(self, n: ArrayLike) -> Power:
        """The probability of each verdict with n observations, or with each of an array of n."""
        sizes = self._sizes("n", n)
        return Power(self, sizes, *self._critical_values(sizes.ravel()))

    def sample_size(
        self, power: float, *, hypothesis: Literal["H1", "H0"] | None = None, max_n: int = 10**7
    ) -> int:
        """The smallest n at which evidence for the hypothesis has at least this probability.

        The hypothesis is H1, unless H0 holds under the design's effect. If no n up to `max_n`
        reaches the goal, the error states the best that can be had. For counts, a warning says if
        power falls below the goal again at a larger n.
        """
        goal = single("power", power)
        checks.require(0 < goal < 1, "power must lie strictly between 0 and 1", goal)
        checks.one_of("hypothesis", hypothesis, ("H1", "H0", None))
        name = hypothesis or ("H0" if self.expects_h0 else "H1")
        verdict = H1 if name == "H1" else H0
        most = float(self._sizes("max_n", single("max_n", max_n)))
        slack = [1, 0, -1] if self.plan.is_discrete else [0]

        def powers(n: Array) -> Array:
            cases, critical = self._critical_values(n, title="")
            moved = (critical + step * _WIDENING[verdict] for step in slack)
            rows = [self.plan.chances(cases, ends, self.effect_parts)[verdict] for ends in moved]
            return np.broadcast_to(rows, (3, n.size))

        with progress("Searching for the sample size"):
            found = Search(self.plan, powers, goal).run(most)
        if found.power < goal:
            remedy = "Raise max_n, or lower" if found.n == most and found.power else "Lower"
            raise NoAnswerError(
                f"no n up to {most:,.0f} gives evidence for {name} with probability {goal:g}; the"
                f" best attainable is {np.floor(found.power * 1e4) / 1e4:.4f}, at n = {found.n:,}."
                f" {remedy} the goal or the threshold, or check the effect and the direction"
            )
        if found.last_dip:
            warnings.warn(
                f"power first reaches {goal:g} at n = {found.n:,}, but falls below it again at"
                f" some larger sizes, up to n = {found.last_dip:,}; check the power of yours",
                stacklevel=2,
            )
        return found.n

    def sequential(self, looks: ArrayLike) -> Stopping:
        """How a study ends if it stops at the first of these sample sizes that gives a verdict.

        >>> design = Design("two_sample_t", effect=0, threshold=10, alternative="greater")
        >>> ends = design.sequential(range(20, 101, 10))
        >>> print(f"{ends.h1:.3f} {ends.h0:.2f} {ends.mean_n:.0f}")
        0.017 0.34 87
        """
        sizes = self._sizes("looks", looks)
        checks.require(sizes.ndim == 1, "looks must be a list of sizes, such as range(20, 101, 10)")
        checks.require(
            sizes.size <= MOST_LOOKS, f"looks must number at most {MOST_LOOKS:,}", sizes.size
        )
        checks.require(np.diff(sizes, prepend=0) > 0, "looks must be rising total sizes", sizes)
        return Stopping(self, sizes, *self._critical_values(sizes))

    def facts(self) -> Facts:
        """The design in words."""
        effect = self.effect.text(brief=True)
        if isinstance(self.effect, Point):
            effect = effect.removeprefix("Point(")[:-1]
        return Facts(
            [
                *self.plan.lines(),
                (f"True effect {self.plan.hypotheses.parameter.symbol}", effect),
                ("Threshold", self.threshold.text()),
                ("Sample size", f"n {self.plan.unit}"),
            ]
        )

    def _sizes(self, name: str, given: ArrayLike) -> Array:
        sizes = checks.count(name, given, minimum=self.plan.smallest_n)
        checks.require(sizes <= LARGEST_N, f"{name} must be at most {LARGEST_N:,}", sizes)
        checks.require(sizes.size > 0, f"{name} must hold at least one sample size")
        return sizes

    def _critical_values(
        self, n: Array, title: str = "Finding critical values"
    ) -> tuple[Cases, Array]:
        cases = self.plan.cases(n)
        critical = np.empty((4, cases.n.size))
        with steps(title, cases.n.size) as reach:
            for start in range(0, cases.n.size, _CASES_AT_ONCE):
                reach(start)
                block = slice(start, start + _CASES_AT_ONCE)
                critical[:, block] = self.plan.critical_values(cases.take(block), self.threshold)
        return cases, critical
