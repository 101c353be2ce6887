"""`rota eval`, against a scripted OpenAI-compatible server with injected faults."""

import json
import signal
import socket
import threading
import zipfile
from collections import Counter

import pytest

pytest.importorskip("inspect_ai", reason="needs the extra `inspect`: make test-adapters")

from inspect_ai.log import list_eval_logs, read_eval_log
from scripted_model import RawResponse, run_chat_server

from rota_assets.interaction.attempt import Action
from tests.support.projects import FILES, load_case, wait_until
from tests.support.scripted_episodes import (
    MAX_STEPS,
    build_action_logs,
    build_script,
    score_action_logs,
    score_completions,
)

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("isolated_user_directories")]

READ_CALL, REPORT_CALL = Action("read_totals", {}), Action("submit_report", {"status": "unfinished"})


def build_error(status, message="failure", **fields):
    return RawResponse(status, {"error": {"message": message, **fields}})


def build_reply(finish_reason, content=None, *calls, **fields):
    tool_calls = [
        {"id": f"call-{index}", "type": "function", "function": {"name": name, "arguments": arguments}}
        for index, (name, arguments) in enumerate(calls)
    ]
    message = {"role": "assistant", "content": content, "tool_calls": tool_calls}
    choices = [{"index": 0, "message": message, "finish_reason": finish_reason}]
    return RawResponse(200, {"id": "reply", "model": "scripted", "choices": choices, **fields})


OVERFLOW_ERRORS = {
    "openai": build_error(400, code="context_length_exceeded"),
    "llama.cpp": build_error(400, "request (9000 tokens) exceeds the available context size (8192 tokens)", code=400),
    "vllm": build_error(400, "This model's maximum context length is 8192 tokens.", code=400),
}


class EvalRun:
    """Runs `rota eval` on `ward@1` with one output file."""

    def __init__(self, project, path):
        self.project, self.path, self.requests = project, path, []

    def build_command(self, url, *options):
        return "eval", "ward@1", "--model", "org/scripted", "--base-url", url, "--out", self.path, *options

    def play_script(self, script, *options, retry_count=0):
        self.requests.clear()
        with run_chat_server(script, self.requests) as url:
            return self.project.run_cli(*self.build_command(url, "--retries", retry_count, *options))

    def read_episodes(self):
        episodes = map(json.loads, self.path.read_text().splitlines())
        return sorted(episodes, key=lambda episode: (episode["task"], episode["rollout"]))

    def read_stats(self):
        return [episode["stats"] for episode in self.read_episodes()]


@pytest.fixture
def run(ward, tmp_path):
    return EvalRun(ward, tmp_path / "scripted.jsonl")


def test_tool_episodes(run, env):
    result = run.play_script(build_script(env), "-k", 2, "--max-tokens", 99, "--temperature", 0.5)
    assert (result.status, result.out) == (0, ""), result.err
    assert list(map(env.score, run.read_episodes())) == [s for s in score_action_logs(env).values() for _ in range(2)]
    step_counts = [len(log) for log in build_action_logs(env).values()]
    outcomes = [(0, "report_submitted"), (0, "report_submitted"), (1, "report_submitted"), (0, "step_limit")]
    assert [tuple(stats.values()) for stats in run.read_stats()[::2]] == [
        (count, *outcome, count, count) for count, outcome in zip(step_counts, outcomes, strict=True)
    ]
    assert len(run.requests) == 2 * sum(step_counts)
    assert {(item["model"], item["max_tokens"], item["temperature"]) for item in run.requests} == {
        ("org/scripted", 99, 0.5)
    }
    assert run.project.run_cli("report", "ward@1", run.path, "--json").json["models"][0]["episodes"] == 8


def test_single_turn_episodes(run, env):
    assert run.play_script(build_script(env), "--single-turn", "--extra-body", '{"top_k": 5}').status == 0
    assert [request["top_k"] for request in run.requests] == [5] * 4
    episodes = run.read_episodes()
    assert [(score.task, score.total, score.reward) for score in map(env.score, episodes)] == [
        (score.task, score.total, score.reward) for score in score_completions(env).values()
    ]
    assert [episode.get("completion") for episode in episodes] == [None, None, "I can't do this.", None]
    assert env.score(episodes[2]) == env.score_completion(episodes[2]["task"], episodes[2]["completion"])
    assert {tuple(stats.values()) for stats in run.read_stats()} == {(0, 0, "answered", 1, 1)}
    assert not any("tools" in request for request in run.requests)
    [model] = run.project.run_cli("report", "ward@1", run.path, "--json").json["models"]
    assert (model["episodes"], model["malformed"], model["unplaced"]) == (4, 1, 0)


def test_answer_with_unusual_values_is_saved(run, env):
    answer = '{"changes": [], "notices": [{"staff": "\\ud800"}], "report": {"changes": 1e999, "status": NaN}}'
    assert run.play_script(lambda *_: answer, "--single-turn", "--limit", 1).status == 0
    [episode] = run.read_episodes()
    assert env.score(episode) == env.score_completion(episode["task"], answer)
    assert run.play_script(lambda *_: answer, "--single-turn", "--limit", 1).status == 0


def test_rerun_plays_only_missing_rollouts(run, env):
    selections = [(("--limit", 1, "-k", 2), 2), (("--limit", 3), 2), (("-k", 2), 4), (("-k", 2), 0)]
    for options, request_count in [*selections, (("--split", "train"), 2)]:
        assert (run.play_script(lambda *_: REPORT_CALL, *options).status, len(run.requests)) == (0, request_count)
    expected = dict.fromkeys(env.task_ids("test"), 2) | dict.fromkeys(env.task_ids("train"), 1)
    assert Counter(episode["task"] for episode in run.read_episodes()) == expected


def test_level_selection(project, tmp_path):
    for level in (1, 2, 3):
        project.write_file(f"tasks/{level}.json", load_case("shop") | {"id": f"shop-{level}", "level": level})
    project.write_spec("ward", FILES)
    project.build_version()
    run = EvalRun(project, tmp_path / "levels.jsonl")
    assert run.play_script(lambda *_: REPORT_CALL, "--level", 3, "--level", 1).status == 0
    assert [episode["task"] for episode in run.read_episodes()] == ["shop-1", "shop-3"]
    result = run.play_script(lambda *_: REPORT_CALL, "--level", 4)
    assert (result.status, "its levels are 1, 2, 3" in result.err) == (2, True)


def test_concurrency(run):
    """The barrier opens only if three requests wait at once, and no fourth starts before they end."""
    request_counts = []
    barrier = threading.Barrier(3, lambda: request_counts.append(len(run.requests)), timeout=60)

    def wait_for_others(*_):
        barrier.wait()
        return REPORT_CALL

    assert run.play_script(wait_for_others, "--limit", 2, "-k", 3, "--concurrency", 3).status == 0
    assert request_counts == [3, 6]


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        (build_error(500), "500"),
        (build_error(429), "429"),
        (build_error(400, "unsupported parameter"), "unsupported parameter"),
        (build_error(400, code="content_filter"), "content filter"),
        (RawResponse(200, "not a completion"), "not a completion"),
        (RawResponse(200, {"model": "scripted", "choices": []}), "failed: "),
        (build_reply("error", "Let me"), "finish_reason 'error'"),
        (build_reply(None), "finish_reason None"),
    ],
    ids=range(8),
)
def test_failed_request_is_not_an_episode(run, env, fault, expected):
    task_id, script = env.task_ids("test")[0], build_script(env)
    failing_request = (env.start(task_id).instructions, 2)
    result = run.play_script(lambda *request: fault if request == failing_request else script(*request), "--limit", 2)
    assert result.status == 1
    assert f"task {task_id}, rollout 1 failed" in result.err
    assert expected in result.err
    assert "has 1 of 2 episodes" in result.err
    assert [episode["task"] for episode in run.read_episodes()] == [env.task_ids("test")[1]]


def test_timeout_is_retried_on_resume(run, env):
    is_released = threading.Event()
    result = run.play_script(lambda *_: is_released.wait(60) and "Late.", "--limit", 1, "--timeout", 0.2)
    is_released.set()
    assert (result.status, run.read_episodes()) == (1, [])
    assert "timed out" in result.err
    assert run.play_script(build_script(env), "--limit", 1).status == 0
    assert [env.score(episode).total for episode in run.read_episodes()] == [1]


def test_transient_errors_are_retried(run):
    replies = iter([build_error(429), build_error(503), REPORT_CALL, REPORT_CALL])
    assert run.play_script(lambda *_: next(replies), "--limit", 2, retry_count=1).status == 0
    assert [tuple(stats.values()) for stats in run.read_stats()] == [(1, 0, "report_submitted", 1, 1)] * 2


def test_refused_connection_stops_the_run(run):
    with socket.socket() as closed_socket:
        closed_socket.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed_socket.getsockname()[1]}/v1"
        result = run.project.run_cli(*run.build_command(url, "--retries", 0, "-k", 10, "--concurrency", 1))
    assert (result.status, result.err.count("APIConnectionError"), run.read_episodes()) == (1, 3, [])


@pytest.mark.parametrize("server", OVERFLOW_ERRORS)
def test_context_overflow(run, env, server):
    """It is a failure in the first request. Later it ends the episode, which keeps the edits so far."""
    result = run.play_script(lambda *_: OVERFLOW_ERRORS[server], "--limit", 1)
    assert (result.status, run.read_episodes()) == (1, [])
    assert "the first request exceeds the server's context window" in result.err
    replies = [*next(iter(build_action_logs(env).values()))[:-1], OVERFLOW_ERRORS[server]]
    assert run.play_script(lambda _, turn: replies[turn], "--limit", 1).status == 0
    [episode] = run.read_episodes()
    assert (episode["stats"]["ended_by"], env.score(episode).checks["L4"].score) == ("context_limit", 1)


CACHED_USAGE = {
    "prompt_tokens": 9,
    "completion_tokens": 2,
    "total_tokens": 11,
    "prompt_tokens_details": {"cached_tokens": 5},
}
MALFORMED_CALLS = [("assign", '{"assignments": [{'), ("unknown", "{}"), ("assign", "[1]"), ("read_rules", "")]


@pytest.mark.parametrize(
    ("replies", "options", "expected"),
    [
        ([READ_CALL, "I give up."], [], (1, 0, "model_stopped", 2, 2)),
        ([build_reply("length", "Let me", usage=CACHED_USAGE)], [], (0, 0, "token_limit", 9, 2)),
        ([build_reply("length", '{"changes": [')], ["--single-turn"], (0, 0, "token_limit")),
        ([build_reply("eos_token", "No.")], ["--single-turn"], (0, 0, "answered")),
        ([build_reply("tool_calls", None, *MALFORMED_CALLS), REPORT_CALL], [], (5, 3, "report_submitted", 1, 1)),
        ([Action("unknown", {})] * MAX_STEPS, [], (MAX_STEPS, MAX_STEPS, "step_limit", MAX_STEPS, MAX_STEPS)),
    ],
    ids=range(6),
)
def test_model_errors_are_episodes(run, replies, options, expected):
    result = run.play_script(lambda _, turn: replies[turn], "--limit", 1, *options)
    assert result.status == 0, result.err
    assert [tuple(stats.values()) for stats in run.read_stats()] == [expected]


@pytest.mark.parametrize(("signal_number", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)])
def test_resume_after_signal(run, env, signal_number, status):
    script, is_released = build_script(env), threading.Event()
    blocked_prompts = [env.prompt(task_id) for task_id in env.task_ids("test")[1::2]]

    def block_two_tasks(prompt, turn):
        if prompt in blocked_prompts:
            is_released.wait(120)
        return script(prompt, turn)

    with (
        run_chat_server(block_two_tasks) as url,
        run.project.spawn_cli(*run.build_command(url, "--single-turn")) as process,
    ):
        wait_until(lambda: run.path.exists() and run.path.read_bytes().count(b"\n") == 2)
        assert "another `rota eval` is writing" in run.play_script(script, "--single-turn").err
        process.send_signal(signal_number)
        _, stderr = process.communicate(timeout=60)
        is_released.set()
    assert (process.returncode, "Traceback" in stderr) == (status, False)
    saved_lines = run.path.read_bytes()
    run.path.write_bytes(saved_lines + saved_lines[:300])  # as after a crash during an append
    assert run.play_script(script, "--single-turn").status == 0
    assert sorted(request["messages"][0]["content"] for request in run.requests) == sorted(blocked_prompts)
    assert run.path.read_bytes().startswith(saved_lines)
    assert [env.score(episode).total for episode in run.read_episodes()] == [1, 0, 0, 1]


def test_api_key_is_not_written(run, env, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "key-of-another-provider")
    monkeypatch.delenv("MODEL_API_KEY", raising=False)
    run.play_script(build_script(env), "--limit", 1)
    assert {request["authorization"] for request in run.requests} == {"Bearer none"}

    monkeypatch.setenv("MODEL_API_KEY", api_key := "test-key-0123456789")
    replies = iter([REPORT_CALL, build_error(401, f"invalid key {api_key}")])
    result = run.play_script(lambda *_: next(replies), "--limit", 3, "--log-dir", tmp_path / "logs")
    assert {request["authorization"] for request in run.requests} == {f"Bearer {api_key}"}
    assert "invalid key $MODEL_API_KEY" in result.err
    [log] = map(read_eval_log, list_eval_logs(str(tmp_path / "logs")))
    assert sorted(bool(sample.scores) for sample in log.samples) == [False, True]
    assert api_key not in log.model_dump_json()
    for path in filter(lambda path: path.is_file() and not zipfile.is_zipfile(path), tmp_path.rglob("*")):
        assert api_key.encode() not in path.read_bytes(), path
