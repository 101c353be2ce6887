"""The model's version and the solver's settings. This module does not import OR-Tools."""

from functools import cache
from importlib.metadata import version
from typing import NamedTuple

from ..world.reference import SolverRecord

MODEL_VERSION = "2"

CP_SAT_PARAMETERS: SolverRecord = {
    "num_workers": 1,
    "random_seed": 1,
    "catch_sigint_signal": False,
    "absolute_gap_limit": 0.0,  # CP-SAT computes the gap in floating point, where two huge costs can compare equal
    "cp_model_presolve": False,
    "cp_model_probing_level": 0,
    "symmetry_level": 0,
    "use_sat_inprocessing": False,
    "linearization_level": 2,
    "add_lp_constraints_lazily": False,
    "root_lp_iterations": 100_000,
}
GLOP_PARAMETERS: SolverRecord = {"use_preprocessing": False, "use_scaling": False}
# After a cost perturbation, steepest edge spends more time on its norms than the few simplex iterations take.
CELL_PIVOT_RULE = "DANTZIG"

CAPPED_LEVEL_SHARE = 0.7  # maximum share of the budget for the attempt that caps the first level at its lower bound
ROOT_NODE_SHARE = 0.75  # maximum share of the budget for the LP relaxation, its cuts and its dive, before CP-SAT
DIVE_BATCH_SHARE = 0.1  # minimum share of its candidate variables that a dive rounds in one step


class SearchSettings(NamedTuple):
    """Settings of the cuts and the dive in the search over cells."""

    cut_share: float = 0.55  # maximum share of the root node's budget that is spent before the dive
    cut_rounds: int = 0  # before the dive
    global_cut_rounds: int = 0  # how many of `cut_rounds` may separate over all rows
    uses_local_cuts: bool = True  # whether to separate over each person's rows too, whatever their dual values
    max_dive_steps: int = 200
    max_dive_degradations: int = 0  # how many roundings may raise the LP value before the dive stops
    degradation_cut_rounds: int = 0  # after each such rounding


PLAIN_SEARCH = SearchSettings(cut_rounds=100, global_cut_rounds=6, max_dive_degradations=16, degradation_cut_rounds=3)
# A repair has a large gap that comes from the linking rows. CP-SAT closes it faster than more cuts or a longer dive.
REPAIR_SEARCH = SearchSettings(cut_rounds=1, uses_local_cuts=False)


class BranchAndPriceSettings(NamedTuple):
    """Settings of the search over patterns."""

    # Maximum shares of the whole budget:
    root_share: float = 0.9
    branching_root_share: float = 0.15  # if the root node spends more, only LNS runs after it
    tree_slice_share: float = 0.25
    lns_slice_share: float = 0.05
    min_fallback_share: float = 0.05  # CP-SAT continues an unfinished search only if more than this remains
    # Maximum shares of the remaining budget:
    compilation_share: float = 0.35
    subgradient_share: float = 0.15
    column_generation_share: float = 0.55
    dive_share: float = 0.9
    short_dive_share: float = 0.3  # where LNS improves a roster faster than a careful dive
    first_solution_share: float = 0.5
    # Decision diagrams:
    max_arcs: int = 4_000_000
    arcs_per_effort: int = 1_000_000
    arcs_per_day: int = 5000  # for one person
    short_row_days: int = 10
    # Subgradient method:
    subgradient_steps_per_row: float = 0.6
    subgradient_step_size: float = 0.4
    subgradient_decay: float = 3.7  # the last step size is about exp(-decay) times the first
    subgradient_min_scale: float = 0.2  # × the largest cost
    # Restricted master:
    artificial_cost: float = 4.0  # × the largest cost
    columns_per_row: float = 2.5
    dual_smoothing: float = 0.6
    # Diving and branching:
    recent_solve_count: int = 15  # the patterns of this many master solves select the cells of a restricted problem
    dive_pricing_rounds: int = 5
    dive_max_degradation: float = 0.5  # × the largest cost; a step that raises the LP value by more is undone
    node_pricing_rounds: int = 4
    priority_weight: float = 0.3  # of a variable's branch priority in its initial pseudocost
    priced_priority_weight: float = 15.0  # under cover prices, whether a person works matters more than the shift
    master_variable_weight: float = 10.0
    prior_sample_count: int = 2  # the overall mean pseudocost counts as this many samples of each person
    # Large neighbourhood search (LNS):
    lns_days: int = 7  # neighbourhoods span 1, 2 and 4 times this many dates
    lns_size: int = 300  # people × dates
    lns_effort: float = 3.0  # for one neighbourhood
    short_dive_size: int = 900  # people × dates; a larger roster needs too many neighbourhoods to rely on LNS
    lns_seed: int = 1


BRANCH_AND_PRICE = BranchAndPriceSettings()


_get_package_version = cache(version)


def build_solver_record(effort: float) -> SolverRecord:
    """Return the solver's name, the OR-Tools version and every setting, for a solve with the given `effort`."""
    groups = {
        "glop": GLOP_PARAMETERS,
        "plain": PLAIN_SEARCH._asdict(),
        "repair": REPAIR_SEARCH._asdict(),
        "pattern": BRANCH_AND_PRICE._asdict(),
    }
    return {
        "name": "rota-assets on OR-Tools",
        "version": _get_package_version("ortools"),
        "max_deterministic_time": float(effort),
        **CP_SAT_PARAMETERS,
        "relaxation": "Glop",
        "cell_pivot_rule": CELL_PIVOT_RULE,
        "capped_level_share": CAPPED_LEVEL_SHARE,
        "root_node_share": ROOT_NODE_SHARE,
        "dive_batch_share": DIVE_BATCH_SHARE,
        **{f"{prefix}_{name}": value for prefix, group in groups.items() for name, value in group.items()},
    }
