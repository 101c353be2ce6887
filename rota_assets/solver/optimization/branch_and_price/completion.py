"""Complete infeasible values to a solution with CP-SAT, one person at a time and then one date at a time.

Under cover prices the master variables can satisfy every linking row, except for a minimum cover. A person's step may
miss that minimum at a high price, and the steps over dates restore it.
"""

from collections.abc import Iterable

import numpy as np

from ...formulation.expressions import Expression
from ...formulation.program import Program, Row
from ...settings import BRANCH_AND_PRICE
from .. import cpsat
from ..budget import Budget
from .arrays import FloatArray, IntArray
from .decomposition import DecomposedProgram

_TIME_PER_ENTRY = 1e-6


def complete_solution(
    problem: DecomposedProgram, values: IntArray, people: Iterable[int], budget: Budget
) -> IntArray | None:
    """Return `values` for `problem` with new patterns for `people`, minimum cover and optimal master variables.

    The result is None if `budget` runs out, or if a person or a date has no solution that is compatible with the rest.
    """
    values = values.copy()
    for person in people:
        free_variables = problem.find_free_variables([problem.day_variables[person]])
        program, objective = problem.extract_subproblem(free_variables, values)
        values[free_variables] = 0
        deficits = _compute_deficits(problem, values, problem.find_rows(free_variables))
        objective = _add_artificial_variables(program, objective, deficits, problem.max_cost)
        if not _solve_step(program, objective, values, free_variables, budget):
            return None
    linking_rows = np.flatnonzero(problem.row_owners < 0)
    for row in linking_rows[_compute_deficits(problem, values, linking_rows) > 0].tolist():
        if _compute_deficits(problem, values, np.array([row])).any() and not _restore_row(problem, values, row, budget):
            return None
    # Most master variables are excess variables, which need no search.
    problem.fill_excess_variables(values)
    free_variables = np.setdiff1d(problem.master_variables, problem.excess_variables)
    program, objective = problem.extract_subproblem(free_variables, values)
    return values if _solve_step(program, objective, values, free_variables, budget, stop_at_first=False) else None


def _compute_deficits(problem: DecomposedProgram, values: IntArray, rows: IntArray) -> FloatArray:
    """Return by how much each of `rows` with a master variable misses its lower bound, whatever that one's value."""
    row_indices, variables, coefficients = problem.get_row_entries(rows)
    is_master = problem.variable_owners[variables] < 0
    master_values = np.where(coefficients > 0, problem.upper[variables], problem.lower[variables])
    activities = np.bincount(
        row_indices, coefficients * np.where(is_master, master_values, values[variables]), len(rows)
    )
    has_master = np.bincount(row_indices, is_master, len(rows)) > 0
    return np.where(has_master, problem.row_lower[rows] - activities, 0).clip(0)


def _add_artificial_variables(
    program: Program, objective: Expression, deficits: FloatArray, max_cost: int
) -> Expression:
    """Let each row of `program` miss its lower bound by its entry of `deficits`, and return the priced `objective`."""
    terms, price = dict(objective.terms), round(BRANCH_AND_PRICE.artificial_cost * max_cost)
    for index in np.flatnonzero(deficits).tolist():
        terms[variable := program.add_variable(int(deficits[index]))] = price
        variables, coefficients, lower, upper = program.rows[index]
        program.rows[index] = Row([*variables, variable], [*(coefficients or ()), 1], lower, upper)
    return objective._replace(terms=terms, upper_bound=objective.upper_bound + price * int(deficits.sum()))


def _restore_row(problem: DecomposedProgram, values: IntArray, row: int, budget: Budget) -> bool:
    """Satisfy `row` by changing `values` on its date, or else on ever more dates around it."""
    day, radius = int(problem.row_last_days[row]), 0
    while radius < 2 * problem.day_count:
        window = slice(max(day - radius, 0), day + radius + 1)
        free_variables = problem.find_free_variables([days[window] for days in problem.day_variables])
        if _solve_step(*problem.extract_subproblem(free_variables, values), values, free_variables, budget):
            return True
        radius = 2 * radius + 1
    return False


def _solve_step(
    program: Program,
    objective: Expression,
    values: IntArray,
    free_variables: IntArray,
    budget: Budget,
    *,
    stop_at_first: bool = True,
) -> bool:
    """Solve the subproblem over `free_variables` into `values`, and return whether it has found a solution.

    The first solution comes from a tight LP, and proving it optimal would take most of the time.
    """
    if not budget.remaining:
        return False
    budget.charge_time(sum(len(row.variables) for row in program.rows) * _TIME_PER_ENTRY)
    outcome = cpsat.solve_with_cpsat(program, objective, budget, stop_at_first=stop_at_first)
    if outcome.values is not None:
        values[free_variables] = outcome.values[: len(free_variables)]
    return outcome.values is not None
