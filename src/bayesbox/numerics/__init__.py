"""Quadrature, roots and special functions on batches of problems."""
