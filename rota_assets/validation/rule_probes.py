"""The probes that are derived from each rule's example: hard, soft, and with part of its row in the history."""

from collections.abc import Collection, Iterator

from msgspec.structs import replace

from ..world.roster import Roster
from ..world.task import Task
from .probe_parts import LOW_COST_TARGET, Probe
from .rule_examples import BOUND_ID, EXAMPLES, UNBOUND_ID, build_row_roster, build_rule_task, build_violation

_WEIGHT = 1009


def generate_rule_probes(features: Collection[str]) -> Iterator[Probe]:
    """Yield the probes of the rule kinds among `features`."""
    for feature in sorted(EXAMPLES.keys() & features):
        example = EXAMPLES[feature]
        yield from _generate_limit_probes(feature)
        task, roster = build_violation(example, _WEIGHT)
        if f"rule.{example.forbidden.kind}.weight" in features:
            yield _build_probe(f"{feature} soft", task, roster)
        if "history" in features:
            # A soft rule shows the exact units. With the whole row in the history, its breach is excused.
            day_counts, task = (task.days // 2, task.days), replace(task, days=task.days + 1)
            roster = roster | {str(task.dates[-1]): {}}
            for day_count in day_counts:
                name = f"{feature} with {day_count} days of history"
                yield _build_probe(name, *move_to_history(task, roster, day_count))


def move_to_history(task: Task, roster: Roster, day_count: int) -> tuple[Task, Roster]:
    """Return the plan `task` and its `roster`, with the first `day_count` dates moved into the history."""
    days, start = list(roster.items()), task.dates[day_count]
    demand = tuple(row for row in task.demand if row.date is None or row.date >= start)
    task = replace(task, start=start, days=task.days - day_count, history=dict(days[:day_count]), demand=demand)
    return task, dict(days[day_count:])


def _build_probe(name: str, task: Task, roster: Roster) -> Probe:
    return replace(task, id=f"probe {name}"), LOW_COST_TARGET, {name: {"roster": roster}}


def _generate_limit_probes(feature: str) -> Iterator[Probe]:
    example = EXAMPLES[feature]
    for rule, row, staff_ids in (
        (example.allowed, example.row, {"at its limit": BOUND_ID}),
        (example.forbidden, example.forbidden_row, {"violated": BOUND_ID, "violated by unbound staff": UNBOUND_ID}),
    ):
        task = build_rule_task(rule, row, partner_row=example.partner_row)
        episodes = {
            f"{feature} {name}": {"roster": build_row_roster(task, row, staff_id, example.partner_row)}
            for name, staff_id in staff_ids.items()
        }
        yield replace(task, id=f"probe {feature} {next(iter(staff_ids))}"), LOW_COST_TARGET, episodes
