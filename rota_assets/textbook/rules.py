"""The textbook model's rows for the rules: one registered function for each kind, hard or soft."""

import datetime as dt
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import pairwise
from math import inf
from typing import Any

from ..world import rules
from ..world.task import Task
from .program import Program, Terms
from .schedule import Cell, Schedule
from .slots import convert_to_utc

type RowBuilder[Rule] = Callable[[Program, Schedule, Rule], None]
type GroupRowBuilder[Rule] = Callable[[Program, list[Schedule], Rule], None]

ROW_BUILDERS: dict[type[rules.BaseRule], GroupRowBuilder[Any]] = {}


def register_group_rows[Rule: rules.BaseRule](
    rule_type: type[Rule],
) -> Callable[[GroupRowBuilder[Rule]], GroupRowBuilder[Rule]]:
    """Register the decorated function for `rule_type`. It is called once for each rule, with all bound people."""
    return lambda builder: ROW_BUILDERS.setdefault(rule_type, builder)


def register_rows[Rule: rules.BaseRule](rule_type: type[Rule]) -> Callable[[RowBuilder[Rule]], RowBuilder[Rule]]:
    """Register the decorated function for `rule_type`. It is called for each rule and each person whom it binds."""

    def register_builder(builder: RowBuilder[Rule]) -> RowBuilder[Rule]:
        @register_group_rows(rule_type)
        def add_group_rows(program: Program, schedules: list[Schedule], rule: Rule) -> None:
            for schedule in schedules:
                builder(program, schedule, rule)

        return builder

    return register_builder


def add_rule_rows(program: Program, task: Task, schedules: dict[str, Schedule]) -> None:
    """Add to `program` the rows of the rules of `task` and of those always in force. `schedules` is by staff id."""
    for schedule in schedules.values():
        for day in range(task.days):
            program.add_limit(schedule.build_work_terms(day), 1)
        # After a double shift, the past shift that ends last need not be the one that starts last.
        for cell in sorted(schedule.past, key=lambda cell: cell[0].end)[-1:] + schedule.future:
            _add_rest_rows(program, schedule, cell, 0, None)
    for rule in task.rules:
        bound_schedules = [schedule for staff_id, schedule in schedules.items() if rule.binds_staff(staff_id)]
        if bound_schedules and rule.weight != 0:
            ROW_BUILDERS[type(rule)](program, bound_schedules, rule)
    for schedule in schedules.values():
        for (variables, _), excluded in schedule.conflicts.items():
            program.add_excused_limit(dict.fromkeys([*variables, *excluded], 1), 1)


def _count_shifts(cells: Iterable[Cell], shifts: tuple[str, ...] | None = None, sign: int = 1) -> Terms:
    return {variable: sign for slot, variable in cells if slot.has_name(shifts)}


def _sum_minutes(cells: Iterable[Cell], sign: int = 1) -> Terms:
    return {variable: sign * slot.worked_minutes for slot, variable in cells}


def _count_work_days(schedule: Schedule, days: range, shifts: tuple[str, ...] | None = None, sign: int = 1) -> Terms:
    return {variable: sign for day in days for variable in schedule.build_work_terms(day, shifts)}


@register_rows(rules.MinRest)
def add_min_rest_rows(program: Program, schedule: Schedule, rule: rules.MinRest) -> None:
    for cell in schedule.list_undecided_rests():
        _add_rest_rows(program, schedule, cell, rule.minutes, rule.weight)


def _add_rest_rows(program: Program, schedule: Schedule, cell: Cell, minutes: int, weight: int | None) -> None:
    first, variable = cell
    early_starts = list(schedule.iter_early_starts(first, minutes))
    if weight is None:
        for day, cells in early_starts:
            schedule.conflicts[(variable,), day].update(_count_shifts(cells))
    elif early_starts:
        units = program.add_units(weight, 1)
        for _, cells in early_starts:
            program.add_limit({variable: 1} | _count_shifts(cells) | units, 1)


@register_rows(rules.RestAfterRun)
def add_rest_after_run_rows(program: Program, schedule: Schedule, rule: rules.RestAfterRun) -> None:
    for last, variable in schedule.list_undecided_rests():
        if not last.has_name(rule.shifts) or last.day - rule.run + 1 < schedule.first_day:
            continue
        run = {variable: 1} | _count_work_days(schedule, range(last.day - rule.run + 1, last.day), rule.shifts)
        continuation = schedule.build_work_terms(last.day + 1, rule.shifts, sign=-1)
        rows = []
        for day, cells in schedule.iter_early_starts(last, rule.minutes):
            if day > last.day + 1:
                rows.append(run | _count_shifts(cells) | continuation)
            elif others := [cell for cell in cells if cell[1] not in continuation]:  # any of them ends the run
                rows.append(run | _count_shifts(others))
        units = program.add_units(rule.weight, 1) if rows else {}
        for terms in rows:
            program.add_limit(terms | units, rule.run)


@register_rows(rules.WeeklyRest)
def add_weekly_rest_rows(program: Program, schedule: Schedule, rule: rules.WeeklyRest) -> None:
    """Each whole week chooses one of its possible rests. If the past leaves none, the week is excused."""
    for monday in schedule.mondays:
        is_whole = schedule.first_day <= monday <= schedule.task.days - 7
        options = _list_rest_options(schedule, monday, rule) if is_whole and (rule.minutes or rule.whole_day) else []
        if not options or not options[0]:
            continue
        rests = {program.add_variable(): option for option in options}
        program.add_row(dict.fromkeys(rests, -1) | program.add_units(rule.weight, 1), -1, -1)
        for day in range(monday - 2, monday + 7):
            for blocked in {option.intersection(schedule.build_work_terms(day)) for option in options}:
                if blocked:
                    flags = (flag for flag, option in rests.items() if blocked <= option)
                    program.add_limit(dict.fromkeys([*blocked, *flags], 1), 1)


def _list_rest_options(schedule: Schedule, monday: int, rule: rules.WeeklyRest) -> list[frozenset[int]]:
    """Return the minimal sets of variables that a rest can block. It starts with the week or at the end of a shift."""
    task = schedule.task
    midnights = [convert_to_utc(task, task.start + dt.timedelta(days=monday + day)) for day in range(8)]
    cells = [cell for cell in schedule.list_cells(monday - 2, 9) if cell[0].end > midnights[0]]
    options = set()
    for rest_start in {midnights[0], *(slot.end for slot, _ in cells)}:
        date_end = next((end for start, end in pairwise(midnights) if start >= rest_start), inf)
        rest_end = max(rest_start + rule.minutes, date_end if rule.whole_day else 0)
        blocked = [cell for cell in cells if cell[0].start < rest_end and cell[0].end > rest_start]
        if rest_end <= midnights[-1] and not any(slot.has_started for slot, _ in blocked):
            options.add(frozenset(variable for _, variable in blocked))
    return sorted((option for option in options if not any(other < option for other in options)), key=sorted)


@register_rows(rules.ForbiddenSuccession)
def add_forbidden_succession_rows(program: Program, schedule: Schedule, rule: rules.ForbiddenSuccession) -> None:
    for day in range(schedule.task.days):
        first, then = schedule.build_work_terms(day - 1, (rule.first,)), schedule.build_work_terms(day, (rule.then,))
        if first and then and rule.weight is None:
            schedule.conflicts[tuple(first), day].update(then)
        elif first and then:
            program.add_excused_limit(first | then, 1, rule.weight, max_units=1)


@register_rows(rules.MaxShiftsPerWeek)
def add_max_shifts_per_week_rows(program: Program, schedule: Schedule, rule: rules.MaxShiftsPerWeek) -> None:
    for monday in schedule.mondays:
        program.add_excused_limit(_count_shifts(schedule.list_cells(monday, 7)), rule.limit, rule.weight)


@register_rows(rules.MaxMinutesPerWeek)
def add_max_minutes_per_week_rows(program: Program, schedule: Schedule, rule: rules.MaxMinutesPerWeek) -> None:
    for monday in schedule.mondays:
        program.add_excused_limit(_sum_minutes(schedule.list_cells(monday, 7)), rule.limit, rule.weight)


@register_rows(rules.MaxMinutesInWindow)
def add_max_minutes_in_window_rows(program: Program, schedule: Schedule, rule: rules.MaxMinutesInWindow) -> None:
    for day in range(schedule.task.days):
        window = schedule.list_cells(day - rule.days + 1, rule.days)
        program.add_excused_limit(_sum_minutes(window), rule.limit, rule.weight)


@register_rows(rules.MaxConsecutiveDays)
def add_max_consecutive_days_rows(program: Program, schedule: Schedule, rule: rules.MaxConsecutiveDays) -> None:
    for day in range(max(0, schedule.first_day + rule.limit), schedule.task.days):
        terms = _count_work_days(schedule, range(day - rule.limit, day + 1), rule.shifts)
        program.add_excused_limit(terms, rule.limit, rule.weight, max_units=1)


@register_rows(rules.MaxConsecutiveDaysOff)
def add_max_consecutive_days_off_rows(program: Program, schedule: Schedule, rule: rules.MaxConsecutiveDaysOff) -> None:
    for day in schedule.list_undecided_days():
        if day - rule.limit >= schedule.first_day:
            program.add_limit(_count_work_days(schedule, range(day - rule.limit, day + 1), sign=-1), -1, rule.weight)


@register_rows(rules.MinConsecutiveDays)
def add_min_consecutive_days_rows(program: Program, schedule: Schedule, rule: rules.MinConsecutiveDays) -> None:
    _add_short_run_rows(program, schedule, rule, rule.shifts, sign=1)


@register_rows(rules.MinConsecutiveDaysOff)
def add_min_consecutive_days_off_rows(program: Program, schedule: Schedule, rule: rules.MinConsecutiveDaysOff) -> None:
    _add_short_run_rows(program, schedule, rule, None, sign=-1)


def _add_short_run_rows(
    program: Program,
    schedule: Schedule,
    rule: rules.MinConsecutiveDays | rules.MinConsecutiveDaysOff,
    shifts: tuple[str, ...] | None,
    sign: int,
) -> None:
    """One row against each shorter run of `shifts` (`sign` 1) or of days off (-1) that has a date on both sides."""
    for after in schedule.list_undecided_days():
        terms = schedule.build_work_terms(after, shifts, -sign)
        for length in range(1, min(rule.limit, after - schedule.first_day)):
            terms |= schedule.build_work_terms(after - length, shifts, sign)
            before = schedule.build_work_terms(after - length - 1, shifts, -sign)
            weight = rule.weight and rule.weight * (rule.limit - length)
            program.add_limit(terms | before, length - 1 if sign > 0 else 1, weight, max_units=1)


@register_rows(rules.CompleteWeekends)
def add_complete_weekends_rows(program: Program, schedule: Schedule, rule: rules.CompleteWeekends) -> None:
    for sunday in schedule.list_undecided_days():
        if sunday - 6 in schedule.mondays and sunday > schedule.first_day:
            for worked, other in ((sunday - 1, sunday), (sunday, sunday - 1)):
                terms = schedule.build_work_terms(worked) | schedule.build_work_terms(other, sign=-1)
                program.add_limit(terms, 0, rule.weight, max_units=1)


@register_group_rows(rules.NotTogether)
def add_not_together_rows(program: Program, schedules: list[Schedule], rule: rules.NotTogether) -> None:
    terms_by_shift: defaultdict[tuple[int, str], Terms] = defaultdict(dict)
    for schedule in schedules:
        for slot, variable in schedule.cells:
            terms_by_shift[slot.day, slot.shift_type][variable] = 1
    for terms in terms_by_shift.values():
        program.add_excused_limit(terms, 1, rule.weight)


@register_rows(rules.MinTotalMinutes)
def add_min_total_minutes_rows(program: Program, schedule: Schedule, rule: rules.MinTotalMinutes) -> None:
    program.add_limit(_sum_minutes(schedule.cells, sign=-1), -rule.limit, rule.weight)


@register_rows(rules.MaxTotalMinutes)
def add_max_total_minutes_rows(program: Program, schedule: Schedule, rule: rules.MaxTotalMinutes) -> None:
    program.add_excused_limit(_sum_minutes(schedule.cells), rule.limit, rule.weight)


@register_rows(rules.MinTotalShifts)
def add_min_total_shifts_rows(program: Program, schedule: Schedule, rule: rules.MinTotalShifts) -> None:
    program.add_limit(_count_shifts(schedule.cells, sign=-1), -rule.limit, rule.weight)


@register_rows(rules.MaxTotalShifts)
def add_max_total_shifts_rows(program: Program, schedule: Schedule, rule: rules.MaxTotalShifts) -> None:
    program.add_excused_limit(_count_shifts(schedule.cells), rule.limit, rule.weight)


@register_rows(rules.MaxShiftsOfType)
def add_max_shifts_of_type_rows(program: Program, schedule: Schedule, rule: rules.MaxShiftsOfType) -> None:
    program.add_excused_limit(_count_shifts(schedule.cells, (rule.shift,)), rule.limit, rule.weight)


@register_rows(rules.MaxWeekends)
def add_max_weekends_rows(program: Program, schedule: Schedule, rule: rules.MaxWeekends) -> None:
    flags = []
    for monday in schedule.mondays:
        days = [day for day in (monday + 5, monday + 6) if day >= 0]
        if cells := [cell for day in days for cell in schedule.list_cells(day)]:
            flags.append(program.add_variable(lower=int(any(slot.has_started for slot, _ in cells))))
            for day in days:
                program.add_limit(schedule.build_work_terms(day) | {flags[-1]: -1}, 0)
    program.add_excused_limit(dict.fromkeys(flags, 1), rule.limit, rule.weight)


@register_group_rows(rules.MaxSpread)
def add_max_spread_rows(program: Program, schedules: list[Schedule], rule: rules.MaxSpread) -> None:
    most, fewest = (program.add_variable(0, schedules[0].task.days) for _ in range(2))
    for schedule in schedules:
        program.add_limit(_count_shifts(schedule.cells, rule.shifts) | {most: -1}, 0)
        program.add_limit(_count_shifts(schedule.cells, rule.shifts, sign=-1) | {fewest: 1}, 0)
    program.add_limit({most: 1, fewest: -1}, rule.limit, rule.weight)
