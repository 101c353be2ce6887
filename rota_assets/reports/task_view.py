"""The report on one task: its reference and, optionally, an episode with each finding marked on its cell."""

from pathlib import Path
from typing import Any

from msgspec import Struct

from ..core.errors import InputError, quote_value
from ..environment import Environment
from ..interaction.prompt_builder import PromptBuilder
from ..interaction.wording import Wording
from ..parsing.episode_file import read_episodes
from ..verifier.inspection import Inspection, Inspector
from ..verifier.scoring import get_max_losses
from ..verifier.submission import read_submission
from ..world.reference import FrozenReference
from ..world.score import Check, Finding, Score, Scoring
from ..world.task import Task, TaskKind
from .checks import GATES, format_check
from .document import Document, Section, Table, format_number
from .grid import build_grid
from .symbols import format_legend
from .task_tables import build_cost_table, build_cover_table, build_note_table

_MAX_FINDINGS = 500
_COVER_FEATURES = ("periods", "max_count", "min_count")  # without these, the grid shows all there is to see


class TaskView(Struct):
    """The output of `rota show --task --json`."""

    pin: str
    task: dict[str, Any]
    reference: FrozenReference
    score: Score | None


def build_task_view(env: Environment, task_id: str, episodes_path: Path | None) -> tuple[TaskView, Document]:
    """Report on the task `task_id` of `env`, and on its first episode in the file `episodes_path` if that is given."""
    task, reference = env.task(task_id), env.reference(task_id)
    inspector, legend = Inspector(task), format_legend(task)
    rows = [["reference", reference.status, reference.open, reference.objective_value, reference.changes]]
    rosters = {
        "reference": reference.roster,
        "direct fix": reference.direct_roster,
        "baseline": reference.baseline_roster,
    }
    if isinstance(direct_fix := inspector.inspect_roster(reference.direct_roster), Inspection):
        rows.append(["direct fix", reference.direct_status, *direct_fix.measures])
    if reference.baseline_status:
        rows.append(
            ["baseline", reference.baseline_status, reference.open, reference.baseline_cost, reference.baseline_changes]
        )
    grids, score_sections, score = [build_grid("Reference", inspector, reference.roster)], [], None

    if episodes_path:
        episode = _find_first_episode(episodes_path, task_id)
        score, inspection = env.score(episode), inspector.inspect_roster(episode.get("roster"))
        findings = [(check, finding) for check in Check for finding in score.checks[check].findings][:_MAX_FINDINGS]
        measures = inspection.measures if isinstance(inspection, Inspection) else ("–", "–", "–")
        rosters = {"episode": episode.get("roster")} | rosters
        rows.insert(0, ["episode", f"scores {score.total:.3f}", *measures])
        grids.insert(0, build_grid("Episode", inspector, episode.get("roster"), [finding for _, finding in findings]))
        legend += " A number on a cell refers to a finding below."
        finding_tables = [_build_finding_table(findings, task, env.scoring)] if findings else []
        score_sections = [Section(f"Score: {score.total:.3f}", [_build_check_table(score), *finding_tables])]

    roster_table = Table(("roster", "status", "open", "cost", "changes"), [list(map(str, row)) for row in rows])
    inspections = {
        title: result
        for title, roster in rosters.items()
        if isinstance(result := inspector.inspect_roster(roster), Inspection)
    }
    prompts = PromptBuilder(inspector, env.scoring, Wording(env.version.identity.play.wording))
    features, note_table = prompts.context.features, build_note_table(task)
    sections = [
        Section("Task", [_describe_task(task, reference.split), roster_table, *[note_table] * bool(note_table.rows)]),
        Section("Rosters", [legend, grids]),
        Section("Cost", [build_cost_table(task, inspections)]),
        *score_sections,
        *([] if features.isdisjoint(_COVER_FEATURES) else [Section("Cover", [build_cover_table(inspector)])]),
        Section("Rules", prompts.rules.split("\n\n"), in_terminal=False),
        Section("Staff", [prompts.prepend_date_legend(prompts.describe_staff())], in_terminal=False),
        Section("Demand", [prompts.describe_demand(prompts.dates)], in_terminal=False),
    ]
    return TaskView(env.pin, task.to_file_fields(), reference, score), Document(task_id, env.pin, sections)


def _find_first_episode(path: Path, task_id: str) -> dict[str, Any]:
    for episode in map(read_submission, read_episodes(path)):
        if isinstance(episode, dict) and episode.get("task") == task_id:
            return episode
    raise InputError(f"{path}: no readable episode names the task {quote_value(task_id)}")


def _describe_task(task: Task, split: str) -> str:
    text = f"{len(task.staff)} staff, {task.dates[0]} to {task.dates[-1]} ({task.timezone}), split {split}."
    if task.level is not None:
        text += f" Level {task.level}."
    if task.history:
        text += f" The history begins on {task.history_start}."
    if task.kind is TaskKind.REPAIR:
        text += f" Shifts that started before {task.require_repair().now.replace('T', ' ')} cannot be changed."
    return text


def _build_check_table(score: Score) -> Table:
    values = {format_check(check): score.checks[check].score for check in Check}
    rows = [(label, "not judged" if value is None else format_number(value, 2)) for label, value in values.items()]
    return Table((), rows + [("flag", flag) for flag in score.flags])


def _build_finding_table(findings: list[tuple[Check, Finding]], task: Task, scoring: Scoring) -> Table:
    max_losses = get_max_losses(task, scoring)
    rows = [
        (
            str(number),
            check.value,
            "all" if check in GATES else format_number(max_losses[check] * finding.points_lost),
            finding.message,
        )
        for number, (check, finding) in enumerate(findings, 1)
    ]
    return Table(("#", "check", "points lost", "finding"), rows, is_finding_list=True)
