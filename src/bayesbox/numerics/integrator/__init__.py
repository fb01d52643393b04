"""The batched adaptive integrator. Start at `quadrature`."""
