"""The shift patterns of generated wards."""

from dataclasses import dataclass
from typing import Literal

from ...world.task import Period, Shift
from ..draws import Draws
from ..roster_construction import MAX_CONSECUTIVE_NIGHTS, ShiftProfile

type PatternName = Literal["8-hour", "12-hour", "mixed"]

PATTERN_NAMES: tuple[PatternName, ...] = ("8-hour", "12-hour", "mixed")
SENIOR_SKILL, NIGHTS_SKILL = "senior", "nights"
NIGHT_SHIFT_ID = "night"
FULL_TIME_WEEK_MINUTES = 2250
_SENIOR = (SENIOR_SKILL,)
_MAX_CONSECUTIVE_LONG_DAYS = 4
_SHORT_MINUTES, _LONG_MINUTES = 8 * 60, 12 * 60


@dataclass(frozen=True)
class ShiftPattern:
    """The shifts of a ward's day."""

    profiles: list[ShiftProfile]  # by start time, so the night shift is last
    specialist_skill: str  # which one person on the first shift or period should have
    periods: tuple[Period, ...] = ()
    min_headcount: int = 2  # the fewest people who cover a whole day

    @property
    def night_index(self) -> int:
        """The index of the night shift in `profiles`."""
        return len(self.profiles) - 1

    @property
    def mean_shift_minutes(self) -> float:
        """The paid minutes of an average assignment."""
        return sum(profile.paid_minutes * profile.staff_share for profile in self.profiles)


def draw_pattern(name: PatternName, specialist_skill: str, draws: Draws) -> ShiftPattern:
    """Return the pattern `name`, with clock times from `draws`. Its first day shift prefers `specialist_skill`."""
    day_skills = (specialist_skill, SENIOR_SKILL)
    if name == "8-hour":
        start = draws.integer(6 * 60, 7 * 60, 30)
        late_start = start + _SHORT_MINUTES - draws.choice((0, 30, 90))  # an overlap is a handover
        night_start = late_start + _SHORT_MINUTES - draws.choice((0, 30))
        profiles = [
            _build_day_profile("early", start, _SHORT_MINUTES, 0.42, day_skills),
            _build_day_profile("late", late_start, _SHORT_MINUTES, 0.35, _SENIOR),
            _build_night_profile(night_start, start + 24 * 60 - night_start, 0.23),
        ]
        return ShiftPattern(profiles, specialist_skill, min_headcount=3)
    # Longer days would leave less than 11 hours between two of them when the clocks go forward.
    start = draws.integer(7 * 60, 8 * 60, 30)
    night_start = start + _LONG_MINUTES
    if name == "12-hour":
        day = _build_day_profile("day", start, _LONG_MINUTES, 0.6, day_skills)
        return ShiftPattern([day, _build_night_profile(night_start, _LONG_MINUTES, 0.4)], specialist_skill)
    profiles = [
        _build_day_profile("early", start, _SHORT_MINUTES, 0.21, ()),
        _build_day_profile("long", start, _LONG_MINUTES, 0.32, day_skills),
        _build_day_profile("late", night_start - _SHORT_MINUTES, _SHORT_MINUTES, 0.18, ()),
        _build_night_profile(night_start, _LONG_MINUTES, 0.29),
    ]
    return ShiftPattern(
        profiles, specialist_skill, (Period("morning", ("early", "long")), Period("evening", ("long", "late")))
    )


def _build_day_profile(shift_id: str, start: int, minutes: int, share: float, skills: tuple[str, ...]) -> ShiftProfile:
    shift = _build_shift(shift_id, start, minutes)
    if minutes < _LONG_MINUTES:
        return ShiftProfile(shift, minutes - shift.break_minutes, share, (), skills)
    return ShiftProfile(shift, minutes - shift.break_minutes, share, (), skills, _MAX_CONSECUTIVE_LONG_DAYS)


def _build_night_profile(start: int, minutes: int, share: float) -> ShiftProfile:
    shift = _build_shift(NIGHT_SHIFT_ID, start, minutes)
    return ShiftProfile(shift, minutes - shift.break_minutes, share, (NIGHTS_SKILL,), _SENIOR, MAX_CONSECUTIVE_NIGHTS)


def _build_shift(shift_id: str, start: int, minutes: int) -> Shift:
    start_time, end_time = (f"{time // 60 % 24:02}:{time % 60:02}" for time in (start, start + minutes))
    return Shift(shift_id, start_time, end_time, 30 if minutes < _LONG_MINUTES else 45)
