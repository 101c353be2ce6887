"""Verify the references of one shard."""

from itertools import islice
from typing import Any

import msgspec

from ...core.canonical import hash_content
from ...validation.reference_check import find_disagreements
from ...verifier.inspection import Inspection, Inspector
from ...world.reference import Reference
from ...world.score import Scoring
from ...world.task import TaskKind, decode_task


def compute_rows(rows: list[dict[str, Any]], scoring: Scoring) -> list[dict[str, Any]]:
    """Return the verifier's verdict under `scoring` on each of `rows`, which are tasks with their references."""
    return [_verify_row(row, scoring) for row in rows]


def _verify_row(row: dict[str, Any], scoring: Scoring) -> dict[str, Any]:
    # Computed from the stored JSON, so that `disjoint_splits` does not depend on the hash that the selector used.
    task_hash = int(hash_content(msgspec.json.decode(row["task"]) | {"id": ""})[:16], 16)
    verdict = {name: row[name] for name in ("split", "seed", "task_id")} | {"task_hash": task_hash}
    if row["roster"] is None:
        return verdict | {"agrees": None, "disagreement": None, "needs_repair": None}
    task, needs_repair = decode_task(row["task"]), None
    inspector = Inspector(task)
    disagreement = "; ".join(islice(find_disagreements(inspector, Reference.from_row(row), scoring), 3))
    if task.kind is TaskKind.REPAIR and isinstance(
        initial := inspector.inspect_roster(task.initial_roster), Inspection
    ):
        needs_repair = bool(initial.findings) or initial.measures.open > row["open"]
    return verdict | {"agrees": not disagreement, "disagreement": disagreement or None, "needs_repair": needs_repair}
