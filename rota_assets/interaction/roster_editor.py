"""Edit a copy of a roster. The tools, single-turn answers and exploits all edit rosters through this module."""

from ..world.roster import Roster


class RosterEditor:
    """A copy-on-write view of `roster`: unedited dates are shared with it, and it is never mutated."""

    def __init__(self, roster: Roster) -> None:
        self._original, self.roster = roster, dict(roster)

    def add_worker(self, date: str, shift: str, worker_id: str) -> None:
        """Add `worker_id` to `shift` of `date`."""
        self._get_mutable_day(date).setdefault(shift, []).append(worker_id)

    def remove_worker(self, date: str, shift: str, worker_id: str) -> None:
        """Remove one occurrence of `worker_id` from `shift` of `date`."""
        self._get_mutable_day(date)[shift].remove(worker_id)

    def list_shifts(self, date: str, worker_id: str) -> list[str]:
        """Return the shifts that `worker_id` works on `date`."""
        return [shift for shift, worker_ids in self.roster[date].items() if worker_id in worker_ids]

    def _get_mutable_day(self, date: str) -> dict[str, list[str]]:
        if self.roster[date] is self._original[date]:
            self.roster[date] = {shift: list(worker_ids) for shift, worker_ids in self.roster[date].items()}
        return self.roster[date]
