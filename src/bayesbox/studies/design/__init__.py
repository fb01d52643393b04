"""Planning a study: power, sample size and sequential stopping, all without simulation."""

from bayesbox.studies.design.design import Design

__all__ = ["Design"]
