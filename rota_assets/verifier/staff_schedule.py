"""One staff member's shifts in order, with the aggregates that several rule checks read."""

from bisect import bisect_left
from itertools import accumulate
from typing import Self

from msgspec import Struct

from ..core.limits import MAX_DAYS, MAX_MINUTES
from .timetable import Slot, Timetable

_UNBOUNDED_MINUTES = 2 * MAX_MINUTES  # exceeds every rule's limit


class StaffHistory(Struct, frozen=True, gc=False):
    """The `slots` that one staff member worked before the horizon, in order."""

    slots: tuple[Slot, ...] = ()
    # The end of `slots` that a shift of the horizon can interact with: the last run of dates, and all since the day
    # before the first week. Only a window needs the rest, so a long history does not slow the other checks.
    recent_slots: tuple[Slot, ...] = ()
    days: tuple[int, ...] = ()  # of each slot
    prefix_minutes: tuple[int, ...] = (0,)  # the minutes of the first 0, 1, 2, ... slots

    @classmethod
    def from_slots(cls, slots: list[Slot], timetable: Timetable) -> Self:
        """Return the history that consists of `slots`, which are ordered history slots of `timetable`."""
        days = tuple([slot.day for slot in slots])
        run_index = len(days) - 1
        while run_index > 0 and days[run_index - 1] >= days[run_index] - 1:
            run_index -= 1
        recent_index = min(run_index, bisect_left(days, timetable.first_monday - 1))
        prefix_minutes = tuple(accumulate([slot.minutes for slot in slots], initial=0))
        return cls(tuple(slots), tuple(slots[recent_index:]), days, prefix_minutes)

    def sum_minutes(self, day_count: int) -> int:
        """Return the minutes worked on the last `day_count` dates before the horizon."""
        return self.prefix_minutes[-1] - self.prefix_minutes[bisect_left(self.days, -day_count)]


class StaffSchedule(Struct, frozen=True, gc=False):
    """What the staff member `staff_id` works: their `history`, and then `horizon_slots`."""

    staff_id: str
    history: StaffHistory
    horizon_slots: tuple[Slot, ...]
    slots: tuple[Slot, ...]  # the history's `recent_slots`, and then `horizon_slots`
    first_undecided_day: int  # every earlier date is decided for this person, and no later one is
    total_minutes: int  # of `horizon_slots`
    has_double_shift: bool  # whether some date has two of `slots`
    max_run_days: int  # the longest run of consecutive working dates
    min_rest_minutes: int  # the shortest time between consecutive shifts; negative if they overlap
    week_shift_counts: list[int]  # for each of the timetable's weeks, with its history dates, as is the next
    week_minutes: list[int]


def build_schedule(
    staff_id: str,
    history: StaffHistory,
    horizon_slots: tuple[Slot, ...],
    first_undecided_day: int,
    timetable: Timetable,
) -> StaffSchedule:
    """Return the schedule with these fields. `horizon_slots` are in the order of `timetable`."""
    shift_counts = [0] * len(timetable.weeks)
    minutes = shift_counts.copy()
    has_double_shift, run_days, max_run_days = False, 0, 0
    last_day, last_end, min_rest_minutes = -MAX_DAYS, -_UNBOUNDED_MINUTES, _UNBOUNDED_MINUTES
    for slot in (slots := history.recent_slots + horizon_slots):
        if slot.week >= 0:
            shift_counts[slot.week] += 1
            minutes[slot.week] += slot.minutes
        if slot.day == last_day:
            has_double_shift = True
        elif (run_days := run_days + 1 if slot.day == last_day + 1 else 1) > max_run_days:
            max_run_days = run_days
        if slot.start - last_end < min_rest_minutes:
            min_rest_minutes = slot.start - last_end
        last_day, last_end = slot.day, slot.end
    total_minutes = sum(minutes) - (history.sum_minutes(-timetable.first_monday) if history.slots else 0)
    return StaffSchedule(
        staff_id,
        history,
        horizon_slots,
        slots,
        first_undecided_day,
        total_minutes,
        has_double_shift,
        max_run_days,
        min_rest_minutes,
        shift_counts,
        minutes,
    )
