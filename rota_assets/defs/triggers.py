"""Keep the runs that a schedule or a sensor launched from publishing an environment with `on_change = "mark"`."""

import dagster as dg

from ..core.errors import RotaError
from ..pipeline.plan import Plan

_TRIGGER_TAGS = ("dagster/schedule_name", "dagster/sensor_name")


def require_permitted_trigger(run: dg.DagsterRun, plan: Plan) -> None:
    """Raise `RotaError` if a sensor or a schedule launched `run` although `plan` has `on_change = "mark"`.

    A run can be requested from definitions that were loaded before the spec changed, so the run checks this itself.
    """
    trigger_name = next((run.tags[tag] for tag in _TRIGGER_TAGS if tag in run.tags), None)
    if trigger_name and plan.spec.automation.on_change == "mark":
        raise RotaError(
            f'refused: {trigger_name} launched this run, but {plan.path} has on_change = "mark". '
            f"To publish, run `rota build {plan.name}` or materialize the assets in the UI"
        )
