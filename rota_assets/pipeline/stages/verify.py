"""The third stage: verify every reference, gather evidence on a sample, and evaluate the blocking checks."""

from typing import Any, NamedTuple

import polars as pl

from ...core.errors import InputError
from ..execution.cache import CacheEntry
from ..execution.fingerprints import CodeScope
from ..execution.runner import Job, JobRunner
from ..manifests import SolvedShard, VerificationManifest, save_manifest
from ..plan import CONFIRM_CODE, EXPLOIT_CODE, POLICY_SCORE_CODE, VERIFY_CODE, Plan
from ..schemas import EVIDENCE, VERIFICATION, format_row_label
from . import checks
from .solve import Selection, read_solved_tasks

_SAMPLE_SIZE = 16  # the tasks on which every exploit runs
_SEARCH_SAMPLE_SIZE = 6  # the proven tasks among them that also get the neighbour search and the second solver
_LEVEL_SAMPLE_SIZE = 10  # the tasks of each level that the policies play, if there are several levels


class Assessment(NamedTuple):
    """A verification manifest with the tables from which its checks were evaluated."""

    manifest: VerificationManifest
    selection: Selection
    evidence: pl.DataFrame
    sample_row: dict[str, Any]  # the first sampled task, with its reference


def verify_references(plan: Plan, runner: JobRunner, selection: Selection) -> Assessment:
    """Use `runner` to verify the references in `selection`, and evaluate the checks with the thresholds of `plan`.

    A failed check is recorded in the manifest and raises nothing. If the verifier disagrees with the solver, the
    checks that need correct references are omitted.
    """
    _require_scorable(plan, selection)
    delivered, thresholds = selection.delivered, plan.spec.checks
    verified = _join_verdicts(plan, runner, selection).filter(pl.col("objective_value").is_not_null())
    results = [
        checks.check_verifier_agrees(verified),
        checks.check_proven_share(delivered, thresholds),
        checks.check_largest_gap(delivered, thresholds),
        checks.check_unsolved_share(selection.seeds, thresholds, has_base=bool(plan.base_json)),
        checks.check_disjoint_splits(verified.filter(outcome="delivered")),
    ]
    sample, evidence = selection.read_rows(runner.cache, _sample_seeds(delivered)), EVIDENCE.build_frame([])
    if results[0].passed:
        infeasible = selection.read_rows(runner.cache, selection.seeds.filter(outcome="infeasible"))
        policy_sample = selection.read_rows(runner.cache, _sample_levels(delivered))
        evidence = _gather_evidence(plan, runner, sample, infeasible, policy_sample)
        results += [
            checks.check_exploits(evidence, verified.filter(outcome="delivered")),
            checks.check_neighbours(evidence),
            checks.check_second_solver(evidence),
        ]
    manifest = VerificationManifest(plan.get_fingerprint("verification"), selection.manifest, results)
    return Assessment(save_manifest(runner, manifest), selection, evidence, sample[0])


def verify_shards(plan: Plan, runner: JobRunner, shards: list[SolvedShard]) -> list[CacheEntry]:
    """Use `runner` to compute the verification table of each of `shards`, with the scoring settings of `plan`."""

    def create_job(shard: SolvedShard) -> Job:
        return Job(
            VERIFICATION,
            VERIFY_CODE,
            [shard.tasks.content_hash, shard.references.content_hash, plan.spec.scoring],
            lambda: (read_solved_tasks(runner.cache, shard).to_dicts(), plan.spec.scoring),
            shard.seed_count,
        )

    return runner.run_jobs([create_job(shard) for shard in shards])


def _require_scorable(plan: Plan, selection: Selection) -> None:
    """This depends on the scoring settings, which are not an input of the solve stage."""
    if plan.spec.scoring.cost == "ratio":
        for row in selection.delivered.filter(objective_value=0).head(1).collect().to_dicts():
            raise InputError(
                f"{plan.path}: scoring.cost: the reference of {format_row_label(row)} costs nothing, "
                "so `ratio` can't score it; use `gap`"
            )


def _join_verdicts(plan: Plan, runner: JobRunner, selection: Selection) -> pl.LazyFrame:
    """Join the seeds table with the verification tables, one shard at a time to bound the memory."""
    tables = verify_shards(plan, runner, selection.manifest.shards)
    keys, start, verdicts = selection.seeds.select("split", "seed", "task_id"), 0, []
    for table, seed_count in zip(tables, selection.seeds["shard"].unique_counts(), strict=True):
        joined = keys[start : (start := start + seed_count)].join(
            runner.cache.read_table(table), on=keys.columns, how="left", maintain_order="left"
        )
        verdicts.append(joined.drop(keys.columns))
    return selection.seeds.hstack(pl.concat(verdicts, rechunk=True)).lazy()


def _sample_seeds(delivered: pl.LazyFrame) -> pl.DataFrame:
    """Sample by content hash. Short-handed tasks are rare, so every third task is one until there are no more."""
    is_short_handed = pl.col("open") > 0
    rank = pl.col("content").rank("ordinal").over(is_short_handed) * pl.when(is_short_handed).then(2).otherwise(1)
    candidates = [
        delivered.filter(condition).select("content", "open", "shard", "row").bottom_k(_SAMPLE_SIZE, by="content")
        for condition in (is_short_handed, ~is_short_handed)
    ]
    return pl.concat(candidates).with_columns(rank=rank).sort("rank", "content").head(_SAMPLE_SIZE).collect()


def _sample_levels(delivered: pl.LazyFrame) -> pl.DataFrame:
    """Sample each level by content hash alone, so that the policies' means are unbiased."""
    levels = delivered.select("level").unique().sort("level").collect()["level"]
    size = _SAMPLE_SIZE if len(levels) == 1 else _LEVEL_SAMPLE_SIZE
    seeds = delivered.select("level", "content", "shard", "row")
    samples = [seeds.filter(pl.col("level").eq_missing(level)).bottom_k(size, by="content") for level in levels]
    return pl.concat(samples).sort("level", "content").collect()


def is_provisional(evidence: pl.DataFrame) -> bool:
    """Return whether `evidence` has an unconfirmed second solve. Its timeout is wall-clock, so a retry may pass."""
    return not evidence.filter(kind="second_solver", outcome="unconfirmed").is_empty()


def _gather_evidence(
    plan: Plan,
    runner: JobRunner,
    sample: list[dict[str, Any]],
    infeasible: list[dict[str, Any]],
    policy_sample: list[dict[str, Any]],
) -> pl.DataFrame:
    def create_job(code: CodeScope, *arguments: object) -> Job:
        return Job(EVIDENCE, code, arguments, lambda: arguments, is_provisional=is_provisional)

    search_sample = [row for row in sample if row["status"] == "OPTIMAL"][:_SEARCH_SAMPLE_SIZE]
    jobs = [create_job(CONFIRM_CODE, row) for row in search_sample + infeasible]
    jobs += [create_job(EXPLOIT_CODE, row, plan.spec.scoring, row in search_sample) for row in sample]
    jobs += [create_job(POLICY_SCORE_CODE, row, plan.spec.scoring) for row in policy_sample]
    return pl.concat(map(runner.cache.read_table, runner.run_jobs(jobs)))
