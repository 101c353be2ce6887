"""Run HiGHS, which ships inside OR-Tools, on a textbook program."""

import ctypes
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from ortools.math_opt import (  # type: ignore[import-untyped]
    callback_pb2,
    model_parameters_pb2,
    model_pb2,
    parameters_pb2,
    result_pb2,
)
from ortools.math_opt.core.python import solver  # type: ignore[import-untyped]

from .program import Expression, Program, Terms

type HighsOptions = Mapping[str, bool | int | float | str]


class UnprovenError(Exception):
    """A solver stopped without a proof: at its time limit, or on numbers beyond its precision."""


def minimize_with_highs(
    program: Program, objective: Terms, timeout_seconds: float, options: HighsOptions | None = None
) -> list[int] | None:
    """Return a solution of `program` that minimises `objective`, or None if `program` is infeasible.

    Raises `UnprovenError` if HiGHS proves neither within `timeout_seconds`. `options` is as for `call_highs`.
    """
    if timeout_seconds <= 0:
        raise UnprovenError
    try:
        result = call_highs(program, objective, {"time_limit": float(timeout_seconds), **(options or {})})
    except Exception as error:  # the native StatusNotOk, for numbers beyond HiGHS's range, has no importable name
        if type(error).__name__ != "StatusNotOk":
            raise
        raise UnprovenError from error
    match result.termination.reason:
        case result_pb2.TERMINATION_REASON_INFEASIBLE | result_pb2.TERMINATION_REASON_INFEASIBLE_OR_UNBOUNDED:
            return None
        case result_pb2.TERMINATION_REASON_OPTIMAL:
            solution = result.solutions[0].primal_solution
            values = [round(value) for value in solution.variable_values.values]
            # The integrality tolerance times a huge coefficient can exceed one unit of the objective.
            if abs(Expression(objective, 0, 0).compute_value(values) - solution.objective_value) <= 0.5:
                return values
    raise UnprovenError


def call_highs(
    program: Program, objective: Terms, options: HighsOptions, log: Callable[[list[str]], None] | None = None
) -> result_pb2.SolveResultProto:
    """Minimise `objective` over `program` on one thread, with no relative gap, and return MathOpt's result.

    `options` holds HiGHS options by their own names, and `log` receives the lines of its log.
    """
    parameters = parameters_pb2.SolveParametersProto(relative_gap_tolerance=0)
    for name, value in {"threads": 1, **options}.items():
        type_name = {bool: "bool", int: "int", float: "double", str: "string"}[type(value)]
        getattr(parameters.highs, f"{type_name}_options")[name] = value
    with _suppress_stdout():
        return solver.solve(
            _build_model_proto(program, objective),
            parameters_pb2.SOLVER_TYPE_HIGHS,
            parameters_pb2.SolverInitializerProto(),
            parameters,
            model_parameters_pb2.ModelSolveParametersProto(),
            log,
            callback_pb2.CallbackRegistrationProto(),
            None,
            None,
        )


def _build_model_proto(program: Program, objective: Terms) -> model_pb2.ModelProto:
    bounds, rows, objective_ids = program.bounds, program.rows, sorted(objective)
    return model_pb2.ModelProto(
        variables={
            "ids": range(len(bounds)),
            "lower_bounds": [lower for lower, _ in bounds],
            "upper_bounds": [upper for _, upper in bounds],
            "integers": [True] * len(bounds),
        },
        linear_constraints={
            "ids": range(len(rows)),
            "lower_bounds": [lower for _, lower, _ in rows],
            "upper_bounds": [upper for _, _, upper in rows],
        },
        linear_constraint_matrix={
            "row_ids": [index for index, (terms, _, _) in enumerate(rows) for _ in terms],
            "column_ids": [variable for terms, _, _ in rows for variable in sorted(terms)],
            "coefficients": [terms[variable] for terms, _, _ in rows for variable in sorted(terms)],
        },
        objective={"linear_coefficients": {"ids": objective_ids, "values": map(objective.get, objective_ids)}},
    )


@contextmanager
def _suppress_stdout() -> Iterator[None]:
    """HiGHS prints some diagnostics to the process's standard output regardless of its options."""
    sys.stdout.flush()
    saved_descriptor, null_descriptor = os.dup(1), os.open(os.devnull, os.O_WRONLY)
    os.dup2(null_descriptor, 1)
    try:
        yield
    finally:
        if os.name == "posix":
            ctypes.CDLL(None).fflush(None)
        os.dup2(saved_descriptor, 1)
        os.close(saved_descriptor)
        os.close(null_descriptor)
