"""Fixed-n designs, against published figures and against sums and integrals from the definition.

The published figures are those of Pawel and Held (2025), their package bfpwr 0.1.6, and the BFDA
manual by Schönbrodt and Stefan. Where a source approximates, the figure here is the exact one.
"""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, optimize, special, stats

import bayesbox as bb
from bayesbox import Beta, Cauchy, Design, Normal, Point


def normal_design(variance, prior, effect, threshold):
    return Design("normal", effect=effect, threshold=threshold, prior=prior, sd=variance**0.5)


def enumerated(log_bf, probability, threshold):
    level = np.log(threshold) - 1e-9
    return [probability[log_bf >= level].sum(), probability[log_bf <= -level].sum()]


@pytest.mark.parametrize(
    ("variance", "prior", "effect", "threshold", "power", "n"),
    [
        (2, Normal(0, 2**0.5), Normal(0.5, 0.1), 6, 0.85, 149),
        (450, Point(-6), -6, 10, 0.8, 124),
        (450, Point(-6), Normal(-6, 2), 10, 0.8, 195),
        (450, Point(-6), 0, 10, 0.8, 124),
        (2, Normal(0, 0.5**0.5), 0.5, 6, 0.95, 153),
        (2, Normal(0, 0.5**0.5), Normal(0.5, 0.1), 6, 0.95, 211),
        (2, Normal(0, 0.5**0.5), 0, 6, 0.95, 6691),
    ],
)
def test_published_sample_sizes_for_a_normal_estimate(variance, prior, effect, threshold, power, n):
    assert normal_design(variance, prior, effect, threshold).sample_size(power) == n


@pytest.mark.parametrize(
    ("variance", "prior", "power", "sizes"),
    [
        (2, Point(1), 0.5, [5, 10, 19]),
        (2, Point(1), 0.8, [13, 20, 32]),
        (2, Point(1), 0.95, [30, 38, 52]),
        # The paper's closed form is approximate, and gives 10 and 2554 for the first sizes here.
        (1, Normal(0, 1), 0.5, [11, 17, 28]),
        (1, Normal(0, 1), 0.8, [108, 150, 229]),
        (1, Normal(0, 1), 0.95, [2555, 3226, 4481]),
    ],
)
def test_published_tables(variance, prior, power, sizes):
    designs = [normal_design(variance, prior, prior, threshold) for threshold in (3, 10, 100)]
    assert [design.sample_size(power) for design in designs] == sizes


@pytest.mark.parametrize(("effect", "n"), [(0.5, 151), (0, 499)])
def test_a_normal_moment_prior(effect, n):
    """The paper's sizes are twice these, because its script takes the variance to be 4."""
    prior = bb.Density("theta^2 * exp(-4 * theta^2)", -np.inf, np.inf, normalize=True)
    assert normal_design(2, prior, effect, 6).sample_size(0.95) == n


@pytest.mark.parametrize(
    ("n", "prior", "effect", "for_h1", "not_for_h0"),
    [
        (100, Beta(1, 1), Beta(2, 3), 0.57624, 0.76508),
        (1000, Beta(1, 1), Beta(2, 3), 0.83870, 0.88818),
        (100, Beta(2, 1), Beta(2, 3), 0.57316, 0.73224),
        (100, Beta(1, 1), 0.4, 0.00780, 0.15448),
        (100, Beta(1, 1), 0.5, 0.24206, 0.75815),
        (100, Beta(2, 1), 0.5, 0.30865, 0.69144),
    ],
)
def test_published_binomial_power(n, prior, effect, for_h1, not_for_h0):
    design = Design("binomial", effect=effect, threshold={"H1": 4, "H0": 3}, p=0.4, prior=prior)
    power = design.power(n)
    assert [power.h1, 1 - power.h0] == pytest.approx([for_h1, not_for_h0], abs=6e-6)


@pytest.mark.parametrize(
    ("effect", "n", "threshold", "percent"),
    [
        (0.5, 50, 6, [51.43, 0.23]),
        (0, 50, 6, [0.76, 36.85]),
        (0.5, 110, 10, [82.86, 0]),
        (0, 20, 6, [0.95, 14.02]),
    ],
)
def test_one_sided_t_power(effect, n, threshold, percent):
    design = Design("two_sample_t", effect=effect, threshold=threshold, alternative="greater")
    power = design.power(n)
    assert [100 * power.h1, 100 * power.h0] == pytest.approx(percent, abs=0.006)


def test_t_is_not_taken_to_be_normal():
    design = Design("two_sample_t", effect=0.5, threshold=6, alternative="greater")
    assert design.power([143, 144]).h1 == pytest.approx([0.94964, 0.95106], abs=6e-6)
    assert design.sample_size(0.95) == 144
    power = Design("two_sample_t", effect=0.5, threshold=10).power(20)
    assert power.h1 == pytest.approx(0.0846, abs=6e-5)
    assert power.under_h0.h1 == pytest.approx(0.00408, abs=6e-6)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.floats(-1, 1),
    st.floats(0.05, 2),
    st.floats(-1, 1),
    st.floats(0.01, 1),
    st.integers(1, 10**6),
)
def test_normal_power_has_a_closed_form(loc, scale, mean, sd, n):
    se, power = 3 / n**0.5, normal_design(9, Normal(loc, scale), Normal(mean, sd), 5).power(n)
    u, estimate = (se / scale) ** 2, stats.norm(mean, np.hypot(se, sd))

    def inside(bf):
        square = (1 + u) * (np.log1p(1 / u) + (loc / scale) ** 2 + 2 * np.log(bf))
        half = se * np.sqrt(max(square, 0))
        return estimate.cdf(half - loc * u) - estimate.cdf(-half - loc * u)

    assert [power.h1, power.h0] == pytest.approx([1 - inside(5), inside(1 / 5)], abs=1e-6)


@pytest.mark.parametrize(("n1", "ratio"), [(2, None), (3, None), (40, None), (15, 2.5)])
def test_t_power_under_a_normal_design_prior(n1, ratio):
    n2 = None if ratio is None else np.ceil(n1 * ratio)
    size, df = (n1, n1 - 1) if n2 is None else (n1 * n2 / (n1 + n2), n1 + n2 - 2)
    critical = optimize.brentq(lambda t: bb.ttest_from_t(t, n1, n2).bf10 - 3, 0, 1e4, xtol=1e-12)
    stretch = np.sqrt(1 + size * 0.3**2)
    t = stats.nct(df, 0.6 * size**0.5 / stretch, scale=stretch)
    test, options = ("paired_t", {}) if n2 is None else ("two_sample_t", {"ratio": ratio})
    power = Design(test, effect=Normal(0.6, 0.3), threshold=3, **options).power(n1)
    assert power.h1 == pytest.approx(t.sf(critical) + t.cdf(-critical), abs=1e-8)


def test_a_design_prior_with_an_atom_and_heavy_tails():
    critical = optimize.brentq(lambda t: bb.ttest_from_t(t, 25).bf10 - 10, 0, 10, xtol=1e-12)

    def missed(effect):
        shift = 5 * abs(effect)
        return stats.nct.cdf(critical, 24, shift) - stats.nct.sf(critical, 24, -shift)

    under_slab = 2 * integrate.quad(lambda x: missed(x) * stats.cauchy.pdf(x), 0, 2.4)[0]
    effect = bb.Mixture([Point(0), Cauchy(0, 1)], [0.3, 0.7])
    power = Design("one_sample_t", effect=effect, threshold=10).power(25)
    assert power.h1 == pytest.approx(1 - 0.3 * missed(0) - 0.7 * under_slab, abs=1e-8)


@pytest.mark.parametrize(("rho", "n"), [(0.3, 60), (0.9, 5), (-0.2, 12)])
def test_correlation_power_integrates_hotellings_density(rho, n):
    def density(r):
        powers = (1 - rho**2) ** ((n - 1) / 2) * (1 - r * r) ** (n / 2 - 2)
        series = special.hyp2f1(0.5, 0.5, n - 0.5, (1 + rho * r) / 2) / (1 - rho * r) ** (n - 1.5)
        return (n - 2) / special.poch(n - 1, 0.5) / np.sqrt(2 * np.pi) * powers * series

    def critical(bf):
        test = lambda r: bb.correlation_from_r(r, n, alternative="greater").bf10 - bf  # noqa: E731
        return optimize.brentq(test, -0.99, 0.9999, xtol=1e-13)

    power = Design("correlation", effect=rho, threshold=3, alternative="greater").power(n)
    expected = integrate.quad(density, critical(3), 1), integrate.quad(density, -1, critical(1 / 3))
    assert [power.h1, power.h0] == pytest.approx([value for value, _ in expected], abs=1e-7)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(
    st.integers(1, 300),
    st.sampled_from([0.01, 0.3, 0.5]),
    st.sampled_from([Beta(1, 1), Beta(30, 10), bb.Discrete([0.005, 0.2, 0.9])]),
    st.sampled_from([{}, {"alternative": "less"}, {"null_interval": (0.1, 0.25)}]),
    st.sampled_from([2, 3, 30]),
)
def test_binomial_power_is_the_sum_over_counts(n, p, prior, options, threshold):
    counts, options = np.arange(n + 1), {"p": p, "prior": prior, **options}
    log_bf = bb.binomial_test(counts, n, **options).log_bf10
    power = Design("binomial", effect=Beta(0.5, 2), threshold=threshold, **options).power(n)
    expected = enumerated(log_bf, stats.betabinom.pmf(counts, n, 0.5, 2), threshold)
    assert [power.h1, power.h0] == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("alternative", ["two-sided", "greater"])
def test_a_prior_that_underflows_far_out(alternative):
    own = bb.Density(lambda x: np.exp(-x * x / 2), -np.inf, np.inf, normalize=True)
    found, expected = (
        Design("paired_t", effect=0.3, threshold=6, alternative=alternative, prior=prior).power(70)
        for prior in (own, Normal(0, 1))
    )
    assert [found.h1, found.h0] == pytest.approx([expected.h1, expected.h0], abs=1e-8)


def test_a_bayes_factor_equal_to_the_threshold_counts():
    # Three heads in a row give exactly (1/4) / (1/8).
    assert Design("binomial", effect=0.5, threshold=2).power(3).h1 == pytest.approx(0.25)


@pytest.mark.parametrize(
    ("n", "rate", "options"), [(44, 0.45, {}), (30, 0.1, {"alternative": "greater"})]
)
def test_ab_power_is_the_sum_over_tables(n, rate, options):
    a, b = np.ogrid[: n + 1, : n + 1]
    in_b = special.expit(special.logit(rate) + 0.4)
    probability = stats.binom.pmf(a, n, rate) * stats.binom.pmf(b, n, in_b)
    expected = enumerated(bb.ab_test(a, n, b, n, **options).log_bf10, probability, 2.5)
    power = Design("ab", effect=0.4, baseline=rate, threshold=2.5, **options).power(n)
    assert [power.h1, power.h0] == pytest.approx(expected, abs=1e-8)


@pytest.mark.filterwarnings("ignore:power first reaches")
def test_an_ab_sample_size_finds_the_tip_of_a_tooth():
    design = Design("ab", effect=0.2, baseline=0.5, threshold={"H1": 10, "H0": np.inf})
    n = np.arange(1558, 1565)
    power = design.power(n).h1
    tip = (np.diff(power) < 0).argmax()
    assert power[tip] > power[0]
    assert design.sample_size(power[tip] - 1e-7) == n[tip]


def test_power_for_counts_falls_back_and_says_so():
    power = Design("binomial", effect=0.7, threshold=10).power([48, 50])
    assert power.h1 == pytest.approx([0.521, 0.447], abs=6e-4)
    assert "power can fall" in str(power)


@pytest.mark.parametrize(
    ("p", "effect", "goal"),
    [(0.5, 0.7, 0.5), (0.02, 0.005, 0.8), (0.3, 0.3, 0.6), (0.1, 0.15, 0.9)],
)
def test_the_sample_size_for_counts_is_the_very_first(p, effect, goal):
    design = Design("binomial", effect=effect, threshold=10, p=p)
    with pytest.warns(UserWarning, match="falls below it again") as caught:
        n = design.sample_size(goal)
    power = design.power(np.arange(1, 2500))
    is_enough = (power.h0 if effect == p else power.h1) >= goal
    assert n == power.n[is_enough][0]
    assert f"up to n = {power.n[~is_enough][-1]:,};" in str(caught[0].message)


def test_an_unreachable_goal_is_refused_with_the_best_attainable():
    # However large n grows, only effects nearer to 1 than to 0 give evidence for H1.
    design = normal_design(1, Point(1), Normal(0.6, 0.2), 10)
    with pytest.raises(bb.NoAnswerError, match=r"best attainable is 0\.6914, at n = 10,000,000"):
        design.sample_size(0.8)


def test_the_best_attainable_may_lie_at_a_middling_size():
    design = Design("one_sample_t", effect=0.1, threshold=3)
    curve = design.power(np.arange(2, 400))
    with pytest.raises(bb.NoAnswerError, match=f"at n = {curve.n[curve.h0.argmax()]}\\."):
        design.sample_size(0.9, hypothesis="H0")


def test_under_an_interval_null_the_effect_is_drawn_from_h0():
    options = {"threshold": 5, "null_interval": (-0.2, 0.2), "prior": Normal(0, 1)}
    inside = Design("normal", effect=Normal(0, 1).truncate(-0.2, 0.2), **options)
    assert Design("normal", effect=1, **options).power(90).under_h0.h0 == inside.power(90).h0
    assert inside.power(inside.sample_size(0.8)).h0 >= 0.8


def test_results_tabulate_and_pickle():
    design = Design("correlation", effect=0.3, threshold={"H1": 10, "H0": np.inf})
    power = pickle.loads(pickle.dumps(design.power([[20, 40], [80, 160]])))
    frame = power.to_frame()
    assert power.h1.shape == (2, 2)
    assert list(frame["n"]) == [20, 40, 80, 160]
    assert not frame["h0"].any()
    assert frame["h1"].to_numpy() + frame["undecided"].to_numpy() == pytest.approx(1)
    assert "none for H0" in str(power)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: Design("two_sample", effect=1, threshold=3), "Did you mean 'two_sample_t'"),
        (lambda: Design("paired_t", effect=1, threshold=0.1), "10 rather than 1/10"),
        (lambda: Design("paired_t", effect=1, threshold=(10, 3)), "a dict such as"),
        (lambda: Design("paired_t", effect=[1, 2], threshold=3), "single number"),
        (lambda: Design("paired_t", effect=Normal([1, 2], 1), threshold=3), "not a batch"),
        (lambda: Design("paired_t", effect=1, threshold=3, p=0.5), "an option of"),
        (lambda: Design("correlation", effect=Normal(0, 1), threshold=3), "truncate"),
        (lambda: Design("binomial", effect=1.2, threshold=3), "between 0 and 1"),
        (lambda: Design("normal", effect=1, threshold=3), "prior="),
        (lambda: Design("ab", effect=1, threshold=3), "baseline="),
        (lambda: Design("correlation", effect=0.1, threshold=3).power(2), "at least 3"),
        (lambda: Design("paired_t", effect=1, threshold=3).sample_size(80), "between 0 and 1"),
        (lambda: Design("paired_t", effect=1, threshold=3).sequential([9, 9]), "rising"),
    ],
)
def test_bad_input_is_refused(call, words):
    with pytest.raises(bb.InputError, match=words):
        call()
