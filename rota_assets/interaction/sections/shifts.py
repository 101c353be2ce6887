"""Describe the shifts: their times, their roles and the effect of clock changes."""

from collections.abc import Iterator
from itertools import pairwise

import msgspec

from ...verifier.timetable import get_clock_span
from ..formatting import format_date, format_name, format_names
from .context import PromptContext


def describe_shifts(context: PromptContext) -> Iterator[str]:
    """Yield the lines about the shifts of the task of `context`."""
    yield from _describe_lengths(context) if "shift_lengths" in context.features else _describe_times(context)
    if "roles" in context.features:
        yield context.render("shifts.roles")
        for type_id in dict.fromkeys(shift.type_id for shift in context.task.shifts if shift.role):
            shift_ids = [shift.id for shift in context.task.shifts if shift.type_id == type_id]
            yield context.render("shifts.role_line", shift=format_name(type_id), shifts=format_names(shift_ids))


def _describe_lengths(context: PromptContext) -> Iterator[str]:
    yield context.render("shifts.by_length")
    for slot in context.timetable.slots_by_date[context.timetable.dates[0]].values():
        yield context.render("shifts.length", shift=format_name(slot.shift), minutes=slot.minutes)


def _describe_times(context: PromptContext) -> Iterator[str]:
    render, task, timetable = context.render, context.task, context.timetable
    yield render("shifts.heading", timezone=task.timezone)
    nominal_minutes = {}
    for shift in task.shifts:
        start, end = get_clock_span(shift)
        minutes = nominal_minutes[shift.id] = end - start - shift.break_minutes
        values = msgspec.structs.asdict(shift) | {"shift": format_name(shift.id), "minutes": minutes}
        yield render("shifts.line", next_day=render("shifts.next_day") if shift.end <= shift.start else "", **values)
    # An earlier clock change affects only the history's minutes in long windows, which are given as totals.
    first_date = context.history.first_listed_date.isoformat()
    for before, after in pairwise(task.utc_offsets):
        if after.since >= first_date:
            yield render(
                "shifts.clock_change",
                direction=render("shifts.forward" if after.minutes > before.minutes else "shifts.back"),
                minutes=abs(after.minutes - before.minutes),
                date=f"{format_date(after.since[:10])}, just before {after.since[11:]}",
            )
    for slot in (*timetable.history_slots, *timetable.slots):
        if slot.minutes != nominal_minutes[slot.shift] and slot.date >= first_date:
            yield render("shifts.exception", shift=format_name(slot.shift), date=slot.date, minutes=slot.minutes)
