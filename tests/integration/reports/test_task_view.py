"""`rota show PIN --task`."""

import pytest

from tests.support.cases import load_episode
from tests.support.episode_files import write_episodes


def test_findings_marked_on_cells(built, tmp_path):
    episodes = [load_episode("shop", "reference"), load_episode("repair-week", "always phoned")]
    path = write_episodes(tmp_path, "model", episodes)
    text = built.run_cli("show", "cases@1", "--task", "repair-week", "--episode", path).out
    rows = [line.split() for line in text.splitlines()]
    assert ["Bo", ".", "L", "L", ".", "N", "×*!2", "×"] in rows
    assert ["Bo", ".", "L", "L", ".", "N", "×*", "×"] in rows
    assert ["agency-care", ".", ".", ".", ".", "E", "N", "E"] in rows
    assert "2  L6     0.025        Bo got a call about 2027-02-06" in text
    assert built.run_cli("show", "cases@1", "--task", "repair-month", "--episode", path).status == 2


@pytest.mark.parametrize("name", ["invented person", "last date missing", "one person twice", "coverage 1"])
def test_invalid_episode_is_rendered(built, tmp_path, name):
    path = write_episodes(tmp_path, "model", [load_episode("repair-week", name)])
    options = ["--task", "repair-week", "--episode", path, "--html", tmp_path / "page", "--json"]
    assert built.run_cli("show", "cases@1", *options).json["score"]["total"] == 0
    assert 'id="finding-1"' in (tmp_path / "page").read_text()
