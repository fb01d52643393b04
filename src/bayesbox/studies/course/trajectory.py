"""The Bayes factor and the posterior probabilities at every look."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bayesbox import checks
from bayesbox.checks import Array
from bayesbox.display.document import Document, Facts, Heading, Table
from bayesbox.display.numbers import abridged, format_error, format_from_log, format_probabilities
from bayesbox.display.plots import Charts
from bayesbox.display.result import Result
from bayesbox.errors import Status, Statuses, status_labels
from bayesbox.studies.course.replay import Replay, Test, prepare_replay
from bayesbox.studies.crossings import Rows
from bayesbox.studies.pairs import Pair, choose_pair, factor_name, main_question, setup_lines
from bayesbox.studies.progress import steps
from bayesbox.studies.threshold import Threshold, Thresholds

_LOOKS_AT_ONCE = 32768
MOST_REPEATS = 5000
_MOST_MODELS = 16


def sequential(
    test: Test,
    *samples: Any,
    threshold: Thresholds = 10,
    looks: ArrayLike | None = None,
    model: str | None = None,
    against: str | None = None,
    **options: Any,
) -> "Trajectory":
    """Follow the evidence as the data arrive, and find where it first reaches a threshold.

    The data arrive in steps. A step brings the next value of each sample, so two groups grow
    together until the shorter runs out. With `data=`, a step brings the next row, whichever group
    it is in. A missing value uses up its step and changes nothing.

    Args:
        test: The function itself. `ttest`, `correlation_test`, `binomial_test`, `ab_test`,
            `rate_test` and `compare` use running totals. Any other analysis, such as
            `meta_analysis` or `regression`, is run afresh at each look.
        *samples: As the test takes them. For counts, give each group's outcomes, or the count and
            size that each step adds. For `compare`, give the models and then a Bernoulli sequence
            or a batch of likelihoods, one for each step.
        threshold: The Bayes factor that counts as evidence, or a dict of one for each hypothesis.
        looks: The steps, counted from 1, after which to look. The default is every step.
        model: The numerator of the Bayes factor: by default H1, or the last model with a density.
        against: Its denominator: by default H0, or the first other model.
        **options: Those of the test.

    >>> import bayesbox as bb
    >>> course = sequential(bb.ttest, [0.9, 1.4, -0.2, 1.1, 2.3, 0.7, 1.8, 0.4], threshold=3)
    >>> print(course.bf10.round(2), course.crossing.n)
    [ nan 1.6  0.86 1.43 2.14 3.22 6.99 8.53] 6
    """
    course = prepare_replay(test, samples, options)
    pair = choose_pair(main_question(course.whole), model, against)
    rows = np.arange(len(course.n)) if looks is None else _rows(looks, len(course.n))
    checks.require(
        course.is_batched or rows.size <= MOST_REPEATS,
        f"this analysis is run afresh at each look, so looks must number at most {MOST_REPEATS:,}",
        rows.size,
        remedy=f"Give fewer, such as looks=range(100, {len(course.n) + 1}, 100)",
    )
    return Trajectory(course, rows, pair, Threshold.of(threshold, pair))


def _rows(looks: ArrayLike, count: int) -> Rows:
    given = checks.count("looks", looks, minimum=1)
    checks.require(given.ndim == 1 and given.size > 0, "looks must be a list, such as [10, 20, 30]")
    checks.require(np.diff(given, prepend=0) > 0, "looks must rise", given)
    checks.require(given <= count, f"looks must not pass the last step, {count:,}", given)
    return given.astype(np.intp) - 1


class Crossing(NamedTuple):
    """The first look at which a threshold was reached."""

    look: int
    """Its position in the arrays."""
    n: int
    hypothesis: str


class Trajectory(Result, checks.Immutable):
    """What `sequential` gives. Each array has a value for each look.

    Attributes:
        whole: The analysis of all the data.
        step, n: The steps taken, and the observations in use in all groups together.
        log_bf10, log_bf10_error: For the first model of `pair` over the second. They are NaN where
            `status` is not "ok", as before the test has enough data to be defined.
        posterior_probability: By model name. Of more than 16 models, only the pair are kept.
        crossing: Where `threshold` was first reached, or None.
    """

    def __init__(self, course: Replay, rows: Rows, pair: Pair, threshold: Threshold) -> None:
        self.whole, self.pair, self.threshold = course.whole, pair, threshold
        self.step, self.n, self._step_text = rows + 1, course.n[rows].astype(np.int64), course.step
        names = main_question(course.whole).names
        self._names = tuple(names) if len(names) <= _MOST_MODELS else pair[::-1]
        figures, self._codes = self._follow(course, rows)
        figures.flags.writeable = self.step.flags.writeable = self.n.flags.writeable = False
        (self.log_bf10, self.log_bf10_error), self._log_posterior = figures[:2], figures[2:]
        verdict = threshold.verdict(self.log_bf10)
        look = int((verdict != 0).argmax())
        found = Crossing(look, int(self.n[look]), pair[0] if verdict[look] > 0 else pair[1])
        self.crossing = found if verdict[look] else None

    def _follow(self, course: Replay, rows: Rows) -> tuple[Array, Statuses]:
        figures = np.full((2 + len(self._names), rows.size), np.nan)
        codes, size = np.zeros(rows.size, np.uint8), _LOOKS_AT_ONCE if course.is_batched else 1
        with steps("Following the evidence", rows.size) as reach:
            for start in range(0, rows.size, size):
                reach(start)
                block = slice(start, start + size)
                answer, codes[block] = course.at(rows[block])
                if answer is None:
                    continue
                result = main_question(answer)
                codes[block] = np.maximum(codes[block], result.status_codes)
                error = sum(result.log_error[name] for name in self.pair)
                logs = [result.log_posterior[result.index(name)] for name in self._names]
                figures[:, block] = np.reshape(
                    [result.log_bf(*self.pair), error, *logs], (len(figures), -1)
                )
        figures[:, codes > 0] = np.nan
        return figures, codes

    @property
    def bf10(self) -> Array:
        with np.errstate(over="ignore"):
            return np.asarray(np.exp(self.log_bf10))

    @property
    def posterior_probability(self) -> dict[str, Array]:
        return dict(zip(self._names, np.exp(self._log_posterior), strict=True))

    @property
    def status(self) -> Any:
        """For each look, "ok" or why it has no answer."""
        return status_labels(self._codes)

    def columns(self) -> Mapping[str, ArrayLike]:
        """A row for each look."""
        names = ("step", "n", "bf10", "log_bf10", "log_bf10_error")
        posterior = {f"posterior_{name}": p for name, p in self.posterior_probability.items()}
        return {name: getattr(self, name) for name in names} | posterior | {"status": self.status}

    def charts(self) -> Charts:
        from bayesbox.studies.charts import trajectory_charts

        return trajectory_charts(self)

    def describe(self) -> Document:
        whole, crossing, factor = main_question(self.whole), self.crossing, factor_name(self.pair)
        counts = {"step": self.step, "n": self.n} if (self.step != self.n).any() else {"n": self.n}

        def cells(look: int) -> list[str]:
            sizes = [f"{column[look]:,}" for column in counts.values()]
            if code := self._codes[look]:
                return [*sizes, Status(code).label, *[""] * len(self._names)]
            # The models that were not kept are possible too, so none of these is certain.
            others = [-1.0] if len(self._names) < len(whole.names) else []
            posterior = format_probabilities(np.append(self._log_posterior[:, look], others))
            return [*sizes, format_from_log(self.log_bf10[look]), *posterior[: len(self._names)]]

        reached = "never"
        if crossing:
            value = format_from_log(self.log_bf10[crossing.look])
            reached = f"at n = {crossing.n:,}, for {crossing.hypothesis} ({factor} = {value})"
        data = f"{self.step[-1]:,} steps of {self._step_text}, in the order given"
        if dropped := int(getattr(whole, "dropped", 0)):
            data += f"; {dropped:,} dropped for a missing value"
        worst = np.fmax.reduce(self.log_bf10_error, initial=0)
        facts = [
            *setup_lines(whole),
            ("Data", data),
            ("Threshold", self.threshold.text(self.pair)),
            ("First reached", reached),
            ("Numerical error", f"at most {format_error(worst)} in the log Bayes factor"),
        ]
        headers = [*counts, factor, *(f"P({name})" for name in self._names)]
        rows = abridged(self.n.size, cells, keep=[crossing.look] if crossing else [])
        return [
            Heading(f"Sequential {getattr(whole, 'title', 'comparison')}"),
            Facts(facts),
            Table(headers, rows, text_columns=0),
            *self.notes,
        ]

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences on how the data were read."""
        return tuple(getattr(getattr(self.whole, "source", self.whole), "notes", ()))
