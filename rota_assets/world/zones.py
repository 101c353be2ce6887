"""A time zone's UTC offsets over a horizon, as data that a version can keep when the zone database changes."""

import datetime as dt
from functools import cache, lru_cache
from importlib.resources import files
from zoneinfo import ZoneInfo

from msgspec import Struct

from ..core.errors import InputError, describe_unknown
from .units import LocalTime

_MINUTE = dt.timedelta(minutes=1)
_DAY = dt.timedelta(days=1)


class UtcOffset(Struct, frozen=True):
    """Clock times from `since` until the next entry's are `minutes` ahead of UTC.

    `since` is the first clock time after those that a change skips or repeats, so these keep the earlier offset.
    """

    since: LocalTime
    minutes: int


@cache
def _load_zone_names() -> dict[str, str]:
    return {name.casefold(): name for name in (files("tzdata") / "zones").read_text(encoding="utf-8").split()}


def normalize_zone_name(text: str) -> str:
    """Return the IANA spelling of the time zone `text`, or raise `InputError` if there is no such zone."""
    if name := _load_zone_names().get(text.casefold()):
        return name
    raise InputError(describe_unknown("time zone", text, _load_zone_names().values()))


@cache
def _load_zone(name: str) -> ZoneInfo:
    # ZoneInfo(name) would prefer the system's database, which differs between machines.
    with (files("tzdata") / "zoneinfo" / normalize_zone_name(name)).open("rb") as file:
        return ZoneInfo.from_file(file)


@lru_cache(maxsize=4096)
def compute_utc_offsets(timezone: str, start: dt.date, days: int) -> tuple[UtcOffset, ...]:
    """Return the offsets of `timezone` from midnight on `start` until the shifts of a horizon of `days` have ended."""
    zone = _load_zone(timezone)

    def get_offset(clock: dt.datetime) -> UtcOffset:
        return UtcOffset(clock.isoformat(timespec="minutes"), (zone.utcoffset(clock) or dt.timedelta()) // _MINUTE)

    first = dt.datetime.combine(start, dt.time())
    offsets = [get_offset(first)]
    for day in range(days + 1):
        clock = first + day * _DAY
        if zone.utcoffset(clock) != (next_offset := zone.utcoffset(clock + _DAY)):
            while zone.utcoffset(clock) != next_offset:
                clock += _MINUTE
            offsets.append(get_offset(clock))
    return tuple(offsets)
