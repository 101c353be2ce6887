"""A table of text cells with their positions in the file, and the CSV parser that produces it."""

import csv
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from ...core.errors import InputError, quote_value
from ...core.limits import MAX_GRID_CELLS

type Position = tuple[int, int]  # row index and column index, from 0

_DELIMITERS = ",;\t|"


@dataclass(frozen=True)
class Table:
    """A CSV file or a worksheet. Methods take indexes into `rows`; the other fields keep the file's orientation."""

    rows: Sequence[Sequence[str]]  # all of one length
    sheet_name: str = ""
    merge_origins: Mapping[Position, Position] = field(default_factory=dict)  # each merged cell's top-left cell
    row_lengths: Sequence[int] = ()  # before padding; empty for a worksheet
    syntax_error: str | None = None  # applies only if this table's delimiter is the file's
    transposed: bool = False
    file_name: str = ""  # set if messages must distinguish several files

    def swap_axes(self) -> Table:
        """Return the transposed table."""
        return replace(self, rows=list(zip(*self.rows, strict=True)), transposed=not self.transposed)

    def get_merge_origin(self, row_index: int, column_index: int) -> Position | None:
        """Return the top-left position of the merged range at `row_index` and `column_index`, if there is one."""
        return self.merge_origins.get(self._get_file_position(row_index, column_index))

    def is_padding(self, row_index: int, column_index: int) -> bool:
        """Whether the CSV record ends before the cell at `row_index` and `column_index`."""
        file_row, file_column = self._get_file_position(row_index, column_index)
        return bool(self.row_lengths) and file_column >= self.row_lengths[file_row]

    def locate_cell(self, row_index: int, column_index: int) -> str:
        """Describe the file position of the cell at `row_index` and `column_index`, for a message."""
        position = self._get_file_position(row_index, column_index)
        file_row, file_column = self.merge_origins.get(position, position)
        return self.add_sheet_name(f"row {file_row + 1}, column {file_column + 1}")

    def locate_row(self, row_index: int) -> str:
        """Describe the row `row_index`, which is a column of the file if the table is transposed."""
        return self.add_sheet_name(f"{'column' if self.transposed else 'row'} {row_index + 1}")

    def add_sheet_name(self, location: str) -> str:
        """Prefix `location`, which may be empty, with the names of the file and the worksheet, if they are set."""
        sheet = f"sheet {quote_value(self.sheet_name)}" if self.sheet_name else ""
        return ": ".join(filter(None, [self.file_name, ", ".join(filter(None, [sheet, location]))]))

    def _get_file_position(self, row_index: int, column_index: int) -> Position:
        return (column_index, row_index) if self.transposed else (row_index, column_index)


def parse_csv(text: str) -> list[Table]:
    """Return a table for each delimiter in `text`. Cells may contain delimiters, so the caller selects by content."""
    delimiters = [delimiter for delimiter in _DELIMITERS if delimiter in text]
    return [_parse_records(text, delimiter) for delimiter in delimiters or ","]


def check_cell_count(cell_count: int) -> None:
    """Raise an InputError if `cell_count` exceeds MAX_GRID_CELLS."""
    if cell_count > MAX_GRID_CELLS:
        raise InputError(f"more than the limit of {MAX_GRID_CELLS:,} cells, counting the empty cells between values")


def _parse_records(text: str, delimiter: str) -> Table:
    # The appended empty line is the last record, unless an unclosed quote consumes it.
    reader = csv.reader(chain(io.StringIO(text, newline=""), ["\n"]), delimiter=delimiter, skipinitialspace=True)
    rows: list[list[str]] = []
    row_lengths: list[int] = []
    record: list[str] = []
    column_count, record_count, syntax_error = 0, 0, None
    try:
        for record_count, record in enumerate(reader, 1):
            cells = [cell.strip() for cell in record]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                column_count = max(column_count, len(cells))
                check_cell_count(record_count * column_count)
                skipped_count = record_count - 1 - len(rows)
                rows += [*([] for _ in range(skipped_count)), cells]
                row_lengths += [*[0] * skipped_count, len(record)]
        if record:
            syntax_error = f'row {record_count}, column {len(record)}: the opening quote (") is never closed'
    except csv.Error as error:
        syntax_error = f"row {record_count + 1}: {error}"
    for row in rows:
        row += [""] * (column_count - len(row))
    return Table(rows, row_lengths=row_lengths, syntax_error=syntax_error)
