"""What the sensors and schedules must not do: fail a run that is not provably dead, or publish a marked spec."""

import shutil
import socket
import time
from contextlib import contextmanager

import dagster as dg
import pytest

from rota_assets.defs.assemble import build_definitions
from rota_assets.defs.headless import open_instance
from rota_assets.pipeline.execution import workers
from rota_assets.pipeline.project import Project
from tests.support.builds import get_failure_message, materialize_stages
from tests.support.projects import SHOP, ProjectDirectory, wait_until

MARK = '[automation]\non_change = "mark"\n'
BLOCKED_BUILD = """
import pathlib, threading
from rota_assets.cli.main import main
from rota_assets.pipeline.execution import workers

def block_forever(*arguments):
    pathlib.Path("blocked").touch()
    threading.Event().wait()

workers.run_job = block_forever
main()
"""


def release_dead_runs(project, instance):
    """Evaluate the sensor once, and return the status of each run in the instance."""
    sensor = build_definitions(Project(project.root)).resolve_sensor_def("release_dead_runs")
    sensor(dg.build_sensor_context(instance=instance))
    return [run.status.value for run in instance.get_runs()]


@contextmanager
def start_blocked_build(project):
    project.write_file("blocked_build.py", BLOCKED_BUILD)
    with project.spawn_cli("build", "--workers", 1, module="blocked_build") as process:
        try:
            wait_until((project.root / "blocked").exists, interval_seconds=0.05)
            yield process
        finally:
            process.kill()


@pytest.fixture
def advanced_clock(monkeypatch):
    """One day ahead, because a run's age is no evidence that its process is dead."""
    get_time = time.time
    monkeypatch.setattr(time, "time", lambda: get_time() + 86_400)


@pytest.mark.usefixtures("advanced_clock")
def test_untagged_runs_are_not_failed(project):
    project.write_spec("shop", SHOP)
    statuses = ["NOT_STARTED", "STARTING", "STARTED", "CANCELING"]
    with open_instance(Project(project.root)) as instance:
        for status in reversed(statuses):
            instance.add_run(dg.DagsterRun("build_shop", status=dg.DagsterRunStatus(status)))
        assert release_dead_runs(project, instance) == statuses


@pytest.mark.usefixtures("advanced_clock")
def test_only_the_owner_fails_a_run(project, tmp_path, monkeypatch):
    project.write_spec("shop", SHOP)
    other_project = ProjectDirectory(tmp_path / "other", shop=SHOP)
    with open_instance(Project(project.root)) as instance:
        with start_blocked_build(project):
            assert release_dead_runs(other_project, instance) == ["STARTED"]
            assert release_dead_runs(project, instance) == ["STARTED"]
        assert release_dead_runs(other_project, instance) == ["STARTED"]
        with monkeypatch.context() as patch:
            patch.setattr(socket, "gethostname", lambda: "other-host")
            assert release_dead_runs(project, instance) == ["STARTED"]
        shutil.rmtree(project.root / ".rota", ignore_errors=True)
        assert release_dead_runs(project, instance) == ["FAILURE"]


@pytest.mark.parametrize("cron_line", ["", 'rebuild_cron = "* * * * *"'], ids=["default", "explicit"])
def test_mark_has_no_rebuild_schedule(project, cron_line):
    project.write_spec("shop", SHOP + MARK + cron_line)
    project.write_spec("rebuilt", SHOP + "[automation]\n" + cron_line)
    names = {schedule.name for schedule in build_definitions(Project(project.root)).schedules}
    assert names == {"scheduled_audit_shop", "scheduled_audit_rebuilt", "scheduled_rebuild_rebuilt"}


@pytest.mark.parametrize("tag", ["dagster/schedule_name", "dagster/sensor_name"])
def test_mark_refuses_a_requested_run(project, tag):
    project.write_spec("shop", SHOP + MARK)
    assert 'on_change = "mark"' in get_failure_message(materialize_stages(project, tags={tag: "trigger"}))
    assert project.glob_store("*") == []


def test_mark_set_during_a_run(project, monkeypatch):
    run_job = workers.run_job

    def mark_and_run_job(*arguments):
        project.write_spec("shop", SHOP + MARK)
        return run_job(*arguments)

    project.write_spec("shop", SHOP)
    monkeypatch.setattr(workers, "run_job", mark_and_run_job)
    result = materialize_stages(project, tags={"dagster/schedule_name": "scheduled_rebuild_shop"})
    assert 'on_change = "mark"' in get_failure_message(result)
    assert project.glob_store("*") == []
    assert materialize_stages(project).success
    assert project.load_version("shop@latest").number == 1
