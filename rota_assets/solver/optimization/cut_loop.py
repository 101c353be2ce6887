"""The cutting-plane loop, which raises the relaxation's bound and often reaches an integral solution."""

from functools import cached_property

from ..formulation.expressions import ALWAYS, Variable
from ..formulation.program import Row
from .cuts import separate_cut
from .lp import LpSolution
from .relaxation import MIN_VALUE_CHANGE, PERTURBATION, Relaxation

_UNPERTURBED_ROUNDS = 2  # the first cuts move the solution far, so a perturbation towards it would not help
_MAX_STALLED_ROUNDS = 3
_PROGRESS_SHARE = 0.8  # a round also makes progress if it leaves less than this share of the fractional variables


class CutLoop:
    """Adds cuts to `relaxation`. Each is valid within the bounds that the relaxation has when it is separated."""

    def __init__(self, relaxation: Relaxation) -> None:
        self._relaxation, self._round_count = relaxation, 0

    def run_rounds(
        self, solution: LpSolution, max_rounds: int, global_rounds: int = 0, budget_share: float = 1
    ) -> LpSolution:
        """Separate cuts and re-solve the LP repeatedly, and return the last solution.

        Parameters
        ----------
        solution
            The current solution of the relaxation.
        max_rounds
            The maximum number of rounds.
        global_rounds
            How many rounds may separate over all rows, which is slow, after the ordinary cuts have stalled.
        budget_share
            No round starts once the relaxation has spent this share of its budget.
        """
        relaxation, budget = self._relaxation, self._relaxation.budget
        best_value, fractional_count = relaxation.compute_value(solution), len(solution.fractional_variables)
        stalled_rounds = 0
        for _ in range(max_rounds):
            self._round_count += 1
            if solution.fractional_variables and self._round_count > _UNPERTURBED_ROUNDS:
                solution = relaxation.solve_perturbed(solution) or solution
            if (
                not solution.fractional_variables
                or budget.spent > budget_share * budget.limit
                or (stalled_rounds >= _MAX_STALLED_ROUNDS and not global_rounds)
            ):
                break
            cuts = self._separate_local_cuts(solution) + self._separate_binding_rows(solution)
            if global_rounds and (not cuts or stalled_rounds >= _MAX_STALLED_ROUNDS):
                global_rounds, stalled_rounds = global_rounds - 1, 0
                cuts += separate_cut(relaxation.program, range(len(relaxation.program.rows)), solution, budget)
            if not cuts:
                break
            relaxation.add_rows(cuts)
            # Dual values are needed only if the next round does not start with a perturbed solve.
            if (next_solution := relaxation.solve_lp(with_duals=self._round_count < _UNPERTURBED_ROUNDS)) is None:
                break
            solution, stalled_rounds = next_solution, stalled_rounds + 1
            value, count = relaxation.compute_value(solution), len(solution.fractional_variables)
            if value > best_value + MIN_VALUE_CHANGE or count < _PROGRESS_SHARE * fractional_count:
                best_value, fractional_count, stalled_rounds = value, count, 0
        return solution

    def _separate_binding_rows(self, solution: LpSolution) -> list[Row]:
        """Separate one cut over the equations and the rows whose dual value exceeds the perturbation's effect."""
        program, duals = self._relaxation.program, solution.duals
        first_equation = 0 if program.search_settings.uses_local_cuts else program.local_row_count
        row_indices = (
            index
            for index, row in enumerate(program.rows)
            if (row.lower == row.upper and index >= first_equation) or abs(duals.get(index, 0)) > 5 * PERTURBATION
        )
        return separate_cut(program, row_indices, solution, self._relaxation.budget)

    def _separate_local_cuts(self, solution: LpSolution) -> list[Row]:
        """Separate one cut over the rows of each person who has a fractional variable."""
        program = self._relaxation.program
        cuts: list[Row] = []
        if program.search_settings.uses_local_cuts:
            components, component_rows = self._components
            fractional_components = {components[variable] for variable in solution.fractional_variables}
            for component in sorted(fractional_components & component_rows.keys()):
                for cut in separate_cut(program, component_rows[component], solution, self._relaxation.budget):
                    component_rows[component].append(len(program.rows) + len(cuts))
                    cuts.append(cut)
        return cuts

    @cached_property
    def _components(self) -> tuple[list[Variable], dict[Variable, list[int]]]:
        """The component of each variable, and the row indices of each component.

        The variables that local rows connect belong to one person. Union-find names each component after one of them.
        """
        program = self._relaxation.program
        parents = list(range(len(program.upper)))

        def find_root(variable: Variable) -> Variable:
            while parents[variable] != variable:
                parents[variable] = parents[parents[variable]]
                variable = parents[variable]
            return variable

        row_roots = {}
        for index, row in enumerate(program.rows[: program.local_row_count]):
            if roots := {
                find_root(parent) for parent in set(map(parents.__getitem__, row.variables)) if parent > ALWAYS
            }:
                row_roots[index] = min_root = min(roots)
                for root in roots:
                    parents[root] = min_root
        components = list(map(find_root, range(len(parents))))
        component_rows: dict[Variable, list[int]] = {}
        for index, root in row_roots.items():
            component_rows.setdefault(components[root], []).append(index)
        return components, component_rows
