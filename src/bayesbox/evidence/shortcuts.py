"""The one table of shortcuts, and the general route for whatever they decline."""

from collections.abc import Callable

import numpy as np

from bayesbox.checks import Array
from bayesbox.evidence.closed_forms import family_integral, flat_integral
from bayesbox.evidence.nuisance import LogOddsRatioKernel, odds_ratio_integral
from bayesbox.evidence.point_null import point_null_integral
from bayesbox.numerics.batch import flat_rows
from bayesbox.numerics.integrator.quadrature import Integral, integrate, integrate_block
from bayesbox.numerics.kernel import Kernel
from bayesbox.numerics.kernels.families import (
    BetaKernel,
    GammaKernel,
    InverseGammaKernel,
    NormalKernel,
    StudentKernel,
)
from bayesbox.numerics.kernels.noncentral_t import NoncentralTKernel
from bayesbox.numerics.kernels.pearson import PearsonKernel

Shortcut = Callable[..., Integral | None]
"""Takes a flat block's kernels, then its bounds. It declines a row with NaN, or all with None."""

# The key is the kernels of prior × likelihood once merged, so a conjugate pair is a single kernel.
SHORTCUTS: dict[tuple[type[Kernel], ...], Shortcut] = {
    (): flat_integral,
    (NormalKernel,): family_integral,
    (StudentKernel,): family_integral,
    (BetaKernel,): family_integral,
    (GammaKernel,): family_integral,
    (InverseGammaKernel,): family_integral,
    (StudentKernel, NoncentralTKernel): point_null_integral,
    (NormalKernel, NoncentralTKernel): point_null_integral,
    (BetaKernel, PearsonKernel): point_null_integral,
    (NormalKernel, LogOddsRatioKernel): odds_ratio_integral,
}


def best_integral(size: int, kernels: tuple[Kernel, ...], lower: Array, upper: Array) -> Integral:
    """Integrate a flat block by its shortcut, and by quadrature where there is none."""
    shortcut = SHORTCUTS.get(tuple(map(type, kernels)))
    quick = shortcut(*kernels, lower, upper) if shortcut else None
    if quick is None:
        return _general_route(size, kernels, lower, upper)
    is_declined = np.isnan(quick.log_value)
    if not is_declined.any():
        return quick
    (rows,) = np.broadcast_to(is_declined, size).nonzero()
    general = _general_route(rows.size, *flat_rows((kernels, lower, upper), (size,), rows))
    return quick.amended(size, rows, general)


def _general_route(size: int, kernels: tuple[Kernel, ...], lower: Array, upper: Array) -> Integral:
    if size == 1:
        return integrate_block(1, kernels, lower, upper)
    # The shape is left to the inputs, so that an integral which the block shares is done once.
    return integrate(kernels, lower, upper)
