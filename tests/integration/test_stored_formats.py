"""What a release stored opens, whole, in every later one, and plays and scores alike. Never rebuild tests/stored."""

import json
import shutil

import pytest

import rota_assets
from rota_assets.core.canonical import hash_bytes
from tests.support.play import assert_references_score_one
from tests.support.stored_play import STORED, hash_play

VERSIONS = [
    pytest.param(path.parent, pin, id=f"{path.parent.name} {pin.partition('@')[0]}")
    for path in sorted(STORED.parent.glob("*/recorded.json"))
    for pin in json.loads(path.read_text())
]


@pytest.mark.parametrize(("directory", "pin"), VERSIONS)
def test_prompts_and_scores_are_unchanged(directory, pin):
    env, recorded = (
        rota_assets.load(pin, directory / "store"),
        json.loads((directory / "recorded.json").read_text())[pin],
    )
    env.download()
    assert {task_id: hash_bytes(env.prompt(task_id).encode()) for task_id in env.task_ids()} == recorded["prompts"]
    assert [env.reference(task_id).objective_value for task_id in env.task_ids()] == recorded["costs"]
    for recorded_episode in recorded["episodes"]:
        score = env.score(recorded_episode["episode"])
        assert [score.total, *(check.score for check in score.checks.values())] == pytest.approx(
            recorded_episode["scores"]
        )
    assert_references_score_one(env)


@pytest.mark.parametrize(("directory", "pin"), VERSIONS)
def test_play_is_unchanged(directory, pin):
    """The release that stored these versions recorded the hashes: its schemas, and how it read replies and calls."""
    expected = json.loads((directory / "recorded-play.json").read_text())[pin]
    assert hash_play(rota_assets.load(pin, directory / "store")) == expected


@pytest.mark.parametrize(("directory", "pin"), VERSIONS)
def test_commands_read_it(project, directory, pin):
    shutil.copytree(directory / "store", project.store)
    for command in (["list"], ["show", pin], ["diff", pin, pin], ["audit", pin]):
        assert project.run_cli(*command).status == 0, command
