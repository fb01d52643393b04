"""A posterior in words."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bayesbox.display.document import Document, Facts
from bayesbox.display.numbers import (
    format_error,
    format_from_log,
    format_number,
)
from bayesbox.distributions.base import Distribution
from bayesbox.distributions.description import summary
from bayesbox.wording import capitalised


def describe_belief(belief: Distribution, name: str) -> Document:
    return [capitalised(name), *summary(belief, {})]


def describe_update(
    posterior: Distribution,
    facts: Sequence[tuple[str, str]],
    meaning: str,
    log_marginal: Any,
    log_error: Any,
) -> Document:
    facts = [*([("θ", meaning)] if meaning else []), *facts]
    if not posterior.shape:
        evidence = f"log {format_number(log_marginal, digits=8)} ± {format_error(log_error)}"
        facts.append(("Marginal likelihood", f"{format_from_log(log_marginal)} ({evidence})"))
    return [Facts(facts), *summary(posterior, {"marginal likelihood": np.ravel(log_marginal)})]
