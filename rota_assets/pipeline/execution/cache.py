"""The cache of job results and stage manifests in a project's work directory."""

from io import BytesIO
from typing import Literal, NamedTuple

import polars as pl

from ...core.canonical import hash_bytes, hash_content
from ...core.errors import RotaError
from ...store.local_storage import LocalStorage

_HASH_LENGTH = 64


class CacheEntry(NamedTuple):
    """Identifies a cached file and its exact content."""

    key: str
    content_hash: str


def compute_cache_key(directory: str, *inputs: object) -> str:
    """Return the key, inside `directory`, of the file that `inputs` determine."""
    return f"{directory}/{hash_content(inputs)[:40]}"


def encode_parquet(frame: pl.DataFrame, compression: Literal["zstd", "snappy"] = "zstd") -> bytes:
    """Return `frame` as a Parquet file that uses `compression`."""
    buffer = BytesIO()
    frame.write_parquet(buffer, compression=compression, statistics=False)
    return buffer.getvalue()


class ShardCache:
    """Files under `work_directory`, each prefixed with its SHA-256. A file that fails its hash counts as absent."""

    def __init__(self, work_directory: LocalStorage) -> None:
        self._work_directory = work_directory

    def find_file(self, key: str) -> tuple[CacheEntry, bytes] | tuple[None, None]:
        """Return the entry and the content under `key`, or None twice if there is no intact file."""
        file = self._work_directory.read_file(f"cache/{key}") or b""
        entry = CacheEntry(key, hash_bytes(data := file[_HASH_LENGTH:]))
        return (entry, data) if file.startswith(entry.content_hash.encode()) else (None, None)

    def write_file(self, entry: CacheEntry, data: bytes) -> None:
        """Store `data`, whose key and hash are those of `entry`."""
        self._work_directory.write_file(f"cache/{entry.key}", entry.content_hash.encode() + data)

    def read_table(self, entry: CacheEntry) -> pl.DataFrame:
        """Return the table with exactly the content of `entry`, from whose hash later keys are derived."""
        current_entry, data = self.find_file(entry.key)
        if data is None or current_entry != entry:
            raise RotaError(f"the cached table {entry.key} changed during the build; build again")
        return pl.read_parquet(data)
