import pytest

from tests.support.projects import ProjectDirectory
from tests.support.scripted_episodes import SPEC


@pytest.fixture(scope="session")
def ward(tmp_path_factory):
    project = ProjectDirectory(tmp_path_factory.mktemp("adapters"), ward=SPEC)
    project.build_version()
    return project


@pytest.fixture
def env(ward):
    return ward.load_version("ward@1")


@pytest.fixture
def isolated_user_directories(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
