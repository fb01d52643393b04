"""Quantiles of atoms and pieces together."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import special

from bayesbox.checks import Array
from bayesbox.distributions.summaries.atoms import OrderedAtoms
from bayesbox.distributions.summaries.probability import piece_probability
from bayesbox.numerics.batch import Batched, Vectors, flat_rows, in_blocks, shape_of
from bayesbox.numerics.integrator.inversion import ROUNDING, InverseCdf
from bayesbox.numerics.kernels.blend import blend
from bayesbox.numerics.kernels.families import INFINITY, NormalKernel
from bayesbox.numerics.lookup import count_below
from bayesbox.numerics.parts import Parts, Piece

Inverse = Callable[[NDArray[np.intp], Array, Array], Array]


@dataclass(frozen=True)
class Staircase(Batched):
    """A distribution function: one piece for its slopes, and the atoms for its steps."""

    piece: Piece | None
    atoms: OrderedAtoms | None
    reached: Vectors | None
    """The probability at or below each atom."""
    remaining: Vectors | None
    """Minus the probability above each atom, so that this ascends too."""

    @classmethod
    def of(cls, parts: Parts, atoms: OrderedAtoms | None) -> "Staircase":
        piece = blend(parts.pieces) if parts.pieces else None
        if atoms is None:
            return cls(piece, None, None, None)
        reached, remaining = atoms.before.array[..., 1:], atoms.onward.array[..., 1:]
        for part in parts.pieces:
            by_atom, values = part.map(lambda array: array[..., None]), atoms.values.array
            reached = reached + piece_probability(by_atom, -INFINITY, values)[0]
            remaining = remaining + piece_probability(by_atom, values, INFINITY)[0]
        return cls(piece, atoms, *map(Vectors.along_last_axis, (reached, -remaining)))

    def inverse(self, size: int, depth: Array) -> Inverse:
        """The quantile function of a flat block, for tails no smaller than `depth`."""
        slope = _piece_inverse(size, self.piece, depth) if self.piece else None

        def quantile(row: NDArray[np.intp], below: Array, above: Array) -> Array:
            if self.atoms is None:
                assert slope
                return slope(row, below, above)
            return self.take(row)._among_atoms(row, below, above, slope)

        return quantile

    def _among_atoms(
        self, row: NDArray[np.intp], below: Array, above: Array, slope: Inverse | None
    ) -> Array:
        atoms, reached, remaining = self.atoms, self.reached, self.remaining
        assert atoms and reached and remaining  # noqa: PT018
        is_left = below <= above
        passed = np.where(
            is_left,
            count_below(reached, np.maximum(below * (1 - ROUNDING), 5e-324)),
            count_below(remaining, -above * (1 + ROUNDING)),
        )
        last = np.minimum(passed, atoms.values.length - 1)
        if slope is None or self.piece is None:
            return atoms.values.at(last)
        weight = atoms.weights.at(last)
        is_on_step = (passed == last) & np.where(
            is_left, reached.at(last) - weight <= below, weight - remaining.at(last) >= above
        )
        mass = np.exp(self.piece.log_mass)
        below, above = below - atoms.before.at(passed), above - atoms.onward.at(passed)
        on_slope = slope(row, np.clip(below / mass, 0, 1), np.clip(above / mass, 0, 1))
        return np.where(is_on_step, atoms.values.at(last), on_slope)


def _piece_inverse(size: int, piece: Piece, depth: Array) -> Inverse:
    family = piece.whole_family()
    has_formula = isinstance(family, NormalKernel) or not piece.curve.kernels
    from_mesh = None if has_formula else InverseCdf(size, piece, depth)

    def quantile(row: NDArray[np.intp], below: Array, above: Array) -> Array:
        lower, upper = flat_rows((piece.lower, piece.upper), (size,), row)
        if from_mesh:
            x = from_mesh(row, below, above)
        elif isinstance(family, NormalKernel):
            normal = family.take(row)
            z = np.copysign(special.ndtri(np.minimum(below, above)), below - above)
            x = normal.loc + normal.scale * z
        else:
            length = upper - lower
            x = np.where(below < above, lower + length * below, upper - length * above)
        return np.where(below <= 0, lower, np.where(above <= 0, upper, np.clip(x, lower, upper)))

    return quantile


def quantiles(staircase: Staircase, below: Array, above: Array) -> Array:
    """The θ with these probabilities on either side, broadcast against the batch."""
    batch = shape_of(staircase)
    problems = np.arange(math.prod(batch)).reshape(batch)
    problem, *tails = np.broadcast_arrays(problems, below, above)
    if not problem.size:
        return np.empty(problem.shape)
    # The questions about one problem go together, and share its mesh.
    order = problem.argsort(axis=None, kind="stable") if batch else slice(None)

    def solve(problem: NDArray[np.intp], below: Array, above: Array) -> tuple[Array]:
        first, size = problem[0], problem[-1] - problem[0] + 1
        block = flat_rows(staircase, batch, slice(first, first + size))
        depth, tail = np.ones(size), np.minimum(below, above)
        np.minimum.at(depth, problem - first, np.where(tail > 0, tail, 1))
        return (block.inverse(size, depth)(problem - first, below, above),)

    block_size = min(1024 * (problem.size // problems.size), 32768)
    questions = (array.ravel()[order] for array in (problem, *tails))
    answers = np.empty(problem.size)
    (answers[order],) = in_blocks(solve, *questions, block_size=block_size)
    return answers.reshape(problem.shape)
