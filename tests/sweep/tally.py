"""Sort answers by how well they keep the promise: right, right within their error, or refused."""

import math
from collections import Counter

RIGHT, WITHIN_ERROR, REFUSED, WRONG = "within tolerance", "within own error", "refused", "wrong"
VERDICTS = (RIGHT, WITHIN_ERROR, REFUSED, WRONG)


class Tally:
    """Counts of each verdict. `misses` holds (verdict, problem, detail) for all but the right."""

    def __init__(self):
        self.counts, self.misses = Counter(), []
        self.loose = 0
        """How many answers reported an error above the promised tolerance."""

    def add(self, problem, expected, value, error=0.0, *, tolerance=None):
        """Judge one answer; NaN is a refusal. The default tolerance is that promised for a log."""
        if tolerance is None:
            tolerance = 1e-8 + 1e-11 * abs(expected)
        miss = 0.0 if value == expected else abs(value - expected)
        if math.isnan(value):
            verdict = REFUSED
        elif math.isinf(miss):
            verdict = WRONG
        else:
            verdict = RIGHT if miss <= tolerance else WITHIN_ERROR if miss <= error else WRONG
        self.counts[verdict] += 1
        self.loose += bool(error > tolerance)
        if verdict != RIGHT:
            detail = f"expected {expected:.17g}, got {value:.17g} ± {error:.2g}, off by {miss:.2g}"
            self.misses.append((verdict, problem, detail))
        return verdict

    @property
    def wrong(self):
        return [miss for miss in self.misses if miss[0] == WRONG]

    def __str__(self):
        counts = ", ".join(f"{self.counts[verdict]:,} {verdict}" for verdict in VERDICTS)
        return f"{self.counts.total():,} answers: {counts}"
