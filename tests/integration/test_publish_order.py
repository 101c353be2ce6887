"""An older build never moves `latest` after a newer one has set it."""

import pytest
from filelock import FileLock

from rota_assets.pipeline.execution import workers
from rota_assets.pipeline.plan import Plan
from tests.support.builds import get_failure_message, materialize_stages
from tests.support.projects import FILES, SHOP, load_case

NEWER_SHOP = SHOP.replace("train = 6", "train = 7")
EDITING_BUILD = """
import pathlib
from rota_assets.cli.main import main
from rota_assets.defs import assets

verify_references = assets.verify_references

def verify_and_edit_solver(*arguments):
    assessment = verify_references(*arguments)
    with pathlib.Path("source/rota_assets/solver/settings.py").open("a") as source:
        source.write("# edited")
    return assessment

assets.verify_references = verify_and_edit_solver
main()
"""


def call_before_first_use(monkeypatch, owner, attribute, action):
    original = getattr(owner, attribute)

    def call_action_first(*arguments):
        monkeypatch.setattr(owner, attribute, original)
        action()
        return original(*arguments)

    monkeypatch.setattr(owner, attribute, call_action_first)


def build_newer_spec(project):
    project.write_spec("shop", NEWER_SHOP)
    assert project.run_subprocess("build", "--workers", 1).status == 0


@pytest.mark.parametrize("launcher", ["command", "dagster"])
def test_older_build_is_refused(project, monkeypatch, launcher):
    project.write_spec("shop", SHOP)
    call_before_first_use(monkeypatch, workers, "run_job", lambda: build_newer_spec(project))
    if launcher == "command":
        result = project.try_build()
        assert result.status == 1
        message = result.err
    else:
        message = get_failure_message(materialize_stages(project))
    assert "changed after the build started: the spec's splits" in message
    assert (len(project.load_version("shop@latest")), len(project.glob_store("shop/versions/*"))) == (10, 1)


def test_older_no_op_build_is_refused(project, monkeypatch):
    project.write_spec("shop", SHOP)
    project.build_version()
    # The build has read its plan and its record of the previous build when it first calls `compute_hash`.
    call_before_first_use(monkeypatch, Plan, "compute_hash", lambda: build_newer_spec(project))
    assert project.try_build().status == 1
    assert project.load_version("shop@latest").number == 2


def test_edited_task_file_is_refused(project, monkeypatch):
    project.write_file("tasks/shop.json", load_case("shop"))
    project.write_spec("files", FILES)
    project.build_version()
    edited_task = load_case("shop") | {"rules": []}
    call_before_first_use(monkeypatch, Plan, "compute_hash", lambda: project.write_file("tasks/shop.json", edited_task))
    assert "changed after the build started: a task file" in project.try_build().err


def test_edited_solver_code_is_refused(project):
    project.copy_source().write_spec("shop", SHOP)
    project.write_file("editing_build.py", EDITING_BUILD)
    result = project.run_subprocess("build", "--workers", 1, module="editing_build")
    assert (result.status, project.glob_store("*")) == (1, [])
    assert "the code or libraries of rota_assets.pipeline.jobs.solve" in result.err


@pytest.mark.parametrize("is_up_to_date", [False, True])
def test_lock_wait_is_reported(copy, is_up_to_date):
    if is_up_to_date:
        copy.build_version("shop")
    latest_path = copy.store / "shop/latest"
    latest_path.unlink()
    with FileLock(copy.root / ".rota/locks/shop"):
        process = copy.spawn_cli("build", "shop", "--workers", 1)
        assert any("waiting for another build" in line for line in process.stderr)
        assert not latest_path.exists()
    process.communicate(timeout=120)
    assert (process.returncode, latest_path.read_text()) == (0, "1\n")
