"""Durability and permissions of local files, and the content of an exported wheel."""

import os
import stat
import tempfile
import zipfile
from pathlib import Path

import pytest

from rota_assets.exports import wheel
from rota_assets.store.publish import publish_version
from rota_assets.store.store import Store


@pytest.fixture
def synced_entries(monkeypatch):
    """The inodes that were listed in a directory at the time of its fsync."""
    inodes, fsync = set(), os.fsync

    def record_fsync(descriptor):
        fsync(descriptor)
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            inodes.update(entry.inode() for entry in os.scandir(descriptor) if not entry.name.endswith(".partial"))

    monkeypatch.setattr(os, "fsync", record_fsync)
    return inodes


def test_every_new_path_is_synced_in_its_parent(built, tmp_path, synced_entries):
    version = built.load_version("shop@1").version
    files = [(path, version.read_file(path)) for path in version.manifest.files]
    publish_version(Store(tmp_path / "new" / "store"), "shop", version.manifest, files)
    assert built.run_cli("export", "shop@1", "--format", "tasks", "--out", tmp_path / "a" / "b" / "tasks").status == 0
    assert [path for path in tmp_path.rglob("*") if path.stat().st_ino not in synced_entries] == []


def test_working_directory_is_private(built):
    assert stat.S_IMODE((built.root / ".rota").stat().st_mode) == 0o700
    assert {stat.S_IMODE(path.stat().st_mode) for path in built.root.glob(".rota/cache/*/*")} == {0o600}


def test_existing_working_directory_becomes_private(copy):
    (copy.root / ".rota").chmod(0o755)
    assert not copy.build_version("shop")["new"]
    assert stat.S_IMODE((copy.root / ".rota").stat().st_mode) == 0o700


def export_wheel(project, output_directory):
    return project.run_cli("export", "shop@1", "--format", "wheel", "--out", output_directory, "--json")


def test_wheel_is_independent_of_files_above_the_temporary_directory(built, tmp_path, monkeypatch):
    expected_path = Path(export_wheel(built, tmp_path / "expected").json["out"])
    (temporary_directory := tmp_path / "repository" / "scratch").mkdir(parents=True)
    for name, content in {
        ".gitignore": "*.parquet\n",
        ".hgignore": "syntax: glob\nlimits.py\n",
        "hatch.toml": '[build]\nexclude = ["*.json"]\n',
        "pyproject.toml": '[tool.hatch.build]\nexclude = ["*.json"]\n',
    }.items():
        (temporary_directory.parent / name).write_text(content)
    monkeypatch.setattr(tempfile, "tempdir", str(temporary_directory))
    actual_path = Path(export_wheel(built, tmp_path / "actual").json["out"])
    with zipfile.ZipFile(actual_path) as archive:
        assert any(name.endswith("tasks/000000.parquet") for name in archive.namelist())
    assert actual_path.read_bytes() == expected_path.read_bytes()


def test_incomplete_wheel_is_not_written(built, tmp_path, monkeypatch):
    monkeypatch.setattr(wheel, "_PYPROJECT", wheel._PYPROJECT + 'exclude = ["seeds.parquet"]\n')
    result = export_wheel(built, tmp_path / "dist")
    assert (result.status, "seeds.parquet" in result.err, (tmp_path / "dist").exists()) == (1, True, False)
