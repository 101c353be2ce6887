"""Read the roster and history tables with the roster reader, once their dates have been found."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import replace
from statistics import median_low

import msgspec

from ...core.errors import InputError, quote_value
from ...core.limits import MAX_DAYS
from ...world.roster import Roster
from ...world.task import Task
from ...world.units import WEEKDAYS
from ..names import index_plurals
from ..tables.cells import Table
from ..tables.dates import DateParser, parse_full_date, split_weekday
from ..tables.layout_result import LayoutResult, Remark
from ..tables.roster_table import Diagnostics, build_roster, drop_duplicate_sheets, select_layout
from ..tables.vocabulary import AbsenceCodes, Vocabulary
from .context import Tables
from .date_order import list_cell_texts
from .sources import Source


def set_horizon(task: Task, first: dt.date, last: dt.date) -> Task:
    """Return `task` with the dates from `first` to `last`."""
    return msgspec.structs.replace(task, start=first, days=(last - first).days + 1, utc_offsets=())


class GridReader:
    """Reads the table `kind` of `tables`, with the shifts and workers of `task`, `shift_codes` and `absence_codes`.

    Attributes
    ----------
    sources
        The sheets or files that hold the table.
    remarks
        The absence codes and other text that `read_roster` has found.
    """

    def __init__(
        self, tables: Tables, kind: str, task: Task, shift_codes: Mapping[str, str], absence_codes: AbsenceCodes
    ) -> None:
        self._tables, self._kind, self._task = tables, kind, task
        shift_aliases = {**index_plurals(shift.id for shift in task.shifts), **shift_codes}
        self._vocabulary = Vocabulary(task, shift_aliases, absence_codes)
        self.sources = [self._normalize_dates(source) for source in tables.list_sources(kind)]
        self.remarks: list[Remark] = []

    def _normalize_dates(self, source: Source) -> Source:
        """Rewrite ambiguous dates as YYYY-MM-DD, because the roster reader would need the horizon to resolve them."""
        dates = {text: dates for text in list_cell_texts(source.tables) if (dates := parse_full_date(text))}
        if (order := self._tables.date_orders.resolve_grid_order(dates, dates.__getitem__)) is None:
            return source
        rewritten = {}
        for text in (text for text in dates if len(dates[text]) > 1):
            weekday = split_weekday(text)[1]
            rewritten[text] = f"{'' if weekday is None else WEEKDAYS[weekday]} {dates[text][order]}".lstrip()
        tables = [
            replace(table, rows=[[rewritten.get(text, text) for text in row] for row in table.rows])
            for table in source.tables
        ]
        return source._replace(tables=tables)

    def find_dates(self, window: tuple[dt.date, dt.date] | None = None) -> set[dt.date]:
        """Return the dates that the table covers. `window` is a year's first and last date, for dates without one."""
        texts = list_cell_texts(table for source in self.sources for table in source.tables)
        full_dates = [dates[0] for text in texts if len(dates := parse_full_date(text)) == 1]
        windows = [window] if window else []
        if full_dates := [date for date in full_dates if 1970 <= date.year <= 2999]:
            middle = median_low(full_dates)  # a title or a total may hold a distant date
            nearby_dates = [date for date in full_dates if abs((date - middle).days) <= MAX_DAYS]
            windows.insert(0, (min(nearby_dates), max(nearby_dates)))
        found: list[set[dt.date]] = [set()]
        for first, last in windows:
            parser = DateParser(set_horizon(self._task, first, last))
            results = (select_layout(source.tables, self._vocabulary, parser) for source in self.sources)
            found.append({date for result in results if result for date in _list_dates(result)})
        return max(found, key=len)

    def build_missing_dates_error(self, remedy: str) -> InputError:
        """Return the error for a table in which `find_dates` found nothing. It ends with `remedy`."""
        for table in (table for source in self.sources for table in source.tables):
            if cause := _describe_ambiguous_date(table):
                return InputError(f"{cause}; write the dates as YYYY-MM-DD, or add the setting `date order`")
        return InputError(f"{self.sources[0].location}: no row or column has dates with a year; {remedy}")

    def read_roster(self, first: dt.date, last: dt.date) -> Roster:
        """Return the staff's assignments from `first` to `last`. An agency's are skipped, with a warning."""
        task, diagnostics = set_horizon(self._task, first, last), Diagnostics()
        parser, results = DateParser(task), []
        for source in self.sources:
            if not (result := select_layout(source.tables, self._vocabulary, parser)):
                raise InputError(f"{source.location}: no row or column has the dates {first} to {last}")
            if not result.error and not (result.assignments or result.remarks):
                self._tables.warnings.append(f"{source.location}: it has no assignment from {first} to {last}")
            results.append(result)
        try:
            results = list(drop_duplicate_sheets(results))
            roster = build_roster(results, task, self._vocabulary, diagnostics)
        except InputError as error:
            has_location = any(str(error).startswith(source.location) for source in self.sources)
            raise InputError(str(error) if has_location else f"{self.sources[0].location}: {error}") from None
        for finding in diagnostics.findings:
            remedy = " (if it is an absence, add it to the setting `leave codes` or `unavailable codes`)"
            raise InputError(finding.message + remedy * (finding.code == "unknown_shift"))
        if missing := [date for date in task.dates if date.isoformat() not in roster]:
            cause = f"{missing[0]} is missing; the {self._kind} needs every date from {first} to {last}"
            raise InputError(f"{self.sources[0].location}: {cause}")
        self._tables.warnings += diagnostics.warnings
        for result in results:
            self._check_assignments(result)
            self.remarks += result.remarks
        agencies = task.agencies
        return {
            date: {
                shift.id: staff_ids
                for shift in task.shifts
                if (staff_ids := sorted(worker for worker in day.get(shift.id, ()) if worker not in agencies))
            }
            for date, day in roster.items()
        }

    def _check_assignments(self, result: LayoutResult) -> None:
        """The history may have two different shifts of one person on a date, but a published roster may not."""
        agencies, table = self._task.agencies, result.table
        seen: set[tuple[dt.date, str, str]] = set()
        booking_locations = []
        for (date, shift, worker), position in zip(result.assignments, result.positions, strict=True):
            key = date, worker, shift if self._kind == "history" else ""
            if worker in agencies:
                booking_locations.append(table.locate_cell(*position))
            elif key in seen:
                raise InputError(f"{table.locate_cell(*position)}: {quote_value(worker)} has a second shift on {date}")
            seen.add(key)
        if booking_locations:
            cause = f"skipped {len(booking_locations)} agency bookings, because the {self._kind} holds only staff"
            self._tables.warnings.append(f"{booking_locations[0]}: {cause}")
        known_ids = self._vocabulary.ids["worker"]
        for name in dict.fromkeys(remark.worker for remark in result.remarks if remark.worker not in known_ids):
            self._tables.warnings.append(table.add_sheet_name("") + f": skipped the absences of {quote_value(name)}")


def _list_dates(result: LayoutResult) -> set[dt.date]:
    """A list is complete for any horizon, so only the dates of its rows count."""
    if result.is_list:
        return {assignment.date for assignment in result.assignments} | result.absence_dates
    return result.dates


def _describe_ambiguous_date(table: Table) -> str | None:
    for row_index, row in enumerate(table.rows):
        for column_index, text in enumerate(row):
            if len(dates := parse_full_date(text)) > 1:
                location = table.locate_cell(row_index, column_index)
                return f"{location}: {quote_value(text)} could be {dates[0]} or {dates[1]}"
    return None
