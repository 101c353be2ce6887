"""Materialise an environment's assets without the UI, and record the run in the project's Dagster instance."""

import logging
from collections.abc import Callable
from uuid import uuid4

import dagster as dg
from filelock import FileLock

from ..pipeline.last_build import BuildResult
from ..pipeline.plan import STAGES
from ..pipeline.project import Project
from .assets import SeedCounts, define_asset
from .compute import ComputeResource
from .failures import extract_error
from .group import load_group
from .liveness import OWNER_TAG, acquire_run_lock, format_owner
from .schedules import define_build_job


def build_environment(project: Project, name: str, compute: ComputeResource, log: Callable[[str], None]) -> BuildResult:
    """Build the environment `name` of `project` on `compute`, and send the assets' progress lines to `log`."""
    group = load_group(project, name)
    group.require_plan()
    job = dg.Definitions(
        [define_asset(group, stage) for stage in STAGES],
        jobs=[define_build_job(group)],
        resources={"compute": compute},
        loggers={"console": dg.LoggerDefinition(lambda context: _ProgressLogger(log))},
    ).resolve_job_def(group.job_name)
    with open_instance(project) as instance:
        # Locked and tagged from its creation, so that a process killed before the first step is detected too.
        run_id, tags = str(uuid4()), {OWNER_TAG: format_owner(project.root)}
        acquire_run_lock(instance, run_id)
        run = job.execute_in_process(
            {"loggers": {"console": {}}}, instance, raise_on_error=False, run_id=run_id, tags=tags
        )
    if not run.success:
        raise extract_error(run)
    result: BuildResult = run.asset_value(group.keys["version"])
    counts: SeedCounts = run.asset_value(group.keys["references"])
    return result._replace(solved=counts.computed, cached=counts.cached)


def open_instance(project: Project) -> dg.DagsterInstance:
    """Open the Dagster instance of `project`, and create it if it does not exist."""
    project.add_dagster_files()
    # Two builds that both find no database would both try to create its tables.
    with FileLock(project.dagster_home / ".opening"):
        return dg.DagsterInstance.from_config(str(project.dagster_home))


class _ProgressLogger(logging.Logger):
    """Sends the assets' own lines to `log`, and discards Dagster's events."""

    def __init__(self, log: Callable[[str], None]) -> None:
        super().__init__("rota")
        self._log_line = log

    def handle(self, record: logging.LogRecord) -> None:
        metadata = getattr(record, "dagster_meta", {})
        if record.levelno == logging.INFO and not metadata.get("dagster_event"):
            self._log_line(metadata.get("orig_message", ""))
