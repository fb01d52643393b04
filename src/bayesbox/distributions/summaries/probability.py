"""The probability that a piece of density gives to a range, accurate in relative terms."""

import numpy as np

from bayesbox.checks import Array
from bayesbox.errors import Status, Statuses
from bayesbox.evidence.marginal import weigh
from bayesbox.numerics.parts import ALL_OK, FLAT, Parts, Piece


def piece_probability(piece: Piece, lower: Array, upper: Array) -> tuple[Array, Statuses]:
    mass = np.exp(piece.log_mass)
    is_left_tail, is_right_tail = (lower == -np.inf).all(), (upper == np.inf).all()
    if (is_left_tail or is_right_tail) and (family := piece.whole_family()):
        end = np.clip(upper if is_left_tail else lower, *family.support)
        tail = family.tails(end)[0 if is_left_tail else 1]
        if not np.isnan(tail).any():
            return mass * tail, ALL_OK
    # The range is integrated afresh: a tail taken from the total would keep no digits.
    evidence = weigh([Parts(None, (piece.between(lower, upper),))], FLAT)
    is_whole = (lower <= piece.lower) & (upper >= piece.upper)
    probability = np.where(is_whole, mass, np.exp(evidence.log_relative[0]))
    # A probability too small for a double is 0 however roughly it is known.
    is_negligible = (probability < 1e-290) & (evidence.status != Status.UNDEFINED)
    return probability, np.where(is_whole | is_negligible, ALL_OK, evidence.status)
