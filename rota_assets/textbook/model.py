"""The textbook model: a variable for each worker and slot, the rules' rows, coverage and the three measures."""

import datetime as dt
from collections import Counter

from ..world.roster import Measures, Roster
from ..world.task import Agency, Staff, Task, TaskKind
from .costs import add_staff_cost, build_change_count
from .cover import Cells, add_cover_rows
from .program import Expression, Program, sum_expressions
from .rules import add_rule_rows
from .schedule import Cell, Schedule
from .slots import Slot, convert_to_utc, get_demand, iter_history_slots, list_slots


class TextbookModel:
    """The integer program of `task`. A slot that someone cannot work has no variable, and bounds fix the past.

    A soft rule's variables are only bounded below by its units, so `cost` is exact only where it is minimal.
    """

    def __init__(self, task: Task) -> None:
        self.task, self.program, self.slots = task, Program(), list_slots(task)
        demand_rows = {(row.date, row.shift): row for row in task.demand}
        self._required_skills = [set(get_demand(demand_rows, slot.date, slot.shift).requires) for slot in self.slots]
        self.cells = {person.id: self._add_staff_cells(person) for person in task.staff}
        self.schedules = self._add_schedules()
        add_rule_rows(self.program, task, self.schedules)
        self.cells |= {agency.id: self._add_agency_cells(agency) for agency in task.agencies.values()}
        self.open, cover_cost = add_cover_rows(self.program, task, self.slots, demand_rows, self.cells)
        staff_cost = add_staff_cost(self.program, task, self.schedules)
        self._base_cost = sum_expressions([staff_cost, cover_cost, *map(self._build_agency_cost, task.agencies)])
        self._soft_cost = self.program.build_expression(self.program.unit_weights)
        self.cost = sum_expressions([self._base_cost, self._soft_cost])
        is_repair = task.kind is TaskKind.REPAIR
        self.changes = build_change_count(task, self.slots, self.schedules) if is_repair else Expression({}, 0, 0)

    def list_levels(self) -> tuple[list[Expression], list[Expression]]:
        """Return the objectives that the reference and the baseline minimise, each in lexicographic order."""
        soft_levels = [self._soft_cost] if self._soft_cost.terms else []
        return {
            TaskKind.REPAIR: ([self.open, self.cost, self.changes], [self.open, self.changes, self.cost]),
            TaskKind.PLAN: ([self.cost], [self._base_cost.scale_terms(-1), *soft_levels]),
            TaskKind.PRICED: ([self.cost], []),  # no baseline
        }[self.task.kind]

    def list_direct_levels(self) -> list[Expression]:
        """Return the objectives that the direct fix of a repair minimises, in lexicographic order."""
        agencies = self.task.agencies.values()
        terms = {variable: 1 for agency in agencies for variable in self.cells[agency.id].values()}
        bookings = Expression(terms, 0, sum(agency.per_day for agency in agencies) * self.task.days)
        return [self.open, sum_expressions([self.changes, bookings]), self.cost]

    def compute_measures(self, values: list[int]) -> Measures:
        """Return the open places, cost and changes of the solution `values`."""
        return Measures(*(measure.compute_value(values) for measure in (self.open, self.cost, self.changes)))

    def fix_roster(self, roster: Roster) -> Program | None:
        """Return a copy of the program with every cell fixed to `roster`, or None if the cells cannot represent it."""
        counts = Counter(
            (date, shift, worker_id)
            for date, shifts in roster.items()
            for shift, worker_ids in shifts.items()
            for worker_id in worker_ids
        )
        bounds = list(self.program.bounds)
        for worker_id, cells in self.cells.items():
            for index, cell in cells.items():
                count = counts.pop((self.slots[index].date.isoformat(), self.slots[index].shift, worker_id), 0)
                if not bounds[cell][0] <= count <= bounds[cell][1]:
                    return None
                bounds[cell] = count, count
        return None if counts else Program(bounds, self.program.rows)  # a remaining assignment has no cell

    def _add_staff_cells(self, person: Staff) -> Cells:
        started_days = {slot.day for slot in self.slots if slot.has_started and person.id in slot.published_staff}
        skills, cells = set(person.skills), {}
        for index, slot in enumerate(self.slots):
            if slot.has_started:
                if person.id in slot.published_staff:
                    cells[index] = self.program.add_variable(1, 1)
            elif (
                slot.day not in started_days
                and self._required_skills[index] <= skills
                and _is_available(self.task, person, slot)
            ):
                cells[index] = self.program.add_variable()
        return cells

    def _add_schedules(self) -> dict[str, Schedule]:
        history: dict[str, list[Cell]] = {person.id: [] for person in self.task.staff}
        for slot in iter_history_slots(self.task):
            cell = slot, self.program.add_variable(1, 1)  # no row sums the history of several people
            for staff_id in slot.published_staff:
                history[staff_id].append(cell)
        closed_days = set(range(self.task.days)) - {slot.day for slot in self.slots if not slot.has_started}
        return {
            staff_id: Schedule(
                self.task, history[staff_id], [(self.slots[index], cell) for index, cell in cells.items()], closed_days
            )
            for staff_id, cells in self.cells.items()
        }

    def _add_agency_cells(self, agency: Agency) -> Cells:
        cells = {
            index: self.program.add_variable(0, agency.per_day)
            for index, slot in enumerate(self.slots)
            if not slot.has_started and self._required_skills[index] <= set(agency.skills)
        }
        for day in range(self.task.days):
            terms = {variable: 1 for index, variable in cells.items() if self.slots[index].day == day}
            self.program.add_limit(terms, agency.per_day)
        return cells

    def _build_agency_cost(self, agency_id: str) -> Expression:
        agency = self.task.agencies[agency_id]
        terms = dict.fromkeys(self.cells[agency_id].values(), agency.price)
        return Expression(terms, 0, agency.price * agency.per_day * self.task.days)


def _is_available(task: Task, person: Staff, slot: Slot) -> bool:
    if slot.date in person.unavailable or any(map(slot.matches_filter, person.unavailable_shifts)):
        return False
    if slot.date in person.declines and person.id not in slot.published_staff:
        return False
    # An end in a skipped hour before midnight lies two dates after the start.
    return not any(
        slot.end > convert_to_utc(task, date) and slot.start < convert_to_utc(task, date + dt.timedelta(days=1))
        for date in person.leave
        if 0 <= (date - slot.date).days <= 2
    )
