"""Write a local file atomically."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import takewhile
from pathlib import Path
from secrets import token_hex
from typing import BinaryIO

# A write-only directory (and any directory on Windows) cannot be opened; some network file systems reject the fsync.
_DIRECTORY_SYNC_UNSUPPORTED = (errno.EACCES, errno.EINVAL)


@contextmanager
def write_atomically(
    target: Path, *, overwrite: bool = True, durable: bool = True, mode: int = 0o666
) -> Iterator[BinaryIO]:
    """Yield a file that appears at `target` only after the block has ended without an exception.

    Parameters
    ----------
    target
        The final path. Missing parent directories are created.
    overwrite
        If false, an existing `target` raises FileExistsError.
    durable
        Sync the content, the directory entry and each new parent directory to disk.
    mode
        The permissions, before the umask.
    """
    new_directories = list(takewhile(lambda directory: not directory.exists(), target.parents))
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = target.with_name(f".{token_hex(8)}.partial")
    try:
        with open(temporary_path, "xb", opener=partial(os.open, mode=mode)) as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if overwrite:
            temporary_path.replace(target)
        else:
            target.hardlink_to(temporary_path)
    finally:
        with suppress(OSError):
            temporary_path.unlink()
    if durable:  # otherwise a power failure could keep a version's entry and lose the paths of its files
        for path in (target, *new_directories):
            _sync_directory(path.parent)


def _sync_directory(directory: Path) -> None:
    try:
        descriptor = os.open(directory, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        if error.errno not in _DIRECTORY_SYNC_UNSUPPORTED:
            raise
