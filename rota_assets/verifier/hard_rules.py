"""The part of the hard-rules check that every task has. The package `rules` checks the task's own rules."""

from collections import Counter
from collections.abc import Iterator

from ..world.score import Finding
from ..world.task import Agency
from .availability import Restriction
from .findings import build_gate_finding
from .staff_schedule import StaffSchedule
from .timetable import Slot, WorkersBySlot

type Findings = Iterator[Finding]


def check_built_in_rules(
    schedule: StaffSchedule, restrictions: tuple[Restriction, ...], skills: tuple[str, ...] | None
) -> Findings:
    """Check `schedule` for double shifts, overlaps, the slots of `restrictions`, and shifts that need other `skills`.

    If `skills` is None, the staff member qualifies for every shift.
    """
    staff_id, slots = schedule.staff_id, schedule.horizon_slots
    if schedule.has_double_shift or schedule.min_rest_minutes < 0:
        yield from _check_overlaps(staff_id, schedule.slots)
    for restriction in restrictions:
        if not restriction.slots.isdisjoint(slots):
            for slot in slots:
                if slot in restriction.slots:
                    message = f"{staff_id} {restriction.reason}, but works {slot}."
                    yield build_gate_finding(restriction.code, message, staff_id, slot.date, slot.shift)
    if skills is not None:
        for slot in slots:
            if slot.demand.requires:
                yield from _check_skills(staff_id, skills, slot)


def _check_overlaps(staff_id: str, slots: tuple[Slot, ...]) -> Findings:
    """Two shifts that have both started are excused."""
    previous = last_to_end = slots[0]
    for slot in slots[1:]:
        if not slot.started and previous.day == slot.day:
            message = f"{staff_id} works both the {previous.shift} and {slot}; one shift a day is the limit."
            yield build_gate_finding("two_shifts", message, staff_id, slot.date, slot.shift)
        elif not slot.started and slot.start < last_to_end.end:
            message = f"{staff_id} starts {slot} before {last_to_end} has ended."
            yield build_gate_finding("overlap", message, staff_id, slot.date, slot.shift)
        previous, last_to_end = slot, slot if slot.end >= last_to_end.end else last_to_end


def check_started_slots(slots: list[Slot], published: WorkersBySlot, final: WorkersBySlot) -> Findings:
    """Check that each of the started `slots` has the same workers in `final` as in `published`."""
    for slot in slots:
        final_ids, published_ids = final[slot.index], published[slot.index]
        if final_ids != published_ids:
            for worker_id in sorted(set(final_ids).symmetric_difference(published_ids)):
                actual = f"{worker_id} is {'taken off' if worker_id in published_ids else 'put on'} {slot}"
                message = f"{actual}, which has already started and must stay as published."
                yield build_gate_finding("past_changed", message, worker_id, slot.date, slot.shift)


def check_agency_bookings(agencies: dict[str, Agency], bookings: dict[str, list[Slot]]) -> Findings:
    """Check `bookings` against the skills and daily limits of `agencies`. Both are keyed by agency id."""
    for agency_id, slots in bookings.items():
        if not slots:
            continue
        agency = agencies[agency_id]
        for slot in dict.fromkeys(slots):
            yield from _check_skills(agency_id, agency.skills, slot)
        if len(slots) > agency.per_day:
            for date, count in Counter([slot.date for slot in slots]).items():
                if count > agency.per_day:
                    message = f"{agency_id} is booked {count} times on {date}; its limit is {agency.per_day} a day."
                    yield build_gate_finding("agency_limit", message, agency_id, date)


def _check_skills(worker_id: str, skills: tuple[str, ...], slot: Slot) -> Findings:
    for skill in slot.demand.requires:
        if skill not in skills and not slot.started:
            message = f"{worker_id} works {slot} without the skill {skill}, which everyone on it needs."
            yield build_gate_finding("missing_skill", message, worker_id, slot.date, slot.shift)
