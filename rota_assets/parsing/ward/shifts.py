"""Read the shifts and periods tables."""

import re
from collections.abc import Iterator
from functools import partial

from ...core.errors import InputError, quote_value
from ...core.limits import MAX_SHIFTS
from ...world.task import Period, Shift
from ..datetimes import parse_start_time
from ..names import normalize_case
from .context import COMMENT_COLUMN, SHIFTS_COLUMN, Context, Tables
from .records import Column, Record, normalize_heading
from .values import parse_duration, parse_skills, parse_time_cell, split_time_range

_SHIFT_COLUMNS = (
    Column("id", "shift", r"(shift|duty)(name|type)?|shifts|name"),
    Column("code", "code", r"(shift|duty|rota|roster)?(code|id)|abbreviation|abbr|letter|symbol|short(name)?"),
    Column("start", "start", r"(shift)?(starts?|from|begins?)(time|at)?"),
    Column("end", "end", r"(shift)?(ends?|to|until|finish(es)?)(time|at)?"),
    Column("times", "times", r"time"),
    Column("break_minutes", "break", r"(unpaid|meal)?breaks?(length)?(m|mins?|minutes|h|hrs?|hours?)?"),
    Column("role", "roles", r"role"),
    COMMENT_COLUMN,
)
_PERIOD_COLUMNS = (
    Column("id", "period", r"periods|(period)?name|id|partday", is_required=True),
    SHIFTS_COLUMN._replace(synonyms=f"{SHIFTS_COLUMN.synonyms}|coveredby", is_required=True),
    COMMENT_COLUMN,
)


def read_shifts(tables: Tables) -> tuple[tuple[Shift, ...], dict[str, str]]:
    """Return the shifts in `tables`, and the shift name that each code stands for."""
    entries: list[tuple[Record, Shift]] = []
    codes: dict[str, str] = {}
    owners: dict[str, str] = {}  # the shift name that each name and code belongs to
    records_by_id: dict[str, Record] = {}
    for record in tables.read_records("shifts", _SHIFT_COLUMNS):
        name_key = "code" if record.get_text("code") and not record.get_text("id") else "id"
        name, code = record.parse_required(name_key, str), record.get_text("code")
        for key, text in ((name_key, name), ("code", code)):
            if text and (owner := owners.setdefault(normalize_case(text), name)) != name:
                raise record.build_error(key, f"{quote_value(text)} already stands for the shift {quote_value(owner)}")
        for shift in _build_shifts(record, name):
            if (earlier := records_by_id.setdefault(shift.id, record)) is not record:
                raise record.build_error(name_key, f"{quote_value(shift.id)} is already in {earlier.locate_cell()}")
            entries.append((record, shift))
            if code:
                codes |= {code: name, code + shift.id.removeprefix(name): shift.id}
        if len(entries) > MAX_SHIFTS:
            raise record.build_error("", f"more than the limit of {MAX_SHIFTS} shifts, counting each role")
    return tables.locate_entries("shifts", entries), codes


def _build_shifts(record: Record, name: str) -> Iterator[Shift]:
    if record.get_text("times") and not (record.get_text("start") or record.get_text("end")):
        start, end = record.parse_required("times", _parse_times)
    else:
        start = record.parse_required("start", partial(parse_time_cell, parse=parse_start_time))
        end = record.parse_required("end", parse_time_cell)
    heading = normalize_heading(record.get_heading("break_minutes"))
    break_minutes = record.parse_optional("break_minutes", partial(_parse_break, heading=heading)) or 0
    if break_minutes >= (length := (parse_duration(end) - parse_duration(start) - 1) % (24 * 60) + 1):
        cause = f"a break of {break_minutes} minutes leaves no working time in a shift of {length} minutes"
        raise record.build_error("break_minutes", cause)
    fields = {"id": name, "start": start, "end": end, "break_minutes": break_minutes}
    if not (roles := record.parse_optional("role", parse_skills)):
        yield record.convert_fields(fields, Shift)
    for role in dict.fromkeys(roles or ()):
        yield record.convert_fields(fields | {"id": f"{name}/{role}", "role": role}, Shift)


def _parse_times(text: str) -> tuple[str, str]:
    start, end = split_time_range(text)
    return parse_start_time(start), parse_time_cell(end)


def _parse_break(text: str, heading: str) -> int:
    if normalize_case(text) in ("none", "no"):
        return 0
    if re.search(r"(h|hrs?|hours?)$", heading):
        return parse_duration(text)
    minutes = parse_duration(text, unit_minutes=1)
    if minutes < 5 and (hours_as_minutes := parse_duration(text)) != minutes:
        raise InputError(f"{quote_value(text)} could be hours or minutes; write `{hours_as_minutes} min` for hours")
    return minutes


def read_periods(context: Context) -> tuple[Period, ...]:
    """Return the periods in the tables of `context`."""
    entries = []
    names = set(map(normalize_case, context.shifts.names))
    for record in context.tables.read_records("periods", _PERIOD_COLUMNS):
        name = record.parse_required("id", str)
        if normalize_case(name) in names:
            raise record.build_error("id", f"{quote_value(name)} is already the name of a shift or a period")
        names.add(normalize_case(name))
        fields = {"id": name, "shifts": record.parse_required("shifts", context.shifts.parse_names)}
        entries.append((record, record.convert_fields(fields, Period)))
    return context.tables.locate_entries("periods", entries)
