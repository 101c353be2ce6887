"""Find a task's reference, baseline and direct fix, and record what is proven about them."""

from collections import Counter
from math import inf
from typing import get_args

from msgspec.structs import replace

from ..world.reference import PRICED_OBJECTIVE, REPAIR_OBJECTIVE, ProofMethod, Reference
from ..world.roster import Measures, Roster
from ..world.task import Task, TaskKind
from .formulation.expressions import Expression
from .formulation.model import Model
from .formulation.program import Row
from .optimization.budget import Budget
from .optimization.cpsat import solve_with_cpsat
from .optimization.lexicographic import LexicographicResult, minimize_levels
from .optimization.search import minimize_objective
from .ranking import (
    Candidate,
    Levels,
    Role,
    compute_levels,
    order_levels,
    rank_levels,
    select_candidate,
    store_candidate,
)
from .settings import MODEL_VERSION, build_solver_record

# The name of each kind's objective, and its rosters in search order. A repair starts with the baseline, because that
# search proves the minimum number of open places faster.
_SEARCHES = {
    TaskKind.PLAN: ("wage_cost", [Role.REFERENCE, Role.BASELINE]),
    TaskKind.PRICED: (PRICED_OBJECTIVE, [Role.REFERENCE]),
    TaskKind.REPAIR: (REPAIR_OBJECTIVE, [Role.BASELINE, Role.DIRECT_FIX, Role.REFERENCE]),
}


def solve(task: Task, effort: float, overrun: float = 1) -> Reference:
    """Return the record of the task's reference, its baseline and, for a repair, its direct fix.

    Parameters
    ----------
    task
        The task to solve.
    effort
        The limit in deterministic seconds. It applies to each roster separately.
    overrun
        The factor by which CP-SAT may exceed `effort` when its search is the last step of the proof for a plan. CP-SAT
        cannot resume a stopped search, so this is cheaper than a retry. If it does, the record states the larger limit.
    """
    model = Model(task)
    if task.kind is TaskKind.PLAN and not model.program.day_variables:
        model.program.max_effort_factor = overrun
    objective_name, roles = _SEARCHES[task.kind]
    budgets = {role: Budget(effort) for role in roles}
    results = _search_rosters(model, budgets)
    candidates = [
        Candidate(compute_levels(model, result.values), model.decode_roster(result.values))
        for result in results.values()
        if result.values
    ]
    has_overrun = candidates and any(budget.spent > effort for budget in budgets.values())
    record = Reference(
        status="UNKNOWN",
        objective=objective_name,
        solver=build_solver_record(effort * model.program.max_effort_factor if has_overrun else effort),
        model_version=MODEL_VERSION,
        deterministic_time=sum(budget.spent for budget in budgets.values()),
    )
    if not results[roles[0]].bounds:
        return replace(record, status="INFEASIBLE", proved_by=_format_methods(results[roles[0]].methods))
    if not candidates:
        return record

    for role, result in results.items():
        best = select_candidate(task.kind, role, candidates)
        is_proven = result.bounds == rank_levels(task.kind, role, best.levels)
        proved_by = _format_methods(result.methods) if is_proven else None
        record = store_candidate(record, role, best, "OPTIMAL" if is_proven else "FEASIBLE", proved_by)
    open_bound, cost_bound, _ = results[Role.REFERENCE].bounds
    return replace(
        record,
        best_objective_bound=cost_bound if open_bound == record.open else model.cost.lower_bound,
        open_bound=results[roles[-1]].bounds[0],
    )


def _search_rosters(model: Model, budgets: dict[Role, Budget]) -> dict[Role, LexicographicResult]:
    """Search for each role in the order of `budgets`. The later searches run only if the first finds a roster."""
    first_role, *other_roles = budgets
    results = {first_role: (first := _search_roster(model, first_role, model.open, budgets[first_role]))}
    if first.values is None:
        return results
    # The later searches reuse the first one's bound on the open places, and therefore the methods that proved it.
    min_open, levels = first.bounds[0], compute_levels(model, first.values)
    open_objective = model.open._replace(
        lower_bound=min_open, upper_bound=min_open if levels.open == min_open else model.open.upper_bound
    )
    for role in other_roles:
        # No roster has fewer edits than the quick fix has changes, so one that books no agency is the direct fix too.
        if role is Role.DIRECT_FIX and first.bounds == rank_levels(model.task.kind, role, levels):
            results[role] = first
            continue
        result = _search_roster(model, role, open_objective, budgets[role])
        if not result.bounds:
            raise RuntimeError(f"{_format_methods(result.methods)} reports a program infeasible that has a solution")
        results[role] = result._replace(methods=result.methods | first.first_level_methods)
    return results


def _search_roster(model: Model, role: Role, open_objective: Expression, budget: Budget) -> LexicographicResult:
    kind = model.task.kind
    if kind is TaskKind.PRICED:  # the cost is its only level
        values, bound, method = minimize_objective(model.program, model.cost, budget)
        return LexicographicResult(values, [] if bound is None else [0, bound, 0], {method}, set())
    levels = Levels(open_objective, model.cost, model.changes, model.base_cost, model.soft_cost, model.edits)

    def rank_solution(values: list[int]) -> list[int]:
        return rank_levels(kind, role, compute_levels(model, values))

    return minimize_levels(
        model.program, order_levels(kind, role, levels, Expression.negate_terms), rank_solution, budget
    )


def _format_methods(methods: set[ProofMethod]) -> str:
    """Join the names of `methods`. Every proof uses the variable bounds, so they are named only if they suffice."""
    names = [name for name in get_args(ProofMethod.__value__) if name in methods - {"variable_bounds"}]
    return "+".join(names) or "variable_bounds"


def evaluate_roster(task: Task, roster: Roster) -> Measures | None:
    """Return the values of the model's objectives for a fixed roster, or None if the model forbids the roster.

    Parameters
    ----------
    task
        The task whose model is built.
    roster
        A well-formed roster for `task`.
    """
    model = Model(task)
    assignments = Counter(
        (worker, model.timetable.get_slot(day, shift))
        for day, date in enumerate(model.timetable.dates)
        for shift, workers in roster[date].items()
        for worker in workers
    )
    program = model.program.copy_with_rows(
        [
            Row([cell], None, assignments[worker, slot], assignments[worker, slot])
            for worker, cells in model.workers
            for slot, cell in enumerate(cells)
            if cell or assignments[worker, slot]
        ]
    )
    # The soft cost can exceed 64 bits, so it comes from the definitions of its variables, which also give their rows.
    open_count, base_cost, changes = (
        solve_with_cpsat(program, objective, Budget(inf)).bound
        for objective in (model.open, model.base_cost, model.changes)
    )
    if open_count is None or base_cost is None or changes is None:
        return None
    return Measures(open_count, base_cost + model.compute_soft_cost(model.encode_roster(roster)), changes)
