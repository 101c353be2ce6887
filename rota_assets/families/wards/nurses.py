"""The staff of a generated ward: skills, contracts, leave and personal arrangements."""

import math
from dataclasses import dataclass, field

from ...world.task import ShiftFilter
from ...world.units import WEEKDAYS
from ..draws import Draws
from ..workforce import Person, add_skill, draw_names, limit_weekends, sample_people
from .shift_patterns import FULL_TIME_WEEK_MINUTES, NIGHTS_SKILL, SENIOR_SKILL, ShiftPattern

# 17 such weeks, in any alignment with the calendar, stay below the average of 48 hours.
MAX_PLANNED_WEEK_MINUTES = 46 * 60
_MIN_STAFF_WITH_STUDENT = 12
_STUDENT_SHARE, _ARRANGEMENT_SHARE = 0.3, 0.5  # of wards


@dataclass(eq=False)
class Nurse(Person):
    """A member of a ward's staff."""

    week_minutes: int = FULL_TIME_WEEK_MINUTES  # the nominal contract
    leave_days: range = range(0)  # indexes into the horizon
    unavailable_shifts: tuple[ShiftFilter, ...] = ()
    blocked_shifts: set[tuple[int, int]] = field(
        default_factory=set
    )  # the weekdays and shift indexes that those select
    partner: Person | None = None  # who is never on the same shift
    supernumerary: bool = False


def generate_nurses(staff_count: int, day_count: int, pattern: ShiftPattern, draws: Draws) -> list[Nurse]:
    """Generate `staff_count` people from `draws`, for `day_count` days of `pattern`."""
    everyone = [
        Nurse(name, draws.integer(1800, 2500), [], 0, MAX_PLANNED_WEEK_MINUTES)
        for name in draw_names(staff_count, draws)
    ]
    if staff_count >= _MIN_STAFF_WITH_STUDENT and draws.chance(_STUDENT_SHARE):
        student = draws.choice(everyone)
        student.supernumerary, student.wage = True, draws.integer(1100, 1300)
    nurses = [nurse for nurse in everyone if not nurse.supernumerary]
    add_skill(sample_people(nurses, 0.36, draws, min_count=3), SENIOR_SKILL, 600)
    add_skill(sample_people(nurses, 0.75, draws), NIGHTS_SKILL, 0)
    add_skill(draws.shuffled(nurses)[: 3 + (staff_count >= 16) + (staff_count >= 40)], pattern.specialist_skill, 150)

    for nurse in sample_people(nurses, 0.35, draws):
        nurse.week_minutes = FULL_TIME_WEEK_MINUTES * draws.choice((3, 4)) // 5
    for nurse in everyone:
        # This allows one overtime shift a week.
        nurse.max_week_shifts = min(6, math.ceil(nurse.week_minutes / pattern.mean_shift_minutes - 0.2) + 1)
    limit_weekends(nurses, day_count, draws)
    _assign_leave(nurses, day_count, draws)

    generalists = draws.shuffled(nurse for nurse in nurses if pattern.specialist_skill not in nurse.skills)
    for index in range(1 + staff_count // 20):
        first, second = generalists[2 * index : 2 * index + 2]
        first.partner, second.partner = second, first
    if draws.chance(_ARRANGEMENT_SHARE):
        for nurse in sample_people(generalists, 0.12, draws, min_count=1):
            _assign_unavailable_shifts(nurse, pattern, draws)
    return everyone


def _assign_leave(nurses: list[Nurse], day_count: int, draws: Draws) -> None:
    # Each period of leave starts in its own interval of the horizon, so that few of them overlap.
    on_leave = sample_people(nurses, min(1, day_count / 90), draws)
    for index, nurse in enumerate(on_leave):
        first_day = int((index + draws.random()) * day_count / len(on_leave))
        length = draws.integer(2, max(2, min(7, day_count // 3)))
        nurse.leave_days = range(first_day, min(day_count, first_day + length))


def _assign_unavailable_shifts(nurse: Nurse, pattern: ShiftPattern, draws: Draws) -> None:
    """Give `nurse` a fixed weekday off, or two weekdays without the shifts that end in the evening or later."""
    indexes = range(len(pattern.profiles))
    if draws.chance(0.5):
        weekdays, shift_ids = [draws.integer(0, 4)], None
    else:
        weekdays, indexes = sorted(draws.shuffled(range(5))[:2]), indexes[1:]
        shift_ids = tuple(pattern.profiles[index].shift.id for index in indexes)
    nurse.unavailable_shifts = (ShiftFilter(shifts=shift_ids, weekdays=tuple(WEEKDAYS[day] for day in weekdays)),)
    nurse.blocked_shifts = {(weekday, index) for weekday in weekdays for index in indexes}
