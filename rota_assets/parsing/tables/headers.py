"""Find the header rows of a table, which give its days as dates, day numbers or weekdays."""

import calendar
import datetime as dt
import re
from collections.abc import Callable, Mapping
from itertools import chain, pairwise
from typing import NamedTuple

from ...core.errors import quote_value
from ...world.task import Task
from .cells import Table
from .dates import DateParser, parse_weekday, split_weekday
from .vocabulary import Vocabulary

_DAY_NUMBER = re.compile(r"(?:day\s*)?(\d{1,3})(?:[.,]0+|\.|st|nd|rd|th)?", re.IGNORECASE)
# Hours (7.5), times (9-5) and costs (46450) can have these forms too.
_NUMERIC_DATE = re.compile(r"\d\d?([-/.,])\d\d?|\d{5}()")

type _Rows[T] = dict[int, dict[int, T]]  # by row index, then by column index


class Header(NamedTuple):
    """A row that assigns dates to columns."""

    row_index: int
    dates: dict[int, dt.date]  # by column index, dates outside the horizon included
    ambiguity: str | None = None  # an error message


def find_headers(table: Table, vocabulary: Vocabulary, parser: DateParser) -> list[Header]:
    """Return the headers of `table` in file order. Stacked weeks or teams have one each.

    `parser` reads the dates, and `vocabulary` excludes ids that resemble dates.
    """
    task, texts = parser.task, set(chain.from_iterable(table.rows))
    date_headers = _find_date_headers(table, texts, vocabulary, parser)
    numbers = _select_sequences(_select_cells(table, texts, _parse_day_number), _is_next_day_number, task)
    weekdays = _select_sequences(
        _select_cells(table, texts, parse_weekday), lambda previous, current: current == (previous + 1) % 7, task
    )
    candidates = [date_headers]
    # Dates take precedence over day numbers, and both over weekdays: another week's table has the same weekdays.
    higher_priority_rows: list[Mapping[int, object]] = [header.dates for header in date_headers]
    for rows, find_offsets in ((numbers, _find_number_offsets), (weekdays, _find_weekday_offsets)):
        headers = _resolve_sequences(table, rows, task, find_offsets)
        if headers and not any(_overlaps_columns(other, headers[0].dates) for other in higher_priority_rows):
            candidates.append(headers)
        higher_priority_rows += [row for index, row in rows.items() if index <= min(weekdays, default=0) + 1]
    return max(candidates, key=lambda headers: _count_horizon_dates(headers, parser))


def _count_horizon_dates(headers: list[Header], parser: DateParser) -> int:
    return len(parser.horizon.intersection(date for header in headers for date in header.dates.values()))


def _overlaps_columns(row: Mapping[int, object], other: Mapping[int, object]) -> bool:
    """Whether `row` has at least three quarters of the column indexes of `other`."""
    return 4 * len(row.keys() & other.keys()) >= 3 * len(other)


def _select_cells[T](table: Table, texts: set[str], parse: Callable[[str], T | None]) -> _Rows[T]:
    """Return the cells for which `parse` has a value. `texts` are the distinct cell texts, each parsed only once."""
    values = {text: value for text in texts if (value := parse(text)) is not None}
    return {
        row_index: {column_index: values[text] for column_index, text in enumerate(row) if text in values}
        for row_index, row in enumerate(table.rows)
        if not values.keys().isdisjoint(row)
    }


def _find_date_headers(table: Table, texts: set[str], vocabulary: Vocabulary, parser: DateParser) -> list[Header]:
    date_rows = _select_cells(
        table,
        texts,
        lambda text: text if parser.parse_candidates(text) and not vocabulary.find_id("shift", text) else None,
    )
    rows = {
        row_index: cells
        for row_index, cells in date_rows.items()
        if not any(vocabulary.find_id("worker", text) for text in table.rows[row_index][: min(cells) + 1])
    }
    if not rows:
        return []

    def count_horizon_dates(cells: dict[int, str]) -> tuple[int, int]:
        distinct = set(cells.values())
        return sum(not parser.horizon.isdisjoint(parser.parse_candidates(text)) for text in distinct), len(distinct)

    main_forms = set(map(_get_numeric_form, max(rows.values(), key=count_horizon_dates).values())) | {None}
    rows = {
        row_index: main_cells
        for row_index, cells in rows.items()
        if (main_cells := {index: text for index, text in cells.items() if _get_numeric_form(text) in main_forms})
    }
    dates_by_text, ambiguous_text = parser.resolve_dates([text for cells in rows.values() for text in cells.values()])
    has_multi_date_row = any(len(set(cells.values())) > 1 for cells in rows.values())
    if not has_multi_date_row and any(index + 1 in rows and cells != rows[index + 1] for index, cells in rows.items()):
        return []  # the dates are in a column
    headers: list[Header] = []
    for row_index, cells in rows.items():
        dates = {index: dates_by_text[text] for index, text in cells.items()}
        is_continuation = headers and (min(dates.values()) - max(headers[-1].dates.values())).days == 1
        if has_multi_date_row and len(set(dates.values())) == 1 and not is_continuation:
            continue  # a single date is a title or a note, unless it continues the header above it
        ambiguities = (
            f"{table.locate_cell(row_index, index)}: {quote_value(text)} {parser.describe_ambiguity(text)}"
            for index, text in cells.items()
            if text == ambiguous_text
        )
        headers.append(Header(row_index, dates, next(ambiguities, None)))
    return headers


def _get_numeric_form(text: str) -> str | None:
    """Return the separator of a date that could also be a number, "" for a serial date, and otherwise None."""
    match = _NUMERIC_DATE.fullmatch(text)
    return (match[1] or "") if match else None


def _parse_day_number(text: str) -> int | None:
    match = _DAY_NUMBER.fullmatch(split_weekday(text)[0]) if len(text) <= 20 else None
    return int(match[1]) if match else None


def _is_next_day_number(previous: int, current: int) -> bool:
    return current == previous + 1 or (current == 1 and 28 <= previous <= 31)


def _select_sequences(rows: _Rows[int], is_next: Callable[[int, int], bool], task: Task) -> _Rows[int]:
    """Return the `rows` whose values are consecutive. A value repeats where several columns share a day."""
    return {
        row_index: cells
        for row_index, cells in rows.items()
        if len(set(cells.values())) >= min(2, task.days)
        and all(current == previous or is_next(previous, current) for previous, current in pairwise(cells.values()))
    }


def _resolve_sequences(
    table: Table, rows: _Rows[int], task: Task, find_offsets: Callable[[list[int], Task], list[int]]
) -> list[Header]:
    """Use the first row that spans the horizon, with its copies. Failing that, concatenate all `rows`."""
    for group in (*({index: cells} for index, cells in rows.items()), rows):
        sequence: list[int] = []
        positions: _Rows[int] = {}
        for row_index, cells in group.items():
            for column_index, value in cells.items():
                sequence += [value] * (sequence[-1:] != [value])
                positions.setdefault(row_index, {})[column_index] = len(sequence) - 1
        if not (offsets := find_offsets(sequence, task)):
            continue
        first_index, ambiguity = min(positions), None
        if len(offsets) > 1:
            cause = f"{task.start} could be day {sequence[offsets[0]]} or day {sequence[offsets[1]]}"
            ambiguity = f"{table.locate_row(first_index)}: {cause}; write the dates as YYYY-MM-DD"
        if len(group) == 1:
            positions = {
                index: positions[first_index]
                for index, cells in rows.items()
                if index >= first_index and cells == rows[first_index] and _is_copy(table, index, first_index, cells)
            }
        start = task.start - dt.timedelta(days=offsets[0])
        return [
            Header(row_index, {index: start + dt.timedelta(days=day) for index, day in days.items()}, ambiguity)
            for row_index, days in positions.items()
        ]
    return []


def _is_copy(table: Table, row_index: int, header_index: int, cells: dict[int, int]) -> bool:
    """Numbered shifts or totals can equal day numbers, so numbers repeat a header only with the same label."""
    row, header = table.rows[row_index], table.rows[header_index]
    return row == header or not row[min(cells)].isdecimal()


def _find_number_offsets(numbers: list[int], task: Task) -> list[int]:
    """Return each index at which the horizon can start, if `numbers` are days of the month or count from 0 or 1."""
    if len(numbers) < task.days:
        return []
    month_days = [date.day for date in task.dates]
    offsets = [
        index
        for index, number in enumerate(numbers)
        if number == task.start.day and numbers[index : index + task.days] == month_days
    ]
    is_whole_month = numbers == list(range(1, calendar.monthrange(task.start.year, task.start.month)[1] + 1))
    is_ordinal = numbers[0] in (0, 1) and numbers == list(range(numbers[0], numbers[0] + len(numbers)))
    if is_ordinal and not (offsets and is_whole_month):
        offsets.insert(0, 0)
    return list(dict.fromkeys(offsets))


def _find_weekday_offsets(weekdays: list[int], task: Task) -> list[int]:
    """The horizon starts at the first occurrence of its weekday."""
    offset = (task.start.weekday() - weekdays[0]) % 7 if weekdays else 0
    return [offset] if weekdays[offset : offset + task.days] == [date.weekday() for date in task.dates] else []
