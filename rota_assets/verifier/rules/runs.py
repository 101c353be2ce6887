"""Checks of one person's runs of working dates and of days off. Each leaves out the decided dates itself."""

from collections.abc import Collection, Iterator
from itertools import pairwise

from ...world import rules
from ..breaches import Breach, Breaches, register_check
from ..findings import format_count
from ..staff_schedule import StaffSchedule
from ..timetable import Slot, Timetable


def _index_slots_by_day(
    schedule: StaffSchedule, shifts: tuple[str, ...] | None, timetable: Timetable
) -> dict[int, Slot]:
    shift_ids = timetable.select_shift_ids(shifts)
    return {slot.day: slot for slot in schedule.slots if slot.shift in shift_ids}


def _find_runs(days: Collection[int]) -> Iterator[tuple[int, int]]:
    """Yield the first day of each maximal run in the ascending `days`, and the day after its last."""
    starts = [day for day in days if day - 1 not in days]
    return zip(starts, [day + 1 for day in days if day + 1 not in days], strict=True)


def _describe_shifts(shifts: tuple[str, ...] | None) -> str:
    return f" on {' or '.join(shifts)} shifts" if shifts else ""


@register_check(rules.MaxConsecutiveDays)
def check_max_consecutive_days(
    rule: rules.MaxConsecutiveDays, schedule: StaffSchedule, timetable: Timetable
) -> Breaches:
    if schedule.max_run_days <= rule.limit:
        return
    slot_by_day = _index_slots_by_day(schedule, rule.shifts, timetable)
    for start, end in _find_runs(slot_by_day) if len(slot_by_day) > rule.limit else ():
        if (first_excess := max(start + rule.limit, schedule.first_undecided_day)) < end:
            slot = slot_by_day[first_excess]
            message = (
                f"{schedule.staff_id} reaches {format_count(first_excess - start + 1, 'day')} in a row"
                f"{_describe_shifts(rule.shifts)} on {slot.date}; the most allowed is {rule.limit}."
            )
            yield Breach(None, end - first_excess, message, slot.date, slot.shift)


@register_check(rules.MinConsecutiveDays)
def check_min_consecutive_days(
    rule: rules.MinConsecutiveDays, schedule: StaffSchedule, timetable: Timetable
) -> Breaches:
    dates = timetable.dates
    for start, end in _find_runs(_index_slots_by_day(schedule, rule.shifts, timetable)):
        if (
            end - start < rule.limit
            and start > timetable.first_day
            and schedule.first_undecided_day <= end < len(dates)
        ):
            actual = "stops" if rule.shifts else "is off"
            message = (
                f"{schedule.staff_id} {actual} on {dates[end]} after only {format_count(end - start, 'day')} of work"
                f"{_describe_shifts(rule.shifts)}; the shortest run allowed is {rule.limit}."
            )
            yield Breach(None, rule.limit - (end - start), message, dates[end])


@register_check(rules.MinConsecutiveDaysOff)
def check_min_consecutive_days_off(
    rule: rules.MinConsecutiveDaysOff, schedule: StaffSchedule, timetable: Timetable
) -> Breaches:
    for previous, slot in pairwise(schedule.slots):
        if 0 < (days_off := slot.day - previous.day - 1) < rule.limit and slot.day >= schedule.first_undecided_day:
            message = (
                f"{schedule.staff_id} works {slot} after only {format_count(days_off, 'day')} off; "
                f"the shortest break allowed is {rule.limit} days."
            )
            yield Breach(None, rule.limit - days_off, message, slot.date, slot.shift)


@register_check(rules.MaxConsecutiveDaysOff)
def check_max_consecutive_days_off(
    rule: rules.MaxConsecutiveDaysOff, schedule: StaffSchedule, timetable: Timetable
) -> Breaches:
    dates = timetable.dates
    for previous_day, end in pairwise([timetable.first_day - 1, *[slot.day for slot in schedule.slots], len(dates)]):
        if (first_excess := max(previous_day + 1 + rule.limit, schedule.first_undecided_day)) < end:
            message = (
                f"{schedule.staff_id} reaches {format_count(first_excess - previous_day, 'day')} off in a row on "
                f"{dates[first_excess]}; the most allowed is {rule.limit}."
            )
            yield Breach(None, end - first_excess, message, dates[first_excess])


@register_check(rules.CompleteWeekends)
def check_complete_weekends(rule: rules.CompleteWeekends, schedule: StaffSchedule, timetable: Timetable) -> Breaches:
    days = {slot.day for slot in schedule.slots if slot.on_weekend}
    for sunday in timetable.sundays:
        if (sunday in days) != (sunday - 1 in days) and sunday >= schedule.first_undecided_day:
            date = timetable.dates[sunday]
            worked, free = ("Sunday", "Saturday") if sunday in days else ("Saturday", "Sunday")
            message = (
                f"{schedule.staff_id} works the {worked} but not the {free} of the weekend that ends on {date}; "
                "weekends are worked whole."
            )
            yield Breach(None, 1, message, date)
