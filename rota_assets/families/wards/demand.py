"""Derive a ward's demand from its published roster, which therefore meets it exactly."""

import datetime as dt
from collections import Counter

from msgspec.structs import replace

from ...world.task import Demand
from ..roster_construction import DraftRoster
from ..workforce import Person
from .shift_patterns import SENIOR_SKILL, ShiftPattern


def derive_demand(published: DraftRoster, pattern: ShiftPattern, start: dt.date, *, has_range: bool) -> list[Demand]:
    """Return the rows that `published`, a roster of `pattern` from the date `start`, meets.

    With `has_range`, the day's first shift or period allows one more person than it needs.
    """
    indexes = {profile.shift.id: index for index, profile in enumerate(pattern.profiles)}
    targets = {period.id: period.shifts for period in pattern.periods}
    period_shift_ids = {shift_id for period in pattern.periods for shift_id in period.shifts}
    targets |= {shift_id: (shift_id,) for shift_id in indexes if shift_id not in period_shift_ids}
    rows: list[Demand] = []
    for target_id, shift_ids in targets.items():
        profiles = [pattern.profiles[indexes[shift_id]] for shift_id in shift_ids]
        skills = [skill for profile in profiles for skill in profile.preferred_skills]
        if rows:  # only the first part of the day needs a specialist
            skills = [SENIOR_SKILL]
        teams = [[person for shift_id in shift_ids for person in day[indexes[shift_id]]] for day in published]
        skill_minimums = [_derive_skill_minimums(teams[weekday::7], skills) for weekday in range(min(7, len(teams)))]
        daily_rows = [
            Demand(
                target_id,
                len(team),
                requires=profiles[0].required_skills,
                at_least=skill_minimums[day % 7][day // 7],
                max_count=len(team) + 1 if has_range and not rows else None,
            )
            for day, team in enumerate(teams)
        ]
        rows += _compress_rows(daily_rows, start)
    return rows


def _derive_skill_minimums(teams: list[list[Person]], skills: list[str]) -> list[dict[str, int]]:
    """Return `at_least` for each of one weekday's `teams`: what seven of eight have, unless the team has less."""
    minimums: list[dict[str, int]] = [{} for _ in teams]
    for skill in skills:
        counts = [sum(skill in person.skills for person in team) for team in teams]
        target = 1 + min(map(len, teams)) // 8 if skill == SENIOR_SKILL else 1
        target = min(target, sorted(counts)[len(counts) // 8])
        for at_least, count in zip(minimums, counts, strict=True):
            if min(target, count):
                at_least[skill] = min(target, count)
    return minimums


def _compress_rows(daily_rows: list[Demand], start: dt.date) -> list[Demand]:
    """Return the most common of `daily_rows` as an undated row, and a dated row for each day that differs."""
    keys = [(row.count, *row.at_least.items()) for row in daily_rows]
    default = daily_rows[keys.index(Counter(keys).most_common(1)[0][0])]
    dated = (replace(row, date=start + dt.timedelta(days=day)) for day, row in enumerate(daily_rows) if row != default)
    return [default, *dated]
