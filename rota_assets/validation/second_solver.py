"""Check the solver's proofs with the textbook model on HiGHS. A timeout never counts as agreement."""

from functools import partial

from ..textbook.highs_process import run_highs
from ..world.reference import Reference
from ..world.task import Task
from .trial import Trial

TIMEOUT_SECONDS = 30.0


def confirm_reference(task: Task, reference: Reference, timeout_seconds: float = TIMEOUT_SECONDS) -> Trial:
    """Return whether HiGHS confirms the OPTIMAL or INFEASIBLE `reference` of `task` within `timeout_seconds`."""
    build_trial = partial(Trial, "second_solver", reference.status.lower())
    verdict, signal_number = run_highs(task, reference, timeout_seconds)
    if verdict.contradiction:
        return build_trial("failed", detail=verdict.contradiction)
    if verdict.is_confirmed:
        return build_trial("held")
    progress = (
        "agrees on the reference, but not yet on the other rosters"
        if verdict.is_reference_confirmed
        else "proved nothing"
    )
    limit = f"before signal {signal_number} ended its process" if signal_number else f"in {timeout_seconds:g} s"
    return build_trial("unconfirmed", detail=f"HiGHS {progress} {limit}")
