"""The `Storage` protocol on a local directory.

obstore can do this too, but it does not sync, and it hangs in a forked process, which is where trainers score.
"""

import shutil
from pathlib import Path

from ..core.atomic_write import write_atomically


class LocalStorage:
    """Files under `root`. A cache need not be `durable`, because a damaged file fails its hash and is recomputed."""

    _file_mode = 0o666

    def __init__(self, root: Path, *, durable: bool = True) -> None:
        self.root, self._durable = root.absolute(), durable

    def get_location(self, path: str = "") -> str:
        return str(self.root / path)

    def read_file(self, path: str) -> bytes | None:
        try:
            return (self.root / path).read_bytes()
        except FileNotFoundError, NotADirectoryError:
            return None

    def write_file(self, path: str, data: bytes) -> None:
        self._write_bytes(path, data, overwrite=True)

    def create_file(self, path: str, data: bytes) -> bool:
        try:
            self._write_bytes(path, data, overwrite=False)
        except FileExistsError:
            if not (self.root / path).is_file():
                raise
            return False
        return True

    def list_names(self, path: str = "") -> list[str]:
        try:
            return sorted(child.name for child in (self.root / path).iterdir() if not child.name.startswith("."))
        except FileNotFoundError, NotADirectoryError:
            return []

    def remove_tree(self, path: str) -> None:
        shutil.rmtree(self.root / path, ignore_errors=True)

    def _write_bytes(self, path: str, data: bytes, *, overwrite: bool) -> None:
        target = self.root / path
        with write_atomically(target, overwrite=overwrite, durable=self._durable, mode=self._file_mode) as file:
            file.write(data)
