"""The charts of a meta-analysis."""

from functools import partial

import numpy as np
from scipy.special import ndtri

from bayesbox.analyses.charts import effect_chart, verdict
from bayesbox.analyses.meta_result import MetaAnalysis
from bayesbox.display.plots import Charts
from bayesbox.display.plots.chart import Chart
from bayesbox.display.plots.rows import MOST_ROWS, Forest
from bayesbox.distributions.charts import update_chart
from bayesbox.inference.charts import comparison_charts


def meta_charts(result: MetaAnalysis) -> Charts:
    if result.shape:
        return {"batch": result.effect.charts()["batch"]}
    return {
        "forest": partial(_forest, result),
        "posterior": partial(effect_chart, result.effect, result.hypotheses, "μ: the mean effect"),
        "heterogeneity": partial(_heterogeneity, result),
        **comparison_charts(result, {}),
    }


def study_names(result: MetaAnalysis) -> list[str]:
    labels = result.pooled.source.levels or [""] * len(result.pooled.estimates)
    return [str(label) or f"study {number}" for number, label in enumerate(labels, 1)]


def _forest(result: MetaAnalysis) -> Chart:
    y, se, names = result.pooled.estimates, result.pooled.ses, study_names(result)
    (rows,) = np.nonzero(~np.isnan(y + se))
    notes = ["The diamonds are posterior medians and intervals of μ, allowing either sign."]
    if len(rows) > MOST_ROWS:
        notes += [
            f"The {MOST_ROWS} most precise of {len(rows):,} studies are shown; all are pooled."
        ]
        rows = np.sort(rows[np.argsort(se[rows], kind="stable")[:MOST_ROWS]])
    pooled = {
        "fixed effect": result.effect_under(result.prior, random=False),
        "random effects": result.effect_under(result.prior, random=True),
        "averaged": result.effect.unrestricted_posterior(),
    }
    levels = [0.025, 0.5, 0.975]
    own = y[rows, None] + se[rows, None] * ndtri(levels)
    lower, middle, upper = np.vstack([own, *(each.ppf(levels) for each in pooled.values())]).T
    return Forest(
        title=verdict(result.log_bf10).replace("H1", "an effect").replace("H0", "no effect"),
        x_label="effect, with its 95% interval",
        labels=[*(names[row] for row in rows), *pooled],
        estimates=middle,
        lower=lower,
        upper=upper,
        pooled=len(pooled),
        weights=(se[rows].min() / se[rows]) ** 2,
        null=0,
        notes=tuple(notes),
    )


def _heterogeneity(result: MetaAnalysis) -> Chart:
    test = result.heterogeneity
    title = verdict(test.log_bf10).replace("H1", "heterogeneity").replace("H0", "a fixed effect")
    quantity = "τ: the standard deviation between studies"
    posterior = test.posterior("H1")
    return update_chart(result.heterogeneity_prior, posterior, title, quantity, scope=" if τ > 0")
