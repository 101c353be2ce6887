"""Parse the task files of one shard."""

from pathlib import PurePosixPath
from typing import Any

from ...parsing.files import prefix_errors
from ...parsing.task_file import parse_task_text
from ...verifier.task_validation import validate_task
from .rows import build_task_row


def compute_rows(split: str, files: list[tuple[int, str, str]]) -> list[dict[str, Any]]:
    """Return a task of `split` for each of `files`, which are triples of a seed, a file name and the file's text."""
    rows = []
    for seed, name, text in files:
        with prefix_errors(name):
            task = parse_task_text(text, PurePosixPath(name).stem)
            validate_task(task)
        rows.append(build_task_row(task, split, seed, name))
    return rows
