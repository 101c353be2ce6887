"""The package as users get it: from a wheel and from a git URL, outside the checkout."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support.projects import CHECKOUT

pytestmark = pytest.mark.slow

CONSUMER = """
import rota_assets
env = rota_assets.load("ward-repair-small@1")
assert "site-packages" in rota_assets.__file__
print(env.score(env.reference_episode(env.task_ids("test")[0])).total)
"""


def run_command(*command, cwd):
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    result = subprocess.run(
        list(map(str, command)), cwd=cwd, env=variables, capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def create_venv(python, directory, *requirements):
    run_command(python, "-m", "venv", directory / "venv", cwd=directory)
    scripts = directory / "venv" / "bin"
    run_command(scripts / "python", "-m", "pip", "install", "--quiet", "--no-compile", *requirements, cwd=directory)
    return scripts


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of the working tree, so that the test sees what is not yet committed."""
    directory = tmp_path_factory.mktemp("source")
    for name in ("rota_assets", "environments"):
        shutil.copytree(CHECKOUT / name, directory / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in (
        "pyproject.toml",
        "rota_taskset.py",
        "README.md",
        ".gitignore",
        "workspace.yaml",
        "dagster_home/dagster.yaml",
    ):
        (directory / name).parent.mkdir(exist_ok=True)
        shutil.copy(CHECKOUT / name, directory / name)
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message", "All"]):
        run_command("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *command, cwd=directory)
    return directory


def assert_project_builds(scripts, directory):
    run_command(scripts / "rota", "init", "project", cwd=directory)
    [built] = json.loads(
        run_command(scripts / "rota", "build", "ward-repair-small", "--json", cwd=directory / "project")
    )
    assert (built["number"], built["tasks"]) == (1, 100)
    assert run_command(scripts / "python", "-c", CONSUMER, cwd=directory / "project") == "1.0\n"


def test_install_from_wheel(source, tmp_path):
    run_command(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path, cwd=source)
    assert_project_builds(create_venv(sys.executable, tmp_path, *tmp_path.glob("*.whl")), tmp_path)


def test_install_from_git_url(source, tmp_path, copy):
    scripts = create_venv(sys.executable, tmp_path, f"git+{source.as_uri()}")
    assert_project_builds(scripts, tmp_path)

    for name in ("shop", "ward", "cases"):
        audit = json.loads(
            run_command(scripts / "rota", "audit", f"{name}@1", "--store", copy.store, "--json", cwd=tmp_path)
        )
        assert (audit["passed"], audit["not_compared"]) == (True, [])
    shutil.rmtree(copy.root / ".rota")
    rebuilt = json.loads(run_command(scripts / "rota", "build", "shop", "ward", "--json", cwd=copy.root))
    assert [(item["new"], item["cached"]) for item in rebuilt] == [(False, 0)] * 2


PLAYER = """
import importlib, importlib.util, json, sys
assert not any(map(importlib.util.find_spec, ["rota_assets", "dagster", "ortools", "pandera", "polars"]))
for package, path in zip(sys.argv[1::2], sys.argv[2::2]):
    env, rows = importlib.import_module(package).load(), [json.loads(line) for line in open(path)]
    plays = [(env.start(row["task"]), row["messages"][1::2]) for row in rows * 200][:1000]
    for step in range(env.max_steps):
        for attempt, messages in plays[::2]:
            for message in messages[step : step + 1]:
                attempt.call(*message["tool_calls"][0]["function"].values())
    assert [env.score(attempt.episode()).total for attempt, _ in plays] == [1, 0] * 500
    print(env.pin)
"""


@pytest.mark.parametrize("python_version", ["3.14", "3.15"])
def test_exported_wheels_coexist(built, tmp_path, python_version):
    python = run_command("sh", CHECKOUT / "scripts" / "find-python.sh", python_version, cwd=tmp_path).strip()
    wheels, arguments = [], []
    for pin in ("shop@1", "ward@1"):
        wheel = built.run_cli("export", pin, "--format", "wheel", "--out", tmp_path, "--json").json
        built.run_cli("export", pin, "--format", "sft", "--out", tmp_path / pin)
        wheels.append(wheel["out"])
        arguments += [wheel["package"], tmp_path / pin]
    scripts = create_venv(python, tmp_path, *wheels)
    played = run_command(scripts / "python", "-c", PLAYER, *arguments, cwd=tmp_path)
    assert played.split() == [built.load_version(pin).pin for pin in ("shop@1", "ward@1")]
