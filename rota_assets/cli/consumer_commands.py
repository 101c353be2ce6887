"""Commands that use a pinned version: `score` and `export`."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import msgspec

from ..core.errors import InputError
from ..reports.terminal import escape_controls
from ..world.score import Check, Score
from .options import AllowWithdrawnOption, AnyVersionOption, JsonOption, StoreOption
from .output import convert_write_errors, open_output_file, print_json, print_result, print_to_stderr

if TYPE_CHECKING:
    from ..environment import Environment
    from ..reports.estimates import Estimate
    from ..reports.summary import ScoreAccumulator

_MAX_FINDINGS_PER_CHECK = 3


def score_episode_file(
    pin: str,
    episodes: Path,
    /,
    *,
    out: Path | None = None,
    any_version: AnyVersionOption = False,
    allow_withdrawn: AllowWithdrawnOption = False,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score each episode of a JSON Lines file, in order. A malformed episode scores 0, and scoring continues.

    Parameters
    ----------
    out
        Write the scores to this Parquet file, and print only the summary, unless --json is given.
    """
    from ..environment import is_unattributed, load
    from ..parsing.episode_file import read_episodes
    from ..reports.summary import ScoreAccumulator

    env = load(pin, store, allow_withdrawn=allow_withdrawn)
    accumulator = ScoreAccumulator(env, any_version=any_version)
    episode_count, unattributed_count, first_error = 0, 0, ""
    with ExitStack() as stack:
        if out:
            from ..pipeline.score_table import open_score_table

            add_table_row = stack.enter_context(open_score_table(stack.enter_context(open_output_file(out, b"PAR1"))))
        for episode_count, score in enumerate(env.score_all(read_episodes(episodes), any_version=any_version), 1):
            if is_unattributed(score):
                unattributed_count += 1
                first_error = first_error or score.checks[Check.VALIDITY].findings[0].message
            if out:
                add_table_row(episode_count, score)
            print_result(score, () if out else _format_score(episode_count, score), as_json)
            if not as_json:
                accumulator.add_score(score)
        detail = f" The first one: {escape_controls(first_error)}" if first_error else ""
        if unattributed_count == episode_count:  # raised inside the stack, so that no table is written
            raise InputError(
                f"{episodes}: none of its {episode_count:,} episodes names a task of {env.name}@{env.number}.{detail}"
            )
    if unattributed_count:
        counts = f"{unattributed_count:,} of {episode_count:,}"
        print_to_stderr(f"rota: {counts} episodes name no task of this version, and score 0.{detail}")
    if not as_json:
        _print_summaries(accumulator, env.pin)


def _format_score(episode_number: int, score: Score) -> Iterator[str]:
    yield " ".join([f"{episode_number}. {score.task or '(no task)'}  {score.total:.4f}", *score.flags])
    for check, check_score in score.checks.items():
        for finding in check_score.findings[:_MAX_FINDINGS_PER_CHECK]:
            yield f"   {check} {check_score.score:.2f}  {finding.message}"
        if (omitted_count := len(check_score.findings) - _MAX_FINDINGS_PER_CHECK) > 0:
            yield f"   {check} {check_score.score:.2f}  … and {omitted_count} more"


def _print_summaries(accumulator: ScoreAccumulator, pin: str) -> None:
    from ..reports.task_tally import select_shown_k

    zero_label = "missing tasks and episodes that name no task" if accumulator.unattributed_count else "missing tasks"
    for split in sorted(split for split, tallies in accumulator.tallies.items() if tallies):
        summary = accumulator.summarize_split(split)
        print(
            f"split {split}: {summary.coverage} played; episodes: {accumulator.count_episodes(split):,}",
            f"  gate pass rate: {summary.gate_pass_rate.mean:.4f} ({_format_interval(summary.gate_pass_rate)})",
            f"  optimal rate: {summary.optimal_rate.mean:.4f} ({_format_interval(summary.optimal_rate)})",
            f"  mean of {summary.coverage.played:,} on {pin}: {summary.total.mean:.4f}",
            f"  {_format_interval(summary.total)}",
            f"  with {zero_label} as 0: {summary.mean_missing_as_zero:.4f}",
            "  " + ", ".join(f"pass^{k}: {summary.pass_k[k]:.4f}" for k in select_shown_k(summary.pass_k)),
            sep="\n",
        )
        if summary.ties.task_count:
            print(f"  tasks whose rollouts all tie: {summary.ties}")
    if accumulator.excluded_count:
        print(f"excluded: {accumulator.excluded_count:,} episodes whose task is not in this version")


def _format_interval(estimate: Estimate) -> str:
    return f"95% interval: {estimate.low:.4f} to {estimate.high:.4f}"


def export_version(
    pin: str,
    /,
    *,
    format: Literal["tasks", "episodes", "sft", "wheel"],
    out: Path,
    split: str | None = None,
    allow_withdrawn: AllowWithdrawnOption = False,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Export a version in another format.

    Parameters
    ----------
    format
        tasks: JSON Lines of task files. episodes: the reference's, each scoring 1. sft: the reference played through
        the tools, as chat transcripts. wheel: a pip-installable package of the version and its verifier.
    out
        The file to write; for a wheel, the output directory.
    split
        Only this split. By default all of them, and for sft only train.
    """
    from ..environment import load
    from ..exports.wheel import build_wheel, format_package_name

    env = load(pin, store, allow_withdrawn=allow_withdrawn)
    result: dict[str, object] = {"pin": env.pin, "format": format, "out": str(out)}
    with convert_write_errors(out):
        if format != "wheel":
            result["records"] = _write_json_lines(out, _select_records(env, format, split))
            detail = f"{result['records']:,} records"
        elif split:
            raise InputError("--split cannot be used with --format wheel, because the digest covers every split")
        else:
            result |= {"out": str(build_wheel(env, out)), "package": format_package_name(env)}
            detail = f"use it with `import {result['package']} as package; env = package.load()`"
    if as_json:
        print_json(result)
    else:
        print_to_stderr(f"wrote {result['out']} from {env.pin}: {detail}")


def _select_records(
    env: Environment, record_format: Literal["tasks", "episodes", "sft"], split: str | None
) -> Iterable[object]:
    from ..exports.sft import generate_transcripts

    if record_format == "tasks":
        return (task.to_file_fields() for task in env.tasks(split))
    if record_format == "episodes":
        return env.reference_episodes(split)
    if split is None and "train" not in env.splits:
        raise InputError(
            f"{env.name}@{env.number} has no train split; use --split to export another split's references"
        )
    return generate_transcripts(env, split or "train")


def _write_json_lines(path: Path, records: Iterable[object]) -> int:
    record_count = 0
    with open_output_file(path) as file:
        for record in records:
            record_count += 1
            file.write(msgspec.json.encode(record) + b"\n")
    return record_count
