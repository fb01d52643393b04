"""Integrals of a single textbook kernel, which is what a conjugate pair merges into."""

import numpy as np

from bayesbox.checks import Array
from bayesbox.numerics.integrator.quadrature import Integral
from bayesbox.numerics.kernel import EPSILON
from bayesbox.numerics.kernels.families import FamilyKernel
from bayesbox.numerics.parts import ALL_OK


def flat_integral(lower: Array, upper: Array) -> Integral:
    log_length = np.log(np.maximum(upper - lower, 0))
    return Integral(lower / 2 + upper / 2, log_length, np.array(EPSILON), ALL_OK)


def family_integral(kernel: FamilyKernel, lower: Array, upper: Array) -> Integral:
    """The probability of the range under the family, over the family's normalising constant."""
    density = kernel.density()
    reference, log_height = density.reference, density.log_height
    error = 8 * EPSILON * (1 + np.abs(log_height)) + kernel.rounding(reference)
    least, most = kernel.support
    if (lower <= least).all() and (upper >= most).all():
        return Integral(reference, -log_height, error, ALL_OK)
    mass = range_probability(kernel, lower, upper)
    reference = np.where(lower < upper, np.clip(reference, lower, upper), reference)
    log_value = np.log(mass) - density.log_height_at(reference)
    # SciPy's incomplete beta and gamma functions are good to about 1e-12 in the tails.
    return Integral(reference, log_value, error + 1e-11, ALL_OK)


def range_probability(kernel: FamilyKernel, lower: Array, upper: Array) -> Array:
    """The difference of the nearer tails; NaN where that would cancel or underflow."""
    least, most = kernel.support
    below_lower, above_lower = kernel.tails(np.clip(lower, least, most))
    below_upper, above_upper = kernel.tails(np.clip(upper, least, most))
    is_left = below_upper <= above_lower
    larger = np.where(is_left, below_upper, above_lower)
    mass = larger - np.where(is_left, below_lower, above_upper)
    mass = np.where((mass > 0.01 * larger) & (mass > 1e-200), mass, np.nan)
    return np.where(np.maximum(lower, least) < np.minimum(upper, most), mass, 0.0)
