"""The typed record that each stage writes and the next stage reads.

A manifest is cached under its stage's fingerprint, and names each table by its content hash. A later run therefore
finds it, and a run of another spec or other code does not.
"""

from contextlib import suppress
from typing import ClassVar

import msgspec
from msgspec import Struct

from ..core.errors import RotaError
from ..store.format import CheckResult
from .execution.cache import CacheEntry, ShardCache, compute_cache_key
from .execution.runner import JobRunner
from .plan import Plan, Stage


class TaskShard(Struct, frozen=True):
    """A shard whose tasks are generated."""

    split: str
    seed_count: int
    tasks: CacheEntry


class SolvedShard(TaskShard, frozen=True):
    """A shard whose tasks are solved. Its two tables have the same row order."""

    references: CacheEntry


class StageManifest(Struct, frozen=True):
    """The output of one stage, for the plans whose fingerprint of that stage is `fingerprint`."""

    stage: ClassVar[Stage]
    fingerprint: str

    def require_current(self, plan: Plan) -> None:
        """Raise `RotaError` unless this manifest was written for the inputs of `plan`."""
        if self.fingerprint != plan.get_fingerprint(self.stage):
            raise RotaError(f"refused: the {self.stage} manifest was written for another spec or other code")


class TasksManifest(StageManifest, frozen=True):
    """The shards that fill every split if no seed is dropped."""

    stage = "tasks"
    shard_size: int  # the solve stage continues with it when it replaces dropped seeds
    shards: list[TaskShard]


class ReferencesManifest(StageManifest, frozen=True):
    """The shards that fill every split, and the outcome of each of their seeds."""

    stage = "references"
    shards: list[SolvedShard]
    seeds: CacheEntry


class VerificationManifest(StageManifest, frozen=True):
    """The results of the checks on `references`.

    It does not name the evidence tables. The freeze derives their keys from `references`, so they cannot be replaced.
    """

    stage = "verification"
    references: ReferencesManifest
    checks: list[CheckResult]

    def require_passed(self) -> None:
        """Raise `RotaError` with the summary of each failed check, if there is one."""
        if failures := [f"the check {check.name} failed: {check.summary}" for check in self.checks if check.failed]:
            raise RotaError("\n".join(failures))


def save_manifest[M: StageManifest](runner: JobRunner, manifest: M) -> M:
    """Save `manifest` in the cache of `runner`, and return it."""
    runner.save_file(compute_cache_key("manifests", manifest.fingerprint), msgspec.json.encode(manifest))
    return manifest


def find_manifest[M: StageManifest](plan: Plan, cache: ShardCache, manifest_type: type[M]) -> M | None:
    """Return the `manifest_type` of `plan`, or None unless it and all of its tables are intact in `cache`."""
    _, data = cache.find_file(compute_cache_key("manifests", plan.get_fingerprint(manifest_type.stage)))
    with suppress(msgspec.DecodeError):  # there is no file, or another release wrote it
        manifest = msgspec.json.decode(data or b"", type=manifest_type)
        if all(cache.find_file(table.key)[0] == table for table in _list_tables(manifest)):
            return manifest
    return None


def _list_tables(value: object) -> list[CacheEntry]:
    """Return the cache entries at any depth of `value`."""
    children = msgspec.structs.astuple(value) if isinstance(value, Struct) else value if isinstance(value, list) else ()
    return [value] if isinstance(value, CacheEntry) else [table for child in children for table in _list_tables(child)]
