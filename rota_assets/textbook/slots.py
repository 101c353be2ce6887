"""Each shift on each date, with its times in UTC minutes and its demand."""

import datetime as dt
from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from ..world.task import Demand, Shift, ShiftFilter, Task, TaskKind
from ..world.units import WEEKDAYS

DAY_MINUTES = 24 * 60

type DemandRows = dict[tuple[dt.date | None, str], Demand]  # by date, and by the id of the shift or the period


class Slot(NamedTuple):
    """One shift on one date. `day` counts from the horizon's first date, so it is negative in the history."""

    day: int
    date: dt.date
    shift: str
    shift_type: str  # `shift` without its role
    start: int
    end: int
    worked_minutes: int
    has_started: bool
    published_staff: list[str]  # in the history, the people who worked it

    def has_name(self, names: tuple[str, ...] | None) -> bool:
        """Return whether `names` has the id of the shift or of its type. None matches every shift."""
        return names is None or self.shift in names or self.shift_type in names

    def matches_filter(self, shift_filter: ShiftFilter) -> bool:
        """Return whether `shift_filter` selects this slot."""
        return (
            self.has_name(shift_filter.shifts)
            and (shift_filter.weekdays is None or WEEKDAYS[self.date.weekday()] in shift_filter.weekdays)
            and (shift_filter.dates is None or self.date in shift_filter.dates)
        )


def convert_to_utc(task: Task, date: dt.date, clock: str = "00:00") -> int:
    """Return the local time `clock` on `date` as UTC minutes since a fixed origin, by the offsets of `task`."""
    time = dt.time.fromisoformat(clock)
    offsets = [offset for offset in task.utc_offsets if offset.since <= f"{date}T{clock}"] or task.utc_offsets[:1]
    return date.toordinal() * DAY_MINUTES + time.hour * 60 + time.minute - offsets[-1].minutes


def get_demand(rows: DemandRows, date: dt.date, name: str) -> Demand:
    """Return the entry of `rows` that applies to the shift or period `name` on `date`."""
    return rows.get((date, name)) or rows.get((None, name)) or Demand(name, 0)


def list_slots(task: Task) -> list[Slot]:
    """Return the slots of the horizon of `task`, ordered by date and then by shift."""
    now = -inf
    if task.kind is TaskKind.REPAIR:
        now_date, now_clock = task.require_repair().now.split("T")
        now = convert_to_utc(task, dt.date.fromisoformat(now_date), now_clock)
    published = task.initial_roster
    return [
        _build_slot(task, date, shift, now, published[date.isoformat()].get(shift.id, []))
        for date in task.dates
        for shift in task.shifts
    ]


def iter_history_slots(task: Task) -> Iterator[Slot]:
    """Yield the slots of the history of `task` that somebody worked."""
    for date, staff_by_shift in task.history.items():
        for shift in task.shifts:
            if staff_ids := staff_by_shift.get(shift.id):
                yield _build_slot(task, dt.date.fromisoformat(date), shift, inf, staff_ids)


def _build_slot(task: Task, date: dt.date, shift: Shift, now: float, staff_ids: list[str]) -> Slot:
    start = convert_to_utc(task, date, shift.start or "00:00")
    if shift.minutes:
        end = start + shift.minutes
    else:
        end = convert_to_utc(task, date + dt.timedelta(days=shift.end <= shift.start), shift.end)
    day, minutes = (date - task.start).days, end - start - shift.break_minutes
    return Slot(day, date, shift.id, shift.type_id, start, end, minutes, start < now, staff_ids)
