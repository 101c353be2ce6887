"""Run a command in a subprocess, and measure the time and memory of its whole process tree."""

import subprocess
import sys
from pathlib import Path
from typing import NamedTuple


class Usage(NamedTuple):
    """The resources that one command used."""

    wall_seconds: float
    cpu_seconds: float
    peak_mib: float  # of the largest process


def run_python(*arguments: object, directory: Path) -> Usage:
    """Run Python with `arguments` in `directory`, and exit if it fails."""
    wrapper = [sys.executable, "-I", str(Path(__file__).with_name("measure_usage.py"))]
    process = subprocess.run([*wrapper, *map(str, arguments)], cwd=directory, stdout=subprocess.PIPE, check=False)
    if process.returncode:
        raise SystemExit(f"{' '.join(map(str, arguments))} failed in {directory}")
    return Usage(*map(float, process.stdout.split()))


def run_rota(*arguments: object, directory: Path) -> Usage:
    """Run `rota` with `arguments` in `directory`."""
    return run_python("-m", "rota_assets", *arguments, directory=directory)


def measure_min_seconds(*arguments: object, directory: Path) -> float:
    """Return the minimum wall-clock time of five runs of Python with `arguments` in `directory`."""
    return min(run_python(*arguments, directory=directory).wall_seconds for _ in range(5))


def create_project(directory: Path, family: str, preset: str, task_count: int, salt: str) -> Path:
    """Create a project in `directory` whose `bench` has `task_count` tasks of `family`, `preset` and `salt`."""
    (directory / "environments").mkdir(parents=True, exist_ok=True)
    spec = f'family = "{family}"\nsalt = "{salt}"\n[splits]\ntest = {task_count}\n[generator]\npreset = "{preset}"\n'
    (directory / "environments" / "bench.toml").write_text(spec)
    return directory


def print_ratio(label: str, ratio: float, baseline: str, target: str | None, detail: str = "") -> None:
    """Print one table row: `label`, its `ratio` to `baseline`, the `target` for that ratio, and `detail`."""
    target_text = f"target {target}" if target else ""
    print(f"  {label:60}{ratio:7.2f}× {baseline:26} {target_text:15} {detail}".rstrip(), flush=True)
