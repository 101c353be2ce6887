"""The state that the readers of a ward's tables share."""

import datetime as dt
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from ...core.errors import InputError, describe_unknown, quote_value
from ...core.limits import MAX_ROSTER_ENTRIES
from ...world.task import Task
from ...world.units import WEEKDAYS
from ..names import NameIndex, index_plurals, normalize_case, normalize_key
from ..tables.dates import DateParser
from .date_order import DateOrderResolver, select_date
from .records import Column, Record, read_records
from .sources import Source
from .values import is_universal, parse_weekdays, split_list

_PERSON = r"(staff|staffmember|employee|worker|person|nurse|teammember|member)(name|id)?|(full)?names?|who|people"
PERSON_COLUMN = Column("staff", "name", _PERSON, is_required=True)
SHIFTS_COLUMN = Column("shifts", "shifts", r"shift(name|type|code)?s?|duty|duties")
WEEKDAYS_COLUMN = Column("weekdays", "days", r"(week)?days?|daysweek|dayweek|when")
FROM_COLUMN = Column("from", "from", r"dates?|(from|start|first|begin)(date|day)?|datefrom|starts|on")
TO_COLUMN = Column("to", "to", r"(to|end|last|until|till|through)(date|day)?(inclusive)?|dateto|ends")
COMMENT_COLUMN = Column("comment", "comment", r"comments?|notes?|remarks?|description|meaning", is_repeatable=True)


class DayFilter(NamedTuple):
    """The weekdays and the range of dates in a record. None selects every date."""

    weekdays: frozenset[int] | None
    dates: list[dt.date] | None  # within the horizon, on `weekdays`

    def build_fields(self) -> dict[str, object]:
        """Return the equivalent fields of a `ShiftFilter`."""
        if self.dates is not None:
            return {"dates": [date.isoformat() for date in self.dates]}
        return {"weekdays": [WEEKDAYS[day] for day in sorted(self.weekdays)] if self.weekdays else None}


class NameResolver:
    """Resolves the text of a cell to one of `names`, each a `kind`, or to the name that `aliases` has for it."""

    def __init__(self, kind: str, names: Iterable[str], aliases: Mapping[str, str] | None = None) -> None:
        self._kind, self.names = kind, list(dict.fromkeys(names))
        self._indexes = [NameIndex(kind, self.names), NameIndex(kind, self.names, normalize_key)]
        self._aliases = {normalize_case(alias): name for alias, name in (aliases or {}).items()}

    def find_name(self, text: str) -> str | None:
        """Return the name that `text` refers to, or None."""
        matches = (name for index in self._indexes if (name := index.find_name(text)))
        return next(matches, None) or self._aliases.get(normalize_case(text))

    def require_name(self, text: str) -> str:
        """Return the name that `text` refers to, or raise an InputError."""
        if (name := self.find_name(text)) is None:
            raise InputError(describe_unknown(self._kind, text, self.names))
        return name

    def parse_names(self, text: str) -> list[str]:
        """Return the distinct names in the list `text`."""
        return list(dict.fromkeys(map(self.require_name, split_list(text, self.find_name))))

    def parse_selection(self, text: str) -> list[str] | None:
        """Like `parse_names`, but return None for a word such as `all`."""
        return None if is_universal(text) and not self.find_name(text) else self.parse_names(text)


class Tables:
    """The `sources` of one ward, with the messages that reading them produces.

    Attributes
    ----------
    warnings
        What was skipped.
    defaults
        The defaults that were applied.
    locations
        The row that each entry of the task came from, by its path, such as "rules[2]".
    """

    def __init__(self, sources: list[Source], warnings: list[str]) -> None:
        self._sources, self.warnings = sources, warnings
        self.date_orders = DateOrderResolver(sources)
        self.defaults: list[str] = []
        self.locations = {source.kind: source.location for source in reversed(sources)}

    def list_sources(self, kind: str) -> list[Source]:
        """Return the sources that hold the table `kind`."""
        return [source for source in self._sources if source.kind == kind]

    def read_records(self, kind: str, columns: Sequence[Column]) -> list[Record]:
        """Return the records of every source that holds the table `kind`."""
        return [record for source in self.list_sources(kind) for record in read_records(source, columns, self.warnings)]

    def locate_entries[T](self, field: str, entries: Iterable[tuple[Record, T]]) -> tuple[T, ...]:
        """Return the values in `entries`, and record their rows as the locations of the task's list `field`."""
        values: list[T] = []
        for record, value in entries:
            self.locations[f"{field}[{len(values)}]"] = record.locate_cell()
            values.append(value)
        return tuple(values)


class Context:
    """Resolves the names and dates in `tables` against `task`, which has the horizon, shifts, staff and agencies."""

    def __init__(self, tables: Tables, task: Task, shift_codes: Mapping[str, str]) -> None:
        self.tables, self.task, self.shift_codes, self.dates = tables, task, shift_codes, task.dates
        self.staff = NameResolver("staff member", (person.id for person in task.staff))
        shift_names = [name for shift in task.shifts for name in shift.names]
        self.shift_aliases = {**index_plurals(shift_names), **shift_codes}
        self.shifts = NameResolver("shift", shift_names, self.shift_aliases)
        self._date_parser, self._entry_count = DateParser(task), 0

    @cached_property
    def skills(self) -> NameResolver:
        """The skills that a staff member or an agency has."""
        workers = [*(person.skills for person in self.task.staff), *(row.skills for row in self.task.agencies.values())]
        spellings = {normalize_case(skill): skill for skills in workers for skill in skills}
        return NameResolver("skill", spellings.values())

    def read_dated_records(
        self, kind: str, columns: Sequence[Column], extra_day_count: int = 0
    ) -> Iterator[tuple[Record, DayFilter]]:
        """Yield each record of the table `kind` with its days. One whose dates miss the horizon becomes a warning.

        The horizon is extended by `extra_day_count` dates.
        """
        parse, warnings = self._date_parser.parse_candidates, self.tables.warnings
        for source in self.tables.list_sources(kind):
            records = read_records(source, columns, warnings)
            texts = {
                text for record in records for key in ("weekdays", "from", "to") if parse(text := record.get_text(key))
            }
            order = self.tables.date_orders.resolve_order(texts, parse, self._date_parser.horizon, min_match_count=2)
            skipped = []
            for record in records:
                days = self._read_days(record, partial(select_date, parse=parse, order=order), extra_day_count)
                if days.dates == []:
                    skipped.append(record)
                else:
                    yield record, days
            if skipped:
                others = f", and likewise {len(skipped) - 1} more" * (len(skipped) > 1)
                cause = f"its dates are outside {self.dates[0]} to {self.dates[-1]}"
                warnings.append(f"{skipped[0].locate_cell()}: skipped, because {cause}{others}")

    def _read_days(self, record: Record, parse_date: Callable[[str], dt.date], extra_day_count: int) -> DayFilter:
        # A single `day` column may mix weekdays and dates.
        is_date = not record.get_text("from") and self._date_parser.parse_candidates(record.get_text("weekdays"))
        weekdays = None if is_date else record.parse_optional("weekdays", parse_weekdays)
        weekdays = weekdays if weekdays and len(weekdays) < 7 else None
        first = record.parse_optional("weekdays" if is_date else "from", parse_date)
        last = record.parse_optional("to", parse_date) or first
        if first is None or last is None:
            if last:
                raise record.build_error("from", f"expected a date for {quote_value(record.get_heading('from'))}")
            return DayFilter(weekdays, None)
        if last < first:
            raise record.build_error("to", f"the last date, {last}, is before the first, {first}")
        first_day = max(first, self.dates[0]).toordinal()
        last_day = min(last.toordinal(), self.dates[-1].toordinal() + extra_day_count)
        dates = [dt.date.fromordinal(day) for day in range(first_day, last_day + 1)]
        self.count_entries(record, len(dates))
        return DayFilter(weekdays, [date for date in dates if not weekdays or date.weekday() in weekdays])

    def count_entries(self, record: Record, entry_count: int) -> None:
        """Count `entry_count` more entries from ranges, and raise an InputError at `record` past the limit."""
        self._entry_count += entry_count
        if self._entry_count > MAX_ROSTER_ENTRIES:
            raise record.build_error("", f"the rows expand to more than the limit of {MAX_ROSTER_ENTRIES:,} entries")

    def list_dates(self, days: DayFilter) -> list[dt.date]:
        """Return the dates that `days` selects."""
        if days.dates is not None:
            return days.dates
        return [date for date in self.dates if not days.weekdays or date.weekday() in days.weekdays]
