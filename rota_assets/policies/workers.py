"""The schedule of one staff member or agency during a search, with cached evaluations of its neighbours."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from operator import attrgetter

from msgspec.structs import replace

from ..verifier.staff_evaluator import StaffEvaluator
from ..verifier.timetable import Slot
from ..world.task import Agency
from .objective import BREACH_VIOLATION, Objective

_get_index = attrgetter("index")


class Worker(ABC):
    """A worker with `skills` and the ordered `slots`, who can't be assigned to `blocked_slots`."""

    def __init__(self, skills: Sequence[str], slots: Sequence[Slot], blocked_slots: set[Slot]) -> None:
        self.skills, self.blocked_slots = frozenset(skills), blocked_slots
        self._objectives: dict[tuple[Slot, ...], Objective] = {}
        self._set_slots(tuple(slots))

    @property
    def evaluation_count(self) -> int:
        """The number of distinct schedules that were evaluated."""
        return len(self._objectives)

    def can_add(self, slot: Slot, removed: Slot | None = None) -> bool:
        """Return whether the worker is qualified and free for `slot`, after the removal of `removed`."""
        return (
            slot not in self.blocked_slots
            and slot is not removed
            and (slot.day not in self._full_days or (removed is not None and removed.day == slot.day))
        )

    def compute_delta(self, removed: Slot | None, added: Slot | None) -> Objective:
        """Return the change of the worker's `objective` if they work `added` instead of `removed`."""
        if (delta := self._deltas.get((removed, added))) is None:
            objective = self._get_objective(self.edit_slots(removed, added))
            delta = self._deltas[removed, added] = objective.add_terms(self.objective, -1)
        return delta

    def edit_slots(self, removed: Slot | None, added: Slot | None) -> tuple[Slot, ...]:
        """Return `slots` without `removed` and with `added`."""
        slots = [*self.slots, added] if added else list(self.slots)
        if removed:
            slots.remove(removed)
        return tuple(sorted(slots, key=_get_index))

    def apply_step(self, removed: Slot | None, added: Slot | None) -> None:
        """Make the worker work `added` instead of `removed`."""
        self._set_slots(self.edit_slots(removed, added))

    def _set_slots(self, slots: tuple[Slot, ...]) -> None:
        self.slots, self.future_slots = slots, [slot for slot in dict.fromkeys(slots) if not slot.started]
        self.objective, self._full_days = self._get_objective(slots), self._find_full_days()
        self._deltas: dict[tuple[Slot | None, Slot | None], Objective] = {}

    def _get_objective(self, slots: tuple[Slot, ...]) -> Objective:
        if (objective := self._objectives.get(slots)) is None:
            objective = self._objectives[slots] = self._evaluate_slots(slots)
        return objective

    @abstractmethod
    def _evaluate_slots(self, slots: tuple[Slot, ...]) -> Objective: ...

    @abstractmethod
    def _find_full_days(self) -> set[int]: ...


class StaffWorker(Worker):
    """The staff member of `evaluator`, who starts with their initial schedule."""

    def __init__(self, evaluator: StaffEvaluator) -> None:
        # A finding has no size. As soft rules, the hard rules give their units, which a search can reduce gradually.
        self._hard_indexes = {index for index, rule in evaluator.rules if rule.weight is None}
        rules = tuple(
            (index, replace(rule, weight=1 if "minutes" in rule.kind else BREACH_VIOLATION))
            if index in self._hard_indexes
            else (index, rule)
            for index, rule in evaluator.rules
        )
        self._evaluator = replace(evaluator, rules=rules, past_units={}, cache={})
        self._initial_slots, skills = frozenset(evaluator.initial_slots), evaluator.staff.skills
        blocked_slots = _find_unqualified_slots(skills, evaluator.timetable.future_slots)
        blocked_slots.update(*(restriction.slots for restriction in evaluator.restrictions))
        super().__init__(skills, evaluator.initial_slots, blocked_slots)

    def _evaluate_slots(self, slots: tuple[Slot, ...]) -> Objective:
        toggled_slots = tuple(sorted(self._initial_slots.symmetric_difference(slots), key=_get_index))
        result = self._evaluator.evaluate_schedule(toggled_slots)
        violation = sum(
            [item.cost for item in result.cost_items if item.rule and item.rule_index in self._hard_indexes]
        )
        return Objective(
            violation + BREACH_VIOLATION * len(result.findings), 0, result.cost - violation, len(result.changes)
        )

    def _find_full_days(self) -> set[int]:
        return {slot.day for slot in self.slots}


class AgencyWorker(Worker):
    """An `agency` with one of `slots` for each booking, which can be booked for some of `future_slots`."""

    def __init__(self, agency: Agency, slots: Sequence[Slot], future_slots: Sequence[Slot]) -> None:
        self._agency = agency
        blocked_slots = _find_unqualified_slots(agency.skills, future_slots) if agency.per_day else set(future_slots)
        super().__init__(agency.skills, slots, blocked_slots)

    def _evaluate_slots(self, slots: tuple[Slot, ...]) -> Objective:
        excess_count = sum([max(0, count - self._agency.per_day) for count in _count_by_day(slots).values()])
        breach_count = excess_count + sum([slot in self.blocked_slots for slot in slots])
        return Objective(BREACH_VIOLATION * breach_count, 0, self._agency.price * len(slots))

    def _find_full_days(self) -> set[int]:
        return {day for day, count in _count_by_day(self.slots).items() if count >= self._agency.per_day}


def _count_by_day(slots: Sequence[Slot]) -> Counter[int]:
    return Counter([slot.day for slot in slots])


def _find_unqualified_slots(skills: Sequence[str], slots: Sequence[Slot]) -> set[Slot]:
    return {slot for slot in slots if not all(skill in skills for skill in slot.demand.requires)}
