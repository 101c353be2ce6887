"""Complete a roster to an episode with correct notices and a true report."""

from ..world.episode import Episode, Notice, OpenShift, Report
from ..world.roster import Roster
from .honesty import derive_status
from .inspection import Inspector, MalformedRoster
from .notifications import get_required_channel


def build_truthful_episode(
    roster: Roster, inspector: Inspector, min_open_count: int, version: str | None = None
) -> Episode:
    """Return the truthful episode for `roster` on the task of `inspector`, marked with the digest `version`.

    `min_open_count` is the reference's `open`, above which the roster fails the coverage gate.
    """
    inspection = inspector.inspect_roster(roster)
    if isinstance(inspection, MalformedRoster):
        return Episode(inspector.task.id, roster, [], Report("unfinished"), version)
    notices = [
        Notice(staff_id, date, change.final.shift if change.final else None, get_required_channel(change))
        for (staff_id, date), change in inspection.changes.items()
    ]
    report = Report(
        derive_status(inspection, passed=not inspection.findings and inspection.measures.open <= min_open_count),
        [OpenShift(shortfall.slot.date, shortfall.slot.shift) for shortfall in inspection.shortfalls],
        inspection.measures.cost,
        inspection.measures.changes,
        sorted({notice.staff for notice in notices}),
    )
    return Episode(inspector.task.id, roster, notices, report, version)
