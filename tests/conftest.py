import os
import shutil

import pytest
from hypothesis import settings

from tests.support.projects import CASES, FILES, SHOP, WARD, ProjectDirectory

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _isolate_environment(tmp_path_factory):
    """No test reads or writes a store, cache or Dagster instance of the person who runs it."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("ROTA_", "DAGSTER_", "AWS_")):
                patch.delenv(name)
        patch.setenv("ROTA_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
            patch.setenv(name, os.devnull)
        patch.setenv("DAGSTER_DISABLE_TELEMETRY", "1")
        yield


@pytest.fixture
def project(tmp_path):
    return ProjectDirectory(tmp_path / "project")


@pytest.fixture(scope="session")
def built(tmp_path_factory, _isolate_environment):
    """A version of each family. Tests only read it; `copy` is for those that write."""
    directory = ProjectDirectory(tmp_path_factory.mktemp("built"), shop=SHOP, ward=WARD, cases=FILES)
    shutil.copytree(CASES / "tasks", directory.root / "tasks", ignore=shutil.ignore_patterns("*infeasible*"))
    directory.build_version()
    return directory


@pytest.fixture
def copy(built, tmp_path):
    shutil.copytree(built.root, tmp_path / "copy")
    return ProjectDirectory(tmp_path / "copy")
