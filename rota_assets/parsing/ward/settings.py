"""Read the settings table: a setting and its value in each row."""

import datetime as dt
import re
from collections.abc import Callable, Collection
from functools import partial

from ...core.errors import InputError, describe_unknown, quote_value
from ..datetimes import parse_clock_time
from ..names import normalize_key
from ..tables.dates import parse_full_date
from ..tables.vocabulary import AbsenceCodes, AbsenceKind
from .context import COMMENT_COLUMN, Tables
from .date_order import DateOrder, select_date
from .records import Column, Record, build_matcher, normalize_heading, read_records
from .values import split_labels

_COLUMNS = (
    Column("setting", "setting", r"settings|key|option|parameter|field|item|property", is_required=True),
    Column("value", "value", r"values", is_required=True),
    COMMENT_COLUMN,
)
_SETTINGS = (
    Column("id", "name", r"id|ward|wardname|unit"),
    Column("start", "start", r"(start|first|from)(date|day)?"),
    Column("end", "end", r"(end|last|to)(date|day)?"),
    Column("days", "days", r"numberdays|length"),
    Column("weeks", "weeks", r"numberweeks"),
    Column("timezone", "time zone", r"tz|zone"),
    Column("rule_pack", "rule pack", r"rules|pack|law"),
    Column("now", "now", r"current(time|date)"),
    Column("call_in_premium", "call-in premium", r"call(premium|fee|cost|payment)|changecost"),
    Column("call_within", "call within", r"callwithin(hours|h)"),
    Column("date_order", "date order", r"dateformat|dates"),
    Column("leave_codes", "leave codes", r"leavecode"),
    Column("unavailable_codes", "unavailable codes", r"(unavailable|unavailability|sick(ness)?)codes?"),
    Column("notes", "notes", r"note|comments?"),
)
_ABSENCE_SETTINGS: dict[str, AbsenceKind] = {"leave_codes": "leave", "unavailable_codes": "unavailable"}
_DATE_AND_TIME = re.compile(
    r"(.+?)(?:,? at |[T\s,]+)(\d\d?:\d\d(?::\d\d)?(?:\s*[ap]\.?m\.?)?|\d\d? ?[ap]m)", re.IGNORECASE
)


class Settings:
    """The settings in `tables`. Methods take a setting's key."""

    def __init__(self, tables: Tables) -> None:
        self._date_orders = tables.date_orders
        self._records: dict[str, Record] = {}
        find_setting = build_matcher(_SETTINGS)
        for source in tables.list_sources("settings"):
            for record in read_records(source, _COLUMNS, tables.warnings, is_header_optional=True):
                name, value = record.get_text("setting"), record.get_text("value")
                if not (setting := find_setting(name)):
                    cause = describe_unknown("setting", name, (setting.heading for setting in _SETTINGS))
                    if value and value != name:  # a title may be merged over both columns
                        raise record.build_error("setting", cause)
                    tables.warnings.append(f"{record.locate_cell()}: skipped {quote_value(name)}, which has no value")
                elif value:
                    if (earlier := self._records.setdefault(setting.key, record)) is not record:
                        cause = f"{setting.heading!r} is already set in {earlier.locate_cell()}"
                        raise record.build_error("setting", cause)
                    tables.locations[setting.key] = record.locate_cell("value")
        tables.date_orders.declared_order = self.parse_value("date_order", _parse_date_order)

    def parse_value[T](self, key: str, parse: Callable[[str], T]) -> T | None:
        """Return `parse` of the value of the setting `key`, or None if it is not set."""
        return self._records[key].parse_optional("value", parse) if key in self._records else None

    def build_error(self, key: str, cause: str) -> InputError:
        """Return an error that gives the position of the setting `key`, which must be set, and `cause`."""
        return self._records[key].build_error("value", cause)

    def parse_absence_codes(self, shift_names: Collection[str]) -> AbsenceCodes:
        """Return the ward's own absence codes, of which none may be one of `shift_names`."""
        codes: dict[str, AbsenceKind] = {}
        shift_keys = set(map(normalize_key, shift_names))
        for key, kind in _ABSENCE_SETTINGS.items():
            for code in self.parse_value(key, split_labels) or ():
                if not (code_key := normalize_key(code)) or code_key in shift_keys:
                    raise self.build_error(key, f"{quote_value(code)} already stands for a shift or a day off")
                if codes.setdefault(code_key, kind) != kind:
                    raise self.build_error(key, f"{quote_value(code)} is also in `leave codes`")
        return codes

    def parse_date(self, key: str, expected_dates: Collection[dt.date]) -> dt.date | None:
        """Return the date of the setting `key`. An ambiguous one may be resolved by being among `expected_dates`."""
        return self.parse_value(key, partial(self._parse_date, expected_dates=expected_dates))

    def parse_local_time(self, key: str, expected_dates: Collection[dt.date]) -> str | None:
        """Like `parse_date`, but return YYYY-MM-DDTHH:MM. A date without a time means its 00:00."""

        def parse(text: str) -> str:
            match = _DATE_AND_TIME.fullmatch(text[:100])
            if not match and re.search(r"\d:\d", text):
                raise InputError(f"{quote_value(text)} is not a local date and time; write it as YYYY-MM-DD HH:MM")
            date_text, time_text = match.groups() if match else (text, "00:00")
            return f"{self._parse_date(date_text, expected_dates)}T{parse_clock_time(time_text, allow_24=False)}"

        return self.parse_value(key, parse)

    def _parse_date(self, text: str, expected_dates: Collection[dt.date]) -> dt.date:
        texts = [value for key in ("start", "end", "now") if (value := self.parse_value(key, str))]
        order = self._date_orders.resolve_order([*texts, text], parse_full_date, expected_dates, min_match_count=1)
        date = select_date(text, parse_full_date, order)
        if not 1970 <= date.year <= 2999:
            raise InputError(f"{date} is not between 1970 and 2999")
        return date


def _parse_date_order(text: str) -> DateOrder:
    if re.fullmatch(r"dayfirst|daymonth(year)?|d+m+y*", normalize_heading(text)):
        return DateOrder.DAY_FIRST
    if re.fullmatch(r"monthfirst|monthday(year)?|m+d+y*", normalize_heading(text)):
        return DateOrder.MONTH_FIRST
    raise InputError(f"{quote_value(text)} is neither `day first` nor `month first`")
