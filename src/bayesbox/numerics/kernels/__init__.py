"""Factors of an integrand: families, sampling densities, and functions of unknown shape."""
