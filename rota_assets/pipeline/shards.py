"""Divide each split's seeds into shards. The shard size changes no result."""

from collections.abc import Iterator
from typing import NamedTuple

from .plan import Plan
from .streams import SeedStream

_CELLS_PER_SHARD = 8192  # staff × days; one or two seconds of solving
_DEFAULT_TASK_CELLS = 500  # where each task's level decides its size
_MAX_UNBATCHED_FILE_COUNT, _FILES_PER_SHARD = 64, 16


class Shard(NamedTuple):
    """Consecutive seeds of one stream."""

    split: str
    seeds: range  # in the files family, indices into the split's `Plan.files_by_split`


def iterate_shards(plan: Plan, stream: SeedStream, shard_size: int) -> Iterator[Shard]:
    """Yield the shards of `stream` in `plan`, without end if its family generates tasks.

    A `shard_size` of 0 derives the size from that of the tasks. The boundaries do not depend on the split's task count,
    so a split that grows reuses the cache.
    """
    start, (split, _, first_seed, step, _) = 0, stream
    if plan.from_files:
        files = plan.files_by_split[split]
        stride = shard_size or (1 if len(files) <= _MAX_UNBATCHED_FILE_COUNT else _FILES_PER_SHARD)
        for stop, file in enumerate(files, 1):
            if file.seed % stride == 0 or stop == len(files):
                yield Shard(split, range(start, start := stop))
        return
    cell_count = (plan.knobs[split].staff or 0) * (plan.knobs[split].days or 0) or _DEFAULT_TASK_CELLS
    max_size = min(256, max(2, _CELLS_PER_SHARD // cell_count))
    while True:
        # The first shards are small, so that a small split uses every core and solves few surplus seeds.
        size = shard_size or min(max_size, max(2, max_size // 16, start // 4))
        yield Shard(split, range(first_seed + start * step, first_seed + (start := start + size) * step, step))


def take_shards(shards: Iterator[Shard], seed_count: int) -> Iterator[Shard]:
    """Yield the next of `shards` until they contain at least `seed_count` seeds."""
    while seed_count > 0 and (shard := next(shards, None)):
        seed_count -= len(shard.seeds)
        yield shard


def list_initial_shards(plan: Plan, shard_size: int) -> list[Shard]:
    """Return the shards of `shard_size` that fill every split of `plan` if no seed is dropped."""
    return [
        shard
        for stream in plan.streams
        for shard in take_shards(iterate_shards(plan, stream, shard_size), stream.task_count)
    ]
