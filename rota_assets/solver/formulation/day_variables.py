"""Group each person's variables by date, for branch and price."""

from .program import DayVariables
from .variables import MAX_FLAGS_PER_DAY, StaffVariables, Variables


def group_variables_by_day(model: Variables, person: StaffVariables) -> list[DayVariables]:
    """Return the cells and flags of `person` for each date of `model`."""
    timetable = model.timetable
    days = [DayVariables(person.get_range_cells(timetable.get_slots(day)), []) for day in range(timetable.day_count)]
    weekends = ((max(monday + 5, 0), flag) for monday, flag in person.weekends_off.items())
    for day, flag in weekends:
        days[day].flags.append(flag)
    for day, flags in person.day_flags.items():
        days[day].flags.extend(flags[: MAX_FLAGS_PER_DAY - len(days[day].flags)])
    return days
