"""Redundant variables and rows that speed up confirmation. They exclude no roster, and no benchmark uses them."""

from functools import lru_cache
from itertools import combinations_with_replacement, product
from math import gcd, sumprod

from ..world.rules import MaxMinutesPerWeek, MaxShiftsPerWeek
from .model import TextbookModel

_MAX_LENGTH_COUNT = 4  # the enumeration is exponential in the number of distinct shift lengths
_MAX_WEIGHT = 7


def add_week_cuts(model: TextbookModel) -> None:
    """Add rows to `model` that stop the LP relaxation from filling a weekly limit with a fraction of a shift."""
    for staff_id, schedule in model.schedules.items():
        rules = [rule for rule in model.task.rules if rule.weight is None and rule.binds_staff(staff_id)]
        shift_limit = min([7, *(rule.limit for rule in rules if isinstance(rule, MaxShiftsPerWeek))])
        minute_limit = min((rule.limit for rule in rules if isinstance(rule, MaxMinutesPerWeek)), default=None)
        for monday in schedule.mondays:
            cells = schedule.list_cells(monday, 7)
            week = [(slot, cell) for slot, cell in cells if not slot.has_started]
            lengths = tuple(sorted({slot.worked_minutes for slot, _ in week}))
            if minute_limit is None or not 1 < len(lengths) <= _MAX_LENGTH_COUNT:
                continue
            # Double shifts in the history can make more than seven shifts in a week, but not more dates.
            past = [slot for slot, _ in cells if slot.has_started]
            max_shifts = max(0, shift_limit - len({slot.day for slot in past}))
            max_minutes = max(0, minute_limit - sum(slot.worked_minutes for slot in past))
            # A branch on one cell only moves a shift to another date, so HiGHS also gets the counts to branch on.
            counts = [model.program.add_variable(0, max_shifts) for _ in lengths]
            for count, length in zip(counts, lengths, strict=True):
                model.program.add_row(
                    {count: -1} | {cell: 1 for slot, cell in week if slot.worked_minutes == length}, 0, 0
                )
            for weights, limit in list_count_inequalities(lengths, max_shifts, max_minutes):
                model.program.add_row(dict(zip(counts, weights, strict=True)), upper=limit)


@lru_cache(maxsize=1024)
def list_count_inequalities(
    lengths: tuple[int, ...], max_shifts: int, max_minutes: int
) -> list[tuple[tuple[int, ...], int]]:
    """Return (weights of the counts, limit) pairs that hold for all weeks of at most `max_shifts` and `max_minutes`.

    Each limit is the maximum over every feasible count of shifts of the ascending `lengths`, so it is valid whatever
    the weights are. An inequality is kept only if it is tight at enough counts to be a facet.
    """
    all_counts = product(range(max_shifts + 1), repeat=len(lengths))
    feasible = [
        counts for counts in all_counts if sum(counts) <= max_shifts and sumprod(counts, lengths) <= max_minutes
    ]
    inequalities = []
    for weights in combinations_with_replacement(range(_MAX_WEIGHT + 1), len(lengths)):
        if gcd(*weights) == 1:
            totals = [int(sumprod(counts, weights)) for counts in feasible]
            if (limit := max(totals)) < max_shifts * weights[-1] and totals.count(limit) >= len(lengths):
                inequalities.append((weights, limit))
    return inequalities
