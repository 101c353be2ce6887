"""Scoring files of episodes."""

import json

import msgspec
import pytest

from rota_assets.core.limits import MAX_EPISODE_BYTES
from rota_assets.parsing.task_file import parse_task
from rota_assets.world.episode import Episode
from tests.support.cases import load_episode
from tests.support.projects import load_case

VALID_EPISODE = msgspec.json.encode(load_episode("shop", "reference"))


def test_exports_round_trip(built, tmp_path):
    for kind in ("tasks", "episodes"):
        assert built.run_cli("export", "cases@1", "--format", kind, "--out", tmp_path / kind).status == 0
    tasks = [parse_task(json.loads(line)) for line in (tmp_path / "tasks").read_text().splitlines()]
    assert tasks == [parse_task(load_case(task.id)) for task in tasks]
    scores = built.run_cli("score", "cases@1", tmp_path / "episodes", "--json").out.splitlines()
    assert [json.loads(line)["total"] for line in scores] == [1] * len(tasks) == [1] * 6
    assert (
        built.run_cli(
            "export", "shop@1", "--format", "tasks", "--split", "test", "--out", tmp_path / "t", "--json"
        ).json["records"]
        == 3
    )
    assert (
        built.run_cli("export", "shop@1", "--format", "tasks", "--split", "dev", "--out", tmp_path / "tasks").status
        == 2
    )
    assert len((tmp_path / "tasks").read_text().splitlines()) == 6


@pytest.mark.parametrize(
    ("content", "totals"),
    [
        (
            b"\xef\xbb\xbf" + VALID_EPISODE + b"\r\n\r\n" + VALID_EPISODE[:50] + b"\r\n\xff\xfe\r\n" + VALID_EPISODE,
            [1, 0, 0, 1],
        ),
        (b" " * 2 * MAX_EPISODE_BYTES + VALID_EPISODE + b"\n" + VALID_EPISODE + b"\n", [0, 1]),
        (b"[1]\n" + VALID_EPISODE, [0, 1]),
        (msgspec.json.format(VALID_EPISODE), [1]),
        (msgspec.json.format(b"[" + VALID_EPISODE + b"," + VALID_EPISODE + b"]"), [1, 1]),
    ],
    ids=["windows and malformed", "huge", "list first", "one, indented", "a list"],
)
def test_one_score_per_episode(built, tmp_path, content, totals):
    (tmp_path / "episodes").write_bytes(content)
    result = built.run_cli("score", "cases@1", tmp_path / "episodes", "--json")
    assert (result.status, [json.loads(line)["total"] for line in result.out.splitlines()]) == (0, totals)


def test_no_known_task_exits_2(built, tmp_path):
    (tmp_path / "episodes").write_bytes(VALID_EPISODE)
    result = built.run_cli("score", "shop@1", tmp_path / "episodes")
    assert result.status == 2
    assert "none of its 1 episodes names a task of shop@1" in result.err
    assert built.run_cli("score", "shop@1", tmp_path / "none")[::2] == (
        2,
        f"rota: {tmp_path / 'none'}: no such file or directory\n",
    )
    assert built.run_cli("score", "--no-such-option").status == 2


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ((VALID_EPISODE + b"\r\n").decode().encode("utf-16") * 2, "not UTF-8"),
        (b"[\n" + (VALID_EPISODE + b",\n") * 50_000 + VALID_EPISODE + b"\n]", "larger than the limit of 16 MiB"),
        (b"[" + VALID_EPISODE + b",\n" + VALID_EPISODE + b"\n", "as one list it is not JSON"),
    ],
    ids=["UTF-16", "a long list", "a cut list"],
)
def test_partly_parsable_file_is_refused(built, tmp_path, content, expected):
    (tmp_path / "episodes").write_bytes(content)
    result = built.run_cli("score", "cases@1", tmp_path / "episodes")
    assert (result.status, result.out, expected in result.err) == (2, "", True)


def test_output_never_overwrites_input(built, tmp_path):
    (played := tmp_path / "played").write_bytes(VALID_EPISODE + b"\n")
    for command in (["score", "cases@1", played, "--out", played], ["report", "cases@1", "--html", played, played]):
        assert built.run_cli(*command).status == 2
    with played.open("ab") as appended:
        built.spawn_cli(
            "export", "shop@1", "--format", "episodes", "--out", "/dev/stdout", stdout=appended
        ).communicate()
    assert [json.loads(line)["task"] == "shop" for line in played.read_text().splitlines()] == [True] + [False] * 9


@pytest.mark.parametrize(
    "convert", [lambda episode: episode, msgspec.to_builtins, Episode.to_json, msgspec.json.encode], ids=range(4)
)
def test_score_all_groups_every_form_by_task(built, monkeypatch, convert):
    env = built.load_version("cases@1")
    episodes = list(env.reference_episodes()) * 3
    scored_ids, score = [], env.score

    def record_score(episode, **options):
        scored_ids.append((result := score(episode, **options)).task)
        return result

    monkeypatch.setattr(env, "score", record_score)
    assert [item.task for item in env.score_all(map(convert, episodes))] == [item.task for item in episodes]
    assert scored_ids == sorted(item.task for item in episodes)
