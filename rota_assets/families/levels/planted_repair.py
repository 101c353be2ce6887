"""A valid and complete repair, which is updated with each disruption, so that the task is feasible without a solver."""

from collections.abc import Callable
from itertools import accumulate

from msgspec.structs import replace

from ...world.task import Demand
from ..draws import Draws
from ..rule_packs import MAX_WINDOW_MINUTES
from ..wards.incident import Incident
from ..wards.schedule import CLOCK_CHANGE_MINUTES, FIRST_DAY, OFF, Schedule

_MAX_SEARCH_NODES = 40  # for one gap
_MAX_EXTRA_LINKS = 2  # by which a chain may exceed its intended length


class PlantedRepair:
    """Edits the rows of `schedules`, which start as the published roster of `incident`, with choices from `draws`.

    A day is an index into the horizon, and a shift is an index into the pattern.
    """

    def __init__(self, incident: Incident, schedules: list[Schedule], draws: Draws) -> None:
        self.incident, self.schedules, self.pattern = incident, schedules, schedules[0].rules.pattern
        self._published_rows = {schedule: bytes(schedule.row) for schedule in schedules}
        self.fixed_days: set[int] = set()  # on which no further assignment may change
        self.gaps: list[tuple[int, int]] = []  # the day and the shift of each assignment that a disruption removed
        self._draws, self._remaining_nodes = draws, 0

    def get_shift(self, schedule: Schedule, day: int) -> int:
        """Return the shift of `schedule` on `day` in the repair, or `OFF`."""
        return schedule.row[FIRST_DAY + day]

    def get_published_shift(self, schedule: Schedule, day: int) -> int:
        """Return the published shift of `schedule` on `day`, or `OFF`."""
        return self._published_rows[schedule][FIRST_DAY + day]

    def is_absent(self, schedule: Schedule, day: int) -> bool:
        """Return whether the person of `schedule` is sick or on leave on `day`."""
        return self.incident.is_absent(self.incident.staff[schedule.nurse.id], day)

    def count_added_minutes(self, schedule: Schedule) -> int:
        """Return the minutes that `schedule` has in the repair, less those that were published."""
        minutes, published = schedule.rules.minutes, self._published_rows[schedule]
        return schedule.sum_minutes(FIRST_DAY, len(published)) - sum(map(minutes.__getitem__, published[FIRST_DAY:]))

    def count_peak_shifts(self, schedule: Schedule) -> int:
        """Return the most shifts that `schedule` has in one week of the horizon, as published or as repaired."""
        ends = [(day, min(day + 7, self.incident.ward.days)) for day in range(0, self.incident.ward.days, 7)]
        rows = (schedule.row, self._published_rows[schedule])
        return max(end - day - row.count(OFF, FIRST_DAY + day, FIRST_DAY + end) for row in rows for day, end in ends)

    def add_decline(self, schedule: Schedule, day: int) -> None:
        """Make the person of `schedule` decline every change on `day`."""
        person = self.incident.staff[schedule.nurse.id]
        declines = tuple(sorted({*person.declines, self.incident.dates[day]}))
        self.incident.staff[person.id] = replace(person, declines=declines)
        schedule.blocked_days.add(FIRST_DAY + day)

    def try_edit(self, edit: Callable[[], bool]) -> bool:
        """Run `edit`, and undo its changes of the rows, the blocked days and the gaps if it returns False."""
        saved = [(schedule, bytes(schedule.row), set(schedule.blocked_days)) for schedule in self.schedules]
        gap_count = len(self.gaps)
        if edit():
            return True
        for schedule, row, blocked_days in saved:
            schedule.row[:], schedule.blocked_days = row, blocked_days
        del self.gaps[gap_count:]
        return False

    def remove_shift(self, schedule: Schedule, day: int) -> int:
        """Take `schedule` off its shift on `day`, and return that shift."""
        shift, schedule.row[FIRST_DAY + day] = self.get_shift(schedule, day), OFF
        return shift

    def list_rows(self, day: int, shift: int) -> list[tuple[Demand, list[Schedule]]]:
        """Return each demand row of `day` that `shift` counts towards, with the people who work it in the repair."""
        indexes = {profile.shift.id: [index] for index, profile in enumerate(self.pattern.profiles)}
        indexes |= {period.id: [indexes[name][0] for name in period.shifts] for period in self.pattern.periods}
        return [
            (row, [schedule for schedule in self.schedules if self.get_shift(schedule, day) in indexes[row.shift]])
            for row in self.incident.list_demand(day)
            if shift in indexes[row.shift]
        ]

    def find_missing_skills(self, day: int, shift: int) -> set[str]:
        """Return the skills that the person who fills a gap in `shift` on `day` needs."""
        return {
            skill
            for row, team in self.list_rows(day, shift)
            for skill, min_count in row.at_least.items()
            if sum(skill in schedule.nurse.skills for schedule in team) < min_count
        }.union(self.pattern.profiles[shift].required_skills)

    def fill_gap(self, day: int, shift: int, chain_length: int, first_candidates: list[Schedule] | None = None) -> bool:
        """Fill a gap in `shift` on `day` by a chain, and return whether one was found.

        In a chain, about `chain_length` people each take the current gap and leave a shift of their own, and the last
        person only takes one. The first is one of `first_candidates`, if those are given.
        """
        for length in range(chain_length, -1, -1):
            self._remaining_nodes = _MAX_SEARCH_NODES
            if self._extend_chain(day, shift, length, first_candidates):
                self.gaps.append((day, shift))
                return True
        return False

    def _extend_chain(self, day: int, shift: int, length: int, candidates: list[Schedule] | None = None) -> bool:
        self._remaining_nodes -= 1
        skills = self.find_missing_skills(day, shift)
        qualified = [
            schedule
            for schedule in self._draws.shuffled(self.schedules if candidates is None else candidates)
            if skills.issubset(schedule.nurse.skills)
            and FIRST_DAY + day not in schedule.blocked_days
            and self.get_published_shift(schedule, day) != shift
        ]
        if length <= 0 and any(self._add_shift(each, day, shift) for each in sorted(qualified, key=self._rank_spare)):
            return True
        for schedule in qualified if length > -_MAX_EXTRA_LINKS else ():
            for left_day in self._list_exchange_days(schedule, day):
                if self._remaining_nodes <= 0:
                    return False
                left_shift = self.remove_shift(schedule, left_day)
                if self._add_shift(schedule, day, shift):
                    if self._extend_chain(left_day, left_shift, length - 1):
                        return True
                    self.remove_shift(schedule, day)
                schedule.row[FIRST_DAY + left_day] = left_shift
        return False

    def _rank_spare(self, schedule: Schedule) -> int:
        """Those who lost hours come first, and then those who already gained some, so that few have spare hours."""
        minutes = self.count_added_minutes(schedule)
        return 0 if minutes < 0 else 1 if minutes else 2

    def _list_exchange_days(self, schedule: Schedule, day: int) -> list[int]:
        """Return the days whose published shift `schedule` could leave to work on `day`, its own week's first."""
        is_working = self.get_shift(schedule, day) != OFF
        days = [
            other_day
            for other_day in ([day] if is_working else self.incident.future_days)
            if OFF != self.get_shift(schedule, other_day) == self.get_published_shift(schedule, other_day)
            and other_day not in self.fixed_days
            and abs(other_day - day) <= 7
        ]
        return sorted(self._draws.shuffled(days), key=lambda other_day: other_day // 7 != day // 7)

    def _add_shift(self, schedule: Schedule, day: int, shift: int) -> bool:
        nurse = schedule.nurse
        if any(other.nurse is nurse.partner and self.get_shift(other, day) == shift for other in self.schedules):
            return False
        if not schedule.add_shifts(range(FIRST_DAY + day, FIRST_DAY + day + 1), shift, nurse.max_week_minutes):
            return False
        totals = list(accumulate(map(schedule.rules.minutes.__getitem__, schedule.row), initial=0))
        window_ends = range(FIRST_DAY + day + 1, len(totals))
        if any(
            totals[end] - totals[end - FIRST_DAY] > MAX_WINDOW_MINUTES - CLOCK_CHANGE_MINUTES for end in window_ends
        ):
            self.remove_shift(schedule, day)
            return False
        return True
