"""From an ANOVA's formula, options and data to its terms and cells."""

from collections.abc import Sequence

import numpy as np

from bayesbox.analyses.linear.blocks import MOST_COLUMNS
from bayesbox.analyses.linear.design import Design, Factors, pool, subsets
from bayesbox.analyses.linear.space import without
from bayesbox.analyses.linear.terms import Term, columns_of, term_name
from bayesbox.analyses.linear.variables import refuse_collinear, standardise
from bayesbox.checks import Array
from bayesbox.errors import InputError
from bayesbox.tabular import Columns


def random_factors(
    fixed: Sequence[Term], random: Sequence[Term], covariates: Sequence[str]
) -> frozenset[str]:
    """The columns that only random terms use."""
    for term in random:
        if set(term) & set(covariates):
            raise InputError(
                f"random terms must be made of factors, but {term_name(term)} has a covariate"
            )
        if set(term) <= set(columns_of(fixed)):
            raise InputError(
                f"the random term {term_name(term)} needs a factor that no fixed term uses; move"
                " every term with a random factor from the formula to random= instead"
            )
    return frozenset(columns_of(random)) - set(columns_of(fixed))


def require_lower_terms(terms: Sequence[Term], where: str) -> None:
    for term in terms:
        lower = [term[:i] + term[i + 1 :] for i in range(len(term)) if len(term) > 1]
        if missing := without(lower, terms):
            raise InputError(
                f"an interaction enters only with its lower terms, but {where} has"
                f" {term_name(term)} without {term_name(missing[0])}; add it, or write * for :"
            )


def read_factors(columns: Columns, n: int, random: frozenset[str]) -> Factors:
    for name, factor in columns.factors.items():
        levels = factor.levels
        if len(levels) < 2:
            raise InputError(
                f"a factor must have at least two levels, but {name!r} has only {levels[0]!r} in"
                f" the {n} rows used; leave it out"
            )
        if (
            name not in random
            and len(levels) > max(n / 2, 3)
            and isinstance(levels[0], int | float)
        ):
            raise InputError(
                f"as a factor, the numeric column {name!r} has {len(levels)} levels in {n} rows."
                f" If it is a measurement, pass covariates=[{name!r}]; if its numbers are labels,"
                " convert them to text"
            )
    codes = {name: factor.codes for name, factor in columns.factors.items()}
    return Factors(n, codes, {name: len(f.levels) for name, f in columns.factors.items()}, random)


def within_subjects(rows: Factors, subject: str | None) -> list[str]:
    """The fixed factors that vary for any subject."""
    if subject is None:
        return []
    fixed = [name for name in rows.codes if name not in rows.random]
    return [x for x in fixed if rows.classes([subject, x])[1].size > rows.n_levels[subject]]


def subject_terms(rows: Factors, subject: str) -> list[Term]:
    """An intercept for each subject, and a slope for each term that varies within subjects.

    The highest slope is left out if no subject repeats a cell, since it is then just the noise
    (van den Bergh, Wagenmakers & Aust 2023).
    """
    if rows.n_levels[subject] == rows.size:
        raise InputError(
            f"subject={subject!r} has a different value in every row, so nothing is repeated;"
            " leave it out, or give the data in long form, with a row for each measurement"
        )
    within = within_subjects(rows, subject)
    slopes = subsets(within)
    if rows.classes([subject, *within])[1].size == rows.size:
        slopes.pop()
    return [(*slope, subject) for slope in slopes]


def summarise(
    columns: Columns, response: str, rows: Factors, fixed: Sequence[Term], random: Sequence[Term]
) -> Design:
    y = standardise(columns, response)
    numbers = {x: standardise(columns, x).values for x in columns.numbers if x != response}
    values, covariate_terms = y.values[:, None], {}
    if sloped := [term for term in fixed if set(term) & set(numbers)]:
        widths = [
            rows.width(tuple(name for name in term if name not in numbers)) for term in sloped
        ]
        if sum(widths) > (most := min(rows.size - 2, MOST_COLUMNS)):
            raise InputError(
                f"the covariate terms have {sum(widths):,} columns, and with {rows.size:,} complete"
                f" rows the limit is {most:,}; use fewer covariate terms"
            )
        basis, triangle = np.linalg.qr(np.hstack([_slopes(term, rows, numbers) for term in sloped]))
        refuse_collinear(triangle, np.repeat([term_name(term) for term in sloped], widths).tolist())
        covariate_terms = dict(
            zip(sloped, np.hsplit(triangle, np.cumsum(widths)[:-1]), strict=True)
        )
        values = np.hstack([basis, values])
    labels, first = rows.classes(rows.codes)
    counts, means, scatter = pool(values, np.ones(rows.size), labels)
    cells = rows.take(first)
    return Design(cells, counts, means, scatter, tuple(random), covariate_terms, y.rounding)


def _slopes(term: Term, rows: Factors, covariates: dict[str, Array]) -> Array:
    """A covariate term's columns, centred, and of length 1 unless they vanish."""
    product = np.prod([covariates[name] for name in term if name in covariates], axis=0)
    columns = (
        rows.columns(tuple(name for name in term if name not in covariates)) * product[:, None]
    )
    scaled: Array = (columns - columns.mean(axis=0)) / (np.linalg.norm(columns, axis=0) + 1e-300)
    return scaled
