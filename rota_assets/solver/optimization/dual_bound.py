"""The lower bound that dual values prove for a program, computed in exact integers.

Any dual values give a valid bound, so a numerical error in the LP that produced them can only weaken it.
"""

from dataclasses import replace

from ..formulation.expressions import Expression
from ..formulation.program import Program

_SCALE = 2**24  # dual values are rounded to multiples of 1 / _SCALE


class DualBound:
    """The bound `value` on `objective` over `program` that follows from `duals`, which are keyed by row index.

    A solution's objective value is the bound, plus each reduced cost times the variable's distance from a bound, plus
    each dual value times the row's slack. None of these terms is negative.
    """

    def __init__(self, program: Program, objective: Expression, duals: dict[int, float]) -> None:
        self.program = program
        self._duals = {}
        self._reduced_costs = reduced_costs = [0] * len(program.upper)
        for variable, cost in objective.terms.items():
            reduced_costs[variable] = cost * _SCALE
        total = objective.constant * _SCALE
        for index, unscaled_dual in duals.items():
            row, dual = program.rows[index], round(unscaled_dual * _SCALE)
            if dual and (right_side := row.lower if dual > 0 else row.upper) is not None:
                self._duals[index] = dual
                total += dual * right_side
                for variable, coefficient in row.iter_terms():
                    reduced_costs[variable] -= dual * coefficient
        columns = zip(reduced_costs, program.lower, program.upper, strict=True)
        self._scaled_value = total + sum(cost * (lower if cost > 0 else upper) for cost, lower, upper in columns)
        self.value = -(-self._scaled_value // _SCALE)

    def fix_variables(self, cutoff: int) -> Program:
        """Apply reduced-cost fixing: return a tighter program that keeps every solution of value `cutoff` or less."""
        program, gap = self.program, cutoff * _SCALE - self._scaled_value
        lower, upper, rows = list(program.lower), list(program.upper), list(program.rows)
        for variable, cost in enumerate(self._reduced_costs):
            if cost > 0:
                upper[variable] = min(upper[variable], lower[variable] + gap // cost)
            elif cost < 0:
                lower[variable] = max(lower[variable], upper[variable] - gap // -cost)
        for index, dual in self._duals.items():
            if abs(dual) > gap:
                row = rows[index]
                rows[index] = row._replace(upper=row.lower) if dual > 0 else row._replace(lower=row.upper)
        return replace(program, lower=lower, upper=upper, rows=rows)
