"""The result of comparing models. All the odds arithmetic is here."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bayesbox import checks
from bayesbox.checks import Array
from bayesbox.display.document import Document
from bayesbox.display.plots import Charts
from bayesbox.display.result import Result
from bayesbox.distributions.base import Distribution
from bayesbox.errors import (
    BatchWarning,
    InputError,
    Status,
    Statuses,
    report_failures,
    status_labels,
)
from bayesbox.evidence.marginal import Evidence
from bayesbox.inference.comparison_text import describe_comparison
from bayesbox.inference.posterior import averaged
from bayesbox.numerics.special import finite_or_zero, log_sum

if TYPE_CHECKING:
    from bayesbox.display.explanation import Explanation

ModelPrior = Mapping[str, ArrayLike] | None


def log_model_prior(names: Sequence[str], model_prior: ModelPrior) -> Array:
    """Checked logs of the models' probabilities, with shape (models, *batch); equal by default."""
    if model_prior is None:
        return np.full(len(names), -np.log(len(names)))
    if not isinstance(model_prior, Mapping):
        example = dict.fromkeys(names[:2], 0.5)
        raise InputError(f"model_prior must be a dict, such as {example}; got {model_prior!r:.80}")
    known = dict.fromkeys(names)
    for name in model_prior:
        checks.one_of("a name in model_prior", name, known)
    if missing := [name for name in names if name not in model_prior]:
        raise InputError(f"model_prior must give every model a probability; it lacks {missing}")
    weights = checks.named_weights("model_prior", {name: model_prior[name] for name in names})
    with np.errstate(divide="ignore"):
        return np.log(np.moveaxis(weights, -1, 0))


class ByModel(Mapping[str, Any]):
    """A read-only dict from model names to values, each worked out when it is asked for."""

    def __init__(self, comparison: "Comparison", value_at: Callable[[int], Any]) -> None:
        self._comparison, self._value_at = comparison, value_at

    def __getitem__(self, name: str) -> Any:
        try:
            index = self._comparison.index(name)
        except InputError as error:
            raise _UnknownModelError(str(error)) from None
        with np.errstate(all="ignore"):
            return self._value_at(index)[()]

    def __iter__(self) -> Iterator[str]:
        return iter(self._comparison.names)

    def __len__(self) -> int:
        return len(self._comparison.names)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (list(self.items()),)

    def __repr__(self) -> str:
        shown = {name: self[name] for name, _ in zip(self, range(32), strict=False)}
        plain = {name: value if value.ndim else float(value) for name, value in shown.items()}
        return repr(plain) if len(shown) == len(self) else f"{repr(plain)[:-1]}, …}}"


class _UnknownModelError(InputError, KeyError):
    __str__ = InputError.__str__


class Comparison(Result, checks.Immutable):
    """Models weighed against the same data.

    `prior_probability`, `marginal_likelihood`, `log_marginal_likelihood`, `log_error` and
    `posterior_probability` are looked up by model name. For a batch each value is an array, which
    is NaN where `status` is not "ok".

    A subclass passes `names`, the `evidence` and the `log_prior` of shape (models, *batch). It may
    override `index`, `offset` and `_posterior`. Building one raises or warns about failures.
    """

    def __init__(self, names: Sequence[str], evidence: Evidence, log_prior: Array) -> None:
        self.names = names
        logs, errors, status = evidence.log_relative, evidence.log_error, evidence.status
        self.shape = checks.batch_shape(data=logs.shape[1:], model_prior=log_prior.shape[1:])
        logs, errors, self.log_prior = (_by_model(a, self.shape) for a in (logs, errors, log_prior))
        is_possible = logs > -np.inf
        if np.count_nonzero(log_prior == -np.inf):
            is_possible &= self.log_prior > -np.inf
        self.status_codes = np.maximum(status, _impossible(is_possible))
        if np.count_nonzero(self.status_codes):
            report_failures(self.status_codes)
            logs, errors = (np.where(self.status_codes, np.nan, a) for a in (logs, errors))
        self.log_relative, self.log_errors, self._offset = logs, errors, evidence.offset

    def index(self, name: str) -> int:
        """The position of a model in `names`."""
        checks.one_of("the model", name, self._positions)
        return self._positions[name]

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    @property
    def offset(self) -> Array:
        """What every model's log marginal likelihood has over its `log_relative`."""
        return self._offset

    @property
    def status(self) -> Any:
        """For each problem, "ok" or why it has no answer."""
        return status_labels(self.status_codes)

    @property
    def log_marginals(self) -> Array:
        """The logs of the marginal likelihoods, with shape (models, *batch)."""
        return self.offset + self.log_relative

    @cached_property
    def log_posterior(self) -> Array:
        """The logs of the posterior probabilities, with shape (models, *batch)."""
        with np.errstate(invalid="ignore"):
            # The best model's log may be huge, and would swallow the digits of the model prior.
            logs = self.log_relative - finite_or_zero(self.log_relative.max(axis=0))
            logs += self.log_prior
            logs -= finite_or_zero(logs.max(axis=0))
            normalised: Array = logs - log_sum(logs)
        normalised.flags.writeable = False
        return normalised

    @property
    def prior_probability(self) -> ByModel:
        return ByModel(self, lambda model: np.exp(self.log_prior[model]))

    @property
    def posterior_probability(self) -> ByModel:
        return ByModel(self, lambda model: np.exp(self.log_posterior[model]))

    @property
    def log_marginal_likelihood(self) -> ByModel:
        return ByModel(self, lambda model: self.offset + self.log_relative[model])

    @property
    def marginal_likelihood(self) -> ByModel:
        return ByModel(self, lambda model: np.exp(self.offset + self.log_relative[model]))

    @property
    def log_error(self) -> ByModel:
        """A bound on the numerical error of each log marginal likelihood."""
        return ByModel(self, lambda model: self.log_errors[model])

    def log_bf(self, first: str, second: str) -> Any:
        """The natural log of the Bayes factor for the first model over the second."""
        return self._difference(self.log_relative, first, second)

    def bf(self, first: str, second: str) -> Any:
        """How many times better the first model predicted the data than the second."""
        return _exp(self.log_bf(first, second))

    def prior_odds(self, first: str, second: str) -> Any:
        return _exp(self._difference(self.log_prior, first, second))

    def posterior_odds(self, first: str, second: str) -> Any:
        """The prior odds times the Bayes factor."""
        return _exp(self._difference(self.log_posterior, first, second))

    def _difference(self, logs: Array, first: str, second: str) -> Any:
        with np.errstate(invalid="ignore"):
            return logs[self.index(first)] - logs[self.index(second)]

    def log_bf_between(self, first: ArrayLike, second: ArrayLike) -> Any:
        """The log Bayes factor for one set of models over another, given as positions or masks."""

        def log_mean(models: Any) -> Any:
            prior = self.log_prior[models]
            return log_sum(prior + self.log_relative[models]) - log_sum(prior)

        with np.errstate(invalid="ignore"):
            return log_mean(np.asarray(first)) - log_mean(np.asarray(second))

    def posterior(self, name: str | None = None) -> Distribution:
        """The posterior of θ under one model, or by default averaged over all of them."""
        if name is not None:
            return self._posterior(self.index(name))
        counts = (self.log_posterior > -np.inf).reshape(len(self.names), -1).any(1)
        # If no problem of a batch has an answer, any model will do to carry the status.
        possible = np.flatnonzero(counts) if counts.any() else np.zeros(1, np.intp)
        # Where a model is refuted it has no posterior, but no weight either.
        with warnings.catch_warnings(action="ignore", category=BatchWarning):
            posteriors = [self._posterior(int(model)) for model in possible]
        return averaged(posteriors, self.log_posterior[possible], self.status_codes)

    def _posterior(self, model: int) -> Distribution:
        raise InputError(f"the models of a {type(self).__name__} do not share one parameter θ")

    def columns(self) -> Mapping[str, ArrayLike]:
        """A row for each model; in a batch, for each model of each problem."""
        count, size = len(self.names), int(np.prod(self.shape))

        def flat(by_model: Any) -> Any:
            return np.moveaxis(np.broadcast_to(by_model, self.log_relative.shape), 0, -1).ravel()

        log_marginal = self.log_marginals
        columns = {
            "model": np.tile(np.array(list(self.names), dtype=object), size),
            "prior_probability": flat(np.exp(self.log_prior)),
            "marginal_likelihood": flat(_exp(log_marginal)),
            "log_marginal_likelihood": flat(log_marginal),
            "log_error": flat(self.log_errors),
            "posterior_probability": flat(_exp(self.log_posterior)),
        }
        if not self.shape:
            return columns
        return {"problem": np.arange(size).repeat(count), **columns, "status": flat(self.status)}

    def describe(self) -> Document:
        return describe_comparison(self, [])

    def charts(self) -> Charts:
        from bayesbox.inference.charts import comparison_charts

        return comparison_charts(self, {})

    def explain(self) -> "Explanation":
        from bayesbox.inference.explanation import explain_comparison

        return explain_comparison(self)


def _impossible(is_possible: NDArray[np.bool_]) -> Statuses:
    """The status of each problem, given which of its models could have produced the data."""
    if np.count_nonzero(is_possible) == is_possible.size:
        return np.zeros(is_possible.shape[1:], np.uint8)
    return np.asarray(~is_possible.any(axis=0) * np.uint8(Status.IMPOSSIBLE_DATA))


def _by_model(array: Array, shape: tuple[int, ...]) -> Array:
    """Broadcast (models, *batch) to a larger batch."""
    if array.shape[1:] == shape:
        return array
    padded = array.reshape(len(array), *[1] * (len(shape) + 1 - array.ndim), *array.shape[1:])
    return np.broadcast_to(padded, (len(array), *shape))


def _exp(log: Any) -> Any:
    with np.errstate(over="ignore", under="ignore"):
        return np.exp(log)
