"""The start and end of each shift on each date in elapsed minutes, and the calendar weeks."""

import datetime as dt
from bisect import bisect_right
from collections.abc import Collection
from math import inf
from typing import NamedTuple

from ...world.task import Shift, ShiftFilter, Task, TaskKind
from ...world.units import WEEKDAYS

type Slot = int  # one shift on one date: day × the number of shifts + shift

DAY_MINUTES = 24 * 60


class DatedShift(NamedTuple):
    """A shift on a date of the history or the horizon. Tuples sort by `start` and then by `end`."""

    start: int
    end: int
    day: int  # negative in the history
    shift: int
    worked_minutes: int


def _parse_clock_minutes(clock: str) -> int:
    return int(clock[:2]) * 60 + int(clock[3:5])


def _compute_clock_interval(shift: Shift) -> tuple[int, int]:
    """A shift without clock times starts at midnight, so that it overlaps no shift of another date."""
    if shift.minutes is not None:
        return 0, shift.minutes
    start, end = _parse_clock_minutes(shift.start), _parse_clock_minutes(shift.end)
    return start, end if end > start else end + DAY_MINUTES


class Timetable:
    """The times of the slots of `task`. `starts`, `ends`, `worked_minutes` and `started` are indexed by slot.

    A local time counts clock minutes from the first midnight. An instant is a local time minus its UTC offset.
    """

    def __init__(self, task: Task) -> None:
        self._task, self._first_date = task, task.start
        self._offset_starts = [self._parse_local_time(offset.since) for offset in task.utc_offsets]
        self._offsets = [offset.minutes for offset in task.utc_offsets]
        self.first_day, self.day_count = -len(task.history), task.days
        self.shift_count = len(task.shifts)
        self.shift_index = {shift.id: index for index, shift in enumerate(task.shifts)}
        self.dates = [date.isoformat() for date in task.dates]

        self._intervals = intervals = [_compute_clock_interval(shift) for shift in task.shifts]
        midnights = range(0, task.days * DAY_MINUTES, DAY_MINUTES)
        self.starts = [self._convert_to_instant(midnight + start) for midnight in midnights for start, _ in intervals]
        self.ends = [self._convert_to_instant(midnight + end) for midnight in midnights for _, end in intervals]
        breaks = [shift.break_minutes for shift in task.shifts] * task.days
        self.worked_minutes = [
            end - start - break_minutes
            for start, end, break_minutes in zip(self.starts, self.ends, breaks, strict=True)
        ]

        is_repair = task.kind is TaskKind.REPAIR
        now = self._convert_to_instant(self._parse_local_time(task.require_repair().now)) if is_repair else -inf
        self.started = [start < now for start in self.starts]

        # The day of each calendar week's Monday; the first is negative when the horizon starts later in the week.
        self.mondays = range(-task.start.weekday(), task.days, 7)

    def get_slot(self, day: int, shift_id: str) -> Slot:
        """Return the slot of the shift `shift_id` on `day`."""
        return day * self.shift_count + self.shift_index[shift_id]

    def get_slots(self, first_day: int, days: int = 1) -> range:
        """Return the slots of the `days` dates from `first_day`, clipped to the horizon."""
        return range(max(first_day, 0) * self.shift_count, min(first_day + days, self.day_count) * self.shift_count)

    def build_dated_shift(self, day: int, shift: int) -> DatedShift:
        """Return the times of the shift with the index `shift` on `day`, which may be in the history."""
        start, end = (self._convert_to_instant(day * DAY_MINUTES + clock) for clock in self._intervals[shift])
        return DatedShift(start, end, day, shift, end - start - self._task.shifts[shift].break_minutes)

    def select_shifts(self, names: Collection[str] | None) -> tuple[int, ...]:
        """Return the indexes of the shifts that have one of `names`, or of all shifts if `names` is None."""
        return tuple(sorted(map(self.shift_index.__getitem__, self._task.select_shift_ids(names))))

    def select_slots(self, shift_filter: ShiftFilter) -> list[Slot]:
        """Return the slots that `shift_filter` selects."""
        days: Collection[int] = range(self.day_count)
        if shift_filter.dates is not None:
            days = [day for date in shift_filter.dates if (day := self.get_day(date)) in days]
        if (weekdays := shift_filter.weekdays) is not None:
            days = [day for day in days if WEEKDAYS[(day - self.mondays[0]) % 7] in weekdays]
        shifts = self.select_shifts(shift_filter.shifts)
        return [day * self.shift_count + shift for day in days for shift in shifts]

    def get_day(self, date: dt.date) -> int:
        """Return the number of dates from the horizon's first date to `date`."""
        return (date - self._first_date).days

    def get_midnight(self, day: int) -> int:
        """Return the instant at which `day` starts."""
        return self._convert_to_instant(day * DAY_MINUTES)

    def _parse_local_time(self, text: str) -> int:
        local_time = dt.datetime.fromisoformat(text)
        return (local_time.date() - self._first_date).days * DAY_MINUTES + local_time.hour * 60 + local_time.minute

    def _convert_to_instant(self, local_minutes: int) -> int:
        return local_minutes - self._offsets[max(bisect_right(self._offset_starts, local_minutes) - 1, 0)]
