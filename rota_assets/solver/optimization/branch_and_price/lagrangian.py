"""The Lagrangian bound: the master rows are dualised, and each person takes their pattern of minimum reduced cost.

Any dual values give a valid bound. They are scaled and rounded so that every sum is an integer below 2^53, which a
float represents exactly. A numerical error in the LP that produced them can therefore only weaken the bound.
"""

from math import frexp, inf
from typing import NamedTuple

import numpy as np

from ..budget import Budget
from .arrays import BoolArray, FloatArray, IntArray, compute_offsets, expand_groups
from .decomposition import DecomposedProgram
from .matrix import MatrixProgram
from .pricing import ChoiceIndex, PricingGraph

_MAX_EXACT_SUM = 2.0**50  # below 2^53, because a few such sums are added together
_MAX_SCALE = 2.0**24
_TIME_PER_CHOICE = 5e-8
_TIME_PER_PRICING = 2e-4


class Domain(NamedTuple):
    """The variable bounds of one node, and a mask of the choices that respect them."""

    lower: IntArray
    upper: IntArray
    is_allowed: BoolArray


class PricingResult(NamedTuple):
    """The solution of the pricing problem for one dual vector."""

    duals: FloatArray
    scale: int
    scaled_value: float  # the bound × `scale`; infinite if a person has no pattern
    scaled_costs: FloatArray  # the reduced cost of each choice × `scale`
    patterns: IntArray

    @property
    def value(self) -> float:
        return self.scaled_value / self.scale

    def is_bound_proven(self, cost: int) -> bool:
        """Return whether this result proves that no solution costs less than `cost`."""
        return self.compute_gap(cost) < 0

    def compute_gap(self, cutoff: int) -> float:
        """Return the scaled reduced cost by which a solution below `cutoff` can exceed the shortest paths."""
        return (cutoff - 1) * self.scale - self.scaled_value

    def compute_bound(self, cutoff: int) -> int:
        """Return the integer lower bound, capped at `cutoff`."""
        return cutoff if self.is_bound_proven(cutoff) else -(-int(self.scaled_value) // self.scale)


def has_exact_sums(problem: MatrixProgram) -> bool:
    """Return whether the numbers in `problem` are small enough for exact sums, at least with zero dual values."""
    return _compute_cost_magnitude(problem) + float(_compute_row_magnitudes(problem).sum()) < _MAX_EXACT_SUM / 4


def _compute_cost_magnitude(problem: MatrixProgram) -> float:
    return float((abs(problem.costs) * problem.upper.clip(1.0)).sum()) + abs(problem.objective.constant) + 1


def _compute_row_magnitudes(problem: MatrixProgram) -> FloatArray:
    """Return an upper bound on the absolute activity and slack of each row."""
    bounds: FloatArray = np.nan_to_num(np.abs([problem.row_lower, problem.row_upper]), posinf=0).sum(0)
    terms = abs(problem.entry_coefficients) * problem.upper.clip(1.0)[problem.entry_variables]
    return bounds + np.bincount(problem.entry_rows, terms, len(bounds))


class Lagrangian:
    """The Lagrangian relaxation of `problem`, over the patterns that `choices` indexes.

    It dualises the master rows `rows`, which are those in no diagram, and renumbers them in that order.
    """

    def __init__(self, problem: DecomposedProgram, rows: IntArray, choices: ChoiceIndex) -> None:
        self.problem, self.choices = problem, choices
        self.row_lower, self.row_upper = problem.row_lower[rows], problem.row_upper[rows]
        self._row_owners = np.where(problem.is_soft_row, -1, problem.row_owners)[rows]
        # The excess of a compiled row is in the penalties of the patterns.
        self.master_variables = np.setdiff1d(problem.master_variables, np.delete(problem.excess_variables, rows))
        self._cost_magnitude = _compute_cost_magnitude(problem)
        self._row_magnitudes = _compute_row_magnitudes(problem)[rows]
        entries = problem.get_row_entries(rows)
        column_order = np.argsort(entries[1], kind="stable")
        self._rows, self._variables, self._coefficients = (array[column_order] for array in entries)
        self._offsets = compute_offsets(self._variables, len(problem.upper))
        sums, counts = (np.bincount(self._rows, weights, len(rows)) + 1 for weights in (abs(self._coefficients), None))
        self.mean_coefficients = sums / counts

    def build_domain(self, lower: IntArray, upper: IntArray) -> Domain:
        """Return the domain with the variable bounds `lower` and `upper`."""
        return Domain(lower, upper, self.choices.find_allowed_choices(lower, upper))

    def get_column_entries(self, variables: IntArray) -> tuple[IntArray, IntArray, IntArray]:
        """Return, for each entry of `variables`, its variable's index in `variables`, its row and its coefficient."""
        variable_indices, entries = expand_groups(self._offsets, variables)
        return variable_indices, self._rows[entries], self._coefficients[entries]

    def build_columns(self, patterns: IntArray) -> tuple[FloatArray, IntArray, IntArray, IntArray]:
        """Return the costs of `patterns`, and for each entry its pattern's index, its row and its coefficient."""
        pattern_indices, variables = self.choices.list_variables(patterns)
        variable_indices, rows, coefficients = self.get_column_entries(variables)
        costs = np.bincount(pattern_indices, self.problem.costs[variables], len(patterns)).astype(float)
        costs += self.choices.penalties[patterns].sum(1)
        return costs, pattern_indices[variable_indices], rows, coefficients

    def check_local_rows(self, owners: IntArray, patterns: IntArray) -> BoolArray:
        """Return a mask of the `patterns` that satisfy the hard master rows that belong to their `owners` alone."""
        _, pattern_indices, rows, coefficients = self.build_columns(patterns)
        pattern_count, row_count = len(owners), len(self.row_lower)
        keys = pattern_indices * row_count + rows
        activities = np.bincount(keys, coefficients, pattern_count * row_count).reshape(pattern_count, row_count)
        is_violated = (activities < self.row_lower) | (activities > self.row_upper)
        return np.logical_not((is_violated & (self._row_owners == owners[:, None])).any(1))

    def solve_pricing(self, duals: FloatArray, graph: PricingGraph, domain: Domain, budget: Budget) -> PricingResult:
        """Solve the pricing problem for `duals` over the patterns of `graph` within `domain`, and charge `budget`."""
        budget.charge_time(_TIME_PER_PRICING + graph.time_per_pass + self.choices.count * _TIME_PER_CHOICE)
        duals = np.where(np.isfinite(np.where(duals > 0, self.row_lower, self.row_upper)), duals, 0.0)
        magnitude = self._cost_magnitude + float(((abs(duals) + 1) * self._row_magnitudes).sum())
        if not magnitude < _MAX_EXACT_SUM:  # also true for NaN
            return self.solve_pricing(np.zeros_like(duals), graph, domain, budget)
        scale = 2 ** (frexp(min(_MAX_EXACT_SUM / magnitude, _MAX_SCALE))[1] - 1)
        scaled_duals = np.rint(duals * scale)
        dual_sums = np.bincount(self._variables, self._coefficients * scaled_duals[self._rows], len(domain.upper))
        reduced_costs = self.problem.costs * scale - dual_sums
        choice_costs = self.choices.sum_weights(reduced_costs) + self.choices.penalties * scale
        choice_costs[~domain.is_allowed] = inf
        path_costs, patterns = graph.find_shortest_paths(choice_costs)

        variables = self.master_variables
        right_sides = np.where(scaled_duals > 0, self.row_lower, np.where(scaled_duals < 0, self.row_upper, 0.0))
        values = np.where(reduced_costs[variables] > 0, domain.lower[variables], domain.upper[variables])
        total = self.problem.objective.constant * scale + path_costs.sum()
        total += (scaled_duals * right_sides).sum() + (reduced_costs[variables] * values).sum()
        return PricingResult(duals, scale, float(total), choice_costs, patterns)
