"""Minimise one objective: an LP-based search gives an incumbent and a bound, and CP-SAT closes the remaining gap."""

from ..formulation.expressions import Expression
from ..formulation.program import Program
from ..settings import BRANCH_AND_PRICE, ROOT_NODE_SHARE
from . import cpsat
from .budget import Budget
from .outcome import Outcome
from .root_node import solve_root_node


def minimize_objective(program: Program, objective: Expression, budget: Budget) -> Outcome:
    """Minimise `objective` over `program` within `budget`, by branch and price if the program has `day_variables`."""
    outcome = (_search_patterns if program.day_variables else _search_cells)(program, objective, budget)
    return outcome._replace(method="variable_bounds") if outcome.bound == objective.lower_bound else outcome


def _search_patterns(program: Program, objective: Expression, budget: Budget) -> Outcome:
    from .branch_and_price.search import run_branch_and_price  # imported late, because only this search needs NumPy

    min_fallback_time = budget.remaining * BRANCH_AND_PRICE.min_fallback_share
    first = run_branch_and_price(program, objective, budget)
    value = None if first.values is None else objective.compute_value(first.values)
    if first.bound is None or first.bound == value or budget.remaining <= min_fallback_time:
        return first
    if value is None:
        return _combine_outcomes(first, _search_cells(program, objective, budget), None)
    return _combine_outcomes(first, cpsat.solve_with_cpsat(program, objective, budget, value - 1), value)


def _search_cells(program: Program, objective: Expression, budget: Budget) -> Outcome:
    extended_limit, root_budget = budget.remaining * program.max_effort_factor, budget.allocate_share(ROOT_NODE_SHARE)
    incumbent, dual_bound = solve_root_node(program, objective, root_budget)
    first = Outcome(incumbent, dual_bound.value, "lp_bound")
    if incumbent is None:
        return _combine_outcomes(first, cpsat.solve_with_cpsat(dual_bound.program, objective, budget), None)

    value = objective.compute_value(incumbent)
    if max(dual_bound.value, objective.lower_bound) >= value:
        return first._replace(bound=value)
    extended_budget = Budget(extended_limit - root_budget.spent, budget)
    second = cpsat.solve_with_cpsat(dual_bound.fix_variables(value - 1), objective, extended_budget, value - 1)
    return _combine_outcomes(first, second, value)


def _combine_outcomes(first: Outcome, second: Outcome, first_value: int | None) -> Outcome:
    """Combine two outcomes. `second` searched only below `first_value`, the value of the solution in `first`."""
    values = second.values or first.values
    if second.bound is None:
        return Outcome(values, first_value, second.method)
    return (first if first.bound is not None and first.bound > second.bound else second)._replace(values=values)
