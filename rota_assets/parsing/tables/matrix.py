"""Read a table with a column for each day. Its rows are workers with shifts in the cells, or shifts with workers.

A table with a row for each day is read transposed.
"""

import datetime as dt
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ...core.errors import quote_value
from .cells import Position, Table
from .dates import describe_weekday_conflict, matches_weekday, parse_weekday
from .headers import Header
from .layout_result import LayoutResult, Remark
from .vocabulary import (
    IdKind,
    Token,
    Vocabulary,
    expand_absence_codes,
    is_absence,
    is_annotation,
    is_heading,
    is_number,
    is_total,
    is_vacancy,
)


class _Block(NamedTuple):
    """The cells that one header and one label column describe."""

    header: Header
    row_indexes: list[int]
    label_index: int
    dates: dict[int, dt.date]  # by column index, within the horizon


class MatrixReader:
    """Reads a table in one matrix layout.

    Parameters
    ----------
    table
        The table, with a column for each day.
    label_kind
        What the rows are labelled with. The cells hold the other kind of id.
    vocabulary
        The task's ids.
    horizon
        The task's dates.
    """

    def __init__(self, table: Table, label_kind: IdKind, vocabulary: Vocabulary, horizon: frozenset[dt.date]) -> None:
        self._result = LayoutResult(table)
        self._table, self._vocabulary, self._horizon = table, vocabulary, horizon
        self._label_kind = label_kind
        self._cell_kind: IdKind = "shift" if label_kind == "worker" else "worker"
        self._merged_entries: set[tuple[Position, dt.date, str]] = set()

    def read_table(self, headers: list[Header]) -> LayoutResult:
        """Read the rows below each of `headers`. The rows above the first one belong to it too."""
        rows = self._table.rows
        header_indexes = {header.row_index for header in headers}
        ends = [header.row_index for header in headers[1:]] + [len(rows)]
        start, pending = 0, None
        for header, end in zip(headers, ends, strict=True):
            # Among headers with no data between them, such as a title's dates and the days, the longest applies.
            if not pending or len(set(header.dates.values())) >= len(set(pending.dates.values())):
                pending = header
            if end == len(rows) or any(map(self._contains_any_id, rows[header.row_index + 1 : end])):
                row_indexes = [index for index in range(start, end) if index not in header_indexes and any(rows[index])]
                self._read_section(pending, row_indexes)
                start, pending = end, None
        return self._result

    def _read_section(self, header: Header, row_indexes: list[int]) -> None:
        result, titles = self._result, self._table.rows[header.row_index]
        other_indexes = [index for index in range(len(titles)) if index not in header.dates]
        if not other_indexes:
            result.add_error(f"{self._table.locate_row(header.row_index)}: all cells are days; add a column of names")
            return
        if header.ambiguity:
            result.add_error(header.ambiguity)
        label_indexes = self._find_label_columns(header, row_indexes, other_indexes)
        dates = self._get_column_dates(header, label_indexes)
        result.dates |= self._horizon.intersection(dates.values())
        result.ignored_dates |= set(dates.values()) - self._horizon
        bounds = pairwise([0, *label_indexes[1:], len(titles)])
        for label_index, (start, end) in zip(label_indexes, bounds, strict=True):
            if block_dates := {i: date for i, date in dates.items() if start <= i < end and date in self._horizon}:
                self._read_block(_Block(header, row_indexes, label_index, block_dates))
        first_index = label_indexes[0] if self._table.transposed and label_indexes[0] < min(dates) else 0
        undated_indexes = [index for index in other_indexes if index >= first_index and index not in dates]
        self._check_undated_columns(header, row_indexes, label_indexes, undated_indexes)

    def _contains_any_id(self, row: Sequence[str]) -> bool:
        return any(self._vocabulary.contains_id(kind, text) for text in row if text for kind in self._vocabulary.ids)

    def _find_label_columns(self, header: Header, row_indexes: list[int], other_indexes: list[int]) -> list[int]:
        """Return the column with the most known labels, and its repetitions between side-by-side weeks."""
        rows, titles = self._table.rows, self._table.rows[header.row_index]
        ranks = {}
        for index in other_indexes:
            texts = {rows[row_index][index] for row_index in row_indexes} - {""}
            known_count = sum(bool(self._vocabulary.find_label(self._label_kind, text)) for text in texts)
            ranks[index] = (
                known_count,
                is_heading(self._label_kind, titles[index]),
                index < min(header.dates),
                len(texts),
            )
        best_index = max(ranks, key=ranks.__getitem__)
        last_date_index = max(header.dates)
        label_indexes = [
            index
            for index in other_indexes
            if index == best_index
            or (
                ranks[index][0]
                and index < last_date_index
                and (titles[index] or index + 1 in header.dates)
                and titles[index].rstrip("0123456789") == titles[best_index].rstrip("0123456789")
            )
        ]
        # Among several before the first date, only the best one holds the labels.
        leading = [index for index in label_indexes if index < min(header.dates)]
        return [max(leading, key=ranks.__getitem__), *label_indexes[len(leading) :]] if leading else [best_index]

    def _get_column_dates(self, header: Header, label_indexes: list[int]) -> dict[int, dt.date]:
        table, dates = self._table, dict(header.dates)
        if self._label_kind == "shift":
            # A day may have a column for each name, with the date only in the first.
            for index, title in enumerate(table.rows[header.row_index]):
                is_blank = not title and not table.is_padding(header.row_index, index)
                if is_blank and index - 1 in dates and index not in label_indexes and self._has_values(index):
                    dates[index] = dates[index - 1]
            return dates
        first_indexes: dict[tuple[dt.date, int], int] = {}
        for index, date in dates.items():
            block_number = sum(label_index < index for label_index in label_indexes[1:])
            first_index = first_indexes.setdefault((date, block_number), index)
            origin = table.get_merge_origin(header.row_index, index)
            is_merged = origin is not None and origin == table.get_merge_origin(header.row_index, first_index)
            if index != first_index and date in self._horizon and not is_merged and not self._result.error:
                self._result.add_error(f"{table.locate_cell(header.row_index, index)}: duplicate date {date}")
        return dates

    def _has_values(self, column_index: int) -> bool:
        """Whether the column has text other than totals."""
        texts = {row[column_index] for row in self._table.rows} - {""}
        return any(self._vocabulary.contains_id("worker", text) or not is_number(text) for text in texts)

    def _read_block(self, block: _Block) -> None:
        table, previous_label, previous_index = self._table, "", -1
        self._check_weekdays(block.header.row_index, block.dates)
        for row_index in block.row_indexes:
            row = table.rows[row_index]
            label = row[block.label_index]
            # A label that was merged over adjacent rows is blank in all but the first of them.
            is_continuation = (
                self._label_kind == "shift"
                and not label
                and previous_index == row_index - 1
                and not table.is_padding(row_index, block.label_index)
            )
            cells = {index: row[index] for index in block.dates if row[index]}
            if is_continuation and not self._is_numeric(cells):
                label = previous_label
            previous_label, previous_index = label, row_index
            if token := self._classify_row(block, row_index, label, cells):
                self._read_cells(block, row_index, token, cells)

    def _is_numeric(self, cells: dict[int, str]) -> bool:
        return all(is_number(text) and not self._vocabulary.find_id(self._cell_kind, text) for text in cells.values())

    def _check_weekdays(self, row_index: int, dates: dict[int, dt.date]) -> None:
        for column_index, date in () if self._result.error else dates.items():  # only the first error is reported
            if cause := describe_weekday_conflict(self._table.rows[row_index][column_index], date):
                self._result.add_cell_error(row_index, column_index, cause)

    def _is_above_header(self, row_index: int, header: Header) -> bool:
        """Such a row may be a title. In a transposed table it is a column of the file, which cannot be one."""
        return row_index < header.row_index and not self._table.transposed

    def _classify_row(self, block: _Block, row_index: int, label: str, cells: dict[int, str]) -> Token | None:
        """Return the row's worker or shift, or None if the row holds no assignments."""
        vocabulary = self._vocabulary
        has_ids = any(vocabulary.contains_id(self._cell_kind, text) for text in cells.values())
        label_id = vocabulary.find_label(self._label_kind, label)
        if has_ids and not label_id:  # without ids, `day:` begins a note or a legend
            label_id = vocabulary.find_label(self._label_kind, label.removesuffix(":"))
        if cells and (not label or is_heading("date", label)) and not (label_id and has_ids):
            if all(matches_weekday(text, block.dates[index]) for index, text in cells.items()):
                return None
            is_subheader = abs(row_index - block.header.row_index) == 1 and not (label_id or has_ids)
            if is_subheader and None not in map(parse_weekday, cells.values()):
                self._check_weekdays(row_index, block.dates)
        if self._is_above_header(row_index, block.header) and not has_ids:
            return None
        if label_id:
            self._result.match_count += 1
            return Token(label_id, True)
        return self._classify_unknown_row(block, row_index, label, cells, has_ids=has_ids)

    def _classify_unknown_row(
        self, block: _Block, row_index: int, label: str, cells: dict[int, str], *, has_ids: bool
    ) -> Token | None:
        """A row with an unknown label is a finding if it may hold assignments, and a warning unless it is a total."""
        result, vocabulary, is_worker_row = self._result, self._vocabulary, self._label_kind == "worker"
        values = [text for text in cells.values() if text != label and vocabulary.parse_cell(self._cell_kind, text)]
        is_numeric = all(map(is_number, values))
        is_shift_summary = is_worker_row and bool(vocabulary.find_id("shift", label))  # a count, or a legend
        is_absence_label = bool(label) and is_absence(expand_absence_codes(label, vocabulary.absence_codes))
        is_unstaffed = is_vacancy(label) if is_worker_row else is_absence_label
        if is_unstaffed and not is_worker_row:
            result.remarks += [
                Remark(block.dates[index], worker.text, label)
                for index, text in cells.items()
                for worker in vocabulary.parse_cell("worker", text)
            ]
        if is_unstaffed or (values and is_numeric and (is_total(label) or is_shift_summary)):
            return None
        if not label and has_ids:
            result.add_row_error(row_index, "has shifts, but no name" if is_worker_row else "has names, but no shift")
            return None
        if is_worker_row:
            is_legend = is_shift_summary and not any(vocabulary.contains_id("worker", text) for text in values)
            is_note = is_legend or (is_annotation(label) and not has_ids)
        else:
            is_note = is_annotation(label) or self._is_above_header(row_index, block.header)
        if label and values and (has_ids or not is_numeric) and not is_note:
            result.add_unknown_id(self._label_kind, label, row_index, block.label_index)
            return Token(label, False)
        if any(map(str.isalnum, label)) or not is_numeric:
            result.skipped_labels[row_index] = label or values[0]
        return None

    def _read_cells(self, block: _Block, row_index: int, label: Token, cells: dict[int, str]) -> None:
        result, table = self._result, self._table
        for column_index, text in cells.items():
            date = block.dates[column_index]
            if table.merge_origins and (origin := table.get_merge_origin(row_index, column_index)):
                entry = origin, date, label.text
                if entry in self._merged_entries or origin == table.get_merge_origin(row_index, block.label_index):
                    continue
                self._merged_entries.add(entry)
            tokens = self._vocabulary.parse_cell(self._cell_kind, text)
            if self._label_kind == "worker" and not self._vocabulary.find_id("shift", text):
                result.remarks.append(Remark(date, label.text, text))
            if not tokens:
                result.absence_dates.add(date)
                result.match_count += label.is_known
            for token in tokens:
                if not token.is_known:
                    result.add_unknown_id(self._cell_kind, token.text, row_index, column_index)
                shift, worker = (token, label) if self._label_kind == "worker" else (label, token)
                result.add_assignment(date, shift, worker, (row_index, column_index))

    def _check_undated_columns(
        self, header: Header, row_indexes: list[int], label_indexes: list[int], undated_indexes: list[int]
    ) -> None:
        """Record an error for an id in a column without a date, so that a mistyped date loses no assignment."""
        table = self._table
        for column_index in undated_indexes:
            title = table.rows[header.row_index][column_index]
            # A worker's row may also have an attribute, such as the usual shift.
            is_attribute = self._label_kind == "worker" and bool(title) and self._horizon <= self._result.dates
            is_text = not any(map(str.isdecimal, title))
            if column_index in label_indexes or (is_text and (is_attribute or is_annotation(title))):
                continue
            for row_index in row_indexes:
                text, label = table.rows[row_index][column_index], table.rows[row_index][label_indexes[0]]
                is_entry = text != label and not is_number(text) and not self._is_above_header(row_index, header)
                if text and is_entry and self._vocabulary.contains_id(self._cell_kind, text):
                    cause = f"has the heading {quote_value(title)}, which is not a date" if title else "has no date"
                    self._result.add_cell_error(row_index, column_index, cause)
