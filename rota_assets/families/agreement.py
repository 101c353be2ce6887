"""The optional parts of a `weekly-rota` task: the rules of a staff agreement, and wishes."""

from collections import Counter

from ..world.rules import MaxShiftsOfType, MinConsecutiveDays, MinConsecutiveDaysOff, MinTotalMinutes, Rule
from ..world.task import Demand, Wish
from .draws import Draws
from .roster_construction import DraftRoster, ShiftProfile, sum_paid_minutes
from .workforce import Person, group_by_limit, sample_people

_GUARANTEE_STEP_MINUTES = 8 * 60


def apply_agreement(
    people: list[Person], profiles: list[ShiftProfile], roster: DraftRoster, draws: Draws
) -> list[Rule]:
    """Remove one-day runs from `roster`, and return agreement rules that it then satisfies.

    Each of `people` is guaranteed up to 80% of their minutes in `roster`, whose shifts are `profiles`. Half of them,
    selected with `draws`, also get a limit on closing shifts.
    """
    _remove_short_runs(roster)
    minutes = sum_paid_minutes(roster, profiles)
    closing_index = [profile.shift.id for profile in profiles].index("closing")
    closing_counts = Counter(person for shifts in roster for person in shifts[closing_index])
    guarantees = group_by_limit(
        people, lambda person: minutes[person] * 4 // 5 // _GUARANTEE_STEP_MINUTES * _GUARANTEE_STEP_MINUTES or None
    )
    closing_limits = group_by_limit(sample_people(people, 0.5, draws), lambda person: closing_counts[person] + 1)
    return [
        MinConsecutiveDays(2),
        MinConsecutiveDaysOff(2),
        *(MinTotalMinutes(limit, staff=ids) for limit, ids in guarantees),
        *(MaxShiftsOfType("closing", limit, staff=ids) for limit, ids in closing_limits),
    ]


def _remove_short_runs(roster: DraftRoster) -> None:
    """Remove each assignment that is isolated or follows a single day off. A removal only extends a run of days off."""
    working = [{person for assigned in shifts for person in assigned} for shifts in roster]
    for day in range(1, len(roster)):
        starting = working[day] - working[day - 1]
        after_single_day_off = starting & working[day - 2] if day >= 2 else set()
        isolated = starting - working[day + 1] if day + 1 < len(roster) else set()
        working[day] -= after_single_day_off | isolated
        roster[day] = [[person for person in assigned if person in working[day]] for assigned in roster[day]]


def draw_wishes(people: list[Person], demand: list[Demand], mean_count: float, draws: Draws) -> tuple[Wish, ...]:
    """Take from `draws` about `mean_count` wishes for each of `people`, each about one dated row of `demand`."""
    # A weight is of the same order as the wage difference from swapping two people.
    return tuple(
        Wish("for" if draws.chance(0.4) else "against", person.id, row.date, row.shift, draws.integer(500, 3000, 100))
        for person in people
        for row in draws.shuffled(demand)[: draws.rounded(mean_count)]
        if row.date
    )
