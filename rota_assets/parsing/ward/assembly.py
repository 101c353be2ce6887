"""Assemble a task from a ward's tables."""

import datetime as dt
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, cast

from msgspec.structs import replace

from ...core.errors import InputError
from ...core.limits import MAX_DAYS, MAX_HISTORY_DAYS
from ...world.roster import Roster
from ...world.rules import BaseRule
from ...world.task import Repair, Task
from ...world.units import Minutes, Name, Note
from ...world.zones import normalize_zone_name
from ..conversion import convert_input
from ..task_file import validate_task
from .availability import add_availability, add_notes, read_wishes
from .context import Context, NameResolver, Tables
from .demand import DemandReader
from .grids import GridReader, set_horizon
from .rules import read_premiums, read_rules
from .settings import Settings
from .shifts import read_periods, read_shifts
from .sources import load_sources
from .values import parse_count, parse_duration, parse_money
from .workers import read_agencies, read_staff

_DEFAULT_RULE_PACK = "eu"
_DEFAULT_CALL_IN_PREMIUM = 5000
_DEFAULT_CALL_WITHIN_MINUTES = 48 * 60
_YEAR = dt.timedelta(days=364)  # between the first and the last of 365 dates
_DAY = dt.timedelta(days=1)


class NamedRules(NamedTuple):
    """The `rules` of a rule pack, and the `timezones` in which they apply."""

    rules: Sequence[BaseRule]
    timezones: Sequence[str]


class ImportedWard(NamedTuple):
    """A ward's `task`, with the `defaults` that were applied to it and `warnings` about what was skipped."""

    task: Task
    defaults: list[str]
    warnings: list[str]


def read_ward(
    files: Sequence[Path], default_id: str, rule_packs: Mapping[str, NamedRules], check_task: Callable[[Task], None]
) -> ImportedWard:
    """Read a ward as a repair task if it has a roster, and otherwise as a task to plan.

    Parameters
    ----------
    files
        Workbooks and CSV files.
    default_id
        The task's id, unless the settings have a name.
    rule_packs
        The packs that the settings may name.
    check_task
        Raises an InputError for a defect of the task that parsing cannot detect.
    """
    warnings: list[str] = []
    tables = Tables(load_sources(files, warnings), warnings)
    for kind in ("staff", "shifts", "demand"):
        if not tables.list_sources(kind):
            cause = f"there is no {kind} table; add a sheet or a CSV file with the name {kind!r}"
            raise InputError(f"{', '.join(map(str, files))}: {cause}")
    task = _build_task(tables, Settings(tables), default_id, rule_packs)
    try:
        check_task(task := validate_task(task))
    except InputError as error:
        raise InputError(_locate_error(str(error), tables.locations, files)) from None
    return ImportedWard(task, list(dict.fromkeys(tables.defaults)), tables.warnings)


def _locate_error(message: str, locations: Mapping[str, str], files: Sequence[Path]) -> str:
    """Prefix `message`, which starts with a path in the task such as `rules[2].staff`, with that entry's location."""
    path = message.partition(":")[0]
    prefixes = [path[: match.start()] for match in re.finditer(r"[.\[]|$", path)]
    location = next((locations[prefix] for prefix in reversed(prefixes) if prefix in locations), None)
    return f"{location or ', '.join(map(str, files))}: {message}"


def _build_task(tables: Tables, settings: Settings, default_id: str, rule_packs: Mapping[str, NamedRules]) -> Task:
    pack = _select_rule_pack(tables, settings, rule_packs)
    shifts, shift_codes = read_shifts(tables)
    staff = read_staff(tables)
    for kind, entries in (("shifts", shifts), ("staff", staff)):
        if not entries:
            raise InputError(f"{tables.locations[kind]}: there is no row below the header")
    task_id = settings.parse_value("id", lambda text: _convert_scalar(text, Name))
    # The roster reader needs the ids of a task before the horizon and the published roster are known.
    repair = Repair({}, "", 0, 0, read_agencies(tables, staff))
    task = Task(
        task_id or _convert_scalar(default_id, Name, "--out"), dt.date(2000, 1, 1), 1, shifts, staff, (), repair=repair
    )

    absence_codes = settings.parse_absence_codes([*shift_codes, *(name for shift in shifts for name in shift.names)])
    roster_reader, history_reader = (
        GridReader(tables, kind, task, shift_codes, absence_codes) for kind in ("roster", "history")
    )
    first, last = _find_horizon(tables, settings, roster_reader)
    task = set_horizon(task, first, last)
    task = replace(
        task,
        staff=tuple(replace(row, contract_minutes=round((row.contract_minutes or 0) * task.days / 7)) for row in staff),
        history=_read_history(history_reader, first),
        timezone=_select_timezone(tables, settings, pack),
        repair=_read_repair(tables, settings, roster_reader, task),
        utc_offsets=(),
    )

    context = Context(tables, task, shift_codes)
    periods = read_periods(context)
    ward_note = settings.parse_value("notes", lambda text: _convert_scalar(text, Note)) or ""
    staff, ward_note = add_notes(context, add_availability(context, roster_reader.remarks, absence_codes), ward_note)
    if not (demand := DemandReader(context, periods).read_demand()):
        raise InputError(f"{tables.locations['demand']}: no row applies to a date from {first} to {last}")
    return replace(
        task,
        staff=staff,
        notes=ward_note,
        periods=periods,
        demand=demand,
        rules=(*read_rules(context), *pack.rules),
        premiums=read_premiums(context),
        wishes=read_wishes(context),
    )


def _select_rule_pack(tables: Tables, settings: Settings, rule_packs: Mapping[str, NamedRules]) -> NamedRules:
    packs = {**rule_packs, "none": NamedRules((), ())}
    if not (name := settings.parse_value("rule_pack", NameResolver("rule pack", packs).require_name)):
        tables.defaults.append(f"rule pack {(name := _DEFAULT_RULE_PACK)}")
    return packs[name]


def _select_timezone(tables: Tables, settings: Settings, pack: NamedRules) -> str:
    if not (timezone := settings.parse_value("timezone", normalize_zone_name)):
        timezone = pack.timezones[0] if len(pack.timezones) == 1 else "UTC"
        tables.defaults.append(f"time zone {timezone}")
    return timezone


def _find_horizon(tables: Tables, settings: Settings, reader: GridReader) -> tuple[dt.date, dt.date]:
    """Return the first and the last date: from the settings, or else those of the roster."""
    dates = reader.find_dates()
    first, last = settings.parse_date("start", dates), settings.parse_date("end", dates)
    day_counts = {
        key: factor * count
        for key, factor in (("days", 1), ("weeks", 7))
        if (count := settings.parse_value(key, parse_count)) is not None
    }
    if first and not last and not day_counts and not dates:
        dates = reader.find_dates((first, first + _YEAR))
    first = first or min(dates, default=None)
    for key, day_count in day_counts.items():
        if not first:
            break
        if not 1 <= day_count <= MAX_DAYS:
            raise settings.build_error(key, f"expected 1 to {MAX_DAYS} days, but this is {day_count}")
        if last and last != first + (day_count - 1) * _DAY:
            raise settings.build_error(key, f"this contradicts the dates {first} to {last}")
        last = first + (day_count - 1) * _DAY
    last = last or max(dates, default=None)
    if not first or not last:
        remedy = "add the settings `start` and `days`"
        if reader.sources:
            raise reader.build_missing_dates_error(remedy)
        raise InputError(f"{tables.locations.get('settings', tables.locations['demand'])}: without a roster, {remedy}")
    if not 0 <= (last - first).days < MAX_DAYS:
        location = next(tables.locations[key] for key in ("end", "start", "roster") if key in tables.locations)
        raise InputError(f"{location}: expected 1 to {MAX_DAYS} days, but the dates are {first} to {last}")
    return first, last


def _read_history(reader: GridReader, start: dt.date) -> Roster:
    if not reader.sources:
        return {}
    last = start - _DAY
    if not (dates := reader.find_dates((last - _YEAR, last))):
        raise reader.build_missing_dates_error("write them as YYYY-MM-DD")
    if min(dates) > last or (last - max(dates)).days >= 7:  # a list has no row for a date that nobody worked
        cause = (
            f"the history must end on {last}, the day before the first date, but it has {min(dates)} to {max(dates)}"
        )
        raise InputError(f"{reader.sources[0].location}: {cause}")
    return reader.read_roster(max(min(dates), start - MAX_HISTORY_DAYS * _DAY), last)


def _read_repair(tables: Tables, settings: Settings, reader: GridReader, task: Task) -> Repair | None:
    dates = task.dates
    if not reader.sources:
        unused = [
            tables.locations[key]
            for key in ("agencies", "now", "call_in_premium", "call_within")
            if key in tables.locations
        ]
        tables.warnings += [f"{location}: skipped, because it applies only with a roster table" for location in unused]
        return None
    published = reader.read_roster(dates[0], dates[-1])
    rostered_ids = {staff_id for day in published.values() for staff_ids in day.values() for staff_id in staff_ids}
    rostered_ids.update(remark.worker for remark in reader.remarks)
    tables.warnings += [
        f"{tables.locations[f'staff[{index}]']}: {person.id!r} has no shift in the roster"
        for index, person in enumerate(task.staff)
        if person.id not in rostered_ids
    ]
    if not (now := settings.parse_local_time("now", frozenset(dates))):
        tables.defaults.append(f"now {(now := f'{dates[0]}T00:00')}")
    elif now[:10] > dates[-1].isoformat():
        raise settings.build_error("now", f"{now} is after the last date, {dates[-1]}, so no shift could change")
    if (premium := settings.parse_value("call_in_premium", parse_money)) is None:
        tables.defaults.append(f"call-in premium {(premium := _DEFAULT_CALL_IN_PREMIUM) / 100:.2f}")
    minutes = settings.parse_value("call_within", lambda text: _convert_scalar(parse_duration(text), Minutes))
    if minutes is None:
        tables.defaults.append(f"call within {(minutes := _DEFAULT_CALL_WITHIN_MINUTES) // 60} h")
    return Repair(published, now, premium, minutes, task.require_repair().agency)


def _convert_scalar[T](value: T, unit: Any, location: str = "") -> T:
    """Validate `value` as `unit`, which is a type alias and so is no `type[T]` to a type checker."""
    return cast("T", convert_input(value, unit, location))
