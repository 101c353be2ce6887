"""Append episodes to a JSON Lines file, so that a crash loses none and several processes can share it."""

import os
from contextlib import suppress
from pathlib import Path
from secrets import token_hex

import msgspec
from filelock import FileLock, Timeout

from ..core.atomic_write import write_atomically
from ..core.errors import InputError
from ..parsing.files import prefix_errors
from ..world.episode import Episode


class EpisodeRecorder:
    """Appends episodes to the file `output_path`. The episode in progress is a draft in a directory beside that file.

    A recorder holds the lock of its draft until it is closed. A draft with a free lock was therefore left by a crash,
    and the next recorder of the same file appends it.
    """

    def __init__(self, output_path: Path) -> None:
        if output_path.exists() and not output_path.is_file():
            raise InputError(f"{output_path}: episodes must be written to a regular file")
        self._output_path = output_path.resolve()
        draft_directory = self._output_path.with_name(f".{self._output_path.name}.drafts")
        self._draft_path = draft_directory / f"{token_hex(8)}.json"
        self._append_lock = FileLock(draft_directory / "append.lock")
        self._draft_lock = FileLock(self._draft_path.with_suffix(".lock"))
        with prefix_errors(output_path):
            draft_directory.mkdir(parents=True, exist_ok=True)
            self._output_path.open("ab").close()
            self._draft_lock.acquire()
            for draft_path in sorted(draft_directory.glob("*.json")):
                with suppress(Timeout), FileLock(draft_path.with_suffix(".lock"), timeout=0):
                    self._append_file(draft_path)

    def save_draft(self, episode: Episode) -> None:
        """Replace the draft with `episode`."""
        with write_atomically(self._draft_path) as file:
            file.write(msgspec.json.encode(episode) + b"\n")

    def append_draft(self) -> None:
        """Move the draft, if there is one, to the end of the output file."""
        self._append_file(self._draft_path)

    def close(self) -> None:
        """Append the draft, if there is one, and release its lock."""
        self.append_draft()
        self._draft_lock.release()
        Path(self._draft_lock.lock_file).unlink(missing_ok=True)

    def _append_file(self, draft_path: Path) -> None:
        if not draft_path.exists():
            return
        with self._append_lock, self._output_path.open("a+b") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
            separator = b"" if file.read(1) in (b"", b"\n") else b"\n"  # a crash may have truncated the last line
            file.write(separator + draft_path.read_bytes())
            file.flush()
            os.fsync(file.fileno())
            draft_path.unlink()
