"""Read the files of an INRC-II instance as a task and a roster."""

from collections.abc import Callable, Sequence
from pathlib import Path

from ...core.errors import InputError
from ...world.roster import Roster
from ...world.task import Task
from ..files import prefix_errors, read_text
from .instance import parse_history, parse_scenario, parse_solution, parse_week
from .translation import build_roster, build_task


def read_instance(
    task_id: str, scenario_path: Path, history_path: Path, week_paths: Sequence[Path], solution_paths: Sequence[Path]
) -> tuple[Task, Roster]:
    """Return the instance as the task `task_id`, and the solution as a roster.

    Parameters
    ----------
    scenario_path, history_path
        The scenario file and the history file.
    week_paths
        One file for each week from the history's to the scenario's last.
    solution_paths
        One file for each of those weeks, or none for a roster without dates.
    """
    scenario = _parse_file(scenario_path, parse_scenario)
    history = _parse_file(history_path, parse_history, scenario)
    if len(week_paths) != (week_count := scenario.week_count - history.week_index):
        cause = f"WEEKS is {scenario.week_count} and the history precedes week {history.week_index}"
        raise InputError(f"{scenario_path}: {cause}, so expected {week_count} week files, not {len(week_paths)}")
    if solution_paths and len(solution_paths) != week_count:
        raise InputError(f"--solution: expected {week_count} files, one for each week, not {len(solution_paths)}")
    weeks = [_parse_file(path, parse_week, scenario) for path in week_paths]
    solutions = [
        _parse_file(path, parse_solution, scenario, week_index)
        for week_index, path in enumerate(solution_paths, history.week_index)
    ]
    with prefix_errors(scenario_path):
        return build_task(task_id, scenario, history, weeks), build_roster(solutions)


def _parse_file[T, *Args](path: Path, parse: Callable[[str, *Args], T], *arguments: *Args) -> T:
    with prefix_errors(path):
        return parse(read_text(path), *arguments)
