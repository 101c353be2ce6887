"""Time `solve` and the peers on the same fresh tasks: `python -m benchmarks.solving`."""

import argparse
import secrets
import time
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from statistics import fmean
from typing import NamedTuple

from rota_assets.families.registry import load_family
from rota_assets.pipeline.execution.workers import WorkerPool
from rota_assets.pipeline.jobs.solve import solve_with_retry
from rota_assets.textbook.highs import UnprovenError
from rota_assets.world.reference import PRICED_OBJECTIVE, Reference
from rota_assets.world.roster import Measures
from rota_assets.world.task import Task, TaskKind

from .peers import PEERS, Peer, ProvenMeasures, solve_with_peer

EFFORT = 10.0
_MIN_TIMEOUT_SECONDS, _MAX_TIMEOUT_SECONDS = 2.0, 180.0  # of a peer on one task, unless --limit is given


class Suite(NamedTuple):
    """The tasks of one preset. Each peer solves only the first few, because it mostly times out on large tasks."""

    family: str
    preset: str
    task_count: int
    highs_task_count: int
    cp_sat_task_count: int
    staff_count: int | None = None  # overrides the preset's


SUITES = [
    Suite("weekly-rota", "easy", 2000, 200, 200),
    Suite("weekly-rota", "medium", 1000, 20, 20),
    Suite("weekly-rota", "hard", 300, 8, 8, staff_count=24),
    Suite("weekly-rota", "hard", 100, 16, 2),
    Suite("weekly-rota", "expert", 100, 8, 2),
    Suite("roster-repair", "easy", 2000, 200, 200),
    Suite("roster-repair", "medium", 1000, 30, 30),
    Suite("roster-repair", "hard", 100, 8, 2),
]


class SolverTiming(NamedTuple):
    """Our solver's result on one task, after the retry where a build would make one."""

    seconds: float
    measures: ProvenMeasures | None
    is_reference_proven: bool


def get_proven_measures(record: Reference) -> ProvenMeasures | None:
    """Return the measures in `record`, or None unless all of its rosters are proven."""
    if record.status == "INFEASIBLE":
        return ProvenMeasures(None, None)
    reference = Measures(record.open, record.objective_value, record.changes)
    if record.status == "OPTIMAL" and record.objective == PRICED_OBJECTIVE:
        return ProvenMeasures(reference, None)
    if record.status == record.baseline_status == "OPTIMAL" and record.direct_status != "FEASIBLE":
        baseline = Measures(record.open, record.baseline_cost, record.baseline_changes)
        return ProvenMeasures(reference, baseline, record.direct_cost)
    return None


def time_solver(task: Task) -> SolverTiming:
    start_time = time.process_time()
    record, _ = solve_with_retry(task, EFFORT)
    return SolverTiming(time.process_time() - start_time, get_proven_measures(record), record.status == "OPTIMAL")


def time_peer_task(
    peer: Peer, timeout_seconds: float, weighted: bool, task: Task, timing: SolverTiming
) -> float | None:
    """Return the CPU seconds of `peer` on `task`, or None on a timeout. Exits if it contradicts `timing`."""
    start_time = time.process_time()
    try:
        measures = solve_with_peer(peer.backend, task, timeout_seconds, weighted=weighted)
    except UnprovenError:
        return None
    if timing.measures and measures != timing.measures:
        raise SystemExit(f"{task.id}: the peer proves {measures}, and we prove {timing.measures}")
    return time.process_time() - start_time


def time_peer(
    peer: Peer, tasks: list[Task], timings: list[SolverTiming], timeout_seconds: float, pool: Executor
) -> tuple[float, int, str]:
    """Return the total seconds, timeout count and name of the faster strategy. Only a repair has two strategies."""
    map_tasks, results = map if peer.uses_all_cores else pool.map, []
    for weighted in (True, False) if tasks[0].kind is TaskKind.REPAIR else (True,):
        durations = list(map_tasks(partial(time_peer_task, peer, timeout_seconds, weighted), tasks, timings))
        total_seconds = sum(timeout_seconds if seconds is None else seconds for seconds in durations)
        results.append((total_seconds, durations.count(None), "weighted" if weighted else "per level"))
    return min(results)


def generate_tasks(suite: Suite, salt: str) -> list[Task]:
    family = load_family(suite.family)
    knobs = family.parse_knobs({"preset": suite.preset} | ({"staff": suite.staff_count} if suite.staff_count else {}))
    return [family.generate_task(knobs, "bench", seed, salt) for seed in range(suite.task_count)]


def run_suite(suite: Suite, options: argparse.Namespace, pool: Executor) -> None:
    tasks = generate_tasks(suite, options.salt)
    timings = list(pool.map(time_solver, tasks))
    durations_ms = sorted(1000 * timing.seconds for timing in timings)
    print(
        f"\n{suite.family} {suite.preset}, {len(tasks[0].staff)} × {tasks[0].days}: of {len(tasks):,} tasks, "
        f"{sum(timing.is_reference_proven for timing in timings):,} have a proven reference, and "
        f"{sum(bool(timing.measures) for timing in timings):,} every roster proven\n"
        f"  mean {fmean(durations_ms):.1f} ms, median {durations_ms[len(tasks) // 2]:.1f} ms, "
        f"slowest 1% {fmean(durations_ms[-max(1, len(tasks) // 100) :]):.0f} ms "
        f"(the slowest is seed {max(range(len(tasks)), key=lambda seed: timings[seed].seconds)})",
        flush=True,
    )
    if options.peers:
        print(f"  {'':20}{'tasks':>6}{'our ms':>10}{'its ms':>10}{'ratio':>9}")
    for name in options.peers:
        count = suite.highs_task_count if name == "HiGHS" else suite.cp_sat_task_count
        peer, mean_seconds = PEERS[name], fmean(timing.seconds for timing in timings[:count])
        timeout = options.limit or min(
            max(_MIN_TIMEOUT_SECONDS, peer.timeout_factor * mean_seconds), _MAX_TIMEOUT_SECONDS
        )
        peer_seconds, timeout_count, strategy = time_peer(peer, tasks[:count], timings, timeout, pool)
        ratio = f"{'>' if timeout_count else ''}{peer_seconds / count / mean_seconds:.1f}×"
        note = f"; {timeout_count} timed out, counted at the limit of {timeout:.3g} s" if timeout_count else ""
        means = f"{1000 * mean_seconds:10.1f}{1000 * peer_seconds / count:10.1f}"
        print(f"  {name:20}{count:6}{means}{ratio:>9}  {strategy}{note}", flush=True)


def run_benchmark() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--family", choices=sorted({suite.family for suite in SUITES}))
    parser.add_argument("--preset", choices=sorted({suite.preset for suite in SUITES}))
    parser.add_argument("--tasks", type=int, help="the number of tasks of each preset, which the peers all solve too")
    parser.add_argument("--limit", type=float, help="a peer's timeout on one task, in wall-clock seconds")
    parser.add_argument("--salt", default=secrets.token_hex(4), help="repeats a run; random by default")
    parser.add_argument("--peers", nargs="*", choices=list(PEERS), default=list(PEERS), help="empty for no peers")
    options = parser.parse_args()
    if options.tasks is not None and options.tasks < 1:
        parser.error("--tasks must be 1 or more")

    print(f"CPU time for all of a task's rosters, model building included. Effort {EFFORT:g}, salt {options.salt}.")
    _warm_up_solvers()
    counts = {name: options.tasks for name in Suite._fields if name.endswith("task_count") and options.tasks}
    with ProcessPoolExecutor(WorkerPool().count, get_context("spawn"), _warm_up_solvers) as pool:
        for suite in SUITES:
            if options.family in (None, suite.family) and options.preset in (None, suite.preset):
                run_suite(suite._replace(**counts), options, pool)


def _warm_up_solvers() -> None:
    """Each solver's first call loads code, which must not count in a measurement."""
    [task] = generate_tasks(SUITES[0]._replace(task_count=1), "warm-up")
    time_solver(task)
    for peer in PEERS.values():
        solve_with_peer(peer.backend, task, 10, weighted=True)


if __name__ == "__main__":
    run_benchmark()
