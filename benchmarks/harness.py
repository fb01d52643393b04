"""Time our call beside a peer's, and print the ratio against its target."""

import time
from collections.abc import Callable
from dataclasses import dataclass


def seconds(work: Callable[[], object], *, problems: int = 1, budget: float = 1.5) -> float:
    """The best time for one problem, over the repeats that fit the budget (at least two)."""
    times: list[float] = []
    while len(times) < 2 or sum(times) < budget:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times) / problems


@dataclass(frozen=True)
class Row:
    """Seconds for one problem. A row without a peer only records our time."""

    work: str
    ours: float
    peer_name: str = ""
    peer: float | None = None
    target: float | None = None

    def __str__(self) -> str:
        cells = [self.work, duration(self.ours), self.peer_name, "", "", ""]
        if self.peer is not None:
            ratio = self.peer / self.ours
            cells[3:5] = duration(self.peer), f"{ratio:.3g}×" if ratio < 999 else f"{ratio:,.0f}×"
            if self.target is not None:
                cells[5] = f"{self.target:g}×" + " (missed)" * (ratio < self.target)
        return "| " + " | ".join(cells) + " |"


HEADER = "| Work | bayesbox | Peer | Peer's time | Ratio | Target |\n|---|--:|---|--:|--:|--:|"


def duration(time_taken: float) -> str:
    units = [("s", 1.0), ("ms", 1e-3), ("µs", 1e-6), ("ns", 0.0)]
    unit, size = next((unit, size) for unit, size in units if time_taken >= 0.9995 * size)
    return f"{time_taken / (size or 1e-9):.3g} {unit}"
