"""The output file of `rota eval`. Each line is an episode that names its run, so the file alone suffices to resume."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import msgspec
from filelock import FileLock, Timeout
from msgspec import Struct

from ..core.errors import InputError, quote_value

_LINE_PREFIX = b'{"run":{"pin":'


class RunSettings(Struct, frozen=True, omit_defaults=True):
    """The settings that affect scores. All episodes of one file have the same values."""

    pin: str
    model: str
    single_turn: bool = False
    max_tokens: int | None = None
    temperature: float | None = None
    extra_body: dict[str, Any] | None = None


class Rollout(NamedTuple):
    """One of the episodes to play on a task. `number` starts at 1."""

    task_id: str
    number: int


class _LineHeader(Struct):
    run: RunSettings
    rollout: int
    task: str


class RolloutFile:
    """An output file that is open for appending. `open_rollout_file` creates instances.

    Attributes
    ----------
    completed
        The rollouts that are in the file.
    """

    def __init__(self, path: Path, file: BinaryIO, settings: RunSettings) -> None:
        self._path, self._file, self.settings = path, file, settings
        self.completed: set[Rollout] = set()
        file.seek(0)
        for line_number, line in enumerate(file, 1):
            if line.strip():
                self._read_line(line, line_number)

    def append_episode(self, rollout: Rollout, episode: dict[str, Any]) -> None:
        """Append `episode`, which is in JSON values, as `rollout`, and flush it to disk."""
        header = msgspec.to_builtins(_LineHeader(self.settings, rollout.number, rollout.task_id))
        # Unlike msgspec, json encodes the lone surrogates and large integers that a model's answer may contain.
        self._file.write(json.dumps(header | episode, separators=(",", ":")).encode() + b"\n")
        self._file.flush()
        os.fsync(self._file.fileno())
        self.completed.add(rollout)

    def _read_line(self, line: bytes, line_number: int) -> None:
        location, is_terminated = f"{self._path}, line {line_number}", line.endswith(b"\n")
        try:
            header = msgspec.convert(json.loads(line), _LineHeader)
        except ValueError, RecursionError:
            if is_terminated or not _LINE_PREFIX.startswith(line[: len(_LINE_PREFIX)]):
                raise InputError(f"{location}: not an episode that `rota eval` wrote; choose another --out") from None
            self._file.truncate(self._file.tell() - len(line))  # a crash interrupted the last append
            return
        for name, value in msgspec.structs.asdict(self.settings).items():
            if (recorded_value := getattr(header.run, name)) != value:
                raise InputError(
                    f"{location}: the episode was played with {name} {quote_value(recorded_value)}, "
                    f"not {quote_value(value)}; use the same settings, or choose another --out"
                )
        if not is_terminated:
            self._file.write(b"\n")
        self.completed.add(Rollout(header.task, header.rollout))


@contextmanager
def open_rollout_file(path: Path, settings: RunSettings) -> Iterator[RolloutFile]:
    """Lock `path`, create it if necessary, and remove a truncated last line.

    Raises
    ------
    InputError
        If another process has the lock, or the file has a line that was not written with `settings`.
    """
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: episodes must be written to a regular file")
    resolved_path = path.resolve()
    try:
        lock = FileLock(resolved_path.with_name(f".{resolved_path.name}.lock")).acquire(timeout=0)
    except Timeout:
        raise InputError(f"{path}: another `rota eval` is writing to this file") from None
    with lock, resolved_path.open("a+b") as file:
        yield RolloutFile(path, file, settings)
