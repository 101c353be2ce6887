"""Merge the records of two solves of one task, because more effort does not always give a better roster."""

from operator import attrgetter

from msgspec.structs import replace

from ..world.reference import Reference
from ..world.task import Task
from .formulation.model import Model
from .ranking import Candidate, Role, compute_levels, select_candidate, store_candidate

_PROOF_GETTERS = {
    Role.REFERENCE: attrgetter("status", "proved_by"),
    Role.BASELINE: attrgetter("baseline_status", "baseline_proved_by"),
    Role.DIRECT_FIX: attrgetter("direct_status", "direct_proved_by"),
}


def merge_records(task: Task, first: Reference, retry: Reference) -> Reference:
    """Return one record with the best roster for each role, the tightest bounds and every proof.

    Parameters
    ----------
    task
        The task that both records belong to.
    first
        The record of the first solve.
    retry
        The record of the second solve, whose solver settings the result keeps.
    """
    merged = replace(retry, deterministic_time=first.deterministic_time + retry.deterministic_time)
    if first.roster is None:
        return merged
    if retry.status == "INFEASIBLE":
        raise RuntimeError(f"task {task.id}: the retry reports INFEASIBLE, but the first solve found a roster")

    records = [record for record in (retry, first) if record.roster is not None]
    model = Model(task)  # a record does not hold every level of its rosters
    candidates = [
        Candidate(compute_levels(model, model.encode_roster(roster)), roster)
        for record in records
        for roster in (record.roster, record.baseline_roster, record.direct_roster)
        if roster is not None
    ]
    for role, get_proof in _PROOF_GETTERS.items():
        if proofs := [proof for proof in map(get_proof, records) if proof[0]]:
            status, proved_by = next((proof for proof in proofs if proof[0] == "OPTIMAL"), proofs[0])
            merged = store_candidate(merged, role, select_candidate(task.kind, role, candidates), status, proved_by)
    return replace(
        merged,
        best_objective_bound=max(record.best_objective_bound or 0 for record in records),
        open_bound=max(record.open_bound or 0 for record in records),
    )
