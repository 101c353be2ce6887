"""The minimum and maximum runs of work and the minimum run of days off, encoded together.

A flag for each date on which a block of work starts makes these rows as tight as a flow over whole blocks, with far
fewer variables.
"""

from .expressions import NEVER, ONE, ZERO, Expression, Variable, build_indicator, sum_expressions
from .series import DaySeries
from .variables import StaffVariables, Variables


def add_blocks(model: Variables, person: StaffVariables) -> None:
    """Add the flags and rows of `person.blocks` to `model`. Only the last run of the past constrains the open dates."""
    program, timetable, limits = model.program, model.timetable, person.blocks
    first_day, open_days = timetable.first_day, range(person.first_open_day, timetable.day_count)
    works = model.get_work_series(person)
    flags = {day: model.add_work_flag(person, day, works.get_day(day), branch_priority=1) for day in open_days}

    def get_flag(day: int) -> Expression:
        return flags.get(day) or works.get_day(day)

    def add_row(parts: list[Expression], limit: int) -> None:
        program.add_upper_limit(sum_expressions(parts), limit)

    # No block starts on the first date and no row extends past the last, which exempts the runs that touch either end.
    start_flags: list[Variable] = [NEVER] * timetable.day_count
    for day in open_days:
        if day > first_day and flags[day].upper_bound and not get_flag(day - 1).lower_bound:
            start_flags[day] = program.add_variable()
            person.day_flags[day].append(start_flags[day])
    starts = [ZERO] * -first_day + [build_indicator([flag]) for flag in start_flags]
    run_start, was_working = open_days.start - 1, works.get_day(open_days.start - 1).constant
    while run_start > first_day and works.get_day(run_start - 1).constant == was_working:
        run_start -= 1
    if run_start > first_day and was_working:
        starts[run_start - first_day] = ONE
    series = DaySeries(program, [start.constant for start in starts[:-first_day]], starts[-first_day:])
    if run_start > first_day and not was_working:
        add_row([series.sum_days(run_start, run_start + limits.min_days_off - 1)], 0)
    for day in open_days:
        if day > first_day:
            add_row([flags[day], get_flag(day - 1).negate_terms(), series.get_day(day).negate_terms()], 0)
            add_row([series.sum_days(day - limits.min_work_days + 1, day), flags[day].negate_terms()], 0)
            add_row([get_flag(day - 1), series.sum_days(day, day + limits.min_days_off - 1)], 1)
        if day - limits.max_work_days >= first_day:
            add_row([flags[day], series.sum_days(day - limits.max_work_days + 1, day).negate_terms()], 0)
    for monday, off_flag in person.weekends_off.items():
        program.branch_priority[off_flag] = 4  # a weekend determines the blocks on both sides of it
        if (saturday := monday + 5) in open_days[:-1]:
            add_row([build_indicator([off_flag]), flags[saturday], series.get_day(saturday + 1)], 1)
