"""Check a reference record with the verifier that consumers use."""

from collections.abc import Iterator

import msgspec

from ..verifier.inspection import Inspection, Inspector
from ..verifier.scoring import score_episode
from ..verifier.truthful_episode import build_truthful_episode
from ..world.reference import Reference, Target
from ..world.roster import Measures, hash_roster
from ..world.score import Scoring
from ..world.task import TaskKind


def find_disagreements(inspector: Inspector, reference: Reference, scoring: Scoring) -> Iterator[str]:
    """Describe each way in which the verifier contradicts `reference`. Each one is a bug in the model or the verifier.

    `reference` has a roster for the task of `inspector`, and its episode is scored with the settings `scoring`.
    """
    kind, roster = inspector.task.kind, reference.roster or {}
    target = Target.from_row(msgspec.structs.asdict(reference))
    baseline = Measures(target.reference.open, reference.baseline_cost or 0, reference.baseline_changes or 0)

    claims = [("reference", reference.roster, target.reference)]
    if kind is not TaskKind.PRICED:
        claims.append(("baseline", reference.baseline_roster, baseline))
        if baseline < target.reference:
            yield f"the baseline, at {baseline}, is better than the reference, at {target.reference}"
    for label, claimed_roster, claimed_measures in claims:
        inspection = inspector.inspect_roster(claimed_roster)
        for finding in inspection.findings:
            yield f"the {label} breaks {finding.code}: {finding.message}"
        if isinstance(inspection, Inspection):
            if kind is TaskKind.PLAN and inspection.shortfalls:
                yield f"the {label} breaks coverage: {inspection.shortfalls[0]}."
            for name, actual, claimed in zip(Measures._fields, inspection.measures, claimed_measures, strict=True):
                if actual != claimed:
                    yield f"the {label}'s {name} is recorded as {claimed}, but the verifier finds {actual}"
    if reference.direct_roster is not None:
        yield from _check_direct_fix(inspector, reference)
    if hash_roster(roster) != reference.solution_hash:
        yield "the solution hash is not that of the roster"
    episode = build_truthful_episode(roster, inspector, target.reference.open)
    score = score_episode(msgspec.to_builtins(episode), inspector, target, scoring)
    if score.total != 1 or score.flags:
        yield f"the reference's own episode scores {score.total:g}, not 1"


def _check_direct_fix(inspector: Inspector, reference: Reference) -> Iterator[str]:
    """Its changes are not recorded, because tied direct fixes trade them against agency bookings."""
    inspection = inspector.inspect_roster(reference.direct_roster)
    for finding in inspection.findings:
        yield f"the direct fix breaks {finding.code}: {finding.message}"
    claimed = reference.open, reference.direct_cost
    if isinstance(inspection, Inspection) and (actual := inspection.measures[:2]) != claimed:
        yield f"the direct fix's open and cost are recorded as {claimed}, but the verifier finds {actual}"
