"""The root node of branch and price: compile the diagrams, solve the LP relaxation and dive for an incumbent."""

from typing import NamedTuple

import numpy as np

from ...formulation.program import DayVariables
from ...settings import BRANCH_AND_PRICE
from ..budget import Budget
from ..dive import run_dive
from .arrays import IntArray
from .column_generation import ColumnGenerator
from .compilation import TIME_PER_LAYER, compile_diagrams
from .completion import complete_solution
from .decomposition import DecomposedProgram
from .incumbent import Incumbent
from .lagrangian import Lagrangian, PricingResult
from .pattern_dive import PatternDive
from .pricing import ChoiceIndex, PricingGraph, build_pricing_graph
from .subgradient import estimate_duals

# Estimates of a whole root node, which decide whether it fits into the budget.
_TIME_PER_SQUARED_ROW = 3e-5
_LAYERS_PER_DAY = 8

_TIME_PER_SUBPROBLEM = 1e-3
_TIME_PER_SUBPROBLEM_ENTRY = 1e-6
_TIME_PER_PARENT_ENTRY = 2e-8


class RootNode(NamedTuple):
    """The state from which the tree search starts."""

    generator: ColumnGenerator
    graph: PricingGraph
    pricing: PricingResult
    is_lp_feasible: bool  # if False, the program is probably infeasible


def solve_root_node(
    problem: DecomposedProgram, incumbent: Incumbent, budget: Budget, *, can_restrict: bool = True
) -> RootNode | None:
    """Solve the root node of `problem` and submit its solution to `incumbent`. Return None if `budget` is too small.

    With `can_restrict`, a subproblem over fewer cells replaces the dive if the master's patterns violate local rows.
    """
    row_count = np.count_nonzero(problem.row_owners < 0) + problem.person_count
    layer_count = problem.person_count * problem.day_count * _LAYERS_PER_DAY
    has_master = row_count**2 * _TIME_PER_SQUARED_ROW <= budget.remaining
    # Without a master, the patterns of the subgradient method are useful only where the rules are soft.
    can_sweep = can_restrict and problem.is_soft_row.any()
    if layer_count * TIME_PER_LAYER > budget.remaining or not (has_master or can_sweep):
        return None
    settings, cutoff = BRANCH_AND_PRICE, incumbent.cost
    diagrams, is_compiled, _ = compilation = compile_diagrams(
        problem, budget.allocate_share(settings.compilation_share)
    )
    choices = ChoiceIndex(compilation)
    lagrangian = Lagrangian(problem, np.flatnonzero(~is_compiled), choices)
    graph = build_pricing_graph(diagrams, choices)
    domain = lagrangian.build_domain(problem.lower, problem.upper)
    generator = ColumnGenerator(lagrangian, domain)
    duals, initial_patterns = estimate_duals(
        lagrangian, graph, domain, cutoff, budget.allocate_share(settings.subgradient_share)
    )
    if not has_master:
        pricing = lagrangian.solve_pricing(duals, graph, domain, budget)
        values = _sweep_dates(
            problem, generator.build_values(pricing.patterns), budget.allocate_share(settings.dive_share)
        )
        _submit_values(problem, values, incumbent, budget)
        return RootNode(generator, graph, pricing, is_lp_feasible=False)
    for patterns in initial_patterns:
        generator.master.add_patterns(np.arange(problem.person_count), patterns)
    pricing, solution = generator.solve_node(
        graph, domain, duals, cutoff, budget.allocate_share(settings.column_generation_share)
    )

    if solution and can_restrict and not lagrangian.check_local_rows(solution.owners, solution.patterns).all():
        # A dive would violate the local rows that the diagrams omit. Diagrams over fewer cells can include them.
        used = set(
            choices.list_variables(generator.master.get_recent_patterns(settings.recent_solve_count))[1].tolist()
        )
        day_variables = [
            [DayVariables([cell for cell in cells if cell in used], flags) for cells, flags in days]
            for days in problem.day_variables
        ]
        free_variables = np.union1d(problem.find_free_variables(day_variables), problem.master_variables)
        solve_subproblem(problem, day_variables, free_variables, problem.lower, incumbent, budget)
    elif solution:
        # Soft rows in the master keep its solution fractional, which makes a dive slow.
        prefers_lns = (
            np.count_nonzero(problem.is_soft_row & ~is_compiled) > problem.person_count
            and problem.person_count * problem.day_count <= settings.short_dive_size
        )
        dive_budget = budget.allocate_share(
            settings.short_dive_share if prefers_lns and can_restrict else settings.dive_share
        )
        state = PatternDive(generator, graph, domain, pricing.duals, solution, cutoff, dive_budget)
        run_dive(state, dive_budget)
        if not state.is_pruned:
            _submit_values(problem, generator.round_solution(state.solution), incumbent, budget)
    return RootNode(generator, graph, pricing, is_lp_feasible=solution is not None and not solution.uses_artificials)


def _submit_values(problem: DecomposedProgram, values: IntArray, incumbent: Incumbent, budget: Budget) -> None:
    """Submit `values` to `incumbent`, after completing them if they are infeasible."""
    if problem.is_feasible(values):
        incumbent.submit_solution(values)
    else:
        incumbent.submit_solution(complete_solution(problem, values, problem.find_infeasible_people(values), budget))


def _sweep_dates(problem: DecomposedProgram, values: IntArray, budget: Budget) -> IntArray:
    """Return `values`, which may violate linking rows, after solving all people again on each window of dates."""
    settings = BRANCH_AND_PRICE
    day_count = settings.lns_days * (2 if problem.person_count * settings.lns_days <= settings.lns_size else 1)
    for first_day in range(0, problem.day_count, day_count):
        day_variables = [days[first_day : first_day + day_count] for days in problem.day_variables]
        # A window seldom needs all of its time, so it gets more than an equal share.
        window_budget = budget.allocate_share(min(2 * day_count / (problem.day_count - first_day), 1))
        result = _solve_neighbourhood(
            problem, day_variables, problem.find_free_variables(day_variables), values, None, window_budget
        )
        values = values if result is None else result
    return values


def solve_subproblem(
    problem: DecomposedProgram,
    day_variables: list[list[DayVariables]],
    free_variables: IntArray,
    values: IntArray,
    incumbent: Incumbent,
    budget: Budget,
) -> None:
    """Solve the root node of `problem` over `free_variables` only, with the other variables fixed at `values`.

    `day_variables` groups the free variables by person and date. A solution that is no worse than `incumbent` is
    submitted to it, and the work is charged to `budget`.
    """
    incumbent.submit_solution(
        _solve_neighbourhood(problem, day_variables, free_variables, values, incumbent.cost, budget)
    )


def _solve_neighbourhood(
    problem: DecomposedProgram,
    day_variables: list[list[DayVariables]],
    free_variables: IntArray,
    values: IntArray,
    max_cost: int | None,
    budget: Budget,
) -> IntArray | None:
    """Return `values` with a new solution for `free_variables` that costs at most `max_cost`, or None."""
    subproblem = DecomposedProgram(*problem.extract_subproblem(free_variables, values, day_variables))
    budget.charge_time(
        _TIME_PER_SUBPROBLEM
        + len(subproblem.entry_rows) * _TIME_PER_SUBPROBLEM_ENTRY
        + len(problem.entry_rows) * _TIME_PER_PARENT_ENTRY
    )
    fixed_cost = problem.compute_value(values) - subproblem.compute_value(values[free_variables])
    incumbent = Incumbent(
        subproblem, 1 + (subproblem.objective.upper_bound if max_cost is None else max_cost - fixed_cost)
    )
    solve_root_node(subproblem, incumbent, budget, can_restrict=False)
    if incumbent.values is None:
        return None
    values = values.copy()
    values[free_variables] = incumbent.values
    return values
