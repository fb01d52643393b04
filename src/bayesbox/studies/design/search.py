"""The smallest sample size that reaches a power.

For counts, power falls back each time a critical value steps to the next whole number. With the
critical values moved out or in by one count it has an upper and a lower bound, which rise nearly
steadily. They fence in the sample sizes that can be the first, and those are then tried one by one.
Where each size is costly, a few are tried, and then the gaps that could hide a high enough tooth.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bayesbox.checks import Array
from bayesbox.studies.design.plan import Plan

_UPPER, _EXACT, _LOWER = range(3)


class Finding(NamedTuple):
    n: int
    power: float
    """Below the goal if no n reaches it; n is then where power is highest."""
    last_dip: int | None = None
    """The largest n beyond, at which power was seen to be below the goal again."""


class Search:
    """`powers(n)` gives the upper bound, the power and the lower bound, with shape (3, n)."""

    def __init__(self, plan: Plan, powers: Callable[[Array], Array], goal: float) -> None:
        self._plan, self._powers, self._goal = plan, powers, goal
        self._known: dict[float, Array] = {}
        self._at_once, self._most_scanned = (3, 12) if plan.is_costly else (15, 200_000)

    def run(self, max_n: float) -> Finding:
        self._climb(max_n)
        if self._plan.is_discrete and (start := self._narrow(_UPPER)):
            stop = self._narrow(_LOWER) or max_n
            count = min(stop - start + 1, self._most_scanned)
            self._try(np.linspace(start, stop, max(int(count), 1)))
        first = self._narrow(_EXACT)
        if first is None:
            best = self._summit()
            first = self._narrow(_EXACT)
            if first is None:
                return Finding(int(best), float(self._known[best][_EXACT]))
        if self._plan.is_costly:
            first = self._comb()
        dips = [n for n, power in self._known.items() if n > first and power[_EXACT] < self._goal]
        return Finding(
            int(first), float(self._known[first][_EXACT]), int(max(dips, default=0)) or None
        )

    def _try(self, n: Array) -> None:
        new = np.array([size for size in np.unique(np.rint(n)) if size not in self._known])
        if new.size:
            self._known.update(zip(new, self._powers(new).T, strict=True))

    def _climb(self, max_n: float) -> None:
        """Try ever larger sizes, until even the lower bound reaches the goal."""
        smallest, per_doubling = self._plan.smallest_n, 1 if self._plan.is_costly else 3
        ladder = np.geomspace(smallest, max_n, int(per_doubling * np.log2(max_n / smallest)) + 2)
        for start in range(0, ladder.size, self._at_once):
            self._try(ladder[start : start + self._at_once])
            if self._known[max(self._known)][_LOWER] >= self._goal:
                return

    def _narrow(self, curve: int) -> float | None:
        """Close in on the first size known to reach the goal, from the last known size below it."""
        while reaching := [n for n, power in self._known.items() if power[curve] >= self._goal]:
            first = min(reaching)
            before = max((n for n in self._known if n < first), default=first)
            is_near_enough = curve != _EXACT and first - before < np.sqrt(first) / 2
            if first - before <= 1 or is_near_enough:
                return before if curve == _UPPER else first
            self._try(np.linspace(before, first, self._at_once + 2))
        return None

    def _comb(self) -> float:
        """Halve each earlier gap in which power could reach the goal, at twice its best pace."""
        while True:
            sizes = np.array(sorted(self._known))
            upper, power, _ = np.transpose([self._known[n] for n in sizes])
            first, gaps = sizes[power >= self._goal][0], np.diff(sizes)
            is_fenced_in = (upper[1:] >= self._goal) & (sizes[1:] <= first)
            rise = 2 * np.max(np.diff(power) / gaps, where=is_fenced_in, initial=0)
            is_open = is_fenced_in & (gaps > 1) & (power[:-1] + rise * (gaps - 1) >= self._goal)
            if not is_open.any():
                return float(first)
            self._try(sizes[:-1][is_open] + gaps[is_open] // 2)

    def _summit(self) -> float:
        """Close in on the size with the highest power, or the last of those that share it."""
        while True:
            sizes = np.array(sorted(self._known))
            powers = np.array([self._known[n][_EXACT] for n in sizes]).round(9)
            best = sizes.size - 1 - int(powers[::-1].argmax())
            if best in (0, sizes.size - 1) or sizes[best + 1] - sizes[best - 1] <= 2:
                return float(sizes[best])
            for side in (sizes[best - 1], sizes[best + 1]):
                self._try(np.linspace(side, sizes[best], self._at_once + 2))
