"""A build is reproducible, and computes only what has changed."""

import dataclasses

import dagster as dg
from msgspec.structs import replace

from rota_assets.defs.assemble import build_definitions
from rota_assets.families import weekly_rota
from rota_assets.pipeline.plan import STAGES
from rota_assets.pipeline.project import Project
from tests.support.builds import FIVE_STAFF_EDIT, append_to_source, materialize_stages
from tests.support.projects import SHOP


def test_digest_is_reproducible(project, built):
    """The name, the worker count, the shard size and the hash seed do not affect the digest."""
    project.write_spec("other-name", SHOP)
    project.variables["PYTHONHASHSEED"] = "99"
    result = project.run_subprocess("build", "--workers", 3, "--shard-size", 2, "--json")
    digest = built.load_version("shop@1").digest
    identity = {"name": "other-name", "number": 1, "digest": digest, "pin": f"other-name@1+sha256:{digest}"}
    assert result.json == [identity | {"tasks": 9, "dropped": 0, "new": True, "solved": 10, "cached": 0}]
    assert "references: 10 seeds computed, 0 from cache" in result.err


def test_build_is_incremental(project):
    """Only changed shards are solved, and identical content makes no version."""

    def build_spec(spec):
        project.write_spec("shop", spec)
        result = project.build_version("--shard-size", 3)
        return result["number"], result["new"], result["solved"]

    assert build_spec(SHOP) == (1, True, 9)
    stored_files = {path: path.read_bytes() for path in project.glob_store("**/*.*")}
    assert build_spec(SHOP) == (1, False, 0)
    assert build_spec(SHOP + "[checks]\nmax_gap = 0.01\n") == (1, False, 0)
    assert build_spec(SHOP + '[scoring]\ncost = "ratio"\n') == (2, True, 0)
    assert build_spec(SHOP.replace("train = 6", "train = 12")) == (3, True, 6)
    first, grown = project.load_version("shop@1"), project.load_version("shop@latest")
    assert first.task_ids("test") == grown.task_ids("test")
    assert set(first.task_ids("train")) < set(grown.task_ids("train"))
    assert build_spec(SHOP) == (1, False, 0)
    assert project.load_version("shop@latest").number == 1
    assert {path: path.read_bytes() for path in stored_files} == stored_files


def test_source_edit_invalidates_cache(copy):
    """An edit needs no version bump to be rebuilt, and an edit that changes no result makes no version."""

    def build_after_edit(relative_path, text):
        append_to_source(copy, relative_path, text)
        [result] = copy.run_subprocess("build", "shop", "--workers", 1, "--json").json
        return result["number"], result["solved"] > 0

    copy.copy_source()
    assert build_after_edit("solver/formulation/rules.py", "# edited") == (1, True)
    assert build_after_edit("families/weekly_rota.py", FIVE_STAFF_EDIT) == (2, True)
    assert build_after_edit("verifier/__init__.py", 'VERIFIER_VERSION = "next"') == (3, False)


def test_family_version_is_in_cache_key(copy, monkeypatch):
    """The family also prints, which must not corrupt the command's JSON."""
    family = weekly_rota.WEEKLY_ROTA

    def generate_and_print(knobs, draws):
        print("generating a shop")
        return family.generate(replace(knobs, staff=5), draws)

    next_family = dataclasses.replace(family, version="next", generate=generate_and_print)
    monkeypatch.setattr(weekly_rota, "WEEKLY_ROTA", next_family)
    env = copy.load_version(copy.build_version("shop")["pin"])
    assert (env.number, {len(task.staff) for task in env.tasks()}) == (2, {5})


def test_asset_metadata(copy):
    """Each asset shows its schema, its counts and a sample roster."""
    events = materialize_stages(copy).get_asset_materialization_events()
    metadata = {event.asset_key.path[1]: event.materialization.metadata for event in events}
    assert all(len(metadata[stage]["sample roster"].records) == 5 for stage in STAGES)
    assert all({"statuses", "largest gap", "proven share"} <= set(metadata[stage]) for stage in STAGES[1:])
    assert metadata["references"]["seeds computed"].value == 0 < metadata["references"]["seeds from cache"].value
    assert metadata["version"]["pin"].value == copy.load_version("shop@1").pin
    asset = build_definitions(Project(copy.root)).resolve_asset_graph().get(dg.AssetKey(["shop", "references"]))
    assert "bound ≤ cost" in asset.metadata["dagster/column_schema"].constraints.other
