"""One person's overtime pay, with exact rounding."""

from math import gcd

from .expressions import Expression, Variable
from .hull import MAX_LENGTHS, compute_excess_facets
from .program import Program
from .variables import StaffVariables, Variables
from .workload import Workload, compute_workload


def compute_pay(wage: int, minutes: int) -> int:
    """Return the pay for `minutes` at the hourly `wage`, rounded up. Negative `minutes` cost nothing."""
    return -(-wage * max(minutes, 0) // 60)


def build_overtime_cost(model: Variables, person: StaffVariables) -> Expression:
    """Return the overtime pay of `person`, and add the variables and rows that define it to `model`."""
    timetable, program = model.timetable, model.program
    workload = compute_workload(timetable, person, timetable.get_slots(0, timetable.day_count))
    wage = person.staff.overtime_wage or 0
    threshold = (person.staff.contract_minutes or 0) - workload.past_minutes
    max_shifts = min(workload.free_day_count, sum(person.shift_capacity.values()))
    max_minutes = max_shifts * max(workload.lengths, default=0)
    min_pay, max_pay = compute_pay(wage, -threshold), compute_pay(wage, max_minutes - threshold)
    if max_pay <= min_pay:
        return Expression({}, min_pay, min_pay, min_pay)

    unit = gcd(threshold, *workload.lengths)
    lengths = tuple(length // unit for length in workload.lengths)
    excess = program.add_variable((max_minutes - threshold) // unit)
    program.branch_priority[excess] = 2  # a branch on a cell only moves the overtime to another date
    facets = compute_excess_facets(lengths, workload.caps, threshold // unit) if threshold > 0 and lengths[0] else None
    for *weights, limit, slope in dict.fromkeys([(*lengths, threshold // unit, 1), *(facets or ())]):
        program.add_row({**workload.build_terms(tuple(weights)), excess: -slope}, upper=limit)
    if 1 < len(lengths) <= MAX_LENGTHS and lengths[0] > 0:
        _add_rounding_cuts(program, person, workload._replace(lengths=lengths), threshold // unit, excess)

    # The pay for one unit is an integer plus some sixtieths, and only those need a variable to round them up.
    unit_pay, sixtieths = divmod(wage * unit, 60)
    terms = {excess: unit_pay}
    if sixtieths:
        terms[rounded_pay := program.add_variable(compute_pay(sixtieths, program.upper[excess]))] = 1
        program.branch_priority[rounded_pay] = -2
        divisor = gcd(sixtieths, 60)
        program.add_row({excess: sixtieths // divisor, rounded_pay: -60 // divisor}, upper=0)
    return Expression(terms, 0, min_pay, max_pay)


def _add_rounding_cuts(
    program: Program, person: StaffVariables, workload: Workload, threshold: int, excess: Variable
) -> None:
    """Add a mixed-integer rounding of the row in minutes for each length, with the published cells complemented.

    The hull of the counts still lets the LP keep the published shifts of one length and fill the contract with a
    fraction of another length. These cuts prevent that.
    """
    published = {person.cells[slot] for slot in person.published.values()}
    published_by_length = [[cell for cell in cells if cell in published] for cells in workload.cells]
    slack = threshold - sum(
        length * len(cells) for length, cells in zip(workload.lengths, published_by_length, strict=True)
    )
    for divisor in workload.lengths:
        if remainder := slack % divisor:
            terms, limit = {excess: -1}, _round_coefficient(slack, divisor, remainder)
            for length, cells, published_cells in zip(
                workload.lengths, workload.cells, published_by_length, strict=True
            ):
                add_weight, drop_weight = (_round_coefficient(sign * length, divisor, remainder) for sign in (1, -1))
                terms |= dict.fromkeys(cells, add_weight) | dict.fromkeys(published_cells, -drop_weight)
                limit -= drop_weight * len(published_cells)
            program.add_row({variable: weight for variable, weight in terms.items() if weight}, upper=limit)


def _round_coefficient(minutes: int, divisor: int, remainder: int) -> int:
    quotient, residue = divmod(minutes, divisor)
    return quotient * (divisor - remainder) + max(residue - remainder, 0)
