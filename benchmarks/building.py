"""Measure the overhead of `rota build` over solving, and its scaling: `python -m benchmarks.building`."""

import argparse
import secrets
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from .commands import create_project, measure_min_seconds, print_ratio, run_python, run_rota

_MIN_TASK_COUNT = 32  # a build of this size consists of start-up and fixed-size samples
_EXTEND_PATH = f"import sys; sys.path.append({str(Path(__file__).parent.parent)!r})"


def time_solver_in_build() -> None:
    """Run `rota build` on one worker, and write the seconds that it spends in `solve` to a file."""
    from rota_assets.cli.main import run_cli
    from rota_assets.pipeline.jobs import solve as job

    solve, durations = job.solve, []

    def time_solve(*arguments: object) -> object:
        start_time = time.perf_counter()
        reference = solve(*arguments)
        durations.append(time.perf_counter() - start_time)
        return reference

    job.solve = time_solve
    status = run_cli(["build", "--workers", "1"])
    Path("solver_seconds").write_text(str(sum(durations)))
    sys.exit(status)


def measure_parallel_speedup(directory: Path) -> float:
    """Return the throughput of two independent processes relative to one. Two threads of one core give well under 2."""
    script = "import benchmarks.solving as s; [s.time_solver(task) for task in s.generate_tasks(s.SUITES[0], '')]"
    run_script = partial(run_python, "-c", f"{_EXTEND_PATH}; {script}", directory=directory)
    single_seconds = run_script().wall_seconds
    with ThreadPoolExecutor(2) as threads:
        futures = [threads.submit(run_script) for _ in range(2)]
    return sum(single_seconds / future.result().wall_seconds for future in futures)


def measure_overhead(root: Path, task_count: int, salt: str) -> None:
    print(f"\nrota build, {task_count:,} medium weekly-rota tasks, less a build of {_MIN_TASK_COUNT}")
    imports = f"{_EXTEND_PATH}; import benchmarks.building as b"
    serial_seconds, solver_seconds, parallel_seconds = [], [], []
    for count in (_MIN_TASK_COUNT, task_count):
        serial_project, parallel_project = (
            create_project(root / f"{count}-{cores}", "weekly-rota", "medium", count, salt) for cores in (1, 2)
        )
        serial_seconds.append(
            run_python("-c", f"{imports}; b.time_solver_in_build()", directory=serial_project).wall_seconds
        )
        solver_seconds.append(float((serial_project / "solver_seconds").read_text()))
        parallel_seconds.append(run_rota("build", "--workers", 2, directory=parallel_project).wall_seconds)
    build_seconds = serial_seconds[1] - serial_seconds[0]
    print_ratio(
        "the whole build, on one core",
        build_seconds / (solver_seconds[1] - solver_seconds[0]),
        "its solver time",
        "≤ 1.3",
        f"{build_seconds:.0f} s",
    )
    print_ratio(
        "two cores",
        build_seconds / (parallel_seconds[1] - parallel_seconds[0]),
        "as fast as one",
        "≥ 1.8",
        f"{parallel_seconds[1] - parallel_seconds[0]:.0f} s",
    )
    print_ratio(
        "  two processes that only solve, and share nothing",
        measure_parallel_speedup(parallel_project),
        "as fast as one",
        None,
    )
    idle_seconds = measure_min_seconds("-m", "rota_assets", "build", directory=parallel_project)
    import_seconds = measure_min_seconds("-c", "import dagster, pandera.polars, polars", directory=parallel_project)
    print_ratio(
        "with nothing to do", idle_seconds / import_seconds, "importing its libraries", "≤ 2", f"{idle_seconds:.2f} s"
    )


def measure_scaling(root: Path, counts: Sequence[int], salt: str) -> None:
    print("\nrota build, easy weekly-rota tasks")
    first_usage = None
    for count in counts:
        directory = create_project(root / f"easy-{count}", "weekly-rota", "easy", count, salt)
        usage = run_rota("build", directory=directory)
        first_usage = first_usage or usage
        task_seconds = usage.cpu_seconds / count
        print_ratio(
            f"{count:,} tasks: the largest process",
            usage.peak_mib / first_usage.peak_mib,
            f"that of {counts[0]:,}",
            "≤ 1.5",
            f"{usage.peak_mib:.0f} MiB",
        )
        print_ratio(
            f"{count:,} tasks: CPU time for each",
            task_seconds * counts[0] / first_usage.cpu_seconds,
            f"that of {counts[0]:,}",
            "≈ 1",
            f"{1000 * task_seconds:.2f} ms",
        )


def run_benchmark() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--medium", type=int, default=10_000, help="the task count for the overhead; 0 skips it")
    parser.add_argument("--easy", type=int, nargs="*", default=[10_000, 100_000], help="the task counts for scaling")
    parser.add_argument("--keep", type=Path, help="a new directory to build in, for `benchmarks.using --large`")
    options, salt = parser.parse_args(), secrets.token_hex(4)
    with tempfile.TemporaryDirectory() as temporary_directory:
        if options.medium:
            measure_overhead(Path(temporary_directory), options.medium, salt)
        if options.easy:
            measure_scaling(options.keep or Path(temporary_directory), options.easy, salt)


if __name__ == "__main__":
    run_benchmark()
