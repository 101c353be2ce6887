"""Command output. Results go to standard output or a file, and everything else goes to standard error."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import msgspec

from ..core.atomic_write import write_atomically
from ..core.errors import InputError
from ..parsing.names import CONTROL_CHARACTER
from ..reports.terminal import escape_controls
from .interrupts import is_interrupted


def print_result(value: object, lines: Iterable[str], as_json: bool) -> None:
    """Print `value` as JSON if `as_json` is set. Otherwise print `lines`, with control characters escaped."""
    if as_json:
        print_json(value)
    else:
        sys.stdout.write("".join(f"{escape_controls(line)}\n" for line in lines))


def print_json(value: object) -> None:
    """Print `value` as one line of JSON, with an escape for each character that could control a terminal."""
    text = msgspec.json.encode(value).decode()
    escaped = CONTROL_CHARACTER.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
    sys.stdout.buffer.write(escaped.encode() + b"\n")


def print_to_stderr(message: str) -> None:
    """Print `message` to standard error, with control characters other than line feeds escaped."""
    if is_interrupted():  # a library discarded the first KeyboardInterrupt
        raise KeyboardInterrupt
    print(*map(escape_controls, message.split("\n")), sep="\n", file=sys.stderr, flush=True)


@contextmanager
def convert_write_errors(path: Path) -> Iterator[None]:
    """Convert an OSError, other than a broken pipe, to an InputError that names `path`."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"{path}: {(error.strerror or str(error)).lower()}") from None


@contextmanager
def open_output_file(path: Path, signature: bytes = b"") -> Iterator[BinaryIO]:
    """Open `path` for an atomic write or, if it is a device or a pipe, for a direct one.

    A non-empty file is replaced only if it starts with `signature`, in any letter case, so that a misplaced argument
    cannot overwrite an episode file with a report.
    """
    with convert_write_errors(path):
        is_stream = (
            path.parent == Path("/dev") or path.parts[1:3] in (("dev", "fd"), ("proc", "self")) or path.is_fifo()
        )
        if signature and not is_stream and path.is_file():
            with path.open("rb") as existing_file:
                if existing_file.read(len(signature)).lower() not in (b"", signature.lower()):
                    raise InputError(f"{path} exists in a different format; choose another path, or delete it first")
        with path.open("ab") if is_stream else write_atomically(path.resolve()) as file:
            yield file


def write_json_file(path: Path, value: object) -> None:
    """Write `value` to `path` as indented JSON. An existing file is replaced only if it holds a JSON object."""
    if path.suffix.lower() in (".csv", ".tsv", ".xlsx"):
        raise InputError(f"{path}: this file will hold JSON, so its name must not end in {path.suffix}")
    with open_output_file(path, b"{") as file:
        file.write(msgspec.json.format(msgspec.json.encode(value)) + b"\n")


def require_distinct_paths(input_paths: Iterable[Path], output_paths: Iterable[Path]) -> None:
    """Raise an InputError if one of `output_paths` is the same file as an input or another output."""
    used_paths = list(input_paths)
    for path in output_paths:
        for other in used_paths:
            if path.resolve() == other.resolve() or (path.exists() and other.exists() and path.samefile(other)):
                raise InputError(f"{path}: this would overwrite {other}; choose another output path")
        used_paths.append(path)
