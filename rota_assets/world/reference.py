"""The reference record: a task's best roster, what the solver proved, and the other rosters of the cost scale."""

from collections.abc import Mapping
from typing import Any, Literal, Self

import msgspec
from msgspec import Struct

from ..core.canonical import encode_canonical_json
from .roster import Measures, Roster

type Status = Literal["OPTIMAL", "FEASIBLE", "INFEASIBLE", "UNKNOWN"]
type SolverRecord = dict[str, str | bool | int | float]  # name, version and every setting
type ProofMethod = Literal["variable_bounds", "lp_bound", "branch_and_price", "cp_sat"]

PRICED_OBJECTIVE = "penalty_cost"  # of a task with cover prices, which has no baseline
REPAIR_OBJECTIVE = "repair_cost"  # only such a task has a direct fix

_JSON_COLUMNS = ("roster", "baseline_roster", "direct_roster", "solver")


class Reference(Struct, frozen=True, kw_only=True):
    """The solver's result for a task. If `status` is INFEASIBLE or UNKNOWN, the roster and its measures are None."""

    status: Status  # OPTIMAL only when every level of the reference's order is proven
    # The `ProofMethod`s of an OPTIMAL or INFEASIBLE status, joined by "+". None in versions that did not record them.
    proved_by: str | None = None
    objective: str
    objective_value: int | None = None  # the cost
    best_objective_bound: int | None = None  # a lower bound on cost, at the minimum of `open`
    open: int | None = None
    open_bound: int | None = None  # a lower bound on `open`, which equals it once it is proven minimal
    changes: int | None = None
    roster: Roster | None = None
    solution_hash: str | None = None
    baseline_status: Status | None = None
    baseline_proved_by: str | None = None
    baseline_cost: int | None = None
    baseline_changes: int | None = None
    baseline_roster: Roster | None = None
    # The direct fix of a repair: the least `open`, then changes plus agency bookings, then cost. None before format 3.
    direct_status: Status | None = None
    direct_proved_by: str | None = None
    direct_cost: int | None = None
    direct_roster: Roster | None = None
    solver: SolverRecord
    model_version: str
    deterministic_time: float = 0.0  # spent on all of the rosters together

    def to_row(self) -> dict[str, Any]:
        """Return the record as a table row, with the nested fields encoded as JSON text."""
        row = msgspec.structs.asdict(self)
        return row | {
            name: encode_canonical_json(row[name]).decode() for name in _JSON_COLUMNS if row[name] is not None
        }

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> Self:
        """Return the record that `to_row` encoded as `row`."""
        nested = {name: msgspec.json.decode(row[name]) for name in _JSON_COLUMNS if row.get(name) is not None}
        return msgspec.convert({**row, **nested}, cls)


class FrozenReference(Reference, frozen=True, kw_only=True):
    """The record as a version stores it."""

    task_id: str
    task_family: str
    seed: int
    split: str
    generator_version: str


class Target(Struct, frozen=True):
    """The part of a reference that determines a score."""

    proven: bool
    reference: Measures
    baseline_cost: int | None
    baseline_changes: int | None
    direct_cost: int | None = None

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> Self:
        """Return the target for `row`, the table row of a reference that has a roster."""
        measures = Measures(row["open"], row["objective_value"], row["changes"])
        return cls(
            row["status"] == "OPTIMAL", measures, row["baseline_cost"], row["baseline_changes"], row.get("direct_cost")
        )
