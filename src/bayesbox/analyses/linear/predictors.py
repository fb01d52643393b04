"""Linear regression: every subset of the predictors, under the Zellner–Siow prior."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from bayesbox.analyses.linear.comparison import (
    LinearComparison,
    Listing,
    PriorOverModels,
    SpacePrior,
)
from bayesbox.analyses.linear.space import ModelSpace, kept_terms, without
from bayesbox.analyses.linear.subsets import SubsetFits
from bayesbox.analyses.linear.terms import columns_of, parse_formula, term_name
from bayesbox.analyses.linear.variables import (
    Sample,
    check_scale,
    read_sample,
    refuse_collinear,
    standardise,
)
from bayesbox.checks import Array
from bayesbox.display.document import Document, Table
from bayesbox.display.numbers import format_number
from bayesbox.errors import InputError, NoAnswerError
from bayesbox.numerics.integrals.g_prior import g_prior_log_bf
from bayesbox.tabular import as_table

DEFAULT_SCALE = math.sqrt(2) / 4

_MOST_MODELS = 2**22
_NEGLIGIBLE = 1e-20
"""A model less probable than this adds nothing that shows to an average."""


def regression(
    formula: str,
    data: object,
    *,
    scale: float = DEFAULT_SCALE,
    keep: str | Iterable[str] = (),
    model_prior: SpacePrior = "beta-binomial",
) -> "Regression":
    """Compare the regressions on every subset of the predictors.

    The intercept and log σ have flat priors. With X centred, the slopes are
    Normal(0, g·σ²·(XᵀX)⁻¹) and g is InverseGamma(1/2, scale=n·`scale`²/2) (Liang et al. 2008;
    Rouder & Morey 2012). Rows with a missing value are dropped once, for all the models.

    Args:
        formula: Such as "y ~ a + b", or "y ~ ." for all the other columns.
        data: Any data frame, or a file.
        scale: The prior scale of the standardised slopes.
        keep: Predictors that are in every model. At most 22 others can be tested.
        model_prior: "beta-binomial" makes every number of predictors equally likely, and
            "uniform" every model. A `Beta` is the prior on each predictor's chance of inclusion.
            A dict gives each model's probability.

    >>> data = {"y": [1, 3, 2, 5, 4, 7], "a": [1, 2, 3, 4, 5, 6], "b": [0, 1, 1, 0, 1, 0]}
    >>> result = regression("y ~ a + b", data)
    >>> print(f"{result.bf('a', '1'):.3f} {result.inclusion_probability('a'):.3f}")
    3.664 0.755
    """
    scale = check_scale("scale", scale)
    table = as_table(data)
    response, terms = parse_formula(formula, table.columns)
    if len(terms[-1]) > 1:
        raise InputError(
            f"regression takes single columns, but the formula has {term_name(terms[-1])}. Compute"
            " the product as a new column, or use anova with covariates="
        )
    kept = kept_terms(keep, terms)
    space = ModelSpace.of(without(terms, kept), kept, limit=_MOST_MODELS)
    prior = PriorOverModels.of(space, model_prior)
    names = (*columns_of(kept + space.terms), response)
    options = {"keep": [*map(term_name, kept)], "model_prior": model_prior}
    columns, sample = read_sample(
        table, formula, numbers=names, min_rows=len(terms) + 2, options=options
    )
    standardised = (standardise(columns, name) for name in names)
    values, means, lengths, rounding = map(np.array, zip(*standardised, strict=True))
    fit = _Fit(np.asarray(np.linalg.qr(values.T, mode="r")), means, lengths)
    refuse_collinear(fit.triangle, [*space.common_names, *space.term_names])
    if abs(fit.triangle[-1, -1]) < max(abs(fit.residual_weights) @ rounding, 1e-13):
        raise NoAnswerError(
            f"the predictors fit {response!r} perfectly, so there is no noise to weigh them"
            " against; leave out any column that the response was computed from"
        )
    return Regression(space, sample, prior, fit, scale)


@dataclass(frozen=True)
class _Fit:
    """The triangular factor of the standardised predictors and response, and their units."""

    triangle: Array
    means: Array
    lengths: Array

    @property
    def residual_weights(self) -> Array:
        """The full model's residual is this mix of the columns, and so of their rounding errors."""
        return np.append(-np.linalg.solve(self.triangle[:-1, :-1], self.triangle[:-1, -1]), 1)


class Regression(LinearComparison):
    """The result of `regression`. Its `scale` is that of the slopes' prior."""

    def __init__(
        self, space: ModelSpace, sample: Sample, prior: PriorOverModels, fit: _Fit, scale: float
    ) -> None:
        self.scale, self._fit = scale, fit
        self._fits = fits = SubsetFits.of(fit.triangle, len(space.common))
        self._sizes = space.sizes + float(fits.n_kept)
        log_bf, error = self._against_intercept(slice(None), sample.n, scale)
        error += 2e-16 * sample.n * np.linalg.norm(fit.residual_weights) / np.sqrt(fits.unexplained)
        super().__init__(space, sample, prior, log_bf, error)

    def _against_intercept(
        self, models: Any, n: int, scale: float, more: int = 0
    ) -> tuple[Array, Array]:
        """Some models' log Bayes factors and their errors, were there `more` predictors."""
        shares = self._fits.explained[models], self._fits.unexplained[models]
        return g_prior_log_bf(*shares, n - 1, self._sizes[models] + more, n * scale**2)

    def _weigh_some(self, models: list[int], scale: float) -> tuple[Array, Array]:
        return self._against_intercept(models, self.n, scale)

    def with_scale(self, scale: float) -> "Regression":
        """The same analysis under another prior scale, without reading the data again."""
        return Regression(
            self._space, self._sample, self._prior, self._fit, check_scale("scale", scale)
        )

    def coefficients(self) -> Listing:
        """The posterior mean and standard deviation of each slope, averaged over the models.

        A model without a predictor has a slope of 0 for it, so the spread includes the doubt
        about which model is right.
        """
        means, stds = self._slopes
        terms = (*self._space.common_names, *self.terms)
        rows = [[term, *map(format_number, x)] for term, *x in zip(terms, means, stds, strict=True)]
        table = Table(["term", "model-averaged slope", "std"], rows)
        return Listing([table], {"term": terms, "mean": means.copy(), "std": stds.copy()})

    @property
    def intercept(self) -> float:
        """The posterior mean of the response where every predictor is 0."""
        return float(self._fit.means[-1] - self._fit.means[:-1] @ self._slopes[0])

    @cached_property
    @np.errstate(over="ignore")
    def _slopes(self) -> tuple[Array, Array]:
        fits, weights = self._fits, np.exp(self.log_posterior)
        # The shrinkage is w = 1/(1 + g), and multiplying the integrand by w adds 2 to p.
        (likely,) = (weights > _NEGLIGIBLE).nonzero()
        plain = self.log_relative[likely] + self._against_intercept(0, self.n, self.scale)[0]
        w, w_squared = np.zeros((2, weights.size))
        for mean, more in ((w, 2), (w_squared, 4)):
            mean[likely] = np.exp(
                self._against_intercept(likely, self.n, self.scale, more)[0] - plain
            )
        # E[(1 − w)·σ²], where σ² given g has mean (unexplained + w·explained)/(n − 3).
        noise = ((1 - w) * fits.unexplained + (w - w_squared) * fits.explained) / max(self.n - 3, 1)
        moments = weights, (w, w_squared), noise
        means, _ = fits.moments(*moments, centre=np.zeros(len(fits.equations)))
        _, variances = fits.moments(*moments, centre=means)
        units = self._fit.lengths[-1] / self._fit.lengths[:-1]
        return means * units, np.sqrt(np.maximum(variances, 0) if self.n > 3 else np.inf) * units

    def describe(self) -> Document:
        prior = ("Prior on slopes", f"Zellner–Siow, scale {format_number(self.scale)}")
        return [*self._describe("Regression", [prior]), *self.coefficients().describe()]
