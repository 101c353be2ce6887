"""A person's limits on shifts and minutes in one calendar week, encoded together."""

from collections import defaultdict
from operator import mul
from typing import NamedTuple

from .expressions import ALWAYS, Variable
from .hull import Vector, compute_limit_facets
from .program import Program
from .timetable import Timetable
from .variables import StaffVariables


class Workload(NamedTuple):
    """A person's started minutes in a period, and their free cells in it, grouped by shift length."""

    past_minutes: int
    free_day_count: int  # the dates that have a free cell
    lengths: Vector  # in minutes, ascending
    caps: Vector  # the number of dates that offer each length
    cells: list[list[Variable]]  # by length

    def build_terms(self, weights: Vector) -> dict[Variable, int]:
        """Return terms that give each cell the entry of `weights` for its length."""
        return {cell: weight for cells, weight in zip(self.cells, weights, strict=True) if weight for cell in cells}


def compute_workload(timetable: Timetable, person: StaffVariables, slots: range) -> Workload:
    """Return the workload of `person` over the consecutive `slots` of `timetable`."""
    worked_minutes, shift_count = timetable.worked_minutes, timetable.shift_count
    past_lengths = []
    cells: dict[int, list[Variable]] = defaultdict(list)
    days: dict[int, set[int]] = defaultdict(set)
    for slot, cell in enumerate(person.cells[slots.start : slots.stop], slots.start):
        if cell > ALWAYS:
            cells[length := worked_minutes[slot]].append(cell)
            days[length].add(slot // shift_count)
        elif cell:
            past_lengths.append(worked_minutes[slot])
    lengths = tuple(sorted(cells))
    caps = tuple(len(days[length]) for length in lengths)
    free_day_count = len(set().union(*days.values()))
    return Workload(sum(past_lengths), free_day_count, lengths, caps, [cells[length] for length in lengths])


def add_week_limits(
    program: Program, timetable: Timetable, person: StaffVariables, monday: int, *, add_counts: bool
) -> int:
    """Add the limits of `person` for the week of `monday` in `timetable` to `program`.

    With `add_counts`, the rows use a count variable for each length. Returns the maximum number of shifts that the
    limits allow in this week, besides those of the past.
    """
    workload = compute_workload(timetable, person, timetable.get_slots(monday, 7))
    if not workload.lengths:
        return 0
    past = person.list_past_shifts(monday, monday + 6)
    shifts = min(max(person.max_week_shifts - len(past), 0), workload.free_day_count)
    minutes = max(person.max_week_minutes - sum(shift.worked_minutes for shift in past), 0)
    if workload.lengths[0]:
        shifts = min(shifts, minutes // workload.lengths[0])

    weekend_off = person.weekends_off.get(monday)
    weekday_shifts = shifts
    if weekend_off:
        weekday_shifts = min(shifts, compute_workload(timetable, person, timetable.get_slots(monday, 5)).free_day_count)
    rows = [(*[1] * len(workload.lengths), shifts - weekday_shifts, shifts)]
    if shifts * workload.lengths[-1] > minutes:
        caps = tuple(min(cap, shifts) for cap in workload.caps)
        facets = compute_limit_facets(workload.lengths, caps, minutes, shifts, weekday_shifts)
        rows = facets or [*rows, (*workload.lengths, 0, minutes)]
        if len(workload.lengths) > 1 and add_counts:
            # A branch on a single cell would only move the shift to another date, so each length's sum is a variable.
            counts = [
                [program.add_sum_variable(cells, cap, branch_priority=1)]
                for cells, cap in zip(workload.cells, caps, strict=True)
            ]
            workload = workload._replace(cells=counts)
    for row in rows:
        weights, weekend_weight, limit = row[:-2], row[-2], row[-1]
        if weekend_off and weekend_weight:
            program.add_row({**workload.build_terms(weights), weekend_off: weekend_weight}, upper=limit)
        elif min(sum(map(mul, weights, workload.caps, strict=False)), max(weights) * workload.free_day_count) > limit:
            program.add_row(workload.build_terms(weights), upper=limit)
    return shifts
