"""The local-search policy: improve the greedy roster by moves and swaps, until none of them improves it."""

from collections.abc import Iterator
from itertools import chain

from ..verifier.inspection import Inspector
from ..verifier.timetable import Slot
from ..world.roster import Roster
from .cover import Cover
from .greedy import build_greedy_state, generate_additions
from .objective import ZERO, Edit, Step
from .search_state import SearchState
from .workers import AgencyWorker

# Bounds the time and memory of a very large task. A search of 24 people and 28 days ends far below it.
MAX_EVALUATION_COUNT = 500_000


def run_local_search(inspector: Inspector) -> Roster:
    """Return a local optimum for the task of `inspector`, which is no worse than the greedy roster.

    An edit adds or removes an assignment, gives it to another worker, moves a worker to another shift on any date, or
    swaps the shifts of two workers on any dates. To fill an open place or to replace an agency booking, it may also
    move a worker there, and give the shift that they leave to a third.
    """
    state = build_greedy_state(inspector)
    is_improved = True
    while is_improved:
        is_improved = False
        for edits in _generate_neighborhoods(state, inspector.timetable.future_slots):
            if sum([worker.evaluation_count for worker in state.workers.values()]) > MAX_EVALUATION_COUNT:
                return state.build_roster()
            is_improved |= state.apply_best_edit(edits)
    return state.build_roster()


def _generate_neighborhoods(state: SearchState, future_slots: list[Slot]) -> Iterator[Iterator[Edit]]:
    """Yield the edits for each deficient cover, and for each worker whose objective an edit could reduce."""
    for cover in state.covers:
        if cover.is_deficient:
            yield chain(generate_additions(state, cover), _generate_fills(state, cover))
    for worker_id, worker in state.workers.items():
        if worker.objective != ZERO or state.group_objective != ZERO:
            spare_slots = [slot for slot in future_slots if state.has_room(slot)]
            yield ((Step(worker_id, None, slot),) for slot in spare_slots if worker.can_add(slot))
            if worker.objective.violation or worker.objective.cost:
                yield _generate_takeovers(state, worker_id)
            for slot in worker.future_slots:
                if slot in worker.future_slots:  # the previous edit may have removed it
                    yield _generate_departures(state, worker_id, slot, spare_slots)


def _generate_takeovers(state: SearchState, worker_id: str) -> Iterator[Edit]:
    """Yield the edits in which `worker_id` gains by taking another worker's slot, as by completing a weekend."""
    worker = state.workers[worker_id]
    for other_id, other in state.workers.items():
        for slot in other.future_slots if other is not worker and other.objective == ZERO else ():
            if worker.can_add(slot) and worker.compute_delta(None, slot) < ZERO:
                yield Step(worker_id, None, slot), Step(other_id, slot, None)


def _generate_departures(state: SearchState, worker_id: str, slot: Slot, spare_slots: list[Slot]) -> Iterator[Edit]:
    """Yield the edits that take `worker_id` off `slot`. `spare_slots` have room for another worker."""
    worker, removal = state.workers[worker_id], Step(worker_id, slot, None)
    yield (removal,)
    for added in spare_slots:
        if worker.can_add(added, slot):
            yield (Step(worker_id, slot, added),)
    for other_id, other in state.workers.items():
        if other is not worker and other.can_add(slot):
            yield removal, Step(other_id, None, slot)
    yield from _generate_swaps(state, worker_id, slot)
    if isinstance(worker, AgencyWorker):
        for move in _generate_moves(state, slot):
            if move.worker_id != worker_id:
                yield from ((removal, move, step) for step in _generate_backfills(state, move, worker_id))


def _generate_swaps(state: SearchState, worker_id: str, slot: Slot) -> Iterator[Edit]:
    """Yield the swaps of `slot` of `worker_id` that could reduce the objective of the workers.

    The first step is shared by all partners on one slot, so it is evaluated first.
    """
    worker = state.workers[worker_id]
    for other_id, other in state.workers.items():
        if other is worker or slot in other.blocked_slots:
            continue
        max_gain = other.objective.add_terms(state.group_objective)
        for other_slot in other.future_slots:
            if (
                worker.can_add(other_slot, slot)
                and other.can_add(slot, other_slot)
                and worker.compute_delta(slot, other_slot) < max_gain
            ):
                yield Step(worker_id, slot, other_slot), Step(other_id, other_slot, slot)


def _generate_fills(state: SearchState, cover: Cover) -> Iterator[Edit]:
    """Yield the edits that move a worker to `cover`, with and without another worker for the slot that they leave."""
    for slot in cover.slots:
        occupants = [(worker_id, worker) for worker_id, worker in state.workers.items() if slot in worker.future_slots]
        for move in _generate_moves(state, slot):
            yield (move,)
            yield from ((move, step) for step in _generate_backfills(state, move, None))
            for worker_id, worker in () if state.has_room(slot) else occupants:
                if worker_id != move.worker_id and move.removed and worker.can_add(move.removed, slot):
                    yield move, Step(worker_id, slot, move.removed)


def _generate_moves(state: SearchState, slot: Slot) -> Iterator[Step]:
    """Yield each step in which a worker leaves one of their slots for `slot`. In a repair, it must break no rule."""
    may_violate = not state.is_repair
    for worker_id, worker in state.workers.items():
        for removed in () if slot in worker.blocked_slots else worker.future_slots:
            if worker.can_add(slot, removed) and (may_violate or worker.compute_delta(removed, slot).violation <= 0):
                yield Step(worker_id, removed, slot)


def _generate_backfills(state: SearchState, move: Step, excluded_id: str | None) -> Iterator[Step]:
    """Yield each step in which a worker other than `excluded_id` validly takes the slot that `move` leaves."""
    if slot := move.removed:
        for worker_id, worker in state.workers.items():
            is_free = worker_id not in (move.worker_id, excluded_id) and worker.can_add(slot)
            if is_free and worker.compute_delta(None, slot).violation <= 0:
                yield Step(worker_id, None, slot)
