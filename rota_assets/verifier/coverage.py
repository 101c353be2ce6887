"""The coverage check: the staffing of each future shift and period against its demand."""

from collections.abc import Iterator, Sequence
from operator import attrgetter

from msgspec import Struct

from ..world.score import Finding
from ..world.task import Agency, CoverPrices, Staff, Task
from .findings import build_gate_finding, format_count
from .timetable import Slot, Timetable, WorkersBySlot

_get_order = attrgetter("day", "index")


class Shortfall(Struct, frozen=True):
    """The number of workers, and of holders of each skill, that `slot` lacks."""

    slot: Slot
    missing_staff_count: int
    missing_skill_counts: dict[str, int]

    @property
    def open_count(self) -> int:
        """What the slot adds to the roster's `open` measure."""
        return self.missing_staff_count + sum(self.missing_skill_counts.values())

    def __str__(self) -> str:
        count = self.missing_staff_count
        parts = [f"{count} {'person' if count == 1 else 'people'}"] if count else []
        parts += [f"{number} with the skill {skill}" for skill, number in self.missing_skill_counts.items()]
        return f"The {self.slot.shift} shift on {self.slot.date} lacks {' and '.join(parts)}"


class CoverPenalty(Struct, frozen=True):
    """The `cost` of staffing `slot` `under` or `over` its demand by those counts, in a priced task."""

    slot: Slot
    under: int
    over: int
    cost: int


class _SkillRequirement(Struct, frozen=True, gc=False):
    slot: Slot
    skill: str
    min_count: int
    holder_ids: set[str]


class CoverageChecker:
    """Compares rosters with the demand of `task` on the future slots and periods of `timetable`.

    `initial_workers` is the initial roster. The other methods take the `workers` that `list_counted_workers` returns.
    """

    def __init__(self, task: Task, timetable: Timetable, initial_workers: WorkersBySlot) -> None:
        self._period_members = timetable.period_members
        self._supernumerary_ids = {person.id for person in task.staff if person.supernumerary}
        self._future_slots = timetable.future_slots
        if task.periods:
            future_periods = [slot for slot in timetable.period_members if not slot.started]
            self._future_slots = sorted(timetable.future_slots + future_periods, key=attrgetter("day"))
        self._capacities = [slot.demand.capacity for slot in self._future_slots]
        if task.periods and task.repair:
            # Nobody can be taken off a started shift, so its workers alone do not overstaff a period.
            started = self.list_counted_workers(
                [ids if slot.started else () for slot, ids in zip(timetable.slots, initial_workers, strict=True)]
            )
            self._capacities = [max(slot.demand.capacity, len(started[slot.index])) for slot in self._future_slots]
        self._slots_with_minimum = [slot for slot in self._future_slots if slot.demand.min_count]

        holder_ids: dict[str, set[str]] = {skill: set() for row in task.demand for skill in row.at_least}
        workers: list[Staff | Agency] = [*task.staff, *task.agencies.values()]
        for worker in workers:
            for skill in worker.skills:
                if skill in holder_ids:
                    holder_ids[skill].add(worker.id)
        self._requirements = [
            _SkillRequirement(slot, skill, min_count, holder_ids[skill])
            for slot in self._future_slots
            for skill, min_count in slot.demand.at_least.items()
        ]

    def list_counted_workers(self, workers: WorkersBySlot) -> WorkersBySlot:
        """Return `workers` without supernumerary staff, followed by the workers of each period."""
        if excluded_ids := self._supernumerary_ids:
            workers = [
                ids if excluded_ids.isdisjoint(ids) else [name for name in ids if name not in excluded_ids]
                for ids in workers
            ]
        if not self._period_members:
            return workers
        return workers + [
            [name for slot in members for name in workers[slot.index]] for members in self._period_members.values()
        ]

    def find_shortfalls(self, workers: WorkersBySlot) -> list[Shortfall]:
        """Return the slots whose demand `workers` does not meet, in order."""
        missing_skills: dict[Slot, dict[str, int]] = {
            slot: {} for slot in self._future_slots if len(workers[slot.index]) < slot.demand.count
        }
        for required in self._requirements:
            if required.min_count > 1 or required.holder_ids.isdisjoint(workers[required.slot.index]):
                holders = [worker_id for worker_id in workers[required.slot.index] if worker_id in required.holder_ids]
                if (missing_count := required.min_count - len(holders)) > 0:
                    missing_skills.setdefault(required.slot, {})[required.skill] = missing_count
        return [
            Shortfall(slot, max(0, slot.demand.count - len(workers[slot.index])), missing_skills[slot])
            for slot in sorted(missing_skills, key=_get_order)
        ]

    def compute_penalties(self, workers: WorkersBySlot, prices: CoverPrices) -> Iterator[CoverPenalty]:
        """Yield a penalty for each slot that `workers` under- or overstaffs, with `prices` as the default prices."""
        open_counts = {shortfall.slot: shortfall.open_count for shortfall in self.find_shortfalls(workers)}
        for slot, capacity in zip(self._future_slots, self._capacities, strict=True):
            demand = slot.demand
            under, over = open_counts.get(slot, 0), max(0, len(workers[slot.index]) - capacity)
            if under or over:
                under_price = prices.under if demand.under_price is None else demand.under_price
                over_price = prices.over if demand.over_price is None else demand.over_price
                yield CoverPenalty(slot, under, over, under * under_price + over * over_price)

    def check_overstaffing(self, workers: WorkersBySlot) -> Iterator[Finding]:
        """Yield a finding for each slot that has more `workers` than its demand allows."""
        for slot, capacity in zip(self._future_slots, self._capacities, strict=True):
            if len(workers[slot.index]) > capacity:
                limit = f"needs only {capacity}" if capacity == slot.demand.count else f"allows only {capacity}"
                message = f"The {slot.shift} shift on {slot.date} has {len(workers[slot.index])} on it, but {limit}."
                yield build_gate_finding("overstaffed", message, None, slot.date, slot.shift)

    def check_minimums(self, workers: WorkersBySlot) -> Iterator[Finding]:
        """Yield a finding for each slot that has fewer `workers` than its demand's `min_count`."""
        for slot in self._slots_with_minimum:
            if len(workers[slot.index]) < slot.demand.min_count:
                message = (
                    f"The {slot.shift} shift on {slot.date} has {len(workers[slot.index])} on it, "
                    f"but needs at least {slot.demand.min_count}."
                )
                yield build_gate_finding("below_minimum", message, None, slot.date, slot.shift)


def check_open_count(shortfalls: Sequence[Shortfall], open_count: int, max_open_count: int) -> Iterator[Finding]:
    """Yield a finding for each of `shortfalls` if their total, `open_count`, exceeds `max_open_count`."""
    if open_count > max_open_count:
        total = f"{format_count(open_count, 'open place')} in all, where {max_open_count or 'none'} need stay open"
        for shortfall in shortfalls:
            message = f"{shortfall}; that makes {total}."
            yield build_gate_finding("open_place", message, None, shortfall.slot.date, shortfall.slot.shift)
