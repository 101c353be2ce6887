"""A program and its objective as sparse arrays, from which a subproblem can be extracted quickly."""

from collections.abc import Sequence
from itertools import chain, pairwise, repeat
from math import inf

import numpy as np

from ...formulation.expressions import Expression
from ...formulation.program import DayVariables, Program, Row
from .arrays import BoolArray, FloatArray, IntArray, build_dense_vector, compute_offsets, expand_groups


class MatrixProgram:
    """`program` and `objective` as arrays. The `entry_*` arrays list the matrix entries in row-major order."""

    def __init__(self, program: Program, objective: Expression) -> None:
        self.program, self.objective, rows = program, objective, program.rows
        self.lower, self.upper = np.array(program.lower), np.array(program.upper)
        self.costs = build_dense_vector(objective.terms, len(self.upper), np.int64)
        self.max_cost = max(int(abs(self.costs).max(initial=0)), 1)
        self.row_lower: FloatArray = np.array([-inf if row.lower is None else row.lower for row in rows], float)
        self.row_upper: FloatArray = np.array([inf if row.upper is None else row.upper for row in rows], float)

        self.entry_rows = np.repeat(np.arange(len(rows)), np.array([len(row.variables) for row in rows], np.int64))
        self.entry_variables = np.fromiter(chain.from_iterable(row.variables for row in rows), np.int64)
        coefficients = (row.coefficients or repeat(1, len(row.variables)) for row in rows)
        self.entry_coefficients = np.fromiter(chain.from_iterable(coefficients), np.int64)
        self._row_offsets = compute_offsets(self.entry_rows, len(rows))
        self._column_order = np.argsort(self.entry_variables, kind="stable")
        self._column_offsets = compute_offsets(self.entry_variables, len(self.upper))

    def get_row_entries(self, rows: IntArray) -> tuple[IntArray, IntArray, IntArray]:
        """Return, for each entry of `rows`, its row's index in `rows`, its variable and its coefficient."""
        row_indices, entries = expand_groups(self._row_offsets, rows)
        return row_indices, self.entry_variables[entries], self.entry_coefficients[entries]

    def find_rows(self, variables: IntArray) -> IntArray:
        """Return the rows that contain any of `variables`."""
        return np.unique(self.entry_rows[self._column_order[expand_groups(self._column_offsets, variables)[1]]])

    def compute_value(self, values: IntArray) -> int:
        """Return the objective value of `values`."""
        return self.objective.constant + int(self.costs @ values)

    def compute_activities(self, values: IntArray) -> IntArray:
        """Return the sum of each row's terms at `values`."""
        prefix_sums = np.concatenate([[0], np.cumsum(self.entry_coefficients * values[self.entry_variables])])
        return np.asarray(np.diff(prefix_sums[self._row_offsets]))

    def find_violated_rows(self, values: IntArray) -> IntArray:
        """Return the rows that `values` violates."""
        activities = self.compute_activities(values)
        return np.flatnonzero((activities < self.row_lower) | (activities > self.row_upper))

    def is_feasible(self, values: IntArray) -> bool:
        """Return whether `values` satisfies every bound and every row."""
        return bool(((self.lower <= values) & (values <= self.upper)).all()) and not len(
            self.find_violated_rows(values)
        )

    def extract_subproblem(
        self, free_variables: IntArray, values: IntArray, day_variables: Sequence[list[DayVariables]] = ()
    ) -> tuple[Program, Expression]:
        """Return the program over `free_variables`, renumbered in that order, with the others fixed at `values`.

        `day_variables` groups the free variables by person and date, for a subproblem that is decomposed in turn.
        """
        rows = self.find_rows(free_variables)
        row_indices, variables, coefficients = self.get_row_entries(rows)
        new_ids = np.full(len(values), -1)
        new_ids[free_variables] = np.arange(len(free_variables))
        is_free: BoolArray = new_ids[variables] >= 0
        constants = np.bincount(row_indices, coefficients * values[variables] * ~is_free, len(rows))
        new_variables, new_coefficients = new_ids[variables[is_free]].tolist(), coefficients[is_free].tolist()
        spans = pairwise(compute_offsets(row_indices[is_free], len(rows)).tolist())
        row_lower, row_upper = ((bounds[rows] - constants).tolist() for bounds in (self.row_lower, self.row_upper))
        priorities = self.program.branch_priority
        program = Program(
            self.lower[free_variables].tolist(),
            self.upper[free_variables].tolist(),
            [
                build_row(new_variables[start:stop], new_coefficients[start:stop], lower, upper)
                for (start, stop), lower, upper in zip(spans, row_lower, row_upper, strict=True)
            ],
            {
                new_id: priorities[old_id]
                for new_id, old_id in enumerate(free_variables.tolist())
                if old_id in priorities
            },
            day_variables=[
                [DayVariables(*(new_ids[group].tolist() for group in day)) for day in days] for days in day_variables
            ],
        )
        terms = {new_id: cost for new_id, cost in enumerate(self.costs[free_variables].tolist()) if cost}
        ranges = [
            sorted((cost * program.lower[new_id], cost * program.upper[new_id])) for new_id, cost in terms.items()
        ]
        return program, Expression(terms, 0, sum(lower for lower, _ in ranges), sum(upper for _, upper in ranges))


def build_row(variables: list[int], coefficients: list[int], lower: float, upper: float) -> Row:
    """Return the row over `variables` and `coefficients`, where an infinite `lower` or `upper` means no bound."""
    return Row(variables, coefficients, None if lower == -inf else int(lower), None if upper == inf else int(upper))
