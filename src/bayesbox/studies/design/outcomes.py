"""What a design can expect: the probability of each verdict, and when a sequential study stops."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from bayesbox import checks
from bayesbox.checks import Array
from bayesbox.display.document import Document, Facts, Heading, Table
from bayesbox.display.numbers import abridged, format_error
from bayesbox.display.plots import Charts
from bayesbox.display.result import Result
from bayesbox.errors import NoAnswerError
from bayesbox.numerics.integrator.quadrature import WORST_ERROR
from bayesbox.studies.design.counts import Counted
from bayesbox.studies.design.measurements import Measured
from bayesbox.studies.design.plan import H0, H1, UNDECIDED, Cases
from bayesbox.studies.design.stopping_counts import count_endings
from bayesbox.studies.design.stopping_measurements import Bridge
from bayesbox.studies.progress import steps

if TYPE_CHECKING:
    from bayesbox.studies.design.design import Design

_VERDICTS = ["for H1", "undecided", "for H0"]


class Power(Result, checks.Immutable):
    """The probability of each verdict in a study of fixed size.

    Attributes:
        n: The sample size, or an array of them. The others have its shape.
        h1, h0, undecided: The probability of evidence for H1, for H0, and for neither.
    """

    def __init__(self, design: "Design", n: Array, cases: Cases, critical: Array) -> None:
        self.design, self.n, self._bounds = design, n.astype(np.int64)[()], (cases, critical)
        chances = design.plan.chances(cases, critical, design.effect_parts)
        self.h1, self.undecided, self.h0 = (_frozen(row.reshape(n.shape)) for row in chances)

    @cached_property
    def under_h0(self) -> "Power":
        """The same if H0 is true. Its `h1` is the rate of misleading evidence for H1."""
        return Power(self.design.under_h0, np.asarray(self.n), *self._bounds)

    def columns(self) -> Mapping[str, ArrayLike]:
        verdicts = ("h1", "undecided", "h0")
        own = {name: getattr(self, name) for name in ("n", *verdicts)}
        null = {f"{name}_under_h0": getattr(self.under_h0, name) for name in verdicts}
        return {name: np.ravel(values) for name, values in (own | null).items()}

    def charts(self) -> Charts:
        from bayesbox.studies.design.charts import power_chart

        return {"power": lambda: power_chart(self)}

    def describe(self) -> Document:
        n, *chances = map(np.asarray, self.columns().values())
        head: Document = [Heading(f"Power of the {self.design.plan.title}"), self.design.facts()]
        if not np.ndim(self.n):
            rows = [
                [truth, *(_chance(p) for p in (own.h1, own.undecided, own.h0))]
                for truth, own in _scenarios(self)
            ]
            return [*head, Table([f"n = {self.n:,}", *_VERDICTS], rows)]
        headers = ["n", *_VERDICTS, *(f"{verdict} if H0" for verdict in _VERDICTS)]
        shown = 3 if self.design.expects_h0 else 6

        def cells(row: int) -> list[str]:
            return [f"{n[row]:,}", *(_chance(column[row]) for column in chances[:shown])]

        table = Table(headers[: shown + 1], abridged(n.size, cells), text_columns=0)
        power = chances[H0 if self.design.expects_h0 else H1][n.argsort()]
        if self.design.plan.is_discrete and (np.diff(power) < -1e-6).any():
            return [*head, table, "Counts are whole numbers, so power can fall as n grows."]
        return [*head, table]


class Stopping(Result, checks.Immutable):
    """How a study ends if it stops at the first look where the evidence reaches a threshold.

    Attributes:
        h1, h0: The probability of stopping for that hypothesis.
        undecided: The probability of passing the last look without stopping.
        mean_n: The mean sample size, undecided studies included.
        looks: The sample size at each look.
        stop_h1, stop_h0: For each look, the probability of stopping just there.
        n_probability: For each look, the probability that the study ends there.
    """

    def __init__(
        self,
        design: "Design",
        looks: Array,
        cases: Cases,
        critical: Array,
        bridge: Bridge | None = None,
    ) -> None:
        self.design, self.looks = design, _frozen(looks.astype(np.int64))
        self._bounds = looks, cases, critical
        with steps("Following the studies", looks.size) as on_look:
            if isinstance(plan := design.plan, Counted):
                endings = count_endings(plan, *self._bounds, design.effect, on_look)
            else:
                assert isinstance(plan, Measured)
                bridge = bridge or Bridge(plan, looks, critical, on_look)
                endings = bridge.endings(design.effect_parts)
        # Nothing in the recursion forces the total to be 1, so it is a check on the whole.
        self._bridge, self._leak = bridge, float(abs(endings.sum() - 1))
        if not self._leak <= WORST_ERROR:
            raise NoAnswerError(
                "the stopping probabilities could not be held to 1%; use fewer looks"
            )
        endings /= endings.sum()
        self.stop_h1, self.stop_h0 = _frozen(endings[H1]), _frozen(endings[H0])
        self.n_probability = _frozen(endings.sum(axis=0))
        self.h1, self.undecided, self.h0 = (
            float(min(endings[v].sum(), 1)) for v in (H1, UNDECIDED, H0)
        )
        self.mean_n = float(self.n_probability @ looks)

    @cached_property
    def under_h0(self) -> "Stopping":
        """The same if H0 is true. Its `h1` is the rate of misleading evidence for H1."""
        return Stopping(self.design.under_h0, *self._bounds, self._bridge)

    @cached_property
    def error(self) -> float:
        """An estimate of the numerical error in the probability of stopping by any look.

        For counts it is the mass that was too small to follow. Otherwise the recursion is run again
        with half the steps, which takes about four times as long.
        """
        if not isinstance(plan := self.design.plan, Measured):
            return self._leak + 1e-8
        looks, _, critical = self._bounds
        with steps("Checking the recursion", looks.size) as on_look:
            finer = Stopping(self.design, *self._bounds, Bridge(plan, looks, critical, on_look, 2))
        changes = np.cumsum([finer.stop_h1 - self.stop_h1, finer.stop_h0 - self.stop_h0], axis=1)
        return float(2 * abs(changes).max() + self._leak + 1e-8)

    def n_quantile(self, q: ArrayLike) -> Any:
        """The smallest n by which this share of studies have ended."""
        ended = self.n_probability.cumsum()[:-1]
        return self.looks[ended.searchsorted(checks.probability("q", q))]

    def columns(self) -> Mapping[str, ArrayLike]:
        """A row for each look."""
        names = ("stop_h1", "stop_h0", "n_probability")
        own = {name: getattr(self, name) for name in names}
        null = {f"{name}_under_h0": getattr(self.under_h0, name) for name in names}
        return {"n": self.looks, **own, **null}

    def charts(self) -> Charts:
        from bayesbox.studies.design.charts import sizes_chart, stopping_chart

        return {"stopping": lambda: stopping_chart(self), "sizes": lambda: sizes_chart(self)}

    def describe(self) -> Document:
        looks, by_h1, by_h0 = self.looks, self.stop_h1.cumsum(), self.stop_h0.cumsum()
        scenarios = _scenarios(self)
        summary = [
            [
                truth,
                *(_chance(p) for p in (own.h1, own.undecided, own.h0)),
                f"{own.mean_n:,.1f}",
                *(f"{n:,}" for n in own.n_quantile([0.5, 0.9])),
            ]
            for truth, own in scenarios
        ]

        def cells(look: int) -> list[str]:
            chances = by_h1[look], 1 - by_h1[look] - by_h0[look], by_h0[look]
            return [f"{looks[look]:,}", *map(_chance, chances)]

        facts = [
            *self.design.facts().items,
            ("Looks", f"{looks.size:,}, from n = {looks[0]:,} to {looks[-1]:,}"),
            ("Numerical error", f"about {format_error(self.error)} in each probability"),
        ]
        return [
            Heading(f"Sequential design for the {self.design.plan.title}"),
            Facts(facts),
            Table(["", *_VERDICTS, "mean n", "median n", "90% by n"], summary),
            Table(["by n", *_VERDICTS], abridged(looks.size, cells), text_columns=0),
        ]


def _scenarios(outcome: Any) -> list[tuple[str, Any]]:
    own = [("under the true effect", outcome)]
    return own if outcome.design.expects_h0 else [*own, ("under H0", outcome.under_h0)]


def _chance(p: float) -> str:
    """Four decimals, since the error is absolute; never a flat 0 or 1."""
    return "< 0.0001" if p < 1e-4 else "> 0.9999" if p > 1 - 1e-4 else f"{p:.4f}"


def _frozen(array: Any) -> Any:
    array.flags.writeable = False
    return array[()]
