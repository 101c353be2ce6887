"""Convert an episode to the tool calls, or the single-turn answer, that would produce it."""

import json
from collections import Counter
from typing import Any

import msgspec

from ..world.episode import Episode
from ..world.roster import Roster
from ..world.task import Task, TaskKind
from .attempt import Action

type _Assignments = Counter[tuple[str, str, str]]  # date, shift, worker id


def convert_to_actions(task: Task, episode: Episode) -> list[Action]:
    """Return the calls that produce `episode` on `task`, including the reads that an agent would need."""
    removed, added, bookings = _diff_assignments(task, episode)
    reads = ["read_rules", "read_staff", "read_demand", *(["read_roster"] if task.kind is TaskKind.REPAIR else [])]
    batches = [
        ("unassign", "assignments", removed),
        ("assign", "assignments", added),
        ("book_agency", "bookings", bookings),
        ("notify", "notices", msgspec.to_builtins(episode.notices)),
    ]
    return [
        *(Action(tool, {}) for tool in reads),
        *(Action(tool, {argument: batch}) for tool, argument, batch in batches if batch),
        Action("read_totals", {}),
        *([Action("submit_report", msgspec.to_builtins(episode.report))] if episode.report else []),
    ]


def convert_to_answer(task: Task, episode: Episode) -> str:
    """Return the JSON answer that produces `episode` on `task`."""
    report = {key: value for key, value in (msgspec.to_builtins(episode.report) or {}).items() if key != "cost"}
    if task.kind is not TaskKind.REPAIR:
        return json.dumps({"roster": episode.roster, "report": report}, ensure_ascii=False)
    removed, added, bookings = _diff_assignments(task, episode)
    days_off = [entry | {"shift": None} for entry in removed]
    changes = {(entry["date"], entry["staff"]): entry for entry in days_off + added}
    answer = {
        "changes": [changes[key] for key in sorted(changes)],
        "agency": bookings,
        "notices": msgspec.to_builtins(episode.notices),
        "report": report,
    }
    return json.dumps(answer, ensure_ascii=False)


def _diff_assignments(task: Task, episode: Episode) -> tuple[list[dict[str, Any]], ...]:
    """Return the removed staff assignments, the added ones, and the agency bookings."""
    before, after = _count_assignments(task.initial_roster), _count_assignments(episode.roster)
    staff_ids = {person.id for person in task.staff}

    def list_entries(assignments: _Assignments, worker_field: str) -> list[dict[str, Any]]:
        return [
            {worker_field: worker_id, "date": date, "shift": shift}
            for date, shift, worker_id in sorted(assignments.elements())
            if (worker_id in staff_ids) == (worker_field == "staff")
        ]

    return list_entries(before - after, "staff"), list_entries(after - before, "staff"), list_entries(after, "agency")


def _count_assignments(roster: Roster) -> _Assignments:
    return Counter((date, shift, name) for date, day in roster.items() for shift, ids in day.items() for name in ids)
