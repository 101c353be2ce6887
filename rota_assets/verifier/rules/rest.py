"""Checks of the time between one person's shifts."""

from bisect import bisect_left, bisect_right
from itertools import pairwise

from ...world import rules
from ..breaches import Breach, Breaches, register_check
from ..findings import format_count, format_duration
from ..staff_schedule import StaffSchedule
from ..timetable import Timetable


@register_check(rules.MinRest)
def check_min_rest(rule: rules.MinRest, schedule: StaffSchedule, timetable: Timetable) -> Breaches:
    if schedule.min_rest_minutes < rule.minutes:
        for previous, slot in pairwise(schedule.slots):
            if (rest_minutes := slot.start - previous.end) < rule.minutes:
                message = (
                    f"{schedule.staff_id} has {format_duration(max(0, rest_minutes))} of rest between {previous} and "
                    f"{slot}; the least allowed is {format_duration(rule.minutes)}."
                )
                yield Breach(previous, 1, message, slot.date, slot.shift)


@register_check(rules.RestAfterRun)
def check_rest_after_run(rule: rules.RestAfterRun, schedule: StaffSchedule, timetable: Timetable) -> Breaches:
    shift_ids = timetable.select_shift_ids(rule.shifts)
    last_slot_by_day = {slot.day: slot for slot in schedule.slots if slot.shift in shift_ids}
    if len(last_slot_by_day) < rule.run:
        return
    for last, slot in pairwise(schedule.slots):
        if (
            last_slot_by_day.get(last.day) is last
            and last.day + 1 not in last_slot_by_day
            and slot.start - last.end < rule.minutes
            and all(last.day - offset in last_slot_by_day for offset in range(1, rule.run))
        ):
            message = (
                f"{schedule.staff_id} has {format_duration(max(0, slot.start - last.end))} of rest between {last} and "
                f"{slot}; the least allowed after {format_count(rule.run, 'date')} or more in a row on "
                f"{' or '.join(rule.shifts)} shifts is {format_duration(rule.minutes)}."
            )
            yield Breach(last, 1, message, slot.date, slot.shift)


@register_check(rules.ForbiddenSuccession)
def check_forbidden_succession(
    rule: rules.ForbiddenSuccession, schedule: StaffSchedule, timetable: Timetable
) -> Breaches:
    next_days = {slot.day + 1 for slot in schedule.slots if rule.first in slot.names}
    for slot in schedule.slots:
        if slot.day in next_days and rule.then in slot.names:
            message = (
                f"{schedule.staff_id} works {slot}, the day after the {rule.first} shift, "
                "which is a forbidden succession."
            )
            yield Breach(slot, 1, message, slot.date, slot.shift)


@register_check(rules.WeeklyRest)
def check_weekly_rest(rule: rules.WeeklyRest, schedule: StaffSchedule, timetable: Timetable) -> Breaches:
    slots, midnights = schedule.slots, timetable.midnights if rule.whole_day else None
    start_index = len(slots) - sum(schedule.week_shift_counts)
    # `rest_start` carries over between weeks, because a Sunday night shift ends after Monday 00:00.
    rest_start = max([slot.end for slot in slots[:start_index]]) if start_index else timetable.weeks[0].start
    for week, shift_count in zip(timetable.weeks, schedule.week_shift_counts, strict=True):
        longest_minutes = -1 if midnights else 0
        if rest_start < week.start:
            rest_start = week.start
        for slot in slots[start_index : start_index + shift_count]:
            if slot.start - rest_start > longest_minutes and (
                not midnights or _contains_date(rest_start, slot.start, midnights)
            ):
                longest_minutes = slot.start - rest_start
            if slot.end > rest_start:
                rest_start = slot.end
        start_index += shift_count
        if longest_minutes < rule.minutes and week.is_complete:
            if not midnights or _contains_date(rest_start, week.end, midnights):
                longest_minutes = max(longest_minutes, week.end - rest_start)
            if longest_minutes < rule.minutes:
                message = _describe_weekly_rest(rule, schedule.staff_id, week.monday, longest_minutes)
                yield Breach(week.monday, 1, message, week.monday)


def _contains_date(start: int, end: int, midnights: list[int]) -> bool:
    """An interval contains a calendar date exactly when it contains two midnights."""
    return bisect_right(midnights, end) - bisect_left(midnights, start) >= 2


def _describe_weekly_rest(rule: rules.WeeklyRest, staff_id: str, monday: str, longest_minutes: int) -> str:
    qualifier = " with a whole calendar date" * rule.whole_day
    actual = (
        f"{staff_id}'s longest rest{qualifier} in the week of {monday} is {format_duration(longest_minutes)}"
        if longest_minutes >= 0
        else f"{staff_id} has no calendar date free from 00:00 to 24:00 in the week of {monday}"
    )
    expected = f"must last {format_duration(rule.minutes)}" + " and contain a whole calendar date" * rule.whole_day
    return f"{actual}; weekly rest {expected}."
