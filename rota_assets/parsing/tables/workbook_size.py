"""Enforce the limits on a workbook before calamine loads it.

calamine allocates the whole rectangle around a sheet's values and copies a shared string into each cell that uses it,
so a file of a few kilobytes can exhaust memory, which aborts the process.
"""

import io
import re
import zipfile
from functools import cache, reduce
from xml.parsers import expat

from ...core.errors import InputError
from ...core.limits import MAX_WORKBOOK_BYTES
from .cells import check_cell_count

_CELL_REFERENCE = re.compile(r"([A-Za-z]{1,7})(\d{1,10})")


def check_workbook_size(data: bytes) -> None:
    """Raise an InputError if the file content `data` is not a workbook, or exceeds a limit on bytes or cells."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        if not any(member.filename.lower().endswith("workbook.xml") for member in members):
            raise InputError("a ZIP archive, but not an .xlsx workbook; save the roster as .xlsx or CSV")
        _check_byte_count(sum(member.file_size for member in members))
        scanner = _SizeScanner()
        # Shared strings come first, because cells refer to them.
        for member in sorted(members, key=lambda member: "sharedstrings" not in member.filename.lower()):
            with archive.open(member) as stream:
                content = stream.read(member.file_size + 1)  # fails its CRC check if `file_size` is understated
            if re.match(rb"(\xef\xbb\xbf)?\s*<", content) and re.search(rb"[<:](sheetData|sst)\b", content):
                scanner.scan_part(content)


def _check_byte_count(byte_count: int) -> None:
    if byte_count > MAX_WORKBOOK_BYTES:
        raise InputError(f"larger than the limit of {MAX_WORKBOOK_BYTES // 2**20} MiB when decompressed")


@cache
def _parse_column_number(letters: str) -> int:
    return reduce(lambda number, letter: number * 26 + ord(letter) - ord("A") + 1, letters.upper(), 0)


class _SizeScanner:
    """Sums, over all sheets, the rectangles from A1 to the last value, and the shared text that cells refer to."""

    def __init__(self) -> None:
        self._string_lengths: list[int] = []
        self._previous_cell_count = self._text_length = 0

    def scan_part(self, content: bytes) -> None:
        self._row_number = self._column_number = self._row_count = self._column_count = 0
        self._in_string_table = self._in_shared_cell = False
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.CharacterDataHandler = self._handle_element, self._handle_text
        parser.Parse(content, True)
        self._previous_cell_count += self._row_count * self._column_count

    def _handle_element(self, name: str, attributes: dict[str, str]) -> None:
        # A row or cell without the attribute `r` follows the previous one.
        match name.rpartition(":")[2]:
            case "c":
                self._in_shared_cell = attributes.get("t") == "s"
                if "r" not in attributes:
                    self._column_number += 1
                elif reference := _CELL_REFERENCE.fullmatch(attributes["r"]):
                    self._column_number, self._row_number = _parse_column_number(reference[1]), int(reference[2])
                else:
                    raise expat.ExpatError("invalid cell reference")
            case "v" | "is" if self._row_number > self._row_count or self._column_number > self._column_count:
                self._row_count = max(self._row_count, self._row_number)
                self._column_count = max(self._column_count, self._column_number)
                check_cell_count(self._previous_cell_count + self._row_count * self._column_count)
            case "row":
                self._row_number, self._column_number = int(attributes.get("r", self._row_number + 1)), 0
            case "si":
                self._in_string_table = True
                self._string_lengths.append(0)

    def _handle_text(self, text: str) -> None:
        if self._in_string_table:
            self._string_lengths[-1] += len(text)
        elif self._in_shared_cell and text.isdecimal() and int(text) < len(self._string_lengths):
            self._text_length += self._string_lengths[int(text)]
            _check_byte_count(self._text_length)
