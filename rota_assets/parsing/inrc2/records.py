"""Read an INRC-II text file one line at a time."""

import re
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from ...core.errors import InputError, quote_value
from ..names import NameIndex


class Record(NamedTuple):
    """The values on one non-empty line. Parentheses, commas and equals signs separate values, as spaces do."""

    line_number: int
    values: list[str]

    def build_error(self, cause: str) -> InputError:
        """Return an error that gives the line number and `cause`."""
        return InputError(f"line {self.line_number}: {cause}")

    def require_length(self, value_count: int, description: str) -> None:
        """Raise an InputError unless the line has `value_count` values, which `description` lists."""
        if len(self.values) != value_count:
            raise self.build_error(f"expected {value_count} values ({description}), but found {len(self.values)}")

    def parse_integer(self, index: int, maximum: int) -> int:
        """Return the value at `index` as an integer from 0 to `maximum`."""
        text = self.values[index] if index < len(self.values) else ""
        if not re.fullmatch(r"[0-9]{1,10}", text) or int(text) > maximum:
            raise self.build_error(f"expected an integer from 0 to {maximum}, but found {quote_value(text)}")
        return int(text)

    def resolve_name(self, index: int, names: NameIndex) -> str:
        """Return the member of `names` that the value at `index` refers to."""
        return names.require_name(self.values[index], f"line {self.line_number}")

    def resolve_list(self, index: int, names: NameIndex) -> tuple[str, ...]:
        """Return the members of `names` that follow their count, which is the value at `index`."""
        item_count = self.parse_integer(index, 10**6)
        self.require_length(index + 1 + item_count, f"the last {item_count} are the listed names")
        indexes = range(index + 1, len(self.values))
        return tuple(dict.fromkeys(self.resolve_name(item_index, names) for item_index in indexes))


class RecordReader:
    """Returns the records of `text` in order."""

    def __init__(self, text: str) -> None:
        lines = enumerate(text.split("\n"), 1)
        records = (Record(number, re.findall(r"[^\s(),=]+", line)) for number, line in lines)
        self._records = deque(record for record in records if record.values)
        self._last_line_number = self._records[-1].line_number if self._records else 1

    def read_record(self, description: str) -> Record:
        """Return the next record. At the end of the file, raise an InputError that `description` is missing."""
        if not self._records:
            raise InputError(f"line {self._last_line_number}: the file ends, but {description} must follow")
        return self._records.popleft()

    def read_header(self, keyword: str) -> Record:
        """Return the next record, which must start with `keyword`."""
        record = self.read_record(keyword)
        if record.values[0].upper() != keyword:
            raise record.build_error(f"expected {keyword}, but found {quote_value(record.values[0])}")
        return record

    def read_section(self, keyword: str, maximum: int) -> list[Record]:
        """Return the records that follow the header `keyword = count`, where the count is at most `maximum`."""
        record_count = self.read_header(keyword).parse_integer(1, maximum)
        return [self.read_record(f"entry {index + 1} of {record_count} in {keyword}") for index in range(record_count)]

    def read_until(self, keyword: str | None = None) -> Iterator[Record]:
        """Yield the records before the header `keyword`, or before the end of the file."""
        while self._records and self._records[0].values[0].upper() != keyword:
            yield self._records.popleft()

    def require_end(self, keyword: str) -> None:
        """Raise an InputError if a record follows the last section, whose header is `keyword`."""
        for record in self.read_until():
            raise record.build_error(f"more entries than the count of {keyword}")
