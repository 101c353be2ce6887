"""The state of a dive in the restricted master, which generates columns after every rounding."""

from dataclasses import dataclass
from math import inf

import numpy as np

from ...settings import BRANCH_AND_PRICE
from ..budget import Budget
from ..dive import Child
from .arrays import FloatArray
from .column_generation import TOLERANCE, ColumnGenerator
from .lagrangian import Domain, PricingResult
from .master import MasterSolution
from .pricing import PricingGraph

_MIN_ARCS_FOR_PRUNING = 50_000

type _Node = tuple[Domain, PricingResult, MasterSolution | None]


@dataclass
class PatternDive:
    """A `DiveState` at the node with this `domain`, `duals` and `solution`.

    `generator` prices the patterns of `graph` and charges `budget`. `is_pruned` is set once the bound reaches `cutoff`.
    """

    generator: ColumnGenerator
    graph: PricingGraph
    domain: Domain
    duals: FloatArray
    solution: MasterSolution
    cutoff: int
    budget: Budget
    is_pruned: bool = False

    def select_variables(self) -> list[int]:
        """Return the fractional variables of one pattern for each person, so that fixing them leaves it feasible."""
        values = self.generator.compute_values(self.solution)
        patterns, is_valid = self.generator.select_patterns(self.solution)
        owners, variables = self.generator.choices.list_variables(patterns)
        is_fractional = values[variables] < 1 - TOLERANCE
        is_preferred = is_fractional & is_valid[owners]
        candidates = variables[is_preferred if is_preferred.any() else is_fractional]
        return list(candidates[np.argsort(-values[candidates], kind="stable")].tolist())

    def compute_value_limit(self) -> float:
        return self.solution.value + BRANCH_AND_PRICE.dive_max_degradation * self.generator.problem.max_cost

    def solve_child(self, variables: list[int], *, round_up: bool) -> Child[_Node]:
        lower, upper = self.domain.lower.copy(), self.domain.upper.copy()
        lower[variables] = upper[variables] = int(round_up)
        domain = self.generator.lagrangian.build_domain(lower, upper)
        pricing, solution = self.generator.solve_node(
            self.graph, domain, self.duals, self.cutoff, self.budget, BRANCH_AND_PRICE.dive_pricing_rounds
        )
        return Child(solution.value if solution else inf, (domain, pricing, solution))

    def accept_child(self, child: Child[_Node]) -> bool:
        domain, pricing, solution = child.node
        if solution is None:
            self.is_pruned = pricing.is_bound_proven(self.cutoff)
            return False
        self.domain, self.duals, self.solution = domain, pricing.duals, solution
        if self.graph.arc_count > _MIN_ARCS_FOR_PRUNING:
            self.graph = self.graph.prune_arcs(np.where(domain.is_allowed, 0.0, inf), 0, self.budget)
        return True
