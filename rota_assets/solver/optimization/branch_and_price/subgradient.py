"""Estimate the dual values by the subgradient method, which is much cheaper than a cold start of the master."""

from collections import deque
from math import ceil, inf

import numpy as np

from ...settings import BRANCH_AND_PRICE
from ..budget import Budget
from .arrays import FloatArray, IntArray
from .lagrangian import Domain, Lagrangian
from .pricing import PricingGraph


def estimate_duals(
    lagrangian: Lagrangian, graph: PricingGraph, domain: Domain, cutoff: int, budget: Budget
) -> tuple[FloatArray, deque[IntArray]]:
    """Return the best dual values for `lagrangian`, and the patterns of the last steps as the master's first columns.

    It prices the patterns of `graph` within `domain`, and stops once the bound reaches `cutoff`. The number of steps
    depends on `budget`, which must be unused.
    """
    lower, upper = lagrangian.row_lower, lagrangian.row_upper
    min_duals, max_duals = _compute_dual_bounds(lagrangian)
    duals, first_moment, second_moment = np.zeros((3, len(lower)))
    best = result = lagrangian.solve_pricing(duals, graph, domain, budget)
    step_count = int(min(BRANCH_AND_PRICE.subgradient_steps_per_row * len(lower), budget.remaining / budget.spent))
    recent_patterns: deque[IntArray] = deque(maxlen=ceil(2 * len(lower) / len(best.patterns)))
    # Dual values range from the cost of a wish to that of a missing person, so a step is proportional to the value.
    min_scale = BRANCH_AND_PRICE.subgradient_min_scale * lagrangian.problem.max_cost / lagrangian.mean_coefficients**2
    step_size = BRANCH_AND_PRICE.subgradient_step_size
    for step in range(step_count):
        if best.is_bound_proven(cutoff):
            break
        _, _, rows, coefficients = lagrangian.build_columns(result.patterns)
        activities = np.bincount(rows, coefficients, len(duals))
        subgradient = np.where(duals > 0, lower, np.where(duals < 0, upper, activities.clip(lower, upper))) - activities
        # Moving averages, as in Adam: a dual value moves further when its recent subgradients agree.
        first_moment += 0.2 * (subgradient - first_moment)
        second_moment += max(0.1, 1 / (step + 1)) * (subgradient**2 - second_moment)
        change = step_size * (abs(duals) + min_scale) * first_moment / np.sqrt(second_moment + 0.1)
        duals = (duals + change).clip(min_duals, max_duals)
        step_size *= step_count / (step_count + BRANCH_AND_PRICE.subgradient_decay)
        result = lagrangian.solve_pricing(duals, graph, domain, budget)
        best = result if result.value > best.value else best
        recent_patterns.append(result.patterns)
    return best.duals, recent_patterns


def _compute_dual_bounds(lagrangian: Lagrangian) -> tuple[FloatArray, FloatArray]:
    """Bound each dual value: its sign matches a finite row bound, and it is at most the cost of satisfying the row."""
    problem = lagrangian.problem
    penalty = BRANCH_AND_PRICE.artificial_cost * problem.max_cost
    lower = np.where(lagrangian.row_upper < inf, -penalty, 0.0)
    upper = np.where(lagrangian.row_lower > -inf, penalty, 0.0)
    variable_indices, rows, coefficients = lagrangian.get_column_entries(lagrangian.master_variables)
    costs = problem.costs[lagrangian.master_variables[variable_indices]].clip(0)
    for bounds, tighten, mask in ((upper, np.minimum, coefficients > 0), (lower, np.maximum, coefficients < 0)):
        tighten.at(bounds, rows[mask], costs[mask] / coefficients[mask])
    return lower, upper
