"""A roster: the ids of the workers on each shift of each date."""

from typing import NamedTuple

from ..core.canonical import hash_content
from .units import DateKey, Name

type Roster = dict[DateKey, dict[Name, list[Name]]]


class Measures(NamedTuple):
    """The objective values of a roster. Rosters are compared by `open`, then `cost`, then `changes`."""

    open: int
    cost: int
    changes: int

    def __str__(self) -> str:
        return f"open {self.open}, cost {self.cost}, changes {self.changes}"


def hash_roster(roster: Roster) -> str:
    """Return a hash of `roster` that ignores the order of its entries and any empty shifts."""
    return hash_content(
        {date: {shift: sorted(ids) for shift, ids in day.items() if ids} for date, day in roster.items()}
    )
