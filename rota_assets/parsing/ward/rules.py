"""Read the rules and premiums tables. A rule's columns are mapped to its fields by name, so no kind is listed here."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import partial
from itertools import product
from typing import Any

from msgspec.structs import fields

from ...core.errors import InputError, describe_unknown, quote_value
from ...core.limits import MAX_FILTERS
from ...world.rules import RULE_TYPES, BaseRule
from ...world.task import Premium
from ...world.units import Minutes
from ..names import normalize_case, normalize_key
from .context import COMMENT_COLUMN, FROM_COLUMN, SHIFTS_COLUMN, TO_COLUMN, WEEKDAYS_COLUMN, Context
from .records import Column, Record, normalize_heading
from .values import (
    is_universal,
    parse_boolean,
    parse_count,
    parse_duration,
    parse_money,
    parse_percent,
    round_half_up,
    split_list,
)

_RULE_COLUMNS = (
    Column("kind", "rule", r"rules|(rule)?(kind|type)|constraint", is_required=True),
    Column("limit", "limit", r"value|amount|number"),
    Column("days", "days", r"window|run"),
    SHIFTS_COLUMN._replace(synonyms=f"{SHIFTS_COLUMN.synonyms}|first(shift)?"),
    Column("then", "then", r"thenshifts?|followedby|next(shift)?"),
    Column("whole_day", "whole day"),
    Column("staff", "staff", r"who|people|appliesto|employees?|person"),
    Column("weight", "penalty", r"weight|cost|price"),
    Column("name", "label", r"(rule)?name|title"),
    COMMENT_COLUMN,
)
_PREMIUM_COLUMNS = (
    Column("percent", "percent", r"%|(extra(pay)?|premium|enhancement|uplift|rate)(%|percent)?|percent(age)?%?", True),
    SHIFTS_COLUMN,
    WEEKDAYS_COLUMN,
    FROM_COLUMN,
    TO_COLUMN,
    Column("comment", "label", f"name|{COMMENT_COLUMN.synonyms}", is_repeatable=True),
)
# The column of each rule field whose name is not a column's key.
_COLUMN_KEYS = {"minutes": "limit", "run": "days", "shift": "shifts", "first": "shifts"}
# By documented name: the kind, with spaces and in hours.
_RULE_TYPES = {
    str(rule_type.__struct_config__.tag).replace("_", " ").replace("minutes", "hours"): rule_type
    for rule_type in RULE_TYPES
}


def read_rules(context: Context) -> tuple[BaseRule, ...]:
    """Return the rules in the tables of `context`."""
    records = context.tables.read_records("rules", _RULE_COLUMNS)
    entries = ((record, rule) for record in records for rule in _build_rules(context, record))
    return context.tables.locate_entries("rules", entries)


def _normalize_kind(text: str) -> str:
    return re.sub(r"(?<=^m..)imum", "", normalize_heading(text)).replace("minutes", "hours")


def _parse_kind(text: str) -> type[BaseRule]:
    for name, rule_type in _RULE_TYPES.items():
        if _normalize_kind(name) == _normalize_kind(text):
            return rule_type
    raise InputError(describe_unknown("rule", normalize_case(text), _RULE_TYPES))


def _build_rules(context: Context, record: Record) -> Iterator[BaseRule]:
    """Yield the rule in `record`: one for each combination, if a field that takes one shift is given several."""
    rule_type, kind_text = record.parse_required("kind", _parse_kind), record.get_text("kind")
    unit_minutes = 1 if "minutes" in normalize_key(kind_text) else 60
    own_fields = [field for field in fields(rule_type) if field.name not in BaseRule.__struct_fields__]
    used_keys = {_COLUMN_KEYS.get(field.name, field.name) for field in own_fields}
    for key in ("limit", "days", "shifts", "then", "whole_day"):
        text = record.get_text(key)
        is_neutral = not record.parse_optional(key, parse_boolean) if key == "whole_day" else is_universal(text)
        if text and key not in used_keys and not is_neutral:
            raise record.build_error(key, f"{quote_value(kind_text)} takes no {quote_value(record.get_heading(key))}")

    values: dict[str, Any] = {
        "staff": record.parse_optional("staff", partial(_parse_staff, context=context)),
        "weight": record.parse_optional("weight", _parse_penalty),
        "name": record.get_text("name") or None,
    }
    alternatives: dict[str, list[str]] = {}
    for field in own_fields:
        key = _COLUMN_KEYS.get(field.name, field.name)
        parse_cell = record.parse_required if field.required else record.parse_optional
        if field.name == "shifts":
            values["shifts"] = parse_cell(
                key, context.shifts.parse_names if field.required else context.shifts.parse_selection
            )
        elif key in ("shifts", "then"):
            alternatives[field.name] = record.parse_required(key, context.shifts.parse_names)
        elif field.type is Minutes:
            values[field.name] = parse_cell(key, partial(parse_duration, unit_minutes=unit_minutes))
            if field.name == "limit" and values["weight"]:  # the unit of breach is a minute
                values["weight"] = max(1, round_half_up(Decimal(values["weight"]) / unit_minutes))
            elif field.name == "minutes" and values["minutes"] > 7 * 24 * 60:
                raise record.build_error(key, "a rest is in hours, and at most 168; for minutes, write `660 min`")
        else:
            values[field.name] = parse_cell(key, parse_boolean if field.type is bool else parse_count)
    for shift_names in product(*alternatives.values()):
        context.count_entries(record, len(values["staff"] or [None]))
        yield record.convert_fields(values | dict(zip(alternatives, shift_names, strict=True)), rule_type)


def _parse_penalty(text: str) -> int | None:
    return None if normalize_case(text) == "hard" else parse_money(text)


def _parse_staff(text: str, context: Context) -> list[str] | None:
    """A skill stands for everyone who has it, unless a person has the same name."""
    staff_ids: list[str] = []
    for item in split_list(text, lambda part: context.staff.find_name(part) or context.skills.find_name(part)):
        if not context.staff.find_name(item) and (skill := context.skills.find_name(item)):
            key = normalize_case(skill)
            staff_ids += [person.id for person in context.task.staff if key in map(normalize_case, person.skills)]
        elif (names := context.staff.parse_selection(item)) is None:
            return None
        else:
            staff_ids += names
    return staff_ids


def read_premiums(context: Context) -> tuple[Premium, ...]:
    """Return the premiums in the tables of `context`."""
    entries: list[tuple[Record, Premium]] = []
    for record, days in context.read_dated_records("premiums", _PREMIUM_COLUMNS):
        if len(entries) == MAX_FILTERS:
            raise record.build_error("", f"more than the limit of {MAX_FILTERS} premiums")
        values = {
            "percent": record.parse_required("percent", parse_percent),
            "shifts": record.parse_optional("shifts", context.shifts.parse_selection),
        }
        if not any(record.get_text(key) for key in ("shifts", "weekdays", "from")):
            raise record.build_error(
                "", "expected the shifts, days or dates of the premium; for every shift, write `all`"
            )
        entries.append((record, record.convert_fields(values | days.build_fields(), Premium)))
    return context.tables.locate_entries("premiums", entries)
