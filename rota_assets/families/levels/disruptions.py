"""The disruptions of a level. Each is recorded only if the planted repair can absorb it."""

from functools import partial

from msgspec.structs import replace

from ..draws import Draws
from ..wards.schedule import FIRST_DAY, OFF, Schedule
from ..wards.shift_patterns import NIGHTS_SKILL
from .planted_repair import PlantedRepair

_MAX_ABSENCE_DAYS = 6
_ONSET_DAYS = 10  # an absence starts within this many days
_MAX_LOST_NIGHTS = 4
_ATTEMPT_COUNT = 4  # of one disruption


def add_sickness(repair: PlantedRepair, gap_count: int, person_count: int, chain_length: int, draws: Draws) -> None:
    """Make people of `repair` sick, from `draws`, until that removes `gap_count` shifts or `person_count` are sick.

    Each gap is filled by a chain of about `chain_length`.
    """
    future_days, sick_count = repair.incident.future_days, 0
    # If one absence for each person gives too few gaps, some get a second one, at any time.
    for index, schedule in enumerate(draws.shuffled(repair.schedules) * 2):
        for _ in range(_ATTEMPT_COUNT if gap_count > 0 and sick_count < person_count else 0):
            first_day = draws.choice(future_days[:_ONSET_DAYS] if index < len(repair.schedules) else future_days)
            days = range(first_day, min(future_days.stop, first_day + draws.integer(2, _MAX_ABSENCE_DAYS)))
            while len(worked_days := [day for day in days if repair.get_shift(schedule, day) != OFF]) > gap_count:
                days = days[:-1]
            if not repair.fixed_days.isdisjoint(days):  # the absence would hide the cause of a bottleneck
                continue
            if repair.try_edit(partial(_vacate_days, repair, schedule, days, worked_days, chain_length)):
                repair.incident.add_absence(schedule.nurse.id, days.start, len(days))
                gap_count, sick_count = gap_count - len(worked_days), sick_count + 1
                break


def _vacate_days(
    repair: PlantedRepair, schedule: Schedule, blocked_days: range, worked_days: list[int], chain_length: int
) -> bool:
    """Give the shifts of `schedule` on `worked_days`, which must be published ones, to other people."""
    if not worked_days or any(
        day in repair.fixed_days or repair.get_shift(schedule, day) != repair.get_published_shift(schedule, day)
        for day in worked_days
    ):
        return False
    schedule.blocked_days.update(FIRST_DAY + day for day in blocked_days)
    shifts = [repair.remove_shift(schedule, day) for day in worked_days]
    return all(repair.fill_gap(day, shift, chain_length) for day, shift in zip(worked_days, shifts, strict=True))


def remove_night_skill(repair: PlantedRepair, chain_length: int, draws: Draws) -> None:
    """Take one person of `repair`, from `draws`, off nights. Each of those is filled by a chain of `chain_length`."""
    incident, night = repair.incident, repair.pattern.night_index
    for schedule in draws.shuffled(repair.schedules):
        nurse, person = schedule.nurse, incident.staff[schedule.nurse.id]
        days = [day for day in incident.future_days if repair.get_shift(schedule, day) == night]
        if 0 < len(days) <= _MAX_LOST_NIGHTS and repair.get_shift(schedule, incident.current_day) != night:
            nurse.skills.remove(NIGHTS_SKILL)
            if repair.try_edit(partial(_vacate_days, repair, schedule, range(0), days, chain_length)):
                incident.staff[nurse.id] = replace(person, skills=tuple(nurse.skills))
                return
            nurse.skills[:] = person.skills


def increase_demand(repair: PlantedRepair, chain_length: int, draws: Draws) -> None:
    """Make one shift of `repair`, from `draws`, need one more person, who comes from a chain of `chain_length`."""
    incident = repair.incident
    days = [day for day in incident.future_days[:_ONSET_DAYS] if day not in repair.fixed_days]
    for day in draws.shuffled(days)[:_ATTEMPT_COUNT]:
        shift = draws.integer(0, repair.pattern.night_index)
        if (rows := repair.list_rows(day, shift)) and repair.fill_gap(day, shift, chain_length):
            for row, _ in rows:
                date, max_count = incident.dates[day], row.max_count and row.max_count + 1
                incident.demand[row.shift, date] = replace(row, date=date, count=row.count + 1, max_count=max_count)
            return


def add_declines(repair: PlantedRepair, share: float, draws: Draws) -> None:
    """Remove about `share` of the shortcuts around `repair`, selected with `draws`.

    A shortcut is a day off that the repair leaves unused, either on the date of a gap or of a person with spare hours.
    """
    gap_days = {day for day, _ in repair.gaps}
    for schedule in repair.schedules:
        has_spare_hours = repair.count_added_minutes(schedule) != 0
        for day in repair.list_unused_days(schedule):
            if day not in repair.fixed_days and (has_spare_hours or day in gap_days) and draws.chance(share):
                repair.add_decline(schedule, day)
