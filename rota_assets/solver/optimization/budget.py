"""The effort budget, in deterministic seconds. It counts work and never reads a clock, so a search is reproducible."""

from dataclasses import dataclass


@dataclass
class Budget:
    """A `limit` on deterministic time. Time that is charged to a budget is also charged to its `parent`."""

    limit: float
    parent: Budget | None = None
    spent: float = 0.0

    @property
    def remaining(self) -> float:
        return max(self.limit - self.spent, 0.0)

    def charge_time(self, seconds: float) -> None:
        """Add `seconds` to the time spent, which may then exceed the limit."""
        self.spent += seconds
        if self.parent:
            self.parent.charge_time(seconds)

    def allocate_share(self, share: float) -> Budget:
        """Return a child budget for a `share` of the remaining time. Time that it does not spend stays available."""
        return Budget(self.remaining * share, self)

    def allocate_time(self, max_seconds: float) -> Budget:
        """Return a child budget for the remaining time, but for no more than `max_seconds`."""
        return Budget(min(self.remaining, max_seconds), self)
