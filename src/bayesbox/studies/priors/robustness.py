"""The Bayes factor across priors: its maximum, and the range over which the conclusion holds."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bayesbox import checks
from bayesbox.analyses.linear.comparison import LinearComparison
from bayesbox.checks import Array
from bayesbox.display.document import Document, Facts, Heading, Table
from bayesbox.display.numbers import abridged, format_from_log, format_number
from bayesbox.display.plots import Charts
from bayesbox.display.result import Result
from bayesbox.errors import InputError, NoAnswerError
from bayesbox.inference.comparison import Comparison
from bayesbox.studies.pairs import Pair, choose_pair, factor_name, main_question, setup_lines
from bayesbox.studies.priors.dials import dial
from bayesbox.studies.priors.model_prior import ModelPriorCurve
from bayesbox.studies.priors.sweep import (
    Sweep,
    over_priors,
    over_widths,
    refined_peak,
    stable_range,
)
from bayesbox.studies.threshold import Threshold, Thresholds
from bayesbox.tabular.progress import progress


def sensitivity(
    result: Comparison,
    priors: object = None,
    *,
    widths: ArrayLike | None = None,
    locations: ArrayLike | Literal["auto"] | None = None,
    threshold: Thresholds = 3,
    model: str | None = None,
    against: str | None = None,
    term: str | None = None,
) -> "Sensitivity":
    """Work out a result's Bayes factor under other priors. Its direction and null are kept.

    By default the prior's width runs from 1/16 of its own to 8 times it. The width is the scale of
    a normal, Cauchy or t prior, of a regression or of an ANOVA's fixed effects; 2/(a + b) for a
    beta, whose mean is kept; and a table's concentration. Any other density is stretched.

    Args:
        result: One result of `compare` or of a test, not a batch.
        priors: The priors to try instead: a batch such as `Cauchy(0, [0.1, 1, 5])`, a list, or a
            dict from labels to priors.
        widths: The widths to try.
        locations: The centres to try with each width, or "auto" for a range about the prior's own.
        threshold: The Bayes factor that makes a conclusion, or a dict of one for each hypothesis.
        model: The numerator of the Bayes factor, whose prior is the one changed. By default it is
            H1, the last model of `compare` that has a density, or the most probable linear model.
        against: The denominator. By default it is H0, the first other model, or the baseline.
        term: For regression and ANOVA, follow this term's inclusion Bayes factor instead.

    >>> import bayesbox as bb
    >>> sweep = sensitivity(bb.ttest_from_t(2.5, 30, alternative="greater"))
    >>> print("{:.3f} {:.3f}".format(*sweep.stable_range))
    0.044 1.654
    """
    question = main_question(result)
    if question.shape:
        raise InputError(
            f"sensitivity needs a single result, but this is a batch of shape {question.shape};"
            " run the test on one problem, or give the batch's test a batch of priors"
        )
    if term is not None and (not isinstance(result, LinearComparison) or model or against):
        raise InputError("term= is for a regression or an ANOVA, in place of model= and against=")
    pair = choose_pair(question, model, against)
    if priors is not None and (widths is not None or locations is not None):
        raise InputError("give either priors, or widths= and locations=")
    if _are_numbers(priors):
        widths, priors = np.asarray(priors), None
    if isinstance(result, LinearComparison) and term is not None:
        own = result.log_inclusion_bf(term)
    else:
        own = question.log_bf(*pair)
    names = pair if term is None else (f"including {term}", f"excluding {term}")
    checked = Threshold.of(threshold, names)
    with progress("Trying other priors"):
        if priors is not None:
            return Sensitivity(result, names, checked, own, over_priors(result, pair, priors))
        sweep = over_widths(dial(result, pair, term), widths, locations)
        return Sensitivity(result, names, checked, own, sweep)


def _are_numbers(priors: object) -> bool:
    is_list = isinstance(priors, list | tuple) and all(isinstance(each, Real) for each in priors)
    return is_list or isinstance(priors, np.ndarray | Real)


class Maximum(NamedTuple):
    """The largest Bayes factor. Its prior was picked to suit the data, so it is only a bound."""

    log_bf10: float
    width: float | None
    location: float | None
    position: tuple[int, ...]
    """That of the largest value in the array `log_bf10`, which may lie just beside this one."""


class Sensitivity(Result, checks.Immutable):
    """What `sensitivity` gives.

    Attributes:
        log_bf10: For the first model of `pair` over the second. Its shape is (widths,),
            (locations, widths), or that of the priors given. It is NaN where a swept prior
            leaves a hypothesis empty, or leaves the parameter's range.
        widths, locations: Those swept, or None. `width_name` says what a width is.
        own_log_bf10, own_width: Those of `result`, the analysis itself.
        conclusion: The model for which `result` reaches `threshold`, or None if it is undecided.
        holds: Where the conclusion is the same.
        stable_range: The widths on either side of its own between which the conclusion holds, as
            far as the sweep goes; None unless widths alone were swept.
        maximum: The largest Bayes factor, and where it lies.
        model_prior: The posterior probability as a function of the prior probability.
    """

    def __init__(
        self, result: Comparison, pair: Pair, threshold: Threshold, own: float, sweep: Sweep
    ) -> None:
        self.result, self.pair, self.threshold = result, pair, threshold
        self.own_log_bf10, self.width_name = float(own), sweep.width_name
        self.log_bf10, self._labels = checks.numbers("log_bf10", sweep.log_bf), sweep.labels
        self.widths, self.locations = sweep.widths, sweep.locations
        if np.isnan(self.log_bf10).all():
            raise NoAnswerError("none of the priors gave an answer; see the warning for the cause")
        self.own_width = sweep.dial.width if sweep.dial else None
        verdict = int(threshold.verdict(own))
        self.conclusion = self._favoured(own)
        self.holds = (threshold.verdict(self.log_bf10) == verdict) & ~np.isnan(self.log_bf10)
        at = tuple(map(int, np.unravel_index(np.nanargmax(self.log_bf10), self.log_bf10.shape)))
        width, location = (
            None if axis is None else float(axis[index])
            for axis, index in ((self.widths, at[-1]), (self.locations, at[0]))
        )
        peak, stable = float(self.log_bf10[at]), None
        if sweep.dial and self.locations is None:
            (width, peak), stable = refined_peak(sweep), stable_range(sweep, threshold, own)
        self.maximum, self.stable_range = Maximum(peak, width, location, at), stable
        self.model_prior = ModelPriorCurve(self.own_log_bf10, pair)

    @property
    def bf10(self) -> Array:
        with np.errstate(over="ignore"):
            return np.exp(self.log_bf10)

    def columns(self) -> Mapping[str, ArrayLike]:
        """A row for each prior."""
        columns: dict[str, Any] = {
            **self._labels,
            "bf10": self.bf10,
            "log_bf10": self.log_bf10,
            "holds": self.holds,
        }
        return {k: np.broadcast_to(v, self.log_bf10.shape).flatten() for k, v in columns.items()}

    def charts(self) -> Charts:
        from bayesbox.studies.charts import sensitivity_charts

        return sensitivity_charts(self)

    def describe(self) -> Document:
        factor, question = factor_name(self.pair), main_question(self.result)
        own = self.own_log_bf10
        highest = int(np.ravel_multi_index(self.maximum.position, self.log_bf10.shape))
        facts = [
            *setup_lines(question),
            ("Bayes factor", f"{factor} = {format_from_log(own)}: {self._words(own)}"),
            ("Threshold", self.threshold.text(self.pair)),
            ("The same holds", self._range_text()),
            ("Largest tried", self._maximum_text(highest)),
            ("Verdict", self.model_prior.flip_text()),
        ]
        title = getattr(question, "title", "comparison")
        return [Heading(f"Sensitivity of the {title} to the prior"), Facts(facts), self._table()]

    def _words(self, log_bf: float) -> str:
        if np.isnan(log_bf):
            return "no answer"
        favoured = self._favoured(log_bf)
        return "undecided" if favoured is None else f"for {favoured}"

    def _favoured(self, log_bf: float) -> str | None:
        return {1: self.pair[0], -1: self.pair[1]}.get(int(self.threshold.verdict(log_bf)))

    def _cells(self, row: int) -> list[str]:
        values = (np.broadcast_to(v, self.log_bf10.shape).flat[row] for v in self._labels.values())
        return [format_number(v) if isinstance(v, float) else str(v) for v in values]

    def _range_text(self) -> str:
        if self.stable_range is None or self.widths is None:
            answered = np.count_nonzero(~np.isnan(self.log_bf10))
            return f"under {self.holds.sum():,} of the {answered:,} priors tried"
        tried = self.widths[~np.isnan(self.log_bf10)].tolist()
        edges = {min(tried): " (the least tried)", max(tried): " (the most tried)"}
        low, high = (format_number(end) + edges.get(end, "") for end in self.stable_range)
        return f"for a {self.width_name} from {low} to {high}"

    def _maximum_text(self, row: int) -> str:
        peak = self.maximum
        where = ", ".join(
            f"{self._header(k)} {v}" for k, v in zip(self._labels, self._cells(row), strict=True)
        )
        if peak.width is not None and self.widths is not None and peak.location is None:
            where = f"{self.width_name} {format_number(peak.width)}"
            if peak.width in (self.widths.min(), self.widths.max()):
                where += ", the edge of the sweep"
        return f"{format_from_log(peak.log_bf10)}, at {where}"

    def _header(self, label: str) -> str:
        return self.width_name if label == "width" else label

    def _table(self) -> Table:
        if self.locations is not None and self.widths is not None:
            rows, shown = _spread(self.locations.size, 11), _spread(self.widths.size, 8)
            headers = [f"location \\ {self.width_name}", *map(format_number, self.widths[shown])]
            return Table(
                headers,
                [
                    [
                        format_number(self.locations[row]),
                        *map(format_from_log, self.log_bf10[row, shown]),
                    ]
                    for row in rows
                ],
            )

        def cells(row: int) -> list[str]:
            log_bf = self.log_bf10.flat[row]
            return [*self._cells(row), self._words(log_bf), format_from_log(log_bf)]

        size, headers = self.log_bf10.size, [*map(self._header, self._labels), "evidence"]
        body = abridged(size, cells) if self.widths is None else list(map(cells, _spread(size, 15)))
        return Table([*headers, factor_name(self.pair)], body, text_columns=len(headers))


def _spread(count: int, most: int) -> range:
    """Evenly spaced positions, since the middle of a curve matters as much as its ends."""
    return range(0, count, max(-((count - 1) // -(most - 1)), 1))
