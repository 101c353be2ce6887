"""The protocol-independent part of `rota serve`, which needs no framework."""

import json
import sys

import pytest

from rota_assets import InputError
from rota_assets.adapters.mcp_session import McpSession
from tests.support.play import swap_references
from tests.support.scripted_episodes import build_action_logs, run_python


@pytest.fixture
def output_path(tmp_path):
    return tmp_path / "out.jsonl"


def read_task_ids(output_path):
    return [json.loads(line)["task"] for line in output_path.read_text().splitlines()]


def test_skipped_task_is_saved(env, output_path):
    """Starting another task saves an attempt without calls, but closing the session does not."""
    session = McpSession(env, out=output_path)
    for _ in range(4):
        session.call_tool("start_task", None)
    assert session.call_tool("start_task", {"task": None}) == "Refused: every task has been started."
    assert session.call_tool("list_tasks", {"offset": 3}) == f"Tasks 4 to 4 of 4:\n{env.task_ids('test')[3]} (started)"
    session.close()
    assert read_task_ids(output_path) == env.task_ids("test")[:3]


def test_refusal_changes_no_state(env, output_path):
    session = McpSession(env, out=output_path)
    assert "Call start_task first" in session.call_tool("read_rules", {})
    session.call_tool("start_task", {})
    for tool, arguments in [
        ("start_task", {"task": env.task_ids("train")[0]}),
        ("start_task", {"task": [1]}),
        ("start_task", {"task_id": env.task_ids("test")[1]}),
        ("list_tasks", {"offset": -1}),
        ("list_tasks", {"offset": "one"}),
    ]:
        assert session.call_tool(tool, arguments).startswith("Refused")
    assert read_task_ids(output_path) == []


def test_fixed_task_is_saved_once(env, output_path):
    task_id = env.task_ids("train")[0]
    session = McpSession(env, out=output_path, task=task_id)
    assert session.tools == env.tools
    assert "unknown tool" in session.call_tool("start_task", {})
    session.call_tool("submit_report", {"status": "unfinished"})
    assert "the attempt is over" in session.call_tool("submit_report", {"status": "solved"})
    session.close()
    assert read_task_ids(output_path) == [task_id]


def test_sessions_share_a_file(env, output_path):
    """Neither takes the other's draft, and a truncated last line does not corrupt the next episode."""
    first_id, second_id = env.task_ids()[:2]
    output_path.write_text('{"task": "trunc')
    first_session = McpSession(env, out=output_path, task=first_id)
    first_session.call_tool("read_rules", {})
    second_session = McpSession(env, out=output_path, task=second_id)
    second_session.call_tool("read_rules", {})
    second_session.close()
    first_session.close()
    assert [json.loads(line)["task"] for line in output_path.read_text().splitlines()[1:]] == [second_id, first_id]


def test_references_do_not_leak(ward, env, output_path, monkeypatch):
    """Swapping the references changes nothing that the model or the framework receives."""
    calls = [call for log in build_action_logs(env).values() for call in [("start_task", {}), *log, ("list_tasks", {})]]

    def collect_responses():
        session = McpSession("ward@1", ward.store, out=output_path)
        return session.instructions, session.tools, [session.call_tool(*call) for call in calls]

    before = collect_responses()
    swap_references(monkeypatch)
    assert collect_responses() == before


def test_invalid_input_is_rejected(env, output_path):
    output_path.touch()
    for options, message in [
        ({"out": output_path.parent}, "regular file"),
        ({"out": output_path / "below"}, "below: "),
        ({"out": output_path, "split": "tets"}, "did you mean 'test'"),
        ({"out": output_path, "task": "nope"}, "has no task 'nope'"),
    ]:
        with pytest.raises(InputError, match=message):
            McpSession(env, **options)


def test_missing_extra_is_named(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    result = project.run_cli("serve", "ward@1")
    assert (result.status, result.out) == (2, "")
    assert 'pip install ".[mcp]"' in result.err


def test_no_framework_is_imported(tmp_path):
    code = "import sys, rota_assets.adapters.loading, rota_assets.cli.app; print(*sys.modules)"
    assert not {"datasets", "inspect_ai", "mcp", "trl", "verifiers"} & set(run_python("-c", code, cwd=tmp_path).split())
