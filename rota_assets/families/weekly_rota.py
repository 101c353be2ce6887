"""The `weekly-rota` family: a shop's empty roster, to be filled at the minimum wage cost."""

import datetime as dt
from typing import Annotated

from msgspec import Meta

from ..world.rules import (
    ForbiddenSuccession,
    MaxConsecutiveDays,
    MaxMinutesPerWeek,
    MaxShiftsPerWeek,
    MaxWeekends,
    Rule,
)
from ..world.task import Demand, Shift, Task
from .agreement import apply_agreement, draw_wishes
from .draws import Draws
from .family import Family, Knobs
from .roster_construction import MAX_CONSECUTIVE_NIGHTS, ShiftProfile, allocate_headcounts, construct_roster
from .rule_packs import MAX_WEEK_MINUTES, RULE_PACKS, PackName
from .workforce import (
    Person,
    add_skill,
    draw_names,
    draw_start_date,
    group_by_limit,
    limit_weekends,
    sample_people,
)

_DEMAND_FACTORS = (0.85, 0.80, 0.90, 1.00, 1.20, 1.35, 0.90)  # Monday to Sunday
# Each skill, with the share and the minimum number of people who have it, and its wage premium.
_SKILLS = (("keyholder", 0.35, 3, 250), ("first-aid", 0.3, 3, 50), ("stock", 0.3, 5, 100))


class ShopKnobs(Knobs, frozen=True, kw_only=True):
    """The `[generator]` table of a `weekly-rota` spec."""

    tightness: Annotated[float, Meta(ge=0.3, le=1)]  # the share of the staff's hours that the demand requires
    absence: Annotated[float, Meta(ge=0, le=0.4)] = 0.1  # the share of days on which a person is unavailable
    rule_pack: PackName = "eu"
    agreement: bool = False  # adds minimum run lengths, guaranteed hours and limits on closing shifts
    wishes: Annotated[float, Meta(ge=0, le=7)] = 0.0  # per person and week


def _generate_task(knobs: ShopKnobs, draws: Draws) -> Task:
    start, pack = draw_start_date(draws), RULE_PACKS[knobs.rule_pack]
    profiles = _draw_profiles(knobs.staff, draws)
    people = _generate_people(knobs, profiles, draws)
    roster = construct_roster(people, profiles, _draw_headcounts(knobs, people, profiles, draws), draws)

    rules = [*pack.build_shop_rules(), ForbiddenSuccession("closing", "opening"), *_build_individual_rules(people)]
    if knobs.agreement:
        rules += apply_agreement(people, profiles, roster, draws)
    if profiles[-1].shift.id == "night":
        rules.append(MaxConsecutiveDays(MAX_CONSECUTIVE_NIGHTS, ("night",)))
    demand = [
        Demand(
            profile.shift.id,
            len(assigned),
            start + dt.timedelta(days=day),
            profile.required_skills,
            {skill: 1 for skill in profile.preferred_skills if any(skill in person.skills for person in assigned)},
        )
        for day, shifts in enumerate(roster)
        for profile, assigned in zip(profiles, shifts, strict=True)
        if assigned
    ]
    return Task(
        id="shop",
        start=start,
        days=knobs.days,
        timezone=draws.choice(pack.timezones),
        shifts=tuple(profile.shift for profile in profiles),
        staff=tuple(person.build_staff(start) for person in people),
        demand=tuple(demand),
        rules=tuple(rules),
        wishes=draw_wishes(people, demand, knobs.wishes * knobs.days / 7, draws) if knobs.wishes else (),
    )


def _draw_headcounts(
    knobs: ShopKnobs, people: list[Person], profiles: list[ShiftProfile], draws: Draws
) -> list[list[int]]:
    shift_minutes = sum(profile.paid_minutes for profile in profiles) // len(profiles)
    week_minutes = sum(min(person.max_week_shifts * shift_minutes, person.max_week_minutes) for person in people)
    mean_total = knobs.tightness * (1 - knobs.absence / 2) * week_minutes / shift_minutes / 7
    # A generator, because each day's total and its allocation must be drawn alternately.
    totals = (mean_total * _DEMAND_FACTORS[day % 7] * draws.between(0.9, 1.1) for day in range(knobs.days))
    return [allocate_headcounts(max(min(2, knobs.staff - 1), total), profiles, draws) for total in totals]


def _draw_profiles(staff_count: int, draws: Draws) -> list[ShiftProfile]:
    """Return opening and closing shifts, with a middle shift from 8 staff and a night shift from 30."""
    opening_hour, closing_hour = draws.integer(7, 9), draws.integer(20, 22)
    if staff_count < 8:
        handover_hour = (opening_hour + closing_hour) // 2
        return [
            _build_profile("opening", opening_hour, handover_hour, 0.5),
            _build_profile("closing", handover_hour, closing_hour, 0.5, "keyholder"),
        ]
    middle_hour = draws.integer(10, 12)
    profiles = [
        _build_profile("opening", opening_hour, opening_hour + 8, 0.36, "keyholder", "first-aid"),
        _build_profile("middle", middle_hour, middle_hour + draws.integer(4, 6), 0.26),
        _build_profile("closing", closing_hour - draws.integer(6, 8), closing_hour, 0.30, "keyholder"),
    ]
    if staff_count >= 30:
        night = Shift("night", "22:00", "06:00", 30)
        profiles.append(ShiftProfile(night, 450, 0.12, ("stock",), ("keyholder",), MAX_CONSECUTIVE_NIGHTS))
    return profiles


def _build_profile(shift_id: str, start_hour: int, end_hour: int, staff_share: float, *skills: str) -> ShiftProfile:
    hours = end_hour - start_hour
    shift = Shift(shift_id, f"{start_hour:02}:00", f"{end_hour:02}:00", 30 if hours > 6 else 0)
    return ShiftProfile(shift, hours * 60 - shift.break_minutes, staff_share, preferred_skills=skills)


def _generate_people(knobs: ShopKnobs, profiles: list[ShiftProfile], draws: Draws) -> list[Person]:
    base_wage = draws.integer(1150, 1400, 5)
    people = [
        Person(name, base_wage + draws.integer(0, 450, 5), [], max_week_shifts=5, max_week_minutes=40 * 60)
        for name in draw_names(knobs.staff, draws)
    ]
    for person in sample_people(people, 0.4 if knobs.staff >= 8 else 0.2, draws):
        person.max_week_shifts, week_hours = draws.choice(((4, 30), (4, 25), (3, 20), (3, 16)))
        person.max_week_minutes = week_hours * 60

    for skill, share, min_count, wage_premium in _SKILLS:
        if any(skill in profile.preferred_skills + profile.required_skills for profile in profiles):
            add_skill(sample_people(people, share, draws, min_count), skill, wage_premium)

    limit_weekends(people, knobs.days, draws)
    for person in people:
        # Half of all absence is one weekday that recurs, such as a college day. The other half is random days.
        weekday = draws.integer(0, 6) if draws.chance(min(1, 3.5 * knobs.absence)) else None
        person.unavailable_days = {
            day for day in range(knobs.days) if day % 7 == weekday or draws.chance(knobs.absence / 2)
        }
    return people


def _build_individual_rules(people: list[Person]) -> list[Rule]:
    """Return one rule for each distinct limit of `people` that the rule pack does not already impose."""
    shift_limits = group_by_limit(people, lambda person: person.max_week_shifts)
    minute_limits = group_by_limit(people, lambda person: person.max_week_minutes)
    weekend_limits = group_by_limit(people, lambda person: person.max_weekends)
    return [
        *(MaxShiftsPerWeek(limit, staff=ids) for limit, ids in shift_limits),
        *(MaxMinutesPerWeek(limit, staff=ids) for limit, ids in minute_limits if limit < MAX_WEEK_MINUTES),
        *(MaxWeekends(limit, staff=ids) for limit, ids in weekend_limits),
    ]


def _describe_tasks(knobs: ShopKnobs) -> str:
    return (
        f"Generated shops with {knobs.staff} staff, whose rota for {knobs.days} days is planned from nothing. "
        f"{RULE_PACKS[knobs.rule_pack].describe_shop_rules()}"
    )


WEEKLY_ROTA = Family(
    name="weekly-rota",
    version="2",
    knob_type=ShopKnobs,
    generate=_generate_task,
    describe=_describe_tasks,
    presets={
        "easy": {"staff": 4, "days": 7, "tightness": 0.82},
        "medium": {"staff": 12, "days": 14, "tightness": 0.88},
        "hard": {"staff": 60, "days": 28, "tightness": 0.92},
        "expert": {"staff": 16, "days": 14, "tightness": 0.95, "agreement": True, "wishes": 2},
        # Few people with many absences, so that the agreement's runs interlock and single moves and swaps break them.
        "tight": {"staff": 10, "days": 14, "tightness": 1, "absence": 0.2, "agreement": True, "wishes": 2},
    },
)
