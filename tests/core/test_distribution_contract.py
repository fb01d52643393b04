"""One contract for every distribution. The references are SciPy's own distributions."""

import pickle

import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

import bayesbox as bb
from bayesbox import likelihoods as L


def truncated(frozen, lower=-np.inf, upper=np.inf):
    mass = frozen.cdf(upper) - frozen.cdf(lower)

    class Truncated(stats.rv_continuous):
        def _pdf(self, x):
            return frozen.pdf(x) / mass

        def _cdf(self, x):
            return (frozen.cdf(x) - frozen.cdf(lower)) / mass

        def _ppf(self, p):
            return frozen.ppf(frozen.cdf(lower) + p * mass)

    return Truncated(a=lower, b=upper)


def wrapped(scipy_distribution):
    return bb.Mixture([scipy_distribution], [1])


CONTINUOUS = [
    (bb.Uniform(-1, 3), stats.uniform(-1, 4)),
    (bb.Normal(2, 0.3), stats.norm(2, 0.3)),
    (bb.Cauchy(1, 2), stats.cauchy(1, 2)),
    (bb.StudentT(1, 2, df=4.5), stats.t(4.5, 1, 2)),
    (bb.StudentT(0, 1, df=1.5), stats.t(1.5)),
    (bb.Beta(2.5, 7), stats.beta(2.5, 7)),
    (bb.Beta(0.5, 3, lower=-1, upper=1), stats.beta(0.5, 3, -1, 2)),
    (bb.Gamma(3.5, rate=2), stats.gamma(3.5, scale=0.5)),
    (bb.Gamma(0.2, rate=1), stats.gamma(0.2)),
    (bb.InverseGamma(4.5, scale=2), stats.invgamma(4.5, scale=2)),
    (bb.Normal(0, 1).truncate(-1, 2), stats.truncnorm(-1, 2)),
    (bb.Normal(0, 1).truncate(lower=8), stats.truncnorm(8, np.inf)),
    (bb.Cauchy(0, 1).truncate(lower=0), stats.halfcauchy()),
    (bb.Gamma(3, rate=1).truncate(1, 4), truncated(stats.gamma(3), 1, 4)),
    (bb.Density("12*theta^2*(1-theta)", 0, 1), stats.beta(3, 2)),
    (bb.Density("exp(-abs(theta-1))", normalize=True), stats.laplace(1)),
    (bb.Density.from_log("-theta^2/2", normalize=True), stats.norm()),
    (bb.Density("(1+theta^2/1.5)^-1.25", normalize=True), stats.t(1.5)),
    (bb.Density("1/(pi*(1+theta^2))"), stats.cauchy()),
    (bb.OnLogScale(bb.Normal(0.5, 0.8)), stats.lognorm(0.8, scale=np.exp(0.5))),
    (bb.OnLogOddsScale(bb.Normal(0.5, 0.8)), stats.johnsonsb(-0.5 / 0.8, 1 / 0.8)),
    (bb.Mixture([bb.Beta(2, 3), bb.Beta(3, 2)], [0.5, 0.5]), stats.beta(2, 2)),
    (wrapped(stats.weibull_min(1.7, 2, 3)), stats.weibull_min(1.7, 2, 3)),
    (wrapped(stats.triang(0.3)), stats.triang(0.3)),
    (bb.update(bb.Beta(2, 3), L.Binomial(7, 10)), stats.beta(9, 6)),
    (bb.update(bb.Density("exp(-theta)", 0), L.Poisson(4, 3)), stats.gamma(5, scale=0.25)),
]
each_continuous = pytest.mark.parametrize(
    ("ours", "theirs"), CONTINUOUS, ids=[d.text(brief=True) for d, _ in CONTINUOUS]
)
LEVELS = np.array([1e-4, 0.025, 0.3, 0.5, 0.8, 0.999])


@each_continuous
def test_density_probabilities_and_quantiles(ours, theirs):
    x = theirs.ppf(LEVELS)
    np.testing.assert_allclose(ours.pdf(x), theirs.pdf(x), rtol=1e-8)
    np.testing.assert_allclose(ours.cdf(x), theirs.cdf(x), rtol=1e-8)
    np.testing.assert_allclose(ours.sf(x), theirs.sf(x), rtol=1e-8)
    np.testing.assert_allclose(ours.prob(x[1], x[4]), 0.775, rtol=1e-8)
    np.testing.assert_allclose(ours.ppf(LEVELS), x, rtol=1e-8, atol=1e-12)
    np.testing.assert_allclose(ours.interval(0.9), theirs.interval(0.9), rtol=1e-8)
    np.testing.assert_allclose(ours.ppf([0, 1]), theirs.support())
    assert ours.cdf([-np.inf, np.inf]) == pytest.approx([0, 1], abs=1e-14)
    assert ours.pmf(x[2]) == 0
    assert np.isnan([ours.pdf(np.nan), ours.cdf(np.nan)]).all()


@each_continuous
def test_moments_are_right_or_do_not_exist(ours, theirs):
    np.testing.assert_allclose(ours.mean(), theirs.mean(), rtol=1e-8, atol=1e-9)
    np.testing.assert_allclose(ours.var(), theirs.var(), rtol=1e-7)


@each_continuous
def test_no_interval_is_shorter_than_the_hdi(ours, theirs):
    lower, upper = ours.hdi(0.8)
    assert theirs.cdf(upper) - theirs.cdf(lower) == pytest.approx(0.8, abs=1e-8)
    left = np.linspace(0, 0.2, 401)
    assert upper - lower <= np.min(theirs.ppf(np.minimum(left + 0.8, 1)) - theirs.ppf(left)) + 1e-9


@each_continuous
def test_no_density_is_higher_than_at_the_mode(ours, theirs):
    assert (
        theirs.pdf(ours.mode())
        >= theirs.pdf(theirs.ppf(np.linspace(0.001, 0.999, 999))).max() - 1e-7
    )


@each_continuous
def test_samples_follow_the_distribution_and_the_seed(ours, theirs):
    draws = ours.sample(2000, rng=1)
    assert stats.kstest(draws, theirs.cdf).pvalue > 0.01
    assert (ours.sample(2000, rng=np.random.default_rng(1)) == draws).all()


EVERY_KIND = [d for d, _ in CONTINUOUS] + [
    bb.Point(0.1),
    bb.Discrete([3, 1, 2], [0.2, 0.3, 0.5]),
    bb.Categorical({1: 0.25, 2.5: 0.75}),
    bb.Mixture([bb.Point(0), bb.Normal([0, 1], 1 / 3)], [0.5, 0.5]).truncate(upper=2),
    bb.Density("k*theta^(k-1)", 0, 1, args={"k": [1, 2]}, kinks=[0.5]),
]


@pytest.mark.parametrize("ours", EVERY_KIND, ids=lambda d: d.text(brief=True))
def test_pickle_and_repr_rebuild_it_and_nothing_changes_it(ours):
    copies = [pickle.loads(pickle.dumps(ours))]
    if not isinstance(ours, bb.Posterior):
        copies.append(eval(repr(ours), {**vars(bb), "stats": stats}))
    for copy in copies:
        np.testing.assert_array_equal(copy.ppf(0.4), ours.ppf(0.4))
    with pytest.raises(AttributeError, match="immutable"):
        ours.parts = None


BATCHED = {
    "Point": lambda x: bb.Point(x),
    "Uniform": lambda x: bb.Uniform(0, x),
    "Normal": lambda x: bb.Normal(x, x),
    "Cauchy": lambda x: bb.Cauchy(0, x).truncate(-x, 3),
    "StudentT": lambda x: bb.StudentT(0, 1, df=x),
    "Beta": lambda x: bb.Beta(x, 2),
    "Gamma": lambda x: bb.Gamma(x, rate=2),
    "InverseGamma": lambda x: bb.InverseGamma(x, scale=1),
    "Density": lambda x: bb.Density("exp(-abs(theta-m))", normalize=True, args={"m": x}),
    "callable": lambda x: bb.Density(lambda t, k: k * t ** (k - 1), 0, 1, args=(x,)),
    "bounds": lambda x: bb.Density("theta", 0, x, normalize=True),
    "Mixture": lambda x: bb.Mixture([bb.Point(x), bb.Normal(0, x), bb.Beta(2, 2)], [0.3, 0.5, 0.2]),
    "Discrete": lambda x: bb.Discrete(np.multiply.outer(x, [1, 0, 0.25]), [0.2, 0.3, 0.5]),
    "log scale": lambda x: bb.OnLogScale(bb.Normal(0, x / 4)),
    "SciPy": lambda x: wrapped(stats.lognorm(x / 4, scale=x)),
    "new SciPy": lambda x: wrapped(stats.exp(stats.Normal(mu=0, sigma=x / 4))),
    "posterior": lambda x: bb.update(bb.Cauchy(0, 1), L.NormalEstimate(x, 0.4)),
}
QUESTIONS = [
    ("pdf", 0.4), ("pmf", 0.7), ("cdf", 0.7), ("sf", 0.7), ("ppf", 0.6), ("mean",), ("var",),
    ("mode",), ("interval", 0.9), ("hdi", 0.7), ("expect", "cos(theta/9)^2/(1+theta^4)"),
]  # fmt: skip


@pytest.mark.parametrize("name", BATCHED)
def test_a_batch_equals_a_loop(name):
    parameters = np.array([[0.7, 1.6], [2.5, 4.0]])
    batch = BATCHED[name](parameters)
    loop = [BATCHED[name](x) for x in parameters.flat]
    assert batch.shape == (2, 2)
    assert batch.sample((3,), rng=0).shape == (3, 2, 2)
    for method, *arguments in QUESTIONS:
        one_by_one = np.transpose([getattr(d, method)(*arguments) for d in loop])
        together = np.reshape(getattr(batch, method)(*arguments), one_by_one.shape)
        # A mode is a flat maximum, known only to the square root of the rounding error.
        tolerance = 1e-7 if method == "mode" else 1e-9
        np.testing.assert_allclose(together, one_by_one, tolerance, tolerance, err_msg=method)


def test_tails_and_quantiles_are_accurate_in_relative_terms():
    normal = bb.Density.from_log("-theta^2/2", normalize=True)
    x = np.array([5.0, 20, 35])
    np.testing.assert_allclose(normal.sf(x), special.ndtr(-x), rtol=1e-9)
    np.testing.assert_allclose(normal.isf(special.ndtr(-x)), x, rtol=1e-10)
    levels = np.array([1e-30, 1e-8, 0.6, 0.9])
    np.testing.assert_allclose(bb.Beta(1, 3).ppf(levels), stats.beta(1, 3).ppf(levels), rtol=1e-8)
    np.testing.assert_allclose(
        bb.Gamma(0.001, rate=1).ppf(levels[2:]), stats.gamma(0.001).ppf(levels[2:]), rtol=1e-7
    )
    assert bb.Cauchy(0, 1).ppf(1e-200) == pytest.approx(-1 / (np.pi * 1e-200), rel=1e-8)


def test_expectations():
    normal = bb.Normal(0.3, 1.2)
    assert normal.expect(np.exp) == pytest.approx(np.exp(0.3 + 0.72), rel=1e-9)
    assert normal.expect(np.sin) == pytest.approx(np.sin(0.3) * np.exp(-0.72), rel=1e-8)
    assert normal.expect(lambda t: t > 1) == pytest.approx(special.ndtr(-0.7 / 1.2), rel=1e-8)
    assert normal.expect("theta^k", args={"k": [1, 2]}) == pytest.approx([0.3, 1.53], rel=1e-8)
    assert bb.Discrete([1, 2, 4]).expect("1/theta") == pytest.approx(7 / 12)
    assert bb.StudentT(0, 1, df=3).expect(np.exp) == np.inf
    assert bb.StudentT(0, 1, df=3).expect("exp(theta)") == np.inf


def test_atoms_beside_a_density():
    spike_and_slab = bb.Mixture([bb.Point(0), bb.Normal(1, 1)], [0.4, 0.6])
    below = 0.6 * special.ndtr(-1)
    assert spike_and_slab.pmf([0, 1]) == pytest.approx([0.4, 0])
    assert spike_and_slab.cdf(0) == pytest.approx(below + 0.4)
    assert spike_and_slab.sf(0) == pytest.approx(0.6 - below)
    assert spike_and_slab.prob(0, 0) == pytest.approx(0.4)
    expected = [1 + special.ndtri(0.05 / 0.6), 0, 0, 1 + special.ndtri(0.5 / 0.6)]
    assert spike_and_slab.ppf([0.05, 0.2, 0.49, 0.9]) == pytest.approx(expected)
    assert (spike_and_slab.mean(), spike_and_slab.var()) == pytest.approx((0.6, 1.2 - 0.36))
    assert spike_and_slab.mode() == 0
    assert spike_and_slab.hdi(0.3) == (0, 0)
    assert spike_and_slab.hdi(0.7) == pytest.approx((0, 1 + special.ndtri(special.ndtr(-1) + 0.5)))
    assert spike_and_slab.truncate(lower=0).pmf(0) == pytest.approx(0.4 / (1 - below))


def test_two_distant_modes():
    mixture = bb.Mixture([bb.Normal(0, 1e-3), bb.Normal(1e4, 1)], [0.3, 0.7])
    assert mixture.ppf([0.15, 0.65]) == pytest.approx([0, 1e4], abs=1e-9)
    assert mixture.mode() == pytest.approx(0, abs=1e-9)
    half_width = special.ndtri(0.5 + 0.25 / 0.7)
    assert mixture.hdi(0.5) == pytest.approx((1e4 - half_width, 1e4 + half_width), abs=1e-7)


def test_finite_distributions_agree_with_scipy():
    theirs = stats.binom(12, 0.3)
    values = np.arange(13)
    for ours in (bb.Discrete(values[::-1], theirs.pmf(values)[::-1]), wrapped(theirs)):
        for method in ("pmf", "cdf", "sf"):
            np.testing.assert_allclose(
                getattr(ours, method)(values), getattr(theirs, method)(values)
            )
        np.testing.assert_array_equal(ours.ppf(LEVELS), theirs.ppf(LEVELS))
        np.testing.assert_array_equal(ours.ppf(theirs.cdf(values[:9])), values[:9])
        assert (ours.mean(), ours.var(), ours.mode()) == pytest.approx((3.6, 2.52, 3))
        assert ours.hdi(0.6) in [(2, 4), (3, 5)]
    assert wrapped(stats.poisson(4)).mean() == pytest.approx(4, rel=1e-13)


def test_grid_values_are_found_up_to_rounding_and_no_further():
    grid = bb.Discrete(np.arange(-1, 1.01, 0.1))
    assert grid.pmf([0, 0.3, 0.3000001]) == pytest.approx([1 / 21, 1 / 21, 0])
    assert grid.prob(0, 0.3) == pytest.approx(4 / 21)
    assert grid.truncate(0, 0.3).mean() == pytest.approx(0.15)
    assert bb.Discrete([1e-20, 2e-20, 1]).pmf([0, 1e-20]) == pytest.approx([0, 1 / 3])
    assert bb.Discrete([1, 2, 1]).pmf(1) == pytest.approx(2 / 3)


def test_named_hypotheses():
    prior = bb.Categorical({"a": 0.25, "b": 0.75})
    assert prior.pmf(["b", "a"]) == pytest.approx([0.75, 0.25])
    assert prior.mode() == "b"
    assert np.mean(prior.sample(4000, rng=0) == "a") == pytest.approx(0.25, abs=0.03)
    with pytest.raises(ValueError, match="names"):
        prior.mean()


@pytest.mark.parametrize(
    "family", [bb.Beta, bb.Normal, bb.Cauchy, bb.Gamma, bb.InverseGamma, bb.StudentT]
)
def test_a_prior_from_an_interval_has_that_interval(family):
    low, high = np.array([0.2, 0.001, 0.4999]), np.array([0.6, 0.9, 0.5001])
    options = {"df": 3} if family is bb.StudentT else {}
    prior = family.from_interval(low, high, probability=0.8, **options)
    np.testing.assert_allclose([prior.cdf(low), prior.sf(high)], 0.1, rtol=1e-6)


def test_hdi_of_a_skewed_density_has_level_ends():
    gamma = stats.gamma(3)
    left = optimize.brentq(
        lambda q: gamma.pdf(gamma.ppf(q)) - gamma.pdf(gamma.ppf(q + 0.95)), 1e-6, 0.04, xtol=1e-15
    )
    assert bb.Gamma(3, rate=1).hdi(0.95) == pytest.approx(gamma.ppf([left, left + 0.95]), abs=1e-8)


@pytest.mark.parametrize(
    ("new", "classic"),
    [
        (stats.Normal(mu=1, sigma=2), stats.norm(1, 2)),
        (stats.Uniform(a=1, b=3), stats.uniform(1, 2)),
        (2 * stats.Normal() + 1, stats.norm(1, 2)),
        (stats.make_distribution(stats.gamma)(a=2.5), stats.gamma(2.5)),
        (stats.truncate(stats.Normal(), lb=0), stats.halfnorm()),
        (stats.Mixture([stats.Normal(), stats.Normal()], weights=[0.5, 0.5]), stats.norm()),
        (stats.rv_histogram(([1, 1], [0, 1, 2]), density=False), stats.uniform(0, 2)),
    ],
)
def test_every_style_of_scipy_distribution_is_a_prior(new, classic):
    expected = integrate.quad(
        lambda t: classic.pdf(t) * stats.norm.pdf(1.5, t, 0.7), *classic.interval(1 - 1e-15)
    )[0]
    assert bb.update(new, L.NormalEstimate(1.5, 0.7)).marginal_likelihood == pytest.approx(
        expected, 1e-8
    )
