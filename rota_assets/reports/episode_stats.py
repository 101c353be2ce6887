"""Read the `stats` of episodes, which are untrusted, and summarize them."""

import codecs
from contextlib import suppress
from typing import Any, get_args

import msgspec
import polars as pl
from msgspec import Struct, field

from ..world.episode import EndReason

_COUNT_FIELDS = ("steps", "refused_calls", "input_tokens", "output_tokens")
_MAX_COUNT = 10**12
_END_REASONS: tuple[str, ...] = get_args(EndReason.__value__)
STATS_SCHEMA = {**dict.fromkeys(_COUNT_FIELDS, pl.Int64()), "ended_by": pl.Enum(_END_REASONS)}
_NO_STATS = (None,) * len(STATS_SCHEMA)

type StatsRow = tuple[int | str | None, ...]


class _StatsField(Struct):
    stats: Any = None


_DECODER = msgspec.json.Decoder(_StatsField)  # it skips the roster without building it


class CountSummary(Struct):
    """One count, over the episodes that record it. The other fields are None if `episode_count` is 0."""

    episode_count: int = field(name="episodes")
    mean: float | None
    max: int | None


class StatsSummary(Struct):
    """The counts that a set of episodes records, and the number of episodes for each end reason that occurs."""

    steps: CountSummary
    refused_calls: CountSummary
    input_tokens: CountSummary
    output_tokens: CountSummary
    ended_by: dict[str, int]


def read_stats(episode: object) -> StatsRow:
    """Return a row of STATS_SCHEMA for `episode`, from `read_episodes`. A missing or malformed field is None."""
    stats = episode.get("stats") if isinstance(episode, dict) else None
    if isinstance(episode, bytes):
        with suppress(ValueError, RecursionError, msgspec.MsgspecError):
            stats = _DECODER.decode(episode.removeprefix(codecs.BOM_UTF8)).stats
    if not isinstance(stats, dict):
        return _NO_STATS
    counts = [
        value if type(value) is int and 0 <= value <= _MAX_COUNT else None for value in map(stats.get, _COUNT_FIELDS)
    ]
    return *counts, reason if (reason := stats.get("ended_by")) in _END_REASONS else None


def summarize_stats(episodes: pl.DataFrame) -> StatsSummary:
    """Summarize the columns of STATS_SCHEMA in `episodes`, with equal weight for each episode."""
    aggregates = {"count": pl.first().count(), "mean": pl.first().mean(), "max": pl.first().max()}
    counts = {name: CountSummary(*episodes.select(name).select(**aggregates).row(0)) for name in _COUNT_FIELDS}
    reason_counts = episodes["ended_by"].drop_nulls().value_counts().sort("ended_by")
    return StatsSummary(**counts, ended_by=dict(reason_counts.iter_rows()))
