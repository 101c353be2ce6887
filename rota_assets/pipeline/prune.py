"""Delete the cached files that no spec needs. It reads and deletes only inside the cache directory."""

import re
import time
from contextlib import suppress
from typing import NamedTuple

from ..core.errors import RotaError
from .execution.cache import ShardCache
from .execution.runner import JobRunner, NotCachedError
from .plan import Plan
from .project import Project
from .shards import list_initial_shards
from .stages.generate import generate_shards, generate_tasks
from .stages.solve import solve_shards, solve_tasks
from .stages.verify import verify_references, verify_shards

_PARTIAL_FILE_MAX_AGE_SECONDS = 3600


class PruneResult(NamedTuple):
    """Its fields are the keys of `rota prune --json`."""

    removed: int
    bytes_freed: int
    kept: int


def prune_cache(project: Project, shard_size: int = 0) -> PruneResult:
    """Delete each cached file that no build of `project` with `shard_size` would reuse.

    An unreadable spec raises `InputError` before anything is deleted, because the files that it needs are unknown.
    """
    start_time, runner = time.time(), JobRunner(ShardCache(project.work_directory), None)
    for plan in [Plan(project, name) for name in project.require_specs()]:
        _find_reusable_files(plan, runner, shard_size)

    removed_sizes, cache_directory = [], project.work_directory.root / "cache"
    for path in sorted(cache_directory.glob("*/*")):
        with suppress(FileNotFoundError):  # a concurrent build has renamed it
            status, key = path.stat(), f"{path.parent.name}/{path.name}"
            is_unused = (
                re.fullmatch("[0-9a-f]{40}", path.name) and key not in runner.entries and status.st_mtime < start_time
            )
            if is_unused or (
                path.suffix == ".partial" and status.st_mtime < start_time - _PARTIAL_FILE_MAX_AGE_SECONDS
            ):
                path.unlink()
                removed_sizes.append(status.st_size)
    return PruneResult(
        len(removed_sizes), sum(removed_sizes), sum((cache_directory / key).exists() for key in runner.entries)
    )


def _find_reusable_files(plan: Plan, runner: JobRunner, shard_size: int) -> None:
    """Add to `runner.entries` all that a build would reuse, including the finished shards of an unfinished stage."""
    with suppress(RotaError):
        verify_references(plan, runner, solve_tasks(plan, runner, generate_tasks(plan, runner, shard_size)))
    for shard in list_initial_shards(plan, shard_size):
        with suppress(NotCachedError):
            verify_shards(plan, runner, solve_shards(plan, runner, generate_shards(plan, runner, [shard])))
