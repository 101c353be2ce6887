"""Search the neighbours of a proven reference, using only the verifier, for a roster that the model wrongly forbids."""

import random
from collections.abc import Iterator

from ..verifier.timetable import Slot
from ..world.features import list_features
from ..world.task import TaskKind
from .exploit_context import Edit, ExploitContext
from .trial import Trial

_MAX_ATTEMPTS = 6000
_MAX_CELLS_READ = 4_000_000  # over all attempts, which bounds the time for a large task


def search_neighbours(context: ExploitContext) -> Trial:
    """Return a failed trial if a move or a swap gives a valid roster that is better than the reference of `context`."""
    attempt_count, reference = 0, context.target.reference
    for edits in _generate_neighbours(context):
        attempt_count += 1
        if (measures := context.measure_roster(context.apply_edits(*edits))) and measures < reference:
            steps = "; ".join(
                f"{added or 'nobody'} for {removed or 'nobody'} on {slot}" for slot, removed, added in edits
            )
            detail = f"{steps} gives a valid roster with {measures}, against the proven {reference}"
            return Trial("neighbours", "moves_and_swaps", "failed", detail=detail)
    return Trial(
        "neighbours", "moves_and_swaps", "held" if attempt_count else "unconfirmed", None, f"{attempt_count} tried"
    )


def _generate_neighbours(context: ExploitContext) -> Iterator[list[Edit]]:
    """Yield the edits of every move and swap, or of a seeded sample of each if they exceed the budget."""
    rng, slot_by_staff_day = random.Random(context.task.id), context.slot_by_staff_day
    cells_per_attempt = len(context.staff) * context.task.days + len(context.slots)  # empty slots are read too
    budget = min(_MAX_ATTEMPTS, _MAX_CELLS_READ // cells_per_attempt)
    assignments = list(context.iterate_assignments())
    # With cover prices, a range or supernumerary staff, a better roster may have more or fewer people on a shift.
    has_free_headcount = not list_features(context.task).isdisjoint((TaskKind.PRICED, "max_count", "supernumerary"))
    positions: list[tuple[Slot, str | None]] = [
        *assignments,
        *(
            (slot, None)
            for slot in context.future_slots
            if has_free_headcount or len(context.get_workers(slot)) < slot.demand.count
        ),
    ]
    if has_free_headcount:
        for slot, worker_id in rng.sample(assignments, min(len(assignments), budget // 4)):
            yield [(slot, worker_id, None)]
    worker_ids = [*context.staff, *context.task.agencies]

    move_count = len(positions) * len(worker_ids)
    sampled_move_count = min(move_count, 3 * budget // 4)
    for index in rng.sample(range(move_count), sampled_move_count):
        (slot, removed_id), added_id = positions[index // len(worker_ids)], worker_ids[index % len(worker_ids)]
        current_slot = slot_by_staff_day.get((added_id, slot.day))
        if current_slot is None:
            yield [(slot, removed_id, added_id)]
        elif current_slot is not slot and not current_slot.started:
            yield [(slot, removed_id, added_id), (current_slot, added_id, removed_id)]

    swap_count = len(assignments) ** 2
    for index in rng.sample(range(swap_count), min(swap_count, 2 * (budget - sampled_move_count))):
        (first_slot, first_id), (second_slot, second_id) = (
            assignments[index // len(assignments)],
            assignments[index % len(assignments)],
        )
        if (
            first_slot.day < second_slot.day
            and (first_id, second_slot.day) not in slot_by_staff_day
            and (second_id, first_slot.day) not in slot_by_staff_day
        ):
            yield [(first_slot, first_id, second_id), (second_slot, second_id, first_id)]
