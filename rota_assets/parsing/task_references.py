"""Resolve the references in a task to its shifts, periods, staff members, skills and dates."""

import datetime as dt
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from ..core.errors import InputError, quote_value
from ..core.limits import MAX_NAME_LENGTH, MAX_STAFF
from ..world.roster import Roster
from ..world.rules import BaseRule
from ..world.task import Demand, Period, Repair, Shift, ShiftFilter, Staff, Task, Wish
from ..world.zones import normalize_zone_name
from .conversion import require_unique
from .names import NameIndex, normalize_case


class ReferenceResolver:
    """Replaces each reference in `task` with its declared spelling, and adds the demand rows that it implies."""

    def __init__(self, task: Task) -> None:
        self._task, self._dates = task, task.dates
        self._skills: dict[str, str] = {}  # skills have no declaration, so the first spelling of each applies
        for person in task.staff:
            self._resolve_skills(person.skills)
        staff_ids = require_unique([person.id for person in task.staff], "id", "staff")
        agencies = task.repair.agency if task.repair else ()  # unlike `task.agencies`, this retains duplicates
        require_unique([*staff_ids, *(agency.id for agency in agencies)], "id", "repair.agency")
        self._staff = NameIndex("staff member", staff_ids)

        self._shifts = tuple(self._resolve_shift(shift, f"shifts[{index}]") for index, shift in enumerate(task.shifts))
        shift_ids = require_unique([shift.id for shift in self._shifts], "id", "shifts")
        type_ids = dict.fromkeys(shift.type_id for shift in self._shifts if shift.role)
        names = require_unique([*shift_ids, *type_ids], "id", "shifts")
        self._period_ids = [period.id for period in task.periods]
        require_unique([*names, *self._period_ids], "id", "periods")
        self._shift_ids, self._shift_names = NameIndex("shift", shift_ids), NameIndex("shift", names)
        self._demand_ids = NameIndex("shift", [*shift_ids, *self._period_ids])

    def resolve_task(self) -> Task:
        """Return the resolved task, or raise an InputError that names the invalid field."""
        task = self._task
        task = replace(
            task,
            timezone=normalize_zone_name(task.timezone),
            shifts=self._shifts,
            staff=tuple(self._resolve_staff(person, f"staff[{index}]") for index, person in enumerate(task.staff)),
            periods=tuple(self._resolve_period(row, f"periods[{index}]") for index, row in enumerate(task.periods)),
            demand=tuple(self._resolve_demand(row, f"demand[{index}]") for index, row in enumerate(task.demand)),
            rules=tuple(self._resolve_rule(rule, f"rules[{index}]") for index, rule in enumerate(task.rules)),
            wishes=tuple(self._resolve_wish(wish, f"wishes[{index}]") for index, wish in enumerate(task.wishes)),
            premiums=tuple(self._resolve_filter(row, f"premiums[{index}]") for index, row in enumerate(task.premiums)),
            history=self._resolve_history(task.history),
            repair=task.repair and self._resolve_repair(task.repair),
        )
        return replace(task, demand=tuple(_complete_demand(task)))

    def _resolve_skills(self, skills: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self._skills.setdefault(normalize_case(skill), skill) for skill in skills))

    def _resolve_shift_names(self, names: Iterable[str], location: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self._shift_names.require_name(name, f"{location}.shifts") for name in names))

    def _resolve_shift(self, shift: Shift, location: str) -> Shift:
        if not shift.role:
            return shift
        (role,) = self._resolve_skills([shift.role])
        has_suffix = normalize_case(shift.id).endswith(normalize_case(f"/{role}"))
        type_id = shift.id.rsplit("/", 1 + role.count("/"))[0] if has_suffix else shift.id
        if not type_id or len(f"{type_id}/{role}") > MAX_NAME_LENGTH:
            raise InputError(f"{location}.id: expected a name of at most {MAX_NAME_LENGTH} characters with its role")
        return replace(shift, id=f"{type_id}/{role}", role=role)

    def _resolve_staff(self, person: Staff, location: str) -> Staff:
        if person.declines and not self._task.repair:
            raise InputError(f"{location}.declines: requires the task's `repair`; use `unavailable`")
        filters = tuple(
            self._resolve_filter(row, f"{location}.unavailable_shifts[{index}]")
            for index, row in enumerate(person.unavailable_shifts)
        )
        return replace(person, skills=self._resolve_skills(person.skills), unavailable_shifts=filters)

    def _resolve_filter[F: ShiftFilter](self, row: F, location: str) -> F:
        return replace(row, shifts=row.shifts and self._resolve_shift_names(row.shifts, location))

    def _resolve_period(self, period: Period, location: str) -> Period:
        return replace(period, shifts=self._resolve_shift_names(period.shifts, location))

    def _resolve_demand(self, row: Demand, location: str) -> Demand:
        if row.date:
            self._check_date(row.date, f"{location}.date")
        if not self._task.cover_prices and (row.under_price, row.over_price) != (None, None):
            raise InputError(f"{location}: `under_price` and `over_price` require the task's `cover_prices`")
        if not self._task.cover_prices and row.min_count:
            raise InputError(f"{location}: `min_count` requires the task's `cover_prices`; `count` is the minimum here")
        if not row.min_count <= row.count <= row.capacity:
            raise InputError(f"{location}: expected `min_count` <= `count` <= `max_count`, but `count` is {row.count}")
        skills = self._resolve_skills(row.at_least)
        if len(skills) < len(row.at_least):
            raise InputError(f"{location}.at_least: two keys name the same skill")
        shift_id = self._demand_ids.require_name(row.shift, f"{location}.shift")
        if row.requires and shift_id in self._period_ids:
            raise InputError(f"{location}.requires: {quote_value(shift_id)} is a period; set this on its shifts' rows")
        return replace(
            row,
            shift=shift_id,
            requires=self._resolve_skills(row.requires),
            at_least=dict(zip(skills, row.at_least.values(), strict=True)),
        )

    def _resolve_wish(self, wish: Wish, location: str) -> Wish:
        self._check_date(wish.date, f"{location}.date")
        return replace(
            wish,
            staff=self._staff.require_name(wish.staff, f"{location}.staff"),
            shift=self._shift_names.require_name(wish.shift, f"{location}.shift"),
        )

    def _resolve_rule[R: BaseRule](self, rule: R, location: str) -> R:
        staff = rule.staff and tuple(
            dict.fromkeys(self._staff.require_name(name, f"{location}.staff") for name in rule.staff)
        )
        rule = replace(rule, staff=staff)
        return rule.map_shift_ids(lambda field, name: self._shift_names.require_name(name, f"{location}.{field}"))

    def _resolve_day(self, shifts: dict[str, list[str]], location: str) -> dict[str, list[str]]:
        shift_ids = [self._shift_ids.require_name(name, location) for name in shifts]
        staff_ids = [
            require_unique([self._staff.require_name(name, location) for name in names], "staff member", location)
            for names in shifts.values()
        ]
        return dict(zip(require_unique(shift_ids, "shift", location), staff_ids, strict=True))

    def _resolve_history(self, history: Roster) -> Roster:
        first, last = self._task.history_start, self._task.start - dt.timedelta(days=1)
        if late_dates := [date for date in history if date > last.isoformat()]:
            raise InputError(f"history.{late_dates[0]}: the history must end on {last}, the day before `start`")
        dates = [(first + dt.timedelta(days=day)).isoformat() for day in range(len(history))]
        if missing := [date for date in dates if date not in history]:
            raise InputError(f"history: {missing[-1]} is missing; it needs every date from {min(history)} to {last}")
        return {date: self._resolve_day(history[date], f"history.{date}") for date in dates}

    def _resolve_repair(self, repair: Repair) -> Repair:
        for index, person in enumerate(self._task.staff):
            for field in ("contract_minutes", "overtime_wage"):
                if getattr(person, field) is None:
                    raise InputError(f"staff[{index}]: {person.id} has no `{field}`, which a repair task requires")
        published: Roster = {}
        for date, shifts in repair.published.items():
            location = f"repair.published.{date}"
            self._check_date(dt.date.fromisoformat(date), location)
            published[date] = self._resolve_day(shifts, location)
            require_unique([staff_id for ids in published[date].values() for staff_id in ids], "staff member", location)
        if missing := [date for date in self._dates if date.isoformat() not in published]:
            raise InputError(f"repair.published: {missing[0]} is missing")
        agencies = tuple(replace(agency, skills=self._resolve_skills(agency.skills)) for agency in repair.agency)
        return replace(repair, published=published, agency=agencies)

    def _check_date(self, date: dt.date, location: str) -> None:
        if not self._dates[0] <= date <= self._dates[-1]:
            raise InputError(f"{location}: {date} is outside the horizon, {self._dates[0]} to {self._dates[-1]}")


def _complete_demand(task: Task) -> Iterator[Demand]:
    """Yield the demand of `task` with what its roles and periods imply, so that no other package needs to derive it.

    A role is a skill that each row of its shift `requires`. A shift of a period has no limit where it has no row.
    """
    roles = {shift.id: shift.role for shift in task.shifts if shift.role}
    period_shift_ids = task.select_shift_ids([name for period in task.periods for name in period.shifts])
    undated_ids = {row.shift for row in task.demand if row.date is None}
    implied_rows = [
        Demand(shift.id, 0, max_count=MAX_STAFF if shift.id in period_shift_ids else None)
        for shift in task.shifts
        if shift.id not in undated_ids and (shift.role or shift.id in period_shift_ids)
    ]
    for row in (*task.demand, *implied_rows):
        role = roles.get(row.shift)
        yield replace(row, requires=(*row.requires, role)) if role and role not in row.requires else row
