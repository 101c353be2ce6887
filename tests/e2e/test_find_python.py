"""How `make` finds the Python that `.python-version` names."""

import shutil
import subprocess
import sys
import tomllib

import pytest

from tests.support.projects import CHECKOUT

VERSION = (CHECKOUT / ".python-version").read_text().strip()


@pytest.fixture
def bin_directory(tmp_path):
    """The whole PATH. Its `python3` is another version, and its `python3.14` a pyenv shim with no version behind it."""
    write_program(tmp_path / "python3", f'exec {sys.executable} -c "import sys; sys.version_info = (3, 99); $2"')
    write_program(tmp_path / f"python{VERSION}", "echo 'pyenv: command not found' >&2; exit 127")
    return tmp_path


def write_program(path, script):
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def find_python(bin_directory, *arguments):
    command = [shutil.which("sh"), CHECKOUT / "scripts" / "find-python.sh", VERSION, *arguments]
    return subprocess.run(command, env={"PATH": str(bin_directory)}, capture_output=True, text=True, check=False)


def test_version_file_matches_requirement():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    assert project["requires-python"].startswith(f">={VERSION},")


def test_other_versions_are_skipped(bin_directory):
    write_program(bin_directory / "python", f'exec {sys.executable} "$@"')
    assert find_python(bin_directory).stdout == f"{sys.executable}\n"


def test_missing_python_is_one_line(bin_directory):
    result = find_python(bin_directory)
    [line] = result.stderr.splitlines()
    assert (result.returncode, result.stdout) == (1, "")
    assert f"requires Python {VERSION}" in line
    assert "pip install uv" in line


def test_uv_installs_missing_python(bin_directory):
    marker = bin_directory / "installed"
    write_program(
        bin_directory / "uv", f"case $2 in install) : > {marker};; find) [ -e {marker} ] && echo found;; esac"
    )
    assert find_python(bin_directory).stdout == "found\n"


def test_explicit_interpreter_is_checked(bin_directory):
    assert find_python(bin_directory, sys.executable).stdout == f"{sys.executable}\n"
    assert f"PYTHON=python3 is not Python {VERSION}" in find_python(bin_directory, "python3").stderr
