"""The LP relaxation of a program over single cells, with a cost perturbation against degeneracy."""

from dataclasses import replace
from functools import cached_property

from ..formulation.expressions import Expression, Variable
from ..formulation.program import Program, Row
from ..settings import CELL_PIVOT_RULE
from .budget import Budget
from .lp import LinearProgram, LpSolution

PERTURBATION = 0.01
MIN_VALUE_CHANGE = 0.5  # costs are integers, so a smaller change of the LP value is attributed to the perturbation
_GOLDEN_RATIO_FRACTION = 0.6180339887  # spreads the perturbations evenly, so that no two are equal

# Deterministic time per row and per column, on CP-SAT's scale.
_TIME_PER_SOLVE = 1e-6
_TIME_PER_ITERATION = 6e-9


class Relaxation:
    """The relaxation of `program` under `objective`, whose solves are charged to `budget`.

    The attribute `program` is a copy that includes the added rows and the changed bounds.
    """

    def __init__(self, program: Program, objective: Expression, budget: Budget) -> None:
        self.program = replace(program, lower=list(program.lower), upper=list(program.upper))
        self._constant, self.budget = objective.constant, budget
        self._is_perturbed = self._is_warm = False
        self._costs: list[float] = [objective.terms.get(variable, 0.0) for variable in range(len(program.upper))]
        self._lp = LinearProgram()
        self._lp.add_columns(self._costs, program.lower, program.upper)
        self._lp.add_rows(program.rows)

    def solve_lp(self, *, with_duals: bool = True, use_dual_simplex: bool = True) -> LpSolution | None:
        """Return an optimal solution, or None if the LP is infeasible, the budget runs out or Glop fails.

        `with_duals` requests the dual values. `use_dual_simplex` suits new rows and bounds, but not new costs.
        """
        size = self._lp.row_count + self._lp.column_count
        was_warm, self._is_warm = self._is_warm, True
        return self._lp.solve_simplex(
            self.budget,
            size * _TIME_PER_SOLVE,
            size * _TIME_PER_ITERATION,
            with_duals=with_duals,
            optimization_rule=CELL_PIVOT_RULE,
            use_dual_simplex=use_dual_simplex,
            perturb_costs_in_dual_simplex=not was_warm,
        )

    def solve_perturbed(self, solution: LpSolution, *, with_duals: bool = True) -> LpSolution | None:
        """Solve with the costs slightly perturbed in favour of `solution`. `with_duals` requests the dual values.

        A rota has many optimal LP solutions, most of them fractional. The perturbation selects one that is nearly
        integral, and keeps later solves close to it.
        """
        self._is_perturbed = True
        costs, perturbations = list(self._raised_costs), self._perturbations
        for variable, value in solution.values.items():
            costs[variable] -= perturbations[variable] * value
        self._lp.set_costs(costs)
        return self.solve_lp(with_duals=with_duals, use_dual_simplex=False)

    def solve_unperturbed(self, solution: LpSolution) -> LpSolution | None:
        """Return a solution with dual values for the true costs. That is `solution` itself if it already has them."""
        if solution.duals and not self._is_perturbed:
            return solution
        self._lp.set_costs(self._costs)
        return self.solve_lp(use_dual_simplex=False)

    def compute_value(self, solution: LpSolution) -> float:
        """Return the objective value of `solution` at the true costs."""
        costs = self._costs
        return self._constant + sum([costs[variable] * value for variable, value in solution.values.items()])

    def set_bounds(self, variable: Variable, lower: int, upper: int) -> None:
        """Give `variable` the bounds `lower` and `upper`."""
        if (self.program.lower[variable], self.program.upper[variable]) != (lower, upper):
            self.program.lower[variable], self.program.upper[variable] = lower, upper
            self._lp.set_bounds([variable], [lower], [upper])

    def add_rows(self, rows: list[Row]) -> None:
        """Append `rows` to the LP and to `program`."""
        self._lp.add_rows(rows)
        self.program = self.program.copy_with_rows(rows)

    @cached_property
    def _perturbations(self) -> list[float]:
        return [
            PERTURBATION * (1 + variable * _GOLDEN_RATIO_FRACTION % 1) * (upper == 1)
            for variable, upper in enumerate(self.program.upper)
        ]

    @cached_property
    def _raised_costs(self) -> list[float]:
        """The perturbed cost of each variable whose value is 0."""
        return [cost + perturbation / 2 for cost, perturbation in zip(self._costs, self._perturbations, strict=True)]
