"""Bayes factors of a balanced design, as a nest of low-dimensional integrals.

Given the error precision τ, a row of the table with variance λ contributes
λ^(−df/2)·exp(−τ·share/λ). Only the g's that share a row are coupled, so the terms fall into
independent groups. In a group the random terms' g's lie on a grid, and at each node every fixed
term's g is a one-dimensional integral. Those are computed once, for all the models.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from bayesbox.analyses.linear.design import Scales, log_prior
from bayesbox.analyses.linear.space import Flags
from bayesbox.analyses.linear.strata import Strata
from bayesbox.checks import Array
from bayesbox.numerics.integrals.g_prior import g_prior_log_mean
from bayesbox.numerics.integrals.log_grid import (
    TAIL,
    log_g_range,
    pruned_trapezoid,
    reach,
    safe_step,
    stretch_tail,
)
from bayesbox.numerics.special import log_sum

_LARGEST_GRID = 4_000_000
_NODES_AT_ONCE = 100_000
_SMALLEST_SHARE = 1e-24
"""Less than this is rounding error."""


def balanced_log_bfs(
    strata: Strata, membership: Flags, scales: Scales
) -> tuple[Array, Array] | None:
    """Each model's log Bayes factor against the grand mean, and its error.

    `membership` is (models, fixed terms); any further terms of the table are random. The answer is
    None if fixed terms are aliased, or if too many random terms are coupled for a grid.
    """
    n_fixed = membership.shape[1]
    spans = strata.loading > 0
    if (spans[:n_fixed].sum(axis=1) != 1).any() or (spans[:n_fixed].sum(axis=0) > 1).any():
        return None
    h = strata.df.sum() / 2
    residual = strata.share[~spans.any(axis=0)].sum()
    lower = float(np.log(h) - reach(h))
    upper = float(np.log(h / max(residual, _SMALLEST_SHARE)) + np.log1p(reach(h)))
    groups = [_Group.of(strata, rows, membership, scales) for rows in _linked_rows(spans)]
    if any(group.grid_size(np.exp([upper])) > _LARGEST_GRID for group in groups):
        return None

    def log_f(log_tau: Array) -> Array:
        tau = np.exp(log_tau)
        total: Array = np.tile(h * log_tau - residual * tau - gammaln(h), (len(membership), 1))
        for group in groups:
            step = max(_NODES_AT_ONCE // group.grid_size(tau), 1)
            parts = [group.log_factors(tau[i : i + step]) for i in range(0, tau.size, step)]
            total += np.concatenate(parts, axis=1)[group.choice_of_model]
        return total

    log_bf, error = pruned_trapezoid(log_f, lower, upper, h)
    # A rounding error in a value is relative to the whole response, not to its residual.
    rounding = 2e-15 * h * (abs(np.log(h)) + np.exp(np.maximum(log_bf, 0) / (2 * h)))
    return log_bf, error + 1e-9 * len(spans) + rounding


def _linked_rows(spans: Flags) -> list[Flags]:
    """The sets of rows that terms tie together."""
    groups: list[Flags] = []
    for rows in spans[spans.any(axis=1)]:
        touching = [group for group in groups if (group & rows).any()]
        groups = [group for group in groups if not (group & rows).any()]
        groups.append(np.any([rows, *touching], axis=0))
    return groups


@dataclass(frozen=True)
class _Group:
    """Linked rows. `choices` says which of them carry their fixed term, in each way that occurs."""

    df: Array
    share: Array
    fixed_loading: Array
    random_loading: Array
    choices: Flags
    choice_of_model: NDArray[np.intp]
    scales: Scales

    @classmethod
    def of(cls, strata: Strata, rows: Flags, membership: Flags, scales: Scales) -> "_Group":
        fixed, random = np.split(strata.loading[:, rows], [membership.shape[1]])
        carried = membership @ (fixed > 0)
        keys = membership @ (fixed.any(axis=1) << np.arange(len(fixed)))
        _, first, choice = np.unique(keys, return_index=True, return_inverse=True)
        df, share = strata.df[rows], strata.share[rows]
        random = random[random.any(axis=1)]
        return cls(df, share, fixed.sum(axis=0), random, carried[first], choice, scales)

    def axes(self, tau: Array) -> list[tuple[Array, Array]]:
        """For each random term, nodes in g and their log weights, prior included."""
        axes = []
        b = np.float64(self.scales.random**2 / 2)
        unshared = ((self.random_loading > 0).sum(axis=0) == 1) & (self.fixed_loading == 0)
        for loading in self.random_loading:
            rows = loading > 0
            shape = (1 + self.df[rows].sum()) / 2
            tail_shape = (1 + self.df[rows & unshared].sum()) / 2
            pull = b + ((tau.max() * self.share + self.df / 2)[rows] / loading[rows]).sum()
            last_mode = np.log(pull / tail_shape)
            lower, upper = map(float, log_g_range(np.log(b), shape, last_mode, tail_shape))
            step = float(safe_step(shape))
            log_g, stretch = stretch_tail(np.arange(lower, upper + step, step), last_mode)
            axes.append(
                (np.exp(log_g), log_prior(log_g, self.scales.random) + np.log(step * stretch))
            )
        return axes

    def grid_size(self, tau: Array) -> int:
        return math.prod(g.size for g, _ in self.axes(tau))

    def log_factors(self, tau: Array) -> Array:
        """What the group contributes at each τ, for each choice of its fixed terms."""
        variance, log_weight = np.ones((self.df.size, 1)), np.zeros(1)
        for loading, (g, weight) in zip(self.random_loading, self.axes(tau), strict=True):
            variance = (variance[:, :, None] + loading[:, None, None] * g).reshape(self.df.size, -1)
            log_weight = np.add.outer(log_weight, weight).ravel()
        signal = (self.share[:, None] / variance)[:, None, :] * tau[:, None]
        log_weight = log_weight - self.df / 2 @ np.log(variance)
        without = -signal
        tested = np.flatnonzero(self.fixed_loading).tolist()

        def totals(with_term: dict[int, Array]) -> list[Array]:
            return [
                sum(
                    (with_term[s] if carried else without[s] for s, carried in enumerate(choice)),
                    log_weight,
                )
                for choice in self.choices
            ]

        # With its fixed term, a row can do no better than at its best variance. That bound is
        # cheap, and stands in for the integral wherever even the bound is negligible.
        with_term = {}
        for s in tested:
            gain = np.maximum(2 * signal[s] / self.df[s], 1)
            with_term[s] = -self.df[s] / 2 * np.log(gain) - signal[s] / gain
        exact = np.zeros(signal.shape[1:], bool)
        while True:
            logs = totals(with_term)
            depth = np.min([x.max(axis=1, keepdims=True) - x for x in logs], axis=0)
            if not tested or exact[depth < TAIL].all():
                return np.array([log_sum(x, axis=1) for x in logs])
            # The integrals fall short of their bounds, so go a little deeper than is needed yet.
            new = ~exact & (depth < TAIL + 10)
            exact |= new
            for s in tested:
                g_scale = (self.fixed_loading[s] * self.scales.fixed**2 / variance[s])[
                    new.nonzero()[1]
                ]
                with_term[s][new] = g_prior_log_mean(signal[s][new], self.df[s], g_scale)
