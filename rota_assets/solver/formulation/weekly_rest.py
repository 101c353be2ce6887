"""The intervals of a week in which its weekly rest can be taken, and a flag for each."""

from bisect import bisect_left
from collections.abc import Collection, Iterator
from itertools import count, groupby
from typing import NamedTuple

from ...world.rules import WeeklyRest
from .expressions import ALWAYS, Variable, build_indicator, sum_expressions
from .program import Program
from .timetable import DatedShift, Slot, Timetable
from .variables import StaffVariables, Variables

_MAX_SHIFT_DAYS = 2  # a shift ends within this many dates after the date on which it starts


class RestOption(NamedTuple):
    """One interval for a weekly rest: its unique `number`, the `slots` that it blocks, and its instants."""

    number: int
    slots: list[Slot]
    start: int
    end: int


class _RestRequirement(NamedTuple):
    """One rest that one whole week must contain."""

    monday: int
    # The earliest end of a sufficient rest, by its start. Any rest can be extended back to the start of the week or
    # to the end of a shift, so those are the only starts.
    rest_ends: dict[int, int]
    options: list[RestOption]


def _list_requirements(
    timetable: Timetable, minutes: int, numbers: Iterator[int], *, whole_day: bool
) -> Iterator[_RestRequirement]:
    starts, ends = timetable.starts, timetable.ends
    for monday in timetable.mondays:
        if timetable.first_day <= monday <= timetable.day_count - 7:
            week_start, week_end = timetable.get_midnight(monday), timetable.get_midnight(monday + 7)
            slots = _get_overlapping_slots(timetable, monday)
            history_ends = [
                timetable.build_dated_shift(day, shift).end
                for day in range(max(monday - _MAX_SHIFT_DAYS, timetable.first_day), 0)
                for shift in range(timetable.shift_count)
            ]
            rest_starts = sorted(
                {max(end, week_start) for end in (week_start, *history_ends, *ends[slots.start : slots.stop])}
            )
            rest_ends = {start: start + minutes for start in rest_starts}
            if whole_day:
                # The shifts of the 8 dates from Monday end within 10 dates, and the next whole date within 11.
                midnights = [timetable.get_midnight(monday + day) for day in range(12)]
                rest_ends = {
                    start: max(end, midnights[bisect_left(midnights, start) + 1]) for start, end in rest_ends.items()
                }
            options = [
                RestOption(
                    next(numbers), [slot for slot in slots if starts[slot] < end and ends[slot] > start], start, end
                )
                for start, end in rest_ends.items()
                if end <= week_end
            ]
            # The history has no slots, so there an option's slots do not show whether it is dominated.
            yield _RestRequirement(monday, rest_ends, options if history_ends else _drop_dominated_options(options))


def add_soft_weekly_rest(model: Variables, rule: WeeklyRest) -> None:
    """Give `rule` a unit in `model` for each person's week in which every option is blocked."""
    timetable = model.timetable
    for requirement in _list_requirements(timetable, rule.minutes, count(), whole_day=rule.whole_day):
        for person in model.list_bound_staff(rule):
            blocked_flags = []
            for option in _select_options(person, requirement):
                days = groupby(option.slots, lambda slot: slot // timetable.shift_count)
                flag = model.program.define_maximum([build_indicator(person.get_cells(slots)) for _, slots in days])
                model.register_flag(person, option.slots[0] // timetable.shift_count, flag)
                blocked_flags.append(flag)
            if blocked_flags:
                model.add_breach(rule, [sum_expressions(blocked_flags)], len(blocked_flags) - 1)


class WeeklyRestEncoder:
    """Adds the rest options of people with equal hard limits. The options of equal weeks are computed once and cached.

    Each whole week of `timetable` needs each of `rests`, which holds its minutes and whether it must contain a calendar
    date. A shorter rest is not implied by a longer one, because the past can excuse the longer one alone.
    """

    def __init__(self, timetable: Timetable, rests: Collection[tuple[int, bool]]) -> None:
        self._timetable, numbers = timetable, count()
        self._requirements = [
            requirement
            for minutes, whole_day in sorted(rests)
            for requirement in _list_requirements(timetable, minutes, numbers, whole_day=whole_day)
        ]
        # A solution selects exactly one option of each group.
        self.option_groups = [requirement.options for requirement in self._requirements]
        self._options_by_week: dict[tuple[object, ...], list[RestOption]] = {}

    def add_option_flags(self, program: Program, person: StaffVariables) -> dict[int, Variable]:
        """Add a flag to `program` for each option that `person` needs, and return the flags by option number."""
        timetable, flags_by_number = self._timetable, {}
        cell_states = bytes([cell > ALWAYS for cell in person.cells]) if self._requirements else b""
        for index, requirement in enumerate(self._requirements):
            week_slots = _get_overlapping_slots(timetable, requirement.monday)
            cache_key = (
                index,
                person.shift_capacity[requirement.monday],
                cell_states[week_slots.start : week_slots.stop],
                *_list_overlapping_past(person, requirement.monday),
            )
            if cache_key not in self._options_by_week:
                options = _select_options(person, requirement)
                is_needed = options and _can_violate_rest(timetable, person, requirement)
                self._options_by_week[cache_key] = options if is_needed else []
            if options := self._options_by_week[cache_key]:
                flags = program.add_flags(len(options))
                for flag, option in zip(flags, options, strict=True):
                    flags_by_number[option.number] = flag
                    person.day_flags[option.slots[0] // timetable.shift_count].append(flag)
                program.add_row(dict.fromkeys(flags, 1), 1, 1)
        program.branch_priority |= dict.fromkeys(flags_by_number.values(), -1)
        return flags_by_number


def _get_overlapping_slots(timetable: Timetable, monday: int) -> range:
    """Return the slots that can overlap the week of `monday`."""
    return timetable.get_slots(monday - _MAX_SHIFT_DAYS, _MAX_SHIFT_DAYS + 8)


def _list_overlapping_past(person: StaffVariables, monday: int) -> list[DatedShift]:
    return person.list_past_shifts(monday - _MAX_SHIFT_DAYS, monday + 7)


def _select_options(person: StaffVariables, requirement: _RestRequirement) -> list[RestOption]:
    """Return the options that `person` can take, or none if `requirement` always holds or the past excuses it."""
    cells, past = person.cells, _list_overlapping_past(person, requirement.monday)
    usable = []
    for number, slots, start, end in requirement.options:
        if not any(shift.start < end and shift.end > start for shift in past):
            if not (workable := [slot for slot in slots if cells[slot]]):
                return []
            usable.append(RestOption(number, workable, start, end))
    return _drop_dominated_options(usable)


def _can_violate_rest(timetable: Timetable, person: StaffVariables, requirement: _RestRequirement) -> bool:
    """Return whether `person` can work enough shifts to leave no sufficient rest, by a shortest path over the slots."""
    starts, ends, shift_count = timetable.starts, timetable.ends, timetable.shift_count
    monday, rest_ends, rest_minutes = requirement.monday, requirement.rest_ends, person.spacing.rest_minutes
    week_start, week_end = timetable.get_midnight(monday), timetable.get_midnight(monday + 7)
    week, max_shifts = timetable.get_slots(monday, 7), person.shift_capacity[monday]
    first_rest_end = rest_ends[max([week_start, *(shift.end for shift in _list_overlapping_past(person, monday))])]
    slots = [
        slot
        for slot in _get_overlapping_slots(timetable, monday)
        if person.cells[slot] > ALWAYS and ends[slot] > week_start and starts[slot] < week_end
    ]
    # By slot: the minimum number of this week's shifts in a sequence that ends there and contains no sufficient rest.
    min_shifts: dict[Slot, int] = {}
    for slot in sorted(slots, key=starts.__getitem__):
        start = starts[slot]
        path_lengths = [
            shifts
            for previous, shifts in min_shifts.items()
            if ends[previous] + rest_minutes <= start < rest_ends[ends[previous]]
            and previous // shift_count != slot // shift_count
        ]
        shifts = (0 if start < first_rest_end else min(path_lengths, default=max_shifts + 1)) + (slot in week)
        if shifts <= max_shifts:
            if week_end < rest_ends[ends[slot]]:
                return True
            min_shifts[slot] = shifts
    return False


def _drop_dominated_options(options: list[RestOption]) -> list[RestOption]:
    """Drop each of the chronological `options` that blocks a superset of the slots that its neighbour blocks."""
    minimal: list[RestOption] = []
    for option in options:
        blocked = set(option.slots)
        if minimal and blocked.issuperset(minimal[-1].slots):
            continue
        while minimal and blocked.issubset(minimal[-1].slots):
            minimal.pop()
        minimal.append(option)
    return minimal
