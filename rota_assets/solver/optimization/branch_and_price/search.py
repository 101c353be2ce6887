"""Minimise one objective by branch and price: the root node, and then the tree search and LNS in alternation."""

from ...formulation.expressions import Expression
from ...formulation.program import Program
from ...settings import BRANCH_AND_PRICE
from ..budget import Budget
from ..outcome import Outcome
from .completion import complete_solution
from .decomposition import DecomposedProgram
from .incumbent import Incumbent
from .lagrangian import has_exact_sums
from .lns import NeighbourhoodSearch
from .root_node import solve_root_node
from .tree import SearchTree


def run_branch_and_price(program: Program, objective: Expression, budget: Budget) -> Outcome:
    """Minimise `objective` over `program`.

    If it finds no solution or cannot branch further, it leaves the rest of `budget` for the caller's fallback.
    """
    settings, effort, problem = BRANCH_AND_PRICE, budget.remaining, DecomposedProgram(program, objective)
    if not has_exact_sums(problem):
        return Outcome(None, objective.lower_bound, "variable_bounds")
    incumbent, root_budget = Incumbent(problem, objective.upper_bound + 1), budget.allocate_share(settings.root_share)
    root = solve_root_node(problem, incumbent, root_budget)
    tree = SearchTree(root, incumbent) if root else None
    # A useful tree has hundreds of nodes, and each costs a significant fraction of the root node.
    can_branch = root_budget.spent < effort * settings.branching_root_share

    def get_bound() -> int:
        return max(tree.bound, objective.lower_bound) if tree else objective.lower_bound

    if incumbent.values is None:
        incumbent.submit_solution(complete_solution(problem, problem.lower, range(problem.person_count), budget))
    if incumbent.values is None and tree and root and root.is_lp_feasible:
        tree.process_nodes(budget.allocate_share(settings.first_solution_share))
    if incumbent.values is None:
        return Outcome(None, get_bound() if get_bound() <= objective.upper_bound else None, "branch_and_price")

    lns = NeighbourhoodSearch(problem, incumbent)
    while get_bound() < incumbent.cost and budget.remaining:
        if tree and can_branch:
            tree.process_nodes(budget.allocate_time(effort * settings.tree_slice_share))
            if tree.is_exhausted:
                break
        lns.improve_incumbent(get_bound(), budget, effort * settings.lns_slice_share)
    return Outcome(incumbent.values.tolist(), get_bound(), "branch_and_price")
