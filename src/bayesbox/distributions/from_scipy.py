"""SciPy's distributions, classic and new, wherever a prior goes."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from bayesbox import checks
from bayesbox.checks import Array
from bayesbox.display.calls import call_text
from bayesbox.distributions import families
from bayesbox.distributions.base import Distribution
from bayesbox.errors import InputError
from bayesbox.numerics.families import INFINITY
from bayesbox.numerics.kernel import EPSILON, Curve, Kernel, Landmark, Points, points_at
from bayesbox.numerics.parts import Atoms, Parts, Piece
from bayesbox.numerics.survey import survey
from bayesbox.numerics.user_function import UNDERFLOW_LOG

MOST_ATOMS = 10**7

# These have kernels of our own, which are faster, conjugate, and exact far into the tails.
_NATIVE: dict[str, Callable[..., Distribution | None]] = {
    "norm": families.Normal,
    "cauchy": families.Cauchy,
    "t": lambda loc, scale, df: families.StudentT(loc, scale, df=df) if df.max() < np.inf else None,
    "uniform": lambda loc, scale: families.Uniform(loc, loc + scale),
    "beta": lambda loc, scale, a, b: families.Beta(a, b, lower=loc, upper=loc + scale),
    "gamma": lambda loc, scale, a: None if loc.any() else families.Gamma(a, rate=1 / scale),
    "expon": lambda loc, scale: None if loc.any() else families.Gamma(1, rate=1 / scale),
    "invgamma": lambda loc, scale, a: None if loc.any() else families.InverseGamma(a, scale=scale),
}


def as_distribution(value: object, name: str = "prior") -> Distribution:
    """A distribution of ours, or a SciPy one wrapped as such."""
    if isinstance(value, Distribution):
        return value
    # Whoever holds a SciPy distribution has paid for this import already.
    if stats := sys.modules.get("scipy.stats"):
        classic = stats.rv_continuous | stats.rv_discrete
        if isinstance(value, classic):
            if value.numargs:
                raise InputError(f"{name} needs its parameters, as in stats.{value.name}(...)")
            value = value()
        if isinstance(getattr(value, "dist", None), classic):
            return _Classic(value)
        if all(hasattr(value, method) for method in ("logpdf", "icdf", "support")):
            return _New(value)
    hint = f"; for one value use Point({value})" if isinstance(value, int | float) else ""
    if isinstance(value, str) or (callable(value) and not isinstance(value, type)):
        hint = "; for a formula or a function use Density(f, lower, upper)"
    raise InputError(
        f"{name} must be a distribution, from bayesbox or SciPy; got {value!r:.80}{hint}"
    )


class _Classic(Distribution):
    def __init__(self, frozen: Any) -> None:
        self.frozen = frozen
        shapes = (frozen.dist.shapes or "").replace(",", " ").split()
        positional = zip([*shapes, "loc", "scale"], frozen.args, strict=False)
        given = {"loc": 0, "scale": 1, **dict(positional), **frozen.kwds}
        self._loc = checks.finite("loc", given["loc"])
        self._scale = checks.positive("scale", given["scale"])
        self._shapes = tuple(checks.bound(name, given[name]) for name in shapes)
        checks.require(~np.isnan(frozen.support()[0]), f"SciPy rejects the parameters of {self}")

    def _parts(self) -> Parts:
        family, loc, scale = self.frozen.dist, self._loc, self._scale
        if hasattr(family, "xk"):
            return Parts(Atoms.of(family.xk + loc[..., None], np.log(family.pk)))
        if not hasattr(family, "pdf"):
            return _integers(self.frozen, self)
        is_own = type(family) is type(getattr(sys.modules["scipy.stats"], family.name, None))
        build = _NATIVE.get(family.name) if is_own else None
        if build and (native := build(loc, scale, *self._shapes)):
            return native.parts
        lower, upper = map(np.asarray, self.frozen.support())
        kernel = _ScipyKernel(family.logpdf, self._shapes, loc, scale)
        return _continuous(kernel, lower, upper, self.frozen.ppf)

    def text(self, brief: bool) -> str:
        frozen = self.frozen
        return call_text(brief, f"stats.{frozen.dist.name}", *frozen.args, **frozen.kwds)


class _New(Distribution):
    def __init__(self, variable: Any) -> None:
        self.variable = variable
        checks.require(~np.isnan(variable.support()[0]), f"SciPy rejects the parameters of {self}")

    def _parts(self) -> Parts:
        variable = self.variable
        lower, upper = (np.asarray(end, dtype=float) for end in variable.support())
        # SciPy keeps the base classes private, so they are known only by name.
        if any(base.__name__ == "DiscreteDistribution" for base in type(variable).__mro__):
            return _integers(variable, self)
        name = type(variable).__name__
        if name in ("Normal", "StandardNormal"):
            return families.Normal(variable.mean(), variable.standard_deviation()).parts
        if name == "Uniform":
            return families.Uniform(lower, upper).parts
        if not lower.shape:
            return _continuous(_ScipyKernel(variable.logpdf), lower, upper, variable.icdf)
        rows = np.arange(lower.size).reshape(lower.shape)
        return _continuous(
            _ScipyKernel(_Rows(variable, lower.shape), (rows,)), lower, upper, variable.icdf
        )

    def text(self, brief: bool) -> str:
        return f"stats.{self.variable}"


@dataclass(frozen=True)
class _Rows:
    """The log density of chosen problems in a new-style batch, which SciPy cannot slice."""

    variable: Any
    shape: tuple[int, ...]

    def __call__(self, x: Array, row: Any) -> Array:
        x, row = np.broadcast_arrays(x, row)
        order = row.argsort(axis=None, kind="stable")
        rows = row.ravel()[order]
        turn = np.arange(rows.size) - np.searchsorted(rows, rows)
        grid = np.zeros((turn.max(initial=0) + 1, *self.shape))
        grid.reshape(len(grid), -1)[turn, rows] = x.ravel()[order]
        logs = np.empty(x.size)
        logs[order] = self.variable.logpdf(grid).reshape(len(grid), -1)[turn, rows]
        return logs.reshape(x.shape)


def _continuous(kernel: "_ScipyKernel", lower: Array, upper: Array, quantile: Any) -> Parts:
    median = np.asarray(quantile(0.5), dtype=float)
    hinted = _ScipyKernel(kernel.log_pdf, kernel.shapes, kernel.loc, kernel.scale, median)
    kernels = (hinted if median.shape else hinted.surveyed(lower, upper),)
    return Parts(pieces=(Piece(Curve(kernels, median, -np.log(kernel.scale)), lower, upper),))


def _integers(distribution: Any, name: Distribution) -> Parts:
    """Atoms over the support. An endless one is cut where its probabilities underflow."""
    first, last = (float(end) for end in _extremes(distribution))
    checks.require(
        last - first < MOST_ATOMS,
        f"{name} must have at most {MOST_ATOMS:,} values of any probability",
        remedy="Use Discrete over the values that matter",
    )
    values = np.arange(first, last + 1)
    axes = np.ndim(distribution.support()[0])
    logs = distribution.logpmf(values.reshape(-1, *[1] * axes))
    return Parts(Atoms.of(values, np.moveaxis(logs, 0, -1)))


def _extremes(distribution: Any) -> tuple[Any, Any]:
    lower, upper = distribution.support()
    middle = distribution.median()
    reach = (2.0 ** np.arange(25)).reshape(-1, *[1] * np.ndim(middle))
    ends = []
    for end, side in ((lower, -1), (upper, 1)):
        is_negligible = distribution.logpmf(middle + side * reach) < -2000
        steps = np.where(is_negligible.any(axis=0), 2.0 ** is_negligible.argmax(axis=0), np.inf)
        ends.append(np.where(np.abs(end - middle) < MOST_ATOMS / 2, end, middle + side * steps))
    return ends[0].min(), ends[1].max()


@dataclass(frozen=True)
class _ScipyKernel(Kernel):
    """SciPy's log density, standardised here so that a distance from `loc` stays exact."""

    log_pdf: Callable[..., Array]
    shapes: tuple[Any, ...] = ()
    loc: Array | float = 0.0
    scale: Array | float = 1.0
    median: Array | float = np.nan

    @property
    def rounds_theta(self) -> bool:
        return True

    def log_shape(self, theta: Points, reference: Array) -> Array:
        return np.asarray(self.log_pdf(theta.minus(self.loc) / self.scale, *self.shapes))

    def landmarks(self) -> list[Landmark]:
        return [Landmark(np.asarray(self.median), INFINITY)]

    def surveyed(self, lower: Array, upper: Array) -> Kernel:
        return survey(self, lower, upper)

    def rounding(self, theta: Array) -> Any:
        """Many of SciPy's log densities are the log of a density, and underflow with it."""
        log = self.log_shape(points_at(theta), theta)
        error = 4 * EPSILON * np.abs(np.nan_to_num(log, posinf=0, neginf=0))
        if not np.any(is_deep := (log < UNDERFLOW_LOG) & (log > -746) | (log == -np.inf)):
            return error
        beyond = self.log_shape(points_at(theta + (theta - self.median) / 8), theta)
        return np.where(is_deep & (beyond == -np.inf), np.inf, error)
