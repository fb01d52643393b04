"""Bayesian updating and Bayes factors with any prior."""
