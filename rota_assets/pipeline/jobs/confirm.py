"""Run the second solver on one proven or infeasible task."""

from typing import Any

from ...validation.second_solver import TIMEOUT_SECONDS, confirm_reference
from ...world.reference import Reference
from ...world.task import decode_task


def compute_rows(row: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the second solver's evidence row for the solved task in `row`."""
    return [confirm_reference(decode_task(row["task"]), Reference.from_row(row), TIMEOUT_SECONDS).to_row(row)]
