"""Marginal likelihoods: shortcuts and the general route."""
