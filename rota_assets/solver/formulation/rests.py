"""The rest that must follow a shift, or the last shift of a run."""

from collections.abc import Iterator

from ...world.rules import MinRest, RestAfterRun
from .expressions import ONE, ZERO, Expression, Variable, build_indicator, sum_expressions
from .timetable import DAY_MINUTES
from .variables import StaffVariables, Variables

# A row for each date of a longer rest would take quadratic space, so flags for whole blocks of dates replace most rows.
MAX_ENUMERATED_DAYS = 8


def add_rest_breaches(model: Variables, person: StaffVariables, rule: MinRest | RestAfterRun) -> None:
    """Give `rule` a unit in `model` for each shift or run of `person` that the next shift follows too soon."""
    timetable = model.timetable
    names, run = (rule.shifts, rule.run) if isinstance(rule, RestAfterRun) else (None, 1)
    shifts, series = timetable.select_shifts(names), model.get_work_series(person, names)
    # A shift of these on the next date continues the run, so that the rest is not due yet.
    continuing_shifts = shifts if isinstance(rule, RestAfterRun) else ()
    for day, last_shifts in _iter_last_shifts(model, person, shifts):
        earlier = series.sum_days(day - run + 1, day - 1)
        if earlier.upper_bound < run - 1:
            continue
        # By the terms that show a shift too soon: the largest set of last shifts that it follows too soon.
        totals: dict[tuple[Variable, ...], Expression] = {}
        for end, last_shift in last_shifts:
            for later_day, too_soon in _iter_early_starts(
                model, person, day + 1, end + rule.minutes, continuing_shifts
            ):
                if too_soon.terms and (key := tuple(too_soon.terms)) not in totals:
                    may_continue = continuing_shifts and later_day > day + 1
                    continuation = series.get_day(day + 1).negate_terms() if may_continue else ZERO
                    totals[key] = sum_expressions([earlier, last_shift, too_soon, continuation])
        model.register_flag(person, max(day, 0), model.add_breach(rule, list(totals.values()), run))


def _iter_early_starts(
    model: Variables, person: StaffVariables, next_day: int, rest_end: int, ignored_shifts: tuple[int, ...]
) -> Iterator[tuple[int, Expression]]:
    """Yield indicators, each with its first day, of which one is 1 if `person` starts a shift before `rest_end`.

    They cover the open dates from `next_day`, except for `ignored_shifts` on that date.
    """
    timetable, day = model.timetable, max(next_day, person.first_open_day)
    # Every shift of the dates before this one starts before `rest_end`, with a date's margin for clock changes.
    block_end = min((rest_end - timetable.get_midnight(0)) // DAY_MINUTES - 1, timetable.day_count)
    while slots := [slot for slot in timetable.get_slots(day) if timetable.starts[slot] < rest_end]:
        if day == next_day:
            slots = [slot for slot in slots if slot % timetable.shift_count not in ignored_shifts]
        yield day, build_indicator(person.get_cells(slots))
        day += 1
        if block_end - day > MAX_ENUMERATED_DAYS:
            yield from ((day, flag) for flag in model.get_work_series(person).list_block_maxima(day, block_end))
            day = block_end


def _iter_last_shifts(
    model: Variables, person: StaffVariables, shifts: tuple[int, ...]
) -> Iterator[tuple[int, list[tuple[int, Expression]]]]:
    """Yield each day with the ends of its `shifts` in ascending order, and whether `person` works until each end.

    In the past only the last shift counts, because the shift after any other is in the past too.
    """
    timetable = model.timetable
    if person.past and (last := person.past[-1]).shift in shifts:
        yield last.day, [(last.end, ONE)]
    for day in range(person.first_open_day, timetable.day_count - 1):
        slots = [slot for shift in shifts if person.cells[slot := day * timetable.shift_count + shift]]
        yield (
            day,
            [
                (end, build_indicator(person.cells[slot] for slot in slots if timetable.ends[slot] >= end))
                for end in sorted({timetable.ends[slot] for slot in slots})
            ],
        )
