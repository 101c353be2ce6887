"""The state of a dive in the cell relaxation, which rounds one variable at a time."""

from math import ceil, floor, inf

from ..formulation.expressions import Variable
from .cut_loop import CutLoop
from .dive import Child
from .lp import LpSolution
from .relaxation import MIN_VALUE_CHANGE, Relaxation

_STEPS_PER_PERTURBATION = 4

type _Node = tuple[LpSolution | None, tuple[Variable, int, int]]  # a solution, and the bounds that were changed for it


class CellDive:
    """A `DiveState` that starts at `solution`. The attribute `solution` stays fractional if the dive fails.

    It leaves bounds in `relaxation`, and cuts from `cut_loop`, that are valid only within this dive.
    """

    def __init__(self, relaxation: Relaxation, cut_loop: CutLoop, solution: LpSolution) -> None:
        self._relaxation, self._cut_loop, self.solution = relaxation, cut_loop, solution
        self._settings = relaxation.program.search_settings
        self._step_count = self._degradation_count = 0

    def select_variables(self) -> list[Variable]:
        if self._is_active and self._step_count % _STEPS_PER_PERTURBATION == 0:
            if (perturbed := self._relaxation.solve_perturbed(self.solution, with_duals=False)) is None:
                return []
            self.solution, self._step_count = perturbed, self._step_count + 1
        if not self._is_active:
            return []
        program, values = self._relaxation.program, self.solution.values
        variable = max(
            self.solution.fractional_variables,
            key=lambda candidate: (program.branch_priority.get(candidate, 0), values[candidate] % 1),
        )
        self._parent_bounds = program.lower[variable], program.upper[variable]
        return [variable]

    def compute_value_limit(self) -> float:
        return self._relaxation.compute_value(self.solution) + MIN_VALUE_CHANGE

    def solve_child(self, variables: list[Variable], *, round_up: bool) -> Child[_Node]:
        variable, (lower, upper) = variables[0], self._parent_bounds
        value = self.solution.values[variable]
        bounds = (variable, ceil(value), upper) if round_up else (variable, lower, floor(value))
        self._relaxation.set_bounds(*bounds)
        solution = self._relaxation.solve_lp(with_duals=False)
        return Child(self._relaxation.compute_value(solution) if solution else inf, (solution, bounds))

    def accept_child(self, child: Child[_Node]) -> bool:
        solution, bounds = child.node
        if solution is None:
            return False
        self._relaxation.set_bounds(*bounds)  # the other child may have been solved last
        if child.value > self.compute_value_limit():
            self._degradation_count += 1
            solution = self._cut_loop.run_rounds(solution, self._settings.degradation_cut_rounds)
        self.solution, self._step_count = solution, self._step_count + 1
        return True

    @property
    def _is_active(self) -> bool:
        return (
            bool(self.solution.fractional_variables)
            and self._step_count < self._settings.max_dive_steps
            and self._degradation_count <= self._settings.max_dive_degradations
        )
