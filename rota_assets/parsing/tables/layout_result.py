"""The result of reading a table in one layout. Every layout is tried, so errors are recorded instead of raised."""

import datetime as dt
from dataclasses import dataclass, field
from typing import NamedTuple

from ...core.errors import InputError, quote_value
from ...core.limits import MAX_ROSTER_ENTRIES
from .cells import Position, Table
from .vocabulary import IdKind, Token


class Assignment(NamedTuple):
    date: dt.date
    shift: str
    worker: str


class Remark(NamedTuple):
    """Text in place of a shift, or beside one, that may be an absence code."""

    date: dt.date
    worker: str
    text: str


@dataclass
class LayoutResult:
    """The assignments and diagnostics of `table` in one layout, and how well that layout fits."""

    table: Table
    assignments: list[Assignment] = field(default_factory=list)
    positions: list[Position] = field(default_factory=list)  # the cell of each assignment
    remarks: list[Remark] = field(default_factory=list)
    dates: set[dt.date] = field(default_factory=set)  # within the horizon, for which the table is complete
    ignored_dates: set[dt.date] = field(default_factory=set)  # outside the horizon
    absence_dates: set[dt.date] = field(default_factory=set)  # with an explicit day off
    unknown_ids: dict[tuple[IdKind, str], Position] = field(default_factory=dict)  # the first occurrence of each
    skipped_labels: dict[int, str] = field(default_factory=dict)  # by row index
    error: str | None = None  # the first one
    has_unread_ids: bool = False  # whether an error prevented a worker or shift of the task from being read
    is_list: bool = False
    has_list_header: bool = False  # a header with a date, a worker and a shift column
    known_count: int = 0  # assignments whose worker and shift both belong to the task
    match_count: int = 0  # other cells that fit the layout

    def get_rank(self) -> tuple[int, ...]:
        """Return the sort key by which the best-fitting layout is the maximum."""
        is_confirmed_list = self.has_list_header and self.known_count > 0
        return is_confirmed_list, self.known_count, self.match_count, len(self.assignments)

    def add_assignment(self, date: dt.date, shift: Token, worker: Token, position: Position) -> None:
        """Record that `worker` has `shift` on `date`, according to the cell at `position`."""
        if len(self.assignments) >= MAX_ROSTER_ENTRIES:
            raise InputError(f"more than the limit of {MAX_ROSTER_ENTRIES:,} roster entries")
        self.assignments.append(Assignment(date, shift.text, worker.text))
        self.positions.append(position)
        if shift.is_known and worker.is_known:
            self.known_count += 1
        elif shift.is_known or worker.is_known:
            self.match_count += 1

    def add_unknown_id(self, kind: IdKind, text: str, row_index: int, column_index: int) -> None:
        """Record that `text`, at `row_index` and `column_index`, is not an id of the given `kind`."""
        self.unknown_ids.setdefault((kind, text), (row_index, column_index))

    def add_error(self, message: str) -> None:
        """Record `message`, unless there is an earlier error."""
        self.error = self.error or message

    def add_row_error(self, row_index: int, cause: str) -> None:
        """Record the location of the row `row_index`, followed by `cause`."""
        self.has_unread_ids = True
        self.add_error(f"{self.table.locate_row(row_index)} {cause}")

    def add_cell_error(self, row_index: int, column_index: int, cause: str) -> None:
        """Record the location and text of the cell at `row_index` and `column_index`, followed by `cause`."""
        self.has_unread_ids = True
        text = self.table.rows[row_index][column_index]
        self.error = self.error or f"{self.table.locate_cell(row_index, column_index)}: {quote_value(text)} {cause}"
