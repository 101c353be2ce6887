"""Limits on a window that slides over the slots."""

from collections import Counter
from heapq import heappop, heappush
from typing import NamedTuple

from .expressions import Terms, Variable
from .program import Program
from .timetable import Slot, Timetable

# One row for each position of a wider window would take quadratic space, so a running total replaces those rows.
MAX_WINDOW_SIZE = 64


class WindowStep(NamedTuple):
    """The difference between one position of the window and the previous one."""

    entering: list[Slot]
    leaving: list[Slot]


def list_conflict_steps(timetable: Timetable, rest_minutes: int) -> list[WindowStep]:
    """Return the maximal cliques of slots in `timetable` that are less than `rest_minutes` apart or on one date."""
    starts, ends, shift_count = timetable.starts, timetable.ends, timetable.shift_count
    order = sorted(range(len(starts)), key=starts.__getitem__)
    steps = []
    entering: list[Slot] = []
    leaving: list[Slot] = []
    active: list[tuple[int, Slot]] = []  # a heap of the window's slots, by the end of the rest that follows each
    same_day: list[Slot] = []  # their rest has ended, but they conflict with the later shifts of their date
    day = 0
    for slot in order:
        removed = []
        if slot // shift_count != day:
            removed, same_day, day = same_day, [], slot // shift_count
        while active and active[0][0] <= starts[slot]:
            expired = heappop(active)[1]
            (same_day if expired // shift_count == day else removed).append(expired)
        if removed:
            steps.append(WindowStep(entering, leaving))
            entering, leaving = [], removed
        entering.append(slot)
        heappush(active, (ends[slot] + rest_minutes, slot))
    return [*steps, WindowStep(entering, leaving)]


def expand_windows(steps: list[WindowStep]) -> list[list[Slot]] | None:
    """Return the slots of the window after each of `steps`, or None if it ever exceeds `MAX_WINDOW_SIZE`."""
    windows = []
    window: list[Slot] = []
    for entering, leaving in steps:
        window = [slot for slot in window if slot not in leaving] + entering
        if len(window) > MAX_WINDOW_SIZE:
            return None
        windows.append(window)
    return windows


def limit_running_total(program: Program, cells: list[Variable], steps: list[WindowStep], limit: int) -> None:
    """Require in `program` that at most `limit` of `cells`, by slot, are 1 in the window after each of `steps`."""
    previous_total: Terms = {}
    for entering, leaving in steps:
        total = program.add_variable(limit)
        change = Counter(filter(None, map(cells.__getitem__, entering)))
        change.subtract(filter(None, map(cells.__getitem__, leaving)))
        program.add_row({**previous_total, **change, total: -1}, 0, 0)
        previous_total = {total: 1}
