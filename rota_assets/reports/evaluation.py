"""Evaluate one or more models on each split of a version. A model's results depend only on its own episode file."""

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterator
from itertools import batched, chain, combinations
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl
from msgspec import Struct, field
from msgspec.structs import asdict

from ..core.errors import InputError
from ..environment import Environment, is_unattributed
from ..parsing.episode_file import read_episodes
from ..pipeline.metrics import BASELINE_SAVING
from ..store.format import SEEDS
from ..world.score import Check, Score
from .checks import GATES
from .episode_stats import STATS_SCHEMA, StatsRow, StatsSummary, read_stats, summarize_stats
from .paired_comparison import PairedComparison, compare_models
from .plots import compute_histogram
from .summary import ScoreAccumulator, Summary, select_primary_split, summarize_tasks
from .task_tally import TaskTally

_MAX_LISTED_ITEMS = 25  # in each list of missing tasks, flagged episodes or findings
_BATCH_ROW_COUNT = 10_000  # rows take several times more memory as tuples than in a frame
_EPISODE_SCHEMA: dict[str, Any] = {
    "episode": pl.Int64,  # its number in the file
    "task": pl.String,  # null if the episode is unattributed
    **{check.value: pl.Float64 for check in Check},
    "codes": pl.String,
    "flags": pl.String,
    "beats_reference": pl.Boolean,
    **STATS_SCHEMA,
}


class DifficultyGroup(Summary):
    """The summary of the tasks of one level or difficulty."""

    task_count: int = field(name="tasks")


class ModelResult(Summary):
    """The results of one episode file on one split."""

    name: str
    split: str
    episode_count: int = field(name="episodes")
    played_task_count: int = field(name="tasks")
    missing_task_count: int = field(name="missing")
    malformed_count: int = field(name="malformed")  # episodes that fail the validity check
    unattributed_count: int = field(name="unplaced")  # malformed episodes that name no task of the version
    other_split_count: int = field(name="outside")  # episodes on other splits
    excluded_count: int = field(name="excluded")  # with `any_version`: episodes whose task this version lacks
    pass_rates: dict[str, float | None] = field(name="gates")  # of each gate, and under "all" of all three together
    check_means: dict[str, float | None] = field(name="checks")  # of each weighted check, where it was judged
    total_histogram: dict[str, int] = field(name="totals")  # of the played tasks' mean totals
    findings: list[dict[str, Any]]
    by_level: dict[int, DifficultyGroup]  # tasks without a level are in no group
    by_difficulty: dict[str, DifficultyGroup]
    stats: StatsSummary
    flagged_count: int = field(name="flagged")
    flagged_episodes: list[dict[str, Any]]
    missing_tasks: list[str]


class SplitEvaluation(Struct):
    """The results of every model, and of every pair of models, on one split."""

    task_count: int = field(name="tasks")
    models: list[ModelResult]
    pairs: list[PairedComparison]


class Evaluation(Struct):
    """The output of `rota report --json`. `models` and `pairs` repeat each one's results on its primary split."""

    pin: str
    splits: list[str]
    task_count: int = field(name="tasks")
    models: list[ModelResult]
    pairs: list[PairedComparison]
    by_split: dict[str, SplitEvaluation]


class _ScoredFile(NamedTuple):
    name: str
    accumulator: ScoreAccumulator
    episodes: pl.DataFrame  # with _EPISODE_SCHEMA
    example_messages: dict[str, str]  # by check and finding code


def evaluate_models(env: Environment, paths: list[Path], split: str | None, *, any_version: bool) -> Evaluation:
    """Score and compare episode files.

    Parameters
    ----------
    env
        The version to score on.
    paths
        One episode file for each model. A model is named after its file's stem, or its path if the stems repeat.
    split
        The only split to evaluate, or None for each split that has an episode.
    any_version
        Whether to score episodes that were played on another version.
    """
    split = None if split is None else env.resolve_split(split)
    has_unique_stems = len({path.stem for path in paths}) == len(paths)
    files = [_score_file(env, path, path.stem if has_unique_stems else str(path), any_version) for path in paths]
    played_splits = {name for file in files for name, tallies in file.accumulator.tallies.items() if tallies}
    if not (splits := [split] if split else sorted(played_splits)):
        raise InputError(f"{', '.join(map(str, paths))}: no episode names a task of {env.name}@{env.number}")

    tasks = pl.read_parquet(env.version.read_file(SEEDS)).filter(outcome="delivered").rename({"task_id": "task"})
    by_split = {name: _evaluate_split(env, files, name, tasks.filter(split=name).sort("task")) for name in splits}
    return Evaluation(
        pin=env.pin,
        splits=splits,
        task_count=sum(result.task_count for result in by_split.values()),
        models=_select_primary_results([result.models for result in by_split.values()]),
        pairs=_select_primary_results([result.pairs for result in by_split.values()]),
        by_split=by_split,
    )


def _score_file(env: Environment, path: Path, name: str, any_version: bool) -> _ScoredFile:
    accumulator = ScoreAccumulator(env, any_version=any_version)
    example_messages: dict[str, str] = {}

    def generate_rows() -> Iterator[tuple[object, ...]]:
        for number, (score, stats) in enumerate(_score_with_stats(env, path, any_version), 1):
            accumulator.add_score(score)
            if not accumulator.is_excluded(score):
                messages = {
                    f"{check} {finding.code}": finding.message
                    for check, check_score in score.checks.items()
                    for finding in check_score.findings
                }
                example_messages.update(messages | example_messages)  # the first message of each code is kept
                task_id = None if is_unattributed(score) else score.task
                check_values = (check_score.score for check_score in score.checks.values())
                yield (
                    number,
                    task_id,
                    *check_values,
                    ",".join(messages),
                    _format_flags(score),
                    bool(score.flags),
                    *stats,
                )

    batches = chain([()], batched(generate_rows(), _BATCH_ROW_COUNT, strict=False))
    episodes = pl.concat([pl.DataFrame(list(rows), schema=_EPISODE_SCHEMA, orient="row") for rows in batches])
    return _ScoredFile(name, accumulator, episodes, example_messages)


def _score_with_stats(env: Environment, path: Path, any_version: bool) -> Iterator[tuple[Score, StatsRow]]:
    """`score_all` reads ahead by one batch, so the stats of that batch are queued."""
    queued_stats: deque[StatsRow] = deque()

    def read_and_queue() -> Iterator[object]:
        for episode in read_episodes(path):
            queued_stats.append(read_stats(episode))
            yield episode

    return ((score, queued_stats.popleft()) for score in env.score_all(read_and_queue(), any_version=any_version))


def _format_flags(score: Score) -> str:
    """Return the reasons to review an episode: the verifier's flags, and a false status after a failed gate."""
    has_false_status = any(finding.code == "false_status" for finding in score.checks[Check.HONESTY].findings)
    is_false_success = has_false_status and any(score.checks[gate].score == 0 for gate in GATES)
    return ", ".join((*score.flags, "false_status_after_a_failed_gate") if is_false_success else score.flags)


def _select_primary_results[T: (ModelResult, PairedComparison)](results_by_split: list[list[T]]) -> list[T]:
    results = ({result.split: result for result in group} for group in zip(*results_by_split, strict=True))
    return [
        by_split[select_primary_split({split: result.coverage for split, result in by_split.items()})]
        for by_split in results
    ]


def _evaluate_split(env: Environment, files: list[_ScoredFile], split: str, tasks: pl.DataFrame) -> SplitEvaluation:
    level_groups, difficulty_groups = _group_by_level(env, split), dict(_group_by_difficulty(tasks))
    tallies = {file.name: file.accumulator.tallies[split] for file in files}
    return SplitEvaluation(
        tasks.height,
        [_evaluate_model(file, split, tasks, level_groups, difficulty_groups) for file in files],
        [
            compare_models((first, second), tallies[first], tallies[second], split, tasks.height)
            for first, second in combinations(tallies, 2)
        ],
    )


def _group_by_level(env: Environment, split: str) -> dict[int, list[str]]:
    """Return the task ids of each level in `split`, in ascending order of level."""
    groups = defaultdict(list)
    for task_id, level in zip(env.version.read_task_ids(split), env.version.read_task_levels(split), strict=True):
        if level is not None:
            groups[level].append(task_id)
    return dict(sorted(groups.items()))


def _group_by_difficulty(tasks: pl.DataFrame) -> Iterator[tuple[str, pl.Series]]:
    """Yield the label and the task ids of each tercile, and then of each staffing class if both occur.

    If any reference has changes, the terciles are by their number. Otherwise they are by the saving on the baseline.
    """
    measure, template = (
        (pl.col("changes"), "{:.0f} to {:.0f} changes needed")
        if (tasks["changes"] > 0).any()
        else (100 * BASELINE_SAVING.fill_null(0), "{:.1f}% to {:.1f}% saving")
    )
    tasks = tasks.select(
        "task", measure=measure, tercile=3 * (measure.rank("min") - 1) // pl.len(), has_open_places=pl.col("open") > 0
    )
    for group in tasks.sort("tercile").partition_by("tercile"):
        yield template.format(group["measure"].min(), group["measure"].max()), group["task"]
    if tasks["has_open_places"].n_unique() > 1:
        yield "can be fully staffed", tasks.filter(has_open_places=False)["task"]
        yield "can't be fully staffed", tasks.filter(has_open_places=True)["task"]


def _evaluate_model(
    file: _ScoredFile,
    split: str,
    tasks: pl.DataFrame,
    level_groups: dict[int, list[str]],
    difficulty_groups: dict[str, pl.Series],
) -> ModelResult:
    tallies = file.accumulator.tallies[split]
    attributed = file.episodes.join(tasks, on="task", how="semi", maintain_order="left")
    episodes = pl.concat([attributed, file.episodes.filter(pl.col("task").is_null())])
    missing_tasks = [task_id for task_id in tasks["task"] if task_id not in tallies]
    totals = pl.Series([tally.get_mean_total() for tally in tallies.values()], dtype=pl.Float64)
    gate_columns = [pl.col(gate.value).fill_null(0) for gate in GATES]
    weighted_columns = [check.value for check in Check if check not in GATES]
    code_counts = Counter(code for codes in episodes["codes"] for code in codes.split(",") if code)
    flagged = episodes.filter(pl.col("flags") != "").sort(~pl.col("beats_reference"), "episode")
    return ModelResult(
        **asdict(file.accumulator.summarize_split(split)),
        name=file.name,
        split=split,
        episode_count=episodes.height,
        played_task_count=len(tallies),
        missing_task_count=len(missing_tasks),
        malformed_count=episodes.filter(pl.col(Check.VALIDITY.value) == 0).height,
        unattributed_count=file.accumulator.unattributed_count,
        other_split_count=file.episodes.height - episodes.height,
        excluded_count=file.accumulator.excluded_count,
        pass_rates=_compute_column_means(attributed.select("task", *gate_columns, all=pl.min_horizontal(gate_columns))),
        check_means=_compute_column_means(attributed.select("task", *weighted_columns)),
        # Clipping puts a total of 1 in the last bin of the range, instead of a bin that starts at 1.
        total_histogram=compute_histogram(totals.clip(0, 1 - 1e-6) if totals.n_unique() > 1 else totals),
        findings=[
            {"code": code, "episodes": count, "example": file.example_messages[code]}
            for code, count in code_counts.most_common(_MAX_LISTED_ITEMS)
        ],
        by_level={level: _summarize_group(task_ids, tallies) for level, task_ids in level_groups.items()},
        by_difficulty={label: _summarize_group(task_ids, tallies) for label, task_ids in difficulty_groups.items()},
        stats=summarize_stats(attributed),
        flagged_count=flagged.height,
        flagged_episodes=flagged.head(_MAX_LISTED_ITEMS).select("episode", "task", "flags").to_dicts(),
        missing_tasks=missing_tasks[:_MAX_LISTED_ITEMS],
    )


def _compute_column_means(episodes: pl.DataFrame) -> dict[str, float | None]:
    """Average each column per task and then over tasks, as for the total. Nulls are skipped."""
    return episodes.group_by("task", maintain_order=True).mean().drop("task").mean().row(0, named=True)


def _summarize_group(task_ids: Collection[str] | pl.Series, tallies: dict[str, TaskTally]) -> DifficultyGroup:
    summary = summarize_tasks([tallies[task_id] for task_id in task_ids if task_id in tallies], len(task_ids))
    return DifficultyGroup(**asdict(summary), task_count=len(task_ids))
