"""What the built-in families share: generated staff members, their individual limits and the start date."""

import datetime as dt
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ..world.task import Staff
from .draws import Draws
from .rule_packs import MAX_WEEK_MINUTES

_NAMES = """
Ada Aiko Amir Ana Arun Bea Ben Bo Carla Cem Chen Cleo Dara Dev Dora Edda Eli Emil Esme Farah Femi Finn Gita Goran
Gus Hana Hugo Ida Imran Ines Ivo Jada Jo Jonas Juno Kai Kemal Kofi Lars Leila Lena Luca Maja Marek Mei Milo Nadia
Nico Noor Olga Omar Otto Paula Petra Priya Quinn Rafa Rhys Rosa Ruth Sami Sean Sofia Tara Theo Tomas Uma Vera Viktor
Wanda Wei Yara Yusuf Zara Zoe
""".split()  # noqa: SIM905
_FIRST_MONDAY = dt.date(2023, 1, 2)


@dataclass(eq=False)
class Person:
    """A staff member, mutable while the task is being generated."""

    id: str
    wage: int
    skills: list[str]
    max_week_shifts: int
    max_week_minutes: int = MAX_WEEK_MINUTES
    max_weekends: int | None = None
    unavailable_days: set[int] = field(default_factory=set)  # indexes into the horizon

    def build_staff(self, start: dt.date) -> Staff:
        """Return the entry of `Task.staff`, for a horizon that begins on `start`."""
        unavailable = tuple(start + dt.timedelta(days=day) for day in sorted(self.unavailable_days))
        return Staff(self.id, self.wage, tuple(self.skills), unavailable)


def draw_start_date(draws: Draws) -> dt.date:
    """Take a Monday of 2023 to 2026 from `draws`. Time-zone updates rarely change the offsets of past years."""
    return _FIRST_MONDAY + dt.timedelta(weeks=draws.integer(0, 199))


def draw_names(count: int, draws: Draws) -> list[str]:
    """Take `count` distinct names from `draws`, sorted so that a name's index reveals nothing about the person."""
    suffixes = ["", *(f" {chr(ord('A') + index)}" for index in range(1, -(-count // len(_NAMES))))]
    return sorted(draws.shuffled(name + suffix for suffix in suffixes for name in _NAMES)[:count])


def sample_people[P](people: Sequence[P], share: float, draws: Draws, min_count: int = 0) -> list[P]:
    """Select about `share` of `people` with `draws`, and at least `min_count` if there are that many."""
    return draws.shuffled(people)[: max(min_count, draws.rounded(share * len(people)))]


def add_skill(people: Sequence[Person], skill: str, wage_premium: int) -> None:
    """Add `skill` to each of `people`, and `wage_premium` to their wage."""
    for person in people:
        person.skills.append(skill)
        person.wage += wage_premium


def limit_weekends(people: Sequence[Person], day_count: int, draws: Draws) -> None:
    """Limit 30% of `people`, selected with `draws`, to half of the weekends within `day_count` days."""
    weekend_count = (day_count + 1) // 7
    for person in sample_people(people, 0.3 if weekend_count >= 2 else 0, draws):
        person.max_weekends = (weekend_count + 1) // 2


def group_by_limit(
    people: Sequence[Person], get_limit: Callable[[Person], int | None]
) -> list[tuple[int, tuple[str, ...]]]:
    """Return each value of `get_limit` except None, in ascending order, with the ids of the `people` who have it."""
    limits = sorted({limit for person in people if (limit := get_limit(person)) is not None})
    return [(limit, tuple(person.id for person in people if get_limit(person) == limit)) for limit in limits]
