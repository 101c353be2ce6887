"""Run the solvers on the instances of a public benchmark, and print their results beside the best known costs."""

import argparse
import csv
import subprocess
import sys
import tempfile
from pathlib import Path

import msgspec

from .instance_runs import MAIN_SOLVER, SOLVERS, Run


def build_parser(name: str, description: str | None, default_effort: float) -> argparse.ArgumentParser:
    """Return the options that `run_suite` reads, for the benchmark `name`."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("directory", type=Path, metavar="DIRECTORY")
    parser.add_argument("--run", nargs="*", choices=list(SOLVERS), default=list(SOLVERS), help="empty to only print")
    parser.add_argument("--effort", type=float, default=default_effort, help="our limit, in deterministic seconds")
    parser.add_argument("--peer-seconds", type=float, default=120.0, help="CPU seconds, model building included")
    parser.add_argument("--results", type=Path, default=Path(tempfile.gettempdir(), f"rota-{name}-results.jsonl"))
    return parser


def read_best_known(path: Path) -> dict[str, int | None]:
    """Return the column `best_known` of the CSV file `path` by `instance`, with None for an empty cell."""
    with path.open(newline="") as file:
        return {row["instance"]: int(row["best_known"]) if row["best_known"] else None for row in csv.DictReader(file)}


def run_suite(options: argparse.Namespace, best_known: dict[str, int | None], suffix: str) -> int:
    """Run each instance of `best_known`, whose path ends in `suffix`. Returns 1 if a bound exceeds its cost, else 0."""
    limits = {solver: options.effort if solver == MAIN_SOLVER else options.peer_seconds for solver in SOLVERS}
    for instance in best_known:
        for solver in options.run:
            if (instance, solver) not in _read_runs(options.results, limits):
                path = options.directory.resolve() / f"{instance}{suffix}"
                command = [sys.executable, "-m", f"{__package__}.instance_runs", solver, str(path), str(limits[solver])]
                line = subprocess.run(command, stdout=subprocess.PIPE, check=True, cwd=Path(__file__).parents[1]).stdout
                with options.results.open("ab") as file:
                    file.write(line + b"\n")

    runs = _read_runs(options.results, limits)
    print(_format_table(best_known, runs))
    invalid_runs = [
        run for run in runs.values() if (cost := best_known.get(run.instance)) is not None and (run.bound or 0) > cost
    ]
    for run in invalid_runs:
        print(f"{run.instance}: the bound from {run.solver} is above the best known cost", file=sys.stderr)
    return 1 if invalid_runs else 0


def _read_runs(results_path: Path, limits: dict[str, float]) -> dict[tuple[str, str], Run]:
    lines = results_path.read_bytes().splitlines() if results_path.exists() else []
    runs = [msgspec.json.decode(line, type=Run) for line in lines]
    return {(run.instance, run.solver): run for run in runs if run.limit == limits[run.solver]}


def _format_table(best_known: dict[str, int | None], runs: dict[tuple[str, str], Run]) -> str:
    header = ["instance", "best known"]
    header += [column for solver in SOLVERS for column in (solver, "cost", "bound", "CPU s", "MiB")]
    rows = [header, ["---"] * len(header)]
    for instance, best_cost in best_known.items():
        cells: list[object] = [instance.removeprefix("Instance"), best_cost]
        for solver in SOLVERS:
            run = runs.get((instance, solver))
            cells += (
                [run.status, run.cost, run.bound, run.cpu_seconds, run.peak_mib] if run else ["not run", *[None] * 4]
            )
        rows.append(["" if cell is None else str(cell) for cell in cells])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
