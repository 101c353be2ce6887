"""Checks of the shifts and minutes that one person works in a week, in a window or over the horizon."""

from itertools import accumulate

from ...world import rules
from ..breaches import Breach, Breaches, register_check
from ..findings import format_count, format_duration
from ..staff_schedule import StaffSchedule
from ..timetable import Timetable

_TOTAL = "total"  # the subject of a limit over the whole horizon


@register_check(rules.MaxShiftsPerWeek)
def check_max_shifts_per_week(rule: rules.MaxShiftsPerWeek, schedule: StaffSchedule, timetable: Timetable) -> Breaches:
    if max(schedule.week_shift_counts) > rule.limit:
        for week, count in zip(timetable.weeks, schedule.week_shift_counts, strict=True):
            if count > rule.limit:
                message = (
                    f"{schedule.staff_id} works {format_count(count, 'shift')} in the week of {week.monday}; "
                    f"the most allowed is {rule.limit} a week."
                )
                yield Breach(week.monday, count - rule.limit, message, week.monday)


@register_check(rules.MaxMinutesPerWeek)
def check_max_minutes_per_week(
    rule: rules.MaxMinutesPerWeek, schedule: StaffSchedule, timetable: Timetable
) -> Breaches:
    if max(schedule.week_minutes) > rule.limit:
        for week, minutes in zip(timetable.weeks, schedule.week_minutes, strict=True):
            if minutes > rule.limit:
                message = (
                    f"{schedule.staff_id} works {format_duration(minutes)} in the week of {week.monday}; "
                    f"the most allowed is {format_duration(rule.limit)} a week."
                )
                yield Breach(week.monday, minutes - rule.limit, message, week.monday)


@register_check(rules.MaxMinutesInWindow)
def check_max_minutes_in_window(
    rule: rules.MaxMinutesInWindow, schedule: StaffSchedule, timetable: Timetable
) -> Breaches:
    history = schedule.history
    if history.sum_minutes(rule.days - 1) + schedule.total_minutes <= rule.limit:
        return
    minutes_by_day = [0] * len(timetable.dates)
    for slot in schedule.horizon_slots:
        minutes_by_day[slot.day] += slot.minutes
    prefix_sums = list(accumulate(minutes_by_day, initial=0))
    for day, date in enumerate(timetable.dates):
        first_day = day + 1 - rule.days
        minutes = prefix_sums[day + 1] + (history.sum_minutes(-first_day) if first_day < 0 else -prefix_sums[first_day])
        if minutes > rule.limit:
            message = (
                f"{schedule.staff_id} works {format_duration(minutes)} in the {format_count(rule.days, 'day')} up to "
                f"{date}; the most allowed is {format_duration(rule.limit)}."
            )
            yield Breach(date, minutes - rule.limit, message, date)


@register_check(rules.MaxWeekends)
def check_max_weekends(rule: rules.MaxWeekends, schedule: StaffSchedule, timetable: Timetable) -> Breaches:
    date_by_week = {slot.week: slot.date for slot in schedule.horizon_slots if slot.on_weekend}
    if len(date_by_week) > rule.limit:
        dates = list(date_by_week.values())
        message = (
            f"{schedule.staff_id} works on {format_count(len(dates), 'weekend')} ({', '.join(dates)}); "
            f"the most allowed is {rule.limit}."
        )
        yield Breach(_TOTAL, len(dates) - rule.limit, message, dates[rule.limit])


@register_check(rules.MinTotalMinutes)
def check_min_total_minutes(rule: rules.MinTotalMinutes, schedule: StaffSchedule, timetable: Timetable) -> Breaches:
    if (minutes := schedule.total_minutes) < rule.limit:
        message = _describe_total(schedule, timetable, format_duration(minutes), "least", format_duration(rule.limit))
        yield Breach(None, rule.limit - minutes, message, timetable.dates[-1])


@register_check(rules.MaxTotalMinutes)
def check_max_total_minutes(rule: rules.MaxTotalMinutes, schedule: StaffSchedule, timetable: Timetable) -> Breaches:
    if (minutes := schedule.total_minutes) > rule.limit:
        message = _describe_total(schedule, timetable, format_duration(minutes), "most", format_duration(rule.limit))
        yield Breach(_TOTAL, minutes - rule.limit, message, timetable.dates[-1])


@register_check(rules.MinTotalShifts)
def check_min_total_shifts(rule: rules.MinTotalShifts, schedule: StaffSchedule, timetable: Timetable) -> Breaches:
    if (count := len(schedule.horizon_slots)) < rule.limit:
        message = _describe_total(schedule, timetable, format_count(count, "shift"), "least", str(rule.limit))
        yield Breach(None, rule.limit - count, message, timetable.dates[-1])


@register_check(rules.MaxTotalShifts)
def check_max_total_shifts(rule: rules.MaxTotalShifts, schedule: StaffSchedule, timetable: Timetable) -> Breaches:
    if (count := len(schedule.horizon_slots)) > rule.limit:
        message = _describe_total(schedule, timetable, format_count(count, "shift"), "most", str(rule.limit))
        yield Breach(_TOTAL, count - rule.limit, message, timetable.dates[-1])


def _describe_total(schedule: StaffSchedule, timetable: Timetable, actual: str, bound: str, limit: str) -> str:
    return f"{schedule.staff_id} works {actual} in all up to {timetable.dates[-1]}; the {bound} allowed is {limit}."


@register_check(rules.MaxShiftsOfType)
def check_max_shifts_of_type(rule: rules.MaxShiftsOfType, schedule: StaffSchedule, timetable: Timetable) -> Breaches:
    dates = [slot.date for slot in schedule.horizon_slots if rule.shift in slot.names]
    if len(dates) > rule.limit:
        message = (
            f"{schedule.staff_id} works {format_count(len(dates), f'{rule.shift} shift')}, and passes the limit on "
            f"{dates[rule.limit]}; the most allowed is {rule.limit}."
        )
        yield Breach(_TOTAL, len(dates) - rule.limit, message, dates[rule.limit], rule.shift)
