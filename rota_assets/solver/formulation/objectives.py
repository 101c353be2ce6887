"""Cost and changes, as linear functions of the variables."""

from .expressions import ALWAYS, Expression, Terms, Variable, build_indicator, sum_expressions
from .overtime import build_overtime_cost, compute_pay
from .timetable import Slot
from .variables import StaffVariables, Variables


def build_wage_cost(model: Variables) -> Expression:
    """Return the wages of all shifts in `model`, each rounded up."""
    terms = {
        cell: compute_pay(person.staff.wage, minutes)
        for person in model.people
        for cell, minutes in zip(person.cells, model.timetable.worked_minutes, strict=True)
        if cell
    }
    return Expression(terms, 0, 0, sum(terms.values()))


def build_premium_cost(model: Variables) -> Expression:
    """Return the premiums in `model`, each rounded up. A person's published shift pays none."""
    timetable = model.timetable
    percents: dict[Slot, int] = {}
    for premium in sorted(model.task.premiums, key=lambda premium: premium.percent):
        percents |= dict.fromkeys(timetable.select_slots(premium), premium.percent)
    terms, upper_bound = {}, 0
    for person in model.people:
        max_by_day: dict[int, int] = {}
        for slot, percent in percents.items():
            if person.cells[slot] and person.published.get(day := slot // timetable.shift_count) != slot:
                pay = -(-person.staff.wage * timetable.worked_minutes[slot] * percent // 6000)
                terms[person.cells[slot]], max_by_day[day] = pay, max(max_by_day.get(day, 0), pay)
        upper_bound += sum(max_by_day.values())
    return Expression(terms, 0, 0, upper_bound)


def build_repair_cost(model: Variables) -> Expression:
    """Return the cost of overtime, call-ins and agency bookings, and add the variables that it needs to `model`."""
    parts = [build_overtime_cost(model, person) for person in model.people]
    day_count, total_capacity = model.timetable.day_count, sum(row.capacity for row in model.demand.values())
    supernumerary_count = sum(person.staff.supernumerary for person in model.people)
    max_call_ins = min(total_capacity + supernumerary_count * day_count, len(model.people) * day_count)
    premium = model.task.require_repair().call_in_premium
    parts.append(_build_unit_cost([_add_call_in_count(model, max_call_ins)], premium, max_call_ins))
    for agency, cells in model.bookings:
        max_bookings = min(total_capacity, agency.per_day * day_count)
        parts.append(_build_unit_cost(list(filter(None, cells)), agency.price, max_bookings))
    return sum_expressions(parts)


def compute_repair_cost(model: Variables, values: list[int]) -> int:
    """Return what `build_repair_cost` is at best for the solution `values` of `model`, from its cells alone."""
    cost = sum(agency.price * values[cell] for agency, cells in model.bookings for cell in cells)
    for person in model.people:
        slots = [slot for slot, cell in enumerate(person.cells) if values[cell]]
        minutes = sum(model.timetable.worked_minutes[slot] for slot in slots)
        cost += compute_pay(person.staff.overtime_wage or 0, minutes - (person.staff.contract_minutes or 0))
        cost += model.task.require_repair().call_in_premium * len(set(slots).difference(person.published.values()))
    return cost


def _add_call_in_count(model: Variables, max_count: int) -> Variable:
    """The LP gap is mostly a fraction of one call-in, which a branch on a cell would only move to another person."""
    program, timetable = model.program, model.timetable
    groups: dict[tuple[int, bool], list[Variable]] = {}  # by shift length, and whether the date was a day off
    for person in model.people:
        for slot, cell in enumerate(person.cells):
            if cell and (published := person.published.get(slot // timetable.shift_count)) != slot:
                groups.setdefault((timetable.worked_minutes[slot], published is None), []).append(cell)
    counts = [
        program.add_sum_variable(cells, min(len(cells), max_count), branch_priority=5) for cells in groups.values()
    ]
    return program.add_sum_variable(counts, max_count, branch_priority=6)


def _build_unit_cost(variables: list[Variable], price: int, max_count: int) -> Expression:
    return Expression(dict.fromkeys(variables, price), 0, 0, price * max_count)


def build_wish_cost(model: Variables) -> Expression:
    """Return the total weight of the wishes in `model` that are not granted."""
    timetable, cells = model.timetable, {person.staff.id: person.cells for person in model.people}
    parts = []
    for wish in model.task.wishes:
        first_slot, staff_cells = timetable.get_day(wish.date) * timetable.shift_count, cells[wish.staff]
        works = build_indicator([staff_cells[first_slot + shift] for shift in timetable.select_shifts([wish.shift])])
        parts.append((works.negate_terms().add_constant(1) if wish.kind == "for" else works).scale_terms(wish.weight))
    return sum_expressions(parts)


def build_booking_count(model: Variables) -> Expression:
    """Return the number of agency bookings in `model`."""
    cells = [cell for _, agency_cells in model.bookings for cell in agency_cells if cell]
    max_count = sum(agency.per_day for agency, _ in model.bookings) * model.task.days
    return Expression(dict.fromkeys(cells, 1), 0, 0, min(max_count, sum(model.program.upper[cell] for cell in cells)))


def build_change_count(model: Variables) -> Expression:
    """Return the number of people's dates in `model` that differ from the published roster."""
    terms: Terms = {}
    constant = forced_count = optional_count = 0
    for person in model.people:
        for day in range(model.timetable.day_count):
            day_terms, day_constant = _build_day_change(model, person, day)
            terms |= day_terms
            constant += day_constant
            optional_count += bool(day_terms)
            forced_count += 0 if day_terms else day_constant
    return Expression(terms, constant, forced_count, forced_count + optional_count)


def _build_day_change(model: Variables, person: StaffVariables, day: int) -> tuple[Terms, int]:
    """A day off changes if any shift is worked, and a published shift changes if it is not worked."""
    if day not in person.published:
        return dict.fromkeys(person.get_range_cells(model.timetable.get_slots(day)), 1), 0
    cell = person.cells[person.published[day]]
    return ({cell: -1}, 1) if cell > ALWAYS else ({}, int(cell != ALWAYS))
