"""Format lists of dates: as `Mar 5..7` where a legend can give each month's year, and otherwise in ISO form."""

import datetime as dt
from collections.abc import Iterable

from ..world.units import WEEKDAYS
from .formatting import format_name

# `calendar.month_abbr` depends on the locale.
_MONTH_NAMES = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


class DateFormat:
    """Omits the year in the months of `dates`, unless two of those months have the same name.

    Attributes
    ----------
    month_names
        The name of each month whose year is omitted, by YYYY-MM.
    """

    def __init__(self, dates: Iterable[dt.date] = ()) -> None:
        names = {date.isoformat()[:7]: _MONTH_NAMES[date.month - 1] for date in dates}
        self.month_names = names if len(set(names.values())) == len(names) else {}

    def format_date(self, date: str) -> str:
        """Format the ISO `date`."""
        month_name = self.month_names.get(date[:7])
        return f"{month_name} {int(date[8:])}" if month_name else date

    def format_with_weekday(self, date: str) -> str:
        """Format the ISO `date`, and append its weekday."""
        return f"{self.format_date(date)} {WEEKDAYS[dt.date.fromisoformat(date).weekday()]}"

    def format_dates(self, dates: Iterable[dt.date]) -> str:
        """Format `dates` in order. Consecutive dates become `first..last`."""
        return self.format_spans(sorted({(date.toordinal(), date.isoformat(), "") for date in dates}))

    def format_spans(self, entries: Iterable[tuple[int, str, str]]) -> str:
        """Format sorted (day index, date, label) `entries`. Consecutive days with one label become one span."""
        spans: list[list[str]] = []
        previous = None
        for day_index, date, label in entries:
            if previous == (day_index - 1, label):
                spans[-1][2] = date
            else:
                spans.append([label and f"{format_name(label)} ", date, date])
            previous = (day_index, label)
        return ", ".join([prefix + self.format_span(first, last) for prefix, first, last in spans])

    def format_span(self, first: str, last: str) -> str:
        """Format the ISO dates from `first` to `last`. A month's name is not repeated."""
        if first == last:
            return self.format_date(first)
        is_one_month = first[:7] == last[:7] and first[:7] in self.month_names
        return f"{self.format_date(first)}..{int(last[8:]) if is_one_month else self.format_date(last)}"


ISO_FORMAT = DateFormat()
