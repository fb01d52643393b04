"""Errors that the rule cannot see, because a black-box function was used at its limits."""

from collections.abc import Sequence

import numpy as np

from bayesbox.checks import Array
from bayesbox.errors import Status, Statuses
from bayesbox.numerics.integrator.measure import CHUNK, Integrand
from bayesbox.numerics.integrator.mesh import Mesh
from bayesbox.numerics.integrator.panels import Panels
from bayesbox.numerics.integrator.rule import INTEGRAL_AND_NULLS, NODES
from bayesbox.numerics.kernel import Points
from bayesbox.numerics.kernels.rounded import CLOSE


def unseen_error(
    integrand: Integrand, mesh: Mesh, log_total: Array, kinks: Sequence[Array]
) -> tuple[Array, Statuses]:
    """As a share of each total. The status says where that is due to underflow."""
    panels, size = mesh.panels, len(log_total)
    error, status = np.zeros(size), np.zeros(size, np.uint8)
    if kinks:
        error += _at_steps(integrand, panels, log_total, kinks)
    if not any(kernel.has_doubts for kernel in integrand.kernels) or not mesh.splits.any():
        return error, status
    # A singular end leaves panels close to its anchor. The edge of an underflow takes many splits.
    is_close = (panels.near != 0) & (abs(panels.near) < CLOSE * abs(panels.anchor))
    has_weight = mesh.measures.log_mass > log_total[panels.row] - 25
    (suspect,) = ((is_close | (mesh.splits[panels.row] > 5)) & has_weight).nonzero()
    if suspect.size:
        faint = np.zeros(size)
        for start in range(0, suspect.size, CHUNK):
            chunk = panels.take(suspect[start : start + CHUNK])
            shares, doubts = _doubts(integrand, chunk, log_total)
            is_faint = np.isinf(doubts)
            faint += np.bincount(chunk.row, (shares * is_faint).sum(axis=0), size)
            error += np.bincount(chunk.row, np.nansum(shares * doubts * ~is_faint, axis=0), size)
        # What is lost past the edge can outweigh what is seen just before it.
        error += 10 * faint
        status[faint > 1e-3] = Status.UNDERFLOW
    return error, status


def _doubts(integrand: Integrand, panels: Panels, log_total: Array) -> tuple[Array, Array]:
    """Each node's share of its total, and the error in its log."""
    logs, log_width = integrand.log_at_nodes(panels)
    shares = INTEGRAL_AND_NULLS[0, :, None] * np.exp(logs + log_width - log_total[panels.row])
    nodes = Points(panels.anchor, panels.offset_at(NODES[:, None]))
    kernels = integrand.for_panels(panels.row).kernels
    return shares, sum((kernel.doubt(nodes) for kernel in kernels), np.zeros(shares.shape))


def _at_steps(
    integrand: Integrand, panels: Panels, log_total: Array, kinks: Sequence[Array]
) -> Array:
    """A step can be placed only to within two doubles, so its height over them is in doubt."""
    size = len(log_total)
    cores = panels.take((panels.near == 0).nonzero()[0])
    gap = np.copysign(2 * np.spacing(abs(cores.anchor)), cores.far)
    logs = integrand.log_at(cores.row, cores.anchor, gap * np.array([[0.5], [1.0]]))[0]
    # The two sides have opposite signs, so a mere corner cancels.
    shares, error = gap * np.exp(logs - log_total[cores.row]), np.zeros(size)
    for kink in kinks:
        is_beside = cores.anchor == np.broadcast_to(kink, size)[cores.row]
        error += abs(np.bincount(cores.row[is_beside], shares[is_beside], size))
    return error
