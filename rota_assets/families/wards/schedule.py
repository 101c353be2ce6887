"""One person's shifts over a ward's history and horizon, which accepts only additions that keep the hard rules.

A schedule is a row with one symbol for each day, so that the rules on sequences are one regular expression. They are
stricter than the ward's: two dates off follow any run of nights, and each rest allows for a clock change.
"""

import re
from dataclasses import dataclass
from itertools import product

from ..roster_construction import DraftRoster
from ..rule_packs import DAILY_REST_MINUTES, MAX_CONSECUTIVE_DAYS, REFERENCE_WEEK_COUNT, RULE_PACKS
from .nurses import Nurse
from .shift_patterns import ShiftPattern

FIRST_DAY = 7 * REFERENCE_WEEK_COUNT  # the horizon's index in a row. Day 0 is a Monday, the day before the history
CLOCK_CHANGE_MINUTES = 60
OFF = 9  # the symbol of a day off. A shift's symbol is its index in the pattern
_DAY_MINUTES = 24 * 60
_WEEKLY_REST_MINUTES = max(pack.weekly_rest.minutes for pack in RULE_PACKS.values())


class RowRules:
    """The paid minutes of each symbol, and the valid sequences of symbols, for the shifts of `pattern`."""

    def __init__(self, pattern: ShiftPattern) -> None:
        self.pattern = pattern
        self.minutes = [0] * (OFF + 1)
        spans: dict[int, tuple[int, int]] = {}  # the start and end, in minutes after midnight
        for index, profile in enumerate(pattern.profiles):
            start = 60 * int(profile.shift.start[:2]) + int(profile.shift.start[3:])
            spans[index] = start, start + profile.paid_minutes + profile.shift.break_minutes
            self.minutes[index] = profile.paid_minutes
        # The rest between two symbols on consecutive days.
        rests = {
            (a, b): _DAY_MINUTES + spans[b][0] - spans[a][1] - CLOCK_CHANGE_MINUTES for a, b in product(spans, spans)
        }
        forbidden = [
            *(b"%c%c" % pair for pair, rest in rests.items() if rest < DAILY_REST_MINUTES),
            *(bytes([index]) * (profile.max_run_length + 1) for index, profile in enumerate(pattern.profiles)),
            b"%c%c[^%c]" % (pattern.night_index, OFF, OFF),
            b"[^%c]{%d}" % (OFF, MAX_CONSECUTIVE_DAYS + 1),
        ]
        self.find_violation = re.compile(b"|".join(forbidden)).search
        single_days_off = [(a, OFF, b) for (a, b), rest in rests.items() if rest + _DAY_MINUTES >= _WEEKLY_REST_MINUTES]
        self.find_weekly_rest = re.compile(b"|".join(map(bytes, [(OFF, OFF), *single_days_off]))).search


@dataclass(eq=False)
class Schedule:
    """The `row` of `nurse`, which has whole weeks and satisfies `rules`."""

    nurse: Nurse
    rules: RowRules
    row: bytearray
    blocked_days: set[int]  # leave and agreed weekends off

    def sum_minutes(self, start: int, stop: int) -> int:
        """Return the paid minutes from the day `start` until before the day `stop`."""
        return sum(map(self.rules.minutes.__getitem__, self.row[start:stop]))

    def add_shifts(self, days: range, index: int, max_week_minutes: int) -> bool:
        """Assign the shift `index` on `days`, which are in one week, unless that breaks a rule or `max_week_minutes`.

        Returns whether the shifts were assigned.
        """
        nurse, pattern = self.nurse, self.rules.pattern
        for day in days:
            if self.row[day] != OFF or day in self.blocked_days or (day % 7, index) in nurse.blocked_shifts:
                return False
        if index == pattern.night_index and days.stop - FIRST_DAY in nurse.leave_days:
            return False
        has_skills = all(skill in nurse.skills for skill in pattern.profiles[index].required_skills)
        return has_skills and self.replace_symbols(days, index, max_week_minutes)

    def replace_symbols(self, days: range, symbol: int, max_week_minutes: int) -> bool:
        """Write `symbol` on `days` and return True, if the sequence and the week's totals remain valid."""
        row, start, stop = self.row, days.start, days.stop
        previous, monday = row[start:stop], start - start % 7
        row[start:stop] = bytes([symbol]) * len(days)
        if (
            7 - row.count(OFF, monday, monday + 7) <= self.nurse.max_week_shifts
            and not self.rules.find_violation(row, start - MAX_CONSECUTIVE_DAYS, stop + MAX_CONSECUTIVE_DAYS)
            and self.rules.find_weekly_rest(row, monday, monday + 7)
            and self.sum_minutes(monday, monday + 7) <= max_week_minutes
        ):
            return True
        row[start:stop] = previous
        return False


def collect_roster(schedules: list[Schedule], days: range) -> DraftRoster:
    """Return the people of `schedules` on each shift of `days`, in the order of `schedules`."""
    roster: DraftRoster = [[[] for _ in schedules[0].rules.pattern.profiles] for _ in days]
    for schedule in schedules:
        nurse = schedule.nurse
        for shifts, symbol in zip(roster, schedule.row[days.start : days.stop], strict=True):
            if symbol != OFF:
                shifts[symbol].append(nurse)
    return roster
