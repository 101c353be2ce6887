"""Commands that work on a project directory: `init`, `dev`, `build` and `prune`."""

import os
import socket
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from ..core.errors import InputError, RotaError
from .options import JsonOption
from .output import print_json, print_result, print_to_stderr

type CountOption = Annotated[int, Parameter(validator=validators.Number(gte=0, lte=100_000))]


def initialize_project(
    directory: Path = Path(), /, *, ward: str | None = None, csv: bool = False, as_json: JsonOption = False
) -> None:
    """Create a project directory with the shipped specs and Dagster's files. No existing file is overwritten.

    Parameters
    ----------
    ward
        A name. Also write wards/NAME.xlsx, an example ward to replace with your own, and a spec that uses it.
    csv
        Write that ward as CSV files in wards/NAME/.
    """
    from ..parsing.files import prefix_errors
    from ..pipeline.project import Project
    from .ward_template import add_ward_template, get_tables_path

    if csv and ward is None:
        raise InputError("--csv requires --ward NAME")
    ward_paths = [] if ward is None else add_ward_template(directory, ward, as_csv=csv)
    with prefix_errors(directory):
        paths = Project(directory).add_template_files() + ward_paths
    command = "rota build"
    if ward:
        command = f"rota import {get_tables_path(ward, as_csv=csv)} --out wards/{ward}.json && rota build {ward}"
    lines = [*(f"wrote {directory / path}" for path in paths), f"Next, in {directory.absolute()}: {command}"]
    print_result({"folder": str(directory.absolute()), "written": paths}, lines, as_json)


def run_dev_server(*, port: Annotated[int, Parameter(validator=validators.Number(gte=1, lte=65535))] = 3000) -> int:
    """Start the Dagster UI, sensors and schedules, on 127.0.0.1."""
    from ..pipeline.project import Project
    from .dagster_process import run_dagster

    project = Project()
    project.require_specs()
    project.add_dagster_files()
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        raise InputError(f"port {port}: {os.strerror(error.errno or 0).lower()}; choose another with --port") from None
    environment = os.environ | {"DAGSTER_HOME": str(project.dagster_home), "DAGSTER_DISABLE_TELEMETRY": "1"}
    return run_dagster(["dev", "-w", "workspace.yaml", "-h", "127.0.0.1", "-p", str(port)], environment)


def build_environments(
    *names: str, workers: CountOption = 0, shard_size: CountOption = 0, dask: str = "", as_json: JsonOption = False
) -> int:
    """Generate, solve, verify and freeze environments, without the UI.

    Parameters
    ----------
    names
        The environments to build. By default, every spec in environments/.
    workers
        How many tasks are solved at once. 0: one for each core.
    shard_size
        Seeds in each shard. 0: derived from the size of the tasks. No result depends on it.
    dask
        The address of a Dask scheduler, to run the shards on its cluster. By default ROTA_DASK, if that is set.
    """
    from ..pipeline.last_build import reuse_last_build
    from ..pipeline.plan import Plan
    from ..pipeline.project import Project

    project, results, status = Project(), [], 0
    for name in dict.fromkeys(names or project.require_specs()):
        try:
            with redirect_stdout(sys.stderr):
                if not (result := reuse_last_build(Plan(project, name), print_to_stderr)):
                    from ..defs import headless
                    from ..defs.compute import ComputeResource

                    address = dask or os.environ.get("ROTA_DASK", "")
                    compute = ComputeResource(workers=workers, shard_size=shard_size, dask_address=address)
                    result = headless.build_environment(project, name, compute, print_to_stderr)
        except (RotaError, OSError) as error:  # the remaining environments are still built
            print_to_stderr(f"rota: {name}: {error}")
            status = max(status, 2 if isinstance(error, InputError) else 1)
            continue
        results.append(result._asdict())
        if not as_json:
            counts = f"{result.dropped:,} seeds dropped, {result.solved:,} solved, {result.cached:,} from cache"
            print(
                f"{result.pin}\n  {'new' if result.new else 'unchanged'}: {result.tasks:,} tasks; {counts}", flush=True
            )
    if as_json:
        print_json(results)
    return status


def prune_shards(*, shard_size: CountOption = 0, as_json: JsonOption = False) -> None:
    """Delete the cached shards that no spec needs. It never modifies a version.

    Parameters
    ----------
    shard_size
        The --shard-size of your builds, if it is not the default.
    """
    from ..pipeline.project import Project
    from ..pipeline.prune import prune_cache

    result = prune_cache(Project(), shard_size)
    summary = f"removed {result.removed:,} cached shards ({result.bytes_freed / 1e6:,.1f} MB), and kept {result.kept:,}"
    print_result(result._asdict(), [summary], as_json)
