"""Real servers on 127.0.0.1 for the slow tests."""

import compileall
import contextlib
import os
import shutil
import signal
import socket
import subprocess
from functools import partial
from py_compile import PycInvalidationMode

import psutil
import pytest
import requests

from tests.support.projects import wait_until


def find_free_port():
    """Return a TCP port of 127.0.0.1 that is unused now."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_listening(port):
    """Return whether `port` of 127.0.0.1 accepts connections."""
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def require_program(name):
    """Return the path of the program `name`. If it is missing, skip the test, or fail it in CI, which installs it."""
    if not (path := shutil.which(name)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not on PATH")
    return path


def filter_alive(processes):
    """Return those of `processes` that have not exited."""

    def is_alive(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)

    return list(filter(is_alive, processes))


def kill_tree(process):
    """Kill `process` and its descendants, and wait until they have exited."""
    with contextlib.suppress(psutil.NoSuchProcess):
        tree = [parent := psutil.Process(process.pid), *parent.children(recursive=True)]
        for member in tree:
            with contextlib.suppress(psutil.NoSuchProcess):
                member.send_signal(signal.SIGKILL)
        wait_until(lambda: not filter_alive(tree), interval_seconds=0.05)
    process.wait()


class DevServer:
    """`rota dev` in `project`, queried through the GraphQL API that the UI uses."""

    def __init__(self, project):
        self.project, self.port = project, find_free_port()
        self.url = f"http://127.0.0.1:{self.port}"

    def start(self):
        with (self.project.root / "dev.log").open("a") as log:
            self.process = self.project.spawn_cli("dev", "--port", self.port, stdout=log, stderr=subprocess.STDOUT)
        wait_until(lambda: is_listening(self.port))
        return self

    def kill(self):
        kill_tree(self.process)

    def run_query(self, query):
        """Return the data of the GraphQL `query`."""
        response = requests.post(f"{self.url}/graphql", json={"query": query}, timeout=60).json()
        assert "errors" not in response, response
        return response["data"]

    def list_runs(self):
        """Return the runs, oldest first."""
        fields = "id jobName status tags { key value } assetSelection { path }"
        runs = self.run_query(f"{{ runsOrError {{ ... on Runs {{ results {{ {fields} }} }} }} }}")["runsOrError"]
        return runs["results"][::-1]

    def is_idle(self):
        """Return whether every run has finished."""
        return all(run["status"] in ("SUCCESS", "FAILURE") for run in self.list_runs())

    def list_ticks(self, sensor_name, start_time):
        """Return the finished ticks of `sensor_name` that started after the Unix time `start_time`, newest first."""
        selector = f'repositoryLocationName: "rota", repositoryName: "__repository__", sensorName: "{sensor_name}"'
        fields = "... on Sensor { sensorState { ticks(limit: 5) { timestamp status skipReason } } }"
        sensor = self.run_query(f"{{ sensorOrError(sensorSelector: {{ {selector} }}) {{ {fields} }} }}")[
            "sensorOrError"
        ]
        ticks = sensor["sensorState"]["ticks"] if sensor else []  # empty while the code location loads
        return [tick for tick in ticks if tick["status"] != "STARTED" and tick["timestamp"] > start_time]

    def get_checks(self, group):
        """Return the last status and description of each check of `group`, by stage and check name."""
        check_fields = "name executionForLatestMaterialization { status evaluation { description } }"
        asset_fields = f"assetChecksOrError {{ ... on AssetChecks {{ checks {{ {check_fields} }} }} }}"
        return {
            node["assetKey"]["path"][1]: {
                check["name"]: (execution["status"], (execution["evaluation"] or {}).get("description"))
                for check in node["assetChecksOrError"]["checks"]
                if (execution := check["executionForLatestMaterialization"])
            }
            for node in self.run_query(f"{{ assetNodes {{ assetKey {{ path }} {asset_fields} }} }}")["assetNodes"]
            if node["assetKey"]["path"][0] == group
        }

    def get_outdated_reasons(self, group):
        """Return the reason for each stage of `group` that the UI shows as outdated."""
        results = {stage: checks.get("up_to_date", ("", "")) for stage, checks in self.get_checks(group).items()}
        return {stage: reason for stage, (status, reason) in results.items() if status == "FAILED"}


@contextlib.contextmanager
def run_dev_server(project):
    """Yield a started `DevServer` for `project`, and kill it afterwards."""
    # Each reload and run starts processes that would compile a copied package again. The hash detects every edit.
    if (source_directory := project.root / "source").exists():
        compileall.compile_dir(source_directory, quiet=2, invalidation_mode=PycInvalidationMode.CHECKED_HASH)
    server = DevServer(project)
    try:
        yield server.start()
    finally:
        server.kill()


@contextlib.contextmanager
def open_browser_page():
    """Yield a page of a Chromium that can reach only 127.0.0.1."""
    from playwright.sync_api import sync_playwright

    flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    flags.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=require_program("chromium"), args=flags)
        page = chromium.new_page(viewport={"width": 1500, "height": 1000})
        yield page
        chromium.close()


def spawn_interruptible(project, *arguments, **options):
    """Start `rota` with `arguments` in its own process group, with SIGINT enabled even if this process ignores it."""
    enable_sigint = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    return project.spawn_cli(*arguments, start_new_session=True, preexec_fn=enable_sigint, **options)
