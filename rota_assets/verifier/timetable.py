"""A task's shifts and calendar weeks in elapsed time. The solver computes these independently.

An instant is a number of minutes since 00:00 UTC on the first date. A clock time is a number of minutes on the local
clock since 00:00 on that date.
"""

import datetime as dt
from collections.abc import Sequence
from functools import cached_property, lru_cache
from math import inf
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import force_setattr, replace

from ..world.task import Demand, Shift, ShiftFilter, Task
from ..world.units import WEEKDAYS

_DAY_MINUTES = 24 * 60

type WorkersBySlot = list[Sequence[str]]  # the worker ids of each slot, indexed by `Slot.index`


class Slot(Struct, frozen=True, eq=False, gc=False):
    """One shift on one date. A period on one date is a copy of its last shift's slot, with its own id and demand."""

    index: int  # in `Timetable.slots`, and then in `Timetable.period_members`; unused in the history
    day: int  # the index in `Timetable.dates`; negative in the history
    date: str
    shift: str
    names: tuple[str, str]  # the shift's id and its type's
    start: int  # an instant, as is `end`
    end: int
    minutes: int  # worked, so without the break
    week: int  # the index in `Timetable.weeks`; negative before the first
    on_weekend: bool
    started: bool  # whether it is in the history, or starts before the repair's `now`
    within_call_window: bool  # whether a change to it requires a call
    demand: Demand
    premium_percent: int = 0

    def __str__(self) -> str:
        return f"the {self.shift} shift on {self.date}"


class Week(Struct, frozen=True):
    """A calendar week that overlaps the horizon, from the instant `start` on `monday` to the instant `end`."""

    monday: str
    start: int
    end: int
    is_complete: bool  # whether all seven dates are in the history or the horizon


class Timetable:
    """The slots of `task`, ordered by date and then by start, its periods, its history and its calendar weeks."""

    def __init__(self, task: Task) -> None:
        self._task, self._first_midnight = task, dt.datetime.combine(task.start, dt.time())
        self._offsets = [(self._parse_clock_time(entry.since), entry.minutes) for entry in reversed(task.utc_offsets)]
        self._shift_ids: dict[tuple[str, ...] | None, frozenset[str]] = {}
        self._filtered_slots: dict[ShiftFilter, list[Slot]] = {}

        self.first_day, self.first_monday = -len(task.history), -task.start.weekday()
        mondays = range(self.first_monday, task.days, 7)
        self.weeks = [
            Week(
                (task.start + dt.timedelta(days=monday)).isoformat(),
                self.get_midnight(monday),
                self.get_midnight(monday + 7),
                is_complete=monday >= self.first_day and monday + 7 <= task.days,
            )
            for monday in mondays
        ]
        # The Sundays of the horizon whose Saturday is in it or in the history.
        self.sundays = [monday + 6 for monday in mondays if self.first_day < monday + 6 < task.days]

        self._demand_rows = {(row.shift, row.date): row for row in task.demand}
        self.slots = self._build_slots(sorted(task.shifts, key=lambda shift: shift.start), range(task.days))
        self.slots_by_date: dict[str, dict[str, Slot]] = {date: {} for _, date in _list_dates(task.start, task.days)}
        for slot in self.slots:
            self.slots_by_date[slot.date][slot.shift] = slot
        self.dates, self.future_slots = list(self.slots_by_date), [slot for slot in self.slots if not slot.started]
        for premium in task.premiums:
            for slot in self.select_slots(premium):
                force_setattr(slot, "premium_percent", max(slot.premium_percent, premium.percent))

        self.history_slots = sorted(
            self._build_slots(task.shifts, range(self.first_day, 0)), key=attrgetter("day", "start", "end")
        )
        self.periods_by_date: dict[str, dict[str, Slot]] = {date: {} for date in self.dates}
        self.period_members: dict[Slot, list[Slot]] = {}  # the slots that cover each period on each date
        if task.periods:
            self._add_periods()

    def _build_slots(self, shifts: Sequence[Shift], days: range) -> list[Slot]:
        task, demand_rows = self._task, self._demand_rows
        now = self._get_instant(self._parse_clock_time(task.repair.now)) if task.repair else -inf
        call_window_end = now + task.repair.call_within_minutes if task.repair else -inf
        constant_offset = self._offsets[0][1] if len(self._offsets) == 1 else None
        shift_data = [(*get_clock_span(shift), shift, shift.names, self._get_demand(shift.id)) for shift in shifts]
        slots: list[Slot] = []
        dates = _list_dates(task.start + dt.timedelta(days=days.start), len(days))
        for day, (date, date_key) in zip(days, dates, strict=True):
            (week, weekday), midnight = divmod(day - self.first_monday, 7), day * _DAY_MINUTES
            for clock_start, clock_end, shift, names, default_demand in shift_data:
                if constant_offset is None:
                    start, end = self._get_instant(midnight + clock_start), self._get_instant(midnight + clock_end)
                else:
                    start, end = midnight + clock_start - constant_offset, midnight + clock_end - constant_offset
                slot = Slot(
                    len(slots),
                    day,
                    date_key,
                    shift.id,
                    names,
                    start,
                    end,
                    end - start - shift.break_minutes,
                    week,
                    weekday >= 5,
                    day < 0 or start < now,
                    start < call_window_end,
                    demand_rows.get((shift.id, date), default_demand),
                )
                slots.append(slot)
        return slots

    def _add_periods(self) -> None:
        for date, date_key in _list_dates(self._task.start, self._task.days):
            for period in self._task.periods:
                shift_ids = self.select_shift_ids(period.shifts)
                members = [slot for slot in self.slots_by_date[date_key].values() if slot.shift in shift_ids]
                slot = replace(
                    max(members, key=attrgetter("start")),  # so the period has started when all its shifts have
                    index=len(self.slots) + len(self.period_members),
                    shift=period.id,
                    names=(period.id, period.id),
                    demand=self._get_demand(period.id, date),
                )
                self.periods_by_date[date_key][period.id], self.period_members[slot] = slot, members

    def _get_demand(self, shift_id: str, date: dt.date | None = None) -> Demand:
        return self._demand_rows.get((shift_id, date)) or self._demand_rows.get((shift_id, None)) or Demand(shift_id, 0)

    @cached_property
    def midnights(self) -> list[int]:
        """The instant at which each date starts, from the first week's Monday to the date after the horizon."""
        return [self.get_midnight(day) for day in range(self.first_monday, len(self.dates) + 1)]

    def get_midnight(self, day: int) -> int:
        """Return the instant at which `day` starts."""
        return self._get_instant(day * _DAY_MINUTES)

    def get_day(self, date: dt.date) -> int:
        """Return the number of days from the horizon's first date to `date`."""
        return (date - self._task.start).days

    def get_slots(self, first_day: int, end_day: int) -> list[Slot]:
        """Return the horizon's slots from `first_day` until before `end_day`."""
        shift_count = len(self._task.shifts)
        return self.slots[max(first_day, 0) * shift_count : max(end_day, 0) * shift_count]

    def get_date_slots(self, date: dt.date) -> list[Slot]:
        """Return the slots of `date`, or none if it is outside the horizon."""
        return self.get_slots(day := self.get_day(date), day + 1)

    def select_shift_ids(self, names: tuple[str, ...] | None) -> frozenset[str]:
        """Return `Task.select_shift_ids(names)`, cached."""
        if (shift_ids := self._shift_ids.get(names)) is None:
            shift_ids = self._shift_ids[names] = self._task.select_shift_ids(names)
        return shift_ids

    def select_slots(self, shift_filter: ShiftFilter) -> list[Slot]:
        """Return the horizon's slots that `shift_filter` matches. Callers must not mutate the list."""
        if shift_filter not in self._filtered_slots:
            shift_ids, weekdays = self.select_shift_ids(shift_filter.shifts), shift_filter.weekdays
            self._filtered_slots[shift_filter] = [
                slot
                for date in (self._task.dates if shift_filter.dates is None else set(shift_filter.dates))
                if weekdays is None or WEEKDAYS[date.weekday()] in weekdays
                for slot in self.get_date_slots(date)
                if slot.shift in shift_ids
            ]
        return self._filtered_slots[shift_filter]

    def _parse_clock_time(self, local_time: str) -> int:
        return (dt.datetime.fromisoformat(local_time) - self._first_midnight) // dt.timedelta(minutes=1)

    def _get_instant(self, clock_time: int) -> int:
        for since, offset in self._offsets:
            if clock_time >= since:
                return clock_time - offset
        return clock_time - self._offsets[-1][1]


@lru_cache(maxsize=1024)
def _list_dates(start: dt.date, day_count: int) -> list[tuple[dt.date, str]]:
    dates = (start + dt.timedelta(days=day) for day in range(day_count))
    return [(date, date.isoformat()) for date in dates]


def get_clock_span(shift: Shift) -> tuple[int, int]:
    """Return the start and end of `shift` in clock minutes since its date began. One without times starts at 0."""
    if shift.minutes is not None:
        return 0, shift.minutes
    start, end = (int(time[:2]) * 60 + int(time[3:]) for time in (shift.start, shift.end))
    return start, end + _DAY_MINUTES * (end <= start)
