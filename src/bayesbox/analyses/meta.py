"""Model-averaged meta-analysis."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from bayesbox import checks
from bayesbox.analyses import frames
from bayesbox.analyses.gaps import worst
from bayesbox.analyses.hypotheses import Alternative, Hypotheses, Interval, Parameter
from bayesbox.analyses.meta_result import MetaAnalysis, Pooled
from bayesbox.checks import Array
from bayesbox.distributions import Cauchy, InverseGamma, as_distribution
from bayesbox.errors import InputError, Status
from bayesbox.inference.comparison import ModelPrior
from bayesbox.likelihoods.studies import Studies, StudiesInEffect
from bayesbox.numerics.parts import ALL_OK
from bayesbox.tabular import as_table, read_columns
from bayesbox.tabular.moments import Source

Scale = Literal["d", "fisher_z", "log_odds"]

_IN_UNITS_OF_D = {"d": 1.0, "fisher_z": 0.5, "log_odds": np.pi / 3**0.5}


def meta_analysis(
    estimates: Any,
    ses: Any,
    *,
    scale: Scale | None = None,
    prior: object = None,
    heterogeneity_prior: object = None,
    alternative: Alternative = "two-sided",
    null_interval: Interval = None,
    model_prior: ModelPrior = None,
    labels: Any = None,
    axis: int = 0,
    data: object = None,
    by: frames.By = None,
) -> MetaAnalysis:
    """Weigh an effect and heterogeneity across studies, each averaged over the other.

    Each estimate is normal about μ, with variance se² + τ². The four models are "fixed H0",
    "fixed H1", "random H0" and "random H1": τ is 0 in the fixed ones, and μ is 0 under H0
    (Gronau et al. 2017, 2021). No prior suits every unit, so give both priors, or a `scale`.

    Args:
        estimates: The studies' estimates along `axis`; other axes make a batch of analyses. With
            `data`, the name of a column. A study that lacks either figure is dropped.
        ses: Their standard errors, taken as known.
        scale: What the estimates are, which supplies any prior left out. For "d" (standardised
            mean differences) these are `Cauchy(0, 0.707)` and `InverseGamma(1, scale=0.15)`. Both
            scales are halved for "fisher_z", and multiplied by π/√3 for "log_odds" (ratios).
        prior: Any distribution for μ.
        heterogeneity_prior: Any distribution for the standard deviation τ, not for τ².
        alternative: "two-sided", or "greater" or "less" to restrict H1 to that sign of μ.
        null_interval: (lower, upper) for μ. H0 is then the prior inside it, and H1 the prior
            outside it, or on the side that `alternative` names.
        model_prior: A probability for each of the four models. The default is ¼ each.
        labels: The studies' names, for the forest plot. With `data`, the name of a column.
        axis: The axis along which the studies lie.
        data: Any data frame, or the path of a file.
        by: Columns for each of whose labels a separate analysis is run.

    Six studies of power posing, as analysed by Gronau et al. (2017):

    >>> d = [0.250764, 0.227518, 0.318607, 0.283208, 0.146395, 0.150977]
    >>> se = [0.207140, 0.193105, 0.142323, 0.142136, 0.141611, 0.122117]
    >>> print(f"{meta_analysis(d, se, scale='d', alternative='greater').bf10:.1f}")
    33.1
    """
    if scale is not None:
        checks.one_of("scale", scale, _IN_UNITS_OF_D)
    elif prior is None or heterogeneity_prior is None:
        raise InputError(
            "no default prior suits estimates in every unit: give both prior= and"
            " heterogeneity_prior=, or say what they are with scale= 'd', 'fisher_z' or 'log_odds'"
        )
    unit = _IN_UNITS_OF_D[scale or "d"]
    effect = Parameter("μ", StudiesInEffect.domain, default_prior=Cauchy(0, 0.707 * unit))
    hypotheses = Hypotheses(effect, prior, alternative, null_interval)
    if heterogeneity_prior is None:
        heterogeneity_prior = InverseGamma(1, scale=0.15 * unit)
    heterogeneity = as_distribution(heterogeneity_prior, "heterogeneity_prior")
    if data is None:
        frames.refuse_without_data(by=by)
        pooled = _from_arrays(estimates, ses, axis)
    else:
        data = as_table(data)
        pooled = _from_data(estimates, ses, data, by)
    if labels is not None:
        pooled = _labelled(pooled, labels, data)
    return MetaAnalysis(pooled, hypotheses, heterogeneity, model_prior)


def _labelled(pooled: Pooled, labels: Any, data: object) -> Pooled:
    if pooled.source.by:
        raise InputError("labels= names the studies of one analysis, so it cannot go with by=")
    if data is not None:
        column = read_columns(data, factors=[labels]).factors[labels]
        labels = [column.levels[code] if code >= 0 else "" for code in column.codes]
    count = pooled.estimates.shape[-1]
    if np.asarray(labels, dtype=object).shape != (count,):
        raise InputError(f"labels must name each of the {count:,} studies; got {labels!r:.80}")
    return pooled._replace(source=replace(pooled.source, levels=tuple(labels)))


def _checked(estimates: Any, ses: Any) -> tuple[Array, Array]:
    y, se = checks.numbers("estimates", estimates), checks.numbers("ses", ses)
    checks.require(~np.isinf(y), "estimates must be finite", y)
    checks.require(~((se <= 0) | np.isinf(se)), "ses must be positive and finite", se)
    return y, se


def _from_arrays(estimates: Any, ses: Any, axis: int) -> Pooled:
    y, se = _checked(estimates, ses)
    if not isinstance(axis, int | np.integer) or not -y.ndim <= axis < y.ndim:
        raise InputError(
            f"estimates must list the studies along axis={axis!r}, but have shape {y.shape}"
        )
    if se.shape == (y.shape[axis],):
        se = se.reshape(-1, *[1] * (y.ndim - 1 - axis % y.ndim))
    elif se.ndim and (se.ndim != y.ndim or se.shape[axis] != y.shape[axis]):
        raise InputError(
            "ses must be one number, one for each study, or one for each estimate; got shape"
            f" {se.shape} for estimates of shape {y.shape}"
        )
    checks.batch_shape(estimates=y.shape, ses=se.shape)
    y, se = (np.moveaxis(array, axis, -1) for array in np.broadcast_arrays(y, se))
    return _pooled(y, se, Source(_incomplete(y, se), names=("studies",)))


def _incomplete(y: Array, se: Array) -> NDArray[np.int64]:
    return np.asarray((np.isnan(y) | np.isnan(se)).sum(axis=-1))


def _from_data(estimates: str, ses: str, data: object, by: frames.By) -> Pooled:
    """Each group's studies in a row of their own, padded with missing ones."""
    names = [] if by is None else [by] if isinstance(by, str) else list(by)
    columns = read_columns(data, numbers=[estimates, ses], factors=names)
    y, se = _checked(columns.numbers[estimates], columns.numbers[ses])
    if not names:
        return _pooled(y, se, Source(_incomplete(y, se), names=(estimates,), notes=columns.notes))
    codes = np.stack([columns.factors[name].codes for name in names], axis=-1)
    is_labelled, notes = (codes >= 0).all(axis=-1), columns.notes
    if not is_labelled.all():
        notes += (f"Rows without a label to group by were left out: {np.sum(~is_labelled):,}.",)
    y, se = y[is_labelled], se[is_labelled]
    groups, group, sizes = np.unique(
        codes[is_labelled], axis=0, return_inverse=True, return_counts=True
    )
    order = group.ravel().argsort(kind="stable")
    padded = np.full((2, len(groups), sizes.max(initial=0)), np.nan)
    is_filled = np.arange(padded.shape[-1]) < sizes[:, None]
    padded[:, is_filled] = y[order], se[order]
    labels = {
        name: np.fromiter(columns.factors[name].levels, object)[groups[:, position]]
        for position, name in enumerate(names)
    }
    dropped = (np.isnan(padded).any(axis=0) & is_filled).sum(axis=-1)
    return _pooled(padded[0], padded[1], Source(dropped, labels, (estimates,), (), notes))


def _pooled(y: Array, se: Array, source: Source) -> Pooled:
    """From studies along the last axis. An analysis with none left gets a stand-in."""
    if not y.shape[-1]:
        y = se = np.full((*y.shape[:-1], 1), np.nan)
    is_missing = np.isnan(y) | np.isnan(se)
    n = np.asarray((~is_missing).sum(axis=-1))
    usable = np.where(is_missing, np.where(n[..., None], np.inf, 1.0), se)
    studies = Studies.of(np.where(is_missing, 0.0, y), usable)
    return Pooled(studies, n, worst(ALL_OK, {Status.TOO_FEW_VALUES: n == 0}), source, y, se)
