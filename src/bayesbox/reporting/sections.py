"""What a result says of itself, filed under a reviewer's headings, with what it leaves unsaid."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bayesbox.analyses.category_charts import category_names, table_names
from bayesbox.analyses.contingency import ContingencyTest
from bayesbox.analyses.effect import EffectTest
from bayesbox.analyses.linear.comparison import LinearComparison
from bayesbox.analyses.meta_charts import study_names
from bayesbox.analyses.meta_result import MetaAnalysis
from bayesbox.analyses.multinomial import MultinomialTest
from bayesbox.analyses.result import BayesTest
from bayesbox.checks import Array
from bayesbox.display.document import Block, Document, Facts, Heading, Table
from bayesbox.display.numbers import (
    abridged,
    format_error,
    format_from_log,
    format_number,
    format_probabilities,
)
from bayesbox.display.plots.chart import Chart
from bayesbox.display.result import Result
from bayesbox.errors import InputError, NoAnswerError
from bayesbox.inference.compare import PriorComparison
from bayesbox.inference.comparison import Comparison
from bayesbox.inference.posterior import Posterior
from bayesbox.inference.predictions import replay_of
from bayesbox.studies.course.trajectory import Trajectory
from bayesbox.studies.design.outcomes import Power, Stopping
from bayesbox.studies.discoveries import Discoveries
from bayesbox.studies.priors import Sensitivity

QUESTION, DATA, PRIORS, RESULT = "Question", "Data", "Priors", "Result"

_MOST_ROWS, _MOST_COLUMNS = 100, 12
_LABELS = {
    QUESTION: re.compile(
        r"H[01]|θ|Effect .|Baseline model.*|True effect.*|Threshold|Sample size|Looks"
    ),
    DATA: re.compile(r"Data|Tests|Observed|Rows|Dropped|Sampling|Factors.*|Random terms"),
    PRIORS: re.compile(r"(Model p|P)rior.*"),
}


class Section(NamedTuple):
    heading: str
    document: Document
    charts: Sequence[Chart] = ()


def basis_of(result: Result) -> Result | None:
    """The analysis that a study was made from, if it was."""
    if isinstance(result, Trajectory):
        return result.whole
    return result.result if isinstance(result, Sensitivity | Discoveries) else None


def sections_of(result: Result) -> tuple[str, list[Section]]:
    """The report's title, and its sections up to the plots."""
    own, notes = list(result.describe()), getattr(result, "notes", ())
    filed: dict[str, list[Block]] = {QUESTION: _question(result), DATA: [], PRIORS: [], RESULT: []}
    title = "Comparison of models" if isinstance(result, Comparison) else "Bayesian analysis"
    if isinstance(first := own[0], Heading):
        title, own = first.text, own[1:]
    for block in [*own, *_unsaid(result)]:
        match block:
            case Facts(items):
                for item in items:
                    found = (name for name, labels in _LABELS.items() if labels.fullmatch(item[0]))
                    _add_line(filed[next(found, RESULT)], item)
            case Table(headers=[_, str(second)]) if second.startswith("parameter prior"):
                filed[PRIORS].append(block)
            case _:
                filed[DATA if block in notes else RESULT].append(block)
    filed[DATA] += _data_table(result)
    sections = [Section(heading, blocks) for heading, blocks in filed.items() if blocks]
    return title, [*sections, *plots("Plots", [], result)]


def _add_line(blocks: list[Block], line: tuple[str, str]) -> None:
    if blocks and isinstance(blocks[-1], Facts):
        blocks[-1] = Facts([*blocks[-1].items, line])
    else:
        blocks.append(Facts([line]))


def plots(heading: str, document: Document, result: Result) -> list[Section]:
    """Every chart of a result. One that cannot be worked out is no reason to lose the report."""
    charts, blocks = [], list(document)
    for kind, make in result.charts().items():
        try:
            charts.append(make())
        except (InputError, NoAnswerError) as error:
            blocks.append(f"The plot of the {kind} is left out: {error}.")
    return [Section(heading, blocks, charts)] if charts or blocks else []


def _question(result: Result) -> list[Block]:
    match result:
        case BayesTest() if not result.shape:
            return ["Which of these two hypotheses do the data favour, and how strongly?"]
        case BayesTest():
            return ["In each separate test, which hypothesis do the data favour, and how strongly?"]
        case MetaAnalysis():
            return ["Is there an effect across these studies, and does it differ between them?"]
        case LinearComparison():
            terms = ", ".join(result.terms)
            return [f"Which of these terms help to account for the response: {terms}?"]
        case Comparison():
            return [f"Given these data, how probable is each of the {len(result.names):,} models?"]
        case Sensitivity():
            return ["How far does the conclusion depend on the priors?"]
        case Trajectory():
            return ["How did the evidence develop as the data arrived?"]
        case Discoveries():
            return ["Which of these tests can be called discoveries?"]
        case Power() | Stopping():
            return ["How likely is this study to give compelling evidence, and for which side?"]
        case Posterior() if result.parts.pieces:
            return ["Given these data, which values of θ are credible?"]
        case Posterior():
            return ["Given these data, how probable is each hypothesis?"]
    return []


def _unsaid(result: Result) -> Iterator[Block]:
    """What printing leaves out for brevity."""
    if isinstance(result, Posterior) and not result.shape and not result.parts.pieces:
        yield from _meaning(result)
        yield Facts(
            [
                ("Prior", result.prior.text(brief=True)),
                ("Data", str(result.likelihood)),
                ("Marginal likelihood", format_from_log(result.log_marginal_likelihood)),
                ("Numerical error", f"{format_error(result.log_error)} in its log"),
            ]
        )
    elif isinstance(result, Posterior) and result.shape:
        worst = np.fmax.reduce(result.log_error, axis=None, initial=0)
        yield Facts(
            [("Numerical error", f"at most {format_error(worst)} in each log marginal likelihood")]
        )
    if isinstance(result, Posterior | PriorComparison) and (replay := replay_of(result.likelihood)):
        yield Facts([("Observed", f"{replay.name}: {replay.observed:,.10g}")])
    if isinstance(result, BayesTest | MetaAnalysis) and not result.shape:
        yield Facts([("In one sentence", result.sentence())])
    if isinstance(result, PriorComparison):
        yield from _meaning(result)
    if isinstance(result, BayesTest | LinearComparison):
        is_raw = isinstance(result, LinearComparison) or result.source.names
        if is_raw and not np.any(result.dropped):
            yield Facts([("Dropped", "none: no value was missing")])
    if isinstance(result, Comparison) and not isinstance(result, LinearComparison):
        logs = result.log_prior.reshape(len(result.names), -1)
        is_said = result.shape and not isinstance(result, BayesTest)
        if not is_said and logs.size and (logs == logs[:, :1]).all():
            shown = zip(result.names[:20], format_probabilities(logs[:, 0]), strict=False)
            more = ", …" if len(result.names) > 20 else ""
            yield Facts([("Model prior", ", ".join(f"P({x}) = {p}" for x, p in shown) + more)])


def _meaning(result: Posterior | PriorComparison) -> Iterator[Block]:
    if result.likelihood.meaning:
        yield Facts([("θ", result.likelihood.meaning)])


def _data_table(result: Result) -> list[Block]:
    """The summaries that a single test was run on, where they are more than a line."""
    match result:
        case Comparison() if result.shape:
            return []
        case EffectTest() if result.observed.samples:
            return [_samples(result)]
        case MetaAnalysis(pooled=studies):
            names, figures = study_names(result), (studies.estimates, studies.ses)
            return [_listed(["study", "estimate", "standard error"], names, np.transpose(figures))]
        case ContingencyTest() if result.table.shape[1] <= _MOST_COLUMNS:
            rows, columns = table_names(result)
            return [_listed(["", *columns], rows, result.table)]
        case MultinomialTest():
            counts = np.transpose([result.observed, result.p * result.n])
            return [
                _listed(["category", "count", "expected under H0"], category_names(result), counts)
            ]
    return []


def _listed(headers: list[str], names: list[str], figures: Array) -> Table:
    def cells(row: int) -> list[str]:
        texts = (f"{x:,.0f}" if x % 1 == 0 else format_number(x, digits=6) for x in figures[row])
        return [names[row], *texts]

    return Table(headers, abridged(len(names), cells, limit=_MOST_ROWS))


def _samples(result: EffectTest) -> Table:
    samples, names = result.observed.samples, result.source.names
    if len(names) != len(samples):
        unnamed = ("group 1", "group 2") if len(samples) == 2 else ("sample",)
        names = (" − ".join(names),) if names else unnamed
    figures = np.array([[x.n, x.mean, x.std] for x in samples], float)
    return _listed(["", "n", "mean", "SD"], list(names), figures)
