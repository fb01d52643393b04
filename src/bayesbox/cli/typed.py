"""What typed text stands for: a number, a prior or a likelihood."""

import inspect
from collections.abc import Callable
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np

from bayesbox import checks, distributions, likelihoods
from bayesbox.distributions.base import Distribution
from bayesbox.errors import InputError
from bayesbox.formula import parse_object
from bayesbox.likelihoods.base import Likelihood

_METHODS = ("truncate", "prod")
_NOT_TYPED = ("Distribution", "Likelihood", "Posterior")


@cache
def _constructors() -> dict[str, Callable[..., Any]]:
    return _families(distributions, Distribution) | _families(likelihoods, Likelihood)


def _families(module: ModuleType, base: type) -> dict[str, Callable[..., Any]]:
    """The module's public kinds of `base`, and their other constructors, such as from_log."""
    found: dict[str, Callable[..., Any]] = {}
    for name in module.__all__:
        family = getattr(module, name)
        if isinstance(family, type) and issubclass(family, base) and name not in _NOT_TYPED:
            found[name] = family
            for method_name, method in inspect.getmembers(family, inspect.ismethod):
                if method_name.startswith("from_"):
                    found[f"{name}.{method_name}"] = method
    return found


def number(value: Any) -> Any:
    """A number or an array, from one that is already such, or from text such as "sqrt(2)/4"."""
    if isinstance(value, list | tuple):
        return [number(item) for item in value]
    if not isinstance(value, str):
        return value
    try:
        return float(value)
    except ValueError:
        return checks.numbers("it", parse_object(value, {}))[()]


def prior(text: str) -> Any:
    built = parse_object(text, _constructors(), methods=_METHODS)
    if isinstance(built, Likelihood):
        raise InputError(f"{text!r:.80} is a likelihood, and a prior is needed here")
    if not isinstance(built, Distribution) and not hasattr(built, "cdf"):
        raise InputError(
            f"{text!r:.80} is not a distribution. Write one such as Point(0.5), Beta(2, 2) or"
            " Discrete([0.2, 0.8]), with its capital letter"
        )
    return built


def number_or_prior(value: Any) -> Any:
    return (
        parse_object(value, _constructors(), methods=_METHODS) if isinstance(value, str) else value
    )


def likelihood(text: str, column: Callable[[str], np.ndarray]) -> Likelihood:
    """A likelihood, in which column('name') stands for a column of the data file."""
    built = parse_object(text, _constructors() | {"column": column}, methods=_METHODS)
    if not isinstance(built, Likelihood):
        raise InputError(f"{text!r:.80} is not a likelihood. Write one such as Binomial(5, 6)")
    return built
