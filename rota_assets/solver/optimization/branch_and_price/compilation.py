"""Compile as many of each person's rows into their diagram as its size limit allows. The rest stay in the master."""

from typing import NamedTuple

import numpy as np

from ...formulation.program import DayVariables
from ...settings import BRANCH_AND_PRICE
from ..budget import Budget
from .arrays import BoolArray, IntArray
from .decomposition import DecomposedProgram
from .diagram import (
    MAX_TABLE_SIZE,
    DenseRows,
    Diagram,
    build_full_diagram,
    count_arcs,
    restrict_choices,
    restrict_diagram,
)

TIME_PER_LAYER = 1.5e-4
_TIME_PER_ARC = 1.2e-7
_REACHED_SUM_SHARE = 0.5  # of the partial sums up to a soft row's limit, about this share occurs on a typical date


class Compilation(NamedTuple):
    """A diagram for each person, and a mask of the rows that they include."""

    diagrams: list[Diagram]
    is_compiled: BoolArray
    # By variable: the cell that represents it in a diagram, because the person's rows cannot tell the two apart.
    representatives: IntArray


def compile_diagrams(problem: DecomposedProgram, budget: Budget) -> Compilation:
    """Compile the rows of each person in `problem`, as far as `budget` and the limits on arcs allow."""
    is_compiled = _find_free_soft_rows(problem)
    compilation = Compilation([], is_compiled, np.arange(len(problem.upper)))
    remaining_arcs = min(budget.remaining * BRANCH_AND_PRICE.arcs_per_effort, BRANCH_AND_PRICE.max_arcs)
    for person, days in enumerate(problem.day_variables):
        max_arcs = min(
            remaining_arcs / (problem.person_count - person), BRANCH_AND_PRICE.arcs_per_day * problem.day_count
        )
        own_rows = np.flatnonzero((problem.row_owners == person) & ~is_compiled)
        diagram = build_full_diagram(_merge_equivalent_cells(problem, days, own_rows, compilation.representatives))
        variables = np.concatenate([layer.variables for layer in diagram])
        day_rows = own_rows[(problem.row_day_counts[own_rows] == 1) & ~problem.is_soft_row[own_rows]]
        if len(variables) * len(day_rows) <= MAX_TABLE_SIZE and (
            restricted := restrict_choices(diagram, _build_dense_rows(problem, variables, day_rows))
        ):
            diagram, is_compiled[day_rows] = restricted, True
        for rows, growth in _group_rows(problem, own_rows[~is_compiled[own_rows]]):
            if not budget.remaining or len(variables) * len(rows) > MAX_TABLE_SIZE:
                break
            if count_arcs(diagram) * growth <= max_arcs:
                dense_rows = _build_dense_rows(problem, variables, rows)
                restricted, arc_count = restrict_diagram(diagram, dense_rows, max_arcs * 2)
                budget.charge_time(problem.day_count * TIME_PER_LAYER + arc_count * _TIME_PER_ARC)
                if restricted and count_arcs(restricted) <= max_arcs:
                    diagram, is_compiled[rows] = restricted, True
        compilation.diagrams.append(diagram)
        remaining_arcs -= count_arcs(diagram)
    return compilation


def _find_free_soft_rows(problem: DecomposedProgram) -> BoolArray:
    """Return a mask of the soft rows that never cost anything, as many do in a subproblem."""
    max_terms = problem.entry_coefficients.clip(0) * problem.upper[problem.entry_variables]
    is_redundant = np.bincount(problem.entry_rows, max_terms, len(problem.row_upper)) <= problem.row_upper
    return np.asarray(problem.is_soft_row & (is_redundant | (problem.costs[problem.excess_variables] == 0)))


def _merge_equivalent_cells(
    problem: DecomposedProgram, days: list[DayVariables], rows: IntArray, representatives: IntArray
) -> list[DayVariables]:
    """Return `days` with one of each date's cells that have equal entries in `rows`, such as the roles of a shift."""
    if not problem.is_soft_row[rows].any():  # without them, diagrams are small or have few such cells
        return days
    columns: dict[int, list[tuple[int, int]]] = {cell: [] for cells, _ in days for cell in cells}
    for row, variable, coefficient in zip(*(array.tolist() for array in problem.get_row_entries(rows)), strict=True):
        if variable in columns:
            columns[variable].append((row, coefficient))
    merged = []
    for cells, flags in days:
        first_cells: dict[tuple[tuple[int, int], ...], int] = {}
        representatives[cells] = [first_cells.setdefault(tuple(columns[cell]), cell) for cell in cells]
        merged.append(DayVariables(list(first_cells.values()), flags))
    return merged


def _group_rows(problem: DecomposedProgram, rows: IntArray) -> list[tuple[IntArray, float]]:
    """Return `rows` in the groups and the order in which they are compiled, each with the least expected growth.

    The short rows form the first group. Each long hard row is a group: first those with a lower bound, and then the
    others by ascending upper bound. It usually at least doubles a diagram. Long soft rows come last, and remove no
    path. Those over the same variables, such as a minimum and a maximum, share their partial sums and form one group.
    """
    is_short = problem.row_day_counts[rows] <= BRANCH_AND_PRICE.short_row_days
    hard_rows = rows[~is_short & ~problem.is_soft_row[rows]]
    has_lower, upper = np.isfinite(problem.row_lower[hard_rows]), problem.row_upper[hard_rows]
    order = np.lexsort([np.where(has_lower, 0, upper), np.isfinite(upper), ~has_lower])
    rows_by_variables: dict[frozenset[int], list[int]] = {}
    for row in rows[~is_short & problem.is_soft_row[rows]].tolist():
        variables = frozenset(problem.program.rows[row].variables) - {problem.excess_variables[row]}
        rows_by_variables.setdefault(variables, []).append(row)
    soft_groups = [
        (np.array(group), max(_REACHED_SUM_SHARE * abs(problem.row_upper[group]).max(), 2))
        for group in rows_by_variables.values()
    ]
    hard_groups = [(group, 2.0) for group in (rows[is_short], *hard_rows[order, None])]
    return [*hard_groups, *sorted(soft_groups, key=lambda group: group[1])]


def _build_dense_rows(problem: DecomposedProgram, variables: IntArray, rows: IntArray) -> DenseRows:
    """The table omits the entries of other variables, which are the excess variables and the merged cells."""
    row_indices, entry_variables, entry_coefficients = problem.get_row_entries(rows)
    order = np.argsort(variables)
    is_known = np.isin(entry_variables, variables)
    variable_indices = order[np.searchsorted(variables, entry_variables[is_known], sorter=order)]
    coefficients = np.zeros((len(variables), len(rows)), np.int64)
    np.add.at(coefficients, (variable_indices, row_indices[is_known]), entry_coefficients[is_known])
    prices = problem.costs[problem.excess_variables[rows]] * problem.is_soft_row[rows]
    return DenseRows(coefficients, problem.row_lower[rows], problem.row_upper[rows], prices)
