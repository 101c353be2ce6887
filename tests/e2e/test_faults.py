"""Crashes, full disks and races: no partial version is ever visible, and the next build reaches the same digest."""

import errno
import itertools
import os
import random
import shutil
import signal
import subprocess
import time
from contextlib import suppress

import psutil
import pytest

from rota_assets.pipeline.execution.cache import ShardCache
from rota_assets.pipeline.manifests import VerificationManifest, find_manifest
from rota_assets.pipeline.plan import Plan
from rota_assets.pipeline.project import Project
from rota_assets.pipeline.stages.freeze import freeze_version
from rota_assets.store.local_storage import LocalStorage
from tests.support.play import score_all_references
from tests.support.projects import SHOP, ProjectDirectory, wait_until
from tests.support.races import race_builders, race_publishers
from tests.support.servers import filter_alive, spawn_interruptible

EXIT_STATUS_BY_FAULT = {"kill a worker": 1, "kill the builder": -9, "kill the group": -9, "Ctrl-C": 130}
LARGER_SHOP = SHOP.replace("train = 6", "train = 140")  # more than two chunks


def assert_versions_complete(project, digest):
    for version in project.run_cli("list", "--json").json:
        assert version["digest"] == digest
        assert set(score_all_references(project, f"{version['name']}@latest")) == {1}


@pytest.mark.parametrize("is_written", [False, True], ids=["before the write", "after the write"])
def test_full_disk_at_each_write(copy, monkeypatch, is_written):
    plan, version = Plan(Project(copy.root), "shop"), copy.load_version("shop@1")
    manifest = find_manifest(plan, ShardCache(plan.project.work_directory), VerificationManifest)
    write_bytes, failed_paths = LocalStorage._write_bytes, []

    def write_or_fail(storage, path, *arguments, **options):
        if next(write_indices) != failing_index:
            return write_bytes(storage, path, *arguments, **options)
        failed_paths.append(path)
        if is_written:
            with suppress(FileExistsError):  # the publish creates one existing file to test the store
                write_bytes(storage, path, *arguments, **options)
        raise OSError(errno.ENOSPC, "No space left on device")

    for failing_index in itertools.count():
        shutil.rmtree(copy.store)
        write_indices = itertools.count()
        with monkeypatch.context() as patch, suppress(OSError):
            patch.setattr(LocalStorage, "_write_bytes", write_or_fail)
            freeze_version(plan, manifest)
        assert_versions_complete(copy, version.digest)
        assert freeze_version(plan, manifest)[0].pin == version.pin
        assert_versions_complete(copy, version.digest)
        if len(failed_paths) <= failing_index:  # the publish has no write with this index
            break
    for suffix in (*version.version.manifest.files, "manifest.json", "versions/1.json", "latest", "built/shop"):
        assert any(path.endswith(suffix) for path in failed_paths), suffix


def test_racing_publishers(built, tmp_path):
    for attempt in range(5):
        race_publishers(built, tmp_path / str(attempt))


def test_racing_builders(tmp_path):
    race_builders(tmp_path, {"ROTA_STORE": str(tmp_path / "shared")})


def start_build(project):
    project.write_spec("shop", LARGER_SHOP)
    return spawn_interruptible(project, "build", "--workers", 2)


def inject_fault(build, fault):
    """Send the signal of `fault`, and return the processes that `build` had started."""
    children = psutil.Process(build.pid).children(recursive=True)
    if fault == "kill a worker":
        with suppress(psutil.NoSuchProcess):
            for worker in [child for child in children if "spawn_main" in " ".join(child.cmdline())][:1]:
                worker.kill()
    elif fault == "kill the builder":
        build.kill()
    else:
        os.killpg(build.pid, signal.SIGINT if fault == "Ctrl-C" else signal.SIGKILL)
    return children


@pytest.fixture(scope="module")
def clean_build(tmp_path_factory):
    """The digest of an uninterrupted build, and its duration in seconds."""
    project = ProjectDirectory(tmp_path_factory.mktemp("clean"), shop=LARGER_SHOP)
    start_time = time.monotonic()
    [version] = project.run_subprocess("build", "--workers", 2, "--json").json
    return version["digest"], time.monotonic() - start_time


@pytest.mark.parametrize("fault", EXIT_STATUS_BY_FAULT)
def test_fault_while_solving(project, clean_build, fault):
    """No process is orphaned, and the next build resumes from the cached shards."""
    build = start_build(project)
    wait_until(lambda: list(project.root.glob(".rota/cache/references/[!.]*")), interval_seconds=0.01)
    children = inject_fault(build, fault)
    _, stderr = build.communicate(timeout=60)
    assert build.returncode == EXIT_STATUS_BY_FAULT[fault]
    assert "Traceback" not in stderr
    wait_until(lambda: not filter_alive(children), 20, interval_seconds=0.02)
    assert project.glob_store("*/versions/*") == []
    resumed_build = project.build_version()
    assert (resumed_build["digest"], resumed_build["cached"] > 0) == (clean_build[0], True)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(50))
def test_fault_at_a_random_time(project, clean_build, seed):
    """The next build reaches the digest of an uninterrupted one."""
    (digest, duration_seconds), generator = clean_build, random.Random(seed)
    build = start_build(project)
    delay_seconds = generator.uniform(0.05, 0.95) * duration_seconds
    if seed % 5 == 0:  # publishing takes only milliseconds, so these seeds time the fault from its start
        wait_until(lambda: project.glob_store("shop/data/*") or build.poll() is not None, interval_seconds=0.0005)
        delay_seconds = generator.uniform(0, 0.02)
    children = []
    try:
        build.wait(delay_seconds)
    except subprocess.TimeoutExpired:
        children = inject_fault(build, list(EXIT_STATUS_BY_FAULT)[seed % 4])
    build.communicate(timeout=120)
    wait_until(lambda: not filter_alive(children), 20, interval_seconds=0.02)
    assert_versions_complete(project, digest)
    assert project.build_version()["pin"] == f"shop@1+sha256:{digest}"
    assert_versions_complete(project, digest)
