"""An environment's build and audit jobs, and their schedules."""

from typing import Any

import dagster as dg
import msgspec

from ..core.errors import RotaError
from ..pipeline.audit import audit_version
from ..pipeline.project import Project
from ..store.format import AUDIT_SAMPLE
from .compute import ComputeResource
from .failures import convert_errors
from .group import AssetGroup
from .liveness import register_run


def define_build_job(group: AssetGroup) -> Any:  # Dagster does not export the type
    """Define the job that materialises the assets of `group`."""
    description = f"Build {group.name}. It publishes no version if no input changed."
    return dg.define_asset_job(group.job_name, list(group.keys.values()), description=description)


def define_audit_job(group: AssetGroup, project: Project) -> dg.JobDefinition:
    """Define the job that audits the versions of `group` in the store of `project`."""

    @dg.op(name=f"audit_{group.id}_versions")
    def audit_versions(context: dg.OpExecutionContext, compute: ComputeResource) -> None:
        with convert_errors():
            register_run(context.instance, context.run.run_id, project.root)
            store = project.open_store()
            entries, listing_errors, _ = store.list_versions(group.name)
            problems = list(map(str, listing_errors))
            for entry in entries:
                if not store.read_withdrawal(entry):
                    result = audit_version(store, entry, compute.pool, AUDIT_SAMPLE, context.log.info)
                    context.log_event(
                        dg.AssetObservation(group.keys["version"], metadata={"audit": msgspec.to_builtins(result)})
                    )
                    problems += result.problems
            if problems:
                raise RotaError("\n".join(problems))

    description = f"Audit each version of {group.name} that is not withdrawn."
    return dg.GraphDefinition(f"audit_{group.id}", node_defs=[audit_versions]).to_job(description=description)


def define_schedules(group: AssetGroup) -> list[dg.ScheduleDefinition]:
    """Define the schedules that the spec of `group` enables."""
    if group.plan is None:
        return []
    automation = group.plan.spec.automation
    schedules = (
        ("rebuild", group.job_name, automation.rebuild_cron if automation.on_change == "rebuild" else ""),
        ("audit", f"audit_{group.id}", automation.audit_cron),
    )
    return [
        dg.ScheduleDefinition(
            name=f"scheduled_{action}_{group.id}",
            job_name=job_name,
            cron_schedule=cron,
            execution_timezone=automation.timezone,
            default_status=dg.DefaultScheduleStatus.RUNNING,
        )
        for action, job_name, cron in schedules
        if cron
    ]
