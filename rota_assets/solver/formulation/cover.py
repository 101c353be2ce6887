"""Coverage rows: demand is met, leaves open places in a repair, or has prices for shortfall and surplus."""

from collections.abc import Iterator
from typing import NamedTuple

from ...world.task import CoverPrices, Demand
from .expressions import ALWAYS, Expression, Terms, Variable
from .program import Program, Row
from .timetable import Slot
from .variables import Variables


class Requirement(NamedTuple):
    """The headcount or one skill minimum of a shift or a period on one date, less the people on its started shifts."""

    demand: Demand
    is_headcount: bool
    cells: list[Variable]  # of the workers who count
    min_workers: int
    capacity: int  # of the headcount, for a skill minimum too

    @property
    def max_workers(self) -> int | None:
        return self.capacity if self.is_headcount else None

    def count_workers(self, values: list[int]) -> int:
        """Return the number of workers in the solution `values`."""
        return sum(map(values.__getitem__, self.cells))

    def get_prices(self, prices: CoverPrices) -> tuple[int, int]:
        """Return the price of one worker too few and of one too many, where `prices` are the task's."""
        under, over = self.demand.under_price, self.demand.over_price
        over = prices.over if over is None else over
        return prices.under if under is None else under, over if self.is_headcount else 0


def list_requirements(model: Variables) -> list[Requirement]:
    """Return the requirements of `model` that a roster can miss or exceed."""
    workers = [(person.staff.skills, person.cells) for person in model.people if not person.staff.supernumerary]
    workers += [(agency.skills, cells) for agency, cells in model.bookings]
    requirements = []
    for demand, slots in _iter_demands(model):
        capacity = demand.capacity
        for skill, count in ((None, demand.count), *demand.at_least.items()):
            skilled = [cells for skills, cells in workers if skill is None or skill in skills]
            cells = [cell for slot in slots for worker_cells in skilled if (cell := worker_cells[slot])]
            if started_count := cells.count(ALWAYS):
                cells = [cell for cell in cells if cell != ALWAYS]
            if skill is None:
                capacity = max(capacity - started_count, 0)
            if count > started_count or (skill is None and _count_eligible(model.program, cells) > capacity):
                requirements.append(Requirement(demand, skill is None, cells, max(count - started_count, 0), capacity))
    return requirements


def _iter_demands(model: Variables) -> Iterator[tuple[Demand, list[Slot]]]:
    """Yield the demand of each shift that has not started, and of each period with such a shift, with its slots."""
    timetable = model.timetable
    for slot, demand in model.demand.items():
        yield demand, [slot]
    for period in model.task.periods:
        shifts = timetable.select_shifts(period.shifts)
        for day in range(timetable.day_count):
            slots = [day * timetable.shift_count + shift for shift in shifts]
            if not all(timetable.started[slot] for slot in slots):
                yield model.get_demand(day, period.id), slots


def _count_eligible(program: Program, cells: list[Variable]) -> int:
    return sum(map(program.upper.__getitem__, cells))


def add_exact_cover(program: Program, requirements: list[Requirement]) -> None:
    """Require in `program` that all `requirements` are met."""
    program.rows += [Row(need.cells, None, need.min_workers, need.max_workers) for need in requirements]


def add_repair_cover(program: Program, requirements: list[Requirement]) -> Expression:
    """Add a row with a shortfall variable to `program` for each of `requirements`, and return the open places."""
    terms = {}
    for need in requirements:
        terms[shortfall := program.add_variable(need.min_workers)] = 1
        # A place with no eligible worker, or beyond the capacity, is open in every roster.
        program.lower[shortfall] = max(need.min_workers - min(need.capacity, _count_eligible(program, need.cells)), 0)
        program.rows.append(Row([*need.cells, shortfall], None, need.min_workers, need.max_workers))
    return _build_bounded_expression(program, terms)


def compute_open_count(requirements: list[Requirement], values: list[int]) -> int:
    """Return the places of `requirements` that the solution `values` leaves open, from its cells alone."""
    return sum(max(need.min_workers - need.count_workers(values), 0) for need in requirements)


def add_priced_cover(program: Program, requirements: list[Requirement], prices: CoverPrices) -> Expression:
    """Add a row for each of `requirements` to `program`, and return their shortfalls and surpluses at `prices`."""
    terms: Terms = {}
    for need in requirements:
        cell_count, min_count = len(need.cells), need.demand.min_count if need.is_headcount else 0
        under_price, over_price = need.get_prices(prices)
        if need.min_workers or over_price:
            shortfall = program.add_variable(need.min_workers - min_count)
            program.lower[shortfall] = max(need.min_workers - max(cell_count, min_count), 0)
            row_terms, terms[shortfall] = {**dict.fromkeys(need.cells, 1), shortfall: 1}, under_price
            if over_price:
                surplus = program.add_variable(max(cell_count - need.capacity, 0))
                row_terms[surplus], terms[surplus] = -1, over_price
            program.add_row(row_terms, need.min_workers, need.capacity if over_price else None)
    return _build_bounded_expression(program, terms)


def compute_cover_cost(requirements: list[Requirement], prices: CoverPrices, values: list[int]) -> int:
    """Return the cost of `requirements` at `prices` in the solution `values`, from its cells alone."""
    cost = 0
    for need in requirements:
        (under_price, over_price), count = need.get_prices(prices), need.count_workers(values)
        cost += under_price * max(need.min_workers - count, 0) + over_price * max(count - need.capacity, 0)
    return cost


def _build_bounded_expression(program: Program, terms: Terms) -> Expression:
    """The coefficients in `terms` are non-negative, so the variables' bounds give the expression's."""
    expression = Expression(terms, 0, 0, 0)
    return Expression(terms, 0, expression.compute_value(program.lower), expression.compute_value(program.upper))
