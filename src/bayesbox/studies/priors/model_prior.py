"""The posterior probability of a model as a function of its prior probability."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from bayesbox import checks
from bayesbox.checks import Array
from bayesbox.display.document import Document, Facts, Heading, Table
from bayesbox.display.numbers import format_from_log, format_log_probability, format_number
from bayesbox.display.plots import Charts
from bayesbox.display.result import Result
from bayesbox.studies.pairs import Pair, factor_name

_SHOWN = (0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99)


class ModelPriorCurve(Result, checks.Immutable):
    """For the first model of `pair`, given that one of the two is true.

    Attributes:
        prior_probability, posterior_probability: The curve, from 0.001 to 0.999.
        flip_probability: The prior probability above which this model is the more probable.
    """

    def __init__(self, log_bf10: float, pair: Pair) -> None:
        self.log_bf10, self.pair = log_bf10, pair
        self.flip_probability = float(special.expit(-log_bf10))

    @property
    def prior_probability(self) -> Array:
        return np.concatenate([[0.001], np.arange(1, 100) / 100, [0.999]])

    @property
    def posterior_probability(self) -> Array:
        return np.exp(self._log_posterior(self.prior_probability))

    def _log_posterior(self, prior: ArrayLike) -> Array:
        return np.asarray(special.log_expit(special.logit(prior) + self.log_bf10))

    def flip_text(self) -> str:
        flip = format_log_probability(float(special.log_expit(-self.log_bf10)))
        return f"{self.pair[0]} is the more probable if its prior probability exceeds {flip}"

    def columns(self) -> Mapping[str, ArrayLike]:
        return {
            name: getattr(self, name) for name in ("prior_probability", "posterior_probability")
        }

    def charts(self) -> Charts:
        from bayesbox.studies.charts import model_prior_chart

        return {"model prior": lambda: model_prior_chart(self)}

    def describe(self) -> Document:
        name = self.pair[0]
        rows = [
            [format_number(prior), format_log_probability(log)]
            for prior, log in zip(_SHOWN, self._log_posterior(_SHOWN), strict=True)
        ]
        facts = [
            (factor_name(self.pair), format_from_log(self.log_bf10)),
            ("Verdict", self.flip_text()),
        ]
        return [
            Heading("Sensitivity to the model prior"),
            Facts(facts),
            Table([f"prior P({name})", f"posterior P({name})"], rows, text_columns=0),
        ]
