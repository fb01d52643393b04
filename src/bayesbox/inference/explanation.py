"""Bayes' rule worked through with one problem's own numbers."""

from collections.abc import Mapping

import numpy as np

from bayesbox.display.document import Block, Equation, Facts, Heading, Table
from bayesbox.display.explanation import Explanation
from bayesbox.display.numbers import (
    ELLIPSIS,
    format_error,
    format_from_log,
    format_probabilities,
)
from bayesbox.distributions import Distribution
from bayesbox.errors import InputError
from bayesbox.inference.comparison import Comparison
from bayesbox.inference.posterior import Posterior
from bayesbox.inference.working import Working, likelihood_equation, written_sum
from bayesbox.likelihoods.base import Likelihood
from bayesbox.numerics.special import log_sum

_MOST_MODELS = 8


def explain_update(posterior: Posterior) -> Explanation:
    require_single(posterior.shape)
    likelihood = posterior.likelihood
    working = Working(posterior.prior, likelihood)
    log_marginal = float(posterior.log_marginal_likelihood)
    marginal = format_from_log(log_marginal)
    return _numbered(
        [
            "Bayes' rule: the posterior is the prior times the likelihood, divided by their total.",
            Facts([("Prior", posterior.prior.text(brief=True)), *_data_lines(likelihood)]),
            Heading("Check that the prior totals 1"),
            working.prior_total(),
            Heading("Multiply the prior by the likelihood"),
            *likelihood_equation(likelihood),
            *working.products(),
            Heading("Add up the products"),
            "Their total is the marginal likelihood: how well the prior predicted the data.",
            working.marginal(log_marginal),
            *_error(working, posterior.log_error),
            Heading("Divide by the total"),
            Equation(f"p(θ | data) = p(θ) × p(data | θ) / {marginal}"),
            working.quotients(log_marginal),
        ]
    )


def explain_comparison(
    result: Comparison,
    models: Mapping[str, Distribution] | None = None,
    likelihood: Likelihood | None = None,
    facts: list[tuple[str, str]] | None = None,
) -> Explanation:
    """With the models' parameter priors and their likelihood, the integrals are shown too."""
    require_single(result.shape)
    ranked = np.argsort(-result.log_posterior, kind="stable")
    # The first model is the usual baseline, so it is always shown.
    shown = sorted({0, *map(int, ranked[: _MOST_MODELS - 1 + (0 in ranked[:_MOST_MODELS])])})
    facts = facts or (_data_lines(likelihood) if likelihood else [])
    blocks: list[Block] = [
        "Bayes' rule: two models' posterior odds are their prior odds times the Bayes factor.",
        *([Facts(facts)] if facts else []),
        *(likelihood_equation(likelihood) if likelihood else []),
        Heading("Check that the model prior totals 1"),
        Equation(f"Σ P(model) = {written_sum(result.log_prior, log_sum(result.log_prior))}"),
    ]
    if len(shown) < len(ranked):
        blocks += [f"{len(shown)} of {len(ranked):,} models are worked; the totals cover them all."]
    if models and likelihood:
        for model in shown:
            blocks += _one_model(result, model, models[result.names[model]], likelihood)
    else:
        blocks += _given_marginals(result, shown)
    return _numbered([*blocks, *_odds(result, shown), *_probabilities(result, shown)])


def require_single(shape: tuple[int, ...]) -> None:
    if shape:
        raise InputError(
            f"the working can be shown for a single problem, but this is a batch of shape {shape};"
            " run the analysis on the one problem that you want explained"
        )


def _numbered(blocks: list[Block]) -> Explanation:
    steps = iter(range(1, len(blocks)))
    return Explanation(
        tuple(Heading(f"{next(steps)}. {b.text}") if isinstance(b, Heading) else b for b in blocks)
    )


def _data_lines(likelihood: Likelihood) -> list[tuple[str, str]]:
    data = "Data", str(likelihood)
    return [data, ("θ", likelihood.meaning)] if likelihood.meaning else [data]


def _error(working: Working, log_error: float) -> list[Block]:
    note = f"The integral's relative error is at most {format_error(log_error)}."
    return [note] if working.has_density else []


def _one_model(
    result: Comparison, model: int, prior: Distribution, likelihood: Likelihood
) -> list[Block]:
    working = Working(prior, likelihood)
    return [
        Heading(f"Find how well {result.names[model]} predicted the data"),
        f"Its parameter prior, {prior.text(brief=True)}, totals 1:",
        working.prior_total(),
        *working.products(),
        "The total of prior times likelihood is its marginal likelihood:",
        working.marginal(result.log_marginals[model]),
        *_error(working, result.log_errors[model]),
    ]


def _given_marginals(result: Comparison, shown: list[int]) -> list[Block]:
    logs = result.log_marginals
    rows = [[str(result.names[m]), format_from_log(logs[m])] for m in shown]
    return [
        Heading("Find how well each model predicted the data"),
        "A model's marginal likelihood is its prior times the likelihood, integrated over all its"
        " parameters. Only ratios matter, so a factor that the models share may be left out.",
        Equation("p(data | model) = ∫ p(θ | model) × p(data | θ) dθ"),
        Table(["model", "marginal likelihood"], rows),
    ]


@np.errstate(invalid="ignore")
def _odds(result: Comparison, shown: list[int]) -> list[Block]:
    """Each model against the first that is still possible."""
    base = next(model for model in shown if result.log_posterior[model] > -np.inf)
    blocks: list[Block] = []
    for model in shown:
        if model == base:
            continue
        (prior, factor, posterior) = (
            format_from_log(logs[model] - logs[base])
            for logs in (result.log_prior, result.log_relative, result.log_posterior)
        )
        priors, marginals = (
            " / ".join(format_from_log(logs[m]) for m in (model, base))
            for logs in (result.log_prior, result.log_marginals)
        )
        blocks += [
            f"{result.names[model]} against {result.names[base]}:",
            Equation(
                f"prior odds = {priors} = {prior}\n"
                f"Bayes factor = {marginals} = {factor}\n"
                f"posterior odds = {prior} × {factor} = {posterior}"
            ),
        ]
    return [Heading("Multiply the prior odds by the Bayes factor"), *blocks] if blocks else []


@np.errstate(invalid="ignore")
def _probabilities(result: Comparison, shown: list[int]) -> list[Block]:
    marginals = result.log_marginals
    products = np.where(result.log_prior > -np.inf, result.log_prior + marginals, -np.inf)
    columns = [
        [str(result.names[model]) for model in shown],
        format_probabilities(result.log_prior[shown]),
        list(map(format_from_log, marginals[shown])),
        list(map(format_from_log, products[shown])),
        format_probabilities(result.log_posterior[shown]),
    ]
    rows = list(zip(*columns, strict=True))
    if len(shown) < len(products):
        rows.append((ELLIPSIS,) * 5)
    headers = ["model", "model prior", "marginal likelihood", "product", "posterior"]
    return [
        Heading("Turn the odds into probabilities"),
        "Each model's posterior probability is its product, divided by the total.",
        Table(headers, rows, ["total", "1", "", format_from_log(log_sum(products)), "1"]),
    ]
