"""A small share of the accuracy sweep, and checks that its oracle and tally can be believed."""

import math

import mpmath as mp
import pytest
from gmpy2 import mpfr

from tests.analyses.densities import log_r_density, log_t_density
from tests.sweep import data, oracle, problems
from tests.sweep.oracle import Factor, Piece
from tests.sweep.tally import REFUSED, RIGHT, WITHIN_ERROR, WRONG, Tally

# Each of these was once answered wrongly, or refused without need.
HARD_SEEDS = [178, 239, 264, 372, 464, 488, 933, 1113, 1120, 1125, 1250, 1256, 1315, 1888, 2130]
HARD_SEEDS += [2143, 2278, 2284, 2424, 3120, 3483, 3496, 3662, 4754, 21176, 22812, 31058]


@pytest.mark.parametrize("seeds", [range(40), range(40, 80), HARD_SEEDS], ids=["a", "b", "hard"])
def test_random_problems_keep_the_promise(seeds):
    tallies, left_out = problems.sweep(seeds)
    assert not left_out
    assert tallies[problems.MARGINAL].counts[RIGHT] == len(seeds)
    for kind, tally in tallies.items():
        assert not tally.wrong
        assert kind == problems.PAST_LIMITS or not tally.counts[REFUSED], tally.misses


@mp.workdps(40)
@pytest.mark.parametrize(("a", "b"), [(0.003, 0.01), (0.5, 1e9), (3e8, 7e8)])
def test_oracle_finds_the_beta_function(a, b):
    with oracle.precisely():
        left, right = mpfr(a) - 1, mpfr(b) - 1
        density = Factor(lambda x: left * oracle.log(x) + right * oracle.log(1 - x))
        found = oracle.log_mass([Piece(density, 0, 1)])
    assert abs(mp.mpf(str(found)) - mp.log(mp.beta(a, b))) < 1e-11


@mp.workdps(40)
def test_oracle_finds_a_mode_between_two_peaks():
    with oracle.precisely():
        prior, likelihood = data.normal_factor(0, 0.01), data.normal_factor(1000, 0.02)
        found = oracle.log_mass([Piece(prior).times(likelihood)])
    assert abs(mp.mpf(str(found)) - mp.log(mp.npdf(1000, 0, mp.hypot(0.01, 0.02)))) < 1e-11


@mp.workdps(25)
@pytest.mark.parametrize("n", [3, 45, 10**8])
def test_oracle_densities_agree_with_mpmath(n):
    with oracle.precisely():
        of_t = data.t_factor(-2.5, n - 1, n).log(mpfr(0.3))
        of_r = data.correlation_factor(0.9, n).log(mpfr(0.99))
    assert abs(mp.mpf(str(of_t)) - log_t_density(-2.5, n - 1, 0.3 * mp.sqrt(n))) < 1e-10
    assert abs(mp.mpf(str(of_r)) - log_r_density(0.9, n, 0.99)) < 1e-10


def test_tally_verdicts():
    tally = Tally()
    answers = [(1 + 1e-9, 0), (1.001, 0.01), (1.001, 1e-4), (math.nan, 0), (math.inf, math.inf)]
    verdicts = [tally.add("one", 1.0, *answer) for answer in answers]
    assert verdicts == [RIGHT, WITHIN_ERROR, WRONG, REFUSED, WRONG]
    assert len(tally.wrong) == 2
