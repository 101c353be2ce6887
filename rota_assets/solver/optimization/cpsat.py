"""Minimise one objective with CP-SAT."""

from collections.abc import Iterable
from math import gcd
from typing import Any

# `cp_model` would import pandas, and builds a Python object for each variable and term.
from ortools.sat.python import cp_model_helper

from ..formulation.expressions import Expression, Variable
from ..formulation.program import Program
from ..settings import CP_SAT_PARAMETERS
from .budget import Budget
from .outcome import Outcome

_native: Any = cp_model_helper  # its type stubs omit the repeated fields
_INT64_MAX = 2**63 - 1
_MAX_MAGNITUDE = 2**61  # CP-SAT rejects a linear expression whose range could overflow 64 bits


def solve_with_cpsat(
    program: Program, objective: Expression, budget: Budget, cutoff: int | None = None, *, stop_at_first: bool = False
) -> Outcome:
    """Minimise `objective` over `program`, and charge CP-SAT's deterministic time to `budget`.

    Solutions with a value above `cutoff` count as infeasible. With `stop_at_first`, the first solution ends the search.
    """
    divisor = 1 + _compute_magnitude(program, objective.terms.items()) // _MAX_MAGNITUDE
    if divisor > 1:
        return _solve_scaled(program, objective, divisor, budget, cutoff, stop_at_first=stop_at_first)
    # Until it has learnt from conflicts, CP-SAT branches on the variables in the order of their declaration.
    order = sorted(range(len(program.upper)), key=lambda variable: -program.branch_priority.get(variable, 0))
    indices = sorted(range(len(order)), key=order.__getitem__)
    proto = _native.CpModelProto()
    add_variable, add_constraint, get_index = proto.variables.add, proto.constraints.add, indices.__getitem__
    for variable in order:
        add_variable().domain.extend((program.lower[variable], program.upper[variable]))
    for variables, coefficients, lower, upper in program.rows:
        linear = add_constraint().linear
        linear.vars.extend(list(map(get_index, variables)))
        linear.coeffs.extend(coefficients or [1] * len(variables))
        linear.domain.extend((-_INT64_MAX - 1 if lower is None else lower, _INT64_MAX if upper is None else upper))
    if objective.terms:
        proto.objective.vars.extend(list(map(get_index, objective.terms)))
        proto.objective.coeffs.extend(list(objective.terms.values()))
        if cutoff is not None:
            proto.objective.domain.extend((objective.lower_bound - objective.constant, cutoff - objective.constant))

    parameters = _native.SatParameters()
    limits = {"max_deterministic_time": budget.remaining, "stop_after_first_solution": stop_at_first}
    for name, value in (CP_SAT_PARAMETERS | limits).items():
        setattr(parameters, name, value)
    solver = _native.SolveWrapper()
    solver.set_parameters(parameters)
    response = solver.solve(proto)
    budget.charge_time(response.deterministic_time)

    match response.status.name:
        case "MODEL_INVALID" if any(
            _compute_magnitude(program, row.iter_terms()) > _MAX_MAGNITUDE for row in program.rows
        ):
            return Outcome(None, objective.lower_bound, "variable_bounds")  # a row that caps a huge objective
        case "MODEL_INVALID":
            raise RuntimeError(f"CP-SAT rejected the model as invalid: {response.solution_info}")
        case "INFEASIBLE":
            return Outcome(None, None, "cp_sat")
        case "UNKNOWN":
            return Outcome(None, objective.lower_bound, "variable_bounds")
    bound = objective.constant + (response.inner_objective_lower_bound if objective.terms else 0)
    solution = list(response.solution)
    return Outcome([solution[index] for index in indices], max(bound, objective.lower_bound), "cp_sat")


def _compute_magnitude(program: Program, terms: Iterable[tuple[Variable, int]]) -> int:
    return sum([abs(coefficient) * max(program.upper[variable], 1) for variable, coefficient in terms])


def _solve_scaled(
    program: Program, objective: Expression, divisor: int, budget: Budget, cutoff: int | None, *, stop_at_first: bool
) -> Outcome:
    """Minimise `objective` with its coefficients divided by at least `divisor` and rounded down.

    No variable is negative, so the result scales back to a valid bound. It is exact if the division is.
    """
    common_factor = gcd(*objective.terms.values())
    divisor = common_factor if common_factor >= divisor else 2 * divisor
    terms = {variable: coefficient // divisor for variable, coefficient in objective.terms.items()}
    lower_bound = sum(min(c * program.lower[variable], c * program.upper[variable]) for variable, c in terms.items())
    scaled_cutoff = None if cutoff is None else (cutoff - objective.constant) // divisor
    scaled = Expression(terms, 0, lower_bound, _MAX_MAGNITUDE)
    values, bound, method = solve_with_cpsat(program, scaled, budget, scaled_cutoff, stop_at_first=stop_at_first)
    if bound is None:
        return Outcome(None, None, method)
    bound = max(objective.constant + bound * divisor, objective.lower_bound)
    if cutoff is not None and values is not None and objective.compute_value(values) > cutoff:
        values = None
    return Outcome(values, bound, method)
