"""The arithmetic of one prior and one likelihood, written out."""

from functools import cached_property

import numpy as np

from bayesbox import likelihoods as L
from bayesbox.checks import Array
from bayesbox.display.document import Block, Equation, Table
from bayesbox.display.numbers import (
    ELLIPSIS,
    abridged,
    format_distinct,
    format_from_log,
    format_number,
    shown_rows,
)
from bayesbox.distributions import Distribution
from bayesbox.evidence.marginal import condition, log_likelihoods
from bayesbox.inference.domain import within_domain
from bayesbox.inference.posterior import Belief
from bayesbox.likelihoods.base import Likelihood
from bayesbox.numerics.kernel import points_at
from bayesbox.numerics.parts import Parts
from bayesbox.numerics.special import log_sum

_LEVELS = [0.025, 0.25, 0.5, 0.75, 0.975]
_MOST_TERMS = 8


class Working:
    """The terms are the prior's atoms one by one, and then its density as a whole."""

    @np.errstate(all="ignore")
    def __init__(self, prior: Distribution, likelihood: Likelihood) -> None:
        self.prior, self.likelihood = prior, likelihood
        parts = within_domain(prior, likelihood)
        self.atoms, self.log_priors, self.log_likelihoods = parts.atoms, np.empty(0), np.empty(0)
        if self.atoms:
            self.log_priors = self.atoms.log_weights.array
            self.log_likelihoods = log_likelihoods(self.atoms, likelihood.curve)
        self.log_products = _product(self.log_priors, self.log_likelihoods)
        self.pieces = tuple(piece for piece in parts.pieces if piece.log_mass > -np.inf)
        self.has_density = bool(self.pieces)

    @cached_property
    def _density(self) -> tuple[float, Array]:
        """The log of the integral of density × likelihood, and a few θ that matter to it."""
        posterior, evidence = condition(Parts(None, self.pieces), self.likelihood.curve)
        log_integral = float(evidence.log_marginal)
        if log_integral == -np.inf:
            return log_integral, np.empty(0)
        quantiles = np.unique(Belief(posterior, "").ppf(_LEVELS))
        # Round values let a reader check a row by hand.
        step = np.diff(quantiles).min(initial=max(abs(quantiles[0]), 1e-300))
        rounded = np.array([round(x, int(-np.log10(step) + 1.5)) for x in quantiles.tolist()])
        is_usable = np.isfinite(self.prior.logpdf(rounded))
        return log_integral, np.where(is_usable, rounded, quantiles)

    def prior_total(self) -> Equation:
        masses = [log_sum(np.array([x.log_mass for x in self.pieces]))] if self.pieces else []
        logs = np.concatenate([self.log_priors, masses])
        return Equation(f"{self._sum_of('P(θ)', 'p(θ)')} = {written_sum(logs, log_sum(logs))}")

    def marginal(self, log_marginal: float) -> Equation:
        logs = np.append(self.log_products, [self._density[0]] if self.pieces else [])
        symbols = self._sum_of("P(θ) × p(data | θ)", "p(θ) × p(data | θ)")
        return Equation(f"p(data) = {symbols}\n= {written_sum(logs, log_marginal)}")

    def _sum_of(self, at_atoms: str, in_density: str) -> str:
        terms = [f"Σ {at_atoms}"] if self.atoms else []
        return " + ".join([*terms, f"∫ {in_density} dθ"] if self.has_density else terms)

    @np.errstate(all="ignore")
    def products(self) -> list[Block]:
        blocks: list[Block] = []
        if self.atoms:
            logs = self.log_priors, self.log_likelihoods, self.log_products
            headers = ["hypothesis", "prior", "likelihood", "product"]
            blocks.append(Table(headers, self._atom_rows(*logs)))
        if self.pieces and (x := self._density[1]).size:
            ends = [end for piece in self.pieces for end in (piece.lower, piece.upper)]
            lower, upper = (format_number(float(f(ends))).replace("inf", "∞") for f in (min, max))
            headers = ["θ", "prior density", "likelihood", "product"]
            blocks += [
                f"The density gives a product at every θ from {lower} to {upper}. Here are a few:",
                Table(headers, _rows(_in_full(x), *self._density_logs(x))),
            ]
        return blocks

    @np.errstate(all="ignore")
    def quotients(self, log_marginal: float) -> Table:
        rows = self._atom_rows(self.log_products, self.log_products - log_marginal)
        if not self.pieces:
            totals = ["total", format_from_log(log_marginal), "1"]
            return Table(["hypothesis", "product", "posterior"], rows, totals)
        x = self._density[1]
        names, products = _in_full(x), self._density_logs(x)[2]
        if self.atoms:
            rows = [[f"exactly {row[0]}", *row[1:]] if row[0] != ELLIPSIS else row for row in rows]
            names = [f"density at {name}" for name in names]
        rows += _rows(names, products, products - log_marginal)
        return Table(["θ", "product", "posterior" if self.atoms else "posterior density"], rows)

    def _density_logs(self, x: Array) -> tuple[Array, Array, Array]:
        prior, likelihood = self.prior.logpdf(x), self.likelihood.curve.log_at(points_at(x))
        return prior, likelihood, _product(prior, likelihood)

    def _atom_rows(self, *columns: Array) -> list[list[str]]:
        """Of many atoms, those at the ends and about the largest product."""
        if not self.atoms:
            return []
        count, best = len(self.log_products), int(self.log_products.argmax())
        shown = shown_rows(count, keep=range(max(best - 2, 0), min(best + 3, count)), limit=12)
        if self.atoms.labels is None:
            names = format_distinct(self.atoms.values.array[shown])
        else:
            names = [str(self.atoms.labels[row]) for row in shown]
        rows = dict(zip(shown, _rows(names, *(c[shown] for c in columns)), strict=True))
        return [*map(list, abridged(count, rows.__getitem__, keep=shown, limit=12))]


def _product(log_prior: Array, log_likelihood: Array) -> Array:
    return np.where(log_prior > -np.inf, log_prior + log_likelihood, -np.inf)


def _in_full(values: Array) -> list[str]:
    return [f"{value:z.15g}" for value in values]


def _rows(names: list[str], *logs: Array) -> list[list[str]]:
    return [[name, *map(format_from_log, row)] for name, *row in zip(names, *logs, strict=True)]


def written_sum(log_terms: Array, log_total: Array | float) -> str:
    """Terms and their total, from their logs. A long sum shows its ends.

    >>> written_sum(np.log([0.25, 0.75]), 0.0), written_sum(np.zeros(100), np.log(100))
    ('0.25 + 0.75 = 1', '1 + 1 + … + 1 = 100')
    """
    total = format_from_log(float(log_total))
    if len(log_terms) == 1:
        return total
    if len(log_terms) <= _MOST_TERMS:
        return f"{' + '.join(map(format_from_log, log_terms))} = {total}"
    first, second, last = map(format_from_log, log_terms[[0, 1, -1]])
    return f"{first} + {second} + {ELLIPSIS} + {last} = {total}"


def likelihood_equation(data: Likelihood) -> list[Equation]:
    formula = _formula(data)
    return [Equation(f"p(data | θ) = {formula}")] if formula else []


def _formula(data: Likelihood) -> str:
    """The likelihood with its own numbers, if it is one that can be checked by hand."""
    match data:
        case L.Bernoulli() | L.Binomial():
            k, n = int(data.successes), int(data.trials)
            powers = f"θ^{k} × (1 − θ)^{n - k}"
            return f"choose({n}, {k}) × {powers}" if isinstance(data, L.Binomial) else powers
        case L.Poisson():
            k, mean = int(data.count), "θ" if data.exposure == 1 else f"({data.exposure:.8g} θ)"
            return f"{mean}^{k} × exp(−{mean.strip('()')}) / {k}!"
        case L.Exponential():
            return f"θ^{int(data.events)} × exp(−{data.time:.8g} θ)"
        case L.NormalEstimate():
            x, se = f"{data.estimate:.12g}", f"{data.se:.8g}"
            return f"exp(−(({x} − θ) / {se})^2 / 2) / ({se} × (2 π)^0.5)"
    return ""
