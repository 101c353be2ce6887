"""The tables of a task view that state the task's notes, its cover and the items of each roster's cost."""

from collections import Counter

from ..core.limits import MAX_STAFF
from ..verifier.cost_items import CostKind
from ..verifier.inspection import Inspection, Inspector
from ..world.rules import Rule
from ..world.task import Demand, Task
from .document import Table


def build_cost_table(task: Task, inspections: dict[str, Inspection]) -> Table:
    """Return a column for each of the titled `inspections`, and a row for each kind of cost and soft rule of `task`."""
    columns = [inspection.cost_items for inspection in inspections.values()]
    costs = [{item.kind: item.cost for item in items} for items in columns]
    rows = [
        [kind.replace("_", "-"), *(f"{column.get(kind, 0):,}" for column in costs)]
        for kind in CostKind
        if kind is not CostKind.SOFT_RULE and any(kind in column for column in costs)
    ]
    rule_costs = [
        {item.rule_index: f"{item.cost:,} ({item.units:,} × {item.rule.weight:,})" for item in items if item.rule}
        for items in columns
    ]
    rows += [
        [_format_soft_rule(index, rule), *(column.get(index, "0") for column in rule_costs)]
        for index, rule in enumerate(task.rules)
        if rule.weight is not None
    ]
    rows.append(["total", *(f"{inspection.measures.cost:,}" for inspection in inspections.values())])
    return Table(("item", *inspections), rows)


def build_cover_table(inspector: Inspector) -> Table:
    """Return each distinct demand of the shifts and periods of the task of `inspector`, with its number of dates."""
    timetable = inspector.timetable
    labels = {shift.id: shift.id for shift in inspector.task.shifts}
    labels |= {period.id: f"{period.id} ({' or '.join(period.shifts)})" for period in inspector.task.periods}
    date_counts: dict[str, Counter[str]] = {name: Counter() for name in labels}
    for slot in (*timetable.slots, *timetable.period_members):
        date_counts[slot.shift][format_range(slot.demand)] += 1
    rows = [
        (labels[name], people, f"{date_count:,}")
        for name, counts in date_counts.items()
        for people, date_count in counts.most_common()
    ]
    return Table(("shift or period", "people", "dates"), rows)


def build_note_table(task: Task) -> Table:
    """Return the notes of `task` and of its staff."""
    notes = [("(task)", task.notes), *((person.id, person.notes) for person in task.staff)]
    return Table(("about", "note"), [row for row in notes if row[1]])


def format_range(demand: Demand) -> str:
    """Return the numbers of people that `demand` needs and allows."""
    text = str(demand.count)
    if demand.capacity > demand.count:
        text += " or more" if demand.capacity == MAX_STAFF else f" to {demand.capacity}"
    return text + (f", never below {demand.min_count}" if demand.min_count else "")


def _format_soft_rule(index: int, rule: Rule) -> str:
    return f"soft rule {index + 1}: " + (f"{rule.name} ({rule.kind})" if rule.name else rule.kind)
