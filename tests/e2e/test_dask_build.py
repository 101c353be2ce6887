"""Builds on a real Dask cluster on 127.0.0.1."""

import contextlib
import json
import subprocess

import pytest

from tests.support.projects import SHOP, ProjectDirectory, wait_until
from tests.support.servers import find_free_port, is_listening, kill_tree


@contextlib.contextmanager
def run_cluster(directory, *, workers):
    address = f"tcp://127.0.0.1:{(port := find_free_port())}"
    spawn_options = {"module": "dask", "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    processes = [directory.spawn_cli("scheduler", "--port", port, *local, **spawn_options)]
    try:
        wait_until(lambda: is_listening(port))
        processes += [
            directory.spawn_cli("worker", address, "--nthreads", 1, "--no-nanny", *local, **spawn_options)
            for _ in range(workers)
        ]
        yield address, processes[1:]
    finally:
        for process in processes:
            kill_tree(process)


@pytest.mark.slow
def test_cluster_gives_local_digest(tmp_path):
    """Also if a worker is killed."""
    local, whole, interrupted = (
        ProjectDirectory(tmp_path / name, shop=SHOP.replace("train = 6", "train = 1200")) for name in "abc"
    )
    digest = local.build_version()["digest"]
    with run_cluster(ProjectDirectory(tmp_path / "cluster"), workers=2) as (address, workers):
        assert whole.run_subprocess("build", "--dask", address, "--json").json[0]["digest"] == digest
        build = interrupted.spawn_cli("build", "--dask", address, "--json")
        wait_until(lambda: len(list(interrupted.root.glob(".rota/cache/references/[!.]*"))) > 3, interval_seconds=0.01)
        assert build.poll() is None
        workers[0].kill()
        assert json.loads(build.communicate(timeout=300)[0])[0]["digest"] == digest


@pytest.mark.slow
def test_worker_with_other_code_is_refused(project, tmp_path):
    other = ProjectDirectory(tmp_path / "other").copy_source()
    with (other.root / "source/rota_assets/solver/solve.py").open("a") as source_file:
        source_file.write("# edited\n")
    project.write_spec("shop", SHOP)
    with run_cluster(other, workers=1) as (address, _):
        result = project.run_subprocess("build", "--dask", address)
    assert (result.status, project.glob_store("*")) == (1, [])
    assert "refused: a worker has other code or libraries for rota_assets.pipeline.jobs.solve" in result.err
