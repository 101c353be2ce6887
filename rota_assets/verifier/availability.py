"""The future slots that a staff member must not work: unavailability, leave and declined dates."""

import datetime as dt
from collections.abc import Collection, Iterator

from msgspec import Struct

from ..world.task import Staff
from .timetable import Slot, Timetable


class Restriction(Struct, frozen=True, gc=False):
    """The `slots` that a person must not work, the `code` of the finding, and the `reason` that it gives."""

    code: str
    reason: str
    slots: frozenset[Slot]


def list_restrictions(staff: Staff, published_slots: Collection[Slot], timetable: Timetable) -> tuple[Restriction, ...]:
    """Return the restrictions of `staff`, whose published schedule is `published_slots`. None covers a started slot."""
    if not (staff.unavailable or staff.unavailable_shifts or staff.leave or staff.declines):
        return ()
    unavailable = [slot for date in staff.unavailable for slot in timetable.get_date_slots(date)]
    unavailable += [slot for row in staff.unavailable_shifts for slot in timetable.select_slots(row)]
    on_leave = [slot for date in staff.leave for slot in _find_overlapping_slots(date, timetable)]
    declined = {slot for date in staff.declines for slot in timetable.get_date_slots(date)}.difference(published_slots)
    return tuple(
        Restriction(code, reason, frozenset([slot for slot in slots if not slot.started]))
        for code, reason, slots in (
            ("unavailable", "is unavailable", unavailable),
            ("leave", "has leave during that shift", on_leave),
            ("declines", "declines any shift but the published one on that date", declined),
        )
        if slots
    )


def _find_overlapping_slots(date: dt.date, timetable: Timetable) -> Iterator[Slot]:
    day = timetable.get_day(date)
    start, end = timetable.get_midnight(day), timetable.get_midnight(day + 1)
    return (slot for slot in timetable.get_slots(day - 1, day + 2) if slot.start < end and slot.end > start)
