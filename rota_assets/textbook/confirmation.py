"""Check the claims of a reference record against the textbook model.

A claim of optimality holds if the recorded roster is feasible at the recorded values, and no roster is strictly better.
That is much cheaper than solving the task, because HiGHS never has to find a good roster.
"""

import time
from collections.abc import Iterator
from typing import NamedTuple

from ..world.reference import Reference
from ..world.roster import Roster
from ..world.task import Task
from .cuts import add_week_cuts
from .highs import HighsOptions, UnprovenError, minimize_with_highs
from .model import TextbookModel
from .program import Expression, Program, sum_expressions

_MAX_EXACT_MAGNITUDE = 2**52  # up to which a float represents half units
_NO_HEURISTICS: HighsOptions = {
    "mip_heuristic_effort": 0.0,
    **{f"mip_heuristic_run_{name}": False for name in ("feasibility_jump", "rens", "rins", "root_reduced_cost")},
}


class Verdict(NamedTuple):
    """What HiGHS has established about a record so far."""

    is_reference_confirmed: bool = False
    is_confirmed: bool = False  # every claim holds
    contradiction: str | None = None


CONFIRMED = Verdict(is_reference_confirmed=True, is_confirmed=True)


def iter_verdicts(task: Task, record: Reference, timeout_seconds: float) -> Iterator[Verdict]:
    """Yield a verdict after each claim of `record` about `task` is decided; the last one is the result.

    `record` is OPTIMAL or INFEASIBLE. The iteration ends early where HiGHS proves nothing. HiGHS can overrun
    `timeout_seconds` by minutes, so `highs_process` enforces it.
    """
    checker = _ClaimChecker(task, time.monotonic() + timeout_seconds)
    reference_levels, baseline_levels = checker.model.list_levels()
    try:
        if record.status == "INFEASIBLE":
            checker.check_infeasibility()
        else:
            claimed = record.open, record.objective_value, record.changes
            checker.check_optimum("reference", record.roster or {}, claimed, reference_levels)
        if record.baseline_status == "OPTIMAL":
            yield Verdict(is_reference_confirmed=True)
            claimed = record.open, record.baseline_cost, record.baseline_changes
            checker.check_optimum("baseline", record.baseline_roster or {}, claimed, baseline_levels)
        if record.direct_status == "OPTIMAL":
            yield Verdict(is_reference_confirmed=True)
            levels = checker.model.list_direct_levels()
            checker.check_optimum("direct fix", record.direct_roster or {}, (record.open, record.direct_cost), levels)
        yield CONFIRMED
    except _ContradictionError as error:
        yield Verdict(contradiction=str(error))
    except UnprovenError:
        return


class _ContradictionError(Exception):
    """A claim of the record is false in the textbook model."""


class _ClaimChecker:
    """Each `check_` method raises `_ContradictionError` or `UnprovenError` unless its claim holds."""

    def __init__(self, task: Task, deadline: float) -> None:
        self.model, self._deadline = TextbookModel(task), deadline
        self._proven_min_open = 0
        add_week_cuts(self.model)

    def check_infeasibility(self) -> None:
        if self._minimize_expression(self.model.program, Expression({}, 0, 0), {}) is not None:
            raise _ContradictionError("the record says INFEASIBLE, and HiGHS OPTIMAL")

    def check_optimum(
        self, role: str, roster: Roster, claimed: tuple[int | None, ...], levels: list[Expression]
    ) -> None:
        """Check that the measures of `roster` begin with `claimed`, and that it is minimal in the order of `levels`."""
        model, program, fixed = self.model, self.model.program, self.model.fix_roster(roster)
        claim = f"the {role} has {'open, cost and changes' if claimed[2:] else 'open and cost'} {claimed} in the record"
        # With the cells fixed, minimising removes the slack of the variables for shortfall, overtime and soft rules.
        if (
            not fixed
            or (values := self._minimize_expression(fixed, sum_expressions([model.open, model.cost]), {})) is None
        ):
            raise _ContradictionError(f"{claim}, but the textbook model forbids its roster")
        if (measures := model.compute_measures(values))[: len(claimed)] != claimed:
            raise _ContradictionError(f"{claim}, but its roster has {tuple(measures)} in the textbook model")
        for level in levels:
            value = level.compute_value(values)
            is_proven = level is model.open and value == self._proven_min_open
            candidate = None if is_proven else self._search_below_value(program, level, value)
            if candidate and level.compute_value(candidate) < value:
                raise _ContradictionError(
                    f"{claim}, but HiGHS finds a roster with {tuple(model.compute_measures(candidate))}"
                )
            program = program.cap_expression(level, value)
        self._proven_min_open = measures.open

    def _search_below_value(self, program: Program, level: Expression, value: int) -> list[int] | None:
        """Return the minimum of `level` if it is below `value`. Otherwise return None or any other solution.

        Unlike a cutoff row, `objective_bound` adds no dense row, and stops HiGHS from running its feasibility pump.
        """
        return self._minimize_expression(
            program, level, {**_NO_HEURISTICS, "objective_bound": value - level.constant - 0.5}
        )

    def _minimize_expression(self, program: Program, objective: Expression, options: HighsOptions) -> list[int] | None:
        """HiGHS satisfies rows only within a tolerance, so a solution counts only if it is feasible in integers."""
        if objective.max_magnitude > _MAX_EXACT_MAGNITUDE:
            raise UnprovenError
        values = minimize_with_highs(program, objective.terms, self._deadline - time.monotonic(), options)
        if values is not None and not program.is_feasible(values):
            raise UnprovenError
        return values
