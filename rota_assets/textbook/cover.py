"""The textbook model's rows for the demand of shifts and periods."""

from collections.abc import Iterator
from itertools import batched
from math import inf

from ..world.task import Agency, Demand, Staff, Task, TaskKind
from .program import Expression, Program, Terms
from .slots import DemandRows, Slot, get_demand

type Cells = dict[int, int]  # one worker's variables, by slot index


def add_cover_rows(
    program: Program, task: Task, slots: list[Slot], demand_rows: DemandRows, cells: dict[str, Cells]
) -> tuple[Expression, Expression]:
    """Add the rows for `demand_rows` over each worker's `cells`. Return the open places, and the cost of cover."""
    workers: list[Staff | Agency] = [person for person in task.staff if not person.supernumerary]
    workers += task.agencies.values()
    open_terms: Terms = {}
    cost_terms: Terms = {}
    for demand, indexes in _iter_future_demand(task, slots, demand_rows):
        for skill, count in [(None, demand.count), *demand.at_least.items()]:
            eligible = (cells[worker.id] for worker in workers if skill is None or skill in worker.skills)
            terms = {variables[index]: 1 for variables in eligible for index in indexes if index in variables}
            # The people on the started shifts of a period never overstaff it by themselves.
            capacity = inf if skill else max(demand.capacity, program.compute_past_sum(terms))
            if task.kind is TaskKind.REPAIR:
                shortfall = program.add_variable(0, count)
                terms[shortfall] = open_terms[shortfall] = 1
            if prices := task.cover_prices:
                terms[shortfall := program.add_variable(0, count - (0 if skill else demand.min_count))] = 1
                cost_terms[shortfall] = prices.under if demand.under_price is None else demand.under_price
                if skill is None:
                    terms[surplus := program.add_variable(0, len(task.staff))] = -1
                    cost_terms[surplus] = prices.over if demand.over_price is None else demand.over_price
            program.add_row(terms, count, capacity)
    return program.build_expression(open_terms), program.build_expression(cost_terms)


def _iter_future_demand(task: Task, slots: list[Slot], rows: DemandRows) -> Iterator[tuple[Demand, list[int]]]:
    """Yield each date's demand for each shift and period with a future slot, and the indexes of all its slots."""
    for day_indexes in batched(range(len(slots)), len(task.shifts), strict=True):
        groups = {slots[index].shift: [index] for index in day_indexes}
        for period in task.periods:
            groups[period.id] = [index for index in day_indexes if slots[index].has_name(period.shifts)]
        for name, indexes in groups.items():
            if not all(slots[index].has_started for index in indexes):
                yield get_demand(rows, slots[indexes[0]].date, name), indexes
