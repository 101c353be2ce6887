"""What the policies minimise, and the edits of a roster that they compare."""

from typing import NamedTuple

from ..verifier.timetable import Slot

# The violation of one breach of a hard rule. A rule that limits minutes counts 1 for each minute.
BREACH_VIOLATION = 8 * 60


class Objective(NamedTuple):
    """The `violation` of the hard rules and the measures of a roster, a part of it, or the difference of two."""

    violation: int = 0
    open: int = 0
    cost: int = 0
    changes: int = 0

    def add_terms(self, other: Objective, sign: int = 1) -> Objective:
        """Return the sum of this objective and `sign` times `other`."""
        return Objective(
            self[0] + sign * other[0], self[1] + sign * other[1], self[2] + sign * other[2], self[3] + sign * other[3]
        )


ZERO = Objective()


class Step(NamedTuple):
    """The staff member or agency `worker_id` stops working the slot `removed`, and works the slot `added`."""

    worker_id: str
    removed: Slot | None
    added: Slot | None


type Edit = tuple[Step, ...]  # at most one step for each worker
