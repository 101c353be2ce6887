"""The formats of `rota export`."""

import json
import zipfile


def test_sft_transcripts_replay(built, tmp_path):
    assert built.run_cli("export", "ward@1", "--format", "sft", "--out", tmp_path / "sft").status == 0
    env, rows = built.load_version("ward@1"), [json.loads(line) for line in (tmp_path / "sft").read_text().splitlines()]
    assert [row["task"] for row in rows] == env.task_ids("train")
    schemas = {tool.name: tool.parameters for tool in env.tools}
    for row in rows:
        attempt, messages = env.start(row["task"]), row["messages"]
        for request, response in zip(messages[1::2], messages[2::2], strict=True):
            name, arguments = request["tool_calls"][0]["function"].values()
            assert list(arguments.keys()) == schemas[name]["required"]
            assert attempt.call(name, arguments) == response["content"]
        assert env.score(attempt.episode()).total == 1
    assert "no train split" in built.run_cli("export", "cases@1", "--format", "sft", "--out", tmp_path / "sft").err


def test_wheel_has_light_dependencies(built, tmp_path):
    result = built.run_cli("export", "ward@1", "--format", "wheel", "--out", tmp_path, "--json").json
    with zipfile.ZipFile(result["out"]) as wheel:
        metadata = wheel.read(f"{result['package']}-1.dist-info/METADATA").decode()
        assert not [name for name in wheel.namelist() if "/solver/" in name or "/defs/" in name]
    needs = [line.split()[1].partition(">")[0] for line in metadata.splitlines() if line.startswith("Requires-Dist")]
    assert needs == ["arro3-core", "arro3-io", "msgspec"]


def test_split_name_ignores_case(built, tmp_path):
    env = built.load_version("ward@1")
    assert env.task_ids("Test") == [task.id for task in env.tasks("TEST")] == env.task_ids("test")
    episodes_path = tmp_path / "episodes.jsonl"
    assert (
        built.run_cli("export", "ward@1", "--format", "episodes", "--split", "Test", "--out", episodes_path).status == 0
    )
    reports = [built.run_cli("report", "ward@1", episodes_path, "--split", name, "--json") for name in ("Test", "test")]
    assert reports[0].json == reports[1].json
