"""The charts of an update and of a comparison."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from bayesbox.checks import Array
from bayesbox.display.numbers import format_distinct, format_from_log
from bayesbox.display.plots import Charts
from bayesbox.display.plots.bars import MOST_ROWS, Bars, Series, before_and_after, leading
from bayesbox.display.plots.batches import Layout, evidence_chart, parameters
from bayesbox.display.plots.chart import BLUE, GREY, ORANGE, Chart, shortened
from bayesbox.display.plots.densities import Densities, Layer
from bayesbox.display.plots.lines import MOST_LINES
from bayesbox.distributions import Distribution, Mixture
from bayesbox.distributions.charts import batch_chart, beyond, update_chart
from bayesbox.distributions.outline import Outline, limits_around
from bayesbox.inference.bayes_table import BayesTable
from bayesbox.inference.compare import PriorComparison
from bayesbox.inference.comparison import Comparison
from bayesbox.inference.posterior import Posterior
from bayesbox.inference.predictions import predictions_chart, replay_of
from bayesbox.likelihoods.base import Likelihood
from bayesbox.numerics.special import log_sum

_MOST_REPLAYED_ATOMS = 200_000
"""Each has to be weighed against hundreds of outcomes."""
_SCALED = "likelihood, scaled to total 1"


def quantity_of(likelihood: Likelihood) -> str:
    return f"θ: {likelihood.meaning}" if likelihood.meaning else "θ"


@np.errstate(all="ignore")
def posterior_chart(posterior: Posterior) -> Chart:
    likelihood, quantity = posterior.likelihood, quantity_of(posterior.likelihood)
    if posterior.shape:
        varying = parameters(likelihood) | parameters(posterior.prior, "prior's ")
        return batch_chart(posterior, "Posteriors of separate problems", quantity, varying)
    if table := posterior.table:
        title = f"Bayes' rule for {likelihood}" if table.labels is None else "Bayes' rule"
        return _table_chart(table, posterior, title, quantity)
    title = f"{posterior.prior.text(brief=True)} updated by {likelihood}"
    return update_chart(posterior.prior, posterior, title, quantity)


def _table_chart(table: BayesTable, posterior: Posterior, title: str, quantity: str) -> Chart:
    likelihoods = np.nan_to_num(table.log_likelihood, nan=-np.inf, neginf=-np.inf)
    scaled = np.exp(likelihoods - log_sum(likelihoods))
    if table.labels is not None:
        rows, notes = leading(table.log_posterior, "hypotheses")
        before, after = before_and_after(table.log_prior[rows], table.log_posterior[rows])
        texts = list(map(format_from_log, table.log_likelihood[rows]))
        return Bars(
            title=title,
            x_label="probability",
            labels=[str(table.labels[row]) for row in rows],
            series=[before, Series("likelihood", ORANGE, scaled[rows], texts), after],
            notes=("The likelihood's bars are scaled to total 1; its figures are not.", *notes),
        )
    order = np.argsort(table.values, kind="stable")
    values = table.values[order]
    columns = [
        ("prior", GREY, np.exp(table.log_prior[order])),
        (_SCALED, ORANGE, scaled[order]),
        ("posterior", BLUE, np.exp(table.log_posterior[order])),
    ]
    words = {"title": title, "x_label": quantity, "y_label": "probability"}
    if len(values) <= MOST_ROWS:
        series = [Series(*column) for column in columns]
        return Bars(labels=format_distinct(values), series=series, upright=True, notes=(), **words)
    focus = Outline(posterior)
    # A posterior on one hypothesis is shown among that one's neighbours.
    first, last = map(int, np.searchsorted(values, focus.bulk))
    neighbours = values[max(first - 5, 0)], values[min(last + 5, len(values) - 1)]
    limits = limits_around(focus, [(neighbours, np.inf)])
    shown = slice(*np.searchsorted(values, limits))
    layers = [
        Layer(x, colour, atoms=values[shown], probabilities=p[shown]) for x, colour, p in columns
    ]
    layers[1] = replace(layers[1], width=3.6)  # under a flat prior, the posterior lies on top of it
    notes = beyond(limits, {"the prior": posterior.prior})
    return Densities(layers=layers, limits=limits, notes=notes, **words)  # type: ignore[arg-type]


def comparison_charts(result: Comparison, varying: Mapping[str, Array]) -> Charts:
    if result.shape:
        return {"batch": partial(_batch, result, varying)}
    return {"probabilities": partial(_probabilities, result)}


def prior_comparison_charts(result: PriorComparison) -> Charts:
    varying = parameters(result.likelihood)
    for name, prior in result.models.items():
        varying |= parameters(prior, f"{name}'s ")
    charts = dict(comparison_charts(result, varying))
    if not result.shape:
        charts["predictions"] = partial(predictions, result, result.models, result.likelihood)
        charts["posterior"] = partial(_averaged, result)
    return charts


@np.errstate(all="ignore")
def _probabilities(result: Comparison) -> Chart:
    rows, notes = leading(result.log_posterior, "models")
    return Bars(
        title="The models before and after the data",
        x_label="probability",
        labels=[str(result.names[row]) for row in rows],
        series=before_and_after(result.log_prior[rows], result.log_posterior[rows]),
        notes=notes,
    )


@np.errstate(all="ignore")
def predictions(
    result: Comparison, models: Mapping[str, Distribution], likelihood: Likelihood
) -> Chart:
    """Each model's distribution of data like these, if there is one, or else its height at them."""
    title, logs = "What each model predicted for the data", result.log_marginals
    replay = replay_of(likelihood)
    atoms = sum(d.parts.atoms.values.length for d in models.values() if d.parts.atoms)
    if replay and len(models) <= MOST_LINES and atoms <= _MOST_REPLAYED_ATOMS:
        return predictions_chart(replay, models, title)
    rows, notes = leading(result.log_posterior, "models")
    heights = np.exp(result.log_relative[rows] - result.log_relative[rows].max())
    return Bars(
        title=title,
        x_label="marginal likelihood, as a share of the best",
        labels=[str(result.names[row]) for row in rows],
        series=[Series("", ORANGE, heights, list(map(format_from_log, logs[rows])))],
        notes=("The figures are the marginal likelihoods themselves.", *notes),
    )


def _averaged(result: PriorComparison) -> Chart:
    prior = Mixture(list(result.models.values()), np.exp(result.log_prior))
    title = "Prior and posterior, averaged over the models"
    return update_chart(prior, result.posterior(), title, quantity_of(result.likelihood))


@np.errstate(all="ignore")
def _batch(result: Comparison, varying: Mapping[str, Array]) -> Chart:
    """Two models have one Bayes factor. Of more, the first is weighed against the rest."""
    layout, count = Layout.of(result.shape, varying, "problem"), len(result.names)
    first, last = shortened([str(result.names[0]), str(result.names[-1])], 20)
    if count <= 2:
        logs, rivals = result.log_relative[-1] - result.log_relative[0], (last, first)
    else:
        logs, rivals = result.log_bf_between([0], np.arange(1, count)), (first, "the rest")
    name = "Bayes factor, {} against {}".format(*rivals)
    return evidence_chart(layout, logs, title="Separate comparisons", name=name, rivals=rivals)
