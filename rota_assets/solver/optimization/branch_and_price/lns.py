"""Large neighbourhood search (LNS): re-solve some people on some dates, with all other variables fixed."""

from itertools import cycle
from random import Random

from ...formulation.program import DayVariables
from ...settings import BRANCH_AND_PRICE
from ..budget import Budget
from .decomposition import DecomposedProgram
from .incumbent import Incumbent
from .root_node import solve_subproblem


class NeighbourhoodSearch:
    """Improves `incumbent`, a solution of `problem`, over a reproducible sequence of neighbourhoods."""

    def __init__(self, problem: DecomposedProgram, incumbent: Incumbent) -> None:
        self._problem, self._incumbent = problem, incumbent
        # Python keeps the sequence of `random()` stable across versions, but not those of `sample` and `randrange`.
        self._draw_uniform = Random(BRANCH_AND_PRICE.lns_seed).random
        self._day_counts = cycle(BRANCH_AND_PRICE.lns_days * factor for factor in (1, 2, 4))

    def improve_incumbent(self, bound: int, budget: Budget, time_slice: float) -> None:
        """Search until the cost reaches `bound` or `budget` runs out. No neighbourhood starts after `time_slice`."""
        problem, incumbent, end_time = self._problem, self._incumbent, budget.spent + time_slice
        while incumbent.values is not None and incumbent.cost > bound and budget.remaining and budget.spent < end_time:
            day_variables, child_budget = self._draw_neighbourhood(), budget.allocate_time(BRANCH_AND_PRICE.lns_effort)
            free_variables = problem.find_free_variables(day_variables)
            solve_subproblem(problem, day_variables, free_variables, incumbent.values, incumbent, child_budget)

    def _draw_neighbourhood(self) -> list[list[DayVariables]]:
        """Return the next neighbourhood. The sizes cycle from many people on few dates to few people on many."""
        problem, day_count = self._problem, min(next(self._day_counts), self._problem.day_count)
        max_people = problem.person_count if day_count < problem.day_count else problem.person_count // 2 + 1
        shuffled_people = sorted(range(problem.person_count), key=lambda _: self._draw_uniform())
        people = sorted(shuffled_people[: min(BRANCH_AND_PRICE.lns_size // day_count, max_people)])
        # The window is centred on a uniform date, so that the first and last dates are selected often enough.
        centre = int(self._draw_uniform() * problem.day_count)
        first_day = min(max(centre - day_count // 2, 0), problem.day_count - day_count)
        return [problem.day_variables[person][first_day : first_day + day_count] for person in people]
