"""Generate a ward as of its roster's publication: a repair task whose roster is valid, complete and costs nothing."""

import datetime as dt
from itertools import pairwise

from ...world.roster import Roster
from ...world.task import Agency, Repair, Staff, Task
from ...world.zones import compute_utc_offsets
from ..draws import Draws
from ..roster_construction import DraftRoster, sum_paid_minutes
from ..rule_packs import RulePack
from ..workforce import draw_start_date
from .construction import construct_schedules
from .demand import derive_demand
from .history import add_history
from .house_rules import build_house_rules
from .nurses import Nurse, generate_nurses
from .premiums import draw_premiums
from .schedule import FIRST_DAY, Schedule, collect_roster
from .shift_patterns import FULL_TIME_WEEK_MINUTES, NIGHTS_SKILL, SENIOR_SKILL, PatternName, ShiftPattern, draw_pattern

_SPECIALIST_SKILLS = ("chemotherapy", "dialysis", "ventilation", "paediatrics")
_COVER_RANGE_SHARE = 0.35  # of wards


def generate_ward(
    staff_count: int, day_count: int, tightness: float, pattern_name: PatternName, pack: RulePack, draws: Draws
) -> Task:
    """Return the task of `construct_ward`, which has the same parameters."""
    return construct_ward(staff_count, day_count, tightness, pattern_name, pack, draws)[0]


def construct_ward(
    staff_count: int, day_count: int, tightness: float, pattern_name: PatternName, pack: RulePack, draws: Draws
) -> tuple[Task, list[Schedule]]:
    """Generate an undisrupted ward, whose `now` is the start of its horizon, and the schedules of its counted staff.

    Parameters
    ----------
    staff_count, day_count
        The number of people, and the length of the horizon.
    tightness
        The share of the contracted minutes that the demand requires.
    pattern_name, pack
        The shift pattern, and the statutory rules.
    draws
        The random stream.
    """
    start, timezone = draw_start_date(draws), draws.choice(pack.timezones)
    dates = [start + dt.timedelta(days=day) for day in range(day_count)]
    specialist_skill = draws.choice(_SPECIALIST_SKILLS)  # three to five people have it, and no agency does
    pattern = draw_pattern(pattern_name, specialist_skill, draws)
    nurses = generate_nurses(staff_count, day_count, pattern, draws)

    schedules = construct_schedules(nurses, pattern, day_count, tightness, draws)
    add_history(schedules, day_count, draws)
    history = collect_roster(schedules, range(1, FIRST_DAY))
    published = collect_roster(schedules, range(FIRST_DAY, FIRST_DAY + day_count))
    counted = [schedule for schedule in schedules if not schedule.nurse.supernumerary]
    cover = collect_roster(counted, range(FIRST_DAY, FIRST_DAY + day_count))
    demand = derive_demand(cover, pattern, start, has_range=draws.chance(_COVER_RANGE_SHARE))

    minutes = sum_paid_minutes(published, pattern.profiles)
    for day in _find_long_nights(timezone, start, day_count):
        minutes.update(dict.fromkeys(published[day][pattern.night_index], 60))
    task = Task(
        id="ward",
        start=start,
        days=day_count,
        timezone=timezone,
        shifts=tuple(profile.shift for profile in pattern.profiles),
        periods=pattern.periods,
        staff=tuple(_build_staff(nurse, minutes[nurse], dates, draws) for nurse in nurses),
        demand=tuple(demand),
        rules=(*pack.build_ward_rules(), *build_house_rules(nurses, pattern, published, pack, draws)),
        premiums=draw_premiums(dates, timezone, draws),
        history=_build_roster(history, pattern, start - dt.timedelta(days=len(history))),
        repair=Repair(
            published=_build_roster(published, pattern, start),
            now=f"{start}T00:00",
            call_in_premium=draws.integer(3000, 8000, 500),
            call_within_minutes=draws.choice((24, 48, 72)) * 60,
            agency=_draw_agencies(staff_count, pattern, draws),
        ),
    )
    return task, counted


def _find_long_nights(timezone: str, start: dt.date, day_count: int) -> list[int]:
    """Return the days of the horizon in whose night the clocks go back by an hour."""
    changes = pairwise(compute_utc_offsets(timezone, start, day_count))
    dates = [dt.date.fromisoformat(after.since[:10]) for before, after in changes if after.minutes < before.minutes]
    return [day for date in dates if 0 <= (day := (date - start).days - 1) < day_count]


def _build_staff(nurse: Nurse, worked_minutes: int, dates: list[dt.date], draws: Draws) -> Staff:
    """The contract is the fewest tenths of full time that cover `worked_minutes`, or sometimes one more."""
    full_time_minutes = round(5 * (len(dates) - len(nurse.leave_days)) / 7) * FULL_TIME_WEEK_MINUTES // 5
    tenths = max(4, -(-10 * worked_minutes // full_time_minutes)) + draws.chance(0.2)
    return Staff(
        nurse.id,
        nurse.wage,
        tuple(nurse.skills),
        # Shifts rarely add up to full time exactly. A surplus is carried into the next period, and is not overtime.
        contract_minutes=max(worked_minutes, min(10, tenths) * full_time_minutes // 10),
        overtime_wage=nurse.wage * 3 // 2,
        leave=tuple(dates[day] for day in nurse.leave_days),
        unavailable_shifts=nurse.unavailable_shifts,
        supernumerary=nurse.supernumerary,
    )


def _build_roster(draft: DraftRoster, pattern: ShiftPattern, first_date: dt.date) -> Roster:
    shift_ids = [profile.shift.id for profile in pattern.profiles]
    return {
        (first_date + dt.timedelta(days=day)).isoformat(): {
            shift_id: sorted([person.id for person in assigned])
            for shift_id, assigned in zip(shift_ids, shifts, strict=True)
        }
        for day, shifts in enumerate(draft)
    }


def _draw_agencies(staff_count: int, pattern: ShiftPattern, draws: Draws) -> tuple[Agency, ...]:
    """An agency has one price for any shift, so that price follows the longest shift of `pattern`."""
    hours = max(profile.paid_minutes for profile in pattern.profiles) // 60
    nurse_price, senior_price = (hours * draws.integer(low, low + 1800, 100) for low in (5200, 7600))
    return (
        Agency("agency-nurse", nurse_price, draws.integer(1, 2) + staff_count // 30, (NIGHTS_SKILL,)),
        Agency("agency-senior", senior_price, 1 + staff_count // 50, (SENIOR_SKILL, NIGHTS_SKILL)),
    )
