"""Compare Dagster's records of an environment's assets with its current plan."""

import time
from functools import lru_cache
from typing import NamedTuple

import dagster as dg

from ..core.errors import InputError
from ..pipeline.plan import Plan, Stage
from ..store.errors import UnreachableError
from .group import INPUTS_KEY, PIN_KEY, AssetGroup

_STORE_POLL_INTERVAL_SECONDS = 30  # the store may be remote


class AssetStatus(NamedTuple):
    """The status of one environment's assets."""

    outdated_reasons: dict[Stage, str]  # in order of stage
    stages_to_build: tuple[Stage, ...]  # from the first that is outdated, was never built, or failed in its last run
    is_running: bool
    last_runs: dict[Stage, str]  # changes whenever a run may have overwritten the asset's check


def get_asset_status(instance: dg.DagsterInstance, group: AssetGroup) -> AssetStatus:
    """Read the status of the assets of `group` from `instance`."""
    records = instance.get_asset_records(list(group.keys.values()))
    entries = {record.asset_entry.asset_key: record.asset_entry for record in records}
    outdated_reasons, last_runs, is_running = {}, {}, False
    stages_to_build: tuple[Stage, ...] = ()
    for stage, key in group.keys.items():
        entry = entries.get(key)
        event = entry.last_materialization if entry else None
        run = instance.get_run_by_id(entry.last_run_id) if entry and entry.last_run_id else None
        if reason := _explain_outdated(group, stage, event):
            outdated_reasons[stage] = reason
        if stages_to_build or reason or event is None or (run and run.is_failure and event.run_id != run.run_id):
            stages_to_build += (stage,)
        is_running |= bool(run and not run.is_finished)
        last_runs[stage] = f"{run.run_id} {run.is_finished}" if run else ""
    return AssetStatus(outdated_reasons, stages_to_build, is_running, last_runs)


def _explain_outdated(group: AssetGroup, stage: Stage, event: dg.EventLogEntry | None) -> str | None:
    """Return the reason why the materialisation in `event` is outdated, if it is."""
    if group.plan is None:
        return f"The spec can't be used: {group.error}"
    if event is None or event.asset_materialization is None:
        return None
    inputs, pin = map(event.asset_materialization.metadata.get, (INPUTS_KEY, PIN_KEY))
    recorded_hashes = inputs.value if inputs and isinstance(inputs.value, dict) else {}
    if changes := [name for name, value in group.plan.inputs[stage].items() if recorded_hashes.get(name) != value]:
        return f"Changed since this was built: {'; '.join(changes)}."
    poll_index = time.time() // _STORE_POLL_INTERVAL_SECONDS
    return _explain_unloadable(group.plan, str(pin.value), event.run_id, poll_index) if pin else None


@lru_cache(maxsize=256)
def _explain_unloadable(plan: Plan, pin: str, run_id: str, poll_index: float) -> str | None:
    """Return the reason why consumers can't load `pin`, if any. `run_id` and `poll_index` only expire the cache."""
    try:
        plan.project.open_store().resolve_pin(pin)
    except InputError as error:
        return None if isinstance(error, UnreachableError) else f"Consumers can't load this version: {error}"
    return None
