"""Absences among the holders of a ward's scarcest skill, which leave either just enough of them or one too few."""

from ...world.task import Demand
from ..draws import Draws
from .disruptions import NOTICE_DAYS
from .incident import Incident

_MAX_ABSENCE_COUNT = 6  # more simultaneous absences among one skill's holders are not plausible


def find_scarce_skill(incident: Incident) -> str | None:
    """Return the skill of `incident` that the fewest absences exhaust on a future day, or None if none is scarce."""
    peak_needs: dict[str, int] = {}
    for day in incident.future_days:
        for row in incident.list_demand(day):
            for skill in (*row.at_least, *row.requires):
                peak_needs[skill] = max(peak_needs.get(skill, 0), _count_needed(row, skill))
    absence_counts = {
        skill: len(incident.list_holders(skill)) + _count_agency_workers(incident, skill) - need + 1
        for skill, need in peak_needs.items()
        if need > _count_agency_workers(incident, skill)
    }
    skills = [skill for skill, count in absence_counts.items() if 1 <= count <= _MAX_ABSENCE_COUNT]
    return min(skills, key=absence_counts.__getitem__, default=None)


def add_shortage(incident: Incident, skill: str, draws: Draws, *, short_handed: bool) -> None:
    """Make holders of `skill` sick on one future day of `incident`, from `draws`, until its demand can't be met.

    Unless `short_handed`, one of them is absent on other days instead, preferably one who is not on the published
    shift. The number of absences is the same in both cases, so it does not reveal which case a task is.
    """
    current_day, agency_count = incident.current_day, _count_agency_workers(incident, skill)
    needs = [
        (day, row)
        for day in incident.future_days
        for row in incident.list_demand(day)
        if _count_needed(row, skill) > agency_count
    ]
    if not needs:
        return
    needs = [need for need in needs if _list_other_days(incident, need[0])] or needs
    shortage_day, row = draws.choice([need for need in needs if need[0] <= current_day + NOTICE_DAYS] or needs[:1])
    period_shifts = {period.id: period.shifts for period in incident.ward.periods}
    shift_ids = incident.ward.select_shift_ids(period_shifts.get(row.shift, (row.shift,)))
    published = incident.get_published_shifts(shortage_day)
    assigned_ids = {staff_id for shift_id in shift_ids for staff_id in published.get(shift_id, ())}

    holders = [person for person in incident.list_holders(skill) if not incident.is_absent(person, shortage_day)]
    holders = sorted(draws.shuffled(holders), key=lambda person: person.id not in assigned_ids)
    absent = holders[: max(0, len(holders) + agency_count - _count_needed(row, skill) + 1)]
    for person in absent:
        first_day = draws.integer(max(current_day, shortage_day - 1), shortage_day)
        if person is absent[-1] and not short_handed:
            other_days = _list_other_days(incident, shortage_day)
            first_day = draws.choice(other_days) if other_days else incident.ward.days
        incident.add_absence(person.id, first_day, 2)  # longer absences would overlap and cause further shortages


def _list_other_days(incident: Incident, shortage_day: int) -> list[int]:
    """Return the first days of the two-day absences that overlap none of those around `shortage_day`."""
    days = range(max(0, incident.current_day), min(incident.ward.days - 1, incident.current_day + 10))
    return [day for day in days if not shortage_day - 2 <= day <= shortage_day + 1]


def _count_needed(row: Demand, skill: str) -> int:
    return row.count if skill in row.requires else row.at_least.get(skill, 0)


def _count_agency_workers(incident: Incident, skill: str) -> int:
    return sum(agency.per_day for agency in incident.agencies if skill in agency.skills)
