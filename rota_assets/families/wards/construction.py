"""Construct a ward's roster as a manager does, a week at a time: runs of nights, then the weekend, then the weekdays.

It starts a week before the horizon, so that the horizon's first days continue what was worked.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import chain

from ..draws import Draws
from ..roster_construction import allocate_headcounts
from ..workforce import Person
from .nurses import Nurse
from .schedule import FIRST_DAY, OFF, RowRules, Schedule
from .shift_patterns import NIGHTS_SKILL, SENIOR_SKILL, ShiftPattern

LEAD_IN_DAY = FIRST_DAY - 7  # the first constructed day
_SATURDAY = 5
_MAX_WEEK_ATTEMPTS = 8  # only a small ward needs more than one to have somebody on every shift
_DEMAND_FACTORS = (1.06, 0.85)  # Monday to Friday, and the weekend
# Nights go without a senior if the seniors' fair share of them would cover less than this part of the week.
_MIN_SENIOR_NIGHT_RATIO = 0.7
# The ways to divide a week's nights into runs, as ranges of weekdays. None splits the weekend.
_NIGHT_RUNS = (((0, 4), (4, 7)), ((0, 3), (3, 7)), ((0, 2), (2, 5), (5, 7)), ((0, 3), (3, 5), (5, 7)))


def construct_schedules(
    nurses: list[Nurse], pattern: ShiftPattern, day_count: int, tightness: float, draws: Draws
) -> list[Schedule]:
    """Return everyone's schedule from `LEAD_IN_DAY` until the end of the horizon's last week.

    Parameters
    ----------
    nurses, pattern
        The staff and their shifts.
    day_count
        The length of the horizon.
    tightness
        The share of the contracted minutes that the roster should use.
    draws
        The random stream.
    """
    rules, row_length = RowRules(pattern), FIRST_DAY + 7 * -(-day_count // 7)
    schedules = [_create_schedule(nurse, rules, row_length, draws) for nurse in nurses]
    counted = [schedule for schedule in schedules if not schedule.nurse.supernumerary]
    week_minutes = sum(each.nurse.week_minutes * (1 - len(each.nurse.leave_days) / day_count) for each in counted)
    daily_total = tightness * week_minutes / 7 / pattern.mean_shift_minutes
    weekday_counts, weekend_counts = (
        allocate_headcounts(max(pattern.min_headcount, daily_total * factor), pattern.profiles, draws)
        for factor in _DEMAND_FACTORS
    )
    planner = _WeekPlanner(counted, pattern, weekday_counts, weekend_counts, draws)
    for monday in range(LEAD_IN_DAY, row_length, 7):
        planner.plan_week(monday)
    return schedules


def _create_schedule(nurse: Nurse, rules: RowRules, row_length: int, draws: Draws) -> Schedule:
    schedule = Schedule(nurse, rules, bytearray([OFF]) * row_length, {FIRST_DAY + day for day in nurse.leave_days})
    if nurse.max_weekends is not None:
        saturdays = range(_SATURDAY + 7 * draws.integer(0, 1), row_length, 14)
        schedule.blocked_days.update(day for saturday in saturdays for day in (saturday, saturday + 1))
    if nurse.supernumerary:  # a student has a placement on three weekdays
        for weekday in draws.shuffled(range(_SATURDAY))[:3]:
            for day in range(LEAD_IN_DAY + weekday, row_length, 7):
                schedule.row[day] = 0
    return schedule


class _WeekPlanner:
    """Fills consecutive weeks of `schedules` towards the headcounts. A position stays empty if nobody can take it."""

    def __init__(
        self,
        schedules: list[Schedule],
        pattern: ShiftPattern,
        weekday_counts: list[int],
        weekend_counts: list[int],
        draws: Draws,
    ) -> None:
        self._schedules, self._pattern, self._draws = schedules, pattern, draws
        self._headcounts = [weekday_counts] * _SATURDAY + [weekend_counts] * 2
        self._owed_minutes = dict.fromkeys(schedules, 0.0)  # of the contract, until the end of the current week
        self._night_counts = dict.fromkeys(schedules, 0.0)
        self._weekend_counts = dict.fromkeys(schedules, 0.0)
        self._preferred_skills = [profile.preferred_skills for profile in pattern.profiles]
        qualified = [schedule.nurse for schedule in schedules if NIGHTS_SKILL in schedule.nurse.skills]
        senior_count = sum(SENIOR_SKILL in nurse.skills for nurse in qualified)
        if senior_count * weekday_counts[pattern.night_index] < _MIN_SENIOR_NIGHT_RATIO * len(qualified):
            self._preferred_skills[pattern.night_index] = ()
        self._teams: list[list[list[Person]]] = []  # of the current week, by weekday and then by shift

    def plan_week(self, monday: int) -> None:
        if monday == FIRST_DAY:  # the spread of nights counts only the horizon
            self._night_counts = dict.fromkeys(self._schedules, 0.0)
        for schedule in self._schedules:
            leave_count = sum(day - FIRST_DAY in schedule.nurse.leave_days for day in range(monday, monday + 7))
            self._owed_minutes[schedule] += schedule.nurse.week_minutes * (7 - leave_count) / 7
        totals = self._owed_minutes, self._night_counts, self._weekend_counts
        for _ in range(_MAX_WEEK_ATTEMPTS):
            self._owed_minutes, self._night_counts, self._weekend_counts = (total.copy() for total in totals)
            self._fill_week(monday)
            teams = zip(chain(*self._teams), chain(*self._headcounts), strict=True)
            if all(team or not headcount for team, headcount in teams):
                return

    def _fill_week(self, monday: int) -> None:
        self._teams = [[[] for _ in self._pattern.profiles] for _ in range(7)]
        for schedule in self._schedules:
            schedule.row[monday : monday + 7] = bytes([OFF]) * 7
        for days, count in self._divide_nights(monday).items():
            self._fill_nights(days, count)
        weekdays = [range(day, day + 1) for day in range(monday, monday + _SATURDAY)]
        for days in (range(monday + _SATURDAY, monday + 7), *weekdays):
            self._fill_shifts(days, dict(enumerate(self._headcounts[days.start % 7][: self._pattern.night_index])))

    def _divide_nights(self, monday: int) -> Counter[range]:
        """Return the number of people needed for each run of nights in the week of `monday`."""
        counts = [headcounts[self._pattern.night_index] for headcounts in self._headcounts]
        runs: Counter[range] = Counter()
        for rank in range(max(counts)):
            for start, stop in self._draws.choice(_NIGHT_RUNS):
                if days := [monday + weekday for weekday in range(start, stop) if counts[weekday] > rank]:
                    runs[range(days[0], days[-1] + 1)] += 1
        return runs

    def _fill_nights(self, days: range, count: int) -> None:
        """Assign `count` people to the nights of `days`, in shorter runs if too few can work them all."""
        missing_count = count - self._fill_shifts(days, {self._pattern.night_index: count})
        last_part = days[-2:] if days.stop % 7 == 0 else days[-1:]
        if missing_count and last_part != days:
            self._fill_nights(last_part, missing_count)
            self._fill_nights(range(days.start, last_part.start), missing_count)

    def _fill_shifts(self, days: range, counts: dict[int, int]) -> int:
        """Add up to `counts[index]` people to each shift on all of `days`, and return the number added."""
        queues = {index: self._rank_candidates(days, index) for index, count in counts.items() if count}
        missing = dict(counts)
        for index, queue in queues.items():
            for skill in self._preferred_skills[index]:
                teams = (self._teams[day % 7][index] for day in days)
                if missing[index] and not all(any(skill in person.skills for person in team) for team in teams):
                    missing[index] -= self._assign_first((s for s in queue if skill in s.nurse.skills), days, index)
        # The other positions are filled round-robin, so that no shift stays empty.
        iterators = {index: iter(queue) for index, queue in queues.items()}
        for _ in range(max(counts.values())):
            for index, iterator in iterators.items():
                if missing[index]:
                    missing[index] -= self._assign_first(iterator, days, index)
        return sum(counts.values()) - sum(missing.values())

    def _rank_candidates(self, days: range, index: int) -> list[Schedule]:
        """Sort those who are free on the first of `days`: by fair share, owed minutes and continuity of shift."""
        is_night, is_weekend = index == self._pattern.night_index, days.stop % 7 == 0
        shift_minutes, specialist_skill = self._pattern.mean_shift_minutes, self._pattern.specialist_skill
        random, start = self._draws.random, days.start

        def compute_rank(schedule: Schedule) -> float:
            rank = 0.5 * random() - self._owed_minutes[schedule] / shift_minutes
            is_specialist = specialist_skill in schedule.nurse.skills  # kept for the day shifts that need one
            if is_weekend:
                rank += 2 * self._weekend_counts[schedule]
            if is_night:
                return 0.3 * rank + self._night_counts[schedule] + 5 * is_specialist
            return rank + is_specialist - 1.5 * (schedule.row[start - 1] == index)

        return sorted([schedule for schedule in self._schedules if schedule.row[start] == OFF], key=compute_rank)

    def _assign_first(self, candidates: Iterable[Schedule], days: range, index: int) -> bool:
        """Assign the first of `candidates` who can work the shift `index` on `days`, and return whether one could."""
        for schedule in candidates:
            nurse = schedule.nurse
            if nurse.partner and any(nurse.partner in self._teams[day % 7][index] for day in days):
                continue
            if schedule.add_shifts(days, index, nurse.max_week_minutes):
                for day in days:
                    self._teams[day % 7][index].append(nurse)
                self._owed_minutes[schedule] -= len(days) * self._pattern.profiles[index].paid_minutes
                self._night_counts[schedule] += len(days) * (index == self._pattern.night_index)
                self._weekend_counts[schedule] += days.stop % 7 == 0
                return True
        return False
