"""Damaged cache files, and `rota prune`."""

import shutil

from tests.support.builds import materialize_stages
from tests.support.projects import SHOP, WARD, flip_byte

STRICTER_GAP = "[checks]\nmax_gap = 0.01\n"  # makes a build run, and changes no job


def test_damaged_files_are_recomputed(copy):
    for path in (copy.root / ".rota/cache").glob("*/*"):
        flip_byte(path)
    copy.write_spec("shop", SHOP + STRICTER_GAP)
    result = copy.build_version("shop")
    assert (result["new"], result["cached"]) == (False, 0)


def test_prune_removes_only_unused_files(copy):
    stored_files = {path: path.read_bytes() for path in copy.glob_store("**/*.*")}
    file_count = len(list(copy.root.glob(".rota/cache/*/*")))
    assert copy.run_cli("prune", "--json").json == {"removed": 0, "bytes_freed": 0, "kept": file_count}
    copy.write_spec("ward", "family =")
    assert copy.run_cli("prune").status == 2
    (copy.root / "environments/ward.toml").unlink()
    assert copy.run_cli("prune", "--json").json["removed"] > 0
    assert {path: path.read_bytes() for path in copy.glob_store("**/*.*")} == stored_files
    assert materialize_stages(copy, "version").success
    copy.write_spec("shop", SHOP + STRICTER_GAP)
    copy.write_spec("ward", WARD + STRICTER_GAP)
    assert (copy.build_version("shop")["solved"], copy.build_version("ward")["cached"]) == (0, 0)


def test_prune_needs_no_manifest(copy):
    """After an edit the manifests are outdated, but a build reuses the shards. Pruning also writes nothing."""
    for directory in ("manifests", "seeds"):
        shutil.rmtree(copy.root / ".rota/cache" / directory)
    paths = set(copy.root.glob(".rota/cache/*/*"))
    assert copy.run_cli("prune", "--json").json["removed"] == 0
    assert set(copy.root.glob(".rota/cache/*/*")) == paths


def test_prune_keeps_an_unfinished_stage(project):
    project.write_spec("shop", SHOP)
    assert materialize_stages(project, "tasks", "references", shard_size=3).success
    for path in project.root.glob(".rota/cache/references/*"):
        content = path.read_bytes()
        path.unlink()
        project.run_cli("prune", "--shard-size", 3)
        assert len(list(path.parent.iterdir())) == 2
        path.write_bytes(content)
