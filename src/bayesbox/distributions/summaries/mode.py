"""The most probable atom, or else the highest point of the density."""

import numpy as np

from bayesbox.checks import Array
from bayesbox.distributions.summaries.atoms import OrderedAtoms
from bayesbox.numerics.batch import in_sized_blocks
from bayesbox.numerics.integrator.panels import INWARD
from bayesbox.numerics.integrator.quadrature import mesh_of
from bayesbox.numerics.integrator.rule import NODES
from bayesbox.numerics.kernels.blend import blend
from bayesbox.numerics.parts import Parts, Piece
from bayesbox.numerics.special import argmax_by, maximum_by

_LENS = np.linspace(0, 1, 33)[:, None]


def mode(parts: Parts, atoms: OrderedAtoms | None) -> Array:
    highest = _piece_mode(blend(parts.pieces)) if parts.pieces else np.array(np.nan)
    if atoms is None:
        return highest
    best = atoms.weights.array.argmax(axis=-1)
    return np.where(atoms.weights.at(best) > 0, atoms.values.at(best), highest)


def _piece_mode(piece: Piece) -> Array:
    if family := piece.whole_family():
        return family.mode()
    if not piece.curve.kernels:
        return piece.lower / 2 + piece.upper / 2
    return in_sized_blocks(_highest_point, piece, block_size=512)[0]


def _highest_point(size: int, piece: Piece) -> tuple[Array]:
    """Magnify the top of every panel that comes near the highest node."""
    integrand, (panels, *_) = mesh_of(size, piece)
    if not panels.row.size:
        return (np.full(size, np.nan),)
    x = np.broadcast_to(NODES[:, None], (len(NODES), len(panels.row)))
    for zoom in range(7):
        logs = integrand.log_at(panels.row, panels.anchor, panels.offset_at(x))
        best, top = logs.argmax(axis=0), logs.max(axis=0)
        (kept,) = (top >= maximum_by(panels.row, top, size)[panels.row] - 8.0**-zoom).nonzero()
        panels, best, top = panels.take(kept), best[kept], top[kept]
        found = x[best, kept]
        low, high = x[np.maximum(best - 1, 0), kept], x[np.minimum(best + 1, len(x) - 1), kept]
        x = low + (high - low) * _LENS
    is_at_anchor = (found < 1e-9) & ((panels.near == 0) | (panels.opening == INWARD))
    places = panels.anchor + np.where(is_at_anchor, 0, panels.offset_at(found))
    return (places[argmax_by(panels.row, top, size)] if kept.size else np.full(size, np.nan),)
