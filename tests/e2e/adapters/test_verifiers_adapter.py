"""The verifiers adapter, run by `vf-run` with a scripted model on 127.0.0.1."""

import asyncio

import pytest

pytest.importorskip("verifiers.v1", reason="needs the extra `verifiers`: make test-adapters")

from mcp.server.mcpserver import MCPServer
from scripted_model import run_chat_server
from verifiers.v1.utils.loaders import default_harness_id, harness_class
from verifiers_eval import run_evaluation

from rota_assets.adapters import verifiers as adapter
from tests.support.play import swap_references
from tests.support.scripted_episodes import (
    build_script,
    get_expected_metrics,
    get_tool_results,
    run_example,
    score_action_logs,
    score_completions,
)

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", autouse=True)
def _isolate_home(tmp_path_factory):
    """verifiers installs its harness, and looks for an account, in the home directory."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
        yield


def run_taskset(ward, env, output_directory, *options):
    """Use the default store, a relative path, which the tool server must find from another working directory."""
    requests = []
    with pytest.MonkeyPatch.context() as patch, run_chat_server(build_script(env), requests) as base_url:
        patch.chdir(ward.root)
        traces = run_evaluation(
            base_url, "--env.taskset.pin", "ward@latest", "-m", "scripted", *options, output_directory=output_directory
        )
    return {trace["task"]["data"]["id"]: trace for trace in traces}, requests


def assert_scores(traces, scores):
    assert traces.keys() == scores.keys()
    for task_id, score in scores.items():
        assert traces[task_id]["rewards"] == {"rota": {"score": score.reward, "weight": 1}}
        assert traces[task_id]["metrics"] == {
            name: value for name, value in get_expected_metrics(score).items() if value is not None
        }


def test_tool_episode_scores(ward, env, tmp_path):
    traces, requests = run_taskset(ward, env, tmp_path)
    assert_scores(traces, score_action_logs(env))
    for request in requests:
        assert request["tools"] == [tool.as_function() for tool in env.tools]
    for task_id, trace in traces.items():
        assert env.score(env.replay(task_id, trace["info"]["rota_log"]).episode()) == score_action_logs(env)[task_id]
        *_, final_messages = (
            request["messages"]
            for request in requests
            if request["messages"][0]["content"] == trace["task"]["data"]["prompt"]
        )
        assert [message["content"] for message in final_messages if message["role"] == "tool"] == get_tool_results(
            env, task_id
        )[:-1]


def test_single_turn_scores(ward, env, tmp_path):
    traces, requests = run_taskset(ward, env, tmp_path, "--env.taskset.single-turn")
    assert_scores(traces, score_completions(env))
    assert not any(request.get("tools") for request in requests)


def test_default_harness_has_no_shell():
    assert not harness_class(default_harness_id("rota-taskset")).EXECUTES_CODE


def test_concurrent_calls_all_count(env, monkeypatch):
    taskset, states = adapter.taskset(env), [adapter.RotaState(task_id=env.task_ids()[0])]
    [toolset], server = taskset.toolsets(taskset.config), MCPServer("test")

    async def pull_state():
        state = states[-1].model_copy(deep=True)
        await asyncio.sleep(0)
        return state

    async def push_state(before):
        states.append(toolset.state)

    async def call_concurrently():
        await asyncio.gather(*(server.call_tool("read_totals", {}) for _ in range(5)))

    monkeypatch.setattr(toolset, "_pull_state", pull_state)
    monkeypatch.setattr(toolset, "_push_state", push_state)
    toolset.register(server)
    asyncio.run(call_concurrently())
    assert len(states[-1].log) == 5


@pytest.mark.parametrize("single_turn", [False, True])
def test_references_do_not_leak(ward, monkeypatch, single_turn):
    """Swapping the references changes nothing that the model or the framework receives."""

    def get_task_data():
        return [task.data.model_dump() for task in adapter.taskset("ward@1", ward.store, single_turn=single_turn)]

    before = get_task_data()
    swap_references(monkeypatch)
    assert (len(before), get_task_data()) == (4, before)


def test_example_runs(env, tmp_path):
    assert "'total': 1.0" in run_example("verifiers_eval.py", env, "--limit", "1", cwd=tmp_path)
