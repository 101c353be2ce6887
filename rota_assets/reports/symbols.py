"""The abbreviations and marks of a roster grid, and their legend."""

from collections.abc import Iterable

from ..world.features import list_features
from ..world.task import Task
from .document import MARK_SYMBOLS, Mark

_MAX_PREFIX_LENGTH = 4
# By task feature, the mark that it adds and the mark's meaning.
_FEATURE_MARKS: dict[str, tuple[Mark, str]] = {
    "leave": ("leave", "on leave"),
    "unavailable_shifts": ("restricted", "unavailable for some shifts"),
    "declines": ("declines", "declines other shifts"),
    "repair": ("changed", "changed from the published roster"),
}


def format_legend(task: Task) -> str:
    """Return a sentence that explains the abbreviations and marks in a grid of `task`."""
    abbreviations, features = build_abbreviations(task), list_features(task)
    entries = [
        f"{abbreviations[shift.id]} {shift.id} "
        + (f"({shift.start}–{shift.end})" if shift.start else f"({shift.minutes} min)")
        for shift in task.shifts
    ]
    entries += [f"{abbreviations[period.id]} {period.id} ({' or '.join(period.shifts)})" for period in task.periods]
    marks = [("unavailable", "unavailable"), *(mark for name, mark in _FEATURE_MARKS.items() if name in features)]
    return "; ".join([*entries, *(f"{MARK_SYMBOLS[mark]} {meaning}" for mark, meaning in marks)]) + "."


def build_abbreviations(task: Task) -> dict[str, str]:
    """Return a symbol by shift or period id of `task`: `E` for a shift, `E/n` with a role, `[M]` for a period."""
    types = _build_prefixes(shift.type_id for shift in task.shifts)
    roles = _build_prefixes(shift.role for shift in task.shifts if shift.role)
    periods = _build_prefixes(period.id for period in task.periods)
    return {
        shift.id: types[shift.type_id] + (f"/{roles[shift.role].lower()}" if shift.role else "")
        for shift in task.shifts
    } | {period_id: f"[{prefix}]" for period_id, prefix in periods.items()}


def _build_prefixes(names: Iterable[str]) -> dict[str, str]:
    """Map each of `names` to its prefix of the shortest length that makes all prefixes distinct, or else to itself."""
    unique_names = list(dict.fromkeys(names))
    for length in range(1, _MAX_PREFIX_LENGTH + 1):
        prefixes = {name: name[:length].upper() for name in unique_names}
        if len(set(prefixes.values())) == len(prefixes):
            return prefixes
    return {name: name for name in unique_names}
