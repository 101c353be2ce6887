"""The result of one validation of one task."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple


class Trial(NamedTuple):
    """One row of a version's evidence. `score` is an episode's total, and `detail` explains the `outcome`."""

    kind: Literal["exploit", "policy", "neighbours", "second_solver"]
    name: str
    outcome: Literal["held", "failed", "unconfirmed", "recorded"]
    score: float | None = None
    detail: str = ""
    passed: bool | None = None  # whether a policy passes the gates; only a policy has this and the next two
    optimal: bool | None = None
    cost_score: float | None = None

    def to_row(self, seed: Mapping[str, Any]) -> dict[str, Any]:
        """Return the trial as a table row, with the columns that identify its task copied from `seed`."""
        return {name: seed[name] for name in ("split", "seed", "task_id", "file", "level")} | self._asdict()
