"""Parse the dates in a table. The task's horizon determines a missing year, and the order of day and month."""

import datetime as dt
import re
from collections.abc import Callable, Sequence
from functools import cache

from ...core.limits import MAX_DAYS
from ...world.task import Task
from ..datetimes import parse_date_candidates

_SPREADSHEET_EPOCH = dt.date(1899, 12, 30)
_SERIAL_DATE = re.compile(r"\d{5}(\.0+)?")
_WEEKDAY_NAMES = (
    ("monday", "montag"),
    ("tuesday", "dienstag"),
    ("wednesday", "mittwoch", "weds"),
    ("thursday", "donnerstag"),
    ("friday", "freitag"),
    ("saturday", "samstag"),
    ("sunday", "sonntag"),
)
_WEEKDAYS = {
    name[:length]: weekday
    for weekday, names in enumerate(_WEEKDAY_NAMES)
    for name in names
    for length in range(2, len(name) + 1)
}
_TIME_SUFFIX = re.compile(r"[T\s]\d\d?:\d\d(:\d\d(\.\d+)?)?\s?([ap]m|Z|[+-]\d\d:?\d\d)?$", re.IGNORECASE)
_WEEKDAY_AFFIX = re.compile(r"^([a-z]+)\.?,?\s+|,?\s+\(?([a-z]+)\.?\)?$", re.IGNORECASE)
_DAY_AND_MONTH = re.compile(r"(\d\d?)[-/ ](\d\d?)\b")


def parse_weekday(text: str) -> int | None:
    """Return the weekday, from 0 for Monday, that `text` names in two letters or more."""
    return _WEEKDAYS.get(text.casefold().rstrip("."))


def matches_weekday(text: str, date: dt.date) -> bool:
    """Whether `text` names the weekday of `date`. Unlike `parse_weekday`, this accepts an initial."""
    return any(name.startswith(text.casefold().rstrip(".") or "?") for name in _WEEKDAY_NAMES[date.weekday()])


def split_weekday(text: str) -> tuple[str, int | None]:
    """Return `text` without its leading or trailing weekday, and that weekday."""
    for affix in _WEEKDAY_AFFIX.finditer(text):
        if (weekday := parse_weekday(affix[1] or affix[2])) is not None:
            return text[: affix.start()] + text[affix.end() :], weekday
    return text, None


def describe_weekday_conflict(text: str, date: dt.date) -> str | None:
    """Return the cause of an error if `text`, which was resolved to `date`, names another weekday.

    Where dates omit the year or the month, only the weekday distinguishes a roster for another period.
    """
    if {parse_weekday(text), split_weekday(text)[1]} <= {None, date.weekday()}:
        return None
    return f"is read as {date}, which is a {_WEEKDAY_NAMES[date.weekday()][0].title()}; correct the weekday or the date"


def parse_full_date(text: str) -> list[dt.date]:
    """Return each date that `text` can denote without a horizon: it has a year, or is a spreadsheet's serial date."""
    if len(text) > 60:
        return []
    if _SERIAL_DATE.fullmatch(text):
        return [_SPREADSHEET_EPOCH + dt.timedelta(days=int(text[:5]))]
    return parse_date_candidates(_strip_affixes(text))


def _strip_affixes(text: str) -> str:
    return split_weekday(_TIME_SUFFIX.sub("", text).strip())[0]


class DateParser:
    """Parses dates relative to the horizon of `task`.

    Attributes
    ----------
    horizon
        The task's dates.
    parse_candidates
        Returns each date that a text can denote, the day-first one first. It is cached, because cell texts repeat.
    """

    def __init__(self, task: Task) -> None:
        self.task, self.horizon = task, frozenset(task.dates)
        self._first_date, self._last_date = min(self.horizon), max(self.horizon)
        self.parse_candidates: Callable[[str], list[dt.date]] = cache(self._parse_candidates)

    def resolve_dates(self, texts: Sequence[str]) -> tuple[dict[str, dt.date], str | None]:
        """Read all `texts`, which are dates in file order, as either day first or month first, whichever fits best.

        Return the date of each text. If both orders fit equally, also return a text that depends on the order.
        """
        distinct = list(dict.fromkeys(texts))
        orders = [{text: self.parse_candidates(text)[index] for text in distinct} for index in (0, -1)]
        matches = [match for text in distinct if (match := _DAY_AND_MONTH.match(split_weekday(text)[0]))]
        day_first_rank, month_first_rank = (
            (
                not any(int(match[month_group]) > 12 for match in matches),
                len(self.horizon.intersection(dates.values())),
                list(dates.values()) == sorted(dates.values()),
            )
            for dates, month_group in zip(orders, (2, 1), strict=True)
        )
        is_tie = day_first_rank == month_first_rank and day_first_rank[1] > 0
        ambiguous_texts = (text for text in distinct if is_tie and orders[0][text] != orders[1][text])
        return orders[month_first_rank > day_first_rank], next(ambiguous_texts, None)

    def describe_ambiguity(self, text: str) -> str:
        """Return the cause of an error for `text`, which has two candidates."""
        first, second = self.parse_candidates(text)
        return f"could be {first} or {second}; write the dates as YYYY-MM-DD"

    def _parse_candidates(self, text: str) -> list[dt.date]:
        if len(text) > 60 or not re.search(r"\d", text):
            return []
        if candidates := parse_full_date(text):
            is_number = _SERIAL_DATE.fullmatch(text) and self._get_distance(candidates[0]) > MAX_DAYS
            return [] if is_number else candidates
        text = _strip_affixes(text)
        if not re.fullmatch(r"[^\W_]+[-/.,\s]+[^\W_]+\.?", text):
            return []
        stem = text.rstrip(".") + ("." if "." in text else " ")
        by_day_and_month: dict[tuple[int, int], list[dt.date]] = {}
        for year in range(self._first_date.year - 1, self._last_date.year + 2):
            for date in parse_date_candidates(f"{stem}{year}"):
                by_day_and_month.setdefault((date.day, date.month), []).append(date)
        return [min(dates, key=self._get_distance) for dates in by_day_and_month.values()]

    def _get_distance(self, date: dt.date) -> int:
        """Return the number of days between `date` and the horizon."""
        return max((self._first_date - date).days, (date - self._last_date).days, 0)
