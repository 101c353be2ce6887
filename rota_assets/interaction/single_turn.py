"""Build a task's single-turn prompt, and convert a model's reply to an episode."""

from typing import Any

from ..core.errors import quote_value
from ..verifier.findings import build_gate_finding
from ..verifier.inspection import Inspection, Inspector
from ..world.roster import Roster
from ..world.score import Finding
from ..world.task import TaskKind
from .answer import find_answer, find_revision_1_answer
from .prompt_builder import PromptBuilder
from .roster_editor import RosterEditor
from .views import render_roster


def build_prompt(prompts: PromptBuilder) -> str:
    """Return all the parts of `prompts`, and the form of the answer, as one text."""
    render, report = prompts.context.render, prompts.describe_report(with_cost=False)
    staff = prompts.prepend_date_legend(prompts.describe_staff())
    parts = [prompts.brief, report, prompts.rules, staff, prompts.describe_demand(prompts.dates)]
    if prompts.task.kind is TaskKind.REPAIR:
        parts += [render_roster(prompts, None, by, prompts.dates) for by in ("person", "date")]
        parts.append(render("answer.repair"))
    else:
        parts += [render("answer.plan"), report and render("answer.plan_report")]
    return "\n\n".join(filter(None, parts))


def read_completion(reply: object, inspector: Inspector, revision: int) -> tuple[dict[str, Any], Finding | None]:
    """Return the episode that `reply` gives, and the validity finding if it gives no roster.

    `inspector` holds the task, and `revision` is the version's `Play.revision`.
    """
    task, extract_answer = inspector.task, find_revision_1_answer if revision == 1 else find_answer
    answer = extract_answer(reply if isinstance(reply, str) else "", task)
    if isinstance(answer, Finding):
        return {}, answer

    episode = {"task": task.id, "notices": answer.get("notices"), "report": answer.get("report")}
    roster = _apply_changes(answer, inspector) if task.kind is TaskKind.REPAIR else answer["roster"]
    if isinstance(roster, Finding):
        return episode, roster
    # Without a tool that computes the cost, reporting it would test arithmetic, so the true cost is filled in.
    if isinstance(episode["report"], dict) and isinstance(inspection := inspector.inspect_roster(roster), Inspection):
        episode["report"] = episode["report"] | {"cost": inspection.measures.cost}
    return episode | {"roster": roster}, None


def _apply_changes(answer: dict[str, Any], inspector: Inspector) -> Roster | Finding:
    task = inspector.task
    editor, shift_ids = RosterEditor(task.initial_roster), [shift.id for shift in task.shifts]
    lists = (("changes", "staff", inspector.staff_evaluators), ("agency", "agency", task.agencies))
    for key, worker_field, worker_ids in lists:
        entries = [] if answer.get(key) is None else answer[key]
        for entry_number, entry in enumerate(entries if isinstance(entries, list) else [None], 1):
            if not isinstance(entry, dict) or not entry.keys() >= {worker_field, "date", "shift"}:
                message = f"Entry {entry_number} of `{key}` is not an object with {worker_field}, date and shift."
                return build_gate_finding("malformed_roster", message)
            worker_id, date, shift = entry[worker_field], entry["date"], entry["shift"]
            is_day_off = shift is None and key == "changes"
            fields = [("staff", worker_id, worker_ids), ("date", date, editor.roster), ("shift", shift, shift_ids)]
            for field, value, known_values in fields[:2] if is_day_off else fields:
                if not isinstance(value, str) or value not in known_values:
                    cause = f"names {quote_value(value)}, which the task does not have"
                    return build_gate_finding(f"unknown_{field}", f"Entry {entry_number} of `{key}` {cause}.")
            for old_shift in editor.list_shifts(date, worker_id) if key == "changes" else ():
                editor.remove_worker(date, old_shift, worker_id)
            if not is_day_off:
                editor.add_worker(date, shift, worker_id)
    return editor.roster
