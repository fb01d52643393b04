"""SciPy's distributions, classic and new, wherever a prior goes."""

import math
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bayesbox import checks
from bayesbox.checks import Array
from bayesbox.display.calls import call_text
from bayesbox.distributions import families
from bayesbox.distributions.base import Distribution
from bayesbox.errors import InputError
from bayesbox.numerics.kernel import Curve, Kernel, Landmark, Points, points_at
from bayesbox.numerics.kernels.families import INFINITY, ZERO
from bayesbox.numerics.kernels.survey import survey
from bayesbox.numerics.kernels.user_function import UNDERFLOW_LOG
from bayesbox.numerics.parts import Atoms, Parts, Piece

MOST_ATOMS = 10**7

_LOG_OF_LEAST = -746.0
_EVERY_MAGNITUDE = np.outer([-1, 1], 10.0 ** np.arange(-300, 300)).reshape(-1, 1)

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


def _log_laplace(z: Array) -> Array:
    """SciPy takes the log of this density, which underflows."""
    return -abs(z) - math.log(2)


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
        self._args = [checks.numbers("a parameter", value) for value in frozen.args]
        self._options = {key: checks.numbers(key, value) for key, value in frozen.kwds.items()}
        least = frozen.dist.support(*self._args, **self._options)[0]
        checks.require(~np.isnan(least), f"SciPy rejects the parameters of {self}")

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
        log_pdf = _log_laplace if is_own and family.name == "laplace" else family.logpdf
        least, most = map(np.asarray, family.support(*self._shapes))
        if is_own and family.name == "vonmises":
            # SciPy repeats this density along the whole line. One turn of it has mass 1.
            least, most = np.asarray(-np.pi), np.asarray(np.pi)
        median = np.asarray(family.median(*self._shapes))
        standard = _searched(_ScipyKernel(log_pdf, self._shapes, median), least, most)
        kernel = _Stretched(standard, loc, scale, least, most)
        curve = Curve((kernel,), kernel.at(median), -np.log(scale))
        return Parts(pieces=(Piece(curve, kernel.at(least), kernel.at(most)),))

    def text(self, brief: bool) -> str:
        family = self.frozen.dist
        if hasattr(family, "xk"):
            return call_text(brief, "Discrete", family.xk + self._loc[..., None], family.pk)
        return call_text(brief, f"stats.{family.name}", *self._args, **self._options)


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
        if name == "Mixture":
            # Taken as one function, it could hide a narrow component.
            weighted = zip(variable.components, np.log(variable.weights), strict=True)
            pieces = [p.weighted(w) for each, w in weighted for p in _New(each).parts.pieces]
            return Parts(pieces=tuple(pieces))
        if name == "Uniform":
            return families.Uniform(lower, upper).parts
        median = np.asarray(variable.median(), dtype=float)
        kernel = _ScipyKernel(variable.logpdf, (), median)
        if lower.shape:
            rows = np.arange(lower.size).reshape(lower.shape)
            kernel = _ScipyKernel(_Rows(variable, lower.shape), (rows,), median)
        curve = Curve((_searched(kernel, lower, upper),), median, ZERO)
        return Parts(pieces=(Piece(curve, lower, upper),))

    def text(self, brief: bool) -> str:
        """SciPy's own text, with its arrays as lists and its names as they are exported."""
        whole: Any = {} if brief else {"floatmode": "unique", "threshold": sys.maxsize}
        with np.printoptions(legacy="1.25", **whole):
            text = " ".join(repr(self.variable).replace("StandardNormal", "Normal").split())
        return re.sub(r"\b(?=[A-Za-z_]+\()", "stats.", re.sub(r"array\((.*?)\)", r"\1", text))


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


def _searched(kernel: "_ScipyKernel", lower: Array, upper: Array) -> Kernel:
    """What a search finds is kept for one density, and repeated block by block for a batch."""
    return kernel if kernel.median.shape else kernel.surveyed(lower, upper)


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
    log_pdf: Callable[..., Array]
    shapes: tuple[Any, ...]
    median: Array

    @property
    def rounds_theta(self) -> bool:
        return True

    def log_shape(self, theta: Points, reference: Array) -> Array:
        return np.asarray(self.log_pdf(theta.value, *self.shapes))

    def landmarks(self) -> list[Landmark]:
        return [Landmark(self.median, INFINITY)]

    def surveyed(self, lower: Array, upper: Array) -> Kernel:
        return survey(self, lower, upper)

    def rounding(self, theta: Array) -> Any:
        """Many of SciPy's log densities are the log of a density, and underflow with it."""
        log = self.log_shape(points_at(theta), theta)
        if not np.any(is_faint := (log < UNDERFLOW_LOG) & (log > _LOG_OF_LEAST)):
            return 0.0
        probes = self.log_shape(points_at(_EVERY_MAGNITUDE), theta)
        goes_deeper = ((probes < _LOG_OF_LEAST) & (probes > -np.inf)).any(axis=0)
        return np.where(is_faint & ~goes_deeper, np.inf, 0.0)


@dataclass(frozen=True)
class _Stretched(Kernel):
    """A kernel in z = (θ − loc)/scale, which keeps a distance from `loc` or an end exact."""

    standard: Kernel
    loc: Array
    scale: Array
    least: Array
    most: Array
    """The support in z."""

    has_doubts = True

    def at(self, z: Array) -> Array:
        return self.loc + self.scale * z

    def _standardise(self, theta: Array | float) -> Array:
        z = np.where(theta == self.at(self.least), self.least, (theta - self.loc) / self.scale)
        return np.where(theta == self.at(self.most), self.most, z)

    def _points(self, theta: Points) -> Points:
        if isinstance(theta.anchor, float):
            return points_at(self._standardise(theta.value))
        return Points(self._standardise(theta.anchor), theta.offset / self.scale)

    def log_shape(self, theta: Points, reference: Array) -> Array:
        return self.standard.log_shape(self._points(theta), reference)

    def landmarks(self) -> list[Landmark]:
        marks = self.standard.landmarks()
        return [Landmark(self.at(z), self.scale * width, is_kink) for z, width, is_kink in marks]

    def surveyed(self, lower: Array, upper: Array) -> Kernel:
        return replace(self, standard=self.standard.surveyed(self.least, self.most))

    def rounding(self, theta: Array) -> Any:
        return self.standard.rounding(self._standardise(theta))

    def doubt(self, theta: Points) -> Any:
        return self.standard.doubt(self._points(theta))
