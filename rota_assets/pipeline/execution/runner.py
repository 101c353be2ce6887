"""Run jobs through the cache: reuse cached results, and compute, validate and cache the others."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import polars as pl

from ...core.canonical import hash_bytes
from ...core.errors import RotaError
from ..schemas import TableSchema
from .cache import CacheEntry, ShardCache, compute_cache_key, encode_parquet
from .fingerprints import LOADED_SOURCES, CodeScope
from .progress import ProgressReporter
from .workers import Rows, WorkerPool


class Job(NamedTuple):
    """One call of a module in `pipeline.jobs`, which returns the rows of one table."""

    schema: TableSchema
    code: CodeScope
    inputs: object  # with `code`, the cache key; it must determine the arguments
    load_arguments: Callable[[], tuple[object, ...]]  # called only on a cache miss
    row_count: int | None = None  # the required number of rows, if it is known
    # Whether a cached result is to be computed again, once by each runner that has workers.
    is_provisional: Callable[[pl.DataFrame], bool] | None = None


class NotCachedError(RotaError):
    """A read-only runner was asked for a result that is not in the cache."""


class JobRunner:
    """Runs jobs on `workers`, stores their results in `cache`, and reports progress to `log`.

    If `workers` is None the runner is read-only: it computes and writes nothing, and accepts provisional results.
    """

    def __init__(
        self, cache: ShardCache, workers: WorkerPool | None, log: Callable[[str], None] = lambda line: None
    ) -> None:
        self.cache, self._workers, self.log = cache, workers, log
        self.entries: dict[str, CacheEntry] = {}  # all that this runner has found or saved, by key
        self.computed_counts: Counter[str] = Counter()  # of seeds, by table name
        self.cached_counts: Counter[str] = Counter()
        self._progress = ProgressReporter(log)

    def run_jobs(self, jobs: Sequence[Job]) -> list[CacheEntry]:
        """Return the cache entry of each of `jobs`, which must not be empty and must all have the same schema."""
        keys = [compute_cache_key(job.schema.name, LOADED_SOURCES.hash_code(job.code), job.inputs) for job in jobs]
        new_jobs = {key: job for key, job in zip(keys, jobs, strict=True) if key not in self.entries}
        table = jobs[0].schema.name
        total = (
            self.computed_counts[table]
            + self.cached_counts[table]
            + sum(job.row_count or 1 for job in new_jobs.values())
        )

        def describe_progress() -> str:
            return f"{table}: {self.computed_counts[table] + self.cached_counts[table]:,} of {total:,}"

        uncached_jobs = ((key, job) for key, job in new_jobs.items() if not self._load_result(key, job))
        if self._workers:
            calls = ((key, job.code, job.load_arguments()) for key, job in uncached_jobs)
            with self._progress.report_periodically(describe_progress):
                for key, rows in self._workers.map_jobs(calls):
                    self._save_result(key, new_jobs[key], rows)
                    self._progress.report_line(describe_progress())
        elif any(uncached_jobs):
            raise NotCachedError(f"the {table} table is missing a shard for this spec and code")
        return [self.entries[key] for key in keys]

    def save_file(self, key: str, data: bytes) -> CacheEntry:
        """Return the entry of `data` under `key`, and write it to the cache unless this runner is read-only."""
        self.entries[key] = CacheEntry(key, hash_bytes(data))
        if self._workers:
            self.cache.write_file(self.entries[key], data)
        return self.entries[key]

    def _load_result(self, key: str, job: Job) -> bool:
        """Record the cached result under `key`, and return False if there is none that this runner accepts."""
        entry, data = self.cache.find_file(key)
        if not (entry and data) or (self._workers and job.is_provisional and job.is_provisional(pl.read_parquet(data))):
            return False
        self.entries[key] = entry
        self.cached_counts[job.schema.name] += job.row_count or 1
        return True

    def _save_result(self, key: str, job: Job, rows: Rows) -> None:
        frame = job.schema.validate_frame(job.schema.build_frame(rows), job.row_count)
        # A concurrent build may have cached a final result meanwhile, which a provisional one must not replace.
        if not (job.is_provisional and job.is_provisional(frame) and self._load_result(key, job)):
            self.save_file(key, encode_parquet(frame))
            self.computed_counts[job.schema.name] += job.row_count or 1
