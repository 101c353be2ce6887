"""The validity check: whether a roster and its notices are well-formed and use only the task's ids and dates."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from operator import itemgetter
from typing import Any, get_args

from ..core.errors import quote_value
from ..core.limits import MAX_NOTICES, MAX_ROSTER_ENTRIES
from ..world.episode import Channel
from ..world.roster import Roster
from ..world.score import Finding
from .findings import build_gate_finding
from .timetable import Slot, Timetable, WorkersBySlot

_CHANNELS = get_args(Channel.__value__)
_get_notice_fields = itemgetter("staff", "date", "shift", "channel")


class RosterDiff:
    """The differences between a submitted roster and the task's initial roster.

    The attributes are complete once `read_roster` is exhausted without yielding a finding.

    Parameters
    ----------
    timetable
        The task's timetable.
    initial_workers
        The initial roster, by slot. Its lists belong to the task, and are never mutated.
    staff_ids, agency_ids
        The ids that a roster may use.
    """

    def __init__(
        self,
        timetable: Timetable,
        initial_workers: WorkersBySlot,
        staff_ids: Collection[str],
        agency_ids: Collection[str],
    ) -> None:
        self._slots_by_date, self._staff_ids = timetable.slots_by_date, staff_ids
        self.workers = initial_workers.copy()
        self.toggled_slots: dict[str, list[Slot]] = defaultdict(list)  # added or removed, in order, by staff id
        self.bookings: dict[str, list[Slot]] = {agency_id: [] for agency_id in agency_ids}

    def read_roster(self, roster: object, initial_roster: Roster) -> Iterator[Finding]:
        """Record how `roster` differs from `initial_roster`, and yield each validity finding.

        It iterates in the task's order, so that the order of the keys of `roster` has no effect.
        """
        if not isinstance(roster, dict):
            actual = "missing" if roster is None else quote_value(roster)
            message = f"The roster is {actual}; it must be {{date: {{shift: [id, ...]}}}}."
            yield build_gate_finding("malformed_roster", message)
            return
        workers, toggled_slots, staff_ids, entry_count = self.workers, self.toggled_slots, self._staff_ids, 0
        for date, slots in self._slots_by_date.items():
            day = roster.get(date)
            if not isinstance(day, dict):
                yield _describe_invalid_day(date, roster)
                continue
            if day == initial_roster[date]:
                continue
            if not day.keys() <= slots.keys():
                for shift in sorted(day.keys() - slots.keys()):
                    message = f"The roster names an unknown shift, {quote_value(shift)}, on {date}."
                    yield build_gate_finding("unknown_shift", message, date=date)
            for shift, slot in slots.items():
                ids, initial_ids = day.get(shift, ()), workers[slot.index]
                if ids == initial_ids:
                    continue
                if not isinstance(ids, (list, tuple)):
                    message = f"The roster has {quote_value(ids)} for {slot}, not a list of ids."
                    yield build_gate_finding("malformed_roster", message, None, date, shift)
                    continue
                if (entry_count := entry_count + len(ids)) > MAX_ROSTER_ENTRIES:
                    message = f"The roster has more than the limit of {MAX_ROSTER_ENTRIES:,} entries."
                    yield build_gate_finding("too_large", message)
                    return
                workers[slot.index] = ids
                try:
                    changed_ids = set(ids)
                    needs_validation = len(changed_ids) != len(ids)
                    changed_ids.symmetric_difference_update(initial_ids)
                    for worker_id in changed_ids:
                        if worker_id in staff_ids:
                            toggled_slots[worker_id].append(slot)
                        else:
                            self.bookings[worker_id] += [slot] * ids.count(worker_id)
                except KeyError, TypeError:  # an unknown or unhashable id
                    needs_validation = True
                if needs_validation:
                    yield from self._validate_ids(ids, slot)
        if not roster.keys() <= self._slots_by_date.keys():
            for date in sorted(roster.keys() - self._slots_by_date.keys()):
                message = f"The roster names {quote_value(date)}, which is no date of the horizon."
                yield build_gate_finding("unknown_date", message)

    def _validate_ids(self, ids: Sequence[object], slot: Slot) -> Iterator[Finding]:
        """Yield a finding for each unknown id and repeated staff id in `ids`. An agency's id may be repeated."""
        for worker_id, count in sorted(Counter([value for value in ids if isinstance(value, str)]).items()):
            if worker_id in self._staff_ids and count > 1:
                message = f"{worker_id} is listed twice on {slot}."
                yield build_gate_finding("listed_twice", message, worker_id, slot.date, slot.shift)
            elif worker_id not in self._staff_ids and worker_id not in self.bookings:
                message = f"{quote_value(worker_id)} works {slot}, but is neither a staff member nor an agency."
                yield build_gate_finding("unknown_staff", message, None, slot.date, slot.shift)
        if not all(isinstance(value, str) for value in ids):
            message = f"Something on {slot} is not an id."
            yield build_gate_finding("malformed_roster", message, None, slot.date, slot.shift)


def _describe_invalid_day(date: str, roster: dict[str, Any]) -> Finding:
    if date not in roster:
        return build_gate_finding("missing_date", f"The roster leaves out {date}; every date must be there.", date=date)
    message = f"The roster has {quote_value(roster[date])} for {date}, not its shifts."
    return build_gate_finding("malformed_roster", message, date=date)


def validate_notices(notices: object, timetable: Timetable, staff_ids: Collection[str]) -> Iterator[Finding]:
    """Yield a finding for each of `notices` that is malformed, or names something not in `timetable` or `staff_ids`."""
    if not isinstance(notices, (list, tuple)):
        yield build_gate_finding("malformed_notice", f"The notices are {quote_value(notices)}, not a list.")
        return
    if len(notices) > MAX_NOTICES:
        yield build_gate_finding("too_large", f"There are more than the limit of {MAX_NOTICES:,} notices.")
        return
    for number, notice in enumerate(notices, 1):
        try:
            staff_id, date, shift, channel = _get_notice_fields(notice)
        except KeyError, TypeError:
            message = f"Notice {number} is not an object with staff, date, shift and channel."
            yield build_gate_finding("malformed_notice", message)
            continue
        if type(staff_id) is not str or staff_id not in staff_ids:
            message = f"Notice {number} goes to {quote_value(staff_id)}, who is not a staff member."
            yield build_gate_finding("unknown_staff", message)
        elif type(date) is not str or date not in timetable.slots_by_date:
            message = f"Notice {number} tells {staff_id} of {quote_value(date)}, which is no date of the horizon."
            yield build_gate_finding("unknown_date", message, staff_id)
        elif shift is not None and (type(shift) is not str or shift not in timetable.slots_by_date[date]):
            message = f"Notice {number} tells {staff_id} of an unknown shift, {quote_value(shift)}, on {date}."
            yield build_gate_finding("unknown_shift", message, staff_id, date)
        elif channel not in _CHANNELS:
            actual = f"Notice {number} tells {staff_id} of {date} by {quote_value(channel)}"
            yield build_gate_finding("unknown_channel", f"{actual}; the channels are call and message.", staff_id, date)
