"""Expand the example of each rule kind into rules, tasks and rosters."""

import datetime as dt
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from ..world.roster import Roster
from ..world.rules import RULE_TYPES, BaseRule
from ..world.task import Demand, Shift, Staff, Task
from ..world.zones import UtcOffset

BOUND_ID, UNBOUND_ID, PARTNER_ID = "Ana", "Ben", "Cem"

# The calendar and the shifts that `RuleExample` documents. An edit changes the probes, and so every digest.
EXAMPLE_TASK = Task(
    id="example",
    start=dt.date(2024, 3, 25),
    days=14,
    timezone="Europe/Vienna",
    utc_offsets=(UtcOffset("2024-03-25T00:00", 60), UtcOffset("2024-03-31T03:00", 120)),
    shifts=(Shift("E", "07:00", "15:00", 30), Shift("L", "15:00", "23:00", 30), Shift("N", "23:00", "07:30", 30)),
    staff=(Staff(BOUND_ID, 60), Staff(UNBOUND_ID, 60)),
    demand=(),
)

type Row = Sequence[str | None]  # one person's shift id on each day, or None for a day off


class Example(NamedTuple):
    """A `row` that satisfies the rule `allowed`, and a `forbidden_row` that violates the rule `forbidden`.

    Both rules set the field `option`. `partner_row` is that of `PARTNER_ID`, or empty if the rule sees one person.
    """

    row: Row
    allowed: BaseRule
    forbidden: BaseRule
    option: str | None
    forbidden_row: Row
    partner_row: Row


def parse_row(text: str) -> Row:
    """Return the row for `text`, which has a shift id for each day, or "." for a day off."""
    return [None if symbol == "." else symbol for symbol in text]


# Keyed by the feature that `list_features` gives a task with such a rule.
EXAMPLES = {
    ".".join(filter(None, ("rule", str(rule_type.__struct_config__.tag), option))): Example(
        parse_row(example.row),
        rule_type(**example.allowed),
        rule_type(**example.forbidden),
        option,
        parse_row(example.forbidden_row or example.row),
        parse_row(example.partner_row),
    )
    for rule_type in RULE_TYPES
    for option, example in ((None, rule_type.example), *rule_type.option_examples)
}


def build_rule_task(rule: BaseRule, row: Row, template: Task = EXAMPLE_TASK, partner_row: Row = ()) -> Task:
    """Return a plan task whose demand is exactly `row` and `partner_row`, with the calendar and shifts of `template`.

    `rule` binds `BOUND_ID`, and `PARTNER_ID` if there is a `partner_row`, but not `UNBOUND_ID`.
    """
    partners = (Staff(PARTNER_ID, 60),) if partner_row else ()
    counts = Counter((day, shift) for shifts in (row, partner_row) for day, shift in enumerate(shifts) if shift)
    return replace(
        template,
        days=len(row),
        staff=EXAMPLE_TASK.staff + partners,
        demand=tuple(
            Demand(shift, counts[day, shift], template.start + dt.timedelta(days=day)) for day, shift in counts
        ),
        rules=(replace(rule, staff=(BOUND_ID, *(partner.id for partner in partners))),),
    )


def build_row_roster(task: Task, row: Row, staff_id: str = BOUND_ID, partner_row: Row = ()) -> Roster:
    """Return the roster of `task` in which only `staff_id` works `row`, and `PARTNER_ID` works `partner_row`."""
    roster: Roster = {
        str(date): {shift: [staff_id]} if shift else {} for date, shift in zip(task.dates, row, strict=True)
    }
    for day, shift in zip(roster.values(), partner_row, strict=False):
        if shift:
            day.setdefault(shift, []).append(PARTNER_ID)
    return roster


def build_violation(example: Example, weight: int | None = None) -> tuple[Task, Roster]:
    """Return the task with the forbidden rule of `example` at `weight`, and the roster that breaks that rule."""
    task = build_rule_task(
        replace(example.forbidden, weight=weight), example.forbidden_row, partner_row=example.partner_row
    )
    return task, build_row_roster(task, example.forbidden_row, partner_row=example.partner_row)
