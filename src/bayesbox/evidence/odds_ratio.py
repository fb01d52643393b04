"""The log odds ratio of a 2×2 table whose cells have a Dirichlet distribution."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bayesbox.checks import Array
from bayesbox.errors import Statuses
from bayesbox.evidence.marginal import weigh
from bayesbox.evidence.nuisance import LogOddsRatioKernel
from bayesbox.numerics.kernels.families import INFINITY, ZERO
from bayesbox.numerics.kernels.log_odds import LogOddsKernel
from bayesbox.numerics.parts import FLAT, Parts, Piece

Ranges = Sequence[tuple[Array, Array]]

_WHOLE_LINE = Parts(None, (Piece(FLAT, -INFINITY, INFINITY),))


@np.errstate(all="ignore")
def log_odds_ratio(shapes: Array) -> Piece:
    """The density of log(ad / bc) under a Dirichlet on [[a, b], [c, d]], whose rows are betas."""
    first, second = (LogOddsKernel(shapes[..., row, 0], shapes[..., row, 1]) for row in (0, 1))
    kernel = LogOddsRatioKernel(second, first, _WHOLE_LINE)
    return Piece(kernel.curve(-first.log_area() - second.log_area()), -INFINITY, INFINITY)


class Mass(NamedTuple):
    """The log of a probability, and the error in that log."""

    log: Array
    error: Array
    status: Statuses


def mass(density: Piece, ranges: Ranges) -> Mass:
    evidence = weigh([Parts(None, tuple(density.between(*ends) for ends in ranges))], FLAT)
    return Mass(evidence.log_marginal, evidence.log_error[0], evidence.status)


def positive_mass(shapes: Array) -> Mass:
    """The probability that a Dirichlet distribution gives to ad > bc."""
    return mass(log_odds_ratio(shapes), [(ZERO, INFINITY)])
