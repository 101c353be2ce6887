"""An environment as a Dagster asset group."""

from dataclasses import dataclass

import dagster as dg

from ..core.canonical import hash_content
from ..core.errors import InputError, quote_value
from ..pipeline.plan import STAGES, Plan, Stage
from ..pipeline.project import Project, convert_to_dagster_name

FINGERPRINT_TAG = "rota/fingerprint"
UP_TO_DATE_CHECK = "up_to_date"
INPUTS_KEY, PIN_KEY = "inputs", "pin"  # the materialisation metadata that the sensor reads


@dataclass(frozen=True)
class AssetGroup:
    """An environment with its `plan`, or with the `error` that makes its spec unusable."""

    name: str
    id: str  # the name in Dagster
    plan: Plan | None
    error: str = ""

    @property
    def keys(self) -> dict[Stage, dg.AssetKey]:
        """The asset key of each stage."""
        return {stage: dg.AssetKey([self.id, stage]) for stage in STAGES}

    @property
    def job_name(self) -> str:
        """The name of the job that materialises all four assets."""
        return f"build_{self.id}"

    def get_fingerprint(self, stage: Stage) -> str:
        """Return the fingerprint of `stage`, or a hash of the error if there is no plan."""
        return self.plan.get_fingerprint(stage) if self.plan else hash_content(self.error)[:16]

    def require_plan(self) -> Plan:
        """Return the plan, or raise the spec's error as `InputError`."""
        if self.plan is None:
            raise InputError(self.error)
        return self.plan


def load_groups(project: Project) -> list[AssetGroup]:
    """Return a group for each spec of `project`."""
    return [load_group(project, name) for name in project.list_specs()]


def load_group(project: Project, name: str) -> AssetGroup:
    """Return the group of the environment `name` in `project`. An unusable spec raises nothing."""
    try:
        return AssetGroup(name, convert_to_dagster_name(name), _load_plan(project, name))
    except InputError as error:
        suffix = f"_{hash_content(name)[:6]}" if project.find_name_collision(name) else ""
        return AssetGroup(name, convert_to_dagster_name(name) + suffix, None, str(error))


def _load_plan(project: Project, name: str) -> Plan:
    plan = Plan(project, name)
    plan.compute_hash()  # reads every input, so that an invalid one raises here
    for key in ("rebuild_cron", "audit_cron"):
        try:
            if cron := getattr(plan.spec.automation, key):
                dg.ScheduleDefinition(name="validation", job_name="validation", cron_schedule=cron)
        except dg.DagsterInvalidDefinitionError:
            raise InputError(
                f"{plan.path}: automation.{key}: {quote_value(cron)} is not a cron line of five fields"
            ) from None
    return plan
