"""Minimise several objectives in lexicographic order, in as few solves as exact arithmetic allows."""

from collections.abc import Callable
from typing import NamedTuple

from ...world.reference import ProofMethod
from ..formulation.expressions import Expression, sum_expressions
from ..formulation.program import Program
from ..settings import CAPPED_LEVEL_SHARE
from .budget import Budget
from .search import minimize_objective

_MAX_WEIGHTED_RANGE = 2**43  # the LP works in floating point, and needs some of its 53 bits for rounding error

type Evaluator = Callable[[list[int]], list[int]]  # returns a solution's true value on each level


class LexicographicResult(NamedTuple):
    """The best solution found and the lower bounds proven."""

    values: list[int] | None
    bounds: list[int]  # on each level, given that the earlier levels are minimal; empty if the program is infeasible
    methods: set[ProofMethod]  # the methods that proved `bounds` or infeasibility
    first_level_methods: set[ProofMethod]  # the methods that proved `bounds[0]`


def minimize_levels(
    program: Program, levels: list[Expression], evaluate: Evaluator, budget: Budget
) -> LexicographicResult:
    """Minimise the objectives in `levels` over `program` within `budget`. `evaluate` ranks the solutions.

    The first level usually attains its lower bound, so the first attempt caps it there. That keeps its large weight out
    of the LP.
    """
    first_level, *other_levels = levels
    is_fixed = first_level.lower_bound == first_level.upper_bound
    values, bounds, methods, _ = _minimize_groups(
        program.cap_objective(first_level, first_level.lower_bound),
        other_levels,
        lambda solution: evaluate(solution)[1:],
        budget.allocate_share(1 if is_fixed else CAPPED_LEVEL_SHARE),
    )
    if values is not None or is_fixed:
        return LexicographicResult(values, [first_level.lower_bound, *bounds] if bounds else [], methods, set())
    if bounds:  # the attempt ran out of budget, and proved nothing
        return _minimize_groups(program, levels, evaluate, budget)
    first_level = first_level._replace(lower_bound=first_level.lower_bound + 1)
    result = _minimize_groups(program, [first_level, *other_levels], evaluate, budget)
    return result._replace(methods=result.methods | methods, first_level_methods=result.first_level_methods | methods)


def _minimize_groups(
    program: Program, levels: list[Expression], evaluate: Evaluator, budget: Budget
) -> LexicographicResult:
    """Minimise one weighted group of `levels` after another, and stop at the first level that stays unproven."""
    incumbent: list[int] | None = None
    bounds: list[int] = []
    methods: list[ProofMethod] = []
    while True:
        group = _select_group(levels[len(bounds) :])
        values, bound, method = minimize_objective(program, _combine_levels(group), budget)
        methods.append(method)
        if bound is None:
            if incumbent is not None:
                raise RuntimeError(f"{method} reports a program infeasible that has a solution")
            return LexicographicResult(None, [], {method}, {method})
        if values is not None and (incumbent is None or evaluate(values) < evaluate(incumbent)):
            incumbent = values
        level_values = [] if incumbent is None else evaluate(incumbent)
        group_bounds = _split_bound(group, bound, level_values[len(bounds) :])
        bounds += group_bounds
        if len(bounds) == len(levels) or bounds != level_values[: len(bounds)]:
            break
        for level, minimum in zip(group, group_bounds, strict=True):
            program = program.cap_objective(level, minimum)
    bounds += [level.lower_bound for level in levels[len(bounds) :]]
    return LexicographicResult(incumbent, bounds, set(methods), {methods[0]})


def _select_group(levels: list[Expression]) -> list[Expression]:
    """Return the longest prefix of `levels` that fits into one weighted objective."""
    value_range = 1
    for count, level in enumerate(levels):
        value_range *= max(level.upper_bound, -level.lower_bound) + 1
        if count and value_range > _MAX_WEIGHTED_RANGE:
            return levels[:count]
    return levels


def _combine_levels(levels: list[Expression]) -> Expression:
    """Return the objective whose mixed-radix digits are the `levels`, each measured from its lower bound."""
    digits, weight = [], 1
    for terms, constant, lower_bound, upper_bound in reversed(levels):
        scaled_terms = {variable: weight * coefficient for variable, coefficient in terms.items()}
        digits.append(
            Expression(scaled_terms, weight * (constant - lower_bound), 0, weight * (upper_bound - lower_bound))
        )
        weight *= upper_bound - lower_bound + 1
    return sum_expressions(digits)


def _split_bound(levels: list[Expression], bound: int, level_values: list[int]) -> list[int]:
    """Split `bound` on the combined objective into one bound for each of `levels`.

    A digit is a valid bound only if the incumbent attains all earlier digits. `level_values` holds the incumbent's
    values, and is empty if there is no incumbent.
    """
    digits: list[int] = []
    for level in reversed(levels):
        bound, digit = divmod(bound, level.upper_bound - level.lower_bound + 1)
        digits.insert(0, level.lower_bound + digit)
    for index, digit in enumerate(digits):
        if not level_values or digit != level_values[index]:
            return digits[: index + 1] + [level.lower_bound for level in levels[index + 1 :]]
    return digits
