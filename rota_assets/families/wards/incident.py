"""A ward at one moment after its roster was published, with what has happened since."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from ...world import rules
from ...world.task import Demand, Staff, Task

# The kinds that sickness itself can break beyond repair, because they demand work of a person.
_WORK_DEMANDING_KINDS = (
    rules.MinTotalMinutes,
    rules.MinTotalShifts,
    rules.MinConsecutiveDays,
    rules.MaxConsecutiveDaysOff,
    rules.CompleteWeekends,
    rules.MaxSpread,
)


class Incident:
    """The changes to `ward`, a repair task, that are known on the day with the index `current_day`.

    Disruptions record themselves here. `ward` is not modified, so one base can serve many seeds.
    """

    def __init__(self, ward: Task, current_day: int) -> None:
        self.ward, self.current_day, self.dates = ward, current_day, ward.dates
        self.future_days = range(current_day + 1, ward.days)  # on which no shift has started
        self.staff = {person.id: person for person in ward.staff}
        self.demand = {(row.shift, row.date): row for row in ward.demand}
        self.agencies = ward.require_repair().agency
        self.sick_dates: defaultdict[str, set[dt.date]] = defaultdict(set)

    def get_published_shifts(self, day: int) -> dict[str, list[str]]:
        """Return the staff ids on each published shift of `day`."""
        return self.ward.require_repair().published[self.dates[day].isoformat()]

    def list_demand(self, day: int) -> list[Demand]:
        """Return the rows that need somebody on `day`."""
        date = self.dates[day]
        names = [*(period.id for period in self.ward.periods), *(shift.id for shift in self.ward.shifts)]
        rows = (self.demand.get((name, date)) or self.demand.get((name, None)) for name in names)
        return [row for row in rows if row and row.count]

    def list_holders(self, skill: str) -> list[Staff]:
        """Return the staff members who have `skill` and count towards the demand."""
        return [person for person in self.staff.values() if skill in person.skills and not person.supernumerary]

    def is_absent(self, person: Staff, day: int) -> bool:
        """Return whether `person` is unavailable, on leave or sick on `day`."""
        date = self.dates[day]
        return date in person.unavailable or date in person.leave or date in self.sick_dates.get(person.id, ())

    def add_absence(self, staff_id: str, first_day: int, length: int) -> None:
        """Make `staff_id` sick for `length` days from `first_day`, or until the horizon ends."""
        self.sick_dates[staff_id].update(self.dates[max(0, first_day) : first_day + length])

    def build_task(self, clock_time: str) -> Task:
        """Return the disrupted task, whose `now` is `clock_time` on the current day."""
        staff = dict(self.staff)
        for staff_id, dates in self.sick_dates.items():
            person = staff[staff_id]
            unavailable = dates.difference(person.leave).union(person.unavailable)
            staff[staff_id] = replace(person, unavailable=tuple(sorted(unavailable)))
        # The position of a row must not reveal that a disruption added it.
        ranks = {name: rank for rank, name in enumerate(dict.fromkeys(name for name, _ in self.demand))}
        demand = sorted(self.demand.values(), key=lambda row: (ranks[row.shift], row.date or dt.date.min))
        now = f"{self.ward.start + dt.timedelta(days=self.current_day)}T{clock_time}"
        repair = replace(self.ward.require_repair(), now=now, agency=self.agencies)
        task_rules = tuple(self._exempt_sick_staff())
        return replace(self.ward, staff=tuple(staff.values()), demand=tuple(demand), rules=task_rules, repair=repair)

    def _exempt_sick_staff(self) -> Iterator[rules.Rule]:
        """Yield the ward's rules, of which the hard ones that demand work no longer bind anyone who is sick."""
        for rule in self.ward.rules:
            if rule.weight is not None or not isinstance(rule, _WORK_DEMANDING_KINDS):
                yield rule
            elif ids := [name for name in self.staff if rule.binds_staff(name) and not self.sick_dates.get(name)]:
                yield replace(rule, staff=tuple(ids))
