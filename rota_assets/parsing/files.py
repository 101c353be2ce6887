"""Read a user's file as bytes, text or JSON, within a size limit."""

import io
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..core.errors import InputError, quote_value
from ..core.limits import MAX_FILE_BYTES
from .conversion import find_duplicate

ZIP_SIGNATURE = b"PK\x03\x04"
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"


@contextmanager
def prefix_errors(path: Path | str) -> Iterator[None]:
    """Convert I/O, decoding and validation errors in the block to an InputError that begins with `path`."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {(error.strerror or str(error)).lower()}") from None
    except UnicodeDecodeError as error:
        line_number = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}: line {line_number} is not UTF-8 text; save the file as UTF-8") from None
    except RecursionError:
        raise InputError(f"{path}: nested too deeply") from None
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None


def read_text(path: Path, max_bytes: int = MAX_FILE_BYTES) -> str:
    """Read the file `path` as `decode_text` does. Raise an InputError if it is larger than `max_bytes`."""
    return decode_text(read_bytes(path, max_bytes))


def read_bytes(path: Path, max_bytes: int = MAX_FILE_BYTES) -> bytes:
    """Read the file `path`. Raise an InputError if it is larger than `max_bytes`."""
    with path.open("rb") as file:
        data = file.read(max_bytes + 1)
    if len(data) > max_bytes:
        raise InputError(f"larger than the limit of {max_bytes // 2**20} MiB")
    return data


def decode_text(data: bytes) -> str:
    """Decode `data` as UTF-8 with an optional byte-order mark, and with universal newlines."""
    if data.startswith(ZIP_SIGNATURE):
        raise InputError(
            "a workbook or ZIP archive, where text is expected; only a roster or a ward may be an .xlsx file"
        )
    if data.startswith(_OLE_SIGNATURE):
        raise InputError("an .xls or password-protected workbook; save it as .xlsx without a password, or as CSV")
    return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read()


def parse_json(text: str, parse_int: Callable[[str], object] = int) -> object:
    """Parse `text` as `json.loads` does with `parse_int`, but raise an InputError for a duplicate key."""
    try:
        return json.loads(text, object_pairs_hook=_build_object, parse_int=parse_int)
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}, column {error.colno}: not JSON ({error.msg})") from None


def _build_object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    if len(fields := dict(pairs)) < len(pairs):
        raise InputError(f"duplicate key {quote_value(find_duplicate([key for key, _ in pairs]))} in one object")
    return fields
