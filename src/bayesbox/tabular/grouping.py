"""From the groups that an engine found, by stored value, to the problems of a batch.

Labels are tidied here, on one value for each group, which costs nothing beside tidying each row.
"""

import math
from collections.abc import Sequence
from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from bayesbox.checks import Array, suggestion
from bayesbox.errors import InputError
from bayesbox.tabular.engine import Fetched
from bayesbox.tabular.labels import Codes, Factor, note_lookalikes, spellings, to_factor
from bayesbox.tabular.moments import Source
from bayesbox.tabular.table import BadCell, Rows, loosely
from bayesbox.wording import counted, listed

Levels = Sequence[object] | None

MOST_CELLS = 50_000_000


class Groups:
    """The engine's groups, laid out as an array: an axis for `by`, then one for each split."""

    def __init__(self, rows: Rows, totals: Fetched, by: Sequence[str]) -> None:
        if not len(totals["rows"]):
            raise InputError("data has no rows")
        self.rows, self.totals = rows, totals
        self.notes = list(rows.notes)
        self.levels: tuple[Any, ...] = ()
        self._splits: list[Factor] = []
        self._problem, self._by = self._find_problems(by)
        self._batch = (int(self._problem.max()) + 1,) if by else ()

    def _find_problems(self, by: Sequence[str]) -> tuple[Codes, dict[str, NDArray[Any]]]:
        problem = np.zeros(len(self.totals["rows"]), dtype=np.int64)
        factors = {self.rows.labels[key]: self.factor(key) for key in by}
        labelled = np.all([problem == 0, *(f.codes >= 0 for f in factors.values())], axis=0)
        if not labelled.any():
            raise InputError(f"no row has a label in {listed(factors)}, which by= names")
        if unlabelled := self.totals["rows"][~labelled].sum():
            self.notes.append(f"Left out {counted(unlabelled, 'row')} with no {listed(factors)}.")
        problem = problem[labelled]
        for name, factor in factors.items():
            self.notes += note_lookalikes(name, factor)
            combined = problem * len(factor.levels) + factor.codes[labelled]
            _, first, problem = np.unique(combined, return_index=True, return_inverse=True)
        labels = {
            name: _as_array(f.levels)[f.codes[labelled][first]] for name, f in factors.items()
        }
        codes = np.full(len(labelled), -1)
        codes[labelled] = problem
        return codes, labels

    def factor(self, key: str, real: Sequence[object] = ()) -> Factor:
        return to_factor(self.rows.table, self.rows.labels[key], self.totals[key], real=real)

    def split(self, factor: Factor) -> None:
        """Add an axis, with a place for each level."""
        self._splits.append(factor)
        if math.prod(self.shape) > MOST_CELLS:
            raise InputError(
                f"these columns make a table of shape {self.shape}, over the limit of"
                f" {MOST_CELLS:,} cells; check that they hold categories"
            )

    def split_in_two(self, key: str, levels: Levels) -> Factor:
        """Add the axis of two groups: those in `levels`, or else the only two that there are."""
        name, wanted = self.rows.labels[key], levels or ()
        factor = self.folded(key, wanted)
        if levels is None:
            self.require_at_most_two(key, factor, "choose two with levels=(first, second)")
        chosen = [self.find("levels", key, level, factor) for level in wanted]
        if not chosen and len(factor.levels) < 2:
            raise InputError(
                f"column {name!r} must hold two groups; got {listed(factor.levels) or 'no labels'}"
            )
        chosen = chosen or [0, 1]
        if chosen[0] == chosen[1]:
            raise InputError(f"levels must name two different groups; got {listed(wanted)}")
        others = (factor.codes >= 0) & ~np.isin(factor.codes, chosen)
        if others.any():
            left_out = counted(self.totals["rows"][others].sum(), "row")
            self.notes.append(f"Left out {left_out} of {name!r} {listed(factor[others].levels)}.")
            self._problem[others] = -1
        self.levels = tuple(factor.levels[code] for code in chosen)
        places = (chosen.index(i) if i in chosen else -1 for i in range(len(factor.levels)))
        two = factor.recoded(self.levels, places)
        self.split(two)
        return two

    def find(self, argument: str, key: str, wanted: object, factor: Factor) -> int:
        """The code of a label, or else of the stored value behind it, such as an SPSS code."""
        try:
            return find_level(argument, self.rows.labels[key], wanted, factor)
        except InputError:
            matches = [_as_single(value) == _as_single(wanted) for value in self.totals[key]]
            if len(codes := set(factor.codes[matches].tolist()) - {-1}) != 1:
                raise
            return int(codes.pop())

    def folded(self, key: str, wanted: Sequence[object]) -> Factor:
        """Read labels that differ only in case as one, if that leaves exactly two.

        Otherwise they may be real groups, as the genotypes AA, Aa and aa are.
        """
        factor = self.factor(key, wanted)
        alike = spellings(factor.levels)
        told_apart = len(set(map(loosely, wanted))) < len(wanted)
        if len(alike) != 2 or len(factor.levels) == 2 or told_apart:
            return factor
        size = dict(zip(factor.levels, self._sizes(factor), strict=True))
        kept = [max(same, key=size.__getitem__) for same in alike]
        for usual, same in zip(kept, alike, strict=True):
            if others := [level for level in same if level != usual]:
                changed = counted(sum(size[level] for level in others), "row")
                self.notes.append(
                    f"Read {listed(others)} as {usual!r} in {changed} of {self.rows.labels[key]!r}."
                )
        return factor.recoded(kept, (int(level in alike[1]) for level in factor.levels))

    def require_at_most_two(self, key: str, factor: Factor, remedy: str) -> None:
        if len(factor.levels) > 2:
            rarest = self.totals[key][factor.codes == np.argmin(self._sizes(factor))]
            raise BadCell(
                key,
                nw.col(key).is_in(list(set(rarest))),
                f"the test needs two labels, and there are {len(factor.levels):,}:"
                f" {listed(factor.levels)}. Correct them, or {remedy}",
            )

    def _sizes(self, factor: Factor) -> Array:
        sizes = np.bincount(factor.codes + 1, self.totals["rows"], len(factor.levels) + 1)
        return sizes[1:].astype(np.float64)

    @property
    def shape(self) -> tuple[int, ...]:
        return self._batch + tuple(len(factor.levels) for factor in self._splits)

    def cells(self) -> Codes:
        """Each group's flat position in `shape`, or −1 if it is left out."""
        cell = self._problem
        for factor in self._splits:
            placed = (cell >= 0) & (factor.codes >= 0)
            cell = np.where(placed, cell * len(factor.levels) + factor.codes, -1)
        return cell

    def total(self, values: Array) -> Array:
        totals = np.bincount(self.cells() + 1, values, math.prod(self.shape) + 1)
        return totals[1:].reshape(self.shape).astype(np.float64)

    def source(self, names: Sequence[str]) -> Source:
        """Account for every row, given that `totals["n"]` of each group's are complete."""
        lost = self.totals["rows"] - np.where(self.cells() >= 0, self.totals["n"], 0)
        dropped = np.bincount(self._problem + 1, lost, math.prod(self._batch) + 1)[1:]
        if self.levels:
            names = [f"{names[0]} in {level}" for level in self.levels]
        dropped = dropped.astype(np.int64).reshape(self._batch)
        return Source(dropped, self._by, tuple(map(str, names)), self.levels, tuple(self.notes))


def find_level(argument: str, column: str, wanted: object, factor: Factor) -> int:
    """The code of a label, which may have been typed as text or in another case."""
    for form in (lambda label: label, _as_number, loosely):
        found = [i for i, level in enumerate(factor.levels) if form(level) == form(wanted)]
        if len(found) == 1:
            return found[0]
    raise InputError(
        f"{argument} must come from column {column!r}, which holds"
        f" {listed(factor.levels) or 'no labels'}; got {wanted!r}"
        + suggestion(wanted, factor.levels)
    )


def _as_number(label: Any) -> object:
    try:
        return float(label)
    except (TypeError, ValueError):
        return label


def _as_single(label: Any) -> object:
    """Stata, for one, stores a dose of 0.1 as 0.10000000149."""
    number = _as_number(label)
    return float(np.float32(number)) if isinstance(number, float) and number % 1 > 0 else number


def _as_array(labels: Sequence[Any]) -> NDArray[Any]:
    if set(map(type, labels)) in ({int}, {float}, {int, float}, {bool}):
        return np.array(labels)
    return np.fromiter(labels, object)
