"""A build on an unavailable Dask cluster reports what it waits for, and fails after its timeout."""

import signal
import socket
import subprocess
from contextlib import ExitStack

import pytest

from tests.support.projects import SHOP, wait_until
from tests.support.servers import find_free_port, is_listening, kill_tree

LOCAL_OPTIONS = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class LocalCluster:
    """A scheduler whose workers and builds the test starts. `stack` kills all of them."""

    def __init__(self, project, stack):
        self.project, self.stack, port = project, stack, find_free_port()
        self.address = f"tcp://127.0.0.1:{port}"
        self.scheduler = self.start_dask("scheduler", "--port", port)
        wait_until(lambda: is_listening(port), interval_seconds=0.05)

    def start_dask(self, *arguments):
        options = {"module": "dask", "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = self.project.spawn_cli(*arguments, *LOCAL_OPTIONS, **options)
        self.stack.callback(kill_tree, process)
        return process

    def start_worker(self):
        return self.start_dask("worker", self.address, "--nthreads", 1, "--no-nanny")

    def start_build(self, timeout_seconds):
        self.project.variables["ROTA_DASK_TIMEOUT"] = str(timeout_seconds)
        with self.log_path.open("w") as log:
            process = self.project.spawn_cli("build", "--dask", self.address, stdout=log, stderr=log)
        self.stack.callback(kill_tree, process)
        return process

    @property
    def log_path(self):
        return self.project.root / "build.log"

    def wait_for_output(self, text):
        wait_until(lambda: text in self.log_path.read_text(), 60, interval_seconds=0.05)

    def assert_build_fails(self, build, *expected_messages):
        status, output = build.wait(60), self.log_path.read_text()
        assert (status, "Traceback" in output, self.project.glob_store("*")) == (1, False, []), output
        assert all(message in output for message in expected_messages), output


@pytest.fixture
def cluster(project):
    project.write_spec("shop", SHOP)
    with ExitStack() as stack:
        yield LocalCluster(project, stack)


@pytest.mark.slow
def test_timeout_without_workers(cluster):
    build = cluster.start_build(timeout_seconds=1)
    cluster.assert_build_fails(build, "has no running workers; waiting", "timeout 1 s", "timed out after 1 s")


@pytest.mark.slow
def test_late_worker_and_its_loss(cluster):
    cluster.project.write_spec("shop", SHOP.replace("train = 6", "train = 5000"))
    build = cluster.start_build(timeout_seconds=600)
    cluster.wait_for_output("has no running workers")
    worker = cluster.start_worker()
    cluster.wait_for_output("tasks: ")
    previous_count = cluster.log_path.read_text().count("has no running workers")
    worker.kill()
    wait_until(lambda: cluster.log_path.read_text().count("has no running workers") > previous_count, 60)
    cluster.scheduler.kill()
    cluster.assert_build_fails(build, "closed the connection")


@pytest.mark.slow
def test_unresponsive_scheduler(cluster):
    build = cluster.start_build(timeout_seconds=3)
    cluster.wait_for_output("has no running workers")
    cluster.scheduler.send_signal(signal.SIGSTOP)
    cluster.assert_build_fails(build, "timed out after 3 s", "does not respond")


@pytest.mark.parametrize("accepts_connections", [False, True])
def test_unreachable_scheduler_is_reported(project, monkeypatch, accepts_connections):
    project.write_spec("shop", SHOP)
    monkeypatch.setenv("ROTA_DASK_TIMEOUT", "1")
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if accepts_connections:
            server.listen()
        address = f"tcp://127.0.0.1:{server.getsockname()[1]}"
        result = project.run_cli("build", "--dask", address)
    assert f"connecting to the Dask scheduler at {address} (timeout 1 s)" in result.err
    assert (result.status, f"no Dask scheduler answers at {address}" in result.err) == (2, True)


@pytest.mark.parametrize("value", ["0", "2m"])
def test_invalid_timeout_is_refused(project, monkeypatch, value):
    project.write_spec("shop", SHOP)
    monkeypatch.setenv("ROTA_DASK_TIMEOUT", value)
    with socket.create_server(("127.0.0.1", 0)) as server:
        result = project.run_cli("build", "--dask", f"tcp://127.0.0.1:{server.getsockname()[1]}")
    assert (result.status, f"ROTA_DASK_TIMEOUT is '{value}'" in result.err) == (2, True)
