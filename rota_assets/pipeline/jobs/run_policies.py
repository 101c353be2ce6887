"""Run the scripted policies on the tasks of one shard, so that seeds can be selected by their hardness."""

from typing import Any

import msgspec

from ...policies import POLICIES
from ...verifier.inspection import Inspection, Inspector
from ...world.roster import Measures
from ...world.task import decode_task


def compute_rows(task_rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Return the measures of each policy's roster for each of `task_rows`."""
    return [
        {name: row[name] for name in ("split", "seed", "task_id")}
        | {"policies": msgspec.json.encode(_measure_policies(Inspector(decode_task(row["task"])))).decode()}
        for row in task_rows
    ]


def _measure_policies(inspector: Inspector) -> dict[str, Measures | None]:
    inspections = {name: inspector.inspect_roster(run_policy(inspector)) for name, run_policy in POLICIES.items()}
    return {
        name: inspection.measures if isinstance(inspection, Inspection) and not inspection.findings else None
        for name, inspection in inspections.items()
    }
