"""The Bayes factor between two priors for one summary statistic, by the quickest sound route.

A test needs only this ratio, which costs less than the two marginal likelihoods. It comes from a
point-null form if there is one; in a large batch, from a checked fit across the problems that
differ only in their statistic; and otherwise from `weigh`.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from bayesbox.checks import Array
from bayesbox.errors import Status, Statuses
from bayesbox.evidence.marginal import weigh
from bayesbox.evidence.point_null import POINT_NULL_FORMS, LogBayesFactor
from bayesbox.numerics.batch import flat_rows, shape_of
from bayesbox.numerics.kernel import Curve, Kernel
from bayesbox.numerics.kernels.families import ZERO, BetaKernel
from bayesbox.numerics.kernels.noncentral_t import NoncentralTKernel
from bayesbox.numerics.kernels.pearson import PearsonKernel
from bayesbox.numerics.parts import ALL_OK, Parts
from bayesbox.numerics.piecewise import FEWEST_POINTS, Groups, interpolate

_FEWEST_TO_FIT = 1000
_FEWEST_TO_OUTRUN_A_FORM = 20_000

Ratio = tuple[Array, Array, Statuses]
"""The log Bayes factor, its error and the status."""


class _Statistic(NamedTuple):
    """A kernel's statistic, on a scale along which log Bayes factors vary evenly."""

    read: Callable[[Any], Array]
    write: Callable[[Any, Array], Kernel]
    sizes: Callable[[Any], tuple[Array, ...]]
    """The rest of the kernel, which problems must share to share a fit."""


def _with_log_odds(kernel: BetaKernel, x: Array) -> BetaKernel:
    a, b = (kernel.a + kernel.b) * special.expit([x, -x])
    # A count of 0 must come back exactly, since it alone does not refute an atom at θ = 0 or 1.
    return replace(kernel, a=np.where(a < 1 + 1e-12, 1.0, a), b=np.where(b < 1 + 1e-12, 1.0, b))


_STATISTICS: dict[type[Kernel], _Statistic] = {
    NoncentralTKernel: _Statistic(
        lambda k: np.arcsinh(k.t),
        lambda k, x: replace(k, t=np.sinh(x)),
        lambda k: (k.df, k.size),
    ),
    PearsonKernel: _Statistic(
        lambda k: np.copysign(np.log1p(2 * abs(k.r) / k.gap), k.r),
        lambda k, x: replace(k, r=np.tanh(x / 2), gap=2 * special.expit(-abs(x))),
        lambda k: (k.n,),
    ),
    BetaKernel: _Statistic(lambda k: np.log(k.a / k.b), _with_log_odds, lambda k: (k.a + k.b,)),
}


def log_bayes_factor(h0: Parts, h1: Parts, kernel: Kernel) -> Ratio:
    """H1 against H0, for the kernel of a t statistic, a correlation or a binomial count."""
    found = _by_fit(h0, h1, kernel) or _by_form(h0, h1, kernel)
    return _completed(found, h0, h1, kernel)


def _by_form(h0: Parts, h1: Parts, kernel: Kernel) -> LogBayesFactor | None:
    if h0.pieces or h0.atoms is None or h0.atoms.values.length > 1:
        return None
    if h1.atoms or len(h1.pieces) > 1 or (prior := h1.pieces[0].whole_family()) is None:
        return None
    null, form = h0.atoms.values.at(0), POINT_NULL_FORMS.get((type(prior), type(kernel)))
    if form is None or (np.count_nonzero(null) and not isinstance(kernel, BetaKernel)):
        return None
    return form(prior, kernel, null)


def _by_fit(h0: Parts, h1: Parts, kernel: Kernel) -> LogBayesFactor | None:
    shape, statistic = shape_of(kernel), _STATISTICS[type(kernel)]
    if math.prod(shape) < _FEWEST_TO_FIT or shape_of(h0, h1):
        return None
    sizes = [size for size in statistic.sizes(kernel) if size.min() < size.max()]
    # Sorting problems into groups takes about as long as a point-null form.
    one_problem = flat_rows(kernel, shape, slice(1))
    if (sizes or math.prod(shape) < _FEWEST_TO_OUTRUN_A_FORM) and _by_form(h0, h1, one_problem):
        return None
    group, examples = _groups(sizes, shape)
    if np.bincount(group).max() < FEWEST_POINTS:
        return None

    def exact(x: Array, group: Groups) -> LogBayesFactor:
        at_x = statistic.write(flat_rows(kernel, shape, examples[group]), x)
        log_bf, error, status = _completed(_by_form(h0, h1, at_x), h0, h1, at_x)
        return np.where(status, np.nan, log_bf), error

    with np.errstate(all="ignore"):
        x = np.broadcast_to(statistic.read(kernel), shape).ravel()
        log_bf, error = interpolate(exact, x, group)
    return log_bf.reshape(shape), error.reshape(shape)


def _groups(sizes: list[Array], shape: tuple[int, ...]) -> tuple[Groups, Groups]:
    """Number the distinct combinations of sizes: each problem's number, and a problem for each."""
    group = np.zeros(math.prod(shape), np.intp)
    if not sizes:
        return group, group[:1]
    for size in sizes:
        # Plain `unique` hashes, which takes a hundred times as long on millions of sizes.
        distinct = np.unique_counts(size).values
        group = group * distinct.size + np.broadcast_to(distinct.searchsorted(size), shape).ravel()
    distinct_groups = np.unique_counts(group).values
    group = distinct_groups.searchsorted(group)
    examples = np.empty(distinct_groups.size, np.intp)
    examples[group] = np.arange(group.size)
    return group, examples


def _completed(found: LogBayesFactor | None, h0: Parts, h1: Parts, kernel: Kernel) -> Ratio:
    """What was found, with `weigh` for the rows that were declined."""
    if found is None:
        return _by_weighing(h0, h1, kernel)
    log_bf, error = found
    if not np.count_nonzero(~np.isfinite(log_bf)):
        return log_bf, error, ALL_OK
    shape = np.broadcast_shapes(log_bf.shape, shape_of(h0, h1, kernel))
    whole: Any = [np.array(np.broadcast_to(part, shape), order="C") for part in (*found, ALL_OK)]
    rows = np.flatnonzero(~np.isfinite(whole[0]))
    for part, rest in zip(
        whole, _by_weighing(*flat_rows((h0, h1, kernel), shape, rows)), strict=True
    ):
        part.reshape(-1)[rows] = rest
    return whole[0], whole[1], whole[2]


def _by_weighing(h0: Parts, h1: Parts, kernel: Kernel) -> Ratio:
    with np.errstate(all="ignore"):
        evidence = weigh([h0, h1], Curve((kernel,), kernel.landmarks()[0].location, ZERO))
        under_h0, under_h1 = evidence.log_relative
        log_bf = under_h1 - under_h0
    status = np.maximum(evidence.status, np.isnan(log_bf) * np.uint8(Status.IMPOSSIBLE_DATA))
    return log_bf, evidence.log_error.sum(axis=0), status
