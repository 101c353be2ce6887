"""Time the remaining commands on a built version, and list the large libraries that the fast ones import."""

import re
import subprocess
import sys
from pathlib import Path

import msgspec

import rota_assets

from .commands import measure_min_seconds, print_ratio, run_rota

_FAST_COMMANDS = (["--help"], ["list"], ["check", "task.json", "roster.json"])


def _write_task_files(directory: Path) -> None:
    env = rota_assets.load("bench@1", directory / "store")
    episode = next(env.reference_episodes())
    (directory / "task.json").write_bytes(msgspec.json.encode(env.task(episode.task).to_file_fields()))
    (directory / "roster.json").write_bytes(msgspec.json.encode(episode.roster))


def measure_other_commands(directory: Path) -> None:
    """Print a row for each command, run on the built project in `directory`."""
    _write_task_files(directory)
    polars_seconds = measure_min_seconds("-c", "import polars", directory=directory)
    for command in _FAST_COMMANDS:
        import_command = [sys.executable, "-X", "importtime", "-m", "rota_assets", *command]
        log = subprocess.run(import_command, cwd=directory, capture_output=True, text=True, check=True).stderr
        libraries = ", ".join(sorted(set(re.findall(r"\| +(dagster|ortools|pandera)$", log, re.MULTILINE))))
        seconds = measure_min_seconds("-m", "rota_assets", *command, directory=directory)
        imports = f"imports {libraries or 'no Dagster, OR-Tools or pandera'}"
        print_ratio(
            f"rota {command[0]}", seconds / polars_seconds, "import polars", None, f"{seconds:.2f} s; {imports}"
        )

    commands = {
        "solve": ["task.json"],
        "diff": ["bench@1", "bench@1"],
        "audit": ["bench@1"],
        **{
            f"export --format {format_name}": ["bench@1", "--out", f"exported-{format_name}", *split]
            for format_name, split in (("tasks", []), ("episodes", []), ("sft", ["--split", "test"]), ("wheel", []))
        },
    }
    for name, arguments in commands.items():
        seconds = run_rota(*name.split(), *arguments, directory=directory).wall_seconds
        print_ratio(f"rota {name}", seconds / polars_seconds, "import polars", None, f"{seconds:.2f} s")
