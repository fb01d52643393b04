"""Particular integrals and sums that have a quicker form than the general integrator."""
