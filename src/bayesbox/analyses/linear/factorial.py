"""Analysis of variance and covariance, with fixed and random terms."""

from collections.abc import Iterable
from dataclasses import astuple

import numpy as np

from bayesbox.analyses.linear import layout
from bayesbox.analyses.linear.balanced import balanced_log_bfs
from bayesbox.analyses.linear.comparison import LinearComparison, PriorOverModels, SpacePrior
from bayesbox.analyses.linear.design import Design, Scales
from bayesbox.analyses.linear.predictors import DEFAULT_SCALE
from bayesbox.analyses.linear.space import ModelSpace, kept_terms, without
from bayesbox.analyses.linear.strata import find_strata
from bayesbox.analyses.linear.terms import Term, columns_of, parse_formula, parse_terms, term_name
from bayesbox.analyses.linear.unbalanced import unbalanced_log_bfs
from bayesbox.analyses.linear.variables import Sample, check_scale, read_sample
from bayesbox.checks import Array
from bayesbox.display.document import Document
from bayesbox.display.numbers import format_number
from bayesbox.errors import InputError, NoAnswerError
from bayesbox.tabular import as_table

_MOST_MODELS = 2**15
_MOST_UNBALANCED_MODELS = 2**11


def anova(
    formula: str,
    data: object,
    *,
    subject: str | None = None,
    random: str | Iterable[str] = (),
    covariates: str | Iterable[str] = (),
    keep: str | Iterable[str] = (),
    scale: float = 0.5,
    random_scale: float = 1.0,
    covariate_scale: float = DEFAULT_SCALE,
    model_prior: SpacePrior = "uniform",
) -> "Anova":
    """Compare the models that a formula's terms allow; an interaction needs its lower terms.

    The grand mean and log σ have flat priors. Each term's effects are Normal(0, g·σ²), summing to
    zero over a fixed factor, with its own g ~ InverseGamma(1/2, scale=r²/2) (Rouder et al. 2012).
    Columns with a covariate share one g, as in `regression`. The log Bayes factors are good to
    1e-6 for a balanced design or a single g, and otherwise to 1e-3; see `log_error`.

    Args:
        formula: Such as "y ~ a*b". Each column on the right is a factor, even if it holds numbers.
        data: Any data frame, or a file, with a row for each measurement.
        subject: The column that says who was measured, for repeated measures. Every model gets
            an intercept for each subject, and slopes for the terms that vary within subjects.
        random: Random terms to put in every model, such as ["block"] or ["id", "a:id"].
        covariates: Columns that are measurements. One that the formula lacks is in every model.
        keep: Terms of the formula that are in every model.
        scale: The prior scale r of a fixed term.
        random_scale: That of a random term.
        covariate_scale: That of the covariates.
        model_prior: As for `regression`, but equal odds by default.

    >>> data = {"y": [1, 2, 2, 4, 5, 7], "dose": [0, 0, 0, 10, 10, 10]}
    >>> print(f"{anova('y ~ dose', data).bf('dose', '1'):.3f}")
    3.608
    """
    scales = _scales(scale, random_scale, covariate_scale)
    table = as_table(data)
    response, terms = parse_formula(formula, table.columns)
    if not isinstance(subject, str | None):
        raise InputError(f"subject must be the name of one column; got {subject!r:.80}")
    subjects = () if subject is None else ((subject,),)
    listed = without(parse_terms(random, table.columns), subjects) + subjects
    measured = columns_of(parse_terms(covariates, table.columns))
    adjusted = without([(name,) for name in measured], terms)
    fixed = adjusted + without(terms, listed)
    random_names = layout.random_factors(fixed, listed, measured)
    layout.require_lower_terms(fixed, "the formula")
    kept = adjusted + without(kept_terms(keep, fixed), adjusted)
    layout.require_lower_terms(kept, "keep")

    factors = [name for name in columns_of(fixed + listed) if name not in measured]
    options = {
        "subject": subject,
        "random": [*map(term_name, without(listed, subjects))],
        "covariates": [term_name((name,)) for name in measured],
        "keep": [*map(term_name, without(kept, adjusted))],
        "model_prior": model_prior,
    }
    columns, sample = read_sample(
        table, formula, numbers=[response, *measured], factors=factors, min_rows=3, options=options
    )
    rows = layout.read_factors(columns, sample.n, random_names)
    if subject is not None:
        listed += without(layout.subject_terms(rows, subject), listed)
    space = ModelSpace.of(without(fixed, kept), kept + listed, limit=_MOST_MODELS)
    prior = PriorOverModels.of(space, model_prior)
    return Anova(
        space, sample, prior, layout.summarise(columns, response, rows, fixed, listed), scales
    )


def _scales(fixed: float, random: float, covariate: float) -> Scales:
    names = "scale", "random_scale", "covariate_scale"
    return Scales(*map(check_scale, names, (fixed, random, covariate)))


class Anova(LinearComparison):
    """The result of `anova`.

    Attributes:
        random_terms: The random terms, which are in every model.
        scale, random_scale, covariate_scale: The prior scales.
    """

    def __init__(
        self,
        space: ModelSpace,
        sample: Sample,
        prior: PriorOverModels,
        design: Design,
        scales: Scales,
    ) -> None:
        log_bf, error = _log_bfs(space, design, scales, slice(None))
        if np.isnan(log_bf).any():
            first = int(np.isnan(log_bf).argmax())
            tested = [space[first]] if first else []
            raise NoAnswerError(
                f"the model {' + '.join([*tested, *space.common_names])} fits the response"
                " perfectly, or nearly, so there is no noise to weigh its terms against; check for"
                " copied rows, or a response that was computed from the factors"
            )
        super().__init__(space, sample, prior, log_bf, error)
        self._design = design
        self.random_terms = tuple(map(term_name, design.random_terms))
        self.scale, self.random_scale, self.covariate_scale = astuple(scales)

    def with_scale(
        self,
        scale: float | None = None,
        *,
        random_scale: float | None = None,
        covariate_scale: float | None = None,
    ) -> "Anova":
        """The same analysis with some prior scales changed, without reading the data again."""
        scales = _scales(
            self.scale if scale is None else scale,
            self.random_scale if random_scale is None else random_scale,
            self.covariate_scale if covariate_scale is None else covariate_scale,
        )
        return Anova(self._space, self._sample, self._prior, self._design, scales)

    def _weigh_some(self, models: list[int], scale: float) -> tuple[Array, Array]:
        scales = Scales(scale, self.random_scale, self.covariate_scale)
        return _log_bfs(self._space, self._design, scales, models)

    def describe(self) -> Document:
        cells = self._design.cells
        scales = [
            (self.scale, "fixed", set(cells.codes) - cells.random),
            (self.random_scale, "random", self.random_terms),
            (self.covariate_scale, "covariates", self._design.covariate_terms),
        ]
        levels = [f"{term_name((name,))} ({count:,})" for name, count in cells.n_levels.items()]
        within = layout.within_subjects(cells, self.options["subject"])
        facts = [
            ("Factors (levels)", ", ".join(levels)),
            ("Within subjects", ", ".join(term_name((name,)) for name in within)),
            ("Random terms", ", ".join(self.random_terms)),
            (
                "Prior scales",
                ", ".join(f"{kind} {format_number(r)}" for r, kind, used in scales if used),
            ),
        ]
        return self._describe("ANOVA", [fact for fact in facts if fact[1]])


@np.errstate(all="ignore")
def _log_bfs(
    space: ModelSpace, design: Design, scales: Scales, rows: slice | list[int]
) -> tuple[Array, Array]:
    kept = without(space.common, design.random_terms)
    fixed = space.terms + kept
    membership = np.pad(space.membership[rows], [(0, 0), (0, len(kept))], constant_values=True)
    strata = find_strata(design, fixed + design.random_terms)
    if strata and (answer := balanced_log_bfs(strata, membership, scales)):
        return answer
    if len(space) > _MOST_UNBALANCED_MODELS:
        raise InputError(
            f"these terms make {len(space):,} models, and the limit for an unbalanced design is"
            f" {_MOST_UNBALANCED_MODELS:,}. Use fewer terms, or put some in every model with keep="
        )
    models: list[list[Term]] = [[fixed[t] for t in np.flatnonzero(has)] for has in membership]
    return unbalanced_log_bfs(design, models, scales)
