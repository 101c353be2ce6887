"""Pseudocost branching: prefer variables whose earlier branches, or those of their owner, raised the LP value most."""

import numpy as np

from ...settings import BRANCH_AND_PRICE
from .arrays import FloatArray, build_dense_vector
from .column_generation import TOLERANCE
from .decomposition import DecomposedProgram

_MIN_PSEUDOCOST = 1e-3


class PseudocostBranching:
    """Selects the branching variables for `problem`."""

    def __init__(self, problem: DecomposedProgram) -> None:
        settings, master_costs = BRANCH_AND_PRICE, abs(problem.costs[problem.master_variables])
        priorities = build_dense_vector(problem.program.branch_priority, len(problem.upper), np.float64)
        # Patterns that differ only in auxiliary variables, such as the position of a weekly rest, are equivalent.
        self._is_auxiliary = priorities < 0
        # The pseudocost of a variable without samples, as a multiple of its owner's mean pseudocost.
        priority_weight = settings.priced_priority_weight if master_costs.any() else settings.priority_weight
        self._prior_factors = 1 + priority_weight * priorities.clip(0)
        self._prior_factors[problem.master_variables] = (
            _MIN_PSEUDOCOST + settings.master_variable_weight * master_costs / problem.max_cost
        )
        self._owners = problem.variable_owners + 1
        self._gains, self._sample_counts = np.zeros((2, 2, len(priorities)))  # by direction (down, up) and variable

    def record_gain(self, variable: int, is_up: bool, unit_gain: float) -> None:
        """Record that moving `variable` (up if `is_up`) raised the LP value by `unit_gain` per unit."""
        self._gains[int(is_up), variable] += max(unit_gain, 0)
        self._sample_counts[int(is_up), variable] += 1

    def is_integral(self, values: FloatArray) -> bool:
        """Return whether `values` is integral in all variables except the auxiliary ones."""
        return bool((self._is_auxiliary | (abs(values - np.rint(values)) < TOLERANCE)).all())

    def select_variable(self, values: FloatArray) -> int | None:
        """Return the variable with the best product score that is fractional in `values`, or None if none is."""
        distances = abs(values - np.rint(values))
        if not len(candidates := np.flatnonzero(distances >= TOLERANCE)):
            return None
        down, up = (self._gains + self._estimate_pseudocosts()) / (self._sample_counts + 1)
        return int(candidates[(distances * (1 - distances) * down * up * ~self._is_auxiliary)[candidates].argmax()])

    def _estimate_pseudocosts(self) -> FloatArray:
        """Few variables have samples, but the gains of one person's variables correlate, so they serve as the prior."""
        gains, counts, prior_count = self._gains.sum(0), self._sample_counts.sum(0), BRANCH_AND_PRICE.prior_sample_count
        mean = _MIN_PSEUDOCOST + gains.sum() / (counts.sum() + 1)
        owner_means = (np.bincount(self._owners, gains) + prior_count * mean) / (
            np.bincount(self._owners, counts) + prior_count
        )
        return np.asarray((gains + owner_means[self._owners] * self._prior_factors) / (counts + 1))
