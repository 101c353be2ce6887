"""Read a table that has a header and one record in each row, such as the staff or the leave."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

from ...core.errors import InputError, quote_value
from ..conversion import convert_input
from ..names import normalize_case
from ..tables.cells import Table
from ..tables.vocabulary import is_annotation, is_placeholder, is_total
from .sources import Source

_MAX_TITLE_ROWS = 20
# Words that do not change the meaning of a heading, as in `Pay per hour (GBP)` or `Date (dd/mm/yyyy)`.
_FILLER = re.compile(r"\b(a|an|the|of|per|each|in|is|optional|gbp|eur|usd|chf|hh|mm|dd|yy|yyyy|y/n|yes/no)\b")
_FOOTER = re.compile(r"[#*]|(notes?|source|key)\s*:|(exported|printed|generated|created|updated|page)\s", re.IGNORECASE)


class Column(NamedTuple):
    """A column that a table may have.

    Parameters
    ----------
    key
        Identifies the column in a record. It is the task's field name, if the column has one.
    heading
        The documented heading.
    synonyms
        A regular expression for the other headings, as `normalize_heading` returns them.
    is_required
        Whether the header must have the column.
    is_repeatable
        Whether the header may have it more than once.
    """

    key: str
    heading: str
    synonyms: str = ""
    is_required: bool = False
    is_repeatable: bool = False


def normalize_heading(text: str) -> str:
    """Return the letters, digits and percent signs of `text` in lower case, without filler words."""
    words = normalize_case(text).replace("_", " ")
    return re.sub(r"[^\w%]", "", _FILLER.sub("", words)) or re.sub(r"\W", "", words)


def build_matcher(columns: Sequence[Column]) -> Callable[[str], Column | None]:
    """Return a function that finds the member of `columns` that a heading names. Earlier columns take precedence."""
    headings = {normalize_heading(column.heading): column for column in reversed(columns)}

    @cache
    def find_column(text: str) -> Column | None:
        if len(text) > 200 or not (heading := normalize_heading(text)):
            return None
        matches = (column for column in columns if column.synonyms and re.fullmatch(column.synonyms, heading))
        return headings.get(heading) or next(matches, None)

    return find_column


@dataclass(frozen=True, eq=False)
class Layout:
    """The header of `table`: its cell texts, and the column indexes of each `Column.key`."""

    table: Table
    titles: Sequence[str]
    indexes: dict[str, list[int]]
    columns: Sequence[Column]


class Record(NamedTuple):
    """One row below a header. Methods take a `Column.key`."""

    layout: Layout
    row_index: int

    def list_cells(self, key: str) -> list[tuple[str, str]]:
        """Return the heading and the text of each cell of the column `key` that is not empty or a dash."""
        row = self.layout.table.rows[self.row_index]
        indexes = self.layout.indexes.get(key, ())
        return [
            (self.layout.titles[index], row[index].replace("\xa0", " "))
            for index in indexes
            if not is_placeholder(row[index])
        ]

    def get_text(self, key: str) -> str:
        """Return the text in the column `key`, or "" if the cell is empty, a dash or absent."""
        return next((text for _, text in self.list_cells(key)), "")

    def get_heading(self, key: str) -> str:
        """Return the heading of the column `key` as the table has it, or else as it is documented."""
        if indexes := self.layout.indexes.get(key):
            return self.layout.titles[indexes[0]]
        return next(column.heading for column in self.layout.columns if column.key == key)

    def locate_cell(self, key: str = "") -> str:
        """Describe the cell in the column `key`, or the row if it has no such cell."""
        table, indexes = self.layout.table, self.layout.indexes.get(key)
        return table.locate_cell(self.row_index, indexes[0]) if indexes else table.locate_row(self.row_index)

    def build_error(self, key: str, cause: str) -> InputError:
        """Return an error that gives the position of the cell in the column `key`, and `cause`."""
        return InputError(f"{self.locate_cell(key)}: {cause}")

    def parse_optional[T](self, key: str, parse: Callable[[str], T]) -> T | None:
        """Return `parse` of the text in the column `key`, or None without text. An InputError gains the position."""
        try:
            return parse(text) if (text := self.get_text(key)) else None
        except InputError as error:
            raise self.build_error(key, str(error)) from None

    def parse_required[T](self, key: str, parse: Callable[[str], T]) -> T:
        """Like `parse_optional`, but raise an InputError if there is no text."""
        if (value := self.parse_optional(key, parse)) is None:
            raise self.build_error(key, f"expected a value for {quote_value(self.get_heading(key))}")
        return value

    def convert_fields[T](self, fields: dict[str, Any], target_type: type[T]) -> T:
        """Validate `fields`, which came from this row, as `target_type`. An InputError gains the position."""
        try:
            return convert_input(fields, target_type)
        except InputError as error:
            key = re.split(r"\W", str(error), maxsplit=1)[0]
            cause = str(error).partition(": ")[2] if key in self.layout.indexes else str(error)
            raise self.build_error(key, cause) from None


def read_records(
    source: Source, columns: Sequence[Column], warnings: list[str], *, is_header_optional: bool = False
) -> list[Record]:
    """Return the records of `source`, and add what is skipped to `warnings`.

    If `is_header_optional`, a table without a header has the required `columns`, in order.
    """
    find_column = build_matcher(columns)
    required = [column for column in columns if column.is_required]

    def rank_row(candidate: tuple[Table, int]) -> tuple[bool, int, int]:
        table, row_index = candidate
        found = {column for text in table.rows[row_index] if (column := find_column(text))}
        return found.issuperset(required), len(found), -row_index

    candidates = [(table, row_index) for table in source.tables for row_index in list_leading_rows(table)]
    table, header_index = max(candidates, key=rank_row)
    titles = table.rows[header_index]
    if is_header_optional and not rank_row((table, header_index))[0]:
        table, header_index = max(source.tables, key=_count_multi_cell_rows), -1
        margin = next(index for index, cells in enumerate(zip(*table.rows, strict=True)) if any(cells))
        table = _pad_table(table, margin + len(required))
        titles = [*[""] * margin, *(column.heading for column in required)]
        titles += [""] * (len(table.rows[0]) - len(titles))
    if table.syntax_error:
        raise InputError(table.add_sheet_name(table.syntax_error))

    layout = Layout(table, titles, _index_columns(table, header_index, titles, find_column), columns)
    if missing := [
        column for column in required or ([] if layout.indexes else columns) if column.key not in layout.indexes
    ]:
        expected = ", ".join(column.heading for column in columns[:12])
        cause = f"expected a header with the column {missing[0].heading!r}; the {source.kind} table has: {expected}"
        raise InputError(f"{table.locate_row(header_index)}: {cause}")
    warnings += [
        f"{table.locate_row(row_index)}: skipped, because it is above the header"
        for row_index in range(header_index)
        if len(set(table.rows[row_index]) - {""}) > 1
    ]
    row_indexes = list(_select_data_rows(layout, header_index, find_column, warnings))
    _check_record_lengths(layout, header_index, row_indexes)
    _check_unread_columns(layout, header_index, row_indexes, warnings)
    return [Record(layout, row_index) for row_index in row_indexes]


def list_leading_rows(table: Table) -> Iterator[int]:
    """Return the indexes of the rows of `table` that may be its header."""
    return islice((index for index, row in enumerate(table.rows) if any(row)), _MAX_TITLE_ROWS)


def _count_multi_cell_rows(table: Table) -> int:
    return sum(sum(map(bool, row)) > 1 for row in table.rows)


def _pad_table(table: Table, column_count: int) -> Table:
    return replace(table, rows=[[*row, *[""] * (column_count - len(row))] for row in table.rows])


def _index_columns(
    table: Table, header_index: int, titles: Sequence[str], find_column: Callable[[str], Column | None]
) -> dict[str, list[int]]:
    indexes: dict[str, list[int]] = {}
    for index, title in enumerate(titles):
        if column := find_column(title):
            earlier = indexes.setdefault(column.key, [])
            if earlier and not column.is_repeatable:
                cause = f"{quote_value(title)} and {quote_value(titles[earlier[0]])} both mean {column.heading!r}"
                raise InputError(f"{table.locate_cell(header_index, index)}: {cause}; rename or delete one")
            earlier.append(index)
    return indexes


def _select_data_rows(
    layout: Layout, header_index: int, find_column: Callable[[str], Column | None], warnings: list[str]
) -> Iterator[int]:
    """Yield the indexes of the rows below the header, other than empty rows, repeated headers, totals and footers."""
    table, header = layout.table, list(map(find_column, layout.titles))
    first_index, *_ = read_indexes = sorted(index for indexes in layout.indexes.values() for index in indexes)
    for row_index, row in enumerate(table.rows[header_index + 1 :], header_index + 1):
        texts = [text for text in row if not is_placeholder(text)]
        if not texts or (find_column(row[first_index]) and all(find_column(row[i]) == header[i] for i in read_indexes)):
            continue
        is_footer = (
            len(set(texts)) == 1
            and len(read_indexes) > 1
            and _FOOTER.match(next(filter(None, row[: first_index + 1]), ""))
        )
        if is_footer or (is_total(texts[0]) and is_annotation(texts[0]) and "total" in texts[0].lower()):
            warnings.append(f"{table.locate_row(row_index)}: skipped {quote_value(texts[0])}, as a total or a note")
        else:
            yield row_index


def _check_record_lengths(layout: Layout, header_index: int, row_indexes: list[int]) -> None:
    """An unquoted delimiter in a CSV cell, such as a decimal comma, would move the later cells to other columns."""
    table = layout.table
    if not table.row_lengths or not row_indexes:
        return
    header_length = table.row_lengths[header_index] if header_index >= 0 else max(layout.indexes.values())[0] + 1
    max_length = max(header_length, min(table.row_lengths[index] for index in row_indexes))
    for row_index in row_indexes:
        if any(table.rows[row_index][header_length:]) or table.row_lengths[row_index] > max_length:
            cause = f"more cells than the {header_length} columns; quote a cell that contains the delimiter"
            raise InputError(f"{table.locate_cell(row_index, header_length)}: {cause}")


def _check_unread_columns(layout: Layout, header_index: int, row_indexes: list[int], warnings: list[str]) -> None:
    """A column with values is an error if its heading resembles that of an absent column, and otherwise a warning."""
    table, read_indexes = layout.table, {index for indexes in layout.indexes.values() for index in indexes}
    absent = {
        normalize_heading(column.heading): column for column in layout.columns if column.key not in layout.indexes
    }
    for index, title in enumerate(layout.titles):
        row_index = next((row_index for row_index in row_indexes if table.rows[row_index][index]), None)
        if index in read_indexes or row_index is None:
            continue
        if not title:
            warnings.append(f"{table.locate_cell(row_index, index)}: skipped the column, because it has no heading")
            continue
        message = f"{table.locate_cell(header_index, index)}: unknown column {quote_value(title)}"
        for match in get_close_matches(normalize_heading(title[:100]), absent, n=1, cutoff=0.75):
            raise InputError(f"{message}; did you mean {absent[match].heading!r}? Rename or delete it")
        warnings.append(f"{message}, which is skipped")
