"""Quantiles of a density, read from a mesh that is accurate as deep into the tails as needed."""

import numpy as np
from numpy.typing import NDArray

from bayesbox.checks import Array
from bayesbox.numerics.batch import concatenate
from bayesbox.numerics.integrator.measure import CHUNK, Integrand
from bayesbox.numerics.integrator.mesh import Mesh
from bayesbox.numerics.integrator.panels import OUTWARD, Panels
from bayesbox.numerics.integrator.quadrature import mesh_of
from bayesbox.numerics.integrator.rule import NODES, ORDER, RUNNING_INTEGRAL, apply, interpolate
from bayesbox.numerics.parts import Piece
from bayesbox.numerics.special import finite_or_zero, log_sum_by

ROUNDING = 1e-12
"""A running total that misses p by this share has reached it."""


class InverseCdf:
    """For a flat block of pieces, each scaled to mass 1, and tails no smaller than `depth`."""

    def __init__(self, size: int, piece: Piece, depth: Array) -> None:
        self._integrand, mesh = mesh_of(size, piece, np.log(np.clip(depth, 1e-300, 0.02)) + 2)
        self._panels, log_mass, self._decay = _in_order(mesh)
        row = self._panels.row
        self._first = np.searchsorted(row, np.arange(size + 1))
        self._count = np.diff(self._first)
        self._mass = np.exp(log_mass - finite_or_zero(log_sum_by(row, log_mass, size))[row])
        # Running totals from the left and from the right, so that both tails keep their digits.
        rank = np.arange(len(row)) - self._first[row]
        self._running = np.zeros((2, size, self._count.max(initial=0) + 1))
        self._running[0, row, rank + 1] = self._mass
        self._running[1, row, self._count[row] - rank] = self._mass
        self._running.cumsum(axis=2, out=self._running)

    def __call__(self, row: NDArray[np.intp], below: Array, above: Array) -> Array:
        """The θ with these masses on either side. The smaller of the two is the one used."""
        if not len(self._mass):
            return np.full(len(row), np.nan)
        chunks = [slice(start, start + CHUNK) for start in range(0, max(len(row), 1), CHUNK)]
        return np.concatenate([self._solve(row[c], below[c], above[c]) for c in chunks])

    def _solve(self, row: NDArray[np.intp], below: Array, above: Array) -> Array:
        from_right = above < below
        tail, count = np.minimum(below, above), self._count[row]
        running = self._running[from_right.astype(np.intp), row]
        # Where the density has a gap, its left edge is the quantile, rounding or not.
        reached = tail * np.where(from_right, 1 + ROUNDING, 1 - ROUNDING)
        passed = np.minimum((running[:, 1:] < reached[:, None]).sum(axis=1), count - 1)
        index = self._first[row] + np.where(from_right, count - 1 - passed, passed)
        index = np.clip(index, 0, len(self._mass) - 1)
        share = np.clip((tail - running[np.arange(len(row)), passed]) / self._mass[index], 0, 1)

        panels, decay = self._panels.take(index), self._decay[index]
        from_far_end = from_right == (panels.far > 0)
        x = _position(self._integrand, panels, finite_or_zero(share), from_far_end)
        offset = panels.offset_at(np.where(from_far_end, 1 - x, x))
        if decay.any():
            is_outward = panels.opening == OUTWARD
            beyond = np.where(is_outward == from_far_end, share, 1 - share)
            power_law = panels.near * beyond ** (np.where(is_outward, -1, 1) / decay)
            offset = np.where(decay > 0, power_law, offset)
        return np.where(count > 0, panels.anchor + offset, np.nan)


def _in_order(mesh: Mesh) -> tuple[Panels, Array, Array]:
    """Panels from left to right, with their masses. A tail is a panel of no length that decays."""
    panels, log_mass = mesh.panels, mesh.measures.log_mass
    decay = np.zeros(len(log_mass))
    if mesh.tails:
        ends, tail = mesh.tails
        limit = ends.open_end
        tails = Panels(ends.row, ends.anchor, limit, limit, limit, ends.opening)
        panels = concatenate([panels, tails])
        log_mass = np.concatenate([log_mass, tail.log_mass])
        decay = np.concatenate([decay, tail.decay])
    order = np.lexsort((panels.near + panels.far, panels.anchor, panels.row))
    return panels.take(order), log_mass[order], decay[order]


def _position(
    integrand: Integrand, panels: Panels, share: Array, from_far_end: NDArray[np.bool_]
) -> Array:
    """How far into each panel its interpolant has gathered this share, by guarded Newton steps."""
    logs, _ = integrand.log_at_nodes(panels)
    # The nodes are symmetric, so starting from the far end is only a matter of order.
    logs = np.where(from_far_end, logs[::-1], logs)
    heights: Array = np.exp(logs - logs.max(axis=0))
    running = apply(RUNNING_INTEGRAL, heights)
    target, each = share * running[-1], np.arange(len(share))
    node = np.clip((running < target).sum(axis=0), 1, ORDER - 1)
    low, high = np.where(node > 1, NODES[node - 1], 0), NODES[node]
    before, after = running[node - 1, each], running[node, each]
    x: Array = low + (high - low) * np.fmin(np.fmax((target - before) / (after - before), 0), 1)
    is_moving = share > 0
    for _ in range(40):
        gathered, height = interpolate(x, running, heights)
        excess = gathered - target
        low, high = np.where(excess < 0, x, low), np.where(excess > 0, x, high)
        step = excess / height
        # Newton's next step would be near the square of this one.
        is_last = abs(step) <= 1e-7 * x
        is_safe = is_last | (low <= x - step) & (x - step <= high)
        x = np.where(is_moving, np.where(is_safe, x - step, (low + high) / 2), x)
        is_moving &= ~is_last & (high - low > 1e-15) & ~np.isnan(excess)
        if not is_moving.any():
            break
    return x
