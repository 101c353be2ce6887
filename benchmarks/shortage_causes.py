"""Find the causes of a task's open places: the single relaxations after which a roster leaves none."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from rota_assets.core.limits import MAX_STAFF
from rota_assets.solver.formulation.model import Model
from rota_assets.solver.optimization.budget import Budget
from rota_assets.solver.optimization.search import minimize_objective
from rota_assets.world import rules
from rota_assets.world.task import Task

from .solving import EFFORT

_REST_KINDS = (rules.MinRest, rules.WeeklyRest, rules.RestAfterRun, rules.MaxConsecutiveDays)
_HOURS_KINDS = (rules.MaxShiftsPerWeek, rules.MaxMinutesPerWeek, rules.MaxTotalMinutes, rules.MaxMinutesInWindow)


def _remove_rules(kinds: tuple[type, ...], task: Task) -> Task:
    return replace(task, rules=tuple(rule for rule in task.rules if not isinstance(rule, kinds)))


def _remove_skill_demand(task: Task) -> Task:
    return replace(task, demand=tuple(replace(row, requires=(), at_least={}) for row in task.demand))


def _remove_leave(task: Task) -> Task:
    return replace(task, staff=tuple(replace(person, leave=()) for person in task.staff))


def _remove_agency_limits(task: Task) -> Task:
    agencies = tuple(replace(agency, per_day=MAX_STAFF) for agency in task.agencies.values())
    return replace(task, repair=replace(task.require_repair(), agency=agencies))


RELAXATIONS: dict[str, Callable[[Task], Task]] = {
    "rest": partial(_remove_rules, _REST_KINDS),
    "hours": partial(_remove_rules, _HOURS_KINDS),
    "skills": _remove_skill_demand,
    "leave": _remove_leave,
    "agency limits": _remove_agency_limits,
}


def find_causes(task: Task) -> list[str]:
    """Return the name of each of `RELAXATIONS` under which the solver finds a complete roster for the repair `task`."""
    causes = []
    for name, relax_task in RELAXATIONS.items():
        model = Model(relax_task(task))
        values, _, _ = minimize_objective(model.program, model.open, Budget(EFFORT))
        if values and not model.compute_measures(values).open:
            causes.append(name)
    return causes
