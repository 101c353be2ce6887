"""The cost check: how much of the possible saving a roster achieves."""

from ..world.reference import Target
from ..world.roster import Measures
from ..world.score import CheckScore, Finding
from .findings import FULL_SCORE
from .inspection import Inspection

DIRECT_FIX_SCORE = 0.25


def compute_gap_closed(measures: Measures, target: Target) -> float:
    """Return the share of the cost gap from the baseline to the reference of `target` that `measures` closes."""
    reference_cost, baseline_cost = target.reference.cost, target.baseline_cost
    if measures.cost <= reference_cost or measures < target.reference:
        return 1.0
    if baseline_cost is None or baseline_cost <= reference_cost:
        return 0.0
    return max(0.0, (baseline_cost - measures.cost) / (baseline_cost - reference_cost))


def has_tiers(target: Target) -> bool:
    """Return whether the direct fix of `target` costs strictly between the reference and the baseline."""
    return target.reference.cost < (target.direct_cost or 0) < (target.baseline_cost or 0)


def _compute_tiered_score(cost: int, reference_cost: int, direct_cost: int, baseline_cost: int) -> float:
    if cost <= direct_cost:
        return 1 - (1 - DIRECT_FIX_SCORE) * (cost - reference_cost) / (direct_cost - reference_cost)
    return max(0.0, DIRECT_FIX_SCORE * (baseline_cost - cost) / (baseline_cost - direct_cost))


def check_cost(inspection: Inspection, target: Target, method: str) -> CheckScore:
    """Score the cost of `inspection` against `target` by `method`, which is "tiered", "gap" or "ratio"."""
    measures = inspection.measures
    score, reference_cost = compute_gap_closed(measures, target), target.reference.cost
    if score == 1:
        return FULL_SCORE
    message = (
        f"The roster costs {measures.cost}, which is {measures.cost - reference_cost} more than the reference's "
        f"{reference_cost}"
    )
    if method == "ratio":
        score = reference_cost / measures.cost
    elif method == "tiered" and has_tiers(target):
        direct_cost, baseline_cost = target.direct_cost or 0, target.baseline_cost or 0
        score = _compute_tiered_score(measures.cost, reference_cost, direct_cost, baseline_cost)
        message += (
            f"; the marks for cost fall to {DIRECT_FIX_SCORE:.0%} at the direct fix's {direct_cost}, "
            f"and run out at the baseline's {baseline_cost}"
        )
    else:
        message += f"; the marks for cost run out at the baseline's {target.baseline_cost}"
    items = ", ".join([f"{item.cost} for {item.label}" for item in inspection.cost_items])
    return CheckScore(score, (Finding("dearer_than_reference", f"{message}. It pays {items}.", 1 - score),))
