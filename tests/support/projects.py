"""Project directories for tests, and the `rota` command run in them."""

import contextlib
import io
import json
import multiprocessing
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import rota_assets
from rota_assets.cli.main import run_cli

CASES = Path(__file__).parents[1] / "cases"
CHECKOUT = Path(__file__).parents[2]
SHOP = 'family = "weekly-rota"\nsalt = ""\n[splits]\ntrain = 6\ntest = 3\n[generator]\npreset = "easy"\n'
WARD = 'family = "roster-repair"\nsalt = ""\n[splits]\ntrain = 10\ntest = 4\n[generator]\npreset = "easy"\n'
FILES = 'family = "files"\n[generator]\npaths = ["tasks/*.json"]\n'


class CommandResult(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def load_case(name):
    return json.loads((CASES / "tasks" / f"{name}.json").read_text())


class ProjectDirectory:
    """A project. `run_cli` runs in this process, where a test's patches apply; `spawn_cli` starts a subprocess."""

    def __init__(self, root, **specs):
        self.root, self.store, self.variables = root, root / "store", {}
        (root / "environments").mkdir(parents=True, exist_ok=True)
        for name, text in specs.items():
            self.write_spec(name, text)

    def write_file(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
        return path

    def write_spec(self, name, text):
        return self.write_file(f"environments/{name}.toml", text)

    def run_cli(self, *arguments):
        out, err = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True), io.StringIO()
        with contextlib.chdir(self.root), contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            status = run_cli([str(argument) for argument in arguments])
        return CommandResult(status, out.buffer.getvalue().decode(), err.getvalue())

    def try_build(self, *arguments):
        return self.run_cli("build", *arguments, "--workers", 1, "--json")

    def build_version(self, *arguments):
        result = self.try_build(*arguments)
        assert result.status == 0, result.err
        return result.json[0]

    def load_version(self, pin, **options):
        return rota_assets.load(pin, self.store, **options)

    def spawn_cli(self, *arguments, module="rota_assets", **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        command = [sys.executable, "-m", module, *map(str, arguments)]
        return subprocess.Popen(command, cwd=self.root, env=os.environ | self.variables, **options)

    def run_subprocess(self, *arguments, module="rota_assets"):
        process = self.spawn_cli(*arguments, module=module)
        out, err = process.communicate(timeout=600)
        return CommandResult(process.returncode, out, err)

    def copy_source(self):
        """Processes started from here on run a copy of the package, which the test may edit."""
        source = Path(rota_assets.__file__).parent
        shutil.copytree(source, self.root / "source" / "rota_assets", ignore=shutil.ignore_patterns("__pycache__"))
        # A compiled file would hide an edit of the same length made within the same second.
        self.variables |= {"PYTHONPATH": str(self.root / "source"), "PYTHONDONTWRITEBYTECODE": "1"}
        return self

    def glob_store(self, pattern):
        return sorted(self.store.glob(pattern))


def flip_byte(path, position=None):
    data = bytearray(path.read_bytes())
    data[len(data) // 2 if position is None else position] ^= 1
    path.write_bytes(data)


def create_fork_pool():
    return ProcessPoolExecutor(2, multiprocessing.get_context("fork"))


def wait_until(condition, timeout_seconds=300, interval_seconds=0.25):
    """Return the first true value of `condition`. The timeout only keeps a broken test from hanging."""
    deadline = time.monotonic() + timeout_seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"the condition was still false after {timeout_seconds} s"
        time.sleep(interval_seconds)
    return value
