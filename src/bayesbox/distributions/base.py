"""What every distribution can do, whether it is a prior or a posterior."""

from abc import abstractmethod
from collections.abc import Hashable, Iterable
from dataclasses import replace
from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bayesbox import checks
from bayesbox.checks import Array
from bayesbox.display.calls import Typed, call_text, unless
from bayesbox.display.plots import Charts, Plottable
from bayesbox.distributions.summaries import moments
from bayesbox.distributions.summaries.atoms import OrderedAtoms
from bayesbox.distributions.summaries.mode import mode
from bayesbox.distributions.summaries.probability import piece_probability
from bayesbox.distributions.summaries.quantiles import Staircase, quantiles
from bayesbox.distributions.summaries.shortest import shortest_interval
from bayesbox.errors import InputError, report_failures
from bayesbox.evidence.marginal import condition
from bayesbox.numerics.batch import Vectors, shape_of
from bayesbox.numerics.kernel import points_at
from bayesbox.numerics.kernels.families import INFINITY
from bayesbox.numerics.kernels.user_function import Arguments, Function, UserKernel
from bayesbox.numerics.lookup import snapped
from bayesbox.numerics.parts import ALL_OK, FLAT, Parts


class Distribution(Plottable, Typed):
    """A distribution of θ, or a batch of them. Arguments broadcast against the batch.

    A subclass checks its arguments, and supplies `_parts` and `text`; the rest follows.
    """

    @abstractmethod
    def _parts(self) -> Parts: ...

    @cached_property
    @np.errstate(all="ignore")
    def parts(self) -> Parts:
        """The distribution as weighted atoms and bounded pieces of density."""
        return self._parts()

    @cached_property
    def shape(self) -> tuple[int, ...]:
        """The shape of the batch; () for a single distribution."""
        return shape_of(self.parts)

    @np.errstate(all="ignore")
    def logpdf(self, x: ArrayLike) -> Any:
        """The log density of the continuous part."""
        x = self._argument("x", x)
        theta = points_at(np.broadcast_to(x, np.broadcast_shapes(x.shape, self.shape)))
        logs = [piece.log_density(theta) for piece in self.parts.pieces] or [-INFINITY]
        return self._answer(reduce(np.logaddexp, logs), x)

    @np.errstate(all="ignore")
    def pdf(self, x: ArrayLike) -> Any:
        """The density of the continuous part."""
        return np.exp(self.logpdf(x))

    @np.errstate(all="ignore")
    def pmf(self, x: ArrayLike | Hashable) -> Any:
        """The probability of an atom: a name, or a value up to rounding."""
        atoms = self.parts.atoms
        if atoms and atoms.labels is not None:
            positions = self._positions(x)
            checks.batch_shape(**{"the distribution": self.shape, "x": positions.shape})
            return self._answer(np.exp(atoms.log_weights.at(positions)))
        values = self._argument("x", x)
        return self._answer(self._ordered.at(values) if self._ordered else 0.0, values)

    def cdf(self, x: ArrayLike) -> Any:
        """P(θ ≤ x), accurate in relative terms however small it is."""
        return self._probability(-INFINITY, self._argument("x", x), with_lower=True)

    def sf(self, x: ArrayLike) -> Any:
        """P(θ > x), accurate in relative terms however small it is."""
        return self._probability(self._argument("x", x), INFINITY, with_lower=False)

    def prob(self, lower: ArrayLike = -np.inf, upper: ArrayLike = np.inf) -> Any:
        """P(lower ≤ θ ≤ upper)."""
        lower, upper = self._argument("lower", lower), self._argument("upper", upper)
        checks.batch_shape(lower=lower.shape, upper=upper.shape)
        checks.require(~(lower > upper), "lower must not exceed upper", lower, upper)
        return self._probability(lower, upper, with_lower=True)

    @np.errstate(all="ignore")
    def ppf(self, p: ArrayLike) -> Any:
        """The smallest θ at which `cdf` reaches p."""
        p = checks.probability("p", self._argument("p", p))
        return self._answer(quantiles(self._staircase, p, 1 - p))

    @np.errstate(all="ignore")
    def isf(self, p: ArrayLike) -> Any:
        """The smallest θ at which `sf` falls to p."""
        p = checks.probability("p", self._argument("p", p))
        return self._answer(quantiles(self._staircase, 1 - p, p))

    def median(self) -> Any:
        return self.ppf(0.5)

    @np.errstate(all="ignore")
    def interval(self, p: ArrayLike = 0.95) -> tuple[Any, Any]:
        """The interval that holds probability p and leaves equal tails."""
        tail = (1 - checks.probability("p", self._argument("p", p))) / 2
        tail = tail.reshape((1,) * (len(self.shape) - tail.ndim) + tail.shape)
        below = np.stack([tail, 1 - tail])
        lower, upper = quantiles(self._staircase, below, below[::-1])
        return self._answer(lower), self._answer(upper)

    @np.errstate(all="ignore")
    def hdi(self, p: ArrayLike = 0.95) -> tuple[Any, Any]:
        """The shortest single interval that holds probability p."""
        p = self._argument("p", p)
        checks.require((p > 0) & (p < 1), "p must lie strictly between 0 and 1", p)
        lower, upper = shortest_interval(self._staircase, p)
        return self._answer(lower), self._answer(upper)

    @np.errstate(all="ignore")
    def mean(self) -> Any:
        """The mean: infinite if one tail is too heavy for it, and NaN if both are."""
        return self._answer(moments.mean(self._numeric_parts, self._piece_means))

    @np.errstate(all="ignore")
    def var(self) -> Any:
        return self._answer(moments.variance(self._numeric_parts, self._piece_means))

    def std(self) -> Any:
        return np.sqrt(self.var())

    @np.errstate(all="ignore")
    def expect(self, f: Function, *, args: Arguments = ()) -> Any:
        """The expectation of f(θ), where f is formula text or a callable.

        >>> import bayesbox as bb
        >>> print(round(bb.Normal(0, 2).expect("theta^4"), 6))
        48.0
        """
        function = UserKernel.checked(f, False, "function", args, (), ())
        return self._answer(moments.expectation(self._numeric_parts, function))

    @np.errstate(all="ignore")
    def mode(self) -> Any:
        """The most probable atom if there is any, and otherwise the peak of the density."""
        atoms = self.parts.atoms
        if atoms and atoms.labels is not None:
            return self._labels(atoms.log_weights.array.argmax(axis=-1))
        return self._answer(mode(self.parts, self._ordered))

    @np.errstate(all="ignore")
    def sample(self, shape: int | tuple[int, ...] = (), *, rng: Any = None) -> Any:
        """Independent draws, of shape (*shape, *batch). `rng` is a seed or a NumPy Generator."""
        counts = checks.count("shape", shape).astype(int).ravel()
        p = np.random.default_rng(rng).random((*counts, *self.shape))
        atoms = self.parts.atoms
        if atoms and atoms.labels is not None:
            positions = quantiles(Staircase.of(self.parts, OrderedAtoms.of(atoms)), p, 1 - p)
            return self._labels(positions.astype(int))
        return self._answer(quantiles(self._staircase, p, 1 - p))

    def truncate(self, lower: ArrayLike = -np.inf, upper: ArrayLike = np.inf) -> "Distribution":
        """The distribution given that lower ≤ θ ≤ upper.

        >>> import bayesbox as bb
        >>> print(round(bb.Normal(0, 1).truncate(lower=0).pdf(0), 4))
        0.7979
        """
        return Truncated(self, lower, upper)

    def charts(self) -> Charts:
        from bayesbox.distributions.charts import distribution_chart

        return {"distribution": lambda: distribution_chart(self)}

    def _repr_html_(self) -> str:
        from bayesbox.display.render import to_html
        from bayesbox.distributions.description import summary

        return to_html([self.text(brief=True), *summary(self, {})])

    @property
    def _numeric_parts(self) -> Parts:
        atoms = self.parts.atoms
        if atoms and atoms.labels is not None:
            raise InputError(
                f"hypotheses such as {atoms.labels[0]!r} are names, with no order or arithmetic;"
                " use pmf, mode or sample"
            )
        return self.parts

    @cached_property
    def _ordered(self) -> OrderedAtoms | None:
        atoms = self._numeric_parts.atoms
        return OrderedAtoms.of(atoms) if atoms else None

    @cached_property
    def _piece_means(self) -> moments.PieceMeans:
        return moments.piece_means(self.parts)

    @cached_property
    def _staircase(self) -> Staircase:
        return Staircase.of(self.parts, self._ordered)

    @np.errstate(all="ignore")
    def _probability(self, lower: Array, upper: Array, *, with_lower: bool) -> Any:
        total = self._ordered.between(lower, upper, with_lower=with_lower) if self._ordered else 0.0
        status = ALL_OK
        for piece in self.parts.pieces:
            share, own_status = piece_probability(piece, lower, upper)
            total, status = total + share, np.maximum(status, own_status)
        report_failures(status * (self.parts.status == 0))
        return self._answer(np.where(status, np.nan, np.minimum(total, 1)), lower, upper)

    def _argument(self, name: str, value: Any) -> Array:
        _ = self._numeric_parts
        array = checks.numbers(name, value)
        checks.batch_shape(**{"the distribution": self.shape, name: array.shape})
        return array

    def _answer(self, values: Any, *arguments: Array) -> Any:
        """Values in the batch's shape; NaN for a failed problem or a NaN argument."""
        shape = np.broadcast_shapes(self.shape, np.shape(values))
        is_void = reduce(np.logical_or, map(np.isnan, arguments), self.parts.status != 0)
        return np.where(is_void, np.nan, np.broadcast_to(values, shape))[()]

    @cached_property
    def _position_of(self) -> dict[Hashable, int]:
        assert self.parts.atoms
        return {label: position for position, label in enumerate(self.parts.atoms.labels or ())}

    def _positions(self, x: Any) -> NDArray[np.intp]:
        """Of one name, or of any nest of them. A tuple is a name only if it is a known one."""
        is_known = isinstance(x, Hashable) and x in self._position_of
        if not is_known and isinstance(x, Iterable) and not isinstance(x, str):
            return np.array([self._positions(item) for item in x], np.intp)
        checks.one_of("the hypothesis", x, self._position_of)
        return np.array(self._position_of[x])

    def _labels(self, positions: Any) -> Any:
        assert self.parts.atoms
        labels = np.fromiter([*(self.parts.atoms.labels or ()), np.nan], dtype=object)
        return labels[np.where(self.parts.status, -1, positions)]


class Restricted(Distribution):
    """Another distribution, given that θ lies in a set that two bounds define."""

    def __init__(self, whole: Distribution, lower: Array, upper: Array) -> None:
        checks.batch_shape(distribution=whole.shape, lower=lower.shape, upper=upper.shape)
        self.whole, self.lower, self.upper = whole, lower, upper
        self._scaled, evidence = condition(self._unscaled(), FLAT)
        report_failures(evidence.status * (whole.parts.status == 0))
        self._has_mass = (evidence.log_relative[0] != -np.inf) | (whole.parts.status != 0)

    @abstractmethod
    def _ranges(self) -> list[tuple[Array, Array]]:
        """The stretches of θ on which a density is kept."""

    @abstractmethod
    def _keeps(self, is_between: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Which atoms are kept, given which lie between the bounds or on them."""

    @np.errstate(all="ignore")
    def _unscaled(self) -> Parts:
        parts = self.whole._numeric_parts
        atoms, ordered = parts.atoms, self.whole._ordered
        if atoms and ordered:
            lower, upper = (snapped(ordered.values, end) for end in (self.lower, self.upper))
            values = atoms.values.array
            is_kept = self._keeps((values >= lower[..., None]) & (values <= upper[..., None]))
            kept = np.where(is_kept, atoms.log_weights.array, -np.inf)
            atoms = replace(atoms, log_weights=Vectors.along_last_axis(kept))
        pieces = tuple(piece.between(*ends) for piece in parts.pieces for ends in self._ranges())
        return Parts(atoms, pieces, parts.status)

    def _parts(self) -> Parts:
        return self._scaled


class Truncated(Restricted):
    def __init__(self, whole: Distribution, lower: ArrayLike, upper: ArrayLike) -> None:
        lower, upper = checks.bound("lower", lower), checks.bound("upper", upper)
        checks.ordered(lower, upper)
        super().__init__(whole, lower, upper)
        if not self._has_mass.all():
            rule = f"{whole.text(brief=True)} must have some probability between lower and upper"
            checks.require(self._has_mass, rule, lower, upper)

    def _ranges(self) -> list[tuple[Array, Array]]:
        return [(self.lower, self.upper)]

    def _keeps(self, is_between: NDArray[np.bool_]) -> NDArray[np.bool_]:
        return is_between

    def text(self, brief: bool) -> str:
        lower, upper = unless(self.lower, -np.inf), unless(self.upper, np.inf)
        name = f"{self.whole.text(brief)}.truncate"
        if lower is None or upper is None:
            return call_text(brief, name, lower=lower, upper=upper)
        return call_text(brief, name, lower, upper)
