"""Format names, dates and durations for an agent."""

import datetime as dt
import json
import re
from collections.abc import Iterable
from functools import lru_cache

from ..verifier import findings
from ..verifier.timetable import Slot
from ..world.units import WEEKDAYS

_RESERVED_WORDS = ("none", "null", "off", "everyone", "nobody")


@lru_cache(maxsize=4096)
def format_name(name: str) -> str:
    """Quote `name`, an id or a skill, unless it is one plain word, so that it can't be read as part of the prompt."""
    is_plain = re.fullmatch(r"\w[\w-]*", name) and name.casefold() not in _RESERVED_WORDS
    return name if is_plain else json.dumps(name, ensure_ascii=not name.isprintable())


def quote_text(text: str) -> str:
    """Return the free `text` as a JSON string on one line. `<` is escaped, so it can't hold a chat template's token."""
    return json.dumps(text, ensure_ascii=not text.isprintable()).replace("<", "\\u003c")


def format_names(names: Iterable[str]) -> str:
    """Format `names` as a comma-separated list."""
    return ", ".join(map(format_name, names))


@lru_cache(maxsize=4096)
def format_date(date: str) -> str:
    """Append the weekday to the ISO `date`."""
    return f"{date} {WEEKDAYS[dt.date.fromisoformat(date).weekday()]}"


def format_slot(slot: Slot) -> str:
    """Format the shift and date of `slot`."""
    return f"{format_name(slot.shift)} on {format_date(slot.date)}"


def format_duration(minutes: int) -> str:
    """Format `minutes` in both hours and minutes."""
    return f"{findings.format_duration(minutes)} ({minutes} minutes)"
