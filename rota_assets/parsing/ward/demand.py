"""Read the demand table. Each count has a shift, days and a skill, which its row or its column heading gives."""

import datetime as dt
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from ...core.errors import InputError, quote_value
from ...core.limits import MAX_STAFF
from ...world.task import Demand, Period
from ...world.units import WEEKDAYS
from ..names import index_plurals
from ..tables.vocabulary import is_number
from .context import COMMENT_COLUMN, FROM_COLUMN, TO_COLUMN, WEEKDAYS_COLUMN, Context, DayFilter, NameResolver
from .records import Column, Record, build_matcher, list_leading_rows, normalize_heading
from .values import is_universal, parse_count, parse_count_range

_PEOPLE = r"(staff|people|nurses|workers)"
_COLUMNS = (
    Column("shift", "shift", r"(shift|period|duty)(name|type|code)?s?|shift(or)?period|name"),
    Column(
        "count",
        "count",
        rf"(min(imum)?|number|total|required)?{_PEOPLE}?(needed|required|count)?|headcount|demand|cover|need|everyday",
    ),
    Column("max_count", "max", rf"max(imum)?({_PEOPLE}|count)?|upto|atmost"),
    Column("extra", "extra", r"extra(allowed)?"),
    Column("skill", "skill", r"skills|role|grade|qualification|withskill"),
    Column("requires", "everyone needs", r"requires|allneed"),
    WEEKDAYS_COLUMN._replace(synonyms=r"day|weekday|daysweek|dayweek|when"),
    FROM_COLUMN,
    TO_COLUMN,
    COMMENT_COLUMN,
)
_DAY_COLUMNS = {
    Column("Mon", "Mon", r"mo|mondays?|montag"): [0],
    Column("Tue", "Tue", r"tu|tues|tuesdays?|di|dienstag"): [1],
    Column("Wed", "Wed", r"we|weds|wednesdays?|mi|mittwoch"): [2],
    Column("Thu", "Thu", r"th|thurs?|thursdays?|do|donnerstag"): [3],
    Column("Fri", "Fri", r"fr|fridays?|freitag"): [4],
    Column("Sat", "Sat", r"sa|saturdays?|samstag"): [5],
    Column("Sun", "Sun", r"su|sundays?|so|sonntag"): [6],
    Column("Mon-Fri", "weekdays", r"mon(day)?(to)?fri(day)?"): [0, 1, 2, 3, 4],
    Column("Sat-Sun", "weekend", r"weekends|sat(urday)?(to|and)?sun(day)?"): [5, 6],
}


class _Count(NamedTuple):
    """The value of one cell. Of two for the same shift, skill and date, the higher `precedence` applies."""

    record: Record
    key: str
    precedence: tuple[bool, int]  # whether it has dates, and the number of its dates or weekdays, negated
    min_count: int
    max_count: int | None
    requires: tuple[str, ...]


class DemandReader:
    """Reads the demand in the tables of `context`, which may name `periods`."""

    def __init__(self, context: Context, periods: Sequence[Period]) -> None:
        self._context = context
        self._ids = [*(shift.id for shift in context.task.shifts), *(period.id for period in periods)]
        aliases = index_plurals(period.id for period in periods) | context.shift_aliases
        self._names = NameResolver("shift", [*self._ids, *context.shifts.names], aliases)
        self._period_ids = {period.id for period in periods}
        # With a column of shifts, a heading such as `day` does not name a shift.
        headings = (
            {} if _has_shift_column(context) else {name: name for name in self._names.names} | {**context.shift_codes}
        )
        # A plural is a synonym, so that the heading `days`, or that of a skill, takes precedence over it.
        plurals = {name: re.escape(normalize_heading(text)) for text, name in index_plurals(self._names.names).items()}
        self._shift_columns = {
            Column(f"shift {heading}", heading, plurals.get(heading, "")): name for heading, name in headings.items()
        }
        find_column = build_matcher([column for column in (*_COLUMNS, *_DAY_COLUMNS) if column.key != "count"])
        self._skill_columns = {
            Column(f"skill {skill}", skill, f"{re.escape(normalize_heading(skill))}s"): skill
            for skill in context.skills.names
            if not find_column(skill)
        }
        # By shift id, date, and then skill. The skill None is the total.
        self._counts: defaultdict[str, dict[dt.date, dict[str | None, _Count]]] = defaultdict(dict)

    def read_demand(self) -> tuple[Demand, ...]:
        """Return the demand rows."""
        columns = [_COLUMNS[0], *self._shift_columns, *self._skill_columns, *_COLUMNS[1:], *_DAY_COLUMNS]
        for record, days in self._context.read_dated_records("demand", columns):
            _check_unread_counts(record)
            self._read_record(record, days)
        covered_dates = {date for counts in self._counts.values() for date in counts}
        if covered_dates and (dates := [date for date in self._context.dates if date not in covered_dates]):
            location, others = self._context.tables.locations["demand"], f" and {len(dates) - 1} more dates"
            self._context.tables.warnings.append(f"{location}: no row for {dates[0]}{others * (len(dates) > 1)}")
        entries = (entry for shift_id in self._ids if shift_id in self._counts for entry in self._build_rows(shift_id))
        return self._context.tables.locate_entries("demand", entries)

    def _read_record(self, record: Record, days: DayFilter) -> None:
        skill = record.parse_optional("skill", self._parse_skill)
        has_shift_column = "shift" in record.layout.indexes
        names = record.parse_required("shift", self._names.parse_names) if has_shift_column else []
        cells: list[tuple[str, list[str], DayFilter, str | None]] = []
        for column, weekdays in _DAY_COLUMNS.items():
            dates = days.dates and [date for date in days.dates if date.weekday() in weekdays]
            cells.append((column.key, names, DayFilter(frozenset(weekdays), dates), skill))
        cells += [(column.key, [name], days, skill) for column, name in self._shift_columns.items()]
        is_sum = normalize_heading(record.get_heading("count")) == "total" and any(record.get_text(c[0]) for c in cells)
        cells += [] if is_sum else [("count", names, days, skill)]
        cells += [(column.key, names, days, name) for column, name in self._skill_columns.items()]
        cells = [cell for cell in cells if record.get_text(cell[0])]
        if not cells:
            raise record.build_error("count", f"expected a number of people, under 'count' or {', '.join(WEEKDAYS)}")
        if record.get_text("max_count") and all(cell[3] for cell in cells):
            raise record.build_error("max_count", "a skill has no maximum; set it in a row without a skill")
        for key, shift_names, cell_days, cell_skill in cells:
            if not shift_names:
                raise record.build_error(key, "this count has no shift; add the column 'shift'")
            for name in shift_names:
                self._add_count(record, key, name, cell_days, cell_skill)

    def _parse_skill(self, text: str) -> str | None:
        skills = self._context.skills
        is_total = is_universal(text) or text.lower() == "total"
        return None if is_total and not skills.find_name(text) else skills.require_name(text)

    def _add_count(self, record: Record, key: str, name: str, days: DayFilter, skill: str | None) -> None:
        shift_id = name
        if name not in self._ids:  # a shift with roles, of which the skill selects one
            if not (role_id := self._names.find_name(f"{name}/{skill}")):
                roles = ", ".join(role_id for role_id in self._ids if role_id.startswith(f"{name}/"))
                raise record.build_error("shift", f"{quote_value(name)} has roles; expected one of {roles}")
            shift_id, skill = role_id, None
        count, max_count = record.parse_required(key, parse_count_range)
        if skill and max_count not in (None, MAX_STAFF):
            raise record.build_error(key, "a skill has no maximum; give the range in a row without a skill")
        if max_count is None:
            max_count = record.parse_optional("max_count", parse_count)
        if max_count is None and (extra_count := record.parse_optional("extra", parse_count)):
            max_count = min(count + extra_count, MAX_STAFF)
        if max_count is not None and max_count < count and not skill:
            raise record.build_error(key, f"the count, {count}, is above the maximum, {max_count}")
        requires = record.parse_optional("requires", self._context.skills.parse_names) or []
        if requires and shift_id in self._period_ids:
            raise record.build_error("requires", f"{quote_value(name)} is a period; set this in its shifts' rows")

        precedence = days.dates is not None, -len(days.dates or days.weekdays or range(7))
        value = _Count(record, key, precedence, count, max_count, tuple(requires))
        self._context.count_entries(record, len(dates := self._context.list_dates(days)))
        for date in dates:
            counts = self._counts[shift_id].setdefault(date, {})
            if (earlier := counts.setdefault(skill, value)).precedence < precedence:
                counts[skill] = value
            elif earlier is not value and earlier.precedence == precedence:
                location = earlier.record.locate_cell(earlier.key)
                raise record.build_error(key, f"{quote_value(shift_id)} on {date} already has a count in {location}")

    def _build_rows(self, shift_id: str) -> Iterator[tuple[Record, Demand]]:
        """If every date has a row, the most common row becomes the undated one."""
        entries = {date: _build_row(shift_id, date, counts) for date, counts in sorted(self._counts[shift_id].items())}
        default = None
        if len(entries) == len(self._context.dates):
            keys = {date: repr(row) for date, (_, row) in entries.items()}
            [(default_key, _)] = Counter(keys.values()).most_common(1)
            record, default = next(entries[date] for date in entries if keys[date] == default_key)
            yield record, default
        yield from ((record, replace(row, date=date)) for date, (record, row) in entries.items() if row != default)


def _has_shift_column(context: Context) -> bool:
    find_column = build_matcher(_COLUMNS[:1])
    tables = [table for source in context.tables.list_sources("demand") for table in source.tables]
    rows = (set(table.rows[index]) - {""} for table in tables for index in list_leading_rows(table))
    return any(len(texts) > 1 and any(map(find_column, texts)) for texts in rows)


def _check_unread_counts(record: Record) -> None:
    layout = record.layout
    read_indexes = {index for indexes in layout.indexes.values() for index in indexes}
    for index, (title, text) in enumerate(zip(layout.titles, layout.table.rows[record.row_index], strict=True)):
        if title and index > min(read_indexes) and index not in read_indexes and is_number(text):
            cause = f"this number is under {quote_value(title)}, which is not a weekday, a shift or anyone's skill"
            raise InputError(f"{layout.table.locate_cell(record.row_index, index)}: {cause}")


def _build_row(shift_id: str, date: dt.date, counts: dict[str | None, _Count]) -> tuple[Record, Demand]:
    """Without a total, the total is the sum of the skills' counts. A total of 0 cancels less specific skill rows."""
    total = counts.get(None)
    if total and total.min_count == 0:
        counts = {skill: value for skill, value in counts.items() if value.precedence >= total.precedence}
    at_least = {skill: value.min_count for skill, value in counts.items() if skill and value.min_count}
    if total:
        count, max_count = total.min_count, total.max_count
    else:
        count = sum(at_least.values())
        extra_count = max((value.max_count or value.min_count) - value.min_count for value in counts.values())
        max_count = min(count + max(extra_count, 0), MAX_STAFF)
    for skill, value in counts.items():
        if skill and value.min_count > count:
            cause = f"{value.min_count} with this skill is more than the total, {count}, on {date}"
            raise value.record.build_error(value.key, cause)
    record = (total or next(iter(counts.values()))).record
    fields = {
        "shift": shift_id,
        "count": count,
        "max_count": None if max_count == count else max_count,
        "at_least": dict(sorted(at_least.items())),
        "requires": sorted({skill for value in counts.values() for skill in value.requires}),
    }
    return record, record.convert_fields(fields, Demand)
