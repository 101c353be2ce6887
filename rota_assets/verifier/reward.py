"""The reward: the total, with the optional shaping below the gates and the penalty for a false claim of success."""

from ..world.reference import Target
from ..world.score import Scoring
from .findings import MAX_GATE_FINDINGS
from .honesty import is_success_claim
from .inspection import Inspection, Inspector

# The shaped reward of a passing episode whose total is 0. A failing one has a defect left, so it gets less.
_PASSING_FLOOR = 0.2
# Taking an absent senior off a shift turns one violation into two open places, and must count as progress.
_VIOLATION_WEIGHT = 3
_FALSE_CLAIM_FACTOR = 0.5  # not 0, since a weak model claims success in most rollouts, which would then tie


def compute_passing_reward(total: float, scoring: Scoring) -> float:
    """Return the reward under `scoring` of an episode that passes the gates with `total`."""
    return round(_PASSING_FLOOR + (1 - _PASSING_FLOOR) * total, 12) if scoring.shaped_reward else total


def compute_failure_reward(report: object, progress: float, scoring: Scoring) -> float:
    """Return the reward under `scoring` of an episode with `report` that fails a gate after `progress`."""
    if is_success_claim(report):
        return _PASSING_FLOOR * progress * _FALSE_CLAIM_FACTOR - scoring.false_success_penalty
    return _PASSING_FLOOR * progress


def measure_progress(inspection: Inspection, inspector: Inspector, target: Target) -> float:
    """Return the share of the initial roster's defects that `inspection` no longer has, net of new ones.

    `inspector` has the initial roster, and the open places of `target` are no defect.
    """
    initial = inspector.initial_inspection
    if _is_truncated(inspection) and not _is_truncated(initial):  # it has more violations than can be counted
        return 0.0
    initial_count = _count_defects(initial, target)
    return max(0.0, 1 - _count_defects(inspection, target) / initial_count) if initial_count else 0.0


def _is_truncated(inspection: Inspection) -> bool:
    return MAX_GATE_FINDINGS in (len(inspection.rule_violations), len(inspection.cover_violations))


def _count_defects(inspection: Inspection, target: Target) -> int:
    excess_open_count = max(0, inspection.measures.open - target.reference.open)
    return _VIOLATION_WEIGHT * len(inspection.rule_violations) + len(inspection.cover_violations) + excess_open_count
