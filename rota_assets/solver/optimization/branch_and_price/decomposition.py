"""The Dantzig–Wolfe decomposition of a program: the person and the date to which each variable and row belongs."""

from collections.abc import Sequence

import numpy as np

from ...formulation.expressions import Expression
from ...formulation.program import DayVariables, Program
from .arrays import BoolArray, IntArray
from .matrix import MatrixProgram


class DecomposedProgram(MatrixProgram):
    """`program` and `objective`, decomposed by person according to `program.day_variables`.

    A master variable belongs to nobody. Its value follows from the other variables, as a shift's shortfall does. A
    soft row is one person's row whose only master variable is its excess, which occurs in no other row.
    """

    def __init__(self, program: Program, objective: Expression) -> None:
        super().__init__(program, objective)
        self.day_variables = program.day_variables
        self.person_count, self.day_count = len(self.day_variables), len(self.day_variables[0])
        owners, variable_days = np.full((2, len(self.upper)), -1)
        for person, days in enumerate(self.day_variables):
            variables, day_sizes = _flatten_variables([days]), [len(cells) + len(flags) for cells, flags in days]
            owners[variables] = person
            variable_days[variables] = np.repeat(np.arange(self.day_count), day_sizes)
        self.variable_owners: IntArray = owners  # -1 for a variable that belongs to nobody
        self.is_master_variable: BoolArray = (owners < 0) & (self.upper > 0)
        self.master_variables = np.flatnonzero(self.is_master_variable)

        is_excess = self._find_excess_entries()
        min_owners, max_owners = self._compute_row_ranges(owners, ~is_excess)
        self.row_owners: IntArray = np.where(min_owners == max_owners, max_owners, -1)  # -1 for a linking row
        self._has_unowned_variable = (min_owners < 0) | (np.bincount(self.entry_rows, is_excess, len(min_owners)) > 0)
        first_days, self.row_last_days = self._compute_row_ranges(variable_days, ~is_excess)
        self.row_day_counts: IntArray = self.row_last_days - first_days + 1
        self.excess_variables: IntArray = np.full(len(min_owners), -1)  # by row; -1 unless the row is soft
        self.excess_variables[self.entry_rows[is_excess]] = self.entry_variables[is_excess]
        self.excess_variables[self.row_owners < 0] = -1
        self.is_soft_row: BoolArray = self.excess_variables >= 0

    def fill_excess_variables(self, values: IntArray) -> None:
        """Set the excess of each soft row in `values` to the least that satisfies the row."""
        variables = self.excess_variables[self.is_soft_row]
        excess = (self.compute_activities(values) - self.row_upper)[self.is_soft_row]
        values[variables] = (values[variables] + excess).clip(0)

    def find_free_variables(self, day_variables: Sequence[list[DayVariables]]) -> IntArray:
        """Return the variables in `day_variables`, and the master variables that depend on them."""
        free_variables = frontier = _flatten_variables(day_variables)
        while len(frontier):
            rows = self.find_rows(frontier)
            _, neighbours, _ = self.get_row_entries(rows[self._has_unowned_variable[rows]])
            frontier = np.setdiff1d(neighbours[self.is_master_variable[neighbours]], free_variables)
            free_variables = np.concatenate([free_variables, frontier])
        return free_variables

    def find_infeasible_people(self, values: IntArray) -> list[int]:
        """Return the people whose local rows `values` violates."""
        return sorted(set(self.row_owners[self.find_violated_rows(values)].tolist()) - {-1})

    def _find_excess_entries(self) -> BoolArray:
        """Return a mask of the entries whose variable is a row's only master variable, and only relaxes that row."""
        rows, variables = self.entry_rows, self.entry_variables
        is_master = self.is_master_variable[variables]
        is_candidate = (np.bincount(variables, minlength=len(self.upper)) == 1) & (self.lower == 0) & (self.costs >= 0)
        is_relaxable = (np.bincount(rows, is_master, len(self.row_lower)) == 1) & np.isinf(self.row_lower)
        return np.asarray(is_master & (self.entry_coefficients == -1) & is_candidate[variables] & is_relaxable[rows])

    def _compute_row_ranges(self, labels: IntArray, is_included: BoolArray) -> tuple[IntArray, IntArray]:
        """Return the minimum and the maximum of the variables' `labels` over each row's included entries."""
        row_count = len(self.row_lower)
        rows, values = self.entry_rows[is_included], labels[self.entry_variables[is_included]]
        minima, maxima = np.full(row_count, self.person_count + self.day_count), np.full(row_count, -1)
        np.minimum.at(minima, rows, values)
        np.maximum.at(maxima, rows, values)
        return minima, maxima


def _flatten_variables(day_variables: Sequence[list[DayVariables]]) -> IntArray:
    return np.array(
        [variable for days in day_variables for day in days for variable in day.cells + day.flags], np.int64
    )
