"""Separate Chvátal–Gomory cuts: rows that every integer solution satisfies and the current LP solution violates.

An LP solution is often fractional because of divisibility, for example when an odd number of short shifts is shared
among people who take them in pairs. A cut is a combination of rows that is rounded down in exact integers, so it is
valid for any choice of multipliers.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import inf
from operator import mul
from typing import NamedTuple

from ..formulation.expressions import Terms, Variable
from ..formulation.program import Program, Row
from .budget import Budget
from .lattice import MODULUS, Lattice, Vector, subtract_multiple
from .lp import TOLERANCE, LpSolution

_TIME_PER_OPERATION = 1e-7  # deterministic time on CP-SAT's scale; an operation subtracts one entry
_SETUP_OPERATIONS_PER_ENTRY = 8
_MAX_OPERATIONS_PER_ENTRY = 60  # beyond this, the elimination has too much fill-in and the cut would be dense
_MAX_COST_RATIO = 20  # nonbasic columns that cost this many times the first rejected one hardly affect the bound
_MAX_COEFFICIENT = 1000


class _TightRow(NamedTuple):
    """A row that the LP solution satisfies with equality."""

    row_index: int
    sign: int  # 1 at its upper bound, -1 at its lower bound
    right_side: int


class _CornerRelaxation:
    """The tight rows as equations modulo `MODULUS`, stored by column.

    A basic column is a variable strictly between its bounds. A nonbasic column is a variable at a bound or the slack of
    an inequality, and is listed with its reduced cost.
    """

    def __init__(self, program: Program, tight_rows: list[_TightRow], solution: LpSolution) -> None:
        self.right_sides: Vector = {}
        self.basic_columns: list[Vector] = []
        self.nonbasic_columns: list[tuple[float, Vector]] = []
        self.at_upper: set[Variable] = set()
        columns: dict[Variable, Vector] = defaultdict(dict)
        for index, (row_index, _, right_side) in enumerate(tight_rows):
            row = program.rows[row_index]
            if right_side % MODULUS:
                self.right_sides[index] = right_side % MODULUS
            for variable, coefficient in row.iter_terms():
                if residue := coefficient % MODULUS:
                    columns[variable][index] = residue
            if row.lower != row.upper:
                self.nonbasic_columns.append((abs(solution.duals.get(row_index, 0)), {index: 1}))
        values, reduced_costs = solution.dense_values, solution.reduced_costs
        for variable, column in columns.items():
            bound, upper = program.lower[variable], program.upper[variable]
            if bound < upper:
                if values[variable] > upper - TOLERANCE:
                    bound = upper
                    self.at_upper.add(variable)
                elif values[variable] > bound + TOLERANCE:
                    self.basic_columns.append(column)
                    continue
                self.nonbasic_columns.append((abs(reduced_costs.get(variable, 0)), column))
            if bound:
                subtract_multiple(self.right_sides, bound, column)
        # The costs are rounded, so that floating-point error does not break ties.
        self.nonbasic_columns.sort(key=lambda entry: int(entry[0] * 1e4 + 0.5))


def separate_cut(program: Program, row_indices: Iterable[int], solution: LpSolution, budget: Budget) -> list[Row]:
    """Return at most one cut that `solution` violates, from the `row_indices` of `program`, and charge `budget`.

    There is a cut if no integer values of the basic columns satisfy the tight rows, because an integer solution must
    then move a nonbasic column. Nonbasic columns that cannot make the rows solvable are eliminated from the cut, in
    order of reduced cost, so that it raises the bound as far as possible.
    """
    tight_rows = sorted(
        _iter_tight_rows(program, row_indices, solution.dense_values),
        key=lambda row: -len(program.rows[row.row_index].variables),
    )
    entry_count = sum([len(program.rows[row.row_index].variables) for row in tight_rows])
    budget.charge_time(_TIME_PER_OPERATION * _SETUP_OPERATIONS_PER_ENTRY * entry_count)
    corner = _CornerRelaxation(program, tight_rows, solution)
    if not corner.right_sides:
        return []
    lattice, max_operations, max_cost = Lattice(corner.right_sides), _MAX_OPERATIONS_PER_ENTRY * entry_count, inf
    cuts = []
    if all(
        lattice.try_add_vector(column) and lattice.operation_count < max_operations for column in corner.basic_columns
    ):
        for cost, column in corner.nonbasic_columns:
            if cost > max_cost or lattice.operation_count > max_operations:
                break
            if not lattice.try_add_vector(column):
                max_cost = min(max_cost, _MAX_COST_RATIO * (cost + 5))
        multipliers = [(tight_rows[index], multiplier) for index, multiplier in lattice.compute_witness().items()]
        cuts = _round_combination(program, multipliers, corner.at_upper)
    budget.charge_time(_TIME_PER_OPERATION * lattice.operation_count)
    return cuts


def _iter_tight_rows(program: Program, row_indices: Iterable[int], values: list[float]) -> Iterator[_TightRow]:
    for index in row_indices:
        variables, coefficients, lower, upper = program.rows[index]
        row_values = map(values.__getitem__, variables)
        activity = sum(map(mul, coefficients, row_values, strict=False) if coefficients else row_values)
        if upper is not None and activity > upper - TOLERANCE:
            yield _TightRow(index, 1, upper)
        elif lower is not None and activity < lower + TOLERANCE:
            yield _TightRow(index, -1, lower)


def _round_combination(
    program: Program, multipliers: list[tuple[_TightRow, int]], at_upper: set[Variable]
) -> list[Row]:
    """Return the rounded combination of rows, unless a coefficient exceeds `_MAX_COEFFICIENT`.

    Each row is scaled by its multiplier / `MODULUS`, up to an integer. Multiples of the variable bounds then make the
    coefficients integral.
    """
    terms: Terms = defaultdict(int)
    total = 0
    for (index, sign, right_side), multiplier in multipliers:
        row = program.rows[index]
        factor = sign * (sign * multiplier % MODULUS)
        if row.lower == row.upper and 2 * abs(factor) > MODULUS:
            factor -= sign * MODULUS
        total += factor * right_side
        for variable, coefficient in row.iter_terms():
            terms[variable] += factor * coefficient
    cut_terms = {}
    for variable, coefficient in terms.items():
        if variable in at_upper:
            correction, bound = -coefficient % MODULUS, program.upper[variable]
        else:
            correction, bound = -(coefficient % MODULUS), program.lower[variable]
        total += correction * bound
        if coefficient + correction:
            cut_terms[variable] = (coefficient + correction) // MODULUS
    if max(map(abs, cut_terms.values()), default=0) > _MAX_COEFFICIENT:
        return []
    return [Row(list(cut_terms), list(cut_terms.values()), None, total // MODULUS)]
