"""The diving heuristic of both searches: round variables and re-solve the LP until its solution is integral."""

from math import ceil, inf
from typing import NamedTuple, Protocol

from ..settings import DIVE_BATCH_SHARE
from .budget import Budget

_MAX_BATCH_SHARE = 0.5


class Child[Node](NamedTuple):
    """The result of a tentative rounding."""

    value: float  # of the LP; infinite if the LP was not solved
    node: Node


class DiveState[Node](Protocol):
    """The current node of a dive in one kind of LP."""

    def select_variables(self) -> list[int]:
        """Return the fractional variables to round, best first. An empty list ends the dive."""

    def compute_value_limit(self) -> float:
        """Return the highest LP value at which a child is accepted without backtracking."""

    def solve_child(self, variables: list[int], *, round_up: bool) -> Child[Node]:
        """Solve the LP of the current node with `variables` rounded up if `round_up` is set, and down otherwise."""

    def accept_child(self, child: Child[Node]) -> bool:
        """Make `child` the current node, and return whether the dive can continue."""


def run_dive[Node](state: DiveState[Node], budget: Budget) -> None:
    """Advance `state` until it has no variable to round or `budget` runs out.

    Each step rounds a batch of variables up. If the LP value then exceeds its limit, the step is repeated with a
    smaller batch. A single variable is rounded down instead if that gives a lower value.
    """
    step_time, max_batch_size = 0.0, inf
    while (variables := state.select_variables()) and budget.remaining:
        # As the budget runs out, the batches grow and backtracking stops, so that the dive finishes in time.
        batch_share = min(max(2 * step_time / budget.remaining, DIVE_BATCH_SHARE), _MAX_BATCH_SHARE)
        can_backtrack, start_time = batch_share < _MAX_BATCH_SHARE, budget.spent
        batch = variables[: ceil(min(len(variables) * batch_share, max_batch_size if can_backtrack else inf))]
        child = state.solve_child(batch, round_up=True)
        step_time = budget.spent - start_time
        if can_backtrack and child.value > state.compute_value_limit():
            if len(batch) > 1:
                max_batch_size = len(batch) / 3
                continue
            child = min(child, state.solve_child(batch, round_up=False), key=lambda candidate: candidate.value)
        if not state.accept_child(child):
            break
        max_batch_size *= 2
