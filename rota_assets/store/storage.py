"""The file operations that a store needs."""

from typing import Protocol


class Storage(Protocol):
    """A tree of files. Paths are relative, with forward slashes."""

    def get_location(self, path: str = "") -> str:
        """Return the absolute path or URL of `path`."""

    def read_file(self, path: str) -> bytes | None:
        """Return the content of `path`, or None if it does not exist."""

    def write_file(self, path: str, data: bytes) -> None:
        """Write `data` to `path` atomically."""

    def create_file(self, path: str, data: bytes) -> bool:
        """Write `data` only if `path` is absent. Of several concurrent callers, exactly one gets True."""

    def list_names(self, path: str = "") -> list[str]:
        """Return the sorted names of the files and directories directly under `path`."""

    def remove_tree(self, path: str) -> None:
        """Delete everything under `path`."""
