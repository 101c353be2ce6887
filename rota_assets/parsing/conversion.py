"""Convert parsed JSON or TOML to msgspec types, accepting any letter case and the common date and time notations."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import msgspec
from msgspec import inspect

from ..core.errors import InputError, describe_unknown, quote_value
from ..world.units import WEEKDAYS
from .datetimes import parse_clock_time, parse_date, parse_local_time, parse_start_time
from .names import CONTROL_CHARACTER, normalize_key
from .tables.dates import parse_weekday


def _parse_weekday_name(text: str) -> str:
    if (weekday := parse_weekday(text.strip())) is None:
        raise InputError(describe_unknown("weekday", text, WEEKDAYS))
    return WEEKDAYS[weekday]


def _parse_single_line(text: str) -> str:
    if control := CONTROL_CHARACTER.search(text := text.strip()):
        raise InputError(f"{quote_value(text)} has the control character U+{ord(control[0]):04X}; remove it")
    return text


# Keyed by the `notation` metadata of the types in world/units.py.
_TEXT_PARSERS: dict[str, Callable[[str], str]] = {
    "date": parse_date,
    "clock": parse_clock_time,
    "start clock": parse_start_time,
    "local time": parse_local_time,
    "weekday": _parse_weekday_name,
    "free text": lambda text: _parse_single_line(" ".join(text.split())),
}

_get_type_info: Callable[[Any], inspect.Type] = cache(inspect.type_info)


def convert_input[T](raw: object, target_type: type[T], location: str = "") -> T:
    """Normalize and validate a user's data.

    Parameters
    ----------
    raw
        Parsed JSON or TOML.
    target_type
        The type to return.
    location
        The path of `raw` within its file, such as "generator". An InputError begins with the invalid value's path.
    """
    normalized = _normalize_value(raw, _get_type_info(target_type), location)
    try:
        return msgspec.convert(normalized, target_type, strict=False)
    except msgspec.ValidationError as error:
        cause, _, path = str(error).partition(" - at `")
        location = (location + re.sub(r"^.*?\$|`$", "", path)).lstrip(".")
        raise _build_error(location, cause[0].lower() + cause[1:]) from None


def find_duplicate[T](items: Sequence[T]) -> T | None:
    """Return the first of `items` that equals an earlier one, or None."""
    first_indexes: dict[T, int] = {}
    return next((item for index, item in enumerate(items) if first_indexes.setdefault(item, index) != index), None)


def require_unique(names: list[str], kind: str, location: str) -> list[str]:
    """Return `names`. If one is repeated, raise an InputError that gives `location` and calls it a `kind`."""
    if len(set(names)) < len(names):
        raise _build_error(location, f"duplicate {kind} {quote_value(find_duplicate(names))}")
    return names


def _build_error(location: str, cause: str) -> InputError:
    return InputError(f"{location}: {cause}" if location else cause)


def _normalize_value(raw: Any, expected: inspect.Type, location: str) -> object:
    """A value of the wrong type is returned unchanged, so that msgspec reports it."""
    match expected, raw:
        case inspect.Metadata(extra={"notation": notation}), str() | int():
            return _parse_text(_TEXT_PARSERS[notation], str(raw), location)
        case inspect.Metadata(), _:
            return _normalize_value(raw, expected.type, location)
        case inspect.DateType(), str():
            return _parse_text(parse_date, raw, location)
        case inspect.StrType(), str() | int() if not isinstance(raw, bool):
            return _parse_text(_parse_single_line, str(raw), location)  # an id may be written as a number
        case inspect.LiteralType(), str():
            return _match_choice("value", raw, [str(value) for value in expected.values], location)
        case inspect.CollectionType(), list():
            item_type = expected.item_type
            return [_normalize_value(item, item_type, f"{location}[{index}]") for index, item in enumerate(raw)]
        case inspect.DictType(), dict():
            keys = [str(_normalize_value(key, expected.key_type, location)) for key in raw]
            return {
                key: _normalize_value(value, expected.value_type, f"{location}.{key}")
                for key, value in zip(require_unique(keys, "key", location), raw.values(), strict=True)
            }
        case inspect.StructType(), dict():
            return _normalize_struct(raw, expected, location)
        case inspect.UnionType(), _:
            return _normalize_value(raw, _select_union_member(raw, expected, location), location)
    return raw


def _normalize_struct(raw: dict[str, Any], expected: inspect.StructType, location: str) -> dict[str, object]:
    fields = {field.encode_name: field.type for field in expected.fields}
    choices = [*fields, expected.tag_field] if expected.tag_field else list(fields)
    keys = require_unique([_match_choice("key", key, choices, location) for key in raw], "key", location)
    return {
        key: _normalize_value(value, fields[key], f"{location}.{key}".lstrip(".")) if key in fields else expected.tag
        for key, value in zip(keys, raw.values(), strict=True)
        if value is not None  # null is equivalent to an absent key
    }


def _select_union_member(raw: object, union: inspect.UnionType, location: str) -> inspect.Type:
    """Return the struct type that the tag in `raw` selects, or else the non-null type of an optional value."""
    structs = {
        str(member.tag): member for member in union.types if isinstance(member, inspect.StructType) and member.tag
    }
    if not structs or not isinstance(raw, dict):
        return union.types[0]
    tag_field = next(iter(structs.values())).tag_field
    tag = next((value for key, value in raw.items() if normalize_key(key) == tag_field), None)
    if not isinstance(tag, str):
        raise _build_error(location, f"`{tag_field}` must be one of {', '.join(structs)}")
    return structs[_match_choice(str(tag_field), tag, list(structs), location)]


def _match_choice(kind: str, text: str, choices: list[str], location: str) -> str:
    if text in choices:
        return text
    for choice in choices:
        if normalize_key(choice) == normalize_key(text):
            return choice
    raise _build_error(location, describe_unknown(kind, text, choices))


def _parse_text(parse: Callable[[str], str], text: str, location: str) -> str:
    try:
        return parse(text)
    except InputError as error:
        raise _build_error(location, str(error)) from None
