"""Least squares for every subset of the predictors, sharing the work between subsets.

The subsets are the leaves of a tree that decides one predictor a level. A node holds the
triangular factor of the undecided predictors and the response, with the chosen ones projected
out. Choosing the next predictor just strips the factor's first row and column; passing over it
strips the column, and rotations restore the triangle. Being orthogonal, these steps never square
the condition number, and they cost a few operations a model.
"""

from dataclasses import dataclass

import numpy as np

from bayesbox.checks import Array


@dataclass(frozen=True)
class SubsetFits:
    """Model m holds the kept predictors, and each optional one j for which bit j of m is set.

    `equations[j]` is the first row of the factor at each node that decides predictor j.
    """

    explained: Array
    unexplained: Array
    equations: tuple[Array, ...]
    n_kept: int

    @classmethod
    def of(cls, triangle: Array, n_kept: int) -> "SubsetFits":
        """From the triangular factor of the kept predictors, the optional ones and the response."""
        factors, explained, equations = triangle[:, :, None], np.zeros(1), []
        for level in range(len(triangle) - 1):
            equations.append(factors[0].copy())
            chosen, gain = factors[1:, 1:], explained + factors[0, -1] ** 2
            if level < n_kept:
                factors, explained = chosen, gain
            else:
                factors = np.concatenate([_without_first(factors), chosen], axis=2)
                explained = np.concatenate([explained, gain])
        return cls(explained, factors[0, 0] ** 2, tuple(equations), n_kept)

    def moments(
        self, weights: Array, shrinkage: tuple[Array, Array], noise: Array, centre: Array
    ) -> tuple[Array, Array]:
        """The mean and mean square of the coefficients less `centre`, over the weighted models.

        In a model, β = (1 − w)·β̂ + an error of covariance `noise`·(XᵀX)⁻¹, and `shrinkage` holds
        E[w] and E[w²]. Back-substitution is linear in (β − centre, w, 1), so the second moments of
        that vector can be passed up the tree, and added where branches meet.
        """
        first, second = shrinkage
        moments = np.array([[second, first], [first, np.ones_like(first)]]) * weights
        noise = noise * weights
        for level, equation in reversed(list(enumerate(self.equations))):
            slopes, alone = equation[1:-1] / equation[0], equation[-1] / equation[0]
            constant = alone - centre[level + 1 :] @ slopes - centre[level]
            nodes = alone.size
            total = _prepend(moments[..., -nodes:], np.vstack([-slopes, -alone, constant]))
            total[0, 0] += noise[-nodes:] / equation[0] ** 2
            if level >= self.n_kept:
                zero = np.zeros((len(moments), 1))
                zero[-1] = -centre[level]
                total += _prepend(moments[..., :nodes], zero)
                noise = noise[:nodes] + noise[nodes:]
            moments = total
        return moments[:-2, -1, 0], moments[..., 0].diagonal()[:-2]


def _without_first(factors: Array) -> Array:
    """Drop the first column of each factor, and rotate what is left back to a triangle."""
    rest = factors[:, 1:].copy()
    for k in range(len(rest) - 1):
        above, below = rest[k, k:], rest[k + 1, k:]
        length = np.hypot(above[0], below[0])
        # The length is 0 only for a response that is fitted exactly, which is refused earlier.
        cosine, sine = above[0] / length, below[0] / length
        above[:], below[:] = cosine * above + sine * below, cosine * below - sine * above
    return rest[:-1]


def _prepend(moments: Array, combination: Array) -> Array:
    """The second moments of (combination·v, v), from those of v."""
    result = np.empty((len(moments) + 1, len(moments) + 1, moments.shape[2]))
    result[1:, 1:] = moments
    result[0, 1:] = result[1:, 0] = (moments * combination).sum(axis=1)
    result[0, 0] = (result[0, 1:] * combination).sum(axis=0)
    return result
