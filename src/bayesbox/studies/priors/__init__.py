"""How far a conclusion depends on the priors."""

from bayesbox.studies.priors.sensitivity import Sensitivity, sensitivity

__all__ = ["Sensitivity", "sensitivity"]
