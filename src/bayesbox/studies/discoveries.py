"""Many tests at once: the share of true nulls, and a selection at a false discovery rate."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from bayesbox import checks
from bayesbox.checks import Array
from bayesbox.display.document import Document, Facts, Heading, Table
from bayesbox.display.numbers import format_from_log, format_number, format_probability
from bayesbox.display.plots import Charts
from bayesbox.display.result import Result
from bayesbox.errors import InputError
from bayesbox.inference.comparison import Comparison
from bayesbox.numerics.integrator.rule import INTEGRAL_AND_NULLS, NODES
from bayesbox.studies.null_tails import expected_by_chance
from bayesbox.studies.pairs import choose_pair, main_question, setup_lines
from bayesbox.studies.threshold import single
from bayesbox.tabular.progress import progress

_BLOCK = 2048
_DEPTH = 25.0
"""The posterior of the share is followed until its log has fallen by this much."""
_SHOWN = 10


def many_tests(
    tests: Comparison | ArrayLike, *, fdr: float = 0.05, trust_prior: bool = False
) -> "Discoveries":
    """Weigh a batch of tests together, and select those that can be called discoveries.

    Tests are selected in order of their Bayes factors, among those that favour H1, for as long as
    the number of nulls that would pass by chance is at most `fdr` times the number selected. The
    rate then holds whatever the real effects are. That number is worked out if H0 is a point and
    the statistic's distribution is known. Otherwise it is bounded, by P(BF10 ≥ K | H0) ≤ 1/K, at a
    cost in power.

    For the posterior probabilities, each H0 is true with one unknown probability, which has a
    uniform prior and is learnt from the batch. This takes the place of any `model_prior`.

    Args:
        tests: The result of a batch of tests, or an array of their *log* Bayes factors.
        fdr: The false discovery rate to hold.
        trust_prior: Select instead while the posterior expected share of nulls among those selected
            is at most `fdr`. That holds the rate only if H1's prior describes the real effects.

    >>> import bayesbox as bb
    >>> found = many_tests(bb.ttest_from_t([0.3, -1.2, 5.5, 0.8, 2.6, -0.1, -4.8, 1.5], 30))
    >>> print(found.selected.nonzero()[0])
    [2 4 6]
    """
    rate = single("fdr", fdr)
    checks.require(0 < rate < 1, "fdr must lie strictly between 0 and 1", rate)
    checks.one_of("trust_prior", trust_prior, (False, True))
    if isinstance(tests, list | tuple) and tests and isinstance(tests[0], Result):
        raise InputError(
            "tests must be one batch of tests, not a list of results; run them in one call, or pass"
            " [result.log_bf10 for result in results]"
        )
    result = main_question(tests) if isinstance(tests, Result) else None
    if result is None:
        log_bf = checks.numbers("tests, unless a result,", tests)  # type: ignore[arg-type]
    elif len(result.names) == 2:
        log_bf = checks.numbers("log_bf10", result.log_bf(*choose_pair(result, None, None)))
    else:
        raise InputError("many_tests needs two models; of more, pass result.log_bf(first, second)")
    count = np.count_nonzero(~np.isnan(log_bf))
    checks.require(count > 1, "many_tests needs a batch of at least 2 tests with an answer", count)
    with progress("Weighing the tests together"):
        return Discoveries(result, log_bf, rate, trust_prior)


class Discoveries(Result, checks.Immutable):
    """What `many_tests` gives. Arrays have the batch's shape; a test with no answer is left out.

    Attributes:
        null_share, null_share_interval: The posterior mean and 95% interval of the share of nulls.
        posterior_probability: Of each H1, allowing for the doubt about that share.
        q_value: The least `fdr` at which each test is selected.
        selected: The discoveries.
    """

    def __init__(
        self, result: Comparison | None, log_bf10: Array, fdr: float, trust_prior: bool
    ) -> None:
        self.result, self.log_bf10, self.fdr, self.trust_prior = result, log_bf10, fdr, trust_prior
        flat = log_bf10.ravel()
        self._order = np.argsort(-flat)[: np.count_nonzero(~np.isnan(flat))]
        ranked = flat[self._order]
        # The two hypotheses' likelihoods, scaled to sum to 1 so that nothing overflows.
        likelihoods = special.expit([-ranked, ranked])
        shares, density = _share_of_effects(likelihoods)
        weights = density * INTEGRAL_AND_NULLS[0]
        self.null_share = float(1 - weights @ shares)
        self.null_share_interval = _null_interval(shares, density)
        of_null, of_effect = _posteriors(likelihoods, shares, weights)
        if trust_prior:
            false, self._proviso = of_null.cumsum(), "if H1's prior describes the real effects"
        else:
            false, self._proviso = _false_by_chance(result, ranked)
        rates = false / np.arange(1, ranked.size + 1)
        # Tests with one Bayes factor are selected together or not at all.
        rates[:-1][ranked[:-1] == ranked[1:]] = 1
        self.q_value = self._placed(np.minimum.accumulate(rates[::-1].clip(max=1))[::-1])
        self.posterior_probability = self._placed(of_effect)
        self.selected = self.q_value <= fdr
        self.selected.flags.writeable = False

    def _placed(self, ranked: Array) -> Array:
        values = np.full(self.log_bf10.size, np.nan)
        values[self._order] = ranked
        values.flags.writeable = False
        return values.reshape(self.log_bf10.shape)

    def _by(self) -> dict[str, Any]:
        by = getattr(getattr(self.result, "source", None), "by", {})
        return {name: np.broadcast_to(labels, self.log_bf10.shape) for name, labels in by.items()}

    def columns(self) -> Mapping[str, ArrayLike]:
        """A row for each test, in the batch's flat order."""
        own = {
            k: getattr(self, k)
            for k in ("log_bf10", "posterior_probability", "q_value", "selected")
        }
        by = {f"{name}_" if name in own else name: labels for name, labels in self._by().items()}
        return {name: values.flatten() for name, values in (by | own).items()}

    def charts(self) -> Charts:
        from bayesbox.studies.charts import discoveries_chart

        return {"discoveries": lambda: discoveries_chart(self)}

    def _setup(self) -> list[tuple[str, str]]:
        if self.result is None:
            return []
        h1, h0 = choose_pair(self.result, None, None)
        lines = setup_lines(self.result)
        return lines if h1 == "H1" else [("H0", h0), ("H1", h1), *lines]

    def describe(self) -> Document:
        count, size, by = int(self.selected.sum()), self._order.size, self._by()
        lower, upper = map(format_probability, self.null_share_interval)
        share = f"{format_probability(self.null_share)}, 95% credible interval {lower} to {upper}"
        tests, chosen = f"{size:,}", f"{count:,} at a false discovery rate of {self.fdr:g}"
        if left_out := self.log_bf10.size - size:
            tests += f", leaving out {left_out:,} with no answer"
        if count:
            least = self.log_bf10.flat[self._order[count - 1]]
            chosen += f": those with BF10 ≥ {format_from_log(least)}"
        facts = [
            *self._setup(),
            ("Tests", tests),
            ("Share of true nulls", f"{share}, going by H1's prior"),
            ("Selected", chosen),
            ("The rate holds", self._proviso),
        ]

        def cells(row: int) -> list[str]:
            at = np.unravel_index(row, self.log_bf10.shape)
            labels = [str(each[at]) for each in by.values()] or [", ".join(map(str, at))]
            probability = min(self.posterior_probability[at], 1 - 1e-16)
            figures = (
                format_from_log(self.log_bf10[at]),
                format_probability(probability),
                format_number(self.q_value[at]),
            )
            return [*labels, "yes" if self.selected[at] else "no", *figures]

        words = [*(by or ["test"]), "selected"]
        rows = [cells(int(at)) for at in self._order[: size if size <= 2 * _SHOWN else _SHOWN]]
        return [
            Heading("Many tests at once"),
            Facts(facts),
            Table([*words, "BF10", "posterior P(H1)", "q value"], rows, text_columns=len(words)),
            *([f"The {len(rows)} largest Bayes factors are shown."] if len(rows) < size else []),
        ]


def _false_by_chance(result: Comparison | None, ranked: Array) -> tuple[Array, str]:
    """The most nulls to expect at or above each log Bayes factor, and when that is so."""
    expected = None if result is None else expected_by_chance(result, ranked)
    proviso = "for independent tests, whatever the real effects are"
    if expected is None:
        expected = ranked.size * np.exp(-ranked.clip(min=0))
        proviso = "for any real effects, by a cautious bound; trust_prior=True may select more"
    return np.where(ranked > 0, expected, np.inf), proviso


def _blocks(likelihoods: Array) -> list[Array]:
    return np.array_split(likelihoods, -(likelihoods.shape[1] // -_BLOCK), axis=1)


def _share_of_effects(likelihoods: Array) -> tuple[Array, Array]:
    """The rule's nodes across the bulk of the posterior, and its density on the rule's scale.

    The log posterior is concave, so the bulk lies within a node of those that are high enough.
    """
    lower, upper = 0.0, 1.0
    while True:
        shares = lower + (upper - lower) * NODES
        mixtures = np.stack([1 - shares, shares], axis=1)
        logs = sum(np.log(mixtures @ block).sum(axis=1) for block in _blocks(likelihoods))
        heights = np.exp(logs - np.max(logs))
        (high,) = (heights > np.exp(-_DEPTH)).nonzero()
        ends = np.concatenate([[lower], shares, [upper]])[[high[0], high[-1] + 2]]
        if ends[1] - ends[0] > 0.9 * (upper - lower):
            return shares, heights / (INTEGRAL_AND_NULLS[0] @ heights)
        lower, upper = ends


def _null_interval(shares: Array, density: Array) -> tuple[float, float]:
    places = np.linspace(0, 1, 4001)
    cdf = np.polynomial.Legendre.fit(NODES, density, NODES.size - 1).integ(lbnd=0)
    below = np.maximum.accumulate(cdf(places))
    lower, upper = 1 - np.interp([0.975, 0.025], below, shares[0] + places * np.ptp(shares))
    return float(lower), float(upper)


def _posteriors(likelihoods: Array, shares: Array, weights: Array) -> Array:
    """Each test's probabilities of H0 and of H1, both to full relative precision."""
    mixtures = np.stack([1 - shares, shares])
    parts = [
        block * (mixtures * weights @ (1 / (mixtures.T @ block))) for block in _blocks(likelihoods)
    ]
    return np.hstack(parts).clip(max=1)
