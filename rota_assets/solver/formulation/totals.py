"""A person's minimum and maximum minutes over the horizon, encoded together."""

from math import gcd

from .program import Program
from .timetable import Timetable
from .variables import StaffVariables
from .workload import compute_workload


def add_total_limits(program: Program, timetable: Timetable, person: StaffVariables) -> None:
    """Add the limits of `person` on total minutes over `timetable` to `program`, in units of the lengths' gcd."""
    if not person.min_total_minutes and person.max_total_minutes is None:
        return
    workload = compute_workload(timetable, person, timetable.get_slots(0, timetable.day_count))
    max_minutes = workload.free_day_count * max(workload.lengths, default=0)
    lower = max(person.min_total_minutes - workload.past_minutes, 0)
    limit = person.max_total_minutes
    upper = max_minutes if limit is None else min(max(limit - workload.past_minutes, 0), max_minutes)
    unit = gcd(*workload.lengths) or 1
    lower, upper = -(-lower // unit), upper // unit
    if lower > upper:
        program.add_row({}, lower=1)  # infeasible
    elif lower or upper * unit < max_minutes:
        lengths = tuple(length // unit for length in workload.lengths)
        program.add_row(workload.build_terms(lengths), lower or None, upper)
        if len(lengths) > 1 and lengths[0] > 0:
            # The row in minutes does not imply these rounded bounds on the number of shifts.
            min_shifts, max_shifts = -(-lower // lengths[-1]), min(upper // lengths[0], workload.free_day_count)
            if min_shifts > max_shifts:
                program.add_row({}, lower=1)  # infeasible
            else:
                program.add_row(workload.build_terms((1,) * len(lengths)), min_shifts or None, max_shifts)
