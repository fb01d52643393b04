"""Typed text: formulas in θ, and priors and likelihoods written as in Python.

Text is never executed. It is parsed, and only the forms on a whitelist are given a meaning.
"""

from bayesbox.formula.compiler import Formula
from bayesbox.formula.objects import parse_object

__all__ = ["Formula", "parse_object"]
