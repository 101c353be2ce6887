"""Parse dates and clock times in their common notations."""

import datetime as dt
import re
from contextlib import suppress

from ..core.errors import InputError, quote_value

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d{8}")
_DATE_FIELDS = re.compile(r"(\d\d){1,2} \d\d? \d\d?")
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {"sept": "9"} | {
    spelling: str(number) for number, name in enumerate(_MONTH_NAMES.split(), 1) for spelling in (name, name[:3])
}
_DATE_AFFIX = re.compile(
    r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+"  # a weekday
    r"|[T\s]+(0?0:00(:00(\.0+)?)?Z?|12:00(:00)?\s*am)$"  # the midnight that spreadsheets append
    r"|(?<=\d)(st|nd|rd|th)\b",
    re.IGNORECASE,
)
_CLOCK_TIME = re.compile(r"(\d{1,2})(?:[:.h]?(\d\d)(?::00)?)?\s*(?:([ap])\.?m\.?)?", re.IGNORECASE)
_DATE_AND_TIME = re.compile(r"(.+?)[T\s]+(\d{1,2}[:.]\d\d\S*(?:\s*[ap]\.?m\.?)?)", re.IGNORECASE)


def parse_date_candidates(text: str) -> list[dt.date]:
    """Return each date that `text` can denote. 01/02/2027 has two, and the day-first one comes first."""
    if len(text) > 60:
        return []
    text = _DATE_AFFIX.sub("", text.strip())
    if _ISO_DATE.fullmatch(text):
        with suppress(ValueError):
            return [dt.date.fromisoformat(text)]
    words = re.sub(r"[-/.,\s]+", " ", text).lower().split()
    if len(words) != 3:
        return []
    first, second, third = words
    orders = [(first, second, third)] if len(first) == 4 and first.isdecimal() else [(third, second, first)]
    # The dotted notation never starts with a numeric month.
    if first in _MONTHS or text.count(".") != 2:
        orders.append((third, first, second))
    return list(dict.fromkeys(date for order in orders if (date := _build_date(*order))))


def _build_date(year: str, month: str, day: str) -> dt.date | None:
    if _DATE_FIELDS.fullmatch(f"{year} {_MONTHS.get(month, month)} {day}"):
        century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900  # the pivot of strptime's %y
        with suppress(ValueError):
            return dt.date(century + int(year), int(_MONTHS.get(month, month)), int(day))
    return None


def parse_date(text: str) -> str:
    """Return `text` as YYYY-MM-DD. Raise an InputError if it is invalid or ambiguous."""
    dates = parse_date_candidates(text)
    if len(dates) != 1:
        cause = f"could be {dates[0]} or {dates[1]}" if dates else "is not a valid date"
        raise InputError(f"{quote_value(text)} {cause}; write it as YYYY-MM-DD")
    return dates[0].isoformat()


def parse_clock_time(text: str, *, allow_24: bool = True) -> str:
    """Return `text` as HH:MM, or raise an InputError. If `allow_24`, 24:00 is accepted as 00:00."""
    if match := _CLOCK_TIME.fullmatch(text.strip()):
        hour, minute, meridiem = int(match[1]), int(match[2] or 0), (match[3] or "").lower()
        if meridiem and 1 <= hour <= 12 and minute < 60:
            return f"{hour % 12 + 12 * (meridiem == 'p'):02}:{minute:02}"
        may_be_decimal = "." in text[:3] and minute in (25, 50)  # 8.50 may mean 08:30
        is_in_range = (hour < 24 and minute < 60) or (allow_24 and (hour, minute) == (24, 0))
        if is_in_range and not meridiem and not may_be_decimal:
            return f"{hour % 24:02}:{minute:02}"
    raise InputError(f"{quote_value(text)} is not a clock time; write it as HH:MM")


def parse_start_time(text: str) -> str:
    """Return `text`, a shift's start, as HH:MM. 24:00 is an InputError, because it belongs to the next date."""
    time = parse_clock_time(text)
    if time == "00:00" and text.strip().startswith("24"):
        raise InputError(
            f"{quote_value(text)} is on the next date, but a shift belongs to the date on which it starts; "
            'write "00:00", and date this shift one day later in the demand and in rosters'
        )
    return time


def parse_local_time(text: str) -> str:
    """Return `text` as YYYY-MM-DDTHH:MM. Raise an InputError if it is invalid or has a UTC offset."""
    if len(text) > 80 or not (match := _DATE_AND_TIME.fullmatch(text.strip())):
        raise InputError(f"{quote_value(text)} is not a local date and time; write it as YYYY-MM-DDTHH:MM")
    if re.search(r"[Z+-]", match[2]):
        raise InputError(f"{quote_value(text)} has a UTC offset; write the local time in the task's time zone")
    return f"{parse_date(match[1])}T{parse_clock_time(match[2], allow_24=False)}"
