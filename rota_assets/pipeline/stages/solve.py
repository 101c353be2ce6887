"""The second stage: solve the tasks, and replace dropped seeds until every split is full."""

from collections.abc import Iterator
from itertools import batched
from typing import Any, NamedTuple

import polars as pl

from ...core.errors import RotaError
from ...store.format import OUTCOMES
from ..execution.cache import CacheEntry, ShardCache, compute_cache_key, encode_parquet
from ..execution.runner import Job, JobRunner
from ..manifests import ReferencesManifest, SolvedShard, TaskShard, TasksManifest, save_manifest
from ..plan import POLICY_RUN_CODE, SOLVE_CODE, Plan
from ..schemas import POLICY_RUNS, REFERENCES, SEEDS
from ..shards import iterate_shards, take_shards
from .generate import generate_shards
from .seed_selection import BaseSeedSelector, FileSelector, SeedSelector

_SHARDS_PER_BATCH = 200


class Selection(NamedTuple):
    """A references manifest with its seeds table in memory."""

    manifest: ReferencesManifest
    # The columns of `SEEDS`, and `content`, `shard` (an index into `manifest.shards`) and `row` (an index into that).
    seeds: pl.DataFrame

    @property
    def delivered(self) -> pl.LazyFrame:
        """The delivered seeds. It is lazy, because a copy of a million seeds would double the build's memory."""
        return self.seeds.lazy().filter(outcome="delivered")

    def count_dropped(self) -> dict[str, int]:
        """Return the number of dropped seeds for each outcome that occurs."""
        counts = dict(self.seeds["outcome"].value_counts().iter_rows())
        return {outcome: counts[outcome] for outcome in OUTCOMES if outcome in counts and outcome != "delivered"}

    def read_rows(self, cache: ShardCache, seeds: pl.DataFrame) -> list[dict[str, Any]]:
        """Read from `cache` the task and the reference of each of `seeds`, which are rows of this selection."""
        return [
            read_solved_tasks(cache, self.manifest.shards[shard_index]).row(row_index, named=True)
            for shard_index, row_index in seeds.select("shard", "row").iter_rows()
        ]


def solve_tasks(plan: Plan, runner: JobRunner, tasks: TasksManifest) -> Selection:
    """Solve the shards in `tasks` with `runner`, and further shards until every split of `plan` is full.

    Seeds after the last delivered one are ignored, so the selection does not depend on the shard size.
    """
    tasks.require_current(plan)
    shards: list[SolvedShard] = []
    frames: list[pl.DataFrame] = []
    # Validation takes as much memory again as the frame, so the table is validated in batches.
    for batch in batched(_select_shards(plan, runner, tasks, shards), _SHARDS_PER_BATCH, strict=False):
        frames.append(pl.concat(batch, rechunk=True))
        SEEDS.validate_frame(frames[-1].select(*SEEDS.columns))
    seeds = pl.concat(frames, rechunk=False)
    seeds_entry = runner.save_file(_compute_seeds_key(plan, shards), encode_parquet(seeds))
    manifest = ReferencesManifest(plan.get_fingerprint("references"), shards, seeds_entry)
    return Selection(save_manifest(runner, manifest), seeds)


def load_selection(plan: Plan, cache: ShardCache, manifest: ReferencesManifest) -> Selection:
    """Read the seeds table of `manifest` from `cache`. Raise `RotaError` unless it was selected for `plan`."""
    if manifest.seeds.key != _compute_seeds_key(plan, manifest.shards):
        raise RotaError("refused: the references manifest names tables that were not selected for this spec and code")
    return Selection(manifest, cache.read_table(manifest.seeds))


def solve_shards(plan: Plan, runner: JobRunner, shards: list[TaskShard]) -> list[SolvedShard]:
    """Use `runner` to compute the references table of each of `shards`, with the time limit of `plan`."""

    def create_job(shard: TaskShard) -> Job:
        return Job(
            REFERENCES,
            SOLVE_CODE,
            [shard.tasks.content_hash, plan.time_limit],
            lambda: (runner.cache.read_table(shard.tasks).to_dicts(), plan.time_limit),
            shard.seed_count,
        )

    tables = zip(shards, runner.run_jobs([create_job(shard) for shard in shards]), strict=True)
    return [SolvedShard(shard.split, shard.seed_count, shard.tasks, references) for shard, references in tables]


def read_solved_tasks(cache: ShardCache, shard: SolvedShard) -> pl.DataFrame:
    """Read from `cache` the tasks of `shard`, joined with their references."""
    return cache.read_table(shard.tasks).hstack(cache.read_table(shard.references).drop("split", "seed", "task_id"))


def _compute_seeds_key(plan: Plan, shards: list[SolvedShard]) -> str:
    return compute_cache_key("seeds", plan.get_fingerprint("references"), shards)


def _select_shards(
    plan: Plan, runner: JobRunner, tasks: TasksManifest, used_shards: list[SolvedShard]
) -> Iterator[pl.DataFrame]:
    """Yield each shard's rows of the seeds table, and append the shard to `used_shards`."""
    initial_shards = iter(_measure_shards(plan, runner, tasks.shards))  # all streams at once, to use every worker
    delivered_hashes: set[int] = set()
    first_files: dict[tuple[str, str], str] = {}
    selector_type = BaseSeedSelector if plan.base_json else SeedSelector
    for stream in plan.streams:
        selector = (
            FileSelector(stream, first_files)
            if plan.from_files
            else selector_type(stream, plan.knobs[stream.split], delivered_hashes)
        )
        remaining_shards = iterate_shards(plan, stream, tasks.shard_size)
        pending = [next(initial_shards) for _ in take_shards(remaining_shards, stream.task_count)]
        while selector.missing_count:
            if not pending:
                replacements = list(take_shards(remaining_shards, selector.estimate_seed_count()))
                pending = _measure_shards(plan, runner, generate_shards(plan, runner, replacements))
            shard, policy_table = pending.pop(0)
            used_shards.append(shard)
            solved_tasks = read_solved_tasks(runner.cache, shard)
            if policy_table:
                solved_tasks = solved_tasks.with_columns(runner.cache.read_table(policy_table)["policies"])
            outcomes = pl.Series(list(selector.select_seeds(solved_tasks)))
            frame = solved_tasks.head(len(outcomes)).with_columns(outcome=outcomes, shard=len(used_shards) - 1)
            yield frame.select(*SEEDS.columns, "content", "shard").with_row_index("row")


def _measure_shards(
    plan: Plan, runner: JobRunner, shards: list[TaskShard]
) -> list[tuple[SolvedShard, CacheEntry | None]]:
    """Return each of `shards` solved, with the policies' table if its split selects seeds by their hardness."""

    def create_job(shard: TaskShard) -> Job:
        return Job(
            POLICY_RUNS,
            POLICY_RUN_CODE,
            shard.tasks.content_hash,
            lambda: (runner.cache.read_table(shard.tasks).to_dicts(),),
            shard.seed_count,
        )

    solved_shards = solve_shards(plan, runner, shards)
    selecting = [shard for shard in shards if shard.split in plan.knobs and plan.knobs[shard.split].selects_seeds()]
    tables = dict(zip(selecting, runner.run_jobs(list(map(create_job, selecting))), strict=True)) if selecting else {}
    return [(solved, tables.get(shard)) for shard, solved in zip(shards, solved_shards, strict=True)]
