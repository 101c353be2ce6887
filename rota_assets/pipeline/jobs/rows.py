"""Build a row of the tasks table, for a generated task or a task file."""

from typing import Any

from ...core.canonical import encode_canonical_json
from ...world.task import Task


def build_task_row(task: Task, split: str, seed: int, file: str | None = None) -> dict[str, Any]:
    """Return the row of `task`, which is `seed` of `split` and, in the files family, was read from `file`."""
    return {
        "split": split,
        "seed": seed,
        "task_id": task.id,
        "file": file,
        "content": task.compute_content_hash()[:16],
        "staff": len(task.staff),
        "days": task.days,
        "level": task.level,
        "task": encode_canonical_json(task).decode(),
    }
