"""How the evidence grew, from one observation to the next."""

from bayesbox.studies.course.trajectory import Trajectory, sequential

__all__ = ["Trajectory", "sequential"]
