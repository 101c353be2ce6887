"""Measure scoring, playing and reporting through the consumer API: `python -m benchmarks.using`."""

import argparse
import gc
import json
import random
import secrets
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle, islice
from math import ceil
from pathlib import Path

import msgspec

import rota_assets
from rota_assets.environment import Environment
from rota_assets.interaction.episode_conversion import convert_to_actions, convert_to_answer
from rota_assets.verifier.inspection import Inspector
from rota_assets.verifier.truthful_episode import build_truthful_episode

from .commands import Usage, create_project, measure_min_seconds, print_ratio, run_python, run_rota
from .other_commands import measure_other_commands

_EPISODE_COUNT = 100_000


def time_mean_call(function: Callable[..., object], items: Sequence[object]) -> float:
    """Return the mean CPU seconds of calling `function` on each of `items`."""
    start_time = time.process_time()
    for item in items:
        function(item)
    return (time.process_time() - start_time) / len(items)


def measure_minimums(*measurements: Callable[[], float], rounds: int = 9) -> list[float]:
    """Return the minimum of each measurement. The rounds are interleaved, so noise affects all of them equally."""
    return list(map(min, zip(*([measure() for measure in measurements] for _ in range(rounds)), strict=True)))


def load_warm_environment(directory: Path) -> Environment:
    """Load the version, read its chunks and run its conformance episodes, but prepare no task."""
    env = rota_assets.load("bench@1", directory / "store")
    env.score(None)
    for task_id in env.task_ids()[:1000]:
        env.reference(task_id)
    gc.collect()  # otherwise the next measurement includes freeing the previous environment
    return env


def encode_reference_episodes(env: Environment, max_count: int = 1000) -> list[bytes]:
    return [msgspec.json.encode(episode) for episode in islice(env.reference_episodes(), max_count)]


def encode_baseline_episodes(env: Environment) -> list[bytes]:
    records = map(env.reference, env.task_ids())
    episodes = (
        build_truthful_episode(record.baseline_roster, Inspector(env.task(record.task_id)), record.open)
        for record in records
    )
    return [msgspec.json.encode(episode) for episode in episodes]


def measure_scoring(directory: Path, size: str) -> float:
    """Print the scoring times, and return the seconds of one score on a task that was scored before."""
    env = load_warm_environment(directory)
    episodes, baseline_episodes = encode_reference_episodes(env), encode_baseline_episodes(env)

    def time_score_after(previous_episodes: list[bytes]) -> float:
        env = load_warm_environment(directory)
        for episode in previous_episodes:
            env.score(episode)
        gc.collect()  # otherwise the scores include a collection that preparing the tasks triggered
        return time_mean_call(env.score, episodes)

    json_seconds, repeat_seconds, new_rows_seconds, new_task_seconds, dict_seconds, struct_seconds = measure_minimums(
        partial(time_mean_call, json.loads, episodes),
        partial(time_score_after, episodes),
        partial(time_score_after, baseline_episodes),
        partial(time_score_after, []),
        partial(time_mean_call, env.score, list(map(json.loads, episodes))),
        partial(time_mean_call, env.score, list(islice(env.reference_episodes(), len(episodes)))),
    )
    print(f"\n{size}, {len(episodes)} tasks; json.loads of a reference's episode takes {1e6 * json_seconds:.0f} µs")
    for label, seconds, target in (
        ("a task seen before, and people's rows too", repeat_seconds, "≤ 5"),
        ("a task seen before, but only with its baseline", new_rows_seconds, "≤ 5"),
        ("a new task whose chunk is read", new_task_seconds, "≤ 20"),
    ):
        print_ratio(f"env.score: {label}", seconds / json_seconds, "json.loads", target, f"{1e6 * seconds:.0f} µs")
    for type_name, seconds in (("a dict", dict_seconds), ("an Episode", struct_seconds)):
        print_ratio(
            f"env.score: {type_name}, seen before",
            seconds / repeat_seconds,
            "that of its bytes",
            None,
            f"{1e6 * seconds:.0f} µs",
        )
    return repeat_seconds


def measure_playing(directory: Path, score_seconds: float) -> None:
    env = load_warm_environment(directory)
    scripts = [
        (episode.task, convert_to_actions(env.task(episode.task), episode)) for episode in env.reference_episodes()
    ]
    ids = [task_id for task_id, _ in scripts]
    print_ratio("env.start, on a new task", time_mean_call(env.start, ids) / score_seconds, "a score", "≤ 5")
    durations_by_tool: dict[str, list[float]] = {}
    for task_id, actions in scripts:
        attempt = env.start(task_id)
        for action in actions:
            durations_by_tool.setdefault(action.tool, []).append(
                time_mean_call(lambda action, attempt=attempt: attempt.call(*action), [action])
            )
    tool, seconds = max(
        ((tool, sum(durations) / len(durations)) for tool, durations in durations_by_tool.items()),
        key=lambda pair: pair[1],
    )
    print_ratio(f"the slowest tool on a new task ({tool})", seconds / score_seconds, "a score", "≤ 5")
    print_ratio("env.prompt", time_mean_call(env.prompt, ids) / score_seconds, "a score", None)
    replies = [
        (episode.task, f"My repair: {convert_to_answer(env.task(episode.task), episode)}")
        for episode in env.reference_episodes()
    ]
    seconds = time_mean_call(lambda reply: env.score_completion(*reply), replies)
    print_ratio("env.score_completion", seconds / score_seconds, "a score", None)


def measure_command_line(directory: Path, episode_count: int) -> None:
    env = load_warm_environment(directory)
    episodes = list(islice(cycle(encode_reference_episodes(env)), episode_count))
    for name, lines in (("episodes", episodes), ("tenth", episodes[: episode_count // 10])):
        with (directory / name).open("wb") as file:
            file.writelines(line + b"\n" for line in lines)
    usage: list[Usage] = []

    def time_command() -> float:
        usage.append(run_rota("score", "bench@1", "episodes", "--json", directory=directory))
        return usage[-1].cpu_seconds

    # Both sides score every episode: the minimum of short rounds would filter out more noise than that of long ones.
    library_seconds, seconds = measure_minimums(
        lambda: time_mean_call(env.score, episodes) * episode_count, time_command, rounds=3
    )
    print_ratio(
        f"rota score, {episode_count:,} episodes",
        library_seconds / seconds,
        "env.score's rate",
        "≥ 0.8",
        f"{seconds:.1f} s",
    )
    large_mib, small_mib = (
        usage[-1].peak_mib,
        run_rota("score", "bench@1", "tenth", "--json", directory=directory).peak_mib,
    )
    print_ratio("  its memory", large_mib / small_mib, "that of a tenth as many", "≈ 1", f"{large_mib:.0f} MiB")
    measure_html_page(directory, f"rota report, {episode_count:,} episodes", "report", "bench@1", "episodes")


def measure_html_page(directory: Path, label: str, *command: str) -> None:
    usage = run_rota(*command, "--html", "page.html", directory=directory)
    print(
        f"  {label}: {usage.cpu_seconds:.1f} s, and a page of {(directory / 'page.html').stat().st_size / 1000:.0f} kB"
    )


def measure_startup(directory: Path) -> None:
    env = load_warm_environment(directory)
    episodes = encode_reference_episodes(env)
    print(f"\nA version of {len(env):,} tasks")
    (directory / "one").write_bytes(episodes[-1])
    score_script = "import rota_assets; assert rota_assets.load('bench@1').score(open('one', 'rb').read()).total == 1"
    seconds = measure_min_seconds("-c", score_script, directory=directory)
    polars_seconds = measure_min_seconds("-c", "import polars", directory=directory)
    print_ratio(
        "import, load and the first score", seconds / polars_seconds, "import polars", "≤ 2", f"{seconds:.2f} s"
    )
    ids = env.task_ids()
    seconds, score_seconds = measure_minimums(
        lambda: time_mean_call(env.task, random.choices(ids, k=500)),
        lambda: min(time_mean_call(env.score, episodes) for _ in range(2)),
    )
    print_ratio("a task drawn at random", seconds / score_seconds, "a score", "≤ 30", f"{1e6 * seconds:.0f} µs")
    draw_script = (
        "import rota_assets, random; e = rota_assets.load('bench@1'); ids = e.task_ids(); [e.task(i).id for i in "
    )
    small_mib, large_mib = (
        run_python("-c", f"{draw_script}random.choices(ids, k={k})]", directory=directory).peak_mib
        for k in (2000, 20_000)
    )
    print_ratio(
        "  the memory of 20,000 draws", large_mib / small_mib, "that of a tenth as many", "≈ 1", f"{large_mib:.0f} MiB"
    )
    measure_html_page(directory, "rota show", "show", "bench@1")


def run_benchmark() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--large", type=Path, nargs="*", default=[], help="projects that `benchmarks.building --keep` made"
    )
    parser.add_argument("--scale", type=float, default=1, help="multiplies the numbers of tasks and episodes")
    options, salt = parser.parse_args(), secrets.token_hex(4)
    with tempfile.TemporaryDirectory() as temporary_directory:
        for preset, size, task_count in (("easy", "8 × 7", 1000), ("medium", "24 × 28", 200), ("hard", "60 × 28", 40)):
            directory = create_project(
                Path(temporary_directory) / preset, "roster-repair", preset, ceil(task_count * options.scale), salt
            )
            run_rota("build", directory=directory)
            measure_playing(directory, measure_scoring(directory, f"roster-repair {size}"))
            if preset == "medium":
                measure_command_line(directory, ceil(_EPISODE_COUNT * options.scale))
                measure_other_commands(directory)
        for directory in (Path(temporary_directory) / "easy", *options.large):
            measure_startup(directory)


if __name__ == "__main__":
    run_benchmark()
