"""The branch-and-bound tree: best-first node selection, with a depth-first plunge from each selected node."""

from heapq import heappop, heappush
from itertools import count
from math import inf
from typing import NamedTuple

from ...settings import BRANCH_AND_PRICE
from ..budget import Budget
from .arrays import FloatArray
from .branching import PseudocostBranching
from .incumbent import Incumbent
from .lagrangian import Domain
from .root_node import RootNode


class _Branch(NamedTuple):
    variable: int
    lower: int
    upper: int
    is_up: bool
    distance: float  # from the variable's value in the parent node


class _Node(NamedTuple):
    """A node of the tree. Until it is processed, it has its parent's value, bound and dual values."""

    value: float
    tie_breaker: int  # decreases, so that the newest node is selected first
    bound: int  # on the node's solutions that are better than the incumbent
    branches: tuple[_Branch, ...]
    duals: FloatArray


class SearchTree:
    """A resumable tree search from `root`, which submits its solutions to `incumbent`."""

    def __init__(self, root: RootNode, incumbent: Incumbent) -> None:
        self._generator, self._graph, self._root_pricing, _ = root
        self._incumbent, self._branching = incumbent, PseudocostBranching(root.generator.problem)
        self._tie_breakers = count(0, -1)
        bound = root.pricing.compute_bound(incumbent.cost)
        self._open_nodes = [_Node(root.pricing.value, next(self._tie_breakers), bound, (), root.pricing.duals)]
        self._unresolved_bounds: list[int] = []  # of the nodes that could be neither pruned nor branched on
        self._graph_cutoff = inf  # the cutoff for which the graph was last pruned

    @property
    def bound(self) -> int:
        return min([self._incumbent.cost, *self._unresolved_bounds, *(node.bound for node in self._open_nodes)])

    @property
    def is_exhausted(self) -> bool:
        return not self._open_nodes

    def process_nodes(self, budget: Budget) -> None:
        """Process nodes until none is open or `budget` runs out."""
        while self._open_nodes and budget.remaining:
            node: _Node | None = heappop(self._open_nodes)
            while node and node.bound < self._incumbent.cost:
                node = self._process_node(node, budget)

    def _process_node(self, node: _Node, budget: Budget) -> _Node | None:
        """Solve `node`, and return the next node of the plunge, or None if the plunge ends."""
        generator, cutoff, domain = self._generator, self._incumbent.cost, self._build_domain(node)
        if cutoff < self._graph_cutoff:  # reduced-cost fixing, with the root's dual values
            costs, gap = self._root_pricing.scaled_costs, self._root_pricing.compute_gap(cutoff)
            self._graph, self._graph_cutoff = self._graph.prune_arcs(costs, gap, budget), cutoff
        pricing, solution = generator.solve_node(
            self._graph, domain, node.duals, cutoff, budget, BRANCH_AND_PRICE.node_pricing_rounds
        )
        if node.branches and budget.remaining:
            branch, gain = node.branches[-1], min(solution.value if solution else cutoff, cutoff) - node.value
            self._branching.record_gain(branch.variable, branch.is_up, gain / branch.distance)
        if pricing.is_bound_proven(cutoff):
            return None
        node = node._replace(bound=max(node.bound, pricing.compute_bound(cutoff)), duals=pricing.duals)
        if not budget.remaining:
            heappush(self._open_nodes, node)
            return None
        if solution:
            node, values = node._replace(value=solution.value), generator.compute_values(solution)
            if self._branching.is_integral(values):
                self._incumbent.submit_solution(generator.round_solution(solution))
                if self._incumbent.cost < cutoff:  # the node may contain an even better solution
                    return node
            if (variable := self._branching.select_variable(values)) is not None:
                return self._split_node(node, domain, variable, values[variable])
        self._unresolved_bounds.append(node.bound)
        return None

    def _build_domain(self, node: _Node) -> Domain:
        lower, upper = self._generator.problem.lower.copy(), self._generator.problem.upper.copy()
        for branch in node.branches:
            lower[branch.variable], upper[branch.variable] = branch.lower, branch.upper
        return self._generator.lagrangian.build_domain(lower, upper)

    def _split_node(self, node: _Node, domain: Domain, variable: int, value: float) -> _Node:
        """Return the child whose bound on `variable` is nearer to `value`, and add the other to the open nodes."""
        down = _Branch(variable, int(domain.lower[variable]), int(value), is_up=False, distance=value % 1)
        up = _Branch(variable, int(value) + 1, int(domain.upper[variable]), is_up=True, distance=1 - value % 1)
        far_child, near_child = (
            node._replace(tie_breaker=next(self._tie_breakers), branches=(*node.branches, branch))
            for branch in ((down, up) if value % 1 >= 0.5 else (up, down))
        )
        heappush(self._open_nodes, far_child)
        return near_child
