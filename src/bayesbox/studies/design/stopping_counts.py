"""Sequential designs for counts, summed over every path.

Given the count at one look, the count at the look before is hypergeometric, whatever the chance of
success. So the probability of not having stopped yet, given the counts, needs no effect, and the
design prior only weighs the counts at which a study ends.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import gammaln

from bayesbox import checks
from bayesbox.checks import Array
from bayesbox.distributions import Distribution
from bayesbox.studies.design.counts import Counted, plausible_counts
from bayesbox.studies.design.plan import H0, H1, UNDECIDED, Cases

_NEGLIGIBLE = 1e-13
_MOST_CELLS = 3e7


def count_endings(
    plan: Counted,
    looks: Array,
    cases: Cases,
    critical: Array,
    effect: Distribution,
    on_look: Callable[[int], None],
) -> Array:
    """The probability of ending with each verdict at each look, with shape (3, looks)."""
    parts, chances = plan.checked(effect, "effect"), plan.chance(effect.ppf([1e-10, 1 - 1e-10]))
    starts = cases.owner.searchsorted(np.arange(len(looks) + 1))
    first = cases.take(slice(starts[1]))
    endings = np.zeros((3, len(looks)))
    endings[:, :1] = plan.chances(first, critical[:, : starts[1]], parts)
    if len(looks) == 1:
        return endings
    endings[UNDECIDED] = 0
    rows = counts = survival = np.zeros(0)
    found = []
    for look, n in enumerate(looks):
        on_look(look)
        own = slice(starts[look], starts[look + 1])
        a, b, c, d = critical[:, own, None]
        earlier_rows, earlier_counts, rows = rows, counts, cases.given[own]
        if look:
            before = looks[look - 1]
            counts = _counts(n, chances, *_reach(earlier_counts, before, n), rows.size)
            survival = (_backward(earlier_counts, before, counts, n) @ survival.T).T
            if plan.is_costly:
                survival = _backward(earlier_rows, before, rows, n) @ survival
        else:
            counts = _counts(
                n, chances, np.where(a < b, a, c).min(), np.where(c < d, d, b).max(), rows.size
            )
            survival = np.ones((rows.size, counts.size))
        for_h1, for_h0 = (counts <= a) | (counts > d), (counts > b) & (counts <= c)
        is_open = ~(for_h1 | for_h0)
        ends = {H1: for_h1, H0: for_h0} if look else {}
        for verdict, is_ending in (ends | ({UNDECIDED: is_open} if n == looks[-1] else {})).items():
            weight = cases.weight[own] @ (survival * is_ending)
            is_kept = weight > _NEGLIGIBLE
            found.append(np.broadcast_arrays(verdict, look, counts[is_kept], weight[is_kept]))
        survival *= is_open
        (alive,) = (survival.max(axis=0, initial=0) > _NEGLIGIBLE).nonzero()
        if not alive.size:
            break
        counts, survival = counts[alive[0] : alive[-1] + 1], survival[:, alive[0] : alive[-1] + 1]
    if found:
        verdicts, at, x, weight = map(np.concatenate, zip(*found, strict=True))
        below = plan.marginal_cdf(np.stack([x - 1, x]), looks[at], parts)
        np.add.at(endings, (verdicts, at), weight * (below[1] - below[0]).clip(min=0))
    return endings


def _reach(counts: Array, before: float, n: float) -> tuple[float, float]:
    """The least and the greatest count at n that these earlier ones can plausibly lead to."""
    margin = 4 * np.sqrt((n - before) * n / before) + 30 * n / before
    least, most = counts[0] * n / before - margin, counts[-1] * n / before + margin
    return max(np.floor(least), counts[0]), min(np.ceil(most), counts[-1] + n - before)


def _counts(n: float, chances: Array, least: float, most: float, rows: int) -> Array:
    start, stop = plausible_counts(n, *chances)
    start, stop = max(start, least), min(stop, most + 1)
    checks.require(
        (stop - start) * rows <= _MOST_CELLS,
        f"a sequential design may follow at most {_MOST_CELLS:,.0f} outcomes at a look",
        (stop - start) * rows,
        remedy='Use smaller looks, or plan with Design("normal", ...), which is close at this size',
    )
    return np.arange(start, max(start, stop))


def _backward(earlier: Array, before: float, counts: Array, n: float) -> Any:
    """The sparse matrix of P(each earlier count at `before` | each count at n)."""
    from scipy.sparse import csr_array

    added, total = n - before, counts[:, None]
    rate = np.abs(counts / n - 0.5).min(initial=0.5) + 0.5
    half = np.ceil(7 * np.sqrt(added * before / n * rate * (1 - rate)) + 10)
    checks.require(
        counts.size * min(2 * half, added) <= _MOST_CELLS,
        "these looks are too far apart to follow every count between them",
        before,
        n,
        remedy='Add looks, or plan with Design("normal", ...), which is close at this size',
    )
    least, most = np.maximum(total - before, 0), np.minimum(total, added)
    gain = np.maximum(np.rint(total * added / n) - half, least) + np.arange(
        min(2 * half, added) + 1
    )
    was = total - gain
    logs = -sum(gammaln(k + 1) for k in (gain, added - gain, was, before - was))
    logs = np.where(gain <= most, logs, -np.inf)
    weights = np.exp(logs - logs.max(axis=1, keepdims=True, initial=-np.inf))
    weights /= weights.sum(axis=1, keepdims=True)
    is_known = (was >= earlier[0]) & (was <= earlier[-1])
    places = is_known.nonzero()[0], (was[is_known] - earlier[0]).astype(np.intp)
    return csr_array((weights[is_known], places), shape=(counts.size, earlier.size))
