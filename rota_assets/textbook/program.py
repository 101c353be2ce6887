"""The textbook model's integer program: bounded variables, linear rows and linear expressions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

type Terms = dict[int, int]  # coefficients, by variable index


def _sum_terms(terms: Terms, values: list[int]) -> int:
    return sum(weight * values[variable] for variable, weight in terms.items())


class Expression(NamedTuple):
    """A linear function of the variables, whose absolute value is at most `max_magnitude` for any roster."""

    terms: Terms
    constant: int
    max_magnitude: int

    def compute_value(self, values: list[int]) -> int:
        """Return the value at `values`, which is indexed by variable."""
        return self.constant + _sum_terms(self.terms, values)

    def scale_terms(self, factor: int) -> Expression:
        """Return this expression multiplied by `factor`."""
        terms = {variable: factor * weight for variable, weight in self.terms.items()}
        return Expression(terms, factor * self.constant, abs(factor) * self.max_magnitude)


def sum_expressions(parts: Sequence[Expression]) -> Expression:
    """Return the sum of `parts`, without zero coefficients."""
    totals: Counter[int] = Counter()
    for part in parts:
        totals.update(part.terms)
    terms = {variable: weight for variable, weight in totals.items() if weight}
    return Expression(terms, sum(part.constant for part in parts), sum(part.max_magnitude for part in parts))


@dataclass
class Program:
    """Integer variables with (lower, upper) bounds, and rows of (terms, lower, upper).

    `unit_weights` has the price of each variable that counts units of a soft rule.
    """

    bounds: list[tuple[int, int]] = field(default_factory=list)
    rows: list[tuple[Terms, float, float]] = field(default_factory=list)
    unit_weights: Terms = field(default_factory=dict)

    def add_variable(self, lower: int = 0, upper: int = 1) -> int:
        """Add a variable between `lower` and `upper`, and return its index."""
        self.bounds.append((lower, upper))
        return len(self.bounds) - 1

    def add_row(self, terms: Terms, lower: float = -inf, upper: float = inf) -> None:
        """Require that the sum of `terms` lies between `lower` and `upper`."""
        self.rows.append((terms, lower, upper))

    def add_units(self, weight: int | None, max_units: int) -> Terms:
        """Return the term that lets a row exceed its upper bound by up to `max_units`, at `weight` for each.

        A `weight` of None makes the row hard, and gives no term.
        """
        if weight is None:
            return {}
        variable = self.add_variable(0, max_units)
        self.unit_weights[variable] = weight
        return {variable: -1}

    def add_limit(self, terms: Terms, limit: int, weight: int | None = None, max_units: int | None = None) -> None:
        """Require that the sum of `terms` is at most `limit`, or price each unit above it at `weight`.

        `max_units` bounds the excess where the variables' own bounds overestimate it.
        """
        free_terms, max_sum = {}, 0
        for variable, coefficient in terms.items():
            lower, upper = self.bounds[variable]
            if lower == upper:
                limit -= coefficient * lower
            else:
                free_terms[variable] = coefficient
                max_sum += coefficient * (upper if coefficient > 0 else lower)
        if max_sum > limit:
            self.add_row(free_terms | self.add_units(weight, max_units or max_sum - limit), upper=limit)

    def add_excused_limit(
        self, terms: Terms, limit: int, weight: int | None = None, max_units: int | None = None
    ) -> None:
        """Like `add_limit` for positive `terms`, but an excess that the past alone has is excused."""
        self.add_limit(terms, max(limit, self.compute_past_sum(terms)), weight, max_units)

    def compute_past_sum(self, terms: Terms) -> int:
        """Return the sum of `terms` with only the past worked, which is at the variables' lower bounds."""
        return sum(coefficient * self.bounds[variable][0] for variable, coefficient in terms.items())

    def build_expression(self, terms: Terms) -> Expression:
        """Return the sum of the non-negative `terms`, with the magnitude that the variables' bounds give."""
        return Expression(terms, 0, sum(weight * self.bounds[variable][1] for variable, weight in terms.items()))

    def is_feasible(self, values: list[int]) -> bool:
        """Return whether `values` satisfies every row, in exact integers."""
        return all(lower <= _sum_terms(terms, values) <= upper for terms, lower, upper in self.rows)

    def cap_expression(self, expression: Expression, limit: int) -> Program:
        """Return a copy in which `expression` is at most `limit`."""
        return Program(self.bounds, [*self.rows, (expression.terms, -inf, limit - expression.constant)])
