"""Score the trivial and the scripted policies on one sampled task."""

from typing import Any

from ...validation.exploit_context import ExploitContext
from ...validation.policy_scores import score_policies
from ...world.reference import Reference
from ...world.score import Scoring
from ...world.task import decode_task


def compute_rows(row: dict[str, Any], scoring: Scoring) -> list[dict[str, Any]]:
    """Return the result of each policy on the solved task in `row` under `scoring`."""
    context = ExploitContext(decode_task(row["task"]), Reference.from_row(row), scoring)
    return [trial.to_row(row) for trial in score_policies(context)]
