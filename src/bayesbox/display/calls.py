"""Priors and likelihoods as the calls that build them."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

import numpy as np

from bayesbox.checks import Immutable

_BRIEF_ITEMS, _BRIEF_CHARACTERS = 8, 60


class Typed(Immutable, ABC):
    """`repr` is the text that rebuilds the object; `str` is the same, rounded and abridged."""

    @abstractmethod
    def text(self, brief: bool) -> str: ...

    def __repr__(self) -> str:
        return self.text(brief=False)

    def __str__(self) -> str:
        return self.text(brief=True)


def call_text(brief: bool, name: str, /, *arguments: object, **options: object) -> str:
    """name(arguments, options), leaving out those that are None."""
    given = [value_text(value, brief) for value in arguments if value is not None]
    given += [f"{key}={value_text(v, brief)}" for key, v in options.items() if v is not None]
    return f"{name}({', '.join(given)})"


def unless(value: object, default: float) -> object:
    """The value, or None if it is the default and so need not be written."""
    return None if np.ndim(value) == 0 and value == default else value  # type: ignore[arg-type]


def value_text(value: object, brief: bool) -> str:
    match value:
        case Typed():
            return value.text(brief)
        case np.ndarray() | np.generic() if value.ndim == 0:
            return value_text(value.item(), brief)
        case float():
            exact = repr(value).removesuffix(".0")
            # A number short enough to have been typed is shown as it was.
            return f"{value:.6g}" if brief and len(exact) > 14 else exact
        case str() if brief and len(value) > _BRIEF_CHARACTERS:
            return repr(value[:_BRIEF_CHARACTERS] + "…")
        case Mapping():
            shown = list(value.items())[: _BRIEF_ITEMS if brief else None]
            pairs = [f"{_key_text(k, brief)}: {value_text(v, brief)}" for k, v in shown]
            return "{" + ", ".join(pairs if len(shown) == len(value) else [*pairs, "…"]) + "}"
        case np.ndarray() if brief and value.ndim > 2 and value.size > _BRIEF_ITEMS**2:
            return f"[… of shape {value.shape}]"
        case np.ndarray() | list() | tuple():
            if brief and len(value) > _BRIEF_ITEMS:
                ends = [value_text(item, brief) for item in (*value[:3], value[-1])]
                return f"[{', '.join(ends[:3])}, …, {ends[3]}]"
            return f"[{', '.join(value_text(item, brief) for item in value)}]"
    return getattr(value, "__name__", None) or repr(value)


def _key_text(key: object, brief: bool) -> str:
    return repr(key) if isinstance(key, tuple) else value_text(key, brief)
