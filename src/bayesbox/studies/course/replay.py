"""Each kind of analysis, made ready to be run on any leading parts of its data."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from bayesbox import checks
from bayesbox.analyses.ab import ab_test
from bayesbox.analyses.contingency import contingency_test
from bayesbox.analyses.correlation import correlation_test, from_pairs
from bayesbox.analyses.effect import EffectTest, Observed
from bayesbox.analyses.multinomial import multinomial_test
from bayesbox.analyses.proportion import binomial_test
from bayesbox.analyses.rates import rate_test
from bayesbox.analyses.result import SUMMARIES
from bayesbox.analyses.t_tests import from_moments, ttest
from bayesbox.checks import Array
from bayesbox.errors import InputError, NoAnswerError, Status, Statuses
from bayesbox.inference.compare import compare
from bayesbox.inference.comparison import Comparison
from bayesbox.likelihoods import Bernoulli, Binomial, Exponential, NormalEstimate, Poisson
from bayesbox.likelihoods.base import Likelihood
from bayesbox.numerics.batch import flat_rows
from bayesbox.numerics.kernel import Curve
from bayesbox.numerics.kernels.pooling import multiply_along
from bayesbox.numerics.parts import ALL_OK
from bayesbox.studies.course import arrivals
from bayesbox.studies.course.running import running_comoments, running_moments
from bayesbox.studies.crossings import Rows
from bayesbox.studies.pairs import main_question
from bayesbox.tabular import as_table
from bayesbox.tabular.moments import Comoments

Test = Callable[..., Any]
Options = dict[str, Any]
Answer = tuple[Comparison | None, Statuses]
"""The analysis at some steps, and the status of those at which it is only a stand-in."""

_ONE_EACH = "one observation"


class Replay(NamedTuple):
    whole: Comparison
    """The analysis of all the data, which has checked every option."""
    n: Array
    """The observations in use after each step."""
    at: Callable[[Rows], Answer]
    step: str = _ONE_EACH
    is_batched: bool = True


def prepare_replay(test: Test, samples: tuple[Any, ...], options: Options) -> Replay:
    if not callable(test):
        raise InputError(f"test must be the function itself, such as bb.ttest; got {test!r:.80}")
    for name, parameter in list(inspect.signature(test).parameters.items())[len(samples) :]:
        if parameter.kind is not parameter.KEYWORD_ONLY and name in options:
            samples += (options.pop(name),)
    if not samples:
        raise InputError("sequential needs data after the test, as in sequential(bb.ttest, x)")
    if options.get("by") is not None:
        raise InputError("sequential follows one study; select its rows rather than give by=")
    if options.get("data") is not None:
        options["data"] = as_table(options["data"])
    return _RUNNING.get(test, _by_repeating)(test, samples, options)


def _single(whole: Any) -> Any:
    if main_question(whole).shape:
        raise InputError(
            f"sequential follows one study, but this is a batch of shape {whole.shape}; give flat"
            " samples and single priors"
        )
    return whole


def _retest(whole: EffectTest, observed: Observed) -> Answer:
    """A test that is not yet defined is expected at the start, and is no cause for a warning."""
    test = EffectTest(replace(observed, status=ALL_OK), whole.hypotheses, whole.model_prior)
    return test, observed.status


def _t(test: Test, samples: tuple[Any, ...], options: Options) -> Replay:
    whole, data = _single(test(*samples, **options)), options.get("data")
    read = arrivals.measurements([sample for sample in samples if sample is not None], data)
    coarseness, step = max(sample.coarseness for sample in read), "one value from each group"
    columns = arrivals.padded([sample.values for sample in read])
    if (group := options.get("group")) is not None:
        columns, step = arrivals.split(columns, data, group, whole.source.levels), "one row"
    if (pair_by := options.get("pair_by")) is not None:
        columns = arrivals.matched(columns[0], columns[1], data, pair_by)
    magnitudes = [abs(values) * coarseness for values in columns]
    if options.get("paired") or pair_by is not None:
        columns, magnitudes = [columns[0] - columns[1]], [np.maximum(*magnitudes)]
        step = "one pair" if group is None else step
    moments = list(map(running_moments, columns, magnitudes))
    mu = checks.finite("mu", options.get("mu", 0))

    def at(rows: Rows) -> Answer:
        second = moments[1][rows] if len(moments) > 1 else None
        return _retest(whole, from_moments(moments[0][rows], second, mu, SUMMARIES))

    n = reduce(np.add, [each.n for each in moments])
    return Replay(whole, n, at, step if len(read) > 1 or group is not None else _ONE_EACH)


def _correlation(test: Test, samples: tuple[Any, ...], options: Options) -> Replay:
    whole = _single(test(*samples, **options))
    x, y = arrivals.measurements(samples, options.get("data"))
    is_missing = np.isnan(x.values) | np.isnan(y.values)
    u, v = (np.where(is_missing, np.nan, sample.values) for sample in (x, y))
    pairs = running_comoments(u, v, (abs(u) * x.coarseness, abs(v) * y.coarseness))

    def at(rows: Rows) -> Answer:
        some = Comoments(pairs.x[rows], pairs.y[rows], pairs.r[rows], pairs.gap[rows])
        return _retest(whole, from_pairs(some, SUMMARIES))

    return Replay(whole, pairs.x.n, at, "one pair")


def _counts(test: Test, samples: tuple[Any, ...], options: Options) -> Replay:
    """A binomial, A/B or rate test, each of which needs only running totals."""
    layout = {name: options.pop(name, None) for name in ("data", "group", "levels", "success")}
    layout = {name: value for name, value in layout.items() if value is not None}
    data, group = layout.get("data"), layout.get("group")
    samples = tuple(sample for sample in samples if sample is not None)
    sources = 1 if test is binomial_test or group is not None else 2
    if len(samples) not in (sources, 2 * sources):
        raise InputError(
            "for each group, sequential needs one sequence of outcomes, or two of the count and"
            f" size at each step: {sources} or {2 * sources} for this test; got {len(samples)}"
        )
    has_sizes = len(samples) > sources
    given = samples if has_sizes else [each for sample in samples for each in (sample, None)]
    columns = []
    for count, size in zip(given[::2], given[1::2], strict=True):
        if has_sizes or test is rate_test:
            columns += arrivals.tallies(count, size, data)
        else:
            columns += arrivals.outcomes(count, data, layout.get("success"))
        if test is not rate_test:
            Binomial(*np.nan_to_num(columns[-2:]))
    dropped = sum(int(np.isnan(counts).sum()) for counts in columns[::2])
    whole = None if data is None else _single(test(*given, **layout, **options))
    if whole is not None and group is not None:
        columns = arrivals.split(columns, data, group, whole.source.levels)
    totals = np.nancumsum(arrivals.padded(columns), axis=1)
    checks.require(totals.size > 0, "sequential needs at least one observation")
    if whole is None:
        if not has_sizes:
            layout.pop("success", None)
        whole = _single(test(*totals[:, -1], **layout, **options))
        source = replace(whole.source, dropped=np.array(dropped))
        whole = type(whole)(
            replace(whole.observed, source=source), whole.hypotheses, whole.model_prior
        )

    def at(rows: Rows) -> Answer:
        some = totals[:, rows]
        is_empty = (some[1::2] == 0).any(axis=0)
        some[1::2, is_empty] += 1
        return test(*some, **options), is_empty * np.uint8(Status.TOO_FEW_VALUES)

    entry = "one entry from each group" if sources > 1 else "one entry"
    step = entry if data is None else "one row"
    n = totals[::2] if test is rate_test else totals[1::2]  # events, or else trials
    return Replay(whole, n.sum(axis=0), at, step)


def _tables(test: Test, samples: tuple[Any, ...], options: Options) -> Replay:
    """A contingency or multinomial test, from the table that each step adds."""
    if options.get("data") is not None:
        return _by_repeating(test, samples, options)
    added, axes = checks.count("the counts", samples[0]), 3 if test is contingency_test else 2
    if added.ndim != axes or not added.size:
        raise InputError(
            "sequential needs the counts that each step adds, with the steps along a first axis, or"
            f" columns with data=; got shape {added.shape}"
        )
    totals = added.cumsum(axis=0)
    whole = _single(test(totals[-1], *samples[1:], **options))
    n = totals.reshape(len(totals), -1).sum(axis=1)

    def at(rows: Rows) -> Answer:
        is_empty = n[rows] == 0
        result = test(totals[np.where(is_empty, -1, rows)], **options)
        return result, is_empty * np.uint8(Status.TOO_FEW_VALUES)

    return Replay(whole, n, at, "one table")


def _comparison(test: Test, samples: tuple[Any, ...], options: Options) -> Replay:
    if len(samples) != 2:
        raise InputError("give the models and the data: sequential(bb.compare, models, likelihood)")
    models, data = samples
    if not isinstance(data, Likelihood):
        data = Bernoulli(data, success=options.pop("success", None))
    steps = Binomial(data.outcomes, 1) if isinstance(data, Bernoulli) else data
    if len(steps.shape) != 1 or not steps.shape[0]:
        raise InputError(
            "sequential needs a Bernoulli sequence, or a flat batch of likelihoods with one for"
            f" each step, such as Poisson([3, 5, 2]); got shape {steps.shape}"
        )
    run = partial(test, models, **options)
    whole = _single(run(data if isinstance(data, Bernoulli) else data.prod()))
    n = np.arange(1.0, steps.shape[0] + 1)
    if (totals := _running_totals(steps)) is None:
        return Replay(
            whole, n, lambda rows: (run(_Leading(steps, rows[0] + 1)), ALL_OK), is_batched=False
        )
    return Replay(whole, n, lambda rows: (run(totals(rows)), ALL_OK))


def _running_totals(steps: Likelihood) -> Callable[[Rows], Likelihood] | None:
    """Sufficient statistics. They change the likelihood by a constant, which no comparison sees."""

    def summed(family: Callable[..., Likelihood], *figures: Array) -> Callable[[Rows], Likelihood]:
        totals = np.cumsum(np.broadcast_arrays(*figures), axis=1)
        return lambda rows: family(*totals[:, rows])

    match steps:
        case Binomial():
            return summed(Binomial, steps.successes, steps.trials)
        case Poisson():
            return summed(Poisson, steps.count, steps.exposure)
        case Exponential():
            return summed(Exponential, steps.events, steps.time)
        case NormalEstimate():
            centre, unit = steps.estimate.flat[0], steps.se.flat[0]
            weights = (unit / steps.se) ** 2
            return summed(
                lambda total, weight: NormalEstimate(centre + total / weight, unit / weight**0.5),
                weights * (steps.estimate - centre),
                weights,
            )
    return None


class _Leading(Likelihood):
    """The first data sets of a flat batch, pooled."""

    def __init__(self, steps: Likelihood, count: int) -> None:
        self.steps, self.count, self.domain = steps, count, steps.domain

    def _curve(self) -> Curve:
        return multiply_along(flat_rows(self.steps.curve, self.steps.shape, slice(self.count)), 0)

    def text(self, brief: bool) -> str:
        return f"the first {self.count} of {self.steps.text(brief)}"


def _by_repeating(test: Test, samples: tuple[Any, ...], options: Options) -> Replay:
    """Any other analysis is run afresh on the first rows of its arrays or its table."""
    whole = _single(test(*samples, **options))
    call = inspect.signature(test).bind(*samples, **options)
    data = call.arguments.get("data")
    table = None if data is None else as_table(data)
    arrays = [np.asarray(each) if table is None and np.ndim(each) else None for each in samples]
    lengths = [len(array) for array in arrays if array is not None]
    if not (count := max(lengths, default=0) if table is None else arrivals.row_count(table)):
        raise InputError("for this test, sequential needs arrays after the test, or data=")

    def run(count: int) -> Any:
        if table is None:
            first = (s if a is None else a[:count] for s, a in zip(samples, arrays, strict=True))
            # The names of a meta-analysis's studies are as many as all of them, and are not needed.
            return test(*first, **{k: v for k, v in options.items() if k != "labels"})
        call.arguments["data"] = arrivals.FirstRows(table, count)
        return test(*call.args, **call.kwargs)

    def at(rows: Rows) -> Answer:
        try:
            return run(int(rows[0]) + 1), ALL_OK
        except (InputError, NoAnswerError):
            # All the rows were accepted, so it is for want of data that these are not.
            return None, np.array(Status.TOO_FEW_VALUES, np.uint8)

    return Replay(whole, np.arange(1.0, count + 1), at, "one row", is_batched=False)


_RUNNING: dict[Test, Callable[[Test, tuple[Any, ...], Options], Replay]] = {
    ttest: _t,
    correlation_test: _correlation,
    binomial_test: _counts,
    ab_test: _counts,
    rate_test: _counts,
    contingency_test: _tables,
    multinomial_test: _tables,
    compare: _comparison,
}
