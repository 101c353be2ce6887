"""Decide whether a solved task is as difficult as its level."""

from math import inf

from ..family import SeedMeasures

# The inclusive range of the local search's share of the saving, by level.
_SAVING_RANGES = {
    1: (1, 1),
    2: (1, 1),
    3: (0.7, 1),
    4: (0.3, 1),
    5: (0.1, 0.99),
    6: (-1, 0.85),
    7: (-1, 0.65),
    8: (-1, 0.5),
    9: (-inf, 0.45),
    10: (-inf, 0.3),
}
# The inclusive range of the reference's changes, for the level's own size and number of gaps.
_CHANGE_RANGES = {1: (0, 2), 2: (0, 7), 10: (85, inf)}
_MIN_DIRECT_RATIOS = {10: 1.25}  # of the direct fix's cost to the reference's


def compute_saving_share(measures: SeedMeasures, policy_name: str, start_cost: int | None) -> float:
    """Return the share of the saving from `start_cost` to the reference of `measures` that `policy_name` achieves.

    It is negative for a roster that costs more than `start_cost`, and minus infinity for one that fails a gate.
    """
    result, reference_cost = measures.policies[policy_name], measures.reference.cost
    if result is None:
        return -inf
    if result.cost <= reference_cost:
        return 1
    start_cost = start_cost or reference_cost
    return (start_cost - result.cost) / max(1, start_cost - reference_cost)


def matches_level(measures: SeedMeasures, level: int, *, limits_changes: bool) -> bool:
    """Return whether `measures` are in the ranges of `level`, which include the changes only if `limits_changes`."""
    min_share, max_share = _SAVING_RANGES[level]
    min_changes, max_changes = _CHANGE_RANGES.get(level, (0, inf))
    if limits_changes and not min_changes <= measures.reference.changes <= max_changes:
        return False
    if (measures.direct_cost or 0) < _MIN_DIRECT_RATIOS.get(level, 0) * measures.reference.cost:
        return False
    return min_share <= compute_saving_share(measures, "local_search", measures.direct_cost) <= max_share
