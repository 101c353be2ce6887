"""Export one version as a wheel that contains its data and a copy of the code that plays and scores it."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from importlib.metadata import requires
from pathlib import Path

from ..core.atomic_write import write_atomically
from ..core.errors import InputError, RotaError
from ..environment import Environment
from ..store.local_storage import LocalStorage
from ..store.store import copy_entry

_RUNTIME_PACKAGES = ("core", "world", "parsing", "verifier", "store", "interaction", "adapters")
_RUNTIME_DEPENDENCIES = ("arro3-core", "arro3-io", "msgspec")

_INIT = '''"""The rota-assets environment {pin}."""

from pathlib import Path

from .environment import Environment
from .environment import load as _load

PIN = "{pin}"


def load(*, allow_withdrawn: bool = False) -> Environment:
    """Load the version in this package. If it was withdrawn before the export, `allow_withdrawn` must be set."""
    return _load(PIN, Path(__file__).parent / "data", allow_withdrawn=allow_withdrawn)
'''

_PYPROJECT = """
[project]
name = "{package}"
version = "{number}"
description = "The rota-assets environment {pin}."
requires-python = ">=3.14"
dependencies = {dependencies}

[tool.hatch.build.targets.wheel]
packages = ["{package}"]
ignore-vcs = true  # hatchling otherwise applies the nearest .gitignore and .hgignore in any parent directory
"""


def format_package_name(env: Environment) -> str:
    """Return the package name for `env`. It includes the digest, so that two versions can be installed together."""
    return f"rota_env_{re.sub(r'[^a-z0-9]+', '_', env.name.lower()).strip('_')}_{env.digest[:12]}"


def build_wheel(env: Environment, output_directory: Path) -> Path:
    """Build and verify the wheel of `env`, write it to `output_directory`, and return its path."""
    if output_directory.suffix == ".whl" or output_directory.is_file():
        raise InputError(f"{output_directory}: --out must be a directory, because pip requires a wheel's standard name")
    package = format_package_name(env)
    with tempfile.TemporaryDirectory() as temporary_directory:
        root = Path(temporary_directory)
        _write_package(env, root / package)
        dependencies = json.dumps(
            [line for line in requires("rota-assets") or () if line.startswith(_RUNTIME_DEPENDENCIES)]
        )
        pyproject = _PYPROJECT.format(package=package, number=env.number, pin=env.pin, dependencies=dependencies)
        (root / "pyproject.toml").write_text(pyproject, encoding="utf-8")
        self_test = (
            f"import {package} as p; env = p.load(allow_withdrawn=True); env.download(); env.check_conformance()"
        )
        _run_python(["-B", "-c", self_test], root, "the copied version fails its hashes or conformance episodes")
        build_arguments = ["-m", "hatchling", "build", "--target", "wheel", "--directory", "dist"]
        _run_python(build_arguments, root, "the wheel build failed")
        [wheel_path] = (root / "dist").glob("*.whl")
        _verify_wheel(wheel_path, root / package)
        with wheel_path.open("rb") as source, write_atomically(output_directory / wheel_path.name) as target:
            shutil.copyfileobj(source, target)
    return output_directory / wheel_path.name


def _write_package(env: Environment, package_directory: Path) -> None:
    source_directory, version = Path(__file__).parent.parent, env.version
    for name in _RUNTIME_PACKAGES:
        shutil.copytree(source_directory / name, package_directory / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("environment.py", "py.typed"):
        shutil.copy(source_directory / name, package_directory)
    (package_directory / "__init__.py").write_text(_INIT.format(pin=env.pin), encoding="utf-8")
    storage = LocalStorage(package_directory / "data", durable=False)
    for path, content in version.iterate_files():
        storage.write_file(path, content)
    copy_entry(storage, version.entry, version.store.read_withdrawal(version.entry))


def _verify_wheel(wheel_path: Path, package_directory: Path) -> None:
    """Apart from its metadata, the wheel must contain exactly the files of `package_directory`, byte for byte."""
    expected = {
        path.relative_to(package_directory.parent).as_posix(): path
        for path in package_directory.rglob("*")
        if path.is_file()
    }
    with zipfile.ZipFile(wheel_path) as archive:
        actual = {name for name in archive.namelist() if not name.partition("/")[0].endswith(".dist-info")}
        altered = {name for name in actual & expected.keys() if archive.read(name) != expected[name].read_bytes()}
    if mismatched := altered | (actual ^ expected.keys()):
        raise RotaError(
            f"{wheel_path.name} was not written: {len(mismatched):,} of its files are missing, unexpected or altered, "
            f"such as {min(mismatched)}"
        )


def _run_python(arguments: list[str], working_directory: Path, error_prefix: str) -> None:
    result = subprocess.run(
        [sys.executable, *arguments], cwd=working_directory, capture_output=True, text=True, check=False
    )
    if result.returncode:
        *_, last_line = f"exit status {result.returncode}", *result.stderr.strip().splitlines()
        raise RotaError(f"{error_prefix}: {last_line}")
