"""The LP wrapper: an incremental linear program on Glop, for the cell relaxation and for the restricted master.

Glop works in floating point, so callers verify every bound and solution in exact arithmetic before they rely on it.
"""

from collections.abc import Sequence
from functools import cached_property
from math import ceil, inf
from typing import Any, NamedTuple

from ortools.math_opt import (  # type: ignore[import-untyped]
    callback_pb2,
    model_parameters_pb2,
    model_pb2,
    model_update_pb2,
    parameters_pb2,
    result_pb2,
    solution_pb2,
)
from ortools.math_opt.core.python import solver  # type: ignore[import-untyped]

from ..formulation.program import Row
from ..settings import GLOP_PARAMETERS
from .budget import Budget

TOLERANCE = 1e-6
_MAX_ITERATIONS = 10**9


class Entries(NamedTuple):
    """Matrix entries in row-major order, with the field names of MathOpt."""

    row_ids: list[int]
    column_ids: list[int]
    coefficients: list[float]


class Basis(NamedTuple):
    """MathOpt's basis status of each column and each row."""

    columns: list[int]
    rows: list[int]

    def list_basic_columns(self) -> list[int]:
        """Return the indices of the basic columns."""
        return [column for column, status in enumerate(self.columns) if status == solution_pb2.BASIS_STATUS_BASIC]

    def select_columns(self, columns: list[int]) -> Basis:
        """Return the basis over `columns` only. A column that was added after the solve is at its lower bound."""
        statuses = dict(enumerate(self.columns))
        return Basis([statuses.get(column, solution_pb2.BASIS_STATUS_AT_LOWER_BOUND) for column in columns], self.rows)


class LpSolution:
    """An optimal basic solution, read lazily from MathOpt's `proto`. Its dictionaries omit zeros."""

    def __init__(self, proto: Any, column_count: int) -> None:
        self._proto, self._column_count = proto, column_count
        self.objective_value: float = proto.primal_solution.objective_value  # without the objective's constant
        self.values = _read_vector(proto.primal_solution.variable_values)

    @cached_property
    def fractional_variables(self) -> list[int]:
        return [variable for variable, value in self.values.items() if TOLERANCE < value % 1 < 1 - TOLERANCE]

    @cached_property
    def dense_values(self) -> list[float]:
        dense_values = [0.0] * self._column_count
        for variable, value in self.values.items():
            dense_values[variable] = value
        return dense_values

    @cached_property
    def duals(self) -> dict[int, float]:
        return _read_vector(self._proto.dual_solution.dual_values)

    @cached_property
    def reduced_costs(self) -> dict[int, float]:
        return _read_vector(self._proto.dual_solution.reduced_costs)

    @property
    def basis(self) -> Basis:
        return Basis(self._proto.basis.variable_status.values[:], self._proto.basis.constraint_status.values[:])


def _read_vector(vector: Any) -> dict[int, float]:
    return dict(zip(vector.ids[:], vector.values[:], strict=True))


class LinearProgram:
    """An LP that is initially empty. After a change, a solve starts from the previous basis."""

    def __init__(self) -> None:
        self.column_count = self.row_count = 0
        self._has_failed = False  # after one error, MathOpt raises on every call
        self._glop = solver.new(
            parameters_pb2.SOLVER_TYPE_GLOP, model_pb2.ModelProto(), parameters_pb2.SolverInitializerProto()
        )

    def add_rows(self, rows: list[Row]) -> None:
        """Append `rows`, whose variables are existing columns."""
        row_ids: list[int] = []
        column_ids: list[int] = []
        entries: list[float] = []
        for row_id, (variables, coefficients, _, _) in enumerate(rows, self.row_count):
            row_ids += [row_id] * len(variables)
            if coefficients:
                row_columns, row_entries = zip(*sorted(zip(variables, coefficients, strict=True)), strict=True)
                column_ids += row_columns
                entries += row_entries
            else:
                column_ids += sorted(variables)
                entries += [1.0] * len(variables)  # protobuf copies floats faster than integers
        first_id, self.row_count = self.row_count, self.row_count + len(rows)
        self._apply_update(
            new_linear_constraints={
                "ids": range(first_id, self.row_count),
                "lower_bounds": [-inf if row.lower is None else row.lower for row in rows],
                "upper_bounds": [inf if row.upper is None else row.upper for row in rows],
            },
            linear_constraint_matrix_updates=Entries(row_ids, column_ids, entries)._asdict(),
        )

    def add_columns(
        self, costs: Sequence[float], lower: Sequence[float], upper: Sequence[float], entries: Entries | None = None
    ) -> None:
        """Append columns with these `costs`, the bounds `lower` and `upper`, and these `entries` in existing rows."""
        ids = range(self.column_count, self.column_count + len(costs))
        self.column_count = ids.stop
        self._apply_update(
            new_variables={"ids": ids, "lower_bounds": lower, "upper_bounds": upper, "integers": [False] * len(ids)},
            objective_updates={"linear_coefficients": {"ids": ids, "values": costs}},
            linear_constraint_matrix_updates=entries._asdict() if entries else None,
        )

    def set_bounds(self, columns: list[int], lower: list[float], upper: list[float]) -> None:
        """Give `columns`, in ascending order, the bounds `lower` and `upper`."""
        self._apply_update(
            variable_updates={
                "lower_bounds": {"ids": columns, "values": lower},
                "upper_bounds": {"ids": columns, "values": upper},
            }
        )

    def set_costs(self, costs: list[float]) -> None:
        """Replace the objective with `costs`, which has one element for each column."""
        self._apply_update(objective_updates={"linear_coefficients": {"ids": range(len(costs)), "values": costs}})

    def solve_simplex(
        self,
        budget: Budget,
        setup_time: float,
        iteration_time: float,
        *,
        with_duals: bool = True,
        basis: Basis | None = None,
        **glop_parameters: str | bool,
    ) -> LpSolution | None:
        """Return an optimal solution, or None if the LP is infeasible, the budget runs out or Glop fails.

        Parameters
        ----------
        budget
            Limits the simplex iterations, and is charged for them.
        setup_time, iteration_time
            The deterministic time of starting this solve and of each iteration, which MathOpt does not report.
        with_duals
            Whether the solution includes the dual values and the reduced costs.
        basis
            The starting basis, in place of the basis of the previous solve.
        glop_parameters
            Additions to `GLOP_PARAMETERS` for this solve.
        """
        budget.charge_time(setup_time)
        if not budget.remaining or self._has_failed:
            return None
        parameters = parameters_pb2.SolveParametersProto(
            iteration_limit=ceil(min(budget.remaining / iteration_time, _MAX_ITERATIONS)),
            glop=GLOP_PARAMETERS | glop_parameters,
        )
        dual_filter = {"skip_zero_values": True, "filter_by_ids": not with_duals}
        request = model_parameters_pb2.ModelSolveParametersProto(
            variable_values_filter={"skip_zero_values": True},
            dual_values_filter=dual_filter,
            reduced_costs_filter=dual_filter,
            initial_basis=basis
            and {
                "variable_status": {"ids": range(self.column_count), "values": basis.columns},
                "constraint_status": {"ids": range(self.row_count), "values": basis.rows},
            },
        )
        try:
            result = self._glop.solve(parameters, request, None, callback_pb2.CallbackRegistrationProto(), None, None)
        except Exception as error:  # the native StatusNotOk, which cannot be imported
            if type(error).__name__ != "StatusNotOk":
                raise
            self._has_failed = True
            return None
        budget.charge_time(result.solve_stats.simplex_iterations * iteration_time)
        is_optimal = result.termination.reason == result_pb2.TERMINATION_REASON_OPTIMAL
        return LpSolution(result.solutions[0], self.column_count) if is_optimal else None

    def _apply_update(self, **fields: Any) -> None:
        if not self._has_failed:
            self._glop.update(model_update_pb2.ModelUpdateProto(**fields))
