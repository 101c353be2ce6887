"""Convert tables to a roster: select each table's best-fitting layout, and combine the sheets of a workbook."""

import datetime as dt
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from ...core.errors import InputError, describe_unknown, quote_value
from ...world.roster import Roster
from ...world.score import Finding
from ...world.task import Task
from .assignment_list import ListReader
from .cells import Table, parse_csv
from .dates import DateParser
from .headers import find_headers
from .layout_result import LayoutResult
from .matrix import MatrixReader
from .vocabulary import Vocabulary

_MAX_MESSAGES = 100  # findings, and likewise warnings, for one table
_FINDING_CODES = {"worker": "unknown_staff", "shift": "unknown_shift"}


@dataclass
class Diagnostics:
    """Messages about a roster table, with positions that the roster itself does not retain."""

    findings: list[Finding] = field(default_factory=list)  # unknown workers and shifts
    warnings: list[str] = field(default_factory=list)  # skipped rows, dates and sheets


def parse_csv_roster(text: str, task: Task, diagnostics: Diagnostics | None = None) -> Roster:
    """Parse the CSV `text` as a roster for `task`. Unknown ids remain in it, and are also added to `diagnostics`."""
    vocabulary = Vocabulary(task)
    result = select_layout(parse_csv(text), vocabulary, DateParser(task))
    return build_roster([result] if result else [], task, vocabulary, diagnostics or Diagnostics())


def parse_sheet_roster(sheets: Sequence[Table], task: Task, diagnostics: Diagnostics) -> Roster:
    """Combine `sheets` into a roster for `task`, and add messages to `diagnostics`.

    The sheets may partition the roster by dates or by workers, or repeat it in another layout.
    """
    vocabulary, parser = Vocabulary(task), DateParser(task)
    results = [result for sheet in sheets if (result := select_layout([sheet], vocabulary, parser))]
    results = [result for result in results if _is_roster_sheet(result)] or results[:1]
    sheet_names = {result.table.sheet_name for result in results}
    diagnostics.warnings += [
        f"skipped sheet {quote_value(sheet.sheet_name)}, which has no shift of the task within the horizon"
        for sheet in sheets
        if sheet.rows and sheet.sheet_name not in sheet_names
    ]
    return build_roster(list(drop_duplicate_sheets(results)), task, vocabulary, diagnostics)


def _is_roster_sheet(result: LayoutResult) -> bool:
    """A sheet of hours or availability also has days and names, but no shift of the task."""
    if result.assignments:
        return any(("shift", assignment.shift) not in result.unknown_ids for assignment in result.assignments)
    return result.has_unread_ids


def select_layout(tables: Sequence[Table], vocabulary: Vocabulary, parser: DateParser) -> LayoutResult | None:
    """Return the best-fitting layout of `tables`, which are one worksheet, or one CSV file under each delimiter."""
    results = (result for table in tables for result in _read_layouts(table, vocabulary, parser))
    best = max(results, key=LayoutResult.get_rank, default=None)
    # Without a known assignment, the delimiter is undetermined, so a syntax error under any of them is reported.
    for table in [best.table] if best and best.known_count else tables:
        if table.syntax_error:
            raise InputError(table.add_sheet_name(table.syntax_error))
    return best


def _read_layouts(table: Table, vocabulary: Vocabulary, parser: DateParser) -> Iterator[LayoutResult]:
    if not table.rows or len(table.rows[0]) < 2:
        return
    for oriented in (table, table.swap_axes()):
        if headers := find_headers(oriented, vocabulary, parser):
            for label_kind in vocabulary.ids:
                yield MatrixReader(oriented, label_kind, vocabulary, parser.horizon).read_table(headers)
    if result := ListReader(table, vocabulary, parser).read_table():
        yield result


def drop_duplicate_sheets(results: list[LayoutResult]) -> Iterator[LayoutResult]:
    """Sheets that differ and schedule the same worker on the same date are an error, because one may be a draft."""
    results_by_key: dict[tuple[dt.date, str], LayoutResult] = {}
    for result in results:
        keys = [(date, worker) for date, _, worker in result.assignments]
        shared_key = next((key for key in keys if key in results_by_key), None)
        if shared_key is None:
            yield result
            results_by_key |= dict.fromkeys(keys, result)
        elif result.error:
            raise InputError(result.error)
        elif Counter(result.assignments) != Counter((earlier := results_by_key[shared_key]).assignments):
            first, second = (table.sheet_name or table.file_name for table in (earlier.table, result.table))
            raise InputError(
                f"the sheets {quote_value(first)} and {quote_value(second)} differ,"
                f" and both schedule {quote_value(shared_key[1])} on {shared_key[0]}; hide or delete one of them"
            )


def build_roster(results: list[LayoutResult], task: Task, vocabulary: Vocabulary, diagnostics: Diagnostics) -> Roster:
    """Merge `results` into a roster for `task`, and add messages to `diagnostics`. Raise the first recorded error."""
    _require_assignments(results, task)
    dates = sorted({date for result in results for date in result.dates})
    days: dict[dt.date, dict[str, list[str]]] = {date: {} for date in dates}
    for result in results:
        for date, shift, worker in result.assignments:
            days[date].setdefault(shift, []).append(worker)
        _collect_diagnostics(result, vocabulary, diagnostics)
    return {date.isoformat(): shifts for date, shifts in days.items()}


def _require_assignments(results: list[LayoutResult], task: Task) -> None:
    horizon = f"{task.dates[0]} to {task.dates[-1]}"
    if not results:
        raise InputError(
            f"no row names the days: a table needs the dates {horizon} or day numbers, in a row or in a column"
        )
    for result in results:
        if result.error:
            raise InputError(result.error)
    # A roster without assignments is accepted only if every date has an explicit day off.
    if any(result.assignments or len(result.absence_dates) == task.days for result in results):
        return
    if ignored_dates := sorted(date for result in results for date in result.ignored_dates):
        cause = f"the dates {ignored_dates[0]} to {ignored_dates[-1]} are outside it"
    else:
        cause = (
            f"expected staff by days with shifts ({', '.join(shift.id for shift in task.shifts)}) in the cells, "
            "shifts by days with names in the cells, or the columns date, staff and shift"
        )
    raise InputError(f"no assignment was found for the horizon, {horizon}: {cause}")


def _collect_diagnostics(result: LayoutResult, vocabulary: Vocabulary, diagnostics: Diagnostics) -> None:
    table = result.table
    for (kind, text), position in islice(result.unknown_ids.items(), _MAX_MESSAGES):
        message = f"{table.locate_cell(*position)}: {describe_unknown(kind, text, vocabulary.ids[kind])}"
        diagnostics.findings.append(Finding(_FINDING_CODES[kind], message, 1.0))
    diagnostics.warnings += [
        f"{table.locate_row(row_index)}: skipped {quote_value(label)}; it is a note, or has no shift within the horizon"
        for row_index, label in islice(result.skipped_labels.items(), _MAX_MESSAGES)
    ]
    if dates := sorted(result.ignored_dates):
        date_range = str(dates[0]) if len(dates) == 1 else f"{len(dates)} dates from {dates[0]} to {dates[-1]}"
        diagnostics.warnings.append(table.add_sheet_name(f"ignored {date_range}, outside the horizon"))
