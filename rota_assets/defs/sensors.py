"""The sensors: one keeps every environment consistent with the files on disk, and one fails killed runs."""

import time
from collections.abc import Iterator
from typing import Any

import dagster as dg
import msgspec
from msgspec import Struct, field

from ..core.canonical import hash_content
from ..pipeline.execution.fingerprints import LOADED_SOURCES, SourceSnapshot
from ..pipeline.plan import STAGES
from ..pipeline.project import Project
from .asset_status import AssetStatus, get_asset_status
from .group import FINGERPRINT_TAG, UP_TO_DATE_CHECK, AssetGroup, load_groups
from .liveness import fail_dead_runs
from .reloading import find_load_error, request_reload

MAX_ATTEMPT_COUNT = 3
RETRY_DELAY_SECONDS = 10  # multiplied by the number of attempts so far
_TICK_SECONDS = 4  # the daemon polls every five seconds, so a value of five would skip every other poll


class _Attempts(Struct):
    """The runs requested for one fingerprint. A run key would neither retry a failure nor rebuild A after A, B."""

    fingerprint: str
    count: int = 0
    next_attempt_time: float = 0.0


class _Cursor(Struct):
    files_hash: str = ""  # at the last tick
    load_errors: dict[str, str] = field(default_factory=dict)  # by the last tried files hash; empty if they load
    # By asset key: its last run, and the reason that its check last reported.
    reported_reasons: dict[str, tuple[str, str]] = field(default_factory=dict)
    attempts: dict[str, _Attempts] = field(default_factory=dict)  # by group id


def define_change_sensor(project: Project, groups: list[AssetGroup], jobs: list[Any]) -> dg.SensorDefinition:
    """Define the sensor that compares the files of `project` with the loaded `groups`, and requests their `jobs`."""

    @dg.sensor(jobs=jobs or None, minimum_interval_seconds=_TICK_SECONDS, default_status=dg.DefaultSensorStatus.RUNNING)
    def follow_changes(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        """Marks the assets downstream of a change as invalid, and rebuilds them once the files stop changing."""
        cursor = msgspec.json.decode(context.cursor or "{}", type=_Cursor)
        files_hash = _hash_files(load_groups(project), LOADED_SOURCES.read_again())
        events: list[Any] = []
        requests: list[dg.RunRequest] = []
        if files_hash == _hash_files(groups, LOADED_SOURCES):
            reasons = []
            for group in groups:
                status = get_asset_status(context.instance, group)
                events += _evaluate_checks(group, status, cursor)
                requests += _request_runs(group, status, cursor)
                reasons += [f"{group.name}: {reason}" for reason in list(status.outdated_reasons.values())[:1]]
            message = " ".join(reasons) or "Nothing has changed."
        elif files_hash != cursor.files_hash:
            message = "Files have changed. Waiting until they stop changing."
        elif error := (
            cursor.load_errors[files_hash] if files_hash in cursor.load_errors else find_load_error(project.root)
        ):
            cursor.load_errors, message = {files_hash: error}, f"The edited code does not load:\n{error}"
            for group in groups:
                status = get_asset_status(context.instance, group)
                events += _evaluate_checks(
                    group, status._replace(outdated_reasons=dict.fromkeys(STAGES, message)), cursor
                )
        else:
            request_reload(context)
            cursor.load_errors, message = {files_hash: ""}, "Loading the changed files."
        cursor.files_hash = files_hash
        return dg.SensorResult(
            requests, None if requests else message, msgspec.json.encode(cursor).decode(), asset_events=events
        )

    return follow_changes


def _hash_files(groups: list[AssetGroup], sources: SourceSnapshot) -> str:
    specs = {group.name: group.plan.compute_hash() if group.plan else group.error for group in groups}
    return hash_content([specs, sources.hash_all()])


def _evaluate_checks(group: AssetGroup, status: AssetStatus, cursor: _Cursor) -> Iterator[dg.AssetCheckEvaluation]:
    """Yield an `up_to_date` evaluation for each asset whose reason has changed. A run resets its assets' checks."""
    for stage, key in group.keys.items():
        last_run, reason = status.last_runs[stage], status.outdated_reasons.get(stage, "")
        reported_run, reported_reason = cursor.reported_reasons.get(key.to_user_string(), (last_run, ""))
        if reason != (reported_reason if reported_run == last_run else ""):
            yield dg.AssetCheckEvaluation(
                key, UP_TO_DATE_CHECK, not reason, description=reason or "No input has changed."
            )
        cursor.reported_reasons[key.to_user_string()] = (last_run, reason)


def _request_runs(group: AssetGroup, status: AssetStatus, cursor: _Cursor) -> Iterator[dg.RunRequest]:
    fingerprint, attempts = group.get_fingerprint("version"), cursor.attempts.get(group.id)
    if attempts is None or attempts.fingerprint != fingerprint or not status.stages_to_build:
        attempts = cursor.attempts[group.id] = _Attempts(fingerprint)
    if group.plan is None or group.plan.spec.automation.on_change == "mark" or not status.stages_to_build:
        return
    if status.is_running:
        attempts.next_attempt_time = time.time() + RETRY_DELAY_SECONDS * attempts.count
    elif attempts.count < MAX_ATTEMPT_COUNT and time.time() >= attempts.next_attempt_time:
        # A retry runs every stage, in case the freeze failed because its evidence was deleted from the cache.
        stages = STAGES if attempts.count else status.stages_to_build
        attempts.count += 1
        tags = {FINGERPRINT_TAG: fingerprint, "rota/try": str(attempts.count)}
        yield dg.RunRequest(job_name=group.job_name, asset_selection=[group.keys[stage] for stage in stages], tags=tags)


def define_dead_run_sensor(project: Project) -> dg.SensorDefinition:
    """Define the sensor that fails the killed runs of `project`."""

    @dg.sensor(minimum_interval_seconds=2 * _TICK_SECONDS, default_status=dg.DefaultSensorStatus.RUNNING)
    def release_dead_runs(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        """Fails this project's runs whose process on this host was killed, which frees their environment's pool."""
        run_ids = fail_dead_runs(context.instance, project.root)
        return dg.SkipReason(f"Marked as failed: {', '.join(run_ids)}." if run_ids else "No run is dead.")

    return release_dead_runs
