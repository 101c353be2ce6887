"""Fit a task's contracts and limits to its planted repair, and remove what its level does not use."""

from collections.abc import Iterator

from msgspec.structs import replace

from ...world.rules import MaxMinutesInWindow, MaxMinutesPerWeek, MaxShiftsPerWeek, MaxTotalMinutes, Rule
from ...world.task import Premium, Task
from ..draws import Draws
from ..rule_packs import MAX_WEEK_MINUTES
from ..wards.schedule import CLOCK_CHANGE_MINUTES, FIRST_DAY
from ..workforce import group_by_limit, sample_people
from .planted_repair import PlantedRepair
from .settings import MIN_HISTORY_LEVEL, MIN_PREMIUM_LEVEL, MIN_SOFT_RULE_LEVEL, LevelSettings

_SPARE_STEP_MINUTES = 15
_CALL_IN_RANGE = (1000, 2500)
_OVERTIME_FACTOR, _AGENCY_PRICE_PERCENT = 2, 80


def tighten_limits(task: Task, repair: PlantedRepair, settings: LevelSettings, draws: Draws) -> Task:
    """Return `task` with contracts and weekly limits that just admit the published roster and `repair`.

    The `capped_share` of `settings`, selected with `draws`, also work no overtime. With `max_spare_minutes`, the
    others' contracts ignore `repair`: the extra shifts must be packed into irregular remainders, or be overtime.
    """
    # A night is an hour longer when the clocks go back.
    margin = CLOCK_CHANGE_MINUTES * (len(task.utc_offsets) - 1)
    nurses = [schedule.nurse for schedule in repair.schedules]
    capped = sorted(sample_people(nurses, settings.capped_share, draws), key=lambda nurse: nurse.id)
    contracts = {}
    for schedule in repair.schedules:
        added_minutes = repair.count_added_minutes(schedule)
        published_minutes = schedule.sum_minutes(FIRST_DAY, FIRST_DAY + task.days) - added_minutes
        spare_minutes = (
            max(0, added_minutes)
            if settings.max_spare_minutes is None or schedule.nurse in capped
            else draws.integer(0, settings.max_spare_minutes, _SPARE_STEP_MINUTES)
        )
        contracts[schedule.nurse.id] = published_minutes + spare_minutes + margin
    staff = tuple(
        replace(person, contract_minutes=contracts.get(person.id, person.contract_minutes)) for person in task.staff
    )
    spare_count = 0 if settings.chain_length else 1  # without a spare shift, a call-in needs a chain
    week_limits = {each.nurse.id: repair.compute_week_limit(each) + spare_count for each in repair.schedules}
    rules = [rule for rule in task.rules if not isinstance(rule, MaxShiftsPerWeek)]
    for limit, ids in group_by_limit(nurses, lambda nurse: week_limits[nurse.id]):
        rules.append(MaxShiftsPerWeek(limit, staff=ids, name="House rule: shifts in one week"))
    for limit, ids in group_by_limit(capped, lambda nurse: contracts[nurse.id]):
        rules.append(MaxTotalMinutes(limit, staff=ids, name="House rule: no overtime"))
    return replace(task, staff=staff, rules=tuple(rules))


def set_prices(task: Task, settings: LevelSettings, draws: Draws) -> Task:
    """Return `task` with prices from `settings` and `draws`, at which chains, overtime and agencies compete."""
    terms = task.require_repair()
    agencies = tuple(replace(agency, price=agency.price // 100 * _AGENCY_PRICE_PERCENT) for agency in terms.agency)
    return replace(
        task,
        staff=tuple(replace(person, overtime_wage=_OVERTIME_FACTOR * person.wage) for person in task.staff),
        premiums=task.premiums + (Premium(settings.short_notice_percent),) * bool(settings.short_notice_percent),
        repair=replace(terms, call_in_premium=draws.integer(*_CALL_IN_RANGE, 100), agency=agencies),
    )


def restrict_features(task: Task, level: int) -> Task:
    """Return `task` at `level`, without the premiums, the history and the soft rules that come at higher levels."""
    return replace(
        task,
        level=level,
        premiums=task.premiums if level >= MIN_PREMIUM_LEVEL else (),
        history=task.history if level >= MIN_HISTORY_LEVEL else {},
        rules=tuple(_select_rules(task, level)),
        utc_offsets=(),  # they depend on the history
    )


def _select_rules(task: Task, level: int) -> Iterator[Rule]:
    for rule in task.rules:
        if isinstance(rule, MaxMinutesInWindow) and level < MIN_HISTORY_LEVEL:
            yield MaxMinutesPerWeek(MAX_WEEK_MINUTES, name=rule.name)
        elif rule.weight is None or level >= MIN_SOFT_RULE_LEVEL:
            yield rule
