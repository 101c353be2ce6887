"""A solver-neutral integer program: bounded variables, linear rows and objectives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import repeat
from math import gcd
from operator import le, mul
from typing import NamedTuple

from ..settings import SearchSettings
from .expressions import ZERO, Expression, Terms, Variable, build_constant


class Row(NamedTuple):
    """A linear constraint. A bound of None is infinite."""

    variables: list[Variable]
    coefficients: list[int] | None  # None: all ones
    lower: int | None
    upper: int | None

    def iter_terms(self) -> Iterator[tuple[Variable, int]]:
        """Yield each variable with its coefficient."""
        return zip(self.variables, self.coefficients or repeat(1), strict=False)


class DayVariables(NamedTuple):
    """The binary variables that describe one person's date."""

    cells: list[Variable]  # at most one of these is 1
    flags: list[Variable]


@dataclass
class Program:
    """Non-negative integer variables with `lower` and `upper` bounds, `rows` over them, and hints for the search."""

    lower: list[int] = field(default_factory=lambda: [0, 1])
    upper: list[int] = field(default_factory=lambda: [0, 1])
    rows: list[Row] = field(default_factory=list)
    branch_priority: dict[Variable, int] = field(default_factory=dict)  # highest first; 0 if absent
    local_row_count: int = 0  # the number of leading rows that encode rules; coverage and cost rows follow them
    search_settings: SearchSettings = field(default_factory=SearchSettings)
    max_effort_factor: float = 1  # the multiple of the effort that CP-SAT may use once it has an incumbent
    day_variables: list[list[DayVariables]] = field(default_factory=list)  # by person; only for branch and price
    # The variables that the cells determine, each as the largest of 0 and some expressions over earlier variables.
    definitions: dict[Variable, list[Expression]] = field(default_factory=dict)

    def add_variable(self, upper: int = 1) -> Variable:
        """Add a variable between 0 and `upper`."""
        self.lower.append(0)
        self.upper.append(upper)
        return len(self.upper) - 1

    def add_flags(self, count: int) -> list[Variable]:
        """Add `count` binary variables."""
        self.lower += [0] * count
        self.upper += [1] * count
        return list(range(len(self.upper) - count, len(self.upper)))

    def add_sum_variable(self, parts: list[Variable], upper: int, *, branch_priority: int) -> Variable:
        """Add a variable that equals the sum of `parts` and is at most `upper`, to branch on at `branch_priority`."""
        total = self.add_variable(upper)
        self.branch_priority[total] = branch_priority
        self.add_row({**dict.fromkeys(parts, 1), total: -1}, 0, 0)
        return total

    def define_sum(self, expression: Expression) -> Expression:
        """Return an expression with at most one variable that equals `expression`."""
        if len(expression.terms) < 2:
            return expression
        terms, constant, lower_bound, upper_bound = expression
        unit = gcd(constant - lower_bound, *terms.values())
        terms = {variable: weight // unit for variable, weight in terms.items()}
        total, offset = self.add_variable((upper_bound - lower_bound) // unit), (constant - lower_bound) // unit
        self.definitions[total] = [Expression(terms, offset, 0, self.upper[total])]
        self.add_row({**terms, total: -1}, -offset, -offset)
        return Expression({total: unit}, lower_bound, lower_bound, upper_bound)

    def define_maximum(self, expressions: Sequence[Expression]) -> Expression:
        """Return an expression that is at least 0 and each of `expressions`, and that a minimisation makes exact."""
        floor = max([0, *(expression.lower_bound for expression in expressions)])
        parts = [expression.add_constant(-floor) for expression in expressions if expression.upper_bound > floor]
        if not parts:
            return build_constant(floor) if floor else ZERO
        if len(parts) == 1 and parts[0].lower_bound == 0:
            return parts[0].add_constant(floor)
        unit = gcd(*(value for part in parts for value in (part.constant, *part.terms.values()))) or 1
        maximum = self.add_variable(max(part.upper_bound for part in parts) // unit)
        self.definitions[maximum] = parts = (
            [
                Expression(
                    {variable: weight // unit for variable, weight in terms.items()}, *(n // unit for n in numbers)
                )
                for terms, *numbers in parts
            ]
            if unit > 1
            else parts
        )
        for part in parts:
            self.add_row({**part.terms, maximum: -1}, upper=-part.constant)
        return Expression({maximum: unit}, floor, floor, floor + unit * self.upper[maximum])

    def apply_definitions(self, values: list[int]) -> list[int]:
        """Return a copy of `values` in which each variable of `definitions` has its exact value."""
        values = list(values)
        for variable, expressions in self.definitions.items():
            values[variable] = max(0, *(expression.compute_value(values) for expression in expressions))
        return values

    def add_upper_limit(self, expression: Expression, limit: int) -> None:
        """Require that `expression` is at most `limit`. A redundant row is omitted."""
        if expression.upper_bound > limit:
            terms = expression.terms
            if (unit := gcd(*terms.values()) or 1) > 1:
                terms = {variable: weight // unit for variable, weight in terms.items()}
            self.add_row(terms, upper=(limit - expression.constant) // unit)

    def add_row(self, terms: Terms, lower: int | None = None, upper: int | None = None) -> None:
        """Require that the sum of `terms` lies between `lower` and `upper`."""
        weights = list(terms.values())
        self.rows.append(Row(list(terms), None if weights.count(1) == len(weights) else weights, lower, upper))

    def copy_with_rows(self, rows: Sequence[Row]) -> Program:
        """Return a shallow copy with `rows` appended."""
        return replace(self, rows=[*self.rows, *rows])

    def cap_objective(self, objective: Expression, value: int) -> Program:
        """Return a shallow copy in which `objective` is at most `value`."""
        terms = objective.terms
        if objective.compute_value(self.lower) == value and all(weight > 0 for weight in terms.values()):
            uppers = [self.lower[variable] if variable in terms else upper for variable, upper in enumerate(self.upper)]
            return replace(self, upper=uppers)
        return self.copy_with_rows([Row(list(terms), list(terms.values()), None, value - objective.constant)])

    def is_feasible(self, values: list[int]) -> bool:
        """Return whether `values` satisfies every row and bound, in exact integers."""
        for variables, coefficients, lower, upper in self.rows:
            row_values = map(values.__getitem__, variables)
            total = sum(map(mul, coefficients, row_values, strict=False) if coefficients else row_values)
            if (lower is not None and total < lower) or (upper is not None and total > upper):
                return False
        return all(map(le, self.lower, values, strict=False)) and all(map(le, values, self.upper, strict=False))
