"""What is drawn is what was computed."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from scipy import stats

import bayesbox as bb
from bayesbox import likelihoods as L
from tests.plots.gallery import GALLERY, coin, design, founding, meta


def plot(result, **options):
    return result.plot(Figure().add_subplot(), **options)


def words(ax):
    return " ".join(text.get_text() for text in ax.texts).replace("\n", " ")


def test_bayes_table_has_its_three_columns():
    prior, likelihood, posterior = (bars.datavalues for bars in plot(coin()).containers)
    assert prior == pytest.approx(np.full(6, 1 / 6))
    assert likelihood == pytest.approx(np.array([0, 4, 9, 9, 4, 0]) / 26)
    assert posterior == pytest.approx(likelihood)


def test_curves_and_shading_of_a_conjugate_update():
    ax = plot(bb.update(bb.Beta(2, 2), L.Binomial(7, 10)))
    for line, exact in zip(ax.lines, [stats.beta(2, 2), stats.beta(9, 5)], strict=True):
        assert line.get_ydata() == pytest.approx(exact.pdf(line.get_xdata()))
    shaded = ax.collections[0].get_paths()[0].vertices[:, 0]
    assert [shaded.min(), shaded.max()] == pytest.approx(stats.beta(9, 5).interval(0.95))


@settings(max_examples=10)
@given(st.floats(-1e4, 1e4), st.floats(-7, -2))
def test_limits_follow_a_needle(estimate, power):
    se = 10**power
    lower, upper = plot(bb.update(bb.Cauchy(0, 1), L.NormalEstimate(estimate, se))).get_xlim()
    assert estimate - 20 * se < lower < estimate - 2.5 * se
    assert estimate + 2.5 * se < upper < estimate + 20 * se


def test_a_second_peak_stays_in_view():
    lower, upper = plot(bb.Mixture([bb.Normal(0, 1), bb.Normal(40, 1)], [0.9, 0.1])).get_xlim()
    assert lower < -2 < 41 < upper


def test_a_pole_does_not_flatten_the_rest():
    assert plot(bb.Beta(0.5, 0.5)).get_ylim()[1] < 20 * stats.beta.pdf(0.5, 0.5, 0.5)


def test_heights_at_the_null_give_the_bayes_factor():
    dots = plot(bb.ttest_from_t(2.5, 30)).lines[-1]
    prior, posterior = dots.get_ydata()
    assert list(dots.get_xdata()) == [0, 0]
    assert prior == pytest.approx(stats.cauchy.pdf(0, scale=0.5**0.5))
    assert np.log(prior / posterior) == pytest.approx(0.99661674)


def test_a_null_beyond_the_axis_is_stated():
    ax = plot(bb.binomial_test(9 * 10**5, 10**6))
    assert ax.get_xlim()[0] > 0.89
    assert "Density at 0.5, beyond the axis: prior 1," in words(ax)


def test_an_atom_is_a_stem_with_its_own_axis():
    ax = plot(bb.Mixture([bb.Point(0), bb.Normal(0, 1)], [0.25, 0.75]))
    (right,) = ax.child_axes
    ax.figure.draw_without_rendering()
    on_page = ax.transData.transform(ax.lines[-1].get_xydata())
    assert right.transData.inverted().transform(on_page)[0, 1] == pytest.approx(0.25)


def test_a_million_rows_are_thinned_without_losing_the_peak():
    weights = np.ones(10**6)
    weights[123_457] = 1000
    (line,) = plot(bb.Discrete(np.arange(10**6), weights, normalize=True)).lines
    assert len(line.get_xdata()) < 4000
    assert line.get_xdata()[line.get_ydata().argmax()] == 123_457


def test_model_probabilities_and_predictions():
    before, after = (bars.datavalues for bars in plot(founding()).containers)
    assert [*before, *after] == pytest.approx([0.8, 0.2, 112 / 185, 73 / 185])
    fair, favoured, _ = plot(founding(), kind="predictions").lines
    assert fair.get_ydata() == pytest.approx(stats.binom.pmf(range(7), 6, 0.5))
    assert favoured.get_ydata()[5] == pytest.approx(6 * 73 / 1792)


def test_a_batch_is_drawn_against_what_varies():
    ax = plot(bb.binomial_test(np.arange(11), 10))
    exact = 1 / 11 / stats.binom.pmf(range(11), 10, 0.5)
    assert (ax.get_xlabel(), ax.get_yscale()) == ("successes", "log")
    assert ax.lines[-1].get_ydata() == pytest.approx(exact)
    assert "moderate for H1" in words(ax)


def test_bayes_factors_past_the_largest_double_keep_their_powers():
    ax = plot(bb.binomial_test([1000, 1500, 2000], 2000))
    assert ax.lines[-1].get_ydata()[-1] == pytest.approx(2000 * np.log10(2) - np.log10(2001))
    assert "1e" in ax.get_yticklabels()[-1].get_text()


def test_a_batch_of_named_priors_is_a_heat_map_of_their_probabilities():
    ax = plot(bb.Categorical({"a": [0.3, 0.6], "b": [0.7, 0.4]}))
    (cells,) = [*ax.images, *ax.collections]
    assert np.sort(cells.get_array(), axis=None).tolist() == pytest.approx([0.3, 0.4, 0.6, 0.7])


def test_failures_in_a_batch_are_shown_as_such():
    assert words(plot(GALLERY["batch with gaps"]())).count("no answer") == 1
    assert "No answer for 19 of 57" in words(plot(GALLERY["grid of tests"]()))


def test_forest_plot_keeps_names_with_their_studies():
    ax = plot(meta())
    names = [label.get_text() for label in ax.get_yticklabels()]
    assert names[2:] == ["plain", "fixed effect", "random effects", "averaged"]
    assert ax.collections[0].get_segments()[2][:, 0] == pytest.approx(
        stats.norm.interval(0.95, 0.1, 0.12)
    )


def test_power_is_drawn_in_order_of_n():
    power = design().power([100, 20, 50])
    assert plot(power).lines[0].get_xydata() == pytest.approx(np.c_[power.n, power.h1][[1, 2, 0]])


def test_sensitivity_follows_the_widths_and_marks_the_prior_used():
    ax = plot(bb.sensitivity(bb.binomial_test(2, 2), widths=[4, 0.5, 2, 1]))
    curve, own = ax.lines[-2:]
    a = 1 / curve.get_xdata()
    assert curve.get_ydata() == pytest.approx(4 * (a + 1) / (4 * a + 2))
    assert own.get_xydata()[0] == pytest.approx([1, 4 / 3])


def test_a_sequential_curve_marks_where_the_threshold_was_reached():
    curve, *rules, first = plot(bb.sequential(bb.binomial_test, [1] * 8, threshold=10)).lines[1:]
    n = np.arange(1, 9)
    assert curve.get_ydata() == pytest.approx(2.0**n / (n + 1))
    assert [rule.get_ydata()[0] for rule in rules] == pytest.approx([10, 0.1])
    assert first.get_xydata()[0] == pytest.approx([7, 16])


def test_an_infinite_bayes_factor_is_not_read_as_a_number():
    ax = plot(bb.compare({"never": bb.Point(0), "any": bb.Beta(1, 1)}, L.Binomial([0, 1, 2], 2)))
    ticks = {label.get_text(): label.get_position()[1] for label in ax.get_yticklabels()}
    assert ax.lines[-1].get_ydata() == pytest.approx([1 / 3, ticks["∞"], ticks["∞"]])
