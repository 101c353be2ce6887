"""The parts of `rota eval` that need no framework: its output file and its argument checks."""

import sys

import pytest
from msgspec.structs import replace

from rota_assets import InputError
from rota_assets.adapters.rollout_file import Rollout, RunSettings, open_rollout_file

SETTINGS = RunSettings("ward@1+sha256:0123", "small")
ROLLOUTS = [Rollout("first", 1), Rollout("first", 2)]


def append_missing(path):
    with open_rollout_file(path, SETTINGS) as output:
        for rollout in ROLLOUTS:
            if rollout not in output.completed:
                output.append_episode(rollout, {"roster": {}})


def test_resume_at_any_byte(tmp_path):
    append_missing(path := tmp_path / "out.jsonl")
    content = path.read_bytes()
    assert content.count(b"\n") == 2
    for length in range(len(content) + 1):
        path.write_bytes(content[:length])
        append_missing(path)
        assert path.read_bytes() == content


@pytest.mark.parametrize(
    "change", [{"pin": "ward@2"}, {"model": "large"}, {"single_turn": True}, {"max_tokens": 5}, {"temperature": 0.0}]
)
def test_other_settings_are_rejected(tmp_path, change):
    append_missing(path := tmp_path / "out.jsonl")
    path.write_bytes(content := path.read_bytes()[:-9])
    message = f"line 1: the episode was played with {next(iter(change))} "
    with pytest.raises(InputError, match=message), open_rollout_file(path, replace(SETTINGS, **change)):
        pass
    assert path.read_bytes() == content


@pytest.mark.parametrize("content", [b"notes", b'{"task": "first", "roster": {}}', b'{"run":{"pin":\n', b"\xff\n"])
def test_other_file_is_not_modified(tmp_path, content):
    (path := tmp_path / "out.jsonl").write_bytes(content)
    with pytest.raises(InputError, match="line 1: not an episode"):
        append_missing(path)
    assert path.read_bytes() == content


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], "--base-url"),
        (["--base-url", "127.0.0.1:1/v1"], "http or https URL"),
        (["--base-url", "http://127.0.0.1:port"], "http or https URL"),
        (["--base-url", "http://user:secret@127.0.0.1:1"], "no credentials"),
        (["--base-url", "http://127.0.0.1:1", "-k", "0"], "> 0"),
        (["--base-url", "http://127.0.0.1:1", "--extra-body", "[]"], "must be a JSON object"),
        (["--base-url", "http://127.0.0.1:1", "--extra-body", "{"], "must be a JSON object"),
        (["--base-url", "http://127.0.0.1:1", "--extra-body", '{"model": "large"}'], "cannot set model"),
        (["--base-url", "http://127.0.0.1:1"], 'pip install ".[inspect]"'),
    ],
    ids=range(9),
)
def test_invalid_command_is_rejected(project, monkeypatch, options, expected):
    monkeypatch.setitem(sys.modules, "inspect_ai", None)
    result = project.run_cli("eval", "ward@1", "--model", "small", "--out", "out.jsonl", *options)
    assert (result.status, "secret" in result.err, (project.root / "out.jsonl").exists()) == (2, False, False)
    assert expected in result.err
