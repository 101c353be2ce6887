"""Linear expressions with known bounds, which rules limit and objectives minimise."""

from collections.abc import Iterable, Sequence
from operator import mul
from typing import NamedTuple

type Variable = int
type Terms = dict[Variable, int]  # coefficients

# Variables 0 and 1 are fixed at those values, so that encoders can treat fixed cells and free cells alike.
NEVER: Variable = 0
ALWAYS: Variable = 1


class Expression(NamedTuple):
    """A linear function of the variables. Its minimum for any fixed roster lies between the two bounds."""

    terms: Terms
    constant: int
    lower_bound: int
    upper_bound: int

    def compute_value(self, values: list[int]) -> int:
        """Return the value at `values`, which is indexed by variable."""
        return self.constant + sum(map(mul, self.terms.values(), map(values.__getitem__, self.terms), strict=False))

    def scale_terms(self, factor: int) -> Expression:
        """Return `factor` times this expression."""
        terms = {variable: factor * weight for variable, weight in self.terms.items()} if factor else {}
        return Expression(
            terms, factor * self.constant, *sorted((factor * self.lower_bound, factor * self.upper_bound))
        )

    def negate_terms(self) -> Expression:
        """Return the expression whose minimum is this one's maximum."""
        return self.scale_terms(-1)

    def add_constant(self, value: int) -> Expression:
        """Return this expression plus `value`."""
        return Expression(self.terms, self.constant + value, self.lower_bound + value, self.upper_bound + value)


def build_constant(value: int) -> Expression:
    """Return the expression that always equals `value`."""
    return Expression({}, value, value, value)


ZERO, ONE = build_constant(0), build_constant(1)


def build_indicator(cells: Iterable[Variable]) -> Expression:
    """Return the sum of `cells`, of which at most one can be 1, such as the cells of one person on one date."""
    terms = dict.fromkeys(filter(None, cells), 1)
    return ONE if ALWAYS in terms else Expression(terms, 0, 0, 1) if terms else ZERO


def sum_expressions(parts: Sequence[Expression]) -> Expression:
    """Return the sum of `parts`, without zero coefficients."""
    terms: Terms = {}
    constant = lower_bound = upper_bound = 0
    for part in parts:
        shared = {variable: terms[variable] + part.terms[variable] for variable in part.terms.keys() & terms.keys()}
        terms |= part.terms
        terms |= shared
        constant += part.constant
        lower_bound += part.lower_bound
        upper_bound += part.upper_bound
    terms = {variable: weight for variable, weight in terms.items() if weight}
    return Expression(terms, constant, lower_bound, upper_bound)
