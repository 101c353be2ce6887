"""Solve the tasks of one shard."""

from typing import Any

from ...core.errors import InputError
from ...core.limits import MAX_COST
from ...solver.merge import merge_records
from ...solver.solve import solve
from ...world.reference import Reference
from ...world.task import Task, decode_task

RETRY_TIME_FACTOR = 5  # the retry's time limit, as a multiple of the spec's


def compute_rows(task_rows: list[dict[str, Any]], time_limit: float) -> list[dict[str, Any]]:
    """Return the reference of each of `task_rows`. `time_limit` is in deterministic seconds."""
    rows = []
    for row in task_rows:
        reference, try_count = solve_with_retry(decode_task(row["task"]), time_limit)
        if max(reference.objective_value or 0, reference.baseline_cost or 0, reference.direct_cost or 0) > MAX_COST:
            raise InputError(
                f"{row.get('file') or row['task_id']}: a roster costs more than the limit of {MAX_COST:,}; "
                "lower the weights of its soft rules"
            )
        key = {name: row[name] for name in ("split", "seed", "task_id")}
        rows.append(key | reference.to_row() | {"tries": try_count})
    return rows


def solve_with_retry(task: Task, time_limit: float) -> tuple[Reference, int]:
    """Solve `task` within `time_limit` deterministic seconds, and return the reference and the number of tries.

    An unproven result is retried with a longer limit. So is an unproven baseline or direct fix: scores depend on them.
    """
    reference, retry_limit = solve(task, time_limit, RETRY_TIME_FACTOR), RETRY_TIME_FACTOR * time_limit
    has_overrun = reference.solver["max_deterministic_time"] == retry_limit
    if reference.status not in ("UNKNOWN", "FEASIBLE") and "FEASIBLE" not in (
        reference.baseline_status,
        reference.direct_status,
    ):
        return reference, 2 if has_overrun else 1
    if has_overrun and reference.deterministic_time >= retry_limit:
        return reference, 2
    return merge_records(task, reference, solve(task, retry_limit)), 2
