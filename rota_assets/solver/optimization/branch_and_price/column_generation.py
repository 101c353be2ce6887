"""Column generation: the restricted master gives dual values, and pricing returns new patterns and a bound."""

from math import ceil, inf

import numpy as np

from ...settings import BRANCH_AND_PRICE
from ..budget import Budget
from .arrays import BoolArray, FloatArray, IntArray
from .lagrangian import Domain, Lagrangian, PricingResult
from .master import MasterSolution, RestrictedMaster
from .pricing import PricingGraph

TOLERANCE = 1e-5


class ColumnGenerator:
    """Solves the LP relaxations of all nodes with one restricted master for `lagrangian`, starting in `domain`."""

    def __init__(self, lagrangian: Lagrangian, domain: Domain) -> None:
        self.lagrangian, self.problem, self.choices = lagrangian, lagrangian.problem, lagrangian.choices
        self.master = RestrictedMaster(lagrangian, domain)

    def solve_node(
        self, graph: PricingGraph, domain: Domain, duals: FloatArray, cutoff: int, budget: Budget, rounds: float = inf
    ) -> tuple[PricingResult, MasterSolution | None]:
        """Generate columns until the integer bound cannot rise further.

        Parameters
        ----------
        graph
            The patterns that pricing can return.
        domain
            The variable bounds of the node.
        duals
            The dual values for the first pricing.
        cutoff
            The bound at which the node is pruned.
        budget
            Limits the work, and is charged for it.
        rounds
            After this many pricing rounds, generation continues only while the bound can still reach `cutoff`.

        Returns
        -------
        The pricing result with the best bound, and the last solution of the master. That solution is None if the bound
        reached `cutoff`, or if no solve of the master succeeded.
        """
        best = self.lagrangian.solve_pricing(duals, graph, domain, budget)
        if best.is_bound_proven(cutoff):
            return best, None
        self.master.set_domain(domain)
        self.master.add_patterns(np.arange(len(best.patterns)), best.patterns)
        last_solution = None
        while solution := self.master.solve_lp(budget):
            last_solution, rounds = solution, rounds - 1
            if (rounds < 0 and solution.value <= cutoff - 1) or best.is_bound_proven(ceil(solution.value - TOLERANCE)):
                break
            # Wentges smoothing damps the oscillation of the dual values. It is reduced while pricing finds no column.
            for smoothing in (BRANCH_AND_PRICE.dual_smoothing, BRANCH_AND_PRICE.dual_smoothing / 2, 0):
                duals = smoothing * best.duals + (1 - smoothing) * solution.row_duals
                result = self.lagrangian.solve_pricing(duals, graph, domain, budget)
                best = result if result.value > best.value else best
                if best.is_bound_proven(cutoff):
                    return best, None
                if len(owners := self._find_improving_patterns(result.patterns, solution)):
                    self.master.add_patterns(owners, result.patterns[owners])
                    break
            else:
                break
        return best, last_solution

    def compute_values(self, solution: MasterSolution) -> FloatArray:
        """Return the value of every variable of the original program in `solution`."""
        pattern_indices, variables = self.choices.list_variables(solution.patterns)
        values = np.bincount(variables, solution.weights[pattern_indices], len(self.problem.upper)).astype(float)
        values[self.lagrangian.master_variables] = solution.master_values
        return values

    def select_patterns(self, solution: MasterSolution) -> tuple[IntArray, BoolArray]:
        """Return each person's pattern of largest weight in `solution`, and whether it satisfies their local rows.

        A pattern that satisfies them takes precedence over one that does not.
        """
        is_valid = self.lagrangian.check_local_rows(solution.owners, solution.patterns)
        order = np.lexsort([-solution.weights, ~is_valid, solution.owners])
        selected = order[np.unique(solution.owners[order], return_index=True)[1]]
        return solution.patterns[selected], is_valid[selected]

    def round_solution(self, solution: MasterSolution) -> IntArray:
        """Return the integer values of the selected patterns of `solution`, which may violate master rows."""
        values = self.build_values(self.select_patterns(solution)[0])
        values[self.lagrangian.master_variables] = np.rint(solution.master_values)
        self.problem.fill_excess_variables(values)
        return values

    def build_values(self, patterns: IntArray) -> IntArray:
        """Return the values of `patterns` and their excess, with the other master variables at their lower bounds."""
        values = self.problem.lower.copy()
        values[self.choices.list_variables(patterns)[1]] = 1
        self.problem.fill_excess_variables(values)
        return values

    def _find_improving_patterns(self, patterns: IntArray, solution: MasterSolution) -> IntArray:
        """Return the indices of the `patterns` that have a negative reduced cost in `solution`."""
        costs, pattern_indices, rows, coefficients = self.lagrangian.build_columns(patterns)
        dual_sums = np.bincount(pattern_indices, coefficients * solution.row_duals[rows], len(patterns))
        # Glop's tolerance grows with the costs. A pattern within that tolerance would be generated repeatedly.
        return np.flatnonzero(costs - (dual_sums + solution.convexity_duals) < -TOLERANCE * (1 + 1e-4 * abs(costs)))
