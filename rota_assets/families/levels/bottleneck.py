"""A date on which a gap has exactly one possible worker, or none if the task is short-handed.

Both cases are built from the same draws, and differ only in the dates on which two people decline changes.
"""

from functools import partial
from typing import Literal, NamedTuple

from msgspec.structs import replace

from ..draws import Draws
from ..wards.schedule import FIRST_DAY, OFF, Schedule
from .planted_repair import PlantedRepair

type Cause = Literal["rest", "hours", "leave", "skills", "agency"]

_MAX_NOTICE_DAYS = 5
_NIGHT_RUN_LENGTH = 3  # after which the ward's rules require two dates off


class Bottleneck(NamedTuple):
    """The `day` on which only the person of `substitute` can fill a gap."""

    day: int
    substitute: Schedule


def add_bottleneck(repair: PlantedRepair, cause: Cause, draws: Draws) -> Bottleneck | None:
    """Add a bottleneck to `repair`, from `draws`, or return None if the roster has no date that suits `cause`.

    With the cause "skills", only the specialists are scarce. Otherwise everyone who is off duty is, and the agencies
    are fully booked. With "rest", "hours" or "leave", one person is neither sick nor declines, but that excludes them.
    """
    specialist_skill = repair.pattern.specialist_skill
    group = [each for each in repair.schedules if cause != "skills" or specialist_skill in each.nurse.skills]
    for day in draws.shuffled(repair.incident.future_days[:_MAX_NOTICE_DAYS]):
        # Leave would be a second cause.
        if repair.has_changes(day) or (cause != "leave" and any(day in each.nurse.leave_days for each in group)):
            continue
        off_duty = [each for each in group if repair.get_shift(each, day) == OFF and not repair.is_absent(each, day)]
        excluded = next((each for each in draws.shuffled(off_duty) if _can_exclude(repair, each, day, cause)), None)
        if excluded is None and cause not in ("skills", "agency"):
            continue
        candidates = [each for each in off_duty if each is not excluded]
        on_duty = draws.shuffled(each for each in group if repair.get_shift(each, day) != OFF)
        if not repair.try_edit(partial(_replace_workers, repair, on_duty, candidates, day, cause)):
            continue
        substitute = next(each for each in candidates if repair.get_shift(each, day) != OFF)
        for schedule in on_duty:
            if repair.get_shift(schedule, day) == OFF:
                repair.incident.add_absence(schedule.nurse.id, day, 1)
        if excluded:
            _exclude_person(repair, excluded, day, cause)
        # Those on duty could otherwise supply the skill from another shift, or cover two periods with a long day.
        day_staff = [each for each in group if repair.get_shift(each, day) != repair.pattern.night_index]
        for schedule in group if cause == "skills" else day_staff if repair.pattern.periods else candidates:
            if schedule not in (substitute, excluded) and not repair.is_absent(schedule, day):
                repair.add_decline(schedule, day)
        return Bottleneck(day, substitute)
    return None


def finish_bottleneck(repair: PlantedRepair, bottleneck: Bottleneck, draws: Draws, *, short_handed: bool) -> None:
    """Make the substitute of `bottleneck` decline its date if `short_handed`, or else another one, from `draws`.

    A person whom that date does not depend on does the opposite, so that its number of declines reveals nothing.
    """
    day, substitute = bottleneck
    decoys = [
        each
        for each in draws.shuffled(repair.schedules)
        if OFF != repair.get_shift(each, day) == repair.get_published_shift(each, day)
        and FIRST_DAY + day not in each.blocked_days
    ]
    decoys.sort(key=lambda each: not repair.list_unused_days(each))
    for schedule in (substitute, *decoys[:1]):
        other_days = [
            each for each in draws.shuffled(repair.list_unused_days(schedule)) if each not in repair.fixed_days
        ]
        other_days.sort(key=lambda other_day: abs(other_day - day) > _MAX_NOTICE_DAYS)
        for declined_day in [day] if short_handed == (schedule is substitute) else other_days[:1]:
            repair.add_decline(schedule, declined_day)


def _count_started_shifts(repair: PlantedRepair, schedule: Schedule) -> int:
    """The current day's night has not started."""
    current_day = repair.incident.current_day
    past_count = sum(repair.get_shift(schedule, day) != OFF for day in range(current_day))
    return past_count + (repair.get_shift(schedule, current_day) < repair.pattern.night_index)


def _can_exclude(repair: PlantedRepair, schedule: Schedule, day: int, cause: Cause) -> bool:
    """Return whether `cause` can keep `schedule` from every shift of `day`, whatever else a repair changes."""
    night = repair.pattern.night_index
    previous_shifts = [repair.get_shift(schedule, day - offset) for offset in range(1, _NIGHT_RUN_LENGTH + 2)]
    if FIRST_DAY + day in schedule.blocked_days:
        return False
    if cause == "rest":
        return day == repair.incident.current_day + 1 and previous_shifts == [OFF, *[night] * _NIGHT_RUN_LENGTH]
    if night in previous_shifts[:2]:  # rest would be a second cause
        return False
    if cause == "hours":
        return day < 7 and _count_started_shifts(repair, schedule) == repair.compute_week_limit(schedule)
    return cause == "leave"


def _exclude_person(repair: PlantedRepair, schedule: Schedule, day: int, cause: Cause) -> None:
    incident = repair.incident
    schedule.blocked_days.add(FIRST_DAY + day)
    if cause == "hours":
        schedule.nurse.max_week_shifts = repair.compute_week_limit(schedule)
        return
    # Hours would otherwise be a second cause.
    repair.min_week_limits[schedule] = _count_started_shifts(repair, schedule) + 1
    if cause == "leave":
        person = incident.staff[schedule.nurse.id]
        incident.staff[person.id] = replace(person, leave=tuple(sorted({*person.leave, incident.dates[day]})))
    schedule.blocked_days.add(FIRST_DAY + day - 1)  # a night would run into the leave, or continue the run


def _replace_workers(
    repair: PlantedRepair, on_duty: list[Schedule], candidates: list[Schedule], day: int, cause: Cause
) -> bool:
    """Replace one of `on_duty` on `day` by one of `candidates`, and one more by each booking that an agency allows."""
    agencies = () if cause == "skills" else repair.incident.agencies
    agency_skills = {skill for agency in agencies for skill in agency.skills}

    def replace_worker(schedule: Schedule, *, by_agency: bool) -> bool:
        shift = repair.remove_shift(schedule, day)
        schedule.blocked_days.add(FIRST_DAY + day)
        skills = repair.find_missing_skills(day, shift)
        if by_agency:  # the booking is in no schedule, so later gaps would not see the skills that it supplies
            return skills <= agency_skills.intersection(repair.pattern.profiles[shift].required_skills)
        if cause == "skills" and repair.pattern.specialist_skill not in skills:
            return False
        return (cause != "agency" or not agencies or skills <= agency_skills) and repair.fill_gap(
            day, shift, 0, candidates
        )

    repair.fixed_days.add(day)
    for by_agency in [False, *[True] * sum(agency.per_day for agency in agencies)]:
        remaining = [each for each in on_duty if repair.get_shift(each, day) != OFF]
        if not any(repair.try_edit(partial(replace_worker, each, by_agency=by_agency)) for each in remaining):
            repair.fixed_days.remove(day)
            return False
    return True
