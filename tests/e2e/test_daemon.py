"""`rota dev` running while files are edited, with a real daemon, web server and browser."""

import itertools
import re
import shutil
import time

import pytest

from rota_assets.pipeline.plan import STAGES
from tests.support.builds import FIVE_STAFF_EDIT, append_to_source
from tests.support.projects import FILES, SHOP, load_case, wait_until
from tests.support.servers import open_browser_page, run_dev_server

pytestmark = pytest.mark.slow

MARK = '[automation]\non_change = "mark"\nrebuild_cron = "* * * * *"\naudit_cron = ""\n'  # "mark" disables the cron
NO_SCHEDULES = '[automation]\nrebuild_cron = ""\naudit_cron = ""\n'
SYNTAX_ERROR_EDIT = "def broken(("
MISSING_CONSTRAINT_EDIT = """
from rota_assets.world.rules import MaxShiftsPerWeek
ENCODERS[MaxShiftsPerWeek] = lambda *_: None
"""


def list_versions(project, name):
    """Return the version numbers of `name`, and the one that `latest` points at."""
    versions = [version for version in project.run_cli("list", "--json").json if version["name"] == name]
    latest_number = next((version["number"] for version in versions if version["latest"]), None)
    return [version["number"] for version in versions], latest_number


def wait_for_rebuild(server, edit, name="shop"):
    """Call `edit`, and return the stages of the one successful run that follows."""
    previous_count = len(server.list_runs())
    edit()
    [run] = wait_until(
        lambda: server.is_idle() and [run for run in server.list_runs()[previous_count:] if run["status"] == "SUCCESS"]
    )
    assert run["jobName"] == f"build_{name}"
    wait_until(lambda: not server.get_outdated_reasons(name))
    selection = run["assetSelection"]  # None for the whole job
    return tuple(stage for stage in STAGES if not selection or {"path": [name, stage]} in selection)


def list_run_statuses(server):
    return [run["status"] for run in server.list_runs()]


def test_materialize_all_in_a_browser(project):
    project.write_spec("shop", SHOP + MARK)
    with run_dev_server(project) as server, open_browser_page() as page:
        page.goto(f"{server.url}/locations/rota/asset-groups/shop")
        page.get_by_role("button", name=re.compile("Materialize all")).click(timeout=90_000)
        wait_until(lambda: server.list_runs() and server.is_idle())
        assert list_versions(project, "shop") == ([1], 1)
        page.goto(f"{server.url}/assets/shop/version")
        page.get_by_text(project.load_version("shop@1").digest).first.wait_for(timeout=60_000)
        assert {status for status, _ in server.get_checks("shop")["verification"].values()} == {"SUCCEEDED"}


def test_edit_rebuilds_downstream_stages(project):
    """`shop` is rebuilt. `marked` has the same tasks, but only shows which of its assets are outdated."""
    project.write_spec("shop", SHOP + NO_SCHEDULES)
    project.write_spec("marked", SHOP + MARK)
    assert project.copy_source().run_subprocess("build", "--workers", 1).status == 0
    reverts = []

    def assert_rebuilt(edit, first_stage, expected_reason):
        stages = STAGES[STAGES.index(first_stage) :]
        assert wait_for_rebuild(server, edit) == stages
        reasons = server.get_outdated_reasons("marked")
        assert set(reasons) == set(stages)
        assert all(expected_reason in reason for reason in reasons.values())

    def edit_verifier():
        reverts.append(append_to_source(project, "verifier/__init__.py", 'VERIFIER_VERSION = "next"'))

    def upgrade_ortools():
        metadata = "Metadata-Version: 2.1\nName: ortools\nVersion: 9.99\n"
        project.write_file("source/ortools-9.99.dist-info/METADATA", metadata)

    def edit_family_while_stopped():
        server.kill()
        append_to_source(project, "families/weekly_rota.py", FIVE_STAFF_EDIT)
        server.start()

    with run_dev_server(project) as server:
        assert_rebuilt(edit_verifier, "verification", "the verifier's code")
        assert list_versions(project, "shop") == ([1, 2], 2)

        # After the revert, `latest` moves back, and the marked assets are valid again without a run.
        assert wait_for_rebuild(server, reverts.pop()) == STAGES[2:]
        assert (list_versions(project, "shop"), server.get_outdated_reasons("marked")) == (([1, 2], 1), {})

        assert_rebuilt(
            lambda: append_to_source(project, "solver/settings.py", "# edited"), "references", "the model's code"
        )
        assert list_versions(project, "shop") == ([1, 2], 1)
        assert_rebuilt(upgrade_ortools, "references", "the OR-Tools version")

        assert_rebuilt(edit_family_while_stopped, "tasks", "the generator's code")
        assert {len(task.staff) for task in project.load_version("shop@latest").tasks()} == {5}
        assert list_versions(project, "marked") == ([1], 1)


def test_spec_and_task_file_edits(project):
    """They are built once they stop changing, and so is a version that has left the store."""
    project.write_spec("shop", SHOP + NO_SCHEDULES)
    project.build_version()

    def edit_during_two_ticks():
        start_time, task_counts = time.time(), itertools.count(20)

        def edit_and_count_ticks():
            project.write_spec("shop", SHOP.replace("train = 6", f"train = {next(task_counts)}") + NO_SCHEDULES)
            return len(server.list_ticks("follow_changes", start_time))

        wait_until(lambda: edit_and_count_ticks() >= 2)
        project.write_spec("shop", SHOP.replace("train = 6", "train = 18") + NO_SCHEDULES)

    with run_dev_server(project) as server:
        assert wait_for_rebuild(server, edit_during_two_ticks) == STAGES
        assert (list_versions(project, "shop"), len(project.load_version("shop@2"))) == (([1, 2], 2), 21)

        project.write_file("tasks/shop.json", load_case("shop"))
        assert wait_for_rebuild(server, lambda: project.write_spec("files", FILES + NO_SCHEDULES), "files") == STAGES
        edited_task = load_case("shop") | {"rules": []}
        assert wait_for_rebuild(server, lambda: project.write_file("tasks/shop.json", edited_task), "files") == STAGES
        assert list_versions(project, "files") == ([1, 2], 2)

        assert "version" in wait_for_rebuild(server, lambda: shutil.rmtree(project.store / "files"), "files")
        assert list_versions(project, "files") == ([1], 1)


def test_broken_edit_and_retries(project):
    """A broken edit shows its error. A failing build is tried three times, and then stays failed until a fix."""
    project.copy_source().write_spec("shop", SHOP + NO_SCHEDULES)
    # Without the retry delay, a fourth attempt would be requested by the first tick after the third failure.
    append_to_source(project, "defs/sensors.py", "RETRY_DELAY_SECONDS = 0")
    assert project.run_subprocess("build", "--workers", 1).status == 0
    with run_dev_server(project) as server:
        project.write_spec("shop", SHOP + "staf = 5\n")
        wait_until(lambda: "unknown key 'staf'" in server.get_outdated_reasons("shop").get("tasks", ""))
        fix_syntax_error = append_to_source(project, "world/task.py", SYNTAX_ERROR_EDIT)
        wait_until(lambda: "SyntaxError" in server.get_outdated_reasons("shop").get("version", ""))

        project.write_spec("shop", SHOP + NO_SCHEDULES)
        restore_constraint = append_to_source(project, "solver/formulation/rules.py", MISSING_CONSTRAINT_EDIT)
        fix_syntax_error()
        wait_until(lambda: list_run_statuses(server) == ["SUCCESS", *["FAILURE"] * 3], 240)
        failure_time = time.time()
        tick = wait_until(lambda: server.list_ticks("follow_changes", failure_time))[0]
        assert (tick["status"], "the model's code" in tick["skipReason"]) == ("SKIPPED", True)
        assert len(server.list_runs()) == 4
        assert server.get_checks("shop")["verification"]["verifier_agrees"][0] == "FAILED"
        assert "the model's code" in server.get_outdated_reasons("shop")["version"]

        assert wait_for_rebuild(server, restore_constraint) == STAGES[1:]
        assert list_versions(project, "shop") == ([1], 1)


def test_code_is_broken_at_startup(project):
    """An asset shows the error, and the fix is built."""
    project.copy_source().write_spec("shop", SHOP + NO_SCHEDULES)
    fix_syntax_error = append_to_source(project, "pipeline/stages/checks.py", SYNTAX_ERROR_EDIT)
    with run_dev_server(project) as server:
        wait_until(lambda: "SyntaxError" in str(server.run_query("{ assetNodes { description } }")))
        assert wait_for_rebuild(server, fix_syntax_error) == STAGES


def test_killed_run_frees_the_queue(project):
    project.write_spec("shop", SHOP.replace("train = 6", "train = 200") + NO_SCHEDULES)
    with run_dev_server(project) as server:
        wait_until(lambda: list(project.root.glob(".rota/cache/references/[!.]*")), interval_seconds=0.02)
        server.kill()
        server.start()
        wait_until(lambda: list_run_statuses(server) == ["FAILURE", "SUCCESS"], 240)
        assert list_versions(project, "shop") == ([1], 1)


def test_schedules_make_no_version(project):
    """Both schedules run on an unchanged environment."""
    project.write_spec("shop", SHOP + '[automation]\nrebuild_cron = "* * * * *"\naudit_cron = "* * * * *"\n')
    project.build_version()

    def get_finished_schedules():
        tags = (tag for run in server.list_runs() if run["status"] == "SUCCESS" for tag in run["tags"])
        return {tag["value"] for tag in tags if tag["key"] == "dagster/schedule_name"}

    with run_dev_server(project) as server:
        wait_until(lambda: get_finished_schedules() == {"scheduled_rebuild_shop", "scheduled_audit_shop"}, 240)
    assert list_versions(project, "shop") == ([1], 1)
    assert project.glob_store("shop/audits/1/*.json")


def test_dagster_commands(project):
    project.write_spec("shop", SHOP)
    project.run_cli("init")
    project.variables["DAGSTER_HOME"] = str(project.root / "dagster_home")
    assert project.run_subprocess("definitions", "validate", "-w", "workspace.yaml", module="dagster").status == 0
    result = project.run_subprocess(
        "asset", "materialize", "-m", "rota_assets.defs.definitions", "--select", "group:shop", module="dagster"
    )
    assert (result.status, list_versions(project, "shop")) == (0, ([1], 1))
