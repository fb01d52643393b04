"""A comparison in words and tables, with the two kinds of prior kept apart."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np

from bayesbox.checks import Array
from bayesbox.display.batches import batch_note, batch_table
from bayesbox.display.document import Block, Document, Facts, Table
from bayesbox.display.numbers import (
    abridged,
    format_error,
    format_from_log,
    format_log_probability,
)
from bayesbox.distributions.base import Distribution
from bayesbox.errors import Statuses


class Weighed(Protocol):
    names: Sequence[str]
    shape: tuple[int, ...]
    status_codes: Statuses
    log_prior: Array
    log_relative: Array
    log_errors: Array

    @property
    def log_marginals(self) -> Array: ...
    @property
    def log_posterior(self) -> Array: ...


@np.errstate(invalid="ignore")
def describe_comparison(
    result: Weighed,
    facts: Sequence[tuple[str, str]],
    priors: Mapping[str, Distribution] | None = None,
) -> Document:
    blocks: list[Block] = [Facts(facts)] if facts else []
    if priors:
        names = list(priors)
        rows = abridged(len(names), lambda i: [str(names[i]), priors[names[i]].text(brief=True)])
        blocks.append(
            Table(["model", "parameter prior (θ within the model)"], rows, text_columns=2)
        )
    if result.shape:
        return [*blocks, *_batch(result)]
    return [*blocks, _models(result), Facts([*_odds(result), _error(result)])]


def _probability(logs: Array, model: int) -> str:
    return format_log_probability(logs[model], certain=(logs > -np.inf).sum() == 1)


def _models(result: Weighed) -> Table:
    log_marginal = result.log_marginals

    def cells(model: int) -> list[str]:
        return [
            str(result.names[model]),
            _probability(result.log_prior, model),
            format_from_log(log_marginal[model]),
            _probability(result.log_posterior, model),
        ]

    headers = ["model", "model prior", "marginal likelihood", "posterior probability"]
    best = int(result.log_posterior.argmax())
    return Table(headers, abridged(len(result.names), cells, keep=[best]))


def _odds(result: Weighed) -> list[tuple[str, str]]:
    """Each model against the first that could have given the data."""
    base = int((result.log_relative > -np.inf).argmax())
    lines = []
    for model in range(min(len(result.names), 20)):
        if model != base:
            prior, factor, posterior = (
                format_from_log(logs[model] - logs[base])
                for logs in (result.log_prior, result.log_relative, result.log_posterior)
            )
            sum_up = f"prior odds {prior} × Bayes factor {factor} = posterior odds {posterior}"
            lines.append((f"{result.names[model]} against {result.names[base]}", sum_up))
    return lines


def _error(result: Weighed) -> tuple[str, str]:
    worst = np.fmax.reduce(result.log_errors, axis=None, initial=0)
    return "Numerical error", f"at most {format_error(worst)} in each log marginal likelihood"


def _batch(result: Weighed) -> list[Block]:
    names = [result.names[model] for model in range(min(len(result.names), 6))]

    def cells(problem: int) -> list[str]:
        at: Any = (slice(None), *np.unravel_index(problem, result.shape))
        logs = result.log_relative[at]
        factors = [format_from_log(log - logs[0]) for log in logs[1 : len(names)]]
        return factors + [_probability(result.log_posterior[at], m) for m in range(len(names))]

    headers = [f"BF {name} : {names[0]}" for name in names[1:]]
    headers += [f"P({name} | data)" for name in names]
    by_model = result.log_prior.reshape(len(result.names), -1)
    prior = "differs between problems"
    if by_model.size and (by_model == by_model[:, :1]).all():
        prior = ", ".join(f"{n} {_probability(by_model[:, 0], m)}" for m, n in enumerate(names))
    return [
        batch_note(result.status_codes, result.shape),
        batch_table(result.status_codes, result.shape, headers, cells),
        Facts([("Model prior", prior), _error(result)]),
    ]
