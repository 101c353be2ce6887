"""Assemble a project's definitions: an asset group with jobs and schedules for each spec, and the sensors."""

import os

import dagster as dg

from ..pipeline.plan import STAGES
from ..pipeline.project import Project
from .assets import define_asset
from .compute import ComputeResource
from .group import load_groups
from .schedules import define_audit_job, define_build_job, define_schedules
from .sensors import define_change_sensor, define_dead_run_sensor


def build_definitions(project: Project) -> dg.Definitions:
    """Return the definitions of `project`. Raise `InputError` if it has no spec."""
    project.require_specs()
    groups = load_groups(project)
    build_jobs = [define_build_job(group) for group in groups]
    return dg.Definitions(
        assets=[define_asset(group, stage) for group in groups for stage in STAGES],
        jobs=[*build_jobs, *(define_audit_job(group, project) for group in groups)],
        schedules=[schedule for group in groups for schedule in define_schedules(group)],
        sensors=[define_change_sensor(project, groups, build_jobs), define_dead_run_sensor(project)],
        resources={
            "compute": ComputeResource(dask_address=os.environ.get("ROTA_DASK", "")),
            "io_manager": dg.mem_io_manager,  # the assets' values are only for the caller of a run
        },
        # A spawned step costs seconds, and each asset already runs its shards in parallel.
        executor=dg.in_process_executor,
    )
