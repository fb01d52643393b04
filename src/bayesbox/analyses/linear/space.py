"""A space of models, each a set of terms, held as an array of bit masks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayesbox import checks
from bayesbox.analyses.linear.terms import Term, columns_of, parse_terms, term_name
from bayesbox.checks import Array
from bayesbox.errors import InputError

Flags = NDArray[np.bool_]

BASELINE = "1"
_MOST_TERMS = 62


@dataclass(frozen=True, eq=False)
class ModelSpace(Sequence[str]):
    """The models' names, made on demand. Bit t of a mask says whether the model has `terms[t]`.

    The `common` terms are in every model, so a name may mention them or not.
    """

    terms: tuple[Term, ...]
    common: tuple[Term, ...]
    masks: NDArray[np.int64]

    @classmethod
    def of(cls, terms: Sequence[Term], common: Sequence[Term], *, limit: int) -> "ModelSpace":
        """Every set of the terms in which an interaction comes with all its lower terms."""
        if not terms:
            raise InputError(
                "every term is kept or random, so there is nothing to compare; add a term to test"
            )
        masks = np.zeros(1, np.int64)
        for t, term in enumerate(terms):
            needed = _mask(set(lower) < set(term) for lower in terms)
            masks = np.concatenate([masks, masks[masks & needed == needed] | 1 << t])
            if masks.size > limit or len(terms) > _MOST_TERMS:
                raise InputError(
                    f"these {len(terms)} terms make too many models; the limit is {limit:,} models."
                    " Use fewer terms, or put some into every model with keep="
                )
        return cls(tuple(terms), tuple(common), masks)

    def __len__(self) -> int:
        return self.masks.size

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[i] for i in range(len(self))[index]]
        mask = int(self.masks[index])
        return (
            " + ".join([name for t, name in enumerate(self.term_names) if mask >> t & 1])
            or BASELINE
        )

    @cached_property
    def term_names(self) -> tuple[str, ...]:
        return tuple(map(term_name, self.terms))

    @property
    def common_names(self) -> tuple[str, ...]:
        return tuple(map(term_name, self.common))

    @property
    def sizes(self) -> Array:
        """How many of the terms each model has."""
        return np.bitwise_count(self.masks).astype(np.float64)

    @property
    def membership(self) -> Flags:
        """(models, terms)."""
        return np.stack([self.has(t) for t in range(len(self.terms))], axis=1)

    def has(self, t: int) -> Flags:
        flags: Flags = self.masks & (1 << t) != 0
        return flags

    def index(self, value: Any, start: int = 0, stop: int | None = None) -> int:
        """Find a model from its terms, in any order."""
        places = self._places(value)
        mask = sum(1 << t for t in places)
        position = int(np.searchsorted(self.masks, mask))
        if self.masks[position] != mask:
            raise InputError(
                f"there is no model {value!r}: an interaction enters only with all its lower terms"
            )
        return position

    def place(self, term: str) -> int:
        """Find one term."""
        places = self._places(term)
        if len(places) != 1:
            raise InputError(
                f"term must be one of those tested, {', '.join(self.term_names)}; got {term!r}"
            )
        return places[0]

    def rivals(self, t: int, *, matched: bool) -> tuple[Flags, Flags]:
        """The models that speak for a term, and those that speak against it."""
        has = self.has(t)
        if not matched:
            return has, ~has
        lower = _mask(set(term) < set(self.terms[t]) for term in self.terms)
        higher = _mask(set(term) > set(self.terms[t]) for term in self.terms)
        comparable = self.masks & (lower | higher) == lower
        return has & comparable, ~has & comparable

    def _places(self, text: str) -> list[int]:
        if text == BASELINE:
            return []
        if text in self.term_names:  # Even one whose column has a backtick in its name.
            return [self.term_names.index(text)]
        places = {frozenset(term): t for t, term in enumerate(self.terms)}
        tested = without(parse_terms([text], columns_of(self.terms + self.common)), self.common)
        for term in tested:
            if frozenset(term) not in places:
                checks.one_of("each term", term_name(term), self.term_names)
        return [places[frozenset(term)] for term in tested]


def kept_terms(keep: str | Iterable[str], terms: Sequence[Term]) -> tuple[Term, ...]:
    """The terms that `keep` names, spelt and ordered as in the formula."""
    named = parse_terms(keep, columns_of(terms))
    for term in without(named, terms):
        checks.one_of("each term in keep", term_name(term), list(map(term_name, terms)))
    return without(terms, without(terms, named))


def without(terms: Sequence[Term], others: Sequence[Term]) -> tuple[Term, ...]:
    """The terms that are not among the others, whatever the order of their columns."""
    known = set(map(frozenset, others))
    return tuple(term for term in terms if frozenset(term) not in known)


def _mask(flags: Iterable[bool]) -> int:
    return sum(1 << t for t, flag in enumerate(flags) if flag and t < _MOST_TERMS)
