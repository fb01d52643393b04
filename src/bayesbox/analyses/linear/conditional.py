"""The Bayes factor of one model of any design, given its g's."""

from collections.abc import Sequence

import numpy as np

from bayesbox.analyses.linear.blocks import Blocks
from bayesbox.analyses.linear.design import Scales
from bayesbox.analyses.linear.terms import Term
from bayesbox.checks import Array
from bayesbox.numerics.batch import in_blocks

_ENTRIES_AT_ONCE = 100_000


class ConditionalModel:
    """A function of the log g's: those of blocked terms, then dense terms, then the covariates.

    The units' blocks are inverted pattern by pattern. The few columns that remain, with the
    intercept first and the response last, are eliminated by a Cholesky factorisation.
    """

    def __init__(self, blocks: Blocks, fixed_terms: Sequence[Term], scales: Scales) -> None:
        design, units = blocks.design, blocks.units
        terms = [term for term in blocks.places if term in (*fixed_terms, *design.random_terms)]
        identity = np.eye(len(blocks.scatter))
        parts = [identity[:, blocks.places[term]] for term in terms]
        kinds = [scales.random if term in design.random_terms else scales.fixed for term in terms]
        if slopes := [x for term, x in design.covariate_terms.items() if term in fixed_terms]:
            # On orthogonal columns of length √n, the prior g·n·(XᵀX)⁻¹ is g times the identity.
            basis = np.linalg.qr(np.hstack(slopes))[0] * np.sqrt(design.n)
            parts.append(identity[:, -1 - len(basis) : -1] @ basis)
            kinds.append(scales.covariate)
        selection = np.hstack([identity[:, :1], *parts, identity[:, -1:]])

        self.n = design.n
        self.scales = np.array([scales.random] * len(units.kernels) + kinds)
        self._widths = np.array([part.shape[1] for part in parts], np.intp)
        self.n_effects = units.n_effects + int(self._widths.sum())
        self._kernels, self._repeats = units.kernels, units.repeats
        self._products = selection.T @ units.products @ selection
        self._scatter = selection.T @ blocks.scatter @ selection
        self.rounding = 1e-15 * (4 + len(self._products) + len(self._scatter) / 2)
        # Just enough to keep aliased columns positive definite when their g's are huge.
        squares = np.einsum("aapii->i", self._products) + self._scatter.diagonal()
        self._scatter += np.diag(self.rounding * squares)

    def log_bf(self, log_g: Array) -> Array:
        """Against the grand mean alone. `log_g` is (g's, points)."""
        log_det, unexplained = self.fit(log_g)
        log_bf: Array = -(log_det + (self.n - 1) * np.log(unexplained)) / 2
        return log_bf

    def fit(self, log_g: Array) -> tuple[Array, Array]:
        """The log determinant of the covariance, and the share of the response left unexplained."""
        entries = self._scatter.size + self._products[..., 0, 0].size
        block_size = max(_ENTRIES_AT_ONCE // entries, 32)
        log_det, unexplained = in_blocks(self._fit, *log_g, block_size=block_size)
        return log_det, unexplained

    def _fit(self, *log_gs: Array) -> tuple[Array, Array]:
        blocked, dense = np.split(np.clip(log_gs, -200, 200), [len(self._kernels)])
        size, points = len(self._scatter), len(log_gs[0])
        log_det = self._widths @ dense - np.log(self.n)
        if len(blocked):
            # Past this, rounding would swamp the noise variance; the integrand just falls away.
            excess = np.maximum(blocked + np.log(100 * self.rounding * self._kernels.max()), 0)
            log_det += self._repeats.sum() * excess.sum(axis=0)
            covariance = np.tensordot(self._kernels, np.exp(blocked - excess), (0, 0))
            log_det += self._repeats @ _invert(covariance, self.rounding)
            gram = covariance.reshape(-1, points).T @ self._products.reshape(-1, size * size)
            gram += self._scatter.ravel()
        else:
            gram = np.tile(self._scatter.ravel(), (points, 1))
        gram[:, size + 1 : -1 : size + 1] += np.repeat(np.exp(-dense), self._widths, axis=0).T
        pivots = np.linalg.cholesky(gram.reshape(points, size, size)).diagonal(axis1=1, axis2=2)
        return log_det + 2 * np.log(pivots[:, :-1]).sum(axis=1), pivots[:, -1] ** 2


def _invert(matrices: Array, rounding: float) -> Array:
    """Replace each matrix M, on the first two axes, by (I + M)⁻¹; give the log determinants.

    Sweeping the whole stack at once is much quicker than LAPACK on tiny matrices. It also builds
    each inverse as a sum of squares, which stays positive however large M is.
    """
    log_det = np.zeros(matrices.shape[2:])
    for k in range(len(matrices)):
        matrices[k, k] = 1 + matrices[k, k] * (1 + rounding)
    for k in range(len(matrices)):
        row = matrices[k].copy()
        scaled = row / row[k]
        log_det += np.log(row[k])
        matrices -= row[:, None] * scaled
        matrices[k] = matrices[:, k] = scaled
        matrices[k, k] = -1 / row[k]
    matrices *= -1
    return log_det
