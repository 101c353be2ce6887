"""The root node of the search over cells, which proves a bound and usually finds a solution that attains it."""

from ..formulation.expressions import Expression
from ..formulation.program import Program, Row
from .budget import Budget
from .cell_dive import CellDive
from .cut_loop import CutLoop
from .dive import run_dive
from .dual_bound import DualBound
from .lp import TOLERANCE
from .relaxation import Relaxation


def solve_root_node(program: Program, objective: Expression, budget: Budget) -> tuple[list[int] | None, DualBound]:
    """Solve the relaxation of `program` under `objective`, add cuts and dive, within `budget`.

    Return the solution, if the dive found one that satisfies every row in integers, and the bound.
    """
    relaxation = Relaxation(program, objective, budget)
    solution = relaxation.solve_lp()
    cuts: list[Row] = []
    duals = solution.duals if solution else {}
    if solution and solution.fractional_variables:
        cut_loop, settings, initial_value = (
            CutLoop(relaxation),
            program.search_settings,
            relaxation.compute_value(solution),
        )
        solution = cut_loop.run_rounds(solution, settings.cut_rounds, settings.global_cut_rounds, settings.cut_share)
        # The dual values are read before the dive, whose bounds and cuts exclude feasible solutions.
        has_improved = relaxation.compute_value(solution) > initial_value + TOLERANCE
        if has_improved and (unperturbed := relaxation.solve_unperturbed(solution)):
            cuts, duals = _select_binding_cuts(relaxation.program, len(program.rows), unperturbed.duals)
        run_dive(state := CellDive(relaxation, cut_loop, solution), budget)
        solution = state.solution
    values = list(map(round, solution.dense_values)) if solution and not solution.fractional_variables else None
    dual_bound = DualBound(program.copy_with_rows(cuts), objective, duals)
    return values if values and program.is_feasible(values) else None, dual_bound


def _select_binding_cuts(
    program: Program, first_cut_index: int, duals: dict[int, float]
) -> tuple[list[Row], dict[int, float]]:
    """Return the cuts with a nonzero dual value, and `duals` reindexed for them. Other cuts would slow CP-SAT down."""
    cut_indices = [index for index in duals if index >= first_cut_index]
    new_indices = {index: new_index for new_index, index in enumerate(cut_indices, first_cut_index)}
    cuts = [program.rows[index] for index in cut_indices]
    return cuts, {new_indices.get(index, index): dual for index, dual in duals.items()}
