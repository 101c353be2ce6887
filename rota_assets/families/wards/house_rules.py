"""The rules that a generated ward sets for itself. The published roster satisfies them all, the soft ones included."""

from collections import Counter

from ...world.rules import (
    CompleteWeekends,
    MaxConsecutiveDays,
    MaxMinutesPerWeek,
    MaxShiftsPerWeek,
    MaxSpread,
    MaxWeekends,
    NotTogether,
    RestAfterRun,
    Rule,
)
from ..draws import Draws
from ..roster_construction import DraftRoster
from ..rule_packs import MAX_CONSECUTIVE_DAYS, MAX_PEAK_WEEK_MINUTES, RulePack
from ..workforce import group_by_limit
from .nurses import Nurse
from .shift_patterns import FULL_TIME_WEEK_MINUTES, NIGHT_SHIFT_ID, NIGHTS_SKILL, ShiftPattern

_NIGHT_RUN_LENGTH, _NIGHT_REST_MINUTES = 3, 46 * 60
_MIN_NIGHT_SPREAD = 2


def build_house_rules(
    nurses: list[Nurse], pattern: ShiftPattern, published: DraftRoster, pack: RulePack, draws: Draws
) -> list[Rule]:
    """Return the rules of a ward of `nurses` that `pack` does not impose, with weights from `draws`.

    `published` is the horizon's roster of `pattern`, to which the limit on the spread of nights is fitted.
    """
    nights = (NIGHT_SHIFT_ID,)
    rules: list[Rule] = [
        MaxConsecutiveDays(MAX_CONSECUTIVE_DAYS, name="House rule: days in a row"),
        *(
            MaxConsecutiveDays(profile.max_run_length, (profile.shift.id,), name="House rule: shifts in a row")
            for profile in pattern.profiles
            if profile.max_run_length < MAX_CONSECUTIVE_DAYS
        ),
        RestAfterRun(nights, _NIGHT_RUN_LENGTH, _NIGHT_REST_MINUTES, name="House rule: rest after nights"),
    ]
    longest_shift_minutes = max(profile.paid_minutes for profile in pattern.profiles)
    max_week_minutes = longest_shift_minutes * max(nurse.max_week_shifts for nurse in nurses)
    if max_week_minutes > MAX_PEAK_WEEK_MINUTES and not pack.ward.peak_week:
        rules.append(MaxMinutesPerWeek(MAX_PEAK_WEEK_MINUTES, name="House rule: hours in one week"))
    for limit, ids in group_by_limit(nurses, lambda nurse: nurse.max_week_shifts):
        rules.append(MaxShiftsPerWeek(limit, staff=ids, name="House rule: shifts in one week"))
    for limit, ids in group_by_limit(nurses, lambda nurse: nurse.max_weekends):
        rules.append(MaxWeekends(limit, staff=ids, name="House rule: agreed weekends"))
    rules += [
        NotTogether(staff=(nurse.id, nurse.partner.id), name="House rule: kept apart")
        for nurse in nurses
        if nurse.partner and nurse.id < nurse.partner.id
    ]
    rules.append(CompleteWeekends(weight=draws.integer(2000, 6000, 500), name="House rule: whole weekends"))
    if len(group := _select_night_rotation(nurses, pattern.specialist_skill)) >= 2:
        night_counts = Counter(person for shifts in published for person in shifts[pattern.night_index])
        counts = [night_counts[nurse] for nurse in group]
        limit, ids = max(_MIN_NIGHT_SPREAD, max(counts) - min(counts)), tuple(nurse.id for nurse in group)
        weight = draws.integer(1500, 4000, 500)
        rules.append(MaxSpread(limit, nights, staff=ids, weight=weight, name="House rule: fair nights"))
    return rules


def _select_night_rotation(nurses: list[Nurse], specialist_skill: str) -> list[Nurse]:
    """Return the full-time night staff other than specialists, who mostly work days, or more if those are too few."""
    qualified = [nurse for nurse in nurses if NIGHTS_SKILL in nurse.skills]
    generalists = [nurse for nurse in qualified if specialist_skill not in nurse.skills]
    full_time = [nurse for nurse in generalists if nurse.week_minutes == FULL_TIME_WEEK_MINUTES]
    return next((group for group in (full_time, generalists) if len(group) >= 2), qualified)
