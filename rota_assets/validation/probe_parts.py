"""The types, the target and the roster notation that all probes share."""

from typing import Any

from ..world.reference import Target
from ..world.roster import Measures, Roster
from ..world.task import Task
from .rule_examples import EXAMPLE_TASK

type Episodes = dict[str, dict[str, Any]]  # by name
type Probe = tuple[Task, Target, Episodes]

# Every roster costs more than this reference and less than this baseline, so any change in its cost changes its score.
LOW_COST_TARGET = Target(False, Measures(0, 1, 0), baseline_cost=100_000, baseline_changes=0)


def build_roster(rows: dict[str, str], day_count: int = EXAMPLE_TASK.days) -> Roster:
    """Return the roster of `day_count` days in which each worker id works its value in `rows`.

    A value is one or more rows, separated by spaces. A row has a shift id for each day, or "." for a day off.
    """
    dates = [str(date) for date in EXAMPLE_TASK.dates[:day_count]]
    roster: Roster = {date: {} for date in dates}
    for worker_id, text in rows.items():
        for day, shift in (cell for row in text.split() for cell in enumerate(row) if cell[1] != "."):
            roster[dates[day]].setdefault(shift, []).append(worker_id)
    return roster
