"""Rank rosters as reference, baseline or direct fix, and store the best one in a record."""

from collections.abc import Callable
from enum import Enum
from operator import neg
from typing import NamedTuple

from msgspec.structs import replace

from ..world.reference import Reference, Status
from ..world.roster import Roster, hash_roster
from ..world.task import TaskKind
from .formulation.model import Model

Role = Enum("Role", ["REFERENCE", "BASELINE", "DIRECT_FIX"])


class Candidate(NamedTuple):
    """A valid roster with the value of each of its levels."""

    levels: Levels[int]
    roster: Roster


class Levels[T](NamedTuple):
    """What rosters are ranked by, either as numbers or as objectives. `cost` is `base_cost` plus `soft_cost`."""

    open: T
    cost: T
    changes: T
    base_cost: T
    soft_cost: T
    edits: T  # changes plus agency bookings


def order_levels[T](kind: TaskKind, role: Role, levels: Levels[T], negate: Callable[[T], T]) -> list[T]:
    """Return `levels` in the order in which the roster with this `role` minimises them, for a task of this `kind`.

    `negate` negates the base cost for the baseline of a plan, which is the valid roster with the highest one.
    """
    if role is Role.REFERENCE:
        return [levels.open, levels.cost, levels.changes]
    if role is Role.DIRECT_FIX:
        return [levels.open, levels.edits, levels.cost]
    if kind is TaskKind.REPAIR:
        return [levels.open, levels.changes, levels.cost]
    return [levels.open, negate(levels.base_cost), levels.soft_cost]


def compute_levels(model: Model, values: list[int]) -> Levels[int]:
    """Return the levels of the solution `values` of `model`, from its cells alone."""
    measures, soft_cost = model.compute_measures(values), model.compute_soft_cost(values)
    return Levels(*measures, measures.cost - soft_cost, soft_cost, model.edits.compute_value(values))


def rank_levels(kind: TaskKind, role: Role, levels: Levels[int]) -> list[int]:
    """Return the sort key of `levels` for this `role`, in a task of this `kind`."""
    return order_levels(kind, role, levels, neg)


def select_candidate(kind: TaskKind, role: Role, candidates: list[Candidate]) -> Candidate:
    """Return the first of the best `candidates` for this `role`, for a task of this `kind`."""
    return min(candidates, key=lambda candidate: rank_levels(kind, role, candidate.levels))


def store_candidate(
    record: Reference, role: Role, candidate: Candidate, status: Status | None, proved_by: str | None
) -> Reference:
    """Return a copy of `record` with `candidate`, its `status` and its `proved_by` in the fields of `role`."""
    levels, roster = candidate
    if role is Role.DIRECT_FIX:
        return replace(
            record, direct_status=status, direct_proved_by=proved_by, direct_cost=levels.cost, direct_roster=roster
        )
    if role is Role.BASELINE:
        return replace(
            record,
            baseline_status=status,
            baseline_proved_by=proved_by,
            baseline_cost=levels.cost,
            baseline_changes=levels.changes,
            baseline_roster=roster,
        )
    return replace(
        record,
        status=status,
        proved_by=proved_by,
        objective_value=levels.cost,
        open=levels.open,
        changes=levels.changes,
        roster=roster,
        solution_hash=hash_roster(roster),
    )
