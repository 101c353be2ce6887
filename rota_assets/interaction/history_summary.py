"""Select the part of a task's history that can affect a roster's validity or cost, so that prompts stay short."""

import datetime as dt
from collections.abc import Sequence
from typing import NamedTuple

from ..verifier.inspection import Inspector
from ..verifier.staff_evaluator import StaffEvaluator
from ..world import rules
from ..world.task import Task

_DAY_MINUTES = 24 * 60
_MAX_LISTED_WINDOW_DAYS = 14  # a longer window is shorter to state as totals than as shifts
_HORIZON_RULES = (
    rules.MinTotalMinutes,
    rules.MaxTotalMinutes,
    rules.MinTotalShifts,
    rules.MaxTotalShifts,
    rules.MaxShiftsOfType,
    rules.MaxWeekends,
    rules.MaxSpread,
    rules.NotTogether,
)

type WindowMinutes = dict[int, dict[int, int]]  # by the window's length, then by the index of its last date


class HistorySummary(NamedTuple):
    """What a prompt states of the history."""

    listed_day_count: int  # the number of its last dates whose shifts are listed
    first_listed_date: dt.date  # the task's `start` if that number is 0
    # By staff id, the history's minutes in each window that begins before those dates and can exceed its limit.
    window_minutes: dict[str, WindowMinutes]


def summarize_history(inspector: Inspector) -> HistorySummary:
    """Return the summary of the history of the task of `inspector`."""
    task = inspector.task
    day_count = count_listed_days(task)
    window_minutes = {}
    if day_count < len(task.history):
        long_windows = [
            rule for rule in task.rules if isinstance(rule, rules.MaxMinutesInWindow) and rule.days - 1 > day_count
        ]
        for staff_id, evaluator in inspector.staff_evaluators.items():
            if bound_windows := [rule for rule in long_windows if rule.binds_staff(staff_id)]:
                window_minutes[staff_id] = _compute_window_minutes(inspector, evaluator, bound_windows)
    return HistorySummary(day_count, task.start - dt.timedelta(days=day_count), window_minutes)


def count_listed_days(task: Task) -> int:
    """Return how many of the last dates of the history of `task` its rules see, other than through long windows."""
    overlap_days = int(task.shifts[0].minutes is None)
    return min(len(task.history), max([overlap_days, *(_count_visible_days(task, rule) for rule in task.rules)]))


def _count_visible_days(task: Task, rule: rules.Rule) -> int:
    match rule:
        case rules.MinRest():
            return _count_rest_days(rule.minutes)
        case rules.RestAfterRun():
            return _count_rest_days(rule.minutes) + rule.run - 1
        case rules.ForbiddenSuccession() | rules.CompleteWeekends():
            return 1
        case rules.MaxShiftsPerWeek() | rules.MaxMinutesPerWeek():
            return task.start.weekday()
        case rules.WeeklyRest():
            return task.start.weekday() + 1  # the previous Sunday's night shift runs into the week
        case (
            rules.MaxConsecutiveDays()
            | rules.MaxConsecutiveDaysOff()
            | rules.MinConsecutiveDays()
            | rules.MinConsecutiveDaysOff()
        ):
            return rule.limit
        case rules.MaxMinutesInWindow():
            return rule.days - 1 if rule.days <= _MAX_LISTED_WINDOW_DAYS else 0
    return 0 if isinstance(rule, _HORIZON_RULES) else len(task.history)


def _count_rest_days(minutes: int) -> int:
    """A shift can end on the date after its own, and a clock change can shorten the rest by less than a day."""
    return minutes // _DAY_MINUTES + 3


def _compute_window_minutes(
    inspector: Inspector, evaluator: StaffEvaluator, windows: Sequence[rules.MaxMinutesInWindow]
) -> WindowMinutes:
    sum_history_minutes = evaluator.staff_history.sum_minutes
    max_minutes = _bound_horizon_minutes(inspector, evaluator)
    # Of several windows with one length, the lowest limit comes last and so is retained.
    limits = {rule.days: rule.limit for rule in sorted(windows, key=lambda rule: (rule.days, -rule.limit))}
    return {
        window_days: {
            day: minutes
            for day, horizon_minutes in enumerate(max_minutes[: window_days - 1])
            if (minutes := sum_history_minutes(window_days - 1 - day)) + horizon_minutes > limit
        }
        for window_days, limit in limits.items()
    }


def _bound_horizon_minutes(inspector: Inspector, evaluator: StaffEvaluator) -> list[int]:
    """For each date, return an upper bound on the minutes that a valid roster gives the person up to that date.

    Started shifts are added to the limits of the hard rules, because their excess is excused.
    """
    task, staff = inspector.task, evaluator.staff
    hard_rules = [rule for rule in task.rules if rule.weight is None and rule.binds_staff(staff.id)]
    weekly_shifts = min([7, *(rule.limit for rule in hard_rules if isinstance(rule, rules.MaxShiftsPerWeek))])
    weekly_limits = [rule.limit for rule in hard_rules if isinstance(rule, rules.MaxMinutesPerWeek)]
    started_minutes = {slot.date: slot.minutes for slot in evaluator.started_slots}
    absent_dates = {*staff.unavailable, *staff.leave}

    bounds: list[int] = []
    earlier_minutes, week_minutes = 0, list[int]()  # the longest future shift of each date of the current week
    future_minutes = 0
    for date, slots in zip(task.dates, inspector.timetable.slots_by_date.values(), strict=True):
        if date.weekday() == 0:
            earlier_minutes, week_minutes = earlier_minutes + future_minutes, []
        earlier_minutes += started_minutes.get(date.isoformat(), 0)
        if date not in absent_dates:
            week_minutes.append(max([0, *(slot.minutes for slot in slots.values() if not slot.started)]))
        future_minutes = min([sum(sorted(week_minutes, reverse=True)[:weekly_shifts]), *weekly_limits])
        bounds.append(earlier_minutes + future_minutes)
    return bounds
