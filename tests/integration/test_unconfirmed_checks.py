"""Unconfirmed checks warn without blocking and are retried, and a long job reports progress."""

import threading
from functools import partial

import dagster as dg
from msgspec.structs import replace

from rota_assets.pipeline.execution import progress
from rota_assets.pipeline.execution.cache import ShardCache
from rota_assets.pipeline.execution.runner import JobRunner
from rota_assets.pipeline.execution.workers import WorkerPool
from rota_assets.pipeline.jobs import confirm as confirm_job
from rota_assets.pipeline.plan import Plan
from rota_assets.pipeline.project import Project
from rota_assets.pipeline.stages.generate import generate_tasks
from rota_assets.pipeline.stages.solve import solve_tasks
from rota_assets.pipeline.stages.verify import verify_references
from rota_assets.validation.second_solver import confirm_reference
from tests.support.builds import materialize_stages, patch_references

ONE_SHOP = 'family = "weekly-rota"\nsalt = ""\n[splits]\ntest = 1\n[generator]\npreset = "easy"\n'


def patch_second_solver(monkeypatch, **trial_fields):
    """Override `trial_fields` in each trial, and return the list that collects the ids of the tried tasks."""
    task_ids = []

    def confirm_and_override(task, *arguments):
        task_ids.append(task.id)
        return confirm_reference(task, *arguments)._replace(**trial_fields)

    monkeypatch.setattr(confirm_job, "confirm_reference", confirm_and_override)
    return task_ids


def list_unconfirmed_checks(project):
    checks = [check for check in project.run_cli("show", "shop@1", "--json").json["checks"] if not check["passed"]]
    assert all(check["unconfirmed"] for check in checks)
    return [check["name"] for check in checks]


def run_second_solver_check(project, workers, log=print):
    plan = Plan(Project(project.root), "shop")
    runner = JobRunner(ShardCache(plan.project.work_directory), workers, log)
    return verify_references(plan, runner, solve_tasks(plan, runner, generate_tasks(plan, runner))).manifest.checks[-1]


def test_timeout_warns_without_blocking(project, monkeypatch):
    monkeypatch.setattr(confirm_job, "TIMEOUT_SECONDS", 1e-6)
    project.write_spec("shop", ONE_SHOP)
    result = materialize_stages(project)
    warnings = [
        (check.check_name, check.severity) for check in result.get_asset_check_evaluations() if not check.passed
    ]
    assert (result.success, warnings) == (True, [("second_solver", dg.AssetCheckSeverity.WARN)])
    assert list_unconfirmed_checks(project) == ["second_solver"]
    assert "second_solver unconfirmed" in " ".join(project.run_cli("show", "shop@1").out.split())


def test_empty_sample_is_unconfirmed(project, monkeypatch):
    patch_references(monkeypatch, "test", {0: partial(replace, status="FEASIBLE")})
    project.write_spec("shop", ONE_SHOP + "[checks]\nmin_proven_share = 0\n")
    project.build_version()
    assert list_unconfirmed_checks(project) == ["no_cheaper_neighbour", "second_solver"]


def test_each_build_retries_once(project, monkeypatch):
    project.write_spec("shop", ONE_SHOP)
    task_ids = patch_second_solver(monkeypatch, outcome="unconfirmed")
    project.build_version()
    assert project.run_cli("prune", "--json").json["removed"] == 0
    assert len(task_ids) == 1
    assert "second_solver: unconfirmed" in project.try_build().err
    assert len(task_ids) == 2

    task_ids = patch_second_solver(monkeypatch)
    assert "HiGHS agrees on 1 task, and leaves 0" in project.try_build().err
    assert project.build_version()["number"] == 1
    assert len(task_ids) == 1


def test_timeout_keeps_a_contradiction(project, monkeypatch):
    """A second build caches a contradiction while the first one's HiGHS is running into its timeout."""
    project.write_spec("shop", ONE_SHOP)

    def confirm_concurrently(*arguments):
        patch_second_solver(monkeypatch, outcome="failed")
        run_second_solver_check(project, WorkerPool(1))
        return confirm_reference(*arguments)._replace(outcome="unconfirmed")

    monkeypatch.setattr(confirm_job, "confirm_reference", confirm_concurrently)
    assert run_second_solver_check(project, WorkerPool(1)).failed
    assert run_second_solver_check(project, None).failed


def test_in_process_job_reports_progress(project, monkeypatch):
    reported = threading.Event()

    def detect_report(line):
        if line.startswith("evidence: 0 of 3, still running"):
            reported.set()

    def confirm_after_report(*arguments):
        assert reported.wait(60)
        return confirm_reference(*arguments)

    monkeypatch.setattr(progress, "MAX_INTERVAL_SECONDS", 0.05)
    monkeypatch.setattr(confirm_job, "confirm_reference", confirm_after_report)
    project.write_spec("shop", ONE_SHOP)
    assert run_second_solver_check(project, WorkerPool(1), detect_report).passed
    assert not [thread for thread in threading.enumerate() if "report_until_stopped" in thread.name]
