"""The night, weekend and holiday premiums of a generated ward."""

import datetime as dt
from typing import NamedTuple

from ...world.task import Premium
from ..draws import Draws
from .shift_patterns import NIGHT_SHIFT_ID


class _Holidays(NamedTuple):
    """A country's regular nationwide public holidays, without substitute days. A date is a month and a day."""

    dates: tuple[tuple[int, int], ...]  # in addition to New Year's Day and Christmas Day
    easter_offsets: tuple[int, ...]
    mondays_from: tuple[tuple[int, int], ...] = ()  # the first Monday on or after each date


# A library's calendar would change a seed's task whenever the library is updated.
_HOLIDAYS = {
    "Europe/Berlin": _Holidays(((5, 1), (10, 3), (12, 26)), (-2, 1, 39, 50)),
    "Europe/Dublin": _Holidays(((3, 17), (12, 26)), (1,), ((5, 1), (6, 1), (8, 1), (10, 25))),
    "Europe/Helsinki": _Holidays(((1, 6), (5, 1), (12, 6), (12, 26)), (-2, 1, 39)),
    "Europe/Lisbon": _Holidays(((4, 25), (5, 1), (6, 10), (8, 15), (10, 5), (11, 1), (12, 1), (12, 8)), (-2, 60)),
    "Europe/London": _Holidays(((12, 26),), (-2, 1), ((5, 1), (5, 25), (8, 25))),
    "Europe/Madrid": _Holidays(((1, 6), (5, 1), (8, 15), (10, 12), (11, 1), (12, 6), (12, 8)), (-2,)),
    "Europe/Vienna": _Holidays(((1, 6), (5, 1), (8, 15), (10, 26), (11, 1), (12, 8), (12, 26)), (1, 39, 50, 60)),
}
_EASTER_SUNDAYS = {2023: (4, 9), 2024: (3, 31), 2025: (4, 20), 2026: (4, 5), 2027: (3, 28)}  # every generated year


def draw_premiums(dates: list[dt.date], timezone: str, draws: Draws) -> tuple[Premium, ...]:
    """Return the premiums for the horizon `dates`, with the holidays of `timezone` and percentages from `draws`."""
    weekend_percent = draws.integer(30, 60, 5)
    premiums = [
        Premium(draws.integer(20, 40, 5), shifts=(NIGHT_SHIFT_ID,)),
        Premium(weekend_percent, weekdays=("Sat", "Sun")),
    ]
    holidays = {date for year in {dates[0].year, dates[-1].year} for date in _list_holidays(timezone, year)}
    if holiday_dates := tuple(date for date in dates if date in holidays):
        premiums.append(Premium(draws.integer(weekend_percent + 20, 100, 5), dates=holiday_dates))
    return tuple(premiums)


def _list_holidays(timezone: str, year: int) -> list[dt.date]:
    holidays, easter = _HOLIDAYS[timezone], dt.date(year, *_EASTER_SUNDAYS[year])
    earliest_mondays = [dt.date(year, *date) for date in holidays.mondays_from]
    return [
        *(dt.date(year, *date) for date in ((1, 1), (12, 25), *holidays.dates)),
        *(easter + dt.timedelta(days=offset) for offset in holidays.easter_offsets),
        *(date + dt.timedelta(days=-date.weekday() % 7) for date in earliest_mondays),
    ]
