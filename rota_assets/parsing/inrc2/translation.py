"""Express an INRC-II instance as a priced task, and its solution as a roster."""

import datetime as dt
from collections.abc import Iterator, Sequence
from typing import Any

from ...world.roster import Roster
from ...world.task import Task
from ..task_file import parse_task
from .instance import Assignment, History, NurseHistory, Scenario, Week

_START_DATE = dt.date(2024, 1, 1)  # a Monday; instances have no dates
_SHIFT_MINUTES = 480  # no constraint depends on it
# The competition's weights.
_COVER_WEIGHT, _SHIFT_RUN_WEIGHT, _RUN_WEIGHT, _REQUEST_WEIGHT = 30, 15, 30, 10
_SPLIT_WEEKEND_WEIGHT, _TOTAL_WEIGHT, _WEEKEND_WEIGHT = 30, 20, 30
# A history entry whose run lengths are all 0 describes a last date that is neither work nor a day off. This shift
# fills that date: it ends the run of days off, and the rules on runs of work leave it out. No shift type has a space.
_NO_HISTORY_SHIFT = "no history"

type _Fields = dict[str, Any]


def build_task(task_id: str, scenario: Scenario, history: History, weeks: Sequence[Week]) -> Task:
    """Return the validated task `task_id`, in which a roster costs what INRC-II charges over all `weeks`."""
    has_empty_entry = not all(state.working_days or state.days_off for state in history.nurses.values())
    extra_shifts = [_NO_HISTORY_SHIFT] if has_empty_entry else []
    shifts = [{"id": name, "role": skill} for name in scenario.shift_types for skill in scenario.skills]
    shifts += [{"id": name} for name in extra_shifts]
    unavailable_shifts = [{"shifts": [name]} for name in extra_shifts]
    return parse_task(
        {
            "id": task_id,
            "start": _format_date(0),
            "days": 7 * len(weeks),
            "shifts": [shift | {"minutes": _SHIFT_MINUTES} for shift in shifts],
            "staff": [
                {"id": name, "wage": 0, "skills": list(nurse.skills), "unavailable_shifts": unavailable_shifts}
                for name, nurse in scenario.nurses.items()
            ],
            "demand": list(_build_demand(weeks)),
            "cover_prices": {"under": _COVER_WEIGHT, "over": 0},
            "rules": [
                *_build_shift_rules(scenario),
                *_build_contract_rules(scenario, history, tuple(scenario.shift_types) if has_empty_entry else None),
            ],
            "wishes": [*_build_requests(weeks), *_build_fixed_charges(scenario, history)],
            "history": _build_history(scenario, history),
        }
    )


def build_roster(solutions: Sequence[list[Assignment]]) -> Roster:
    """Return the roster that has the assignments of `solutions`, one for each week."""
    roster: Roster = {_format_date(day): {} for day in range(7 * len(solutions))}
    for week_index, assignments in enumerate(solutions):
        for nurse, weekday, shift_type, skill in assignments:
            roster[_format_date(7 * week_index + weekday)].setdefault(f"{shift_type}/{skill}", []).append(nurse)
    return roster


def _format_date(day: int) -> str:
    return (_START_DATE + dt.timedelta(days=day)).isoformat()


def _build_demand(weeks: Sequence[Week]) -> Iterator[_Fields]:
    for week_index, week in enumerate(weeks):
        for (shift_type, skill), cover in week.cover.items():
            for day, (minimum, optimal) in enumerate(cover, 7 * week_index):
                if count := max(minimum, optimal):
                    shift_id = f"{shift_type}/{skill}"
                    yield {"shift": shift_id, "date": _format_date(day), "count": count, "min_count": minimum}


def _build_shift_rules(scenario: Scenario) -> Iterator[_Fields]:
    for first, then in scenario.forbidden_successions:
        yield {"kind": "forbidden_succession", "first": first, "then": then}
    for shift_type, bounds in scenario.shift_types.items():
        for kind, limit in zip(("min_consecutive_days", "max_consecutive_days"), bounds, strict=True):
            yield {"kind": kind, "limit": limit, "shifts": [shift_type], "weight": _SHIFT_RUN_WEIGHT}


def _build_contract_rules(
    scenario: Scenario, history: History, work_shifts: tuple[str, ...] | None
) -> Iterator[_Fields]:
    """Yield one rule for each distinct limit. The history's counters reduce the limits on totals."""
    staff_by_rule: dict[tuple[str, int | None, int], list[str]] = {}
    for name, (contract, _) in scenario.nurses.items():
        state = history.nurses[name]
        rules: list[tuple[str, int | None, int]] = [
            ("min_consecutive_days", contract.consecutive_days.minimum, _RUN_WEIGHT),
            ("max_consecutive_days", contract.consecutive_days.maximum, _RUN_WEIGHT),
            ("min_consecutive_days_off", contract.consecutive_days_off.minimum, _RUN_WEIGHT),
            ("max_consecutive_days_off", contract.consecutive_days_off.maximum, _RUN_WEIGHT),
            ("min_total_shifts", max(0, contract.total_shifts.minimum - state.shift_count), _TOTAL_WEIGHT),
            ("max_total_shifts", max(0, contract.total_shifts.maximum - state.shift_count), _TOTAL_WEIGHT),
            ("max_weekends", max(0, contract.max_weekends - state.weekend_count), _WEEKEND_WEIGHT),
        ]
        if contract.complete_weekends:
            rules.append(("complete_weekends", None, _SPLIT_WEEKEND_WEIGHT))
        for rule in rules:
            staff_by_rule.setdefault(rule, []).append(name)
    for (kind, limit, weight), names in staff_by_rule.items():
        fields: _Fields = {"kind": kind, "weight": weight}
        if limit is not None:
            fields["limit"] = limit
        if len(names) < len(scenario.nurses):
            fields["staff"] = names
        if work_shifts and kind.endswith("_consecutive_days"):
            fields["shifts"] = list(work_shifts)
        yield fields


def _build_requests(weeks: Sequence[Week]) -> Iterator[_Fields]:
    for week_index, week in enumerate(weeks):
        for nurse, weekday, shift_type in dict.fromkeys(week.requests):  # a shift that two requests name costs once
            date = _format_date(7 * week_index + weekday)
            yield {"kind": "against", "staff": nurse, "date": date, "shift": shift_type, "weight": _REQUEST_WEIGHT}


def _build_fixed_charges(scenario: Scenario, history: History) -> Iterator[_Fields]:
    """Yield the cost of counters that already exceed their limits, as two opposite wishes of which one is denied."""
    for name, (contract, _) in scenario.nurses.items():
        state = history.nurses[name]
        weight = _TOTAL_WEIGHT * max(0, state.shift_count - contract.total_shifts.maximum)
        weight += _WEEKEND_WEIGHT * max(0, state.weekend_count - contract.max_weekends)
        if weight:
            wish = {"staff": name, "date": _format_date(0), "shift": next(iter(scenario.shift_types)), "weight": weight}
            yield from (wish | {"kind": "for"}, wish | {"kind": "against"})


def _build_history(scenario: Scenario, history: History) -> Roster:
    """Return a history with each nurse's run lengths. It starts before every run, so that no run is exempt."""
    day_count = 1 + max(max(state.working_days, state.days_off) for state in history.nurses.values())
    roster: Roster = {_format_date(day): {} for day in range(-day_count, 0)}
    for name, state in history.nurses.items():
        skill = (*scenario.nurses[name].skills, *scenario.skills)[0]
        for days_ago, shift_type in enumerate(_list_past_shift_types(state, list(scenario.shift_types)), 1):
            if shift_type:
                shift_id = shift_type if shift_type == _NO_HISTORY_SHIFT else f"{shift_type}/{skill}"
                roster[_format_date(-days_ago)].setdefault(shift_id, []).append(name)
    return roster


def _list_past_shift_types(state: NurseHistory, shift_types: list[str]) -> list[str | None]:
    """Return the shift type of each date, latest first, with None for a day off. Earlier dates are days off."""
    if state.last_shift_type is None:
        return [*[None] * state.days_off, shift_types[0] if state.days_off else _NO_HISTORY_SHIFT]
    other_type = next((name for name in shift_types if name != state.last_shift_type), None)
    earlier_day_count = state.working_days - state.same_shift_days
    return [*[state.last_shift_type] * state.same_shift_days, *[other_type] * earlier_day_count]
