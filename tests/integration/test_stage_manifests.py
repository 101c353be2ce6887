"""Each asset runs only its own stage, and the freeze accepts no manifest on trust."""

import shutil

import pytest
from msgspec.structs import replace

from rota_assets.core.errors import RotaError
from rota_assets.defs import assets
from rota_assets.pipeline.execution.cache import ShardCache
from rota_assets.pipeline.execution.runner import JobRunner
from rota_assets.pipeline.manifests import TasksManifest, VerificationManifest, find_manifest
from rota_assets.pipeline.plan import STAGES, Plan
from rota_assets.pipeline.project import Project
from rota_assets.pipeline.stages.freeze import freeze_version
from rota_assets.pipeline.stages.solve import solve_tasks
from tests.support.builds import get_failure_message, materialize_stages, patch_references
from tests.support.projects import SHOP, flip_byte


def load_manifest(project, name, manifest_type=VerificationManifest):
    plan = Plan(Project(project.root), name)
    return plan, find_manifest(plan, ShardCache(plan.project.work_directory), manifest_type)


def assert_freeze_refuses(project, plan, manifest, expected_message):
    shutil.rmtree(project.store, ignore_errors=True)
    with pytest.raises(RotaError, match=expected_message):
        freeze_version(plan, manifest)
    assert project.glob_store("*") == []


def test_stages_run_in_separate_runs(project, built, monkeypatch):
    """No run repeats an earlier stage, or needs the shard size of the earlier runs."""
    project.write_spec("shop", SHOP)
    for shard_size, stage, function_name in zip(
        (2, 5, 0), STAGES, ("generate_tasks", "solve_tasks", "verify_references"), strict=False
    ):
        assert materialize_stages(project, stage, shard_size=shard_size).success
        monkeypatch.setattr(assets, function_name, None)
    assert materialize_stages(project, "version").success
    assert project.load_version("shop@1").digest == built.load_version("shop@1").digest


@pytest.mark.parametrize("directory", ["manifests", "tasks", "references", "seeds"])
def test_damaged_input_is_rebuilt(copy, directory):
    for path in (copy.root / ".rota/cache" / directory).iterdir():
        flip_byte(path)
    assert "materialise the verification first" in get_failure_message(materialize_stages(copy, "version"))
    assert materialize_stages(copy, "verification", "version").success
    assert copy.load_version("shop@latest").number == 1


def test_deleted_cache_is_rebuilt(copy):
    shutil.rmtree(copy.root / ".rota")
    assert materialize_stages(copy, "verification", "version").success
    assert copy.load_version("shop@latest").number == 1


def test_freeze_needs_verification(project):
    project.write_spec("shop", SHOP)
    assert materialize_stages(project, "tasks", "references").success
    assert "nothing is frozen without evidence" in get_failure_message(materialize_stages(project, "version"))
    assert project.glob_store("*") == []


@pytest.mark.parametrize("table", ["verification", "evidence"])
def test_freeze_needs_the_evidence(copy, table):
    """A manifest that records passed checks is not enough."""
    shutil.rmtree(copy.root / ".rota/cache" / table)
    assert_freeze_refuses(copy, *load_manifest(copy, "shop"), f"the {table} table is missing")


def test_freeze_refuses_a_stale_manifest(copy):
    _, stale_manifest = load_manifest(copy, "shop")
    copy.write_spec("shop", SHOP + '[scoring]\ncost = "ratio"\n')
    plan, current_manifest = load_manifest(copy, "shop")
    assert current_manifest is None
    assert_freeze_refuses(copy, plan, stale_manifest, "written for another spec")
    relabelled_manifest = replace(stale_manifest, fingerprint=plan.get_fingerprint("verification"))
    assert_freeze_refuses(copy, plan, relabelled_manifest, "the verification table is missing")


def test_freeze_refuses_other_tasks(copy):
    (plan, manifest), (_, ward_manifest) = load_manifest(copy, "shop"), load_manifest(copy, "ward")
    shop, ward = manifest.references, ward_manifest.references
    for references in (replace(ward, fingerprint=shop.fingerprint), replace(shop, shards=ward.shards)):
        assert_freeze_refuses(copy, plan, replace(manifest, references=references), "not selected for this spec")


def test_freeze_refuses_a_failed_check(project, monkeypatch):
    """It does so even if the manifest omits the failure."""
    patch_references(monkeypatch, "train", {4: lambda reference: replace(reference, status="FEASIBLE")})
    project.write_spec("shop", SHOP)
    assert project.try_build().status == 1
    plan, manifest = load_manifest(project, "shop")
    assert_freeze_refuses(project, plan, manifest, "proven_share failed")
    assert_freeze_refuses(project, plan, replace(manifest, checks=[]), "proven_share failed")


def test_solve_refuses_other_tasks(copy):
    (plan, _), (_, ward_tasks) = load_manifest(copy, "shop"), load_manifest(copy, "ward", TasksManifest)
    with pytest.raises(RotaError, match="the tasks manifest was written for another spec"):
        solve_tasks(plan, JobRunner(ShardCache(plan.project.work_directory), None), ward_tasks)
