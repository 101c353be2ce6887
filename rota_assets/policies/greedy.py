"""The greedy policy: remove the assignments that break a rule, then give each open place to its cheapest worker."""

from collections.abc import Iterator

from ..verifier.inspection import Inspector
from ..world.roster import Roster
from .cover import Cover
from .objective import Edit, Step
from .search_state import SearchState


def run_greedy(inspector: Inspector) -> Roster:
    """Return the greedy roster for the task of `inspector`. It may fail a gate."""
    return build_greedy_state(inspector).build_roster()


def build_greedy_state(inspector: Inspector) -> SearchState:
    """Return the state that holds the greedy roster for the task of `inspector`."""
    state = SearchState(inspector)
    while state.apply_best_edit(_generate_removals(state)):
        pass
    covers = [cover for cover in state.covers if cover.is_deficient]
    if state.is_repair:  # a plan is filled by date, so that runs can be continued
        covers.sort(key=lambda cover: _count_candidates(state, cover))
    for cover in covers:
        while cover.is_deficient and state.apply_best_edit(generate_additions(state, cover)):
            pass
    return state


def _generate_removals(state: SearchState) -> Iterator[Edit]:
    for worker_id, worker in state.workers.items():
        for slot in worker.future_slots:
            if worker.objective.violation or state.group_objective.violation or state.is_overstaffed(slot):
                yield (Step(worker_id, slot, None),)


def generate_additions(state: SearchState, cover: Cover) -> Iterator[Edit]:
    """Yield each way in `state` for a free worker to join `cover`, in place of another worker if it is full."""
    for slot in cover.slots:
        additions = [Step(worker_id, None, slot) for worker_id, worker in state.workers.items() if worker.can_add(slot)]
        if state.has_room(slot):
            yield from ((addition,) for addition in additions)
            continue
        for worker_id, worker in state.workers.items():
            if slot in worker.future_slots:
                removal = Step(worker_id, slot, None)
                yield from ((addition, removal) for addition in additions if addition.worker_id != worker_id)


def _count_candidates(state: SearchState, cover: Cover) -> int:
    return sum(
        worker.can_add(slot) and worker.compute_delta(None, slot).violation <= 0
        for slot in cover.slots
        for worker in state.workers.values()
    )
