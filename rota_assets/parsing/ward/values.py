"""Parse the numbers, times, weekdays and lists in a ward's cells. An InputError has the cause, but no position."""

import re
from collections.abc import Callable
from contextlib import suppress
from decimal import ROUND_HALF_UP, Decimal

from ...core.errors import InputError, quote_value
from ...core.limits import MAX_MONEY, MAX_STAFF
from ..datetimes import parse_clock_time
from ..names import normalize_case, normalize_key
from ..tables.dates import parse_weekday

_CURRENCY = re.compile(r"[£$€]|(?<![a-z])(gbp|eur|usd|chf|aud|cad|nzd)(?![a-z])")
_DURATION = re.compile(r"([\d.,]+(?:e[-+]?\d+)?) ?(?:(h|hrs?|hours?)|(m|mins?|minutes?))?\.?")
_HOURS_AND_MINUTES = re.compile(r"(\d{1,4}) ?[:h] ?([0-5]\d)(?::00| ?m(?:in)?)?")
_RANGE_SEPARATOR = re.compile(r"\s*(?:[-–—]|\bto\b)\s*", re.IGNORECASE)
# In order of precedence, so that `Smith, Jo; Lee, Al` is two names.
_LIST_SEPARATORS = (r"[;|\n]", r",", r"(?i)[+&]|\s(?:and|or)\s", r"/")
_BOOLEANS = dict.fromkeys(("yes", "y", "true", "x", "1", "ja", "wahr", "✓", "✔"), True) | dict.fromkeys(
    ("no", "n", "false", "0", "nein", "falsch"), False
)
_WEEKDAY_GROUPS = {"weekday": range(5), "weekend": range(5, 7)}
_UNIVERSAL_WORDS = re.compile(r"(all|any|every)(days?|shifts?|staff|one|body)?|daily")


def parse_decimal(text: str) -> Decimal:
    """Return the non-negative number `text`, which may have a decimal comma and thousands separators."""
    digits = re.sub(r"(?<=\d)[ '’](?=\d{3})", "", normalize_case(text)).strip().removeprefix("+")
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits):
        cause = "has either a thousands separator or three decimals; write it with neither"
        raise InputError(f"{quote_value(text)} {cause}")
    if grouped := re.fullmatch(r"[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?", digits):
        digits = digits.replace(grouped[1], "")
    if not re.fullmatch(r"(\d{1,12}([.,]\d{0,20})?|[.,]\d{1,20})(e[-+]?0?\d)?", digits):
        raise InputError(f"{quote_value(text)} is not a number of 0 or more")
    return Decimal(digits.replace(",", "."))


def round_half_up(value: Decimal) -> int:
    """Return the integer nearest to `value`, and the larger one for a tie."""
    return int(value.to_integral_value(ROUND_HALF_UP))


def parse_count(text: str) -> int:
    """Return the whole number `text`, from 0 to MAX_STAFF."""
    with suppress(InputError):
        if (value := parse_decimal(text)) == int(value) and value <= MAX_STAFF:
            return int(value)
    raise InputError(f"{quote_value(text)} is not a whole number from 0 to {MAX_STAFF}")


def parse_count_range(text: str) -> tuple[int, int | None]:
    """Return the count and the maximum in `3 to 4` or `3-4`. `3` has no maximum, and that of `3+` is MAX_STAFF."""
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        raise InputError(f"{quote_value(text)} is a date; a spreadsheet converts 3-4 to one, so write `3 to 4`")
    if text.endswith("+"):
        return parse_count(text[:-1]), MAX_STAFF
    if len(parts := _RANGE_SEPARATOR.split(text)) != 2 or not all(parts):
        return parse_count(text), None
    return parse_count(parts[0]), parse_count(parts[1])


def parse_money(text: str) -> int:
    """Return the amount `text`, which may have a currency sign, in hundredths."""
    amount = round_half_up(100 * parse_decimal(_CURRENCY.sub("", normalize_case(text)).strip() or text))
    if amount > MAX_MONEY:
        raise InputError(f"{quote_value(text)} is above the limit of {MAX_MONEY // 100:,}")
    return amount


def parse_percent(text: str) -> int:
    """Return the percentage `text`. A number below 1 is a fraction, because a workbook stores 30% as 0.3."""
    number_text, sign_count = re.subn(r"\s*(%|per ?cent)$", "", normalize_case(text))
    value = parse_decimal(number_text or text)
    if not sign_count and 1 <= value < 5:
        cause = "may be a multiplier, or a cell with a percentage format; write the extra pay as a plain number, as in"
        raise InputError(f"{quote_value(text)} {cause} 100 for double pay, or as text, as in `2 percent`")
    percent = round(value if sign_count or value >= 1 else 100 * value, 6)
    if percent != int(percent):
        raise InputError(f"{quote_value(text)} is not a whole percentage")
    return int(percent)


def parse_duration(text: str, unit_minutes: int = 60) -> int:
    """Return the minutes in `7:30`, `7.5 h` or `450 min`. A plain number is a multiple of `unit_minutes`."""
    if match := _HOURS_AND_MINUTES.fullmatch(normalize_case(text)):
        return 60 * int(match[1]) + int(match[2])
    if match := _DURATION.fullmatch(normalize_case(text)):
        return round_half_up(parse_decimal(match[1]) * (60 if match[2] else 1 if match[3] else unit_minutes))
    raise InputError(f"{quote_value(text)} is not a duration, such as 7.5 h, 7:30 or 450 min")


def parse_time_cell(text: str, parse: Callable[[str], str] = parse_clock_time) -> str:
    """Return `parse` of the clock time `text`, which may also be in one of the forms that workbooks store."""
    # A time of 24:00 or later is a date near the epoch, and a time without a format is a fraction of a day.
    if match := re.fullmatch(r"(?:1899-12-3[01]|1900-01-01)(?:[ T](.+))?", text):
        return parse(match[1] or "24:00")
    if re.fullmatch(r"0[.,](\d{3,20}|25|5|75)", text):
        minutes = parse_decimal(text) * 24 * 60
        if abs(minutes - round(minutes)) < Decimal("0.1"):
            return parse(f"{round(minutes) // 60}:{round(minutes) % 60:02}")
    return parse(text)


def split_time_range(text: str) -> list[str]:
    """Return the start and the end in `07:00-15:00`."""
    if len(parts := _RANGE_SEPARATOR.split(text)) != 2:
        raise InputError(f"{quote_value(text)} is not a start and an end, such as 07:00-15:00")
    return parts


def parse_boolean(text: str) -> bool:
    """Return whether `text` means yes."""
    if (value := _BOOLEANS.get(normalize_case(text))) is None:
        raise InputError(f"{quote_value(text)} is neither yes nor no")
    return value


def is_universal(text: str) -> bool:
    """Whether `text` selects everything, as `all`, `everyone` or `every day` does."""
    return bool(_UNIVERSAL_WORDS.fullmatch(normalize_key(text)))


def parse_weekdays(text: str) -> frozenset[int]:
    """Return the weekdays, from 0 for Monday, in a list such as `Mon-Wed, Fri` or `weekends`."""
    if is_universal(text):
        return frozenset(range(7))
    weekdays: set[int] = set()
    items = re.split(r"[\s,;/|+&]+", _RANGE_SEPARATOR.sub("-", normalize_case(text)))
    for item in (item for item in items if item not in ("", "and", "or", "every")):
        ends = [parse_weekday(re.sub(r"(?<=day)s$", "", name)) for name in item.split("-")]
        first, last = ends[0], ends[-1]
        if group := _WEEKDAY_GROUPS.get(item.removesuffix("s")):
            weekdays.update(group)
        elif first is None or last is None or len(ends) > 2:
            raise InputError(f"{quote_value(text)} is not a list of weekdays, such as `Mon-Wed, Fri` or `weekends`")
        else:
            weekdays.update((first + offset) % 7 for offset in range((last - first) % 7 + 1))
    return frozenset(weekdays)


def split_list(
    text: str, is_item: Callable[[str], object], separators: tuple[str, ...] = _LIST_SEPARATORS
) -> list[str]:
    """Split `text` at `separators`, in their order, except within a part for which `is_item` is true."""
    if not separators or is_item(text):
        return [text]
    parts = filter(None, map(str.strip, re.split(separators[0], text)))
    return [item for part in parts for item in split_list(part, is_item, separators[1:])]


def split_labels(text: str) -> list[str]:
    """Split `text` only at commas, semicolons, bars and line breaks, so that `A&E` or `S/D` is one label."""
    return split_list(text, lambda _: False, _LIST_SEPARATORS[:2])


def parse_skills(text: str) -> list[str]:
    """Return the skills in the list `text`."""
    if normalize_case(text) in ("none", "n/a"):
        return []
    return [skill.removesuffix(".") for skill in split_labels(text)]
