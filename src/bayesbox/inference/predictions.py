"""What each model expected to see: its marginal likelihood, over data that could have been."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from bayesbox import likelihoods as L
from bayesbox.checks import Array
from bayesbox.display.numbers import format_from_log, format_number
from bayesbox.display.plots.chart import PALETTE, shortened
from bayesbox.display.plots.densities import Densities, Layer
from bayesbox.distributions import Distribution
from bayesbox.evidence.marginal import weigh
from bayesbox.inference.domain import within_domain
from bayesbox.likelihoods.base import Likelihood

_POINTS = 200
_REACH = 12
"""How many of the data's own standard errors the plot may extend from them."""


class Replay(NamedTuple):
    """A study with its design kept and its outcome open. Given θ, that is about θ·gain ± noise."""

    name: str
    observed: float
    likelihood: Callable[[Array], Likelihood]
    gain: float
    noise: Callable[[Any], Any]
    """At an outcome."""
    domain: tuple[float, float] = (-np.inf, np.inf)
    is_count: bool = False


def replay_of(data: Likelihood) -> Replay | None:
    """None if the data do not come down to one number."""
    match data:
        case _ if data.shape:
            return None
        case L.Binomial() | L.Bernoulli():
            n = float(data.trials)
            return Replay(
                f"successes in {n:,.0f} trials",
                float(data.successes),
                lambda k: L.Binomial(k, n),
                gain=n,
                noise=lambda k: np.sqrt(k * (1 - k / max(n, 1)) + 4),
                domain=(0, n),
                is_count=True,
            )
        case L.Poisson():
            return Replay(
                f"count over an exposure of {format_number(float(data.exposure))}",
                float(data.count),
                lambda k: L.Poisson(k, data.exposure),
                gain=float(data.exposure),
                noise=lambda k: np.sqrt(k + 1),
                domain=(0, 2.0**53),
                is_count=True,
            )
        case L.NormalEstimate() | L.StudentTEstimate():
            kind, options = type(data), {"df": data.df} if hasattr(data, "df") else {}
            return Replay(
                "estimate",
                float(data.estimate),
                lambda x: kind(x, data.se, **options),
                gain=1,
                noise=lambda _: data.se,
            )
        case L.TStatistic():
            n = float(data.n1 if data.n2 is None else 1 / (1 / data.n1 + 1 / data.n2))
            return Replay(
                "t statistic",
                float(data.t),
                lambda t: L.TStatistic(t, data.n1, data.n2),
                gain=n**0.5,
                noise=lambda t: np.sqrt(1 + t * t / (2 * data.kernel.df)),
            )
        case L.Correlation():
            edge = max(0.999, abs(float(data.r)))
            return Replay(
                "sample correlation, r",
                float(data.r),
                lambda r: L.Correlation(r, data.n),
                gain=1,
                noise=lambda r: (1 - r * r) / np.sqrt(data.n),
                domain=(-edge, edge),
            )
    return None


def predictions_chart(replay: Replay, models: Mapping[str, Distribution], title: str) -> Densities:
    x = _outcomes(replay, list(models.values()))
    likelihood, layers, heights = replay.likelihood(x), [], []
    for (name, prior), colour in zip(models.items(), PALETTE, strict=False):
        evidence = weigh([within_domain(prior, likelihood)], likelihood.curve)
        logs = np.where(evidence.status, np.nan, evidence.log_marginal)
        y, (label,) = np.exp(logs), shortened([str(name)], 20)
        heights.append(f"{label}: {format_from_log(logs[x.searchsorted(replay.observed)])}")
        points: Any = (
            {"atoms": x, "probabilities": y} if replay.is_count else {"x": x, "density": y}
        )
        layers.append(Layer(str(name), colour, **points))
    margin = max(0.02 * np.ptp(x), 0.6 * replay.is_count)
    observed = f"{replay.observed:,.0f}" if replay.is_count else format_number(replay.observed)
    return Densities(
        title=title,
        x_label=replay.name,
        y_label="predicted probability" if replay.is_count else "predicted density",
        layers=layers,
        limits=(x[0] - margin, x[-1] + margin),
        rule=(f"observed, {observed}", replay.observed),
        notes=(
            f"Heights at what was observed are {', '.join(heights)}.",
            "A Bayes factor is the ratio of two of these.",
        ),
    )


def _outcomes(replay: Replay, priors: list[Distribution]) -> Array:
    """A grid over what the models expected, as far as the observed value stays readable."""
    observed = replay.observed
    expected = np.array([prior.ppf([0.04, 0.5, 0.96]) for prior in priors]) * replay.gain
    reach = max(_REACH * replay.noise(observed), abs(expected[:, 1] - observed).min())
    centres = np.clip([observed, *expected.ravel()], observed - reach, observed + reach)
    centres = np.clip(centres, *replay.domain)
    # Each centre has a fine grid too, since a sharp prior makes a narrow peak.
    near = centres[:, None] + np.linspace(-4, 4, 33) * np.reshape(replay.noise(centres), (-1, 1))
    near = np.clip(near, *replay.domain)
    x = np.concatenate([np.linspace(near.min(), near.max(), _POINTS), near.ravel(), [observed]])
    return np.unique(x.round() if replay.is_count else x)
