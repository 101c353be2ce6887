"""A task's complete model: its variables, rules, coverage and objectives."""

from ...world.roster import Measures, Roster
from ...world.task import Task, TaskKind
from ..settings import PLAIN_SEARCH, REPAIR_SEARCH
from .cover import (
    add_exact_cover,
    add_priced_cover,
    add_repair_cover,
    compute_cover_cost,
    compute_open_count,
    list_requirements,
)
from .day_variables import group_variables_by_day
from .expressions import ZERO, sum_expressions
from .objectives import (
    build_booking_count,
    build_change_count,
    build_premium_cost,
    build_repair_cost,
    build_wage_cost,
    build_wish_cost,
    compute_repair_cost,
)
from .rules import add_rules
from .variables import Variables


class Model(Variables):
    """The integer program of `task`, with an objective for each measure: `open`, `cost` and `changes`.

    `cost` is the sum of `soft_cost`, which the soft rules add, and `base_cost`. `edits` is the sum of `changes` and the
    agency bookings.
    """

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        add_rules(self)
        self.program.local_row_count = len(self.program.rows)
        if self.uses_branch_and_price:
            self.program.day_variables = [group_variables_by_day(self, person) for person in self.people]
        self.program.search_settings = REPAIR_SEARCH if task.kind is TaskKind.REPAIR else PLAIN_SEARCH
        self._requirements = list_requirements(self)
        self.open = self.changes = other_cost = ZERO
        wages = ZERO if task.kind is TaskKind.REPAIR else build_wage_cost(self)
        self._cell_cost = sum_expressions([wages, build_premium_cost(self), build_wish_cost(self)])
        if task.kind is TaskKind.REPAIR:
            self.open = add_repair_cover(self.program, self._requirements)
            other_cost, self.changes = build_repair_cost(self), build_change_count(self)
        elif task.cover_prices:
            other_cost = add_priced_cover(self.program, self._requirements, task.cover_prices)
        else:
            add_exact_cover(self.program, self._requirements)
        self.edits = sum_expressions([self.changes, build_booking_count(self)])
        self.base_cost = sum_expressions([self._cell_cost, other_cost])
        self.soft_cost = sum_expressions(self.breach_costs)
        self.cost = sum_expressions([self.base_cost, self.soft_cost])

    def compute_measures(self, values: list[int]) -> Measures:
        """Return the measures of the solution `values`.

        They depend only on the cells, since a search that stops early can leave slack in the auxiliary variables.
        """
        cost = self._cell_cost.compute_value(values) + self.compute_soft_cost(values)
        if self.task.cover_prices:
            cost += compute_cover_cost(self._requirements, self.task.cover_prices, values)
        if self.task.kind is not TaskKind.REPAIR:
            return Measures(0, cost, 0)
        cost += compute_repair_cost(self, values)
        return Measures(compute_open_count(self._requirements, values), cost, self.changes.compute_value(values))

    def compute_soft_cost(self, values: list[int]) -> int:
        """Return the cost of the soft rules in the solution `values`, from its cells alone."""
        return self.soft_cost.compute_value(self.program.apply_definitions(values) if self.soft_cost.terms else values)

    def encode_roster(self, roster: Roster) -> list[int]:
        """Return values in which the cells are those of the valid `roster`, and all other variables are at a bound."""
        values, cells_by_worker = list(self.program.lower), dict(self.workers)
        for day, date in enumerate(self.timetable.dates):
            for shift, workers in roster[date].items():
                for worker in workers:
                    values[cells_by_worker[worker][self.timetable.get_slot(day, shift)]] = workers.count(worker)
        return values
