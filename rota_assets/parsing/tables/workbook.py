"""Read the visible worksheets of an `.xlsx` workbook as tables of text."""

import datetime as dt
import io
import zipfile
import zlib
from collections.abc import Iterable
from contextlib import suppress
from itertools import product
from xml.parsers import expat

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from ...core.errors import InputError
from .cells import Position, Table, check_cell_count
from .workbook_size import check_workbook_size


def parse_workbook(data: bytes) -> list[Table]:
    """Return a table for each visible worksheet of the file content `data`, or raise an InputError."""
    try:
        check_workbook_size(data)
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
            return [
                _read_sheet(workbook.get_sheet_by_name(sheet.name, load_merged_cells=True))
                for sheet in workbook.sheets_metadata
                if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
            ]
    # zipfile raises RuntimeError for an encrypted member or an unsupported compression method.
    except (CalamineError, zipfile.BadZipFile, zlib.error, expat.ExpatError, EOFError, RuntimeError) as error:
        raise InputError(f"not a readable .xlsx workbook ({error}); save it again as .xlsx or CSV") from None


def _read_sheet(sheet: CalamineSheet) -> Table:
    values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = [[_format_value(value) for value in row] for row in values]
    return Table(rows, sheet.name, _fill_merged_ranges(rows, sheet.merged_cell_ranges))


def _format_value(value: object) -> str:
    match value:
        case str():
            return value.strip()
        case float() if value.is_integer():
            return str(int(value))  # a staff number or a day number
        case dt.datetime():
            return _round_to_second(value).isoformat(" ").removesuffix(" 00:00:00")
        case dt.time():
            return _round_to_second(dt.datetime.combine(dt.date.min, value)).time().isoformat()
        case dt.timedelta():
            hours, minutes = divmod(round(value.total_seconds() / 60), 60)
            return f"{hours}:{minutes:02}"
        case CellError():
            return value.value  # such as #REF!, which must not be read as an empty cell
    return str(value)


def _round_to_second(value: dt.datetime) -> dt.datetime:
    """A workbook stores a time as a fraction of a day, so 07:00 may be read as 06:59:59.999."""
    with suppress(OverflowError):
        value += dt.timedelta(milliseconds=500)
    return value.replace(microsecond=0)


def _fill_merged_ranges(rows: list[list[str]], ranges: Iterable[tuple[Position, Position]]) -> dict[Position, Position]:
    """Copy each range's value to all its cells, and return the top-left position of each of them."""
    origins: dict[Position, Position] = {}
    cell_count = 0
    for origin, (bottom, right) in ranges:
        top, left = origin
        if top >= len(rows) or left >= len(rows[top]) or not rows[top][left]:
            continue
        row_indexes, column_indexes = range(top, min(bottom + 1, len(rows))), range(left, min(right + 1, len(rows[0])))
        cell_count += len(row_indexes) * len(column_indexes)
        check_cell_count(cell_count)
        for row_index, column_index in product(row_indexes, column_indexes):
            rows[row_index][column_index] = rows[top][left]
            origins[row_index, column_index] = origin
    return origins
