"""The peers: the textbook model on HiGHS or CP-SAT, solved from scratch for the same rosters."""

import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from ortools.sat.python import cp_model

from rota_assets.textbook.highs import UnprovenError, minimize_with_highs
from rota_assets.textbook.model import TextbookModel
from rota_assets.textbook.program import Expression, Program, Terms, sum_expressions
from rota_assets.world.roster import Measures
from rota_assets.world.task import Task, TaskKind

# Takes a program, an objective and a timeout in seconds. Returns a proven optimum, or None if there is no solution.
type Backend = Callable[[Program, Terms, float], list[int] | None]


class ProvenMeasures(NamedTuple):
    """Proven measures. Both are None for an infeasible task, and a priced task has no baseline."""

    reference: Measures | None
    baseline: Measures | None
    direct_cost: int | None = None  # of a repair


def solve_with_peer(backend: Backend, task: Task, timeout_seconds: float, *, weighted: bool) -> ProvenMeasures:
    """Solve `task` on `backend`, with one `weighted` objective or else one solve for each level.

    Raises `UnprovenError` after `timeout_seconds` of wall-clock time.
    """
    deadline = time.monotonic() + timeout_seconds
    model, solutions = TextbookModel(task), []

    def minimize_levels(program: Program, levels: list[Expression]) -> Measures | None:
        for level in [_combine_levels(levels)] if weighted else levels:
            if (values := backend(program, level.terms, deadline - time.monotonic())) is None:
                return None
            program = program.cap_expression(level, level.compute_value(values))
        solutions.append(values)
        return model.compute_measures(values)

    reference_levels, baseline_levels = model.list_levels()
    reference = minimize_levels(model.program, reference_levels)
    if reference is None or not baseline_levels:
        return ProvenMeasures(reference, None)
    # The reference has already proven the minimum number of open places.
    program = (
        model.program.cap_expression(model.open, reference.open) if task.kind is TaskKind.REPAIR else model.program
    )
    baseline = minimize_levels(program, [level for level in baseline_levels if level is not model.open])
    if task.kind is not TaskKind.REPAIR:
        return ProvenMeasures(reference, baseline)
    # As in our solver, a quick fix that books no agency is the direct fix too.
    direct_levels = model.list_direct_levels()[1:]
    is_direct = direct_levels[0].compute_value(solutions[-1]) == baseline.changes
    return ProvenMeasures(
        reference, baseline, (baseline if is_direct else minimize_levels(program, direct_levels)).cost
    )


def _combine_levels(levels: list[Expression]) -> Expression:
    """Weight each level so that one unit of it exceeds the range of all later levels."""
    scaled, weight = [], 1
    for level in reversed(levels):
        scaled.append(level.scale_terms(weight))
        weight *= level.max_magnitude + 1
    return sum_expressions(scaled)


def build_cp_sat_model(program: Program, objective: Terms) -> cp_model.CpModel:
    """Return a CP-SAT model that minimises `objective` over `program`."""
    model = cp_model.CpModel()
    variables = [model.new_int_var(lower, upper, "") for lower, upper in program.bounds]

    def build_expression(terms: Terms) -> cp_model.LinearExpr:
        return cp_model.LinearExpr.weighted_sum([variables[index] for index in terms], list(terms.values()))

    for terms, lower, upper in program.rows:
        bounds = int(max(lower, cp_model.INT_MIN)), int(min(upper, cp_model.INT_MAX))
        model.add_linear_constraint(build_expression(terms), *bounds)
    model.minimize(build_expression(objective))
    return model


def create_cp_sat_solver(worker_count: int) -> cp_model.CpSolver:
    """Return a solver with default settings and `worker_count` workers, which leaves Ctrl-C to Python."""
    solver = cp_model.CpSolver()
    solver.parameters.num_workers, solver.parameters.catch_sigint_signal = worker_count, False
    return solver


def _minimize_with_cp_sat(
    worker_count: int, program: Program, objective: Terms, timeout_seconds: float
) -> list[int] | None:
    model, solver = build_cp_sat_model(program, objective), create_cp_sat_solver(worker_count)
    solver.parameters.max_time_in_seconds = max(timeout_seconds, 0)
    match solver.solve(model):
        case cp_model.OPTIMAL:
            return list(solver.response_proto.solution)
        case cp_model.INFEASIBLE:
            return None
        case cp_model.MODEL_INVALID:
            raise ValueError(model.validate())
    raise UnprovenError


class Peer(NamedTuple):
    """A back end, and its timeout on one task as a multiple of our mean time."""

    backend: Backend
    timeout_factor: int
    uses_all_cores: bool = False


PEERS = {
    "HiGHS": Peer(minimize_with_highs, 10),
    "CP-SAT, one worker": Peer(partial(_minimize_with_cp_sat, 1), 25),
    # Eight is the minimum number of workers at which CP-SAT runs all of its search strategies.
    "CP-SAT, portfolio": Peer(partial(_minimize_with_cp_sat, 8), 6, uses_all_cores=True),
}
