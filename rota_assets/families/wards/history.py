"""Extend constructed schedules backwards into a worked history.

Constructing 17 more weeks would take several times as long as the rest of a task. So the earlier weeks repeat the
constructed ones, as a rolling rota does, and are then edited for leave, cover and overtime.
"""

from itertools import product

from ..draws import Draws
from ..rule_packs import MAX_CONSECUTIVE_DAYS, MAX_PEAK_WEEK_MINUTES, MAX_WINDOW_MINUTES, REFERENCE_WEEK_COUNT
from ..workforce import sample_people
from .construction import LEAD_IN_DAY
from .schedule import CLOCK_CHANGE_MINUTES, FIRST_DAY, OFF, Schedule
from .shift_patterns import FULL_TIME_WEEK_MINUTES

type _Vacancy = tuple[int, int]  # a day and a shift index

_MAX_CYCLE_DAYS = 42
_MAX_COVER_CANDIDATES = 5
_LEAVE_SHARE, _HIGH_HOURS_SHARE = 0.8, 0.12  # of staff


def add_history(schedules: list[Schedule], day_count: int, draws: Draws) -> None:
    """Fill the days of `schedules` before the lead-in, with leave and overtime from `draws`.

    A few people come close to the limit on average hours in the horizon, which has `day_count` days.
    """
    vacancies: list[_Vacancy] = []
    for schedule in schedules:
        vacancies += _repeat_weeks(schedule)
    counted = [schedule for schedule in schedules if not schedule.nurse.supernumerary]
    high_hours = _select_high_hours(counted, draws)
    others = [schedule for schedule in counted if schedule not in high_hours]
    for schedule in high_hours:
        vacancies += _remove_nights(schedule)
    for schedule in sample_people(others, _LEAVE_SHARE, draws):
        vacancies += _take_leave(schedule, draws)
    for day, index in vacancies:
        first = draws.integer(0, len(others) - 1)
        for schedule in (others[first - offset] for offset in range(_MAX_COVER_CANDIDATES)):
            if schedule.add_shifts(range(day, day + 1), index, schedule.nurse.max_week_minutes):
                break
    for schedule in high_hours:
        _add_overtime(schedule, day_count, draws)


def _repeat_weeks(schedule: Schedule) -> list[_Vacancy]:
    """Repeat the first constructed weeks, without the last shifts that conflict with the next repetition."""
    row = schedule.row
    cycle = row[LEAD_IN_DAY : LEAD_IN_DAY + _MAX_CYCLE_DAYS]
    vacancies: list[_Vacancy] = []
    offset = 0
    while schedule.rules.find_violation(cycle[-MAX_CONSECUTIVE_DAYS:] + cycle[:MAX_CONSECUTIVE_DAYS]):
        offset += 1
        if cycle[-offset] != OFF:
            vacancies += [(day, cycle[-offset]) for day in range(LEAD_IN_DAY - offset, 0, -len(cycle))]
            cycle[-offset] = OFF
    row[1:LEAD_IN_DAY] = (cycle * REFERENCE_WEEK_COUNT)[1 - LEAD_IN_DAY :]
    return vacancies


def _select_high_hours(schedules: list[Schedule], draws: Draws) -> list[Schedule]:
    """Return a few full-time people without personal arrangements.

    The law discounts leave from the average and the rule does not, so people without leave come first.
    """
    eligible = [
        schedule
        for schedule in schedules
        if schedule.nurse.week_minutes == FULL_TIME_WEEK_MINUTES
        and not (schedule.nurse.max_weekends or schedule.nurse.blocked_shifts)
    ]
    eligible = sorted(draws.shuffled(eligible), key=lambda schedule: bool(schedule.nurse.leave_days))
    return eligible[: max(1, draws.rounded(_HIGH_HOURS_SHARE * len(schedules)))]


def _remove_nights(schedule: Schedule) -> list[_Vacancy]:
    """Clear the nights before the lead-in, whose recovery days would leave no time for overtime."""
    night_index = schedule.rules.pattern.night_index
    vacancies = [(day, night_index) for day in range(LEAD_IN_DAY) if schedule.row[day] == night_index]
    for day, _ in vacancies:
        schedule.row[day] = OFF
    return vacancies


def _take_leave(schedule: Schedule, draws: Draws) -> list[_Vacancy]:
    """Clear one calendar week of `schedule`, and the night before it."""
    row, monday = schedule.row, draws.integer(7, LEAD_IN_DAY - 7, 7)
    schedule.blocked_days.update(range(monday - 1, monday + 7))
    days = range(monday - (row[monday - 1] == schedule.rules.pattern.night_index), monday + 7)
    vacancies = [(day, row[day]) for day in days if row[day] != OFF]
    row[days.start : days.stop] = bytes([OFF]) * len(days)
    return vacancies


def _add_overtime(schedule: Schedule, day_count: int, draws: Draws) -> None:
    """Add and lengthen day shifts in the history until the horizon's fullest window is within a shift of the limit.

    With only eight-hour shifts, weekly rest keeps the person a few hours a week below it.
    """
    row, pattern, minutes = schedule.row, schedule.rules.pattern, schedule.rules.minutes
    # The window at index i starts on day i + 1. Later windows contain no day of the history.
    starts = range(1, min(day_count + 1, FIRST_DAY))
    windows = [schedule.sum_minutes(1, 1 + FIRST_DAY)]
    for start in starts[1:]:
        windows.append(windows[-1] - minutes[row[start - 1]] + minutes[row[start - 1 + FIRST_DAY]])
    symbols = sorted(range(pattern.night_index), key=lambda index: -minutes[index])
    week_limit = MAX_PEAK_WEEK_MINUTES - CLOCK_CHANGE_MINUTES
    # Recent weeks come first, so that the hours stay in the windows that a repair can change.
    for monday in range(LEAD_IN_DAY, -1, -7):
        days = draws.shuffled(range(max(1, monday), monday + 7))
        for day, symbol in product(days, symbols):
            increase = minutes[symbol] - minutes[row[day]]
            if increase <= 0 or row[day] == pattern.night_index:
                continue
            has_room = max(windows[:day]) + increase <= MAX_WINDOW_MINUTES - CLOCK_CHANGE_MINUTES
            if has_room and schedule.replace_symbols(range(day, day + 1), symbol, week_limit):
                windows[:day] = [total + increase for total in windows[:day]]
