"""Read a task file and validate its cross-references, so that other packages can assume a consistent task."""

from pathlib import Path

from ..core.errors import InputError, quote_value
from ..core.limits import MAX_CELLS, MAX_RULE_DAYS
from ..world.task import Task
from . import nrp
from .conversion import convert_input, find_duplicate
from .files import parse_json, prefix_errors, read_text
from .task_references import ReferenceResolver


def read_task(path: Path) -> Task:
    """Read and validate the task file `path`. An InputError begins with `path`."""
    with prefix_errors(path):
        return parse_task_text(read_text(path), path.stem)


def parse_task_text(text: str, stem: str) -> Task:
    """Parse and validate `text`: JSON, or a Curtois and Qu instance, which takes the file name's `stem` as its id."""
    return validate_task(nrp.parse_instance(text, stem)) if nrp.is_instance_text(text) else parse_task(parse_json(text))


def parse_task(raw: object) -> Task:
    """Convert `raw`, the parsed JSON of a task file, to a validated task."""
    return validate_task(convert_input(raw, Task))


def validate_task(task: Task) -> Task:
    """Return `task` with each id, skill and time zone in its declared spelling, or raise an InputError."""
    if task.utc_offsets != task.compute_utc_offsets():
        raise InputError(f"utc_offsets: these are not the offsets of {task.timezone}; omit this key")
    if (cell_count := len(task.staff) * task.days * len(task.shifts)) > MAX_CELLS:
        raise InputError(f"staff × days × shifts is {cell_count:,}, above the limit of {MAX_CELLS:,}")
    if task.repair and task.cover_prices:
        raise InputError("cover_prices: not allowed with `repair`, which minimizes open positions before cost")
    task = ReferenceResolver(task).resolve_task()
    if duplicate := find_duplicate([(row.shift, row.date) for row in task.demand]):
        raise InputError(f"demand: two rows for {quote_value(duplicate[0])} on {duplicate[1] or 'every day'}")
    if (len(task.history) + task.days) * sum(len(rule.staff or task.staff) for rule in task.rules) > MAX_RULE_DAYS:
        raise InputError(f"rules: days × people bound, over all rules, is above the limit of {MAX_RULE_DAYS:,}")
    _check_shift_times(task)
    return task


def _check_shift_times(task: Task) -> None:
    has_times = task.shifts[0].minutes is None
    for index, shift in enumerate(task.shifts):
        if (bool(shift.start), bool(shift.end), shift.minutes is None) != (has_times,) * 3:
            raise InputError(f"shifts[{index}]: give every shift `start` and `end`, or else every shift only `minutes`")
    dependents = [rule.kind for rule in task.rules if rule.requires_clock_times]
    dependents += ["repair"] * bool(task.repair) + ["timezone"] * (task.timezone != "UTC")
    if dependents and not has_times:
        raise InputError(f"shifts: they have only `minutes`, but `{dependents[0]}` needs clock times")
