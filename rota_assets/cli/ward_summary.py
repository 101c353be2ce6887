"""What `rota import` reports about a ward."""

import datetime as dt
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from ..verifier.inspection import Inspection, Inspector
from ..world.score import Finding
from ..world.task import Task

_MAX_PRINTED_LINES = 10  # findings, and likewise open shifts and soft breaches


class PublishedRoster(Struct):
    """The result of checking the published roster.

    `open_shifts` has a sentence for each shortfall, and `soft_breaches` one for each soft rule that has a cost.
    """

    valid: bool
    findings: tuple[Finding, ...]
    open_shifts: list[str]
    soft_breaches: list[str]


class WardSummary(Struct):
    """The `--json` output. `counts` has the number of each kind of entry in the task."""

    id: str
    kind: Literal["repair", "plan"]
    start: dt.date
    end: dt.date
    timezone: str
    counts: dict[str, int]
    defaults: list[str]
    warnings: list[str]
    published: PublishedRoster | None


def summarize_ward(task: Task, defaults: list[str], warnings: list[str]) -> WardSummary:
    """Return the summary of `task`, which was imported with `defaults` and `warnings`."""
    counts = {
        "staff": len(task.staff),
        "shifts": len(task.shifts),
        "periods": len(task.periods),
        "published_shifts": sum(len(ids) for day in task.initial_roster.values() for ids in day.values()),
        "history_days": len(task.history),
        "leave_days": sum(len(person.leave) for person in task.staff),
        "unavailable_days": sum(len(person.unavailable) for person in task.staff),
        "shift_restrictions": sum(len(person.unavailable_shifts) for person in task.staff),
        "rules": len(task.rules),
        "premiums": len(task.premiums),
        "agencies": len(task.agencies),
        "wishes": len({(wish.kind, wish.staff, wish.date) for wish in task.wishes}),
    }
    kind: Literal["repair", "plan"] = "repair" if task.repair else "plan"
    published = _check_published_roster(task) if task.repair else None
    return WardSummary(task.id, kind, task.start, task.dates[-1], task.timezone, counts, defaults, warnings, published)


def _check_published_roster(task: Task) -> PublishedRoster:
    """Check it as of the horizon's start, because a later `now` would excuse the breaches before it."""
    repair = replace(task.require_repair(), now=f"{task.start}T00:00")
    inspection = Inspector(replace(task, repair=repair)).inspect_roster(repair.published)
    shortfalls = inspection.shortfalls if isinstance(inspection, Inspection) else []
    cost_items = inspection.cost_items if isinstance(inspection, Inspection) else []
    soft_breaches = [
        f"{item.cost / 100:,.2f} for {item.label} (units: {item.units})" for item in cost_items if item.rule
    ]
    return PublishedRoster(
        not inspection.findings, inspection.findings, [f"{row}." for row in shortfalls], soft_breaches
    )


def format_summary(summary: WardSummary) -> Iterator[str]:
    """Yield the lines that describe `summary`."""
    yield f"{summary.id}: a {summary.kind} task from {summary.start} to {summary.end}, in {summary.timezone}"
    yield "read: " + ", ".join(f"{key.replace('_', ' ')} {count}" for key, count in summary.counts.items() if count)
    if summary.defaults:
        yield f"defaults: {', '.join(summary.defaults)}"
    if published := summary.published:
        coverage = "leaves places open" if published.open_shifts else "meets the demand"
        yield f"published roster: {'valid' if published.valid else 'invalid'}, and {coverage}"
        findings = [f"{finding.code}: {finding.message}" for finding in published.findings]
        open_shifts = [f"open: {sentence}" for sentence in published.open_shifts]
        for lines in (findings, open_shifts, [f"cost: {breach}" for breach in published.soft_breaches]):
            yield from (f"  {line}" for line in lines[:_MAX_PRINTED_LINES])
            if len(lines) > _MAX_PRINTED_LINES:
                yield f"  and {len(lines) - _MAX_PRINTED_LINES} more, which --json lists"
