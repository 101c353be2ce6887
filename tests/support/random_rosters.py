"""Rosters for random tasks."""

import math
from collections import defaultdict
from itertools import combinations_with_replacement, product

from msgspec.structs import replace

from rota_assets.textbook.slots import list_slots
from rota_assets.verifier.inspection import Inspector
from tests.support.evaluators import collect_violation_codes


def build_past_roster(task):
    """Return the roster of `task` that has only the started shifts."""
    roster = {str(date): {shift.id: [] for shift in task.shifts} for date in task.dates}
    for slot in list_slots(task):
        if slot.has_started:
            roster[str(slot.date)][slot.shift] = list(slot.published_staff)
    return roster


def list_worker_ids(task):
    """Return the staff and agency ids of `task`."""
    return [person.id for person in task.staff] + list(task.agencies)


def mutate_roster(draws, task, roster):
    """Return a copy of `roster` in which one worker of `task` is added to, removed from or substituted on a shift."""
    roster = {date: {shift: list(ids) for shift, ids in day.items()} for date, day in roster.items()}
    ids, worker_id = (
        draws.choice([ids for day in roster.values() for ids in day.values()]),
        draws.choice(list_worker_ids(task)),
    )
    if worker_id in ids and worker_id.startswith("p"):
        ids.remove(worker_id)
    elif ids and draws.random() < 0.5:
        ids[draws.randrange(len(ids))] = worker_id
    else:
        ids.append(worker_id)
    return roster


def walk_rosters(draws, task, roster, step_count):
    """Return the rosters of a random walk from `roster`, by their only violation's code, or by "valid".

    The walk never adds a kind of violation, and tries one more edit each time, so its rosters lie on both sides of the
    limits. Rosters with several kinds are omitted, because one kind would hide a disagreement about another.
    """
    inspector, rosters_by_outcome = Inspector(task), defaultdict(list)
    candidate, current_codes = roster, None
    for _ in range(step_count):
        codes = collect_violation_codes(task, inspector.inspect_roster(candidate))
        if len(codes) <= 1:
            rosters_by_outcome[min(codes, default="valid")].append(candidate)
        if current_codes is None or codes <= current_codes:
            roster, current_codes = candidate, codes
        candidate = mutate_roster(draws, task, roster)
    return rosters_by_outcome


def enumerate_rosters(task, max_count):
    """Return a list with every valid roster of `task` among others, or None if it would exceed `max_count`."""
    inspector, past = Inspector(replace(task, rules=())), build_past_roster(task)
    options_by_date = {}
    for date in past:
        # Without rules, no violation that a date has by itself can be undone on another date.
        options = [(day, inspector.inspect_roster(past | {date: day})) for day in _iter_days(task, date, past[date])]
        options = [
            (day, inspection.measures.open)
            for day, inspection in options
            if not inspection.rule_violations and all(finding.date != date for finding in inspection.findings)
        ]
        min_open = min((open_count for _, open_count in options), default=0)
        options_by_date[date] = [day for day, open_count in options if task.repair or open_count == min_open]
        if math.prod(map(len, options_by_date.values())) > max_count:
            return None
    return [dict(zip(past, days, strict=True)) for days in product(*options_by_date.values())]


def _iter_days(task, date, past_day):
    """Yield `past_day` with each way to add one future shift or none for each person, and any agency bookings."""
    shift_ids = [slot.shift for slot in list_slots(task) if str(slot.date) == date and not slot.has_started]
    max_shift_counts = [1] * len(task.staff) + [agency.per_day for agency in task.agencies.values()]
    for selection in product(*(combinations_with_replacement([None, *shift_ids], n) for n in max_shift_counts)):
        day = {shift_id: list(worker_ids) for shift_id, worker_ids in past_day.items()}
        for worker_id, selected_ids in zip(list_worker_ids(task), selection, strict=True):
            for shift_id in filter(None, selected_ids):
                day[shift_id].append(worker_id)
        yield day
