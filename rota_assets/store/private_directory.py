"""A cache directory that only its owner can read, because cached files hold references."""

import stat
from contextlib import suppress
from pathlib import Path

from .local_storage import LocalStorage

_GROUP_AND_OTHER_BITS = stat.S_IRWXG | stat.S_IRWXO


class PrivateDirectory(LocalStorage):
    """Local storage under `root` that only its owner can access."""

    _file_mode = 0o600

    def __init__(self, root: Path) -> None:
        super().__init__(root, durable=False)
        with suppress(OSError):  # an absent or read-only cache can still be opened for reading
            restrict_to_owner(self.root)

    def _write_bytes(self, path: str, data: bytes, *, overwrite: bool) -> None:
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        restrict_to_owner(self.root)
        super()._write_bytes(path, data, overwrite=overwrite)


def restrict_to_owner(directory: Path) -> None:
    """Remove the group's and others' permissions from `directory`, which denies them every path below it."""
    if (mode := stat.S_IMODE(directory.stat().st_mode)) & _GROUP_AND_OTHER_BITS:
        directory.chmod(mode & ~_GROUP_AND_OTHER_BITS)
