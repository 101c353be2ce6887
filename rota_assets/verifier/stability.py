"""The stability check: whether a roster's savings justify its number of changes."""

from ..world.reference import Target
from ..world.roster import Measures
from ..world.score import CheckScore, Finding
from .cost import compute_gap_closed
from .findings import FULL_SCORE, format_count

_MIN_CHANGE_SCALE = 4  # the minimum number of excess changes that loses the whole check


def check_stability(measures: Measures, target: Target) -> CheckScore:
    """Score the changes in `measures` against an allowance between the baseline's and the reference's in `target`."""
    reference_changes, baseline_changes = target.reference.changes, target.baseline_changes or 0
    allowance = baseline_changes + compute_gap_closed(measures, target) * (reference_changes - baseline_changes)
    if measures.changes <= allowance + 1e-9:
        return FULL_SCORE
    loss = min(1.0, (measures.changes - allowance) / max(reference_changes, _MIN_CHANGE_SCALE))
    message = (
        f"The roster makes {format_count(measures.changes, 'change')}, but its savings justify only "
        f"{round(allowance, 1):g} (the quick fix makes {baseline_changes}, and the cheapest repair "
        f"{reference_changes})."
    )
    return CheckScore(1 - loss, (Finding("needless_changes", message, loss),))
