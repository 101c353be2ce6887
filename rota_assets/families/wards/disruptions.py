"""The common events after a roster is published. Each works on any ward, and records itself in an `Incident`."""

from msgspec.structs import replace

from ...core.limits import MAX_STAFF
from ..draws import Draws
from ..workforce import sample_people
from .incident import Incident

NOTICE_DAYS = 7  # absences are reported at short notice


def add_sickness(incident: Incident, person_count: int, scarce_skill: str | None, draws: Draws) -> None:
    """Make up to `person_count` people of `incident` sick, selected with `draws`.

    Each absence includes a published shift that has not started, so that the published roster becomes invalid.
    Only the first person can have `scarce_skill`, because more would cause a shortage.
    """
    assignments = [
        (day, incident.staff[staff_id])
        for day in incident.future_days
        for staff_ids in incident.get_published_shifts(day).values()
        for staff_id in staff_ids
    ]
    assignments = draws.shuffled(assignments)
    assignments.sort(key=lambda pair: (pair[1].supernumerary, pair[0] > incident.current_day + NOTICE_DAYS))
    sick_ids: set[str] = set()
    for day, person in assignments:
        if len(sick_ids) == person_count:
            return
        if person.id not in sick_ids and (scarce_skill not in person.skills or not sick_ids):
            sick_ids.add(person.id)
            length = draws.integer(2, max(2, min(7, incident.ward.days // 2)))
            incident.add_absence(person.id, max(incident.current_day, day - draws.integer(0, length - 1)), length)


def increase_demand(incident: Incident, draws: Draws) -> None:
    """Raise the count of one shift or period of `incident` on up to four future days, selected with `draws`."""
    first_day = draws.choice(incident.future_days)
    if not (rows := incident.list_demand(first_day)):
        return
    name, increase = draws.choice(rows).shift, 1 + len(incident.staff) // 30
    for day in range(first_day, min(incident.ward.days, first_day + draws.integer(1, 4))):
        for row in incident.list_demand(day):
            if row.shift == name:
                incident.demand[name, incident.dates[day]] = replace(
                    row,
                    date=incident.dates[day],
                    count=min(MAX_STAFF, row.count + increase),
                    max_count=row.max_count and min(MAX_STAFF, row.max_count + increase),
                )


def remove_skill(incident: Incident, scarce_skill: str | None, draws: Draws) -> None:
    """Remove a demanded skill from one person of `incident`, from `draws`. `scarce_skill` is the last choice."""
    demanded = {skill for row in incident.demand.values() for skill in (*row.requires, *row.at_least)}
    if skills := [skill for skill in sorted(demanded) if incident.list_holders(skill)]:
        skill = draws.choice([skill for skill in skills if skill != scarce_skill] or skills)
        person = draws.choice(incident.list_holders(skill))
        incident.staff[person.id] = replace(person, skills=tuple(name for name in person.skills if name != skill))


def add_declines(incident: Incident, scarce_skill: str | None, draws: Draws) -> None:
    """Make a few people of `incident` without `scarce_skill` decline changes on up to three days, from `draws`."""
    candidates = [person for person in incident.staff.values() if scarce_skill not in person.skills]
    for person in sample_people(candidates, 0.12, draws, min_count=1):
        first_day = draws.choice(incident.future_days[:NOTICE_DAYS])
        days = range(first_day, min(incident.ward.days, first_day + draws.integer(1, 3)))
        dates = {incident.dates[day] for day in days if not incident.is_absent(person, day)}
        incident.staff[person.id] = replace(person, declines=tuple(sorted(dates.union(person.declines))))
