"""Explain an INFEASIBLE task by finding demand that the staff cannot meet, regardless of the rules."""

from collections.abc import Iterator
from difflib import get_close_matches

from msgspec.structs import replace

from ..core.errors import describe_unknown, quote_value
from ..world.task import Demand, Staff, Task, TaskKind
from .findings import format_count
from .inspection import Inspector
from .timetable import Slot

_MAX_CAUSES = 10

type _Cause = tuple[str, tuple[str, ...]]  # a description, and the skills in it
type _Requirement = tuple[Demand, list[Staff]]  # a row, and the staff who can count towards it


def find_unmet_demand(task: Task) -> list[str]:
    """Describe causes of the infeasibility of `task`. Each cause is sufficient, but the list may be incomplete."""
    if task.kind is TaskKind.REPAIR:  # its places may stay open
        return []
    inspector = Inspector(task)
    timetable = inspector.timetable
    dates_by_cause: dict[_Cause, list[str]] = {}
    for date, slots in timetable.slots_by_date.items():
        shifts = [_build_requirement(inspector, slot, [slot]) for slot in slots.values()]
        periods = [
            _build_requirement(inspector, slot, timetable.period_members[slot])
            for slot in timetable.periods_by_date[date].values()
        ]
        causes = [cause for requirement in shifts + periods for cause in _check_shift(*requirement)]
        for cause in causes or _check_date(shifts):
            dates_by_cause.setdefault(cause, []).append(date)
    sentences = [
        f"{_describe_dates(dates)}: {text}{''.join(_suggest_skills(task, skills))}"
        for (text, skills), dates in list(dates_by_cause.items())[:_MAX_CAUSES]
    ]
    omitted_count = len(dates_by_cause) - len(sentences)
    return sentences + [f"and {format_count(omitted_count, 'more cause')}"] * bool(omitted_count)


def find_unknown_skills(task: Task) -> list[str]:
    """Describe each skill that a shift of `task` demands and that no staff member or agency has."""
    known = _list_skills(task)
    pairs = {(row.shift, skill): None for row in task.demand for skill in _list_demanded_skills(row)}
    missing = [(shift, skill) for shift, skill in pairs if skill not in known][:_MAX_CAUSES]
    return [f"the {shift} shift needs the {describe_unknown('skill', skill, known)}" for shift, skill in missing]


def _build_requirement(inspector: Inspector, row_slot: Slot, slots: list[Slot]) -> _Requirement:
    """Return the hard part of the demand of `row_slot`, and who counts towards it and can work one of `slots`."""
    row = row_slot.demand
    if inspector.task.kind is TaskKind.PRICED:
        row = replace(row, count=row.min_count, at_least={})
    available = [
        evaluator.staff
        for evaluator in inspector.staff_evaluators.values()
        if not evaluator.staff.supernumerary
        and any(
            all(skill in evaluator.staff.skills for skill in slot.demand.requires)
            and all(slot not in restriction.slots for restriction in evaluator.restrictions)
            for slot in slots
        )
    ]
    return row, available


def _check_shift(row: Demand, available: list[Staff]) -> Iterator[_Cause]:
    if len(available) < row.count:
        yield _describe_shortage(f"the {row.shift} shift needs", row.count, row.requires, len(available))
        return
    for skill, minimum in row.at_least.items():
        if minimum > row.capacity:
            limit = f"a count of {row.count}" if row.max_count is None else f"a max_count of {row.max_count}"
            yield f"the {row.shift} shift has {limit}, but needs {minimum} with {quote_value(skill)}", ()
        elif (holder_count := len(_select_holders(available, skill))) < minimum:
            skills = tuple(dict.fromkeys((skill, *row.requires)))
            yield _describe_shortage(f"the {row.shift} shift needs", minimum, skills, holder_count)


def _check_date(shifts: list[_Requirement]) -> Iterator[_Cause]:
    """Nobody works two shifts on a date, so the demand for people and for each skill adds up over its shifts."""
    for skill in (None, *dict.fromkeys(skill for row, _ in shifts for skill in _list_demanded_skills(row))):
        needs = [
            (row.shift, count, _select_holders(available, skill))
            for row, available in shifts
            if (count := row.count if skill is None or skill in row.requires else row.at_least.get(skill, 0))
        ]
        eligible = {staff_id for _, _, staff_ids in needs for staff_id in staff_ids}
        if len(eligible) < (total := sum(count for _, count, _ in needs)):
            subject = f"the shifts {', '.join(shift for shift, _, _ in needs)} together need"
            yield _describe_shortage(subject, total, (skill,) if skill else (), len(eligible))


def _select_holders(available: list[Staff], skill: str | None) -> list[str]:
    return [person.id for person in available if skill is None or skill in person.skills]


def _describe_shortage(subject: str, count: int, skills: tuple[str, ...], eligible_count: int) -> _Cause:
    people = "1 person" if count == 1 else f"{count} people"
    if skills:
        people += f" with the skill{'s' * (len(skills) > 1)} {' and '.join(map(quote_value, skills))}"
    available_text = f"only {eligible_count}" if eligible_count else "nobody"
    return (
        f"{subject} {people}, but {available_text} {'are' if eligible_count > 1 else 'is'} available and qualified",
        skills,
    )


def _describe_dates(dates: list[str]) -> str:
    return f"{dates[0]} and {format_count(len(dates) - 1, 'more date')}" if len(dates) > 1 else dates[0]


def _suggest_skills(task: Task, skills: tuple[str, ...]) -> Iterator[str]:
    """The misspelling may be in the demand, or in one person's skills."""
    known = _list_skills(task)
    demanded = {skill for row in task.demand for skill in _list_demanded_skills(row)}
    for skill in skills:
        if skill not in known:
            yield f" ({describe_unknown('skill', skill, known)})"
        elif similar := get_close_matches(skill, [name for name in known if name not in demanded], n=1):
            yield f" (some staff have {quote_value(similar[0])}; did you mean {quote_value(skill)}?)"


def _list_skills(task: Task) -> dict[str, None]:
    skill_lists = [person.skills for person in task.staff] + [agency.skills for agency in task.agencies.values()]
    return dict.fromkeys(skill for skills in skill_lists for skill in skills)


def _list_demanded_skills(row: Demand) -> list[str]:
    return [*row.requires * bool(row.count), *(skill for skill, minimum in row.at_least.items() if minimum)]
