"""Run one solver on one instance in a separate process, which isolates its CPU time and peak memory.

    python -m benchmarks.instance_runs SOLVER INSTANCE LIMIT

The peers' own limits are in wall-clock time, which a busy machine would shorten. A peer therefore runs in a thread
without a limit, and its result is read when the process has used its CPU seconds.
"""

import math
import os
import re
import resource
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

import msgspec
from ortools.sat.python import cp_model

from rota_assets.parsing.inrc2.reading import read_instance
from rota_assets.parsing.task_file import read_task
from rota_assets.solver.solve import solve
from rota_assets.textbook.highs import call_highs
from rota_assets.textbook.model import TextbookModel
from rota_assets.verifier.inspection import Inspection, Inspector
from rota_assets.world.roster import Roster
from rota_assets.world.task import Task

from .peers import build_cp_sat_model, create_cp_sat_solver


class Run(msgspec.Struct):
    """One line of the results file."""

    instance: str
    solver: str
    limit: float  # our effort, or a peer's CPU seconds
    status: str
    cost: int | None  # computed by the verifier
    bound: int | None
    cpu_seconds: float
    peak_mib: int


class SearchResult(msgspec.Struct):
    """The best roster and bound of a search, and the cost that the solver claims for the roster."""

    roster: Roster | None = None
    bound: int | None = None
    claimed_cost: int | None = None


def run_main_solver(task: Task, effort: float) -> SearchResult:
    reference = solve(task, effort)
    return SearchResult(reference.roster, reference.best_objective_bound, reference.objective_value)


def run_cp_sat(task: Task, cpu_seconds: float) -> SearchResult:
    model = TextbookModel(task)
    sat_model, solver, statuses = build_cp_sat_model(model.program, model.cost.terms), create_cp_sat_solver(1), []
    thread = _run_until_cpu_limit(cpu_seconds, lambda: statuses.append(solver.solve(sat_model)))
    solver.stop_search()
    thread.join()
    values = list(solver.response_proto.solution) if statuses[0] in (cp_model.OPTIMAL, cp_model.FEASIBLE) else None
    return _decode_result(model, values, solver.best_objective_bound)


def run_highs(task: Task, cpu_seconds: float) -> SearchResult:
    """OR-Tools cannot interrupt HiGHS, so the incumbent comes from its solution file and the bound from its log."""
    model, log, results = TextbookModel(task), [], []
    with tempfile.TemporaryDirectory() as directory:
        solution_path = Path(directory, "solutions")
        options = {"mip_improving_solution_save": True, "mip_improving_solution_file": str(solution_path)}
        _run_until_cpu_limit(
            cpu_seconds, lambda: results.append(call_highs(model.program, model.cost.terms, options, log.extend))
        )
        if results:
            values = [round(value) for value in results[0].solutions[0].primal_solution.variable_values.values]
            return _decode_result(model, values, results[0].termination.objective_bounds.dual_bound)
        # In a log line, the bound follows the first percentage, which is the explored share of the tree.
        bounds = [match[1] for line in log if (match := re.match(r"[^%]*% +(-?\d[\d.e+]*) ", line))]
        values = _read_last_solution(solution_path, len(model.program.bounds))
        return _decode_result(model, values, float(bounds[-1]) if bounds else None)


def _read_last_solution(path: Path, variable_count: int) -> list[int] | None:
    for text in reversed(path.read_text().split("# Columns")[1:] if path.exists() else []):
        if len(lines := text.split("\n")[1:-1]) >= variable_count:  # the last may be incomplete
            return [round(float(line.split()[-1])) for line in lines[:variable_count]]
    return None


def _run_until_cpu_limit(cpu_seconds: float, target: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=target, daemon=True)
    thread.start()
    while thread.is_alive() and time.process_time() < cpu_seconds:
        thread.join(0.2)
    return thread


def _decode_result(model: TextbookModel, values: list[int] | None, bound: float | None) -> SearchResult:
    integer_bound = None if bound is None else max(math.ceil(bound - 1e-6) + model.cost.constant, 0)
    if values is None:
        return SearchResult(None, integer_bound)
    roster: Roster = {date.isoformat(): {} for date in model.task.dates}
    for staff_id, cells in model.cells.items():
        for slot in (model.slots[index] for index, variable in cells.items() if values[variable]):
            roster[slot.date.isoformat()].setdefault(slot.shift, []).append(staff_id)
    return SearchResult(roster, integer_bound)


MAIN_SOLVER = "ours"
SOLVERS = {MAIN_SOLVER: run_main_solver, "CP-SAT": run_cp_sat, "HiGHS": run_highs}


def read_benchmark_task(path: Path) -> Task:
    """Return the task in the file `path`, or the INRC-II instance in the directory `path`."""
    if not path.is_dir():
        return read_task(path)
    return read_instance(path.name, path / "scenario.txt", path / "history.txt", sorted(path.glob("week*.txt")), [])[0]


def measure_run(solver: str, path: Path, limit: float) -> Run:
    task = read_benchmark_task(path)
    result = SOLVERS[solver](task, limit)
    seconds, peak_rss = time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    cost = None
    if result.roster is not None:
        inspection = Inspector(task).inspect_roster(result.roster)
        if not isinstance(inspection, Inspection) or inspection.findings:
            raise SystemExit(f"{path.stem}: the verifier rejects the roster from {solver}")
        cost = inspection.measures.cost
        if result.claimed_cost not in (None, cost):
            raise SystemExit(f"{path.stem}: {solver} claims a cost of {result.claimed_cost}, but it is {cost}")
    status = "UNKNOWN" if cost is None else "OPTIMAL" if cost == result.bound else "FEASIBLE"
    peak_mib = peak_rss // (2**20 if sys.platform == "darwin" else 2**10)
    return Run(path.stem, solver, limit, status, cost, result.bound, round(seconds, 1), peak_mib)


if __name__ == "__main__":
    output_descriptor = os.dup(1)  # HiGHS may still be running, with the standard output silenced
    os.write(output_descriptor, msgspec.json.encode(measure_run(sys.argv[1], Path(sys.argv[2]), float(sys.argv[3]))))
    os._exit(0)
