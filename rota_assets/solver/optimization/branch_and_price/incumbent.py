"""The incumbent: the best solution so far. Every candidate is checked against every row in integers."""

from dataclasses import dataclass

from .arrays import IntArray
from .matrix import MatrixProgram


@dataclass
class Incumbent:
    """The best solution of `problem`. Until there is one, `cost` is the cutoff that a solution must be below."""

    problem: MatrixProgram
    cost: int
    values: IntArray | None = None

    def submit_solution(self, values: IntArray | None) -> None:
        """Accept `values` if it is feasible and no worse. Accepting an equal cost lets LNS move across a plateau."""
        if values is not None:
            cost, max_cost = self.problem.compute_value(values), self.cost - (self.values is None)
            if cost <= max_cost and self.problem.is_feasible(values):
                self.values, self.cost = values, cost
