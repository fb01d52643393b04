"""Sequential designs, against simulated raw data and against every path of small counts."""

from itertools import product

import numpy as np
import pytest
from scipy import special, stats

import bayesbox as bb
from bayesbox import Design

STUDIES = 20_000
ARCSINE = {"prior": bb.Beta(0.5, 0.5, lower=-1, upper=1)}


def first_verdicts(log_bf, threshold, weights):
    """From studies by looks, the probability of stopping at each look for H1 and for H0."""
    level = np.log(threshold) - 1e-9
    has_stopped = abs(log_bf) >= level
    is_first = has_stopped & (has_stopped.cumsum(axis=1) == 1)
    return np.array([weights @ (is_first & (sign * log_bf > 0)) for sign in (1, -1)])


@pytest.mark.parametrize(
    ("test", "effect", "looks", "threshold", "h1", "h0", "mean_n"),
    [
        ("two_sample_t", 0.5, range(20, 301, 10), 10, 99.9, 0.0, 66.1),
        ("two_sample_t", 0.5, range(20, 101, 10), 10, 83.7, 0.0, 59.5),
        ("two_sample_t", 0, range(20, 101, 10), 10, 1.7, 34.2, 87.3),
        ("paired_t", 0.4, range(50, 301, 5), 10, 99.9, 0.1, 65.4),
        ("paired_t", 0.4, range(50, 301, 5), 6, 99.6, 0.4, 61.1),
        ("paired_t", 0, range(50, 301, 5), 10, 1.7, 85.8, 124.4),
        ("paired_t", 0, range(50, 301, 5), 6, 2.6, 94.4, 80.1),
        ("correlation", 0.21, range(50, 301, 10), 10, 76.5, 10.7, 156.4),
        ("correlation", 0.21, range(50, 301, 10), 6, 70.5, 25.0, 115.8),
        ("correlation", 0, range(50, 301, 10), 10, 1.2, 92.1, 99.5),
        ("correlation", 0, range(50, 301, 10), 6, 1.7, 96.7, 70.3),
    ],
)
def test_the_designs_of_the_bfda_manual(test, effect, looks, threshold, h1, h0, mean_n):
    """The figures are from 40,000 simulated studies each, rounded to one decimal."""
    options = ARCSINE if test == "correlation" else {}
    design = Design(test, effect=effect, threshold=threshold, alternative="greater", **options)
    ends = design.sequential(looks)
    for found, percent in ((ends.h1, h1), (ends.h0, h0)):
        assert abs(100 * found - percent) < 0.05 + 3 * 100 * np.sqrt(found * (1 - found) / 40_000)
    sd = np.sqrt(ends.n_probability @ (ends.looks - ends.mean_n) ** 2)
    assert abs(ends.mean_n - mean_n) < 0.05 + 3 * sd / 200


def test_the_error_is_well_below_that_of_ten_thousand_studies():
    design = Design("two_sample_t", effect=0.5, threshold=10, alternative="greater")
    ends = design.sequential(range(20, 301, 10))
    assert ends.error < 0.001
    assert list(ends.n_quantile([0.5, 0.8, 0.9, 0.95])) == [60, 100, 120, 150]


@pytest.mark.parametrize(
    ("test", "effect", "looks", "options"),
    [
        ("one_sample_t", bb.Cauchy(0, 0.5), [2, 3, 4, 5, 6, 12, 13], {"alternative": "greater"}),
        (
            "two_sample_t",
            bb.Normal(0.3, 0.4),
            [4, 9, 30],
            {"ratio": 2, "null_interval": (-0.3, 0.3)},
        ),
        ("correlation", bb.Discrete([0, 0.6]), [5, 6, 10, 11, 30], {}),
    ],
)
def test_simulated_raw_data_stop_as_often(test, effect, looks, options):
    rng = np.random.default_rng(6)
    truth, (x, y) = effect.sample(STUDIES, rng=rng), rng.normal(size=(2, 2 * looks[-1], STUDIES))
    given = {name: value for name, value in options.items() if name != "ratio"}

    def at(n):
        if test == "correlation":
            return bb.correlation_test(x[:n], truth * x[:n] + np.sqrt(1 - truth**2) * y[:n])
        return bb.ttest(x[:n] + truth, y[: 2 * n] if test == "two_sample_t" else None, **given)

    log_bf = np.array([at(n).log_bf10 for n in looks]).T
    simulated = first_verdicts(log_bf, 3, np.full(STUDIES, 1 / STUDIES))
    ends = Design(test, effect=effect, threshold=3, **options).sequential(looks)
    found = np.array([ends.stop_h1, ends.stop_h0])
    assert (abs(found - simulated) <= 4 * np.sqrt(found / STUDIES) + 1e-4).all()


def test_known_sigma_matches_multivariate_normal_probabilities():
    looks, effect = np.array([10, 25, 30, 60]), 0.2
    ends = Design("normal", effect=effect, threshold=5, prior=bb.Point(0.5)).sequential(looks)
    # The log Bayes factor is a random walk, with steps of 0.5·x − 0.125.
    mean, covariance = (0.5 * effect - 0.125) * looks, 0.25 * np.minimum.outer(looks, looks)
    for k in range(2, 5):
        lower, upper = np.full((2, k), [[-np.log(5)], [np.log(5)]])
        lower[-1], upper[-1] = np.log(5), np.inf
        walk = stats.multivariate_normal(mean[:k], covariance[:k, :k], seed=1)
        expected = walk.cdf(upper, lower_limit=lower)
        assert ends.stop_h1[k - 1] == pytest.approx(expected, abs=1e-4)


def test_a_look_that_cannot_stop_changes_nothing():
    design = Design("paired_t", effect=0.3, threshold={"H1": np.inf, "H0": 6})
    ends, power = design.sequential([5, 20, 30, 150]), design.power(150)
    assert ends.stop_h0[:3].sum() == 0
    assert ends.h0 == pytest.approx(power.h0, abs=1e-5)
    assert design.sequential([150]).h0 == pytest.approx(power.h0, abs=1e-9)


def test_looking_often_cannot_mislead_more_than_one_over_the_threshold():
    design = Design("one_sample_t", effect=0.5, threshold={"H1": 5, "H0": np.inf})
    ends = design.sequential(range(5, 300)).under_h0
    assert design.power(299).under_h0.h1 < ends.h1 < 1 / 5


@pytest.mark.parametrize("looks", [range(1, 15), [3, 4, 9, 14]])
@pytest.mark.parametrize("options", [{}, {"alternative": "greater", "p": 0.3}])
def test_binomial_designs_sum_every_sequence(looks, options):
    looks, flips = np.array(looks), np.array(list(product([0, 1], repeat=14)))
    heads = flips.cumsum(axis=1)
    weights = special.beta(3 + heads[:, -1], 2 + 14 - heads[:, -1]) / special.beta(3, 2)
    log_bf = bb.binomial_test(heads[:, looks - 1], looks, **options).log_bf10
    ends = Design("binomial", effect=bb.Beta(3, 2), threshold=2, **options).sequential(looks)
    expected = first_verdicts(log_bf, 2, weights)
    assert np.array([ends.stop_h1, ends.stop_h0]) == pytest.approx(expected, abs=1e-8)


def test_long_gaps_between_binomial_looks():
    first, added = np.ogrid[:2001, :3001]
    log_bf = [bb.binomial_test(np.arange(n + 1), n).log_bf10 for n in (2000, 5000)]
    weights = stats.binom.pmf(first, 2000, 0.52) * stats.binom.pmf(added, 3000, 0.52)
    passes = (abs(log_bf[0][first]) < np.log(10)) & (log_bf[1][first + added] >= np.log(10))
    ends = Design("binomial", effect=0.52, threshold=10).sequential([2000, 5000])
    assert ends.stop_h1[1] == pytest.approx(weights[passes].sum(), abs=1e-8)


def test_ab_designs_sum_every_pair_of_paths():
    looks, added = np.array([6, 12]), np.array(list(product(range(7), repeat=4))).reshape(-1, 2, 2)
    weights = stats.binom.pmf(added, 6, [[0.4], [0.7]]).prod(axis=(1, 2))
    a, b = added.cumsum(axis=2).swapaxes(0, 1)
    grid = np.arange(13)
    tables = [
        bb.ab_test(grid[: n + 1, None], n, grid[: n + 1], n, alternative="greater") for n in looks
    ]
    log_bf = np.array([table.log_bf10[a[:, k], b[:, k]] for k, table in enumerate(tables)]).T
    design = Design("ab", effect=np.log(3.5), baseline=0.4, threshold=2, alternative="greater")
    ends, expected = design.sequential(looks), first_verdicts(log_bf, 2, weights)
    assert np.array([ends.stop_h1, ends.stop_h0]) == pytest.approx(expected, abs=1e-8)


def test_a_design_that_always_stops_at_once():
    for test, effect in (("one_sample_t", 3), ("binomial", 0.99)):
        ends = Design(test, effect=effect, threshold=3).sequential([100, 200, 300])
        assert (ends.h1, ends.mean_n) == pytest.approx((1, 100))


def test_the_table_has_both_truths_and_a_row_for_each_look():
    ends = Design("paired_t", effect=0.4, threshold=6).sequential([20, 40, 80])
    frame = ends.to_frame()
    assert list(frame["n"]) == [20, 40, 80]
    assert frame["stop_h1_under_h0"].sum() == pytest.approx(ends.under_h0.h1)
    assert frame["n_probability"].sum() == pytest.approx(1)
    assert f"{ends.under_h0.h1:.4f}" in str(ends)
