"""Encode rows of cells as CSV or as a workbook, so that a spreadsheet application keeps text as text."""

import calendar
import csv
import datetime as dt
import io
import re
from collections.abc import Collection, Mapping, Sequence

type Cell = str | float | dt.date | None
type Rows = Sequence[Sequence[Cell]]

_MONTH = "|".join(name[:3] for name in calendar.month_abbr if name)
# A spreadsheet may convert text that starts with anything but a letter, and also TRUE, FALSE and `Jan 4`.
_CONVERTIBLE_TEXT = re.compile(rf"[^\w']|[\d_]|(true|false)$|({_MONTH})[a-z]*\W*\d", re.IGNORECASE)


def encode_csv(rows: Rows, ids: Collection[str]) -> bytes:
    """Return `rows` as CSV, with a byte-order mark because Excel otherwise assumes a legacy encoding.

    Text that a spreadsheet would convert gets a leading apostrophe, which the table reader removes. It gets more
    than one if the result would be among `ids`.
    """
    texts = {cell for row in rows for cell in row if isinstance(cell, str)}
    escaped: dict[Cell, str] = {text: _add_apostrophes(text, ids) for text in texts if _CONVERTIBLE_TEXT.match(text)}
    output = io.StringIO()
    # All text is quoted, because a spreadsheet may also split cells at semicolons.
    csv.writer(output, quoting=csv.QUOTE_STRINGS).writerows([escaped.get(cell, cell) for cell in row] for row in rows)
    return output.getvalue().encode("utf-8-sig")


def encode_workbook(sheets: Mapping[str, Rows], ids: Collection[str] = ()) -> bytes:
    """Return an .xlsx file with a worksheet for each of `sheets`, whose first row is its header.

    `ids` are as in `encode_csv`.
    """
    import xlsxwriter  # only workbooks need it

    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"in_memory": True}) as workbook:
        formats = {
            (number_format, is_header): workbook.add_format({"num_format": number_format, "bold": is_header})
            for number_format in ("@", "General", "ddd yyyy-mm-dd")
            for is_header in (False, True)
        }
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            widths: dict[int, int] = {}
            for row_index, row in enumerate(rows):
                for column_index, cell in enumerate(row):
                    is_header = row_index == 0
                    if isinstance(cell, str):
                        # XlsxWriter would write `<r>...</r>` as XML.
                        text = _add_apostrophes(cell, ids) if cell.startswith("<r>") else cell
                        sheet.write_string(row_index, column_index, text, formats["@", is_header])
                    elif isinstance(cell, dt.date):
                        sheet.write_datetime(row_index, column_index, cell, formats["ddd yyyy-mm-dd", is_header])
                    elif cell is not None:
                        sheet.write_number(row_index, column_index, cell, formats["General", is_header])
                    widths[column_index] = max(widths.get(column_index, 0), len(str(cell)))
            for column_index, width in widths.items():
                sheet.set_column(column_index, column_index, min(width + 6, 90))
            sheet.freeze_panes(1, 1)
    return output.getvalue()


def _add_apostrophes(text: str, ids: Collection[str]) -> str:
    escaped = f"'{text}"
    while escaped in ids:
        escaped = f"'{escaped}"
    return escaped
