"""The textbook model's expressions for pay, wishes and changes."""

from ..world.task import Staff, Task, TaskKind
from .program import Expression, Program, Terms, sum_expressions
from .schedule import Schedule
from .slots import Slot


def add_staff_cost(program: Program, task: Task, schedules: dict[str, Schedule]) -> Expression:
    """Return what the staff of `task` cost without the soft rules, after adding a repair's overtime to `program`."""
    parts = [_build_shift_cost(task, person, schedules[person.id]) for person in task.staff]
    if task.kind is TaskKind.REPAIR:
        parts += [_add_overtime_cost(program, person, schedules[person.id]) for person in task.staff]
    for wish in task.wishes:
        is_for = wish.kind == "for"
        day, coefficient = (wish.date - task.start).days, -wish.weight if is_for else wish.weight
        terms = schedules[wish.staff].build_work_terms(day, (wish.shift,), coefficient)
        parts.append(Expression(terms, wish.weight * is_for, wish.weight))
    return sum_expressions(parts)


def build_change_count(task: Task, slots: list[Slot], schedules: dict[str, Schedule]) -> Expression:
    """A published shift counts unless it is worked, and a published day off counts if any shift is worked."""
    published = {(staff_id, slot.day) for slot in slots for staff_id in slot.published_staff}
    terms: Terms = {}
    for staff_id, schedule in schedules.items():
        for slot, variable in schedule.cells:
            if staff_id in slot.published_staff:
                terms[variable] = -1
            elif (staff_id, slot.day) not in published:
                terms[variable] = 1
    return Expression(terms, len(published), len(task.staff) * task.days)


def _build_shift_cost(task: Task, person: Staff, schedule: Schedule) -> Expression:
    """Each shift that is not published costs its premium, and its wage in a plan or a call-in in a repair."""
    terms: Terms = {}
    max_costs = [0] * task.days
    for slot, variable in schedule.cells:
        if person.id not in slot.published_staff:
            wage_minutes = person.wage * slot.worked_minutes
            percent = max((premium.percent for premium in task.premiums if slot.matches_filter(premium)), default=0)
            base_cost = task.repair.call_in_premium if task.repair else _divide_up(wage_minutes, 60)
            terms[variable] = base_cost + _divide_up(wage_minutes * percent, 6000)
            max_costs[slot.day] = max(max_costs[slot.day], terms[variable])
    return Expression(terms, 0, sum(max_costs))


def _add_overtime_cost(program: Program, person: Staff, schedule: Schedule) -> Expression:
    wage, contract_minutes = person.overtime_wage or 0, person.contract_minutes or 0
    minutes = {variable: slot.worked_minutes for slot, variable in schedule.cells}
    max_overtime = max(0, schedule.task.days * max(minutes.values(), default=0) - contract_minutes)
    overtime, pay = program.add_variable(0, max_overtime), program.add_variable(0, _divide_up(wage * max_overtime, 60))
    program.add_row({**minutes, overtime: -1}, upper=contract_minutes)
    program.add_row({overtime: wage, pay: -60}, upper=0)
    return program.build_expression({pay: 1})


def _divide_up(dividend: int, divisor: int) -> int:
    return -(-dividend // divisor)
