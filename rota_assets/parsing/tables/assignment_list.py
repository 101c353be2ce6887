"""Read a table with one assignment in each row: a date, a worker and a shift, in any column order."""

import datetime as dt
from collections import Counter
from itertools import islice
from typing import Literal, NamedTuple

from .cells import Table
from .dates import DateParser, describe_weekday_conflict, parse_weekday
from .layout_result import LayoutResult, Remark
from .vocabulary import Vocabulary, is_annotation, is_heading, is_number, is_total

type _Role = Literal["date", "worker", "shift"]

_ROLES: tuple[_Role, ...] = ("date", "worker", "shift")
_MAX_TITLE_ROWS = 20


class _Columns(NamedTuple):
    date_index: int
    worker_indexes: list[int]  # several for `staff 1`, `staff 2`
    shift_index: int
    header_length: int  # of the CSV record; without one, the width of the table


class ListReader:
    """Reads `table` as a list of assignments, with the task's ids from `vocabulary` and its dates from `parser`."""

    def __init__(self, table: Table, vocabulary: Vocabulary, parser: DateParser) -> None:
        self._table, self._vocabulary, self._parser = table, vocabulary, parser
        self._header_index, self._heading_count = self._find_header()
        self._result = LayoutResult(
            table,
            dates=set(parser.horizon),
            is_list=True,
            has_list_header=self._heading_count == len(_ROLES),
            match_count=self._heading_count,
        )

    def read_table(self) -> LayoutResult | None:
        """Return None unless three columns hold dates, workers and shifts, or two have such headings."""
        if columns := self._find_columns():
            self._read_rows(columns)
        return self._result if columns or self._heading_count else None

    def _find_header(self) -> tuple[int, int]:
        """Return the header's row index, or -1 without a header, and the number of roles that it names."""
        best, vocabulary = (-1, 0), self._vocabulary
        rows = ((index, row) for index, row in enumerate(self._table.rows) if any(row))
        for row_index, row in islice(rows, _MAX_TITLE_ROWS):
            heading_count = sum(any(is_heading(role, text) for text in row) for role in _ROLES)
            if heading_count > max(best[1], 1):
                best = row_index, heading_count
            elif all(any(vocabulary.contains_id(kind, text) for text in row) for kind in vocabulary.ids):
                break
        return best

    def _matches_role(self, role: _Role, text: str) -> bool:
        return bool(self._parser.parse_candidates(text)) if role == "date" else self._vocabulary.contains_id(role, text)

    def _find_columns(self) -> _Columns | None:
        table, result = self._table, self._result
        counters = [Counter(column[self._header_index + 1 :]) for column in zip(*table.rows, strict=True)]
        titles = table.rows[self._header_index] if self._header_index >= 0 else [""] * len(counters)
        stems = [title.rstrip("0123456789 _") for title in titles]
        indexes: dict[_Role, int] = {}
        for role in _ROLES:
            ranks = {}
            for index, counter in enumerate(counters):
                match_count = sum(count for text, count in counter.items() if text and self._matches_role(role, text))
                is_named = is_heading(role, titles[index])
                is_reserved = not is_named and any(is_heading(kind, titles[index]) for kind in self._vocabulary.ids)
                if index not in indexes.values() and (match_count or is_named) and not is_reserved:
                    ranks[index] = is_named and match_count > 0, match_count
            if not ranks:
                location = table.locate_row(self._header_index)
                result.add_error(f"{location}: no column holds {role}s; a list needs the columns date, staff and shift")
                return None
            indexes[role] = best = max(ranks, key=ranks.__getitem__)
            is_named, best_count = ranks.pop(best)
            result.match_count += best_count * is_named
            for index, (_, count) in ranks.items():
                # Only the worker's heading may repeat. Otherwise, side-by-side lists would be read as one.
                is_repeated = role != "worker" and stems[index] == stems[best] and counters[index] != counters[best]
                if (is_repeated and count > 0) if is_named else (2 * count > best_count):
                    location = table.add_sheet_name(f"columns {best + 1} and {index + 1}")
                    result.add_error(f"{location} both hold {role}s; a list needs one header: date, staff and shift")
        worker_indexes = [index for index, stem in enumerate(stems) if stem and stem == stems[indexes["worker"]]]
        header_length = (
            table.row_lengths[self._header_index] if table.row_lengths and self._heading_count else len(titles)
        )
        return _Columns(indexes["date"], worker_indexes or [indexes["worker"]], indexes["shift"], header_length)

    def _resolve_dates(self, date_index: int) -> dict[str, dt.date]:
        parser, first_index = self._parser, self._header_index + 1
        texts = [row[date_index] for row in self._table.rows[first_index:]]
        dates, ambiguous_text = parser.resolve_dates([text for text in texts if parser.parse_candidates(text)])
        if ambiguous_text:
            cause = parser.describe_ambiguity(ambiguous_text)
            self._result.add_cell_error(first_index + texts.index(ambiguous_text), date_index, cause)
        for text, date in dates.items():
            if (
                date in parser.horizon
                and not self._result.error
                and (conflict := describe_weekday_conflict(text, date))
            ):
                self._result.add_cell_error(first_index + texts.index(text), date_index, conflict)
        if dates or len(parser.horizon) > 7:
            return dates
        week = [parser.task.start + dt.timedelta(days=day) for day in range(7)]
        return {text: date for text in set(texts) for date in week if parse_weekday(text) == date.weekday()}

    def _read_rows(self, columns: _Columns) -> None:
        dates = self._resolve_dates(columns.date_index)
        is_grouped_by_date = columns.date_index < min(columns.shift_index, *columns.worker_indexes)
        previous_date = None
        for row_index, row in enumerate(self._table.rows):
            if row_index <= self._header_index or not any(row):
                previous_date = None
                continue
            date_text = row[columns.date_index]
            # A date that was merged over adjacent rows is blank in all but the first of them.
            date = previous_date if is_grouped_by_date and not date_text else dates.get(date_text)
            if date_text not in dates and self._is_annotation_row(row_index, columns, inherits_date=bool(date)):
                continue
            previous_date = date
            if date is None:
                self._result.add_cell_error(row_index, columns.date_index, "is not a date; write it as YYYY-MM-DD")
            elif date in self._parser.horizon:
                if not all(row) or len(row) > columns.header_length:
                    self._check_row(row_index, columns)
                self._read_row(row_index, date, columns)
            else:
                self._result.ignored_dates.add(date)

    def _is_annotation_row(self, row_index: int, columns: _Columns, *, inherits_date: bool) -> bool:
        """Whether a row without a date is a title, a repeated header, a total or a note."""
        row, vocabulary = self._table.rows[row_index], self._vocabulary
        date, worker, shift = row[columns.date_index], row[columns.worker_indexes[0]], row[columns.shift_index]
        has_worker, has_shift = vocabulary.contains_id("worker", worker), vocabulary.contains_id("shift", shift)
        label = next(text for text in row if text)
        if has_worker and (has_shift or (inherits_date and not shift)) and not is_total(date):
            return False
        if is_total(label) or is_heading("worker", worker):
            return True
        if worker and shift and worker != shift and not (is_annotation(label) and label != shift):
            follows_data = bool(self._result.assignments) or any(map(str.isdecimal, date))
            if has_worker or has_shift or (follows_data and not is_number(shift)):
                return False
        self._result.skipped_labels[row_index] = label
        return True

    def _check_row(self, row_index: int, columns: _Columns) -> None:
        """Record an error for a blank or extra cell that would otherwise lose an assignment."""
        result, row = self._result, self._table.rows[row_index]
        shift, has_name = row[columns.shift_index], any(row[index] for index in columns.worker_indexes)
        # A blank cell in a leading column may repeat the value above, as a merged cell does after export to CSV.
        if columns.worker_indexes[0] < columns.shift_index:
            if not has_name and self._vocabulary.parse_cell("shift", shift):
                result.add_row_error(row_index, "has a shift, but no name")
        elif has_name and not shift and (columns.shift_index < columns.date_index or not row[columns.date_index]):
            result.add_row_error(row_index, "has a name, but no shift; write the shift, or 'off'")
        # An unquoted delimiter within a cell makes the record longer than the header.
        for index in range(columns.header_length, len(row)):
            if self._vocabulary.contains_id("worker", row[index]):
                result.add_cell_error(row_index, index, "has no heading; quote a cell that contains the delimiter")

    def _read_row(self, row_index: int, date: dt.date, columns: _Columns) -> None:
        result, row = self._result, self._table.rows[row_index]
        shift_text = row[columns.shift_index]
        shifts = self._vocabulary.parse_cell("shift", shift_text)
        if shift_text and not shifts:
            result.absence_dates.add(date)
        for index in columns.worker_indexes:
            for worker in self._vocabulary.parse_cell("worker", row[index]):
                if not worker.is_known and shifts:
                    result.add_unknown_id("worker", worker.text, row_index, index)
                elif not worker.is_known:
                    result.skipped_labels.setdefault(row_index, worker.text)
                elif shift_text and not self._vocabulary.find_id("shift", shift_text):
                    result.remarks.append(Remark(date, worker.text, shift_text))
                for shift in shifts:
                    result.add_assignment(date, shift, worker, (row_index, columns.shift_index))
        for shift in shifts:
            if not shift.is_known:
                result.add_unknown_id("shift", shift.text, row_index, columns.shift_index)
