"""The slots that a person cannot work because of unavailability, leave or a declined date."""

from ...world.task import Staff
from .timetable import Slot, Timetable


def find_unavailable_slots(timetable: Timetable, staff: Staff, published: dict[int, Slot]) -> set[Slot]:
    """Return the slots of `timetable` that `staff` must not start. `published` holds their published slots by day."""
    slots: set[Slot] = set()
    for day in map(timetable.get_day, staff.unavailable):
        slots.update(timetable.get_slots(day))
    for day in map(timetable.get_day, staff.declines):
        slots.update(slot for slot in timetable.get_slots(day) if slot != published.get(day))
    for day in map(timetable.get_day, staff.leave):
        start, end = timetable.get_midnight(day), timetable.get_midnight(day + 1)
        nearby_slots = timetable.get_slots(day - 2, 4)  # a clock change can move a shift's times by a date
        slots.update(slot for slot in nearby_slots if timetable.starts[slot] < end and timetable.ends[slot] > start)
    for shift_filter in staff.unavailable_shifts:
        slots.update(timetable.select_slots(shift_filter))
    return slots
