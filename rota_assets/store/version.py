"""Read one version. Files are verified against the manifest, and tasks and reference values against the digest."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from arro3.io import read_parquet

from ..core.canonical import hash_bytes, hash_content
from ..core.errors import InputError, quote_value
from .errors import DamagedVersionError
from .format import MANIFEST, TASKS_PER_CHUNK, Entry, get_chunk_path, get_ids_path, hash_chunk
from .migration import decode_manifest
from .store import Store, get_entry_path

type Columns = dict[str, list[Any]]

_CHUNK_CACHE_BYTES = 96 * 2**20


class Version:
    """The version that `entry` names in `store`. Without `mirrored` it bypasses the local cache, as an audit must."""

    def __init__(self, store: Store, entry: Entry, *, mirrored: bool = True) -> None:
        self.store, self.entry = store, entry
        self._mirror = store.mirror if mirrored else None
        self._directory = f"{entry.name}/data/{entry.folder}"
        self.manifest, self.identity = decode_manifest(self._read_verified(MANIFEST, entry.manifest_sha256))
        summary = (hash_content(self.manifest.identity), sum(self.manifest.splits.values()), self.manifest.format)
        if summary != (entry.digest, entry.tasks, entry.format):
            entry_location = store.storage.get_location(get_entry_path(entry.name, entry.number))
            raise self._build_damage_error(MANIFEST, f"does not agree with {entry_location}")
        chunk_bytes = 2 * TASKS_PER_CHUNK * (self.manifest.largest_task_bytes + 500)
        self._get_chunk = lru_cache(max(2, _CHUNK_CACHE_BYTES // chunk_bytes))(self._read_chunk)

    def read_file(self, path: str) -> bytes:
        """Return the verified content of `path` in the version's directory."""
        return self._read_verified(path, self.manifest.files[path])

    def iterate_files(self) -> Iterator[tuple[str, bytes]]:
        """Yield the store path and the verified content of each of the version's files."""
        for path, expected_hash in {MANIFEST: self.entry.manifest_sha256, **self.manifest.files}.items():
            yield f"{self._directory}/{path}", self._read_verified(path, expected_hash)

    def check_files(self) -> None:
        """Raise DamagedVersionError unless every file matches its hash."""
        for path in self.manifest.files:
            self.read_file(path)

    def read_table(self, path: str) -> Columns:
        """Return the columns of the Parquet file `path`."""
        # arro3, not polars: it imports in milliseconds and keeps working after a fork.
        table = read_parquet(self.read_file(path)).read_all()
        return {name: list(table[name].to_pylist()) for name in table.column_names}

    def read_task_ids(self, split: str) -> list[str]:
        """Return the sorted task ids of `split`."""
        ids = self.read_table(get_ids_path(split))["task_id"]
        if hash_content(ids) != self.identity.splits[split]:
            raise self._build_damage_error(get_ids_path(split), "does not hold the ids that the digest covers")
        return ids

    def read_task_levels(self, split: str) -> list[int | None]:
        """Return the level of each task in `read_task_ids(split)`."""
        columns = self.read_table(get_ids_path(split))
        if split not in self.identity.levels:
            return [None] * len(columns["task_id"])
        if hash_content(columns.get("level")) != self.identity.levels[split]:
            raise self._build_damage_error(get_ids_path(split), "does not hold the levels that the digest covers")
        return columns["level"]

    def find_row(self, task_id: str) -> dict[str, Any] | None:
        """Return the task and reference columns of `task_id`, or None."""
        columns = self._get_chunk(max(0, bisect_right(self.manifest.first_ids, task_id) - 1))
        index = bisect_right(columns["task_id"], task_id) - 1
        if columns["task_id"][index] != task_id:
            return None
        return {name: values[index] for name, values in columns.items()}

    def require_row(self, task_id: str) -> dict[str, Any]:
        """Return the row of `task_id`, or raise InputError."""
        if (row := self.find_row(task_id)) is None:
            raise self.build_unknown_task_error(task_id)
        return row

    def build_unknown_task_error(self, task_id: str) -> InputError:
        """Return the error for a `task_id` that the version does not have."""
        return InputError(f"{self.entry.name}@{self.entry.number} has no task {quote_value(task_id)}")

    def read_chunk_rows(self, index: int) -> list[dict[str, Any]]:
        """Return the rows of chunk number `index`."""
        columns = self._read_chunk(index)
        return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]

    def iterate_rows(self) -> Iterator[dict[str, Any]]:
        """Yield every row in order of task id, with one chunk in memory at a time."""
        for index in range(len(self.identity.chunks)):
            yield from self.read_chunk_rows(index)

    def _read_chunk(self, index: int) -> Columns:
        columns = self.read_table(get_chunk_path(index))
        if (
            hash_chunk(columns) != self.identity.chunks[index]
            or columns["task_id"][0] != self.manifest.first_ids[index]
        ):
            raise self._build_damage_error(
                get_chunk_path(index), "does not hold the tasks and values that the digest covers"
            )
        return columns

    def _read_verified(self, path: str, expected_hash: str) -> bytes:
        store_path = f"{self._directory}/{path}"
        if (
            self._mirror
            and (data := self._mirror.read_file(store_path)) is not None
            and hash_bytes(data) == expected_hash
        ):
            return data
        if (data := self.store.storage.read_file(store_path)) is None:
            raise self._build_damage_error(path, "is missing")
        if hash_bytes(data) != expected_hash:
            raise self._build_damage_error(path, "does not match its recorded SHA-256 hash")
        if self._mirror:
            self._mirror.write_file(store_path, data)
        return data

    def _build_damage_error(self, path: str, cause: str) -> DamagedVersionError:
        location = self.store.storage.get_location(f"{self._directory}/{path}")
        return DamagedVersionError(f"{self.entry.name}@{self.entry.number} is damaged: {location} {cause}")
