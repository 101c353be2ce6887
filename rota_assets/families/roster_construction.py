"""Construct a shop's valid roster greedily. The family derives its demand from that roster, so its tasks are feasible.

The construction is stricter than every rule pack: each person has two consecutive days off in each calendar week, and
never moves to an earlier shift on consecutive days. Removing an assignment from such a roster never violates a rule.
"""

from collections import Counter
from dataclasses import dataclass, field
from itertools import accumulate

from ..world.task import Shift
from .draws import Draws
from .rule_packs import MAX_CONSECUTIVE_DAYS
from .workforce import Person

type DraftRoster = list[list[list[Person]]]  # indexed by day, then by shift

MAX_CONSECUTIVE_NIGHTS = 4
_SATURDAY = 5


@dataclass(frozen=True)
class ShiftProfile:
    """A shift and its staffing requirements. A list of profiles is ordered by start time."""

    shift: Shift
    paid_minutes: int
    staff_share: float  # of the people who work on one day
    required_skills: tuple[str, ...] = ()  # for every person on the shift
    preferred_skills: tuple[str, ...] = ()  # for one person each, where possible
    max_run_length: int = MAX_CONSECUTIVE_DAYS


@dataclass
class _ScheduleState:
    """One person's schedule, up to the day under construction."""

    person: Person
    rest_days: set[int] = field(default_factory=set)
    available_day_counts: list[int] = field(default_factory=list)  # prefix sums, indexed by day
    week_minutes: int = 0
    week_shift_count: int = 0
    last_day: int = -2
    last_shift_index: int = 0
    run_length: int = 0
    shift_run_length: int = 0

    def is_available(self, day: int) -> bool:
        return day not in self.rest_days and day not in self.person.unavailable_days

    def can_work(self, day: int, shift_index: int, profile: ShiftProfile) -> bool:
        person = self.person
        if day in self.rest_days or day in person.unavailable_days:
            return False
        if self.last_day == day - 1 and (
            shift_index < self.last_shift_index
            or self.run_length >= MAX_CONSECUTIVE_DAYS
            or (shift_index == self.last_shift_index and self.shift_run_length >= profile.max_run_length)
        ):
            return False
        clock_change_minutes = 60 * (profile.shift.end <= profile.shift.start)
        return (
            self.week_shift_count < person.max_week_shifts
            and self.week_minutes + profile.paid_minutes + clock_change_minutes <= person.max_week_minutes
            and all(skill in person.skills for skill in profile.required_skills)
        )

    def compute_priority(self, day: int, shift_index: int, day_count: int) -> float:
        """Return the remaining shifts per available day, plus a bonus for continuing a run of the same shift."""
        remaining_shifts = self.person.max_week_shifts - self.week_shift_count
        end_day = min(day_count, day - day % 7 + 7)
        run_bonus = 0.0 if self.last_day != day - 1 else 0.3 if shift_index == self.last_shift_index else -0.1
        return remaining_shifts / (self.available_day_counts[end_day] - self.available_day_counts[day]) + run_bonus

    def assign_shift(self, day: int, shift_index: int, profile: ShiftProfile) -> None:
        is_run = self.last_day == day - 1
        self.run_length = self.run_length + 1 if is_run else 1
        self.shift_run_length = self.shift_run_length + 1 if is_run and shift_index == self.last_shift_index else 1
        self.last_day, self.last_shift_index = day, shift_index
        self.week_minutes += profile.paid_minutes
        self.week_shift_count += 1


def allocate_headcounts(mean_total: float, profiles: list[ShiftProfile], draws: Draws) -> list[int]:
    """Round `mean_total` with `draws`, and apportion it among `profiles` by their shares, empty shifts first."""
    counts = [0] * len(profiles)
    for _ in range(draws.rounded(mean_total)):
        index = max(range(len(profiles)), key=lambda i: (not counts[i], profiles[i].staff_share / (counts[i] + 0.5)))
        counts[index] += 1
    return counts


def sum_paid_minutes(roster: DraftRoster, profiles: list[ShiftProfile]) -> Counter[Person]:
    """Return each person's paid minutes in `roster`, whose shifts are `profiles`."""
    minutes: Counter[Person] = Counter()
    for shifts in roster:
        for profile, assigned in zip(profiles, shifts, strict=True):
            minutes.update(dict.fromkeys(assigned, profile.paid_minutes))
    return minutes


def construct_roster(
    people: list[Person], profiles: list[ShiftProfile], headcounts: list[list[int]], draws: Draws
) -> DraftRoster:
    """Fill the shifts day by day. A position remains empty if nobody can take it.

    Parameters
    ----------
    people
        The staff, with their limits and unavailable days.
    profiles
        The shifts of each day.
    headcounts
        The target number of people, indexed by day and then by shift. Day 0 is a Monday.
    draws
        The random stream, which breaks ties.
    """
    day_count = len(headcounts)
    states = {person: _ScheduleState(person) for person in people}
    _assign_rest_days(states, [sum(counts) for counts in headcounts], draws)
    for state in states.values():
        state.available_day_counts = list(accumulate(map(state.is_available, range(day_count)), initial=0))
    roster: DraftRoster = []
    for day, counts in enumerate(headcounts):
        if day % 7 == 0:
            for state in states.values():
                state.week_minutes = state.week_shift_count = 0
        queues = [
            sorted(
                (state for state in states.values() if state.can_work(day, index, profile)),
                key=lambda state: -state.compute_priority(day, index, day_count) - 0.1 * draws.random(),
            )
            for index, profile in enumerate(profiles)
        ]
        roster.append(_fill_shifts(day, profiles, counts, queues))
    return roster


def _fill_shifts(
    day: int, profiles: list[ShiftProfile], counts: list[int], queues: list[list[_ScheduleState]]
) -> list[list[Person]]:
    """Assign up to `counts` people to the shifts of `day`. `queues` has each shift's candidates, by priority."""
    shifts: list[list[Person]] = [[] for _ in profiles]
    # Skilled positions come first, by ascending supply. The others are round-robin, so that no shift stays empty.
    positions: list[tuple[int, str | None]] = [
        (index, skill) for index, profile in enumerate(profiles) for skill in profile.preferred_skills
    ]
    positions.sort(key=lambda position: sum(position[1] in state.person.skills for state in queues[position[0]]))
    positions += [(index, None) for _ in range(max(counts)) for index in range(len(profiles))]
    iterators = [iter(queue) for queue in queues]
    for index, skill in positions:
        if len(shifts[index]) == counts[index] or (skill and any(skill in person.skills for person in shifts[index])):
            continue
        for state in queues[index] if skill else iterators[index]:
            if state.last_day != day and (skill is None or skill in state.person.skills):
                state.assign_shift(day, index, profiles[index])
                shifts[index].append(state.person)
                break
    return shifts


def _assign_rest_days(states: dict[Person, _ScheduleState], daily_totals: list[int], draws: Draws) -> None:
    """Put each week's two days off where the staff surplus is largest, and few others with the same skills are off."""
    people, week_count = list(states), -(-len(daily_totals) // 7)
    surplus = [len(people) - total for total in daily_totals] + [len(people)] * (7 * week_count - len(daily_totals))
    skill_counts = Counter(skill for person in people for skill in person.skills)
    absent_counts = {skill: [0] * len(surplus) for skill in skill_counts}

    def compute_slack(person: Person, day: int) -> float:
        if day in person.unavailable_days:
            return 2.0
        absent_share = max((absent_counts[skill][day] / skill_counts[skill] for skill in person.skills), default=0.0)
        return surplus[day] / len(people) - absent_share

    # People with a weekend limit have fewer options, so they come first.
    for person in sorted(draws.shuffled(people), key=lambda person: person.max_weekends is None):
        max_weekends = week_count if person.max_weekends is None else person.max_weekends
        weekends_off = draws.shuffled(range(week_count))[max_weekends:]
        for week in range(week_count):
            first_day = max(
                [7 * week + _SATURDAY] if week in weekends_off else range(7 * week, 7 * week + 6),
                key=lambda day: compute_slack(person, day) + compute_slack(person, day + 1) + 0.05 * draws.random(),
            )
            states[person].rest_days |= {first_day, first_day + 1}
            for day in range(7 * week, 7 * week + 7):
                if not states[person].is_available(day):
                    surplus[day] -= 1
                    for skill in person.skills:
                        absent_counts[skill][day] += 1
