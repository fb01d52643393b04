"""How far a conclusion depends on the priors."""

from bayesbox.studies.priors.robustness import Sensitivity, sensitivity

__all__ = ["Sensitivity", "sensitivity"]
