"""Split a file into episodes. JSON Lines is read in constant memory."""

import json
from collections.abc import Iterator
from io import BufferedReader, FileIO
from pathlib import Path

from ..core.errors import InputError
from ..core.limits import MAX_EPISODE_BYTES, MAX_FILE_BYTES
from .files import prefix_errors

_BLANK_BYTES = b" \t\r\n\xef\xbb\xbf"  # whitespace and the UTF-8 byte-order mark
_BUFFER_BYTES = 2**16  # with the default size, nearly every month-long episode needs a system call


def read_episodes(path: Path) -> Iterator[object]:
    """Yield each episode in the file `path`, without validating it.

    JSON Lines yields the bytes of each line. A single JSON document, which is an episode or a list of them, yields
    parsed values. An invalid list is an InputError even if some lines would parse, because their mean would mislead.
    """
    with prefix_errors(path), BufferedReader(path.open("rb", buffering=0), _BUFFER_BYTES) as file:
        if file.peek().lstrip(b"\xff\xfe\0")[:2] in (b"{\0", b"[\0"):
            raise InputError("this is not UTF-8 text; save the file as UTF-8")
        first_line = file.peek().lstrip(_BLANK_BYTES).partition(b"\n")[0].rstrip()
        if file.seekable() and (first_line.startswith(b"[") or first_line == b"{"):
            try:
                document = json.loads(file.read(MAX_FILE_BYTES))
            except (ValueError, RecursionError) as error:
                cause = (
                    f"larger than the limit of {MAX_FILE_BYTES // 2**20} MiB" if file.peek() else f"not JSON ({error})"
                )
                if _is_list_of_lines(file):
                    raise InputError(f"as one list it is {cause}; write one episode a line, with no commas") from None
            else:
                if not file.peek():
                    yield from document if isinstance(document, list) else [document]
                    return
            file.seek(0)
        yield from (line for line in _read_lines(file) if line.strip(_BLANK_BYTES) or len(line) > MAX_EPISODE_BYTES)


def _is_list_of_lines(file: BufferedReader[FileIO]) -> bool:
    """Whether `file` begins as a JSON list with one episode on each line."""
    file.seek(0)
    first, second = (file.readline(MAX_EPISODE_BYTES).strip(_BLANK_BYTES) for _ in range(2))
    return first.startswith(b"[") and (first if len(first) > 1 else second).endswith(b"},")


def _read_lines(file: BufferedReader[FileIO]) -> Iterator[bytes]:
    """An oversized line is truncated just above MAX_EPISODE_BYTES, so that the verifier still rejects it."""
    while line := file.readline(MAX_EPISODE_BYTES + 2):
        remainder = line
        while remainder and not remainder.endswith(b"\n"):
            remainder = file.readline(2**20)
        yield line.rstrip(b"\r\n")
