"""Reject a task with a defect that only its timetable can detect."""

from pathlib import Path

from ..core.errors import InputError
from ..parsing.files import prefix_errors
from ..parsing.task_file import read_task
from ..world.task import Task
from .timetable import Timetable


def read_valid_task(path: Path) -> Task:
    """Read the task file at `path`, and validate it with `validate_task`."""
    task = read_task(path)
    with prefix_errors(path):
        validate_task(task)
    return task


def validate_task(task: Task) -> None:
    """Raise `InputError` if a shift of `task` has no working time, in the horizon or where the history has it."""
    timetable = Timetable(task)
    history_slots = [slot for slot in timetable.history_slots if task.history[slot.date].get(slot.shift)]
    for slot in history_slots + timetable.slots:
        if slot.minutes <= 0:
            raise InputError(f"shifts: {slot} has no working time left after its break or the clock change")
