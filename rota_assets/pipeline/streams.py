"""Divide a split into streams of seeds, one for each level, each of which is filled on its own."""

from collections.abc import Iterator
from typing import NamedTuple

from ..families.family import Knobs


class SeedStream(NamedTuple):
    """The seeds `first_seed`, `first_seed + seed_step`, ... of `split`, of which `task_count` are to be delivered."""

    split: str
    task_count: int
    first_seed: int = 0
    seed_step: int = 1
    short_handed_count: int | None = None  # the tasks that must have open places, or None if any number may


def divide_split(split: str, task_count: int, knobs: Knobs) -> Iterator[SeedStream]:
    """Yield a stream for each level of `knobs` that gets some of the `task_count` tasks of `split`.

    Consecutive seeds cycle through the levels. A level that drops many seeds therefore costs no solves at the others.
    """
    level_count, share, previous_count = len(knobs.list_levels()) or 1, knobs.short_handed_share(), 0
    for index in range(min(level_count, task_count)):
        count = len(range(index, task_count, level_count))
        # Rounding the running totals keeps the share exact for the whole split.
        short_handed_count = (
            None if share is None else int((previous_count + count) * share + 0.5) - int(previous_count * share + 0.5)
        )
        yield SeedStream(split, count, index, level_count, short_handed_count)
        previous_count += count
