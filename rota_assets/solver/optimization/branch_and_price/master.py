"""The restricted master LP: a convex combination of known patterns for each person, subject to the master rows."""

from math import inf
from typing import NamedTuple

import numpy as np

from ...settings import BRANCH_AND_PRICE
from ..budget import Budget
from ..lp import Basis, Entries, LinearProgram, LpSolution
from .arrays import FloatArray, IntArray, build_dense_vector
from .lagrangian import Domain, Lagrangian
from .matrix import build_row

_TOLERANCE = 1e-9
_EXTRA_COLUMNS = 100  # added to the column limit, so that a small master is not rebuilt constantly

_TIME_PER_SOLVE = 3e-4
_TIME_PER_ENTRY = 2e-8
# A simplex iteration reads the entries, and solves with a basis whose pattern columns are nearly dense.
_TIME_PER_ITERATION = 1e-5
_ITERATION_TIME_PER_ENTRY = 1e-9
_ITERATION_TIME_PER_BASIS_ENTRY = 8e-10

type _Numbers = FloatArray | IntArray


class MasterSolution(NamedTuple):
    """An optimal solution of the restricted master."""

    value: float
    row_duals: FloatArray
    convexity_duals: FloatArray  # by person
    master_values: FloatArray  # of the master variables
    uses_artificials: bool  # whether it violates a master row
    # The patterns with a positive weight:
    weights: FloatArray
    owners: IntArray
    patterns: IntArray


class RestrictedMaster:
    """The master LP of `lagrangian`, initially within `domain` and without patterns.

    Its columns are the master variables, then an artificial variable for each finite row bound, then the patterns.
    """

    def __init__(self, lagrangian: Lagrangian, domain: Domain) -> None:
        self._lagrangian, self._problem, self._domain = lagrangian, lagrangian.problem, domain
        self._row_count = len(lagrangian.row_lower)
        self._owners, self._patterns = np.zeros(0, np.int64), np.zeros((0, self._problem.day_count), np.int64)
        self._last_used = np.zeros(0, np.int64)  # by pattern: the value of `_solve_count` when it last had a weight
        self._solve_count = self._used_count = 0
        self._basis: Basis | None = None
        self._build_lp()

    def add_patterns(self, owners: IntArray, patterns: IntArray) -> None:
        """Add a column for each of `patterns`, which belong to the people in `owners`."""
        self._add_pattern_columns(owners, patterns)
        self._owners, self._patterns = np.concatenate([self._owners, owners]), np.vstack([self._patterns, patterns])
        self._last_used = np.concatenate([self._last_used, np.full(len(owners), self._solve_count)])

    def set_domain(self, domain: Domain) -> None:
        """Apply the bounds of `domain` to the master variables, and disable the patterns that violate them."""
        variables, previous = self._lagrangian.master_variables, self._domain
        changed = np.flatnonzero(((domain.lower != previous.lower) | (domain.upper != previous.upper))[variables])
        lower, upper = domain.lower[variables[changed]], domain.upper[variables[changed]]
        self._lp.set_bounds(changed.tolist(), lower.tolist(), upper.tolist())
        previous_upper, self._domain = self._compute_upper_bounds(self._patterns), domain
        pattern_upper = self._compute_upper_bounds(self._patterns)
        changed = np.flatnonzero(pattern_upper != previous_upper)
        columns = self._first_pattern_column + changed
        self._lp.set_bounds(columns.tolist(), [0.0] * len(changed), pattern_upper[changed].tolist())

    def get_recent_patterns(self, solve_count: int) -> IntArray:
        """Return the patterns that were added, or had a positive weight, in the last `solve_count` solves."""
        return self._patterns[self._last_used > self._solve_count - solve_count]

    def solve_lp(self, budget: Budget) -> MasterSolution | None:
        """Return an optimal solution, or None if `budget` runs out or Glop fails."""
        is_full = len(self._owners) > BRANCH_AND_PRICE.columns_per_row * self._lp.row_count + _EXTRA_COLUMNS
        solution = self._run_simplex(budget, self._drop_columns() if is_full else None)
        if solution is None and budget.remaining:  # a cold start usually avoids a numerical failure
            self._build_lp()
            solution = self._run_simplex(budget, None)
        if solution is None:
            return None
        master_values, artificial_values, weights = np.split(
            build_dense_vector(solution.values, self._lp.column_count, np.float64),
            [len(self._lagrangian.master_variables), self._first_pattern_column],
        )
        duals = build_dense_vector(solution.duals, self._lp.row_count, np.float64)
        used = np.flatnonzero(weights > _TOLERANCE)
        self._solve_count += 1
        self._last_used[used], self._used_count, self._basis = self._solve_count, len(used), solution.basis
        return MasterSolution(
            solution.objective_value + self._problem.objective.constant,
            duals[: self._row_count],
            duals[self._row_count :],
            master_values,
            bool((artificial_values > _TOLERANCE).any()),
            weights[used],
            self._owners[used],
            self._patterns[used],
        )

    def _run_simplex(self, budget: Budget, basis: Basis | None) -> LpSolution | None:
        return self._lp.solve_simplex(
            budget,
            _TIME_PER_SOLVE + self._entry_count * _TIME_PER_ENTRY,
            _TIME_PER_ITERATION
            + self._entry_count * _ITERATION_TIME_PER_ENTRY
            + self._used_count**2 * _ITERATION_TIME_PER_BASIS_ENTRY,
            basis=basis,
        )

    def _drop_columns(self) -> Basis | None:
        """Rebuild the LP without the least recently used third of the patterns, and return the basis to start from."""
        if self._basis is None:
            return None
        is_enabled, first_column = self._compute_upper_bounds(self._patterns) > 0, self._first_pattern_column
        scores = np.where(is_enabled, self._last_used, self._last_used - self._solve_count - 1.0)
        scores[[column - first_column for column in self._basis.list_basic_columns() if column >= first_column]] = inf
        kept_count = max(len(scores) * 2 // 3, int((scores >= self._solve_count).sum()))
        kept = np.sort(np.argsort(-scores, kind="stable")[:kept_count])
        self._owners, self._patterns, self._last_used = self._owners[kept], self._patterns[kept], self._last_used[kept]
        self._basis = self._basis.select_columns([*range(first_column), *(first_column + kept).tolist()])
        self._build_lp()
        return self._basis

    def _build_lp(self) -> None:
        lagrangian, problem, variables = self._lagrangian, self._problem, self._lagrangian.master_variables
        row_bounds = zip(lagrangian.row_lower.tolist(), lagrangian.row_upper.tolist(), strict=True)
        self._lp, self._entry_count = LinearProgram(), 0
        self._lp.add_rows([build_row([], [], *bounds) for bounds in [*row_bounds, *[(1, 1)] * problem.person_count]])
        lower, upper = self._domain.lower[variables], self._domain.upper[variables]
        self._add_columns(problem.costs[variables], lower, upper, lagrangian.get_column_entries(variables))

        lower_rows, upper_rows = np.flatnonzero(lagrangian.row_lower > -inf), np.flatnonzero(lagrangian.row_upper < inf)
        rows, signs = np.append(lower_rows, upper_rows), np.repeat([1, -1], [len(lower_rows), len(upper_rows)])
        ones, penalty = np.ones(len(rows)), BRANCH_AND_PRICE.artificial_cost * problem.max_cost
        self._add_columns(ones * penalty, ones * 0, ones * inf, (np.arange(len(rows)), rows, signs))
        self._first_pattern_column = self._lp.column_count
        self._add_pattern_columns(self._owners, self._patterns)

    def _add_pattern_columns(self, owners: IntArray, patterns: IntArray) -> None:
        costs, columns, rows, coefficients = self._lagrangian.build_columns(patterns)
        entries = (  # with a 1 in the owner's convexity row
            np.append(columns, np.arange(len(owners))),
            np.append(rows, self._row_count + owners),
            np.append(coefficients, np.ones_like(owners)),
        )
        self._add_columns(costs, np.zeros(len(owners)), self._compute_upper_bounds(patterns), entries)

    def _add_columns(
        self, costs: _Numbers, lower: _Numbers, upper: _Numbers, entries: tuple[IntArray, IntArray, IntArray]
    ) -> None:
        """Add columns. `entries` holds column indices, rows and coefficients in any order; duplicates are summed."""
        (columns, rows, coefficients), count = entries, len(costs)
        keys, key_indices = np.unique(rows * count + columns, return_inverse=True)
        sorted_entries = Entries(
            (keys // count).tolist(),
            (keys % count + self._lp.column_count).tolist(),
            np.bincount(key_indices, coefficients).tolist(),
        )
        self._lp.add_columns(costs.tolist(), lower.tolist(), upper.tolist(), sorted_entries)
        self._entry_count += len(keys)

    def _compute_upper_bounds(self, patterns: IntArray) -> FloatArray:
        return np.where(self._domain.is_allowed[patterns].all(1), inf, 0.0)
